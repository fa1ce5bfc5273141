"""The token meter, the agent's own costs and limits, and the switches."""

from memtui.analysis import Analysis
from memtui.model import Limit, Switch
from memtui.report import (
    BLANK,
    Line,
    Part,
    Role,
    align_left_and_right,
    as_sentence,
    count_cells,
    make_line,
)
from memtui.report.skills import list_budget_losses
from memtui.store.project import Meter

# Widths, in columns.
_WIDE_ROW = 100  # From here on, the meter has room for more words and a longer bar.
_NARROW_BAR = 14
_MIN_BAR = 4
_GAP_AFTER_BAR = 2

_DOT: Part = (" · ", "dim")


def meter_line(meter: Meter, limits: tuple[Limit, ...], row_width: int, always_limit: bool) -> Line:
    """Draw the token meter: a bar, what it is made of, and the total.

    The first limit that is exceeded is shown too. If none is, `always_limit` shows the first one.
    """
    legend = _describe_shares(meter)
    exceeded = [limit for limit in limits if limit.used > limit.cap]
    if exceeded:
        legend += [_DOT, (_describe_limit(exceeded[0], row_width), "bad")]
    elif limits and always_limit:
        legend += make_line(" · " + _describe_limit(limits[0], row_width), "dim")
    total = _describe_total(meter)

    wanted_width = _NARROW_BAR
    if row_width >= _WIDE_ROW:
        wanted_width = row_width // 3
    room = row_width - count_cells(legend + total) - _GAP_AFTER_BAR
    bar = _draw_bar(meter, min(wanted_width, room))
    return align_left_and_right(bar + legend, total, row_width)


def _describe_shares(meter: Meter) -> Line:
    """Say how many tokens are from the agent itself, the start, skills, the path and the draft."""
    legend: Line = []
    if meter.fixed:
        legend += make_line(f"agent {meter.fixed:,} · ", "dim")
    legend += make_line(f"start {meter.start - meter.skills:,}", "start")
    if meter.skills:
        legend += [_DOT, (f"skills {meter.skills:,}", "waiting")]
    if meter.triggered:
        legend += [_DOT, (f"path {meter.triggered:,}", "good")]
    if meter.draft:
        legend += [_DOT, (f"draft {meter.draft:+,}", "warn")]
    return legend


def _describe_total(meter: Meter) -> Line:
    """Give the total against the budget. Passing it is a fault only if the user set the budget."""
    against_budget = f" {meter.total:,} of {meter.budget:,} tokens"
    if meter.total <= meter.budget:
        return make_line(against_budget)
    if meter.is_own_budget:
        return make_line(against_budget, "bad")
    return make_line(f" {meter.total:,} tokens")


def _describe_limit(limit: Limit, row_width: int) -> str:
    """Say briefly how much of a limit is used. Only a wide row gets the limit's name."""
    unit = limit.unit.replace("characters", "chars")
    amount = f"{limit.used:,}/{limit.cap:,} {unit}"
    if row_width >= _WIDE_ROW:
        return f"{limit.label} {amount}"
    return amount


def _draw_bar(meter: Meter, columns: int) -> Line:
    """Draw a bar that is solid for what is sent, with a mark at the budget.

    Past a budget that the user set, the bar is red. An exceeded default budget gets no mark.
    """
    if columns < _MIN_BAR:
        return []
    tokens_per_column = max(meter.total, meter.budget) / columns
    shares: list[tuple[int, Role]] = [
        (meter.fixed, "dim"),
        (meter.start - meter.skills, "start"),
        (meter.skills, "waiting"),
        (meter.triggered, "good"),
    ]
    bar: Line = []  # It has one part for each column.
    for tokens, role in shares:
        if tokens:
            length = max(1, round(tokens / tokens_per_column))
            bar += make_line("━", role) * length
    bar += make_line("─", "rule") * columns
    bar = bar[:columns]

    budget_column = min(columns - 1, int(meter.budget / tokens_per_column))
    if meter.total <= meter.budget:
        bar[budget_column] = ("┃", "dim")
    elif meter.is_own_budget:
        bar[budget_column] = ("┃", "bad")
        for column in range(budget_column + 1, columns):
            bar[column] = ("━", "bad")
    return [*bar, (" " * _GAP_AFTER_BAR, "")]


def switch_line(analysis: Analysis, switch: Switch) -> Line:
    """Say whether a switch is on, what decides that, and what it costs."""
    state: Part = ("off", "warn")
    if switch.on:
        state = ("on", "good")
    remark = f", by {switch.decider}"
    if switch.file:
        remark += f" in {analysis.label(switch.file)}"
    if switch.cost:
        remark += f"; costs ~{switch.cost:,} tokens when on"
    return [(f"{switch.label}: ", ""), state, (remark, "dim")]


def list_agent_costs(analysis: Analysis, meter: Meter) -> list[Line]:
    """List the tokens that the agent adds around the files, its limits, settings and the budget."""
    plan = analysis.plan
    lines: list[Line] = []
    for label, tokens in plan.fixed.items():
        lines.append([(f"{tokens:>7,}  ", "start"), (label, "")])
    if plan.limits:
        lines += [BLANK, make_line("Its limits", "head")]
    for limit in plan.limits:
        amount = f"{limit.used:,} of {limit.cap:,} {limit.unit}"
        role: Role = "bad" if limit.used > limit.cap else "dim"
        lines.append([(f"{limit.label}: ", ""), (amount, role)])
    lines += list_budget_losses(analysis)
    lines += [BLANK, *list_plan_facts(analysis), BLANK]
    if meter.is_own_budget:
        lines.append(make_line(f"Your budget is {meter.budget:,} tokens.", "dim"))
    else:
        hint = f"The meter runs to {meter.budget:,} tokens. `budget` in .memtui.toml sets your own."
        lines.append(make_line(hint, "dim"))
    return lines


def list_plan_facts(analysis: Analysis) -> list[Line]:
    """List what a plan says beside its sources: switches, facts, and how far it can be trusted."""
    plan = analysis.plan
    lines = [switch_line(analysis, switch) for switch in plan.switches]
    for name, text in plan.facts.items():
        lines.append([(f"{name}: ", ""), (text, "dim")])
    if plan.order_note:
        lines.append(make_line(as_sentence(plan.order_note), "dim"))
    if analysis.info.proviso and not plan.caveat:
        lines.append(make_line(as_sentence(analysis.info.proviso), "dim"))
    if plan.caveat:
        lines.append(make_line(f"This is {plan.caveat}.", "warn"))
    return lines
