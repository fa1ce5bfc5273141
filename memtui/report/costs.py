"""The token meter, the agent's own costs and limits, and the switches."""

from memtui.analysis import Analysis
from memtui.model import Limit, Switch
from memtui.report import Line, Role, cells, say, sentence, spread
from memtui.store.project import Meter

_WIDE = 100  # Columns, from which the meter has room for more words.


def meter_line(meter: Meter, limits: tuple[Limit, ...], total: int, always_limit: bool) -> Line:
    """The bar, what it is made of, and the total. `always_limit` shows the agent's first limit."""
    legend = _legend(meter)
    passed = [limit for limit in limits if limit.used > limit.cap]
    if passed:
        legend += [(" · ", "dim"), (_limit_in_brief(passed[0], total), "bad")]
    elif limits and always_limit:
        legend += say(" · " + _limit_in_brief(limits[0], total), "dim")

    amount = say(f" {meter.total:,} of {meter.budget:,} tokens")
    if meter.total > meter.budget and meter.is_own_budget:
        amount = say(amount[0][0], "bad")
    elif meter.total > meter.budget:
        amount = say(f" {meter.total:,} tokens")

    size = min(total // 3 if total >= _WIDE else 14, total - cells(legend + amount) - 2)
    return spread([*_bar(meter, size), *legend], amount, total)


def _legend(meter: Meter) -> Line:
    legend: Line = []
    if meter.fixed:
        legend += say(f"agent {meter.fixed:,} · ", "dim")
    legend += say(f"start {meter.start:,}", "start")
    if meter.triggered:
        legend += [(" · ", "dim"), (f"path {meter.triggered:,}", "good")]
    if meter.draft:
        legend += [(" · ", "dim"), (f"draft {meter.draft:+,}", "warn")]
    return legend


def _limit_in_brief(limit: Limit, total: int) -> str:
    amount = f"{limit.used:,}/{limit.cap:,} {limit.unit.replace('characters', 'chars')}"
    return f"{limit.label} {amount}" if total >= _WIDE else amount


def _bar(meter: Meter, size: int) -> Line:
    """Solid for what is sent, with a mark at the budget. It has one part for each column."""
    if size < 4:
        return []
    per_column = max(meter.total, meter.budget) / size
    parts: list[tuple[int, Role]] = [
        (meter.fixed, "dim"),
        (meter.start, "start"),
        (meter.triggered, "good"),
    ]
    bar: Line = []
    for tokens, role in parts:
        if tokens:
            bar += say("━", role) * max(1, round(tokens / per_column))
    bar = (bar + say("─", "rule") * size)[:size]
    mark = min(size - 1, int(meter.budget / per_column))
    if meter.total <= meter.budget:
        bar[mark] = ("┃", "dim")
    elif meter.is_own_budget:
        bar[mark:] = say("┃", "bad") + say("━", "bad") * (size - mark - 1)
    return [*bar, ("  ", "")]


def switch_line(analysis: Analysis, switch: Switch) -> Line:
    where = f" in {analysis.label(switch.file)}" if switch.file else ""
    cost = f"; costs ~{switch.cost:,} tokens when on" if switch.cost else ""
    state: Line = [("on", "good")] if switch.on else [("off", "warn")]
    return [(f"{switch.label}: ", ""), *state, (f", by {switch.decider}{where}{cost}", "dim")]


def own_costs(analysis: Analysis, meter: Meter) -> list[Line]:
    """What the agent adds around the user's files, and what it allows them."""
    plan = analysis.plan
    lines: list[Line] = []
    for label, tokens in plan.fixed.items():
        lines.append([(f"{tokens:>7,}  ", "start"), (label, "")])
    if plan.limits:
        lines += [[], say("Its limits", "head")]
    for label, used, cap, unit in plan.limits:
        lines.append([(f"{label}: ", ""), (f"{used:,} of {cap:,} {unit}", _role_of(used, cap))])
    lines += [[], *facts(analysis), []]
    if meter.is_own_budget:
        lines.append(say(f"Your budget is {meter.budget:,} tokens.", "dim"))
    else:
        hint = f"The meter runs to {meter.budget:,} tokens. `budget` in .memtui.toml sets your own."
        lines.append(say(hint, "dim"))
    return lines


def _role_of(used: int, cap: int) -> Role:
    return "bad" if used > cap else "dim"


def facts(analysis: Analysis) -> list[Line]:
    plan = analysis.plan
    lines = [switch_line(analysis, switch) for switch in plan.switches]
    lines += [[(f"{name}: ", ""), (text, "dim")] for name, text in plan.facts.items()]
    lines += [say(sentence(plan.order_note), "dim")] if plan.order_note else []
    return lines + ([say(f"This is {plan.caveat}.", "warn")] if plan.caveat else [])
