"""The load order as a table. With a path, what it triggers comes first, and then the misses."""

from functools import lru_cache
from typing import TYPE_CHECKING

from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.conversation import Conversation
from memtui.model import Pattern, Source, State, Trigger, Verdict
from memtui.report import Group, Line, Role, align_left_and_right, count_cells, make_line, rows
from memtui.report.rows import GAP, MARK_WIDTH, MAX_PATTERN_LENGTH, Detail
from memtui.text.display import fit, width
from memtui.text.tokens import estimate_tokens

if TYPE_CHECKING:
    from memtui.store.transcripts.usage import RuleUsage

SKILLS_GROUP = "Skills"

# Widths, in columns.
_POSITION_WIDTH = 3
_TOKENS_WIDTH = 7
_MIN_DETAIL_WIDTH = 24  # Most causes fit in this.
_NESTED_NAME_WIDTH = 22  # For a folder and a main file's name, even if all other names are short.
_MIN_FOLDER_WIDTH = 9
_FOLDER_END_LENGTH = 4  # What is kept of the end of a folder's name when its middle is cut.


class LoadOrder:
    """The table of an agent's sources, grouped by when they are sent.

    A row has a position, a name, a detail, the tokens, and how many past conversations used it.
    """

    def __init__(
        self,
        conversation: Conversation,
        problems: rows.Problems | None = None,
        usage: "RuleUsage | None" = None,
        has_transcripts: bool = False,
    ) -> None:
        """Set up the table. With transcripts, their column stands empty until `usage` has come."""
        self._conversation = conversation
        self._analysis = conversation.analysis
        self._problems = problems or {}
        self._usage = usage
        if not has_transcripts:
            self._used_width = 0
        elif usage and usage.conversations + usage.left_out > 99:
            self._used_width = len(" 100/100")
        else:
            self._used_width = len(" 99/99")

    def groups(self) -> list[Group]:
        """Return the table's groups in order, without the empty ones."""
        by_state: dict[State, list[Source]] = {state: [] for state in State}
        skills = []
        for source in self._conversation.sources:
            if source.is_skill and not self._answers_path(source):
                skills.append(source)
            elif source.state is State.CUT:
                by_state[State.LOADED].append(source)
            else:
                by_state[source.state].append(source)

        at_start = self._make_group(
            "At every start", by_state[State.LOADED], short="start", role="start"
        )
        if self._conversation.turns:
            groups = self._groups_for_path(at_start, by_state[State.WAITING])
        else:
            groups = [
                self._make_group(
                    "For this question", by_state[State.TRIGGERED], short="asked", role="good"
                ),
                at_start,
                *self._waiting_groups(by_state[State.WAITING]),
            ]
        groups += [
            self._make_skills_group(skills),
            self._make_group(
                "Read when needed", by_state[State.STORED], short="stored", role="dim"
            ),
            self._make_group("Never loaded", by_state[State.SKIPPED], short="never", role="dim"),
            self._make_group("Unknown", by_state[State.UNKNOWN], short="unknown", role="warn"),
        ]
        return [group for group in groups if group.items]

    def _answers_path(self, skill: Source) -> bool:
        """Whether the tested path triggers or misses a skill, which then stands among the rules."""
        if not skill.trigger or not self._conversation.turns:
            return False
        return self._conversation.could_trigger(skill)

    def _make_skills_group(self, skills: list[Source]) -> Group:
        """Group the skills, with those that are offered first. Its total is what a start costs."""
        skills = sorted(skills, key=_rank_among_skills)
        group = self._make_group(SKILLS_GROUP, skills, short="skills", role="waiting")
        return group._replace(summary=self._draw_numbers(self._analysis.skill_tokens, "waiting"))

    def _groups_for_path(self, at_start: Group, waiting: list[Source]) -> list[Group]:
        """Return the last path's hits and misses, then `at_start`, then what else is waiting."""
        conversation = self._conversation
        misses = conversation.nearest_first(conversation.misses)
        for_another_kind = []  # Of touch: for a mention when a path was tested, or the reverse.
        for_other_folders = []
        for source in waiting:
            if conversation.waits_for_another_kind(source):
                for_another_kind.append(source)
            elif conversation.is_for_another_folder(source):
                for_other_folders.append(source)
        return [
            self._make_group(
                "Triggered", conversation.turns[-1].injected, short="hit", role="good"
            ),
            self._make_group("Not triggered", misses, short="miss", role="waiting"),
            at_start,
            self._make_group("For other folders", for_other_folders, short="other", role="dim"),
            *self._waiting_groups(for_another_kind),
        ]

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
            self._make_group(title, others, short=title.lower(), role="waiting"),
            self._make_group(
                "On request, or on @name", by_mention, short="on request", role="waiting"
            ),
        ]

    def _make_group(self, title: str, sources: list[Source], *, short: str, role: Role) -> Group:
        """Make a group of rows that shows their total tokens beside its title.

        `short` is its name among the counts in the list's border.
        """
        name_widths: dict[int, int] = {}  # By the row's width. Finding one measures every row.

        def draw(source: Source, row_width: int) -> Line:
            if row_width not in name_widths:
                name_widths[row_width] = self._name_width_in_group(sources, row_width)
            return self._draw_source(source, row_width, name_widths[row_width])

        summary = self._draw_numbers(rows.total_tokens(sources), role)
        return Group(title, sources, draw, role, summary, short)

    def headings(self, row_width: int) -> Line:
        """Draw the column headings."""
        if not self._analysis.dialect:
            detail = ""
        elif self._conversation.turns:
            detail = "why"
        else:
            detail = "patterns"
        name = "file".ljust(self._name_width(row_width) + GAP)
        left = " " * _POSITION_WIDTH + name + detail
        right = "tokens"
        if self._used_width:
            right += "used".rjust(self._used_width)
        return align_left_and_right(make_line(left, "dim"), make_line(right, "dim"), row_width)

    def draw_section_row(self, title: str, tokens: int, row_width: int) -> Line:
        """Draw the row for one section of a file: its title and its tokens."""
        return align_left_and_right(make_line(title), self._draw_numbers(tokens), row_width)

    def draw_agent_row(self, tokens: int, row_width: int) -> Line:
        """Draw the row for the text that the agent itself adds around the files."""
        name = make_line(" " * _POSITION_WIDTH + "its own text, limits and settings")
        return align_left_and_right(name, self._draw_numbers(tokens), row_width)

    def _draw_source(self, source: Source, row_width: int, name_width: int) -> Line:
        """Draw a source's row. One that is never loaded is dim, and has no numbers."""
        position = _positions_at_start(self._analysis).get(source.id, "")
        lead = f"{position:>2} "
        name = _name_in_tree(self._analysis, source)
        mark = rows.problem_mark(self._problems.get(source.id, ()))
        name_role: Role = "dim"
        numbers: Line = []
        if source.state is not State.SKIPPED:
            name_role = ""
            numbers = self._draw_numbers(
                estimate_tokens(source.text), used=self._describe_use(source)
            )
        room = row_width - len(lead) - count_cells(numbers)
        detail = self._choose_detail(source, room - name_width - GAP)
        middle = rows.draw_name_and_detail((name, name_role), mark, detail, name_width, room)
        return [(lead, "dim"), *middle, *numbers]

    def _draw_numbers(self, tokens: int, role: Role = "dim", used: str = "") -> Line:
        """Draw the two columns at the end of a row: the tokens, and how often it was used."""
        cost = ""
        if tokens:
            cost = f"{tokens:,}"
        return [(cost.rjust(_TOKENS_WIDTH), role), (used.rjust(self._used_width), "dim")]

    def _room_for_text(self, row_width: int) -> int:
        """Return the width that a name and its detail share, between the columns of numbers."""
        return row_width - _POSITION_WIDTH - _TOKENS_WIDTH - self._used_width

    def _name_width(self, row_width: int) -> int:
        """Return the table's usual width for the column of names."""
        wanted = _usual_name_width(self._analysis)
        return rows.name_column_width(wanted, self._room_for_text(row_width), _MIN_DETAIL_WIDTH)

    def _name_width_in_group(self, sources: list[Source], row_width: int) -> int:
        """Return the width of one group's names. With no patterns to show, they may be wider."""
        usual = self._name_width(row_width)
        if sources[0].trigger:
            return usual
        if all(source.state is State.SKIPPED for source in sources):
            room = row_width - _POSITION_WIDTH  # Its rows have no numbers at their end.
        else:
            room = self._room_for_text(row_width)
        widest_name = max(width(_name_in_tree(self._analysis, source)) for source in sources)
        widest_detail = max(width(self._choose_detail(source, room).text) for source in sources)
        widest_that_fits = min(widest_name + MARK_WIDTH, room - widest_detail - GAP)
        return max(usual, widest_that_fits)

    def _describe_use(self, source: Source) -> str:
        """Say in how many past conversations a rule was sent or a skill used, as in "3/12"."""
        if not self._usage or not self._used_width:
            return ""
        skills = self._usage.skills
        if source.is_skill and skills:
            return f"{skills.conversations_by_name[source.name]}/{skills.conversations}"
        if not source.trigger or not self._usage.conversations:
            return ""
        count = self._usage.conversations_by_rule.get(self._analysis.view.real(source.path), 0)
        return f"{count}/{self._usage.conversations}"

    def _choose_detail(self, source: Source, room: int) -> Detail:
        """Return what stands beside a name: a miss's cause, a pattern, its state or its origin."""
        if source.trigger:
            detail = self._describe_trigger(source, source.trigger, room)
            if detail:
                return detail
        label, role = rows.describe_state(source)
        if label:
            return Detail(label, role, is_cause=True)
        return Detail(self._describe_origin(source), "dim")

    def _describe_trigger(self, source: Source, trigger: Trigger, room: int) -> Detail | None:
        """Return why the tested path misses a source, or else its pattern or its folder.

        Return None for a mention, and for a nested file, whose name shows its folder already.
        """
        conversation = self._conversation
        matching_pattern = None
        if conversation.turns and conversation.could_trigger(source):
            verdict = conversation.verdict(source)
            if not verdict.hit:
                return _explain_miss(verdict, room)
            matching_pattern = verdict.pattern
        if source.scope == "nested" and not source.is_skill:
            return None
        if trigger.patterns:
            return _pattern_detail(matching_pattern or trigger.patterns[0], trigger)
        if trigger.within:
            return Detail(self._analysis.label(trigger.within) + "/", "code")
        return None

    def _describe_origin(self, source: Source) -> str:
        """Say in a word or two where a source comes from. Empty for the project's own files."""
        if source.kind == "import":
            return "import"
        if source.type == "command" and source.scope == "project":
            return "command"
        alias = self._analysis.alias_for(source.path)
        if alias:
            return alias
        if source.scope in ("project", "nested", "auto"):
            return ""
        return source.scope


def _rank_among_skills(skill: Source) -> int:
    """Put the start's list first, and then what waits. A skill that is turned off holds still."""
    if skill.trigger:
        return 1
    if skill.is_sent or skill.reason.code in ("turned-off", "skill-budget"):
        return 0
    return 2


def _explain_miss(verdict: Verdict, room: int) -> Detail:
    """Return the cause of a miss in a few words. A near miss stands out."""
    if verdict.folder:
        words = "not under "
        cause = words + _shorten_folder(verdict.folder, room - len(words))
    else:
        cause = CODES[verdict.reason.code].label
    if verdict.is_near_miss:
        return Detail(cause, "warn", is_cause=True)
    return Detail(cause, "dim", is_cause=True)


def _shorten_folder(folder: str, room: int) -> str:
    """Fit a folder's path in the room: whole, by its last name, or with that name's middle cut."""
    if width(folder) <= room:
        return folder
    last_name = folder.removesuffix("/").rpartition("/")[2] + "/"
    if last_name != folder:
        folder = "…/" + last_name
    room = max(_MIN_FOLDER_WIDTH, room)
    if width(folder) <= room:
        return folder
    start = fit(folder, room - _FOLDER_END_LENGTH).rstrip()
    return start + folder[-_FOLDER_END_LENGTH:]


def _pattern_detail(pattern: Pattern, trigger: Trigger) -> Detail:
    """Show one of a trigger's patterns, and count its others, as in "src/** +2"."""
    text = pattern.text[:MAX_PATTERN_LENGTH]
    others = len(trigger.patterns) - 1
    if others:
        text += f" +{others}"
    return Detail(text, "code")


def _name_in_tree(analysis: Analysis, source: Source) -> str:
    """Return a source's name. An import that loads at start-up hangs under its importer."""
    name = source.name or analysis.name_of(source.path)
    if source.depth and source.state in (State.LOADED, State.CUT):
        indent = "  " * (source.depth - 1)
        return f"{indent}└ {name}"
    return name


@lru_cache(maxsize=2)
def _positions_at_start(analysis: Analysis) -> dict[object, int]:
    """Return each start-up file's position in the order of sending, by its id. Skills have none."""
    return rows.number_sources(source for source in analysis.at_start if not source.is_skill)


@lru_cache(maxsize=2)
def _usual_name_width(analysis: Analysis) -> int:
    """Return a width that fits most of the plan's names.

    Nested files and skills are left out, so that the column stays put when they come into view.
    """
    files = [source for source in analysis.plan.sources if not source.is_skill]
    usual = rows.usual_width(_name_in_tree(analysis, source) for source in files)
    return max(usual, _NESTED_NAME_WIDTH)
