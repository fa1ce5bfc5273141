"""The token meter, its breakdown and the switches."""

from memtui.analysis import Analysis, Conversation
from memtui.formats.text import fit
from memtui.formats.tokens import estimate
from memtui.model import Limit, Switch
from memtui.report import Line, Role, cells, say, sentence, spread
from memtui.report.rows import title
from memtui.store.project import Meter


def bar(used: int, cap: int, size: int) -> Line:
    filled = min(size, -(-used * size // cap))
    role: Role = "bad" if used > cap else "warn" if used > cap * 0.85 else "good"
    return [("█" * filled, role), ("░" * (size - filled), "dim")]


def meter_line(meter: Meter, limits: tuple[Limit, ...], total: int, always_limit: bool) -> Line:
    """Stacked by part, with a mark at the budget. `always_limit` shows the agent's first limit."""
    parts: list[tuple[str, int, str, Role]] = [
        ("agent", meter.fixed, "▒", "dim"),
        ("start", meter.start, "█", "start"),
        ("path", meter.triggered, "▓", "good"),
    ]
    legend: Line = [(f" {name} {n:,} ", role) for name, n, _, role in parts if n or name == "start"]
    legend += say(f" draft {meter.draft:+,} ", "warn") if meter.draft else []
    over = meter.total > meter.budget
    amount = f" {meter.total:,} of {meter.budget:,} budget"
    if total >= 100:
        share = meter.total * 100 // meter.budget
        amount = f" {meter.total:,} tokens · {share}% of {meter.budget:,} budget"
    right = say(amount, "bad" if over else "bold")
    passed = [limit for limit in limits if limit.used > limit.cap]
    for limit in (passed or limits if always_limit else passed)[:1]:
        named = f"{limit.label} " if total >= 110 else ""
        text = f" {named}{limit.used:,}/{limit.cap:,} {limit.unit.replace('characters', 'chars')} "
        legend += say(text, "bad" if passed else "accent")
    size = max(0, min(48, total - cells(legend) - cells(right) - 1))
    scale = max(meter.total, meter.budget) / max(1, size)
    gauge: Line = [
        (sign, role) for _, n, sign, role in parts for _ in range(round(n / scale + 0.3))
    ]
    gauge = (gauge + say("┈", "dim") * size)[:size]
    if size:
        gauge[min(size - 1, int(meter.budget / scale))] = ("┃", "bad" if over else "bold")
    return spread([*gauge, (" ", ""), *legend], right, total)


def switch_line(analysis: Analysis, switch: Switch) -> Line:
    where = f" in {analysis.label(switch.file)}" if switch.file else ""
    cost = f"; costs ~{switch.cost:,} tokens when on" if switch.cost else ""
    state: Line = [("on", "good")] if switch.on else [("off", "warn")]
    return [(f"{switch.label}: ", ""), *state, (f", by {switch.decider}{where}{cost}", "dim")]


def limit_line(limit: Limit) -> Line:
    amount = f" {limit.used:,} of {limit.cap:,} {limit.unit}"
    label = fit(limit.label, 26) + " "
    return [
        (label, ""),
        *bar(limit.used, limit.cap, 12),
        (amount, "bad" if limit.used > limit.cap else ""),
    ]


def breakdown(conversation: Conversation, meter: Meter) -> list[Line]:
    analysis, plan = conversation.analysis, conversation.analysis.plan
    costs = [(estimate(source.text), title(analysis, source)) for source in conversation.sent]
    costs += [(tokens, f"the agent's {label}") for label, tokens in plan.fixed.items()]
    lines = [say(f"~{meter.total:,} of {meter.budget:,} tokens, largest first", "head")]
    lines.append(say("The budget is your own, and `budget` in .memtui.toml sets it.", "dim"))
    for tokens, name in sorted(costs, reverse=True):
        share = "█" * -(-tokens * 12 // max(1, meter.total))
        lines.append([(f"{f'~{tokens:,}':>8} ", ""), (f"{share:<12} ", "accent"), (name, "")])
    if plan.limits:
        lines += [
            [],
            say(f"{analysis.info.title}'s own limits", "head"),
            *map(limit_line, plan.limits),
        ]
    return [*lines, [], *facts(analysis)]


def facts(analysis: Analysis) -> list[Line]:
    plan = analysis.plan
    lines = [switch_line(analysis, switch) for switch in plan.switches]
    lines += [[(f"{name}: ", ""), (text, "dim")] for name, text in plan.facts.items()]
    lines += [say(sentence(plan.order_note), "dim")] if plan.order_note else []
    return lines + ([say(f"This is {plan.caveat}.", "warn")] if plan.caveat else [])
