"""The lists of files and memories, in groups, each row at a given width."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from memtui.analysis import Analysis, Conversation
from memtui.codes import CODES
from memtui.formats.text import fit, width
from memtui.formats.tokens import estimate
from memtui.model import Source, State
from memtui.report import Group, Line, Part, Role, say

if TYPE_CHECKING:
    from memtui.checks.finding import Finding

Problems = Mapping[object, Sequence["Finding"]]  # By the id of a row, worst first.
SEVERITY_ROLES: dict[str, Role] = {"error": "bad", "warning": "warn", "info": "dim"}
SIGNS = {"error": "✗", "warning": "!", "info": "·"}
TYPE_ROLES: dict[str, Role] = {name: name for name in ("user", "feedback", "project", "reference")}
_AGES = {"y": 365 * 86400, "mo": 30 * 86400, "d": 86400, "h": 3600, "min": 60}


def status(source: Source) -> Part:
    """What is unusual about a row's state, in a few words. Empty if nothing is."""
    reason, code = source.reason, CODES[source.reason.code]
    label = reason.text if reason.code == "hidden" else code.label
    is_quiet = not code.severity or code.meant or reason.minor
    return label, "dim" if is_quiet else SEVERITY_ROLES[code.severity or "info"]


def title(analysis: Analysis, source: Source) -> str:
    return source.name or analysis.label(source.path)


def total_tokens(sources: Iterable[Source]) -> int:
    return sum(estimate(source.text) for source in sources)


def tokens(source: Source) -> str:
    """In brackets while they aren't sent."""
    count = f"{estimate(source.text):,}" if source.text else ""
    return count if source.sent or not count else f"({count})"


def cost_bar(cost: int, largest: int, cells: int = 3) -> str:
    halves = max(1, round(cost * cells * 2 / max(1, largest))) if cost else 0
    return ("━" * (halves // 2) + "╸" * (halves % 2)).ljust(cells)[:cells]


def age(seconds: float) -> str:
    unit = next((unit for unit, length in _AGES.items() if seconds >= length), "")
    return f"{int(seconds // _AGES[unit])} {unit}" if unit else "now"


def problem_mark(found: Sequence["Finding"]) -> Part:
    serious = found[0].severity if found and found[0].severity != "info" else ""
    return (SIGNS[serious] + " ", SEVERITY_ROLES[serious]) if serious else ("  ", "")


def columns(name: Part, detail: Part, name_width: int, room: int) -> Line:
    """A name is shown whole if it can be, and the detail gets what is left."""
    name_width = min(room, max(width(name[0]), min(name_width, room - 17)))
    rest = room - name_width - 2
    shown = fit(detail[0], rest) if rest >= 5 else ""
    gap = " " * (room - name_width - width(shown))
    return [(fit(name[0], name_width, keep_end="/" in name[0]) + gap, name[1]), (shown, detail[1])]


def patterns_in_brief(source: Source, first: str = "") -> str:
    texts = [pattern.text for pattern in source.trigger.patterns] if source.trigger else []
    more = f" +{len(texts) - 1}" if len(texts) > 1 else ""
    return (first or texts[0])[:200] + more if texts else ""


class LoadOrder:
    """With a path, the answer comes first: what it triggers, then the misses, nearest first."""

    def __init__(self, conversation: Conversation, problems: Problems, explain: bool) -> None:
        """Without `explain`, misses keep their order and show no cause, which is much quicker."""
        self._conversation, self._analysis = conversation, conversation.analysis
        self._problems, self._explain = problems, explain

    def groups(self) -> list[Group]:
        conversation = self._conversation
        by_state: dict[State, list[Source]] = {state: [] for state in State}
        for source in conversation.sources:
            by_state[State.LOADED if source.state is State.CUT else source.state].append(source)
        waiting, triggered = by_state[State.WAITING], by_state[State.TRIGGERED]
        groups = []
        if conversation.turns:
            now = conversation.turns[-1].injected
            misses = conversation.nearest_first(waiting) if self._explain else waiting
            earlier = [source for source in triggered if not conversation.injected_now(source)]
            groups += [
                self._group("Triggered by this path", now, "good")._replace(stays_open=True),
                self._group("Not triggered", misses, "waiting"),
                self._group("Triggered earlier", earlier, "good"),
            ]
            waiting = triggered = []
        later = "Loads for matching files" if self._analysis.agent.touches else "On demand"
        later = "On request, or on @name" if self._analysis.mentions else later
        groups += [
            self._group("For this question", triggered, "good"),
            self._group("At every start", by_state[State.LOADED], "start"),
            self._group(later, waiting, "waiting"),
            self._group("Read when needed", by_state[State.STORED], "dim"),
            self._group("Never loaded", by_state[State.SKIPPED], "dim"),
            self._group("Unknown", by_state[State.UNKNOWN], "warn"),
        ]
        return [group for group in groups if group.items]

    def _group(self, heading: str, sources: list[Source], role: Role) -> Group:
        cost = total_tokens(sources)
        amount = f"{cost:,}" if sources and sources[0].sent else f"({cost:,})"
        marks = [problem_mark(self._problems.get(s.id, ())) for s in sources if self._problems]
        faulty = sum(bool(tone) for _, tone in marks)
        summary = say(f"! {faulty}  ", "warn") if faulty else []
        summary += say(amount, role) if cost else []
        return Group(heading, sources, lambda s, total: self._draw(s, total, role), role, summary)

    def _draw(self, source: Source, total: int, role: Role) -> Line:
        places, largest, name_width = _sizes(self._analysis)
        name: Part = (
            self.name(self._analysis, source),
            "dim" if source.state is State.SKIPPED else "",
        )
        cost = f"{estimate(source.text):,}" if source.text else ""
        tail: Line = [(" " + cost_bar(estimate(source.text), largest), role), (f"{cost:>6}", "dim")]
        room = total - 4 - (10 if cost else 0)
        return [
            (f"{places.get(source.id, ''):>2}", "dim"),
            problem_mark(self._problems.get(source.id, ())),
            *columns(name, self._detail(source), name_width, room),
            *(tail if cost else []),
        ]

    @staticmethod
    def name(analysis: Analysis, source: Source) -> str:
        name = source.name or analysis.name_of(source.path)
        is_under = source.depth and source.state in (State.LOADED, State.CUT)
        return "  " * (source.depth - 1) + "└ " + name if is_under else name

    def _detail(self, source: Source) -> Part:
        conversation = self._conversation
        if source.trigger and conversation.turns and (self._explain or source.sent):
            verdict = conversation.verdict(source)
            if verdict.hit and verdict.pattern:
                return patterns_in_brief(source, verdict.pattern.text), "code"
            if not verdict.hit:
                return CODES[verdict.reason.code].label, "warn" if verdict.near else "dim"
        if source.trigger and source.trigger.patterns and source.scope != "nested":
            return patterns_in_brief(source), "code"
        word, role = status(source)
        kind = {"import": "import", "index": "memory"}.get(source.kind) if source.text else ""
        scope = source.scope if source.scope not in ("project", "nested", "auto") else ""
        return " · ".join(filter(None, [kind or scope, word])), role


@lru_cache(maxsize=2)
def _sizes(analysis: Analysis) -> tuple[dict[object, int], int, int]:
    """Each start-up file's place, the largest cost, and the width that most names fit in."""
    places: dict[object, int] = {s.id: at for at, s in enumerate(analysis.at_start, 1)}
    rules = [source for source in analysis.sources if source.kind == "rule"] or analysis.sources
    widths = sorted(width(LoadOrder.name(analysis, source)) for source in rules) or [0]
    largest = max((estimate(source.text) for source in analysis.sources), default=0)
    return places, largest, widths[len(widths) * 9 // 10]


def stale_lines(analysis: Analysis, source: Source) -> list[Line]:
    from memtui.store.staleness import staleness

    return [say(f"! It names {stale}.", "warn")] if (stale := staleness(analysis, source)) else []


def memories(analysis: Analysis, shown: Iterable[Source], problems: Problems) -> list[Group]:
    from memtui.store.staleness import staleness

    scopes = list(dict.fromkeys(source.scope for source in analysis.memories))
    grouped: dict[tuple[str, Role], list[Source]] = {}
    for source in sorted(shown, key=lambda s: (scopes.index(s.scope), *_memory_heading(s)[::2])):
        _, role, _ = heading = _memory_heading(source)
        scope = source.scope.capitalize() if len(scopes) > 1 or not heading[2] else ""
        name = " · ".join(filter(None, [scope, heading[2]]))
        grouped.setdefault((name[:1].upper() + name[1:], role), []).append(source)
    widths = sorted(width(title(analysis, source)) for source in analysis.memories) or [0]

    def draw(source: Source, total: int) -> Line:
        seconds = analysis.view.now.timestamp() - source.modified
        when = age(seconds) if source.modified and source.kind != "entry" else source.type
        detail = status(source) if status(source)[0] else (source.description, "dim")
        if detail[1] == "dim" and (stale := staleness(analysis, source)):
            detail = (stale.removeprefix("a "), "warn")
        name: Part = (title(analysis, source), "dim" if source.state is State.SKIPPED else "")
        return [
            problem_mark(problems.get(source.id, ())),
            *columns(name, detail, widths[len(widths) * 9 // 10], total - 15),
            (f" {when:>6} {tokens(source):>5}", "dim"),
        ]

    return [Group(name, sources, draw, role) for (name, role), sources in grouped.items()]


def _memory_heading(source: Source) -> tuple[int, Role, str]:
    """A rank, a colour and a name."""
    if source.kind == "index-line":
        return 2, "warn", "lines with no file"
    if source.kind == "memory" and source.type:
        return 1, TYPE_ROLES.get(source.type, "accent"), source.type
    return 0, "head", "index" if source.kind == "index" else ""
