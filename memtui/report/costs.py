"""The token meter, its breakdown, the switches, and what a change would cost."""

from typing import TYPE_CHECKING

from memtui.analysis import Analysis, Conversation
from memtui.formats.text import fit
from memtui.formats.tokens import estimate
from memtui.model import Limit, Switch
from memtui.report import Line, Role, say, sentence
from memtui.report.rows import title
from memtui.store.project import Meter

if TYPE_CHECKING:
    from memtui.store.effects import Effects


def bar(used: int, cap: int, cells: int) -> Line:
    filled = min(cells, -(-used * cells // cap))
    role: Role = "bad" if used > cap else "warn" if used > cap * 0.85 else "good"
    return [("█" * filled, role), ("░" * (cells - filled), "dim")]


def meter_line(meter: Meter, limits: tuple[Limit, ...], width: int, always_limit: bool) -> Line:
    """`always_limit` shows the agent's first limit even while nothing is past it."""
    over = meter.total > meter.budget
    total = f"~{meter.total:,} of {meter.budget:,} tokens{' OVER' * over} "
    parts = [f"start {meter.start:,}", f"triggered {meter.triggered:,}", f"fixed {meter.fixed:,}"]
    parts += [f"draft {meter.draft:+,}"] if meter.draft else []
    shown = [limit for limit in limits if limit.used > limit.cap] or limits[:always_limit]
    last: Line = []
    for limit in shown[:1]:
        unit = limit.unit.replace("characters", "chars")
        named = f"{limit.label} " if width >= 110 else ""
        last = say(
            f" · {named}{limit.used:,}/{limit.cap:,} {unit}",
            "bad" if limit.used > limit.cap else "accent",
        )
    room = width - len(total) - sum(len(text) for text, _ in last)
    if len(" · ".join(parts)) + 8 > room:
        parts = [part for part in parts if not part.endswith(" 0")]
    cells = max(0, min(24, room - len(" · ".join(parts)) - 1))
    gauge = bar(meter.total, meter.budget, cells)
    return [(total, "bad" if over else "bold"), *gauge, (" " + " · ".join(parts), "dim"), *last]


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
    costs += [(tokens, f"{label} (fixed)") for label, tokens in plan.fixed.items()]
    lines = [say(f"~{meter.total:,} of {meter.budget:,} tokens, largest first", "head")]
    for tokens, name in sorted(costs, reverse=True):
        share = "█" * -(-tokens * 12 // max(1, meter.total))
        lines.append([(f"{f'~{tokens:,}':>8} ", ""), (f"{share:<12} ", "accent"), (name, "")])
    if plan.limits:
        lines += [
            [],
            say(f"{analysis.agent.title}'s own limits", "head"),
            *map(limit_line, plan.limits),
        ]
    return [*lines, [], *facts(analysis)]


def facts(analysis: Analysis) -> list[Line]:
    plan = analysis.plan
    lines = [switch_line(analysis, switch) for switch in plan.switches]
    lines += [[(f"{name}: ", ""), (text, "dim")] for name, text in plan.facts.items()]
    return lines + ([say(f"This is {plan.caveat}.", "warn")] if plan.caveat else [])


def consequences(effects: "Effects") -> list[Line]:
    lines = [say(f"Warning: {sentence(text)}", "warn") for text in effects.warnings]
    lines += [say(text, "accent") for text in effects.notes]
    return lines + ([say(f"Start-up: {effects.tokens:+,} tokens", "dim")] if effects.tokens else [])
