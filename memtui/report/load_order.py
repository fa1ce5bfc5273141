"""The load order as a table. With a path, what it triggers comes first, and then the misses."""

from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from memtui.analysis import Analysis, Conversation
from memtui.codes import CODES
from memtui.model import Source, State, Verdict
from memtui.report import Group, Line, Part, Role, cells, rows, say, spread
from memtui.text.display import fit, width
from memtui.text.tokens import estimate

if TYPE_CHECKING:
    from memtui.store.transcripts.reading import Usage

_PLACE = 3  # Columns.
_TOKENS = 7
_LEAST_DETAIL = 24  # Most causes fit in this.
_NESTED_NAME = 22  # Room for a folder and a main file's name, even if all other names are short.


class LoadOrder:
    def __init__(
        self,
        conversation: Conversation,
        problems: rows.Problems | None = None,
        usage: "Usage | None" = None,
        has_transcripts: bool = False,
    ) -> None:
        """With transcripts, the column of their counts stands empty until `usage` has come."""
        self._conversation = conversation
        self._analysis = conversation.analysis
        self._problems = problems or {}
        self._usage = usage
        self._used_width = 0
        if has_transcripts:
            self._used_width = 8 if usage and usage.conversations > 99 else 6

    def groups(self) -> list[Group]:
        conversation = self._conversation
        by_state: dict[State, list[Source]] = {state: [] for state in State}
        for source in conversation.sources:
            by_state[State.LOADED if source.state is State.CUT else source.state].append(source)
        at_start = self._group("At every start", "start", by_state[State.LOADED], "start")
        waiting = by_state[State.WAITING]
        if conversation.turns:
            misses = conversation.nearest_first(conversation.misses)
            other_kind = []
            elsewhere = []
            for source in waiting:
                if conversation.waits_for_another_kind(source):
                    other_kind.append(source)
                elif conversation.is_for_another_folder(source):
                    elsewhere.append(source)
            groups = [
                self._group("Triggered", "hit", conversation.turns[-1].injected, "good"),
                self._group("Not triggered", "miss", misses, "waiting"),
                at_start,
                self._group("For other folders", "other", elsewhere, "dim"),
                *self._waiting_groups(other_kind),
            ]
        else:
            groups = [
                self._group("For this question", "asked", by_state[State.TRIGGERED], "good"),
                at_start,
                *self._waiting_groups(waiting),
            ]
        groups += [
            self._group("Read when needed", "stored", by_state[State.STORED], "dim"),
            self._group("Never loaded", "never", by_state[State.SKIPPED], "dim"),
            self._group("Unknown", "unknown", by_state[State.UNKNOWN], "warn"),
        ]
        return [group for group in groups if group.items]

    def _waiting_groups(self, waiting: list[Source]) -> list[Group]:
        """Group waiting sources by whether they wait for a mention."""
        by_mention = []
        others = []
        for source in waiting:
            if source.trigger and source.trigger.mention:
                by_mention.append(source)
            else:
                others.append(source)
        title = "On match" if self._analysis.has_triggers else "On demand"
        return [
            self._group(title, title.lower(), others, "waiting"),
            self._group("On request, or on @name", "on request", by_mention, "waiting"),
        ]

    def _group(self, title: str, short: str, sources: list[Source], role: Role) -> Group:
        summary = self.numbers(rows.total_tokens(sources), role)
        name_width = cache(partial(self._name_width_for, sources))

        def draw(source: Source, total: int) -> Line:
            return self._draw(source, total, name_width(total))

        return Group(title, sources, draw, role, summary, short)

    def headings(self, total: int) -> Line:
        detail = "why" if self._conversation.turns else "patterns"
        detail = detail if self._analysis.dialect else ""
        left = " " * _PLACE + "file".ljust(self._name_width(total) + 2) + detail
        used = "used".rjust(self._used_width) if self._used_width else ""
        return spread(say(left, "dim"), say("tokens" + used, "dim"), total)

    def numbers(self, tokens: int, role: Role = "dim", used: str = "") -> Line:
        """The end of a row."""
        cost = f"{tokens:,}" if tokens else ""
        return [(cost.rjust(_TOKENS), role), (used.rjust(self._used_width), "dim")]

    def heading_row(self, title: str, tokens: int, total: int) -> Line:
        return spread(say(title), self.numbers(tokens), total)

    def own_row(self, tokens: int, total: int) -> Line:
        name = say(" " * _PLACE + "its own text, limits and settings")
        return spread(name, self.numbers(tokens), total)

    def _draw(self, source: Source, total: int, name_width: int) -> Line:
        place = f"{_places(self._analysis).get(source.id, ''):>2} "
        name: Part = (_name(self._analysis, source), "dim" if source.state is State.SKIPPED else "")
        mark = rows.problem_mark(self._problems.get(source.id, ()))
        numbers = self.numbers(estimate(source.text), used=self._used(source))
        if source.state is State.SKIPPED:
            numbers = []
        room = total - len(place) - cells(numbers)
        detail, is_cause = self._detail(source, room - name_width - 2)
        line = rows.columns(name, mark, detail, name_width, room, is_cause)
        return [(place, "dim"), *line, *numbers]

    def _name_width_for(self, sources: list[Source], total: int) -> int:
        """A group with no patterns to show has room for longer names."""
        usual = self._name_width(total)
        if sources[0].trigger:
            return usual
        room = total - _PLACE if sources[0].state is State.SKIPPED else self._room(total)
        names = max(width(_name(self._analysis, source)) for source in sources)
        details = max(width(self._detail(source, room)[0][0]) for source in sources)
        return max(usual, min(names + 2, room - details - 2))

    def _room(self, total: int) -> int:
        return total - _PLACE - _TOKENS - self._used_width

    def _name_width(self, total: int) -> int:
        return rows.name_column(_usual_name_width(self._analysis), self._room(total), _LEAST_DETAIL)

    def _used(self, source: Source) -> str:
        """In how many of the past conversations it was sent."""
        if not (self._usage and self._used_width and source.trigger):
            return ""
        count = self._usage.sent_in.get(self._analysis.view.real(source.path), 0)
        return f"{count}/{self._usage.conversations}"

    def _detail(self, source: Source, room: int) -> tuple[Part, bool]:
        """What stands beside the name, and whether that is a cause, which is never cut."""
        conversation = self._conversation
        if source.trigger and conversation.turns and conversation.could_trigger(source):
            verdict = conversation.verdict(source)
            if not verdict.hit:
                return (_cause(verdict, room), "warn" if verdict.near else "dim"), True
            if verdict.pattern and source.scope != "nested":
                return (_patterns(source, verdict.pattern.text), "code"), False
        if source.trigger and source.trigger.patterns and source.scope != "nested":
            return (_patterns(source, source.trigger.patterns[0].text), "code"), False
        label, role = rows.status(source)
        if label:
            return (label, role), True
        return (self._origin(source), "dim"), False

    def _origin(self, source: Source) -> str:
        if source.kind == "import":
            return "import"
        scope = "" if source.scope in ("project", "nested", "auto") else source.scope
        return self._analysis.alias_for(source.path) or scope


def _cause(verdict: Verdict, room: int) -> str:
    if not verdict.folder:
        return CODES[verdict.reason.code].label
    words = "not under "
    if width(words + verdict.folder) <= room:
        return words + verdict.folder
    last = verdict.folder.removesuffix("/").rpartition("/")[2] + "/"
    folder = last if last == verdict.folder else "…/" + last
    room = max(9, room - len(words))
    if width(folder) > room:
        folder = fit(folder, room - 4).rstrip() + folder[-4:]
    return words + folder


def _patterns(source: Source, first: str) -> str:
    others = len(source.trigger.patterns) - 1 if source.trigger else 0
    return f"{first[:200]} +{others}" if others else first[:200]


def _name(analysis: Analysis, source: Source) -> str:
    name = source.name or analysis.name_of(source.path)
    if source.depth and source.state in (State.LOADED, State.CUT):
        return "  " * (source.depth - 1) + "└ " + name
    return name


@lru_cache(maxsize=2)
def _places(analysis: Analysis) -> dict[object, int]:
    return {source.id: place for place, source in enumerate(analysis.at_start, 1)}


@lru_cache(maxsize=2)
def _usual_name_width(analysis: Analysis) -> int:
    """Nested files are left out, so that the column stays put when they come into view."""
    usual = rows.usual_width(_name(analysis, source) for source in analysis.plan.sources)
    return max(usual, _NESTED_NAME)
