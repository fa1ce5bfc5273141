"""Why a file does or doesn't reach the model."""

from typing import TYPE_CHECKING

from memtui.analysis import Analysis, Conversation
from memtui.formats.text import inert, width
from memtui.model import Reason, Source, State, Verdict
from memtui.report import Line, Part, Role, say, sentence
from memtui.report.rows import ROLES, short

if TYPE_CHECKING:
    from memtui.checks.codes import Finding
    from memtui.store.compare import Comparison
    from memtui.store.project import Project

_OUTCOMES: dict[State, tuple[str, Role]] = {
    State.LOADED: ("is sent", "good"),
    State.CUT: ("is sent in part", "warn"),
    State.WAITING: ("isn't sent yet", "accent"),
    State.TRIGGERED: ("is sent", "good"),
    State.STORED: ("is stored", "accent"),
    State.SKIPPED: ("is never sent", "bad"),
    State.UNKNOWN: ("has no verdict", "warn"),
}


def headline(conversation: Conversation, source: Source, verdict: Verdict) -> Line:
    outcome, role = _OUTCOMES[source.state]
    if conversation.turns and source.trigger:
        outcome, role = ("triggered", "good") if verdict.hit else ("did not trigger", "bad")
        if verdict.hit is None:
            outcome, role = _OUTCOMES[State.UNKNOWN]
        elif verdict.reason.code == "already-sent":
            outcome, role = "isn't sent again", "accent"
    name = (
        "This entry"
        if source.kind == "entry"
        else source.name or short(conversation.analysis, source.path)
    )
    return [(name, "bold"), (f" {outcome}", role), (f": {verdict.reason.text}", "")]


def pointing(source: Source, verdict: Verdict) -> list[Line]:
    """The pattern over the path, with the part that failed pointed at."""
    if not verdict.pattern:
        return []
    subject, (start, end) = verdict.subject, verdict.span
    place = f"  {source.path.name}:{verdict.pattern.line}" if verdict.pattern.line else ""
    lines: list[Line] = [
        [("  pattern  ", "dim"), (verdict.pattern.text[:300], "accent"), (place, "dim")],
        [
            ("  path     ", "dim"),
            (subject[:start], ""),
            (subject[start:end], "mark"),
            (subject[end:], ""),
        ],
    ]
    if end > start:
        before, marked = width(inert(subject[:start])), width(inert(subject[start:end]))
        lines.append(say(" " * (11 + before) + "^" * marked, "bad"))
    return lines


def suggestion(verdict: Verdict) -> Line:
    return [(verdict.suggestion, "good"), (" would match.", "")] if verdict.suggestion else []


def evidence(analysis: Analysis, reason: Reason) -> list[Line]:
    place = short(analysis, reason.path) if reason.path else ""
    place += f":{reason.line}" if place and reason.line else ""
    basis = f"{reason.evidence or analysis.agent.evidence}, {analysis.agent.full_title}"
    manual = [say(f"The manual says instead: {reason.manual}.", "dim")] if reason.manual else []
    return [*manual, say(" · ".join(filter(None, [place, basis])), "dim")]


def explanation(conversation: Conversation, source: Source, hint: str = "") -> list[Line]:
    """`hint` tells how to take a suggestion."""
    verdict = conversation.verdict(source)
    lines = [headline(conversation, source, verdict), *pointing(source, verdict)]
    if verdict.suggestion:
        lines.append([*suggestion(verdict), (f"  {hint}" if verdict.patterns else "", "bold")])
    if source.trigger and not conversation.turns:
        lines += [
            [("  pattern  ", "dim"), (p.text[:300], "accent")] for p in source.trigger.patterns[:20]
        ]
    if source.importer:
        lines.append(say(f"Imported by {conversation.analysis.label(source.importer)}."))
    reason = verdict.reason._replace(manual=verdict.reason.manual or source.reason.manual)
    return lines + evidence(conversation.analysis, reason)


def notes(source: Source) -> list[Line]:
    """What the loader saw amiss in a file that the agent opens."""
    return [say(f"line {note.line or 1}: {note.text}", "warn") for note in source.faults[:10]]


def problem(analysis: Analysis, found: "Finding") -> Line:
    place = f"{analysis.label(found.path)}:{found.line}"
    role = ROLES[found.severity]
    return [
        (place, "bold"),
        (f" {found.severity} ", role),
        (found.code, "dim"),
        ("  " + sentence(found.message), ""),
    ]


def turns(conversation: Conversation) -> list[Line]:
    """What each touch of the conversation injected."""
    lines: list[Line] = []
    for turn in conversation.turns:
        names = ", ".join(source.path.name for source in turn.injected)
        touch = f"{turn.touch.tool} {conversation.analysis.label(turn.touch.path)} → "
        lines.append([(touch, "dim"), (names, "good") if names else ("nothing", "dim")])
    return lines


def compared(project: "Project", row: "Comparison") -> list[Line]:
    lines: list[Line] = []
    for name in project.together:
        cell = row.cells.get(name)
        reason: Part = (cell.reason, "") if cell else ("never looks at this file", "dim")
        lines.append([(f"{project.analysis_of(name).agent.title:<13}", "bold"), reason])
    return lines


def nothing_found(analysis: Analysis) -> list[Line]:
    """An empty list says where it looked."""
    plan = analysis.plan
    lines = [say(f"{analysis.agent.title} has no memory files here. memtui looked for:")]
    lines += [say(f"  {analysis.label(path)}", "accent") for path in plan.searched]
    if analysis.agent.dialect:
        lines.append(say("  and in parent and nested folders", "dim"))
    return lines + [say(f"{k}: {v}", "dim") for k, v in plan.facts.items() if k != "Order"]
