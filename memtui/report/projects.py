"""The agent's projects in words, for the list and the command alike."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from memtui.analysis import Analysis
from memtui.report import Group, Line, Part, align_left_and_right, as_sentence, make_line
from memtui.report.memories import format_age
from memtui.store.queries.projects import StoredMemory, StoredProject
from memtui.text.display import fit
from memtui.text.words import name_a_few, plural

if TYPE_CHECKING:
    from memtui.store.queries.common_memories import CommonMemory

NUMBER_HEADINGS = f"{'memories':>8} {'size':>7} {'used':>7}"
_BYTES_PER_UNIT = {"MB": 10**6, "kB": 10**3}


def format_size(size: int) -> str:
    """Write a number of bytes in the largest unit that it fills, as in "12 kB"."""
    for unit, length in _BYTES_PER_UNIT.items():
        if size >= length:
            return f"{round(size / length):,} {unit}"
    return f"{size} B"


def format_numbers(analysis: Analysis, stored: StoredProject) -> str:
    """Write a project's count of memories, its size and its last use, under `NUMBER_HEADINGS`."""
    age = ""
    if stored.last_used:
        age = format_age(analysis.view.now.timestamp() - stored.last_used)
    return f"{stored.memories:>8,} {format_size(stored.size):>7} {age:>7}"


def name_of(analysis: Analysis, stored: StoredProject) -> str:
    """Return a project's path, or the name of the agent's folder if the path can't be known."""
    if not stored.path:
        return stored.folder.path.name
    home = analysis.view.home
    if home in stored.path.parents:
        return f"~/{stored.path.relative_to(home).as_posix()}"
    return str(stored.path)


def describe_state(stored: StoredProject) -> Part:
    """Return what is special about a project, in a few words. Empty if nothing is."""
    if stored.fault:
        return "can't be read", "bad"
    if stored.is_current:
        return "this project", "good"
    if not stored.exists and not stored.path:
        return "gone, path unknown", "warn"
    if not stored.exists:
        return "gone", "warn"
    if not stored.path:
        return "path unknown", "dim"
    return "", ""


def explain(stored: StoredProject) -> list[Line]:
    """Say why a project's path isn't known, and what can't be read in its folder."""
    lines = []
    if stored.candidates:
        names = name_a_few([str(path) for path in stored.candidates], "more folder")
        lines.append(make_line(f"Its path can't be known: {names} all give this name.", "dim"))
    elif stored.obstacle:
        text = f"Its path can't be known: it may lie in {stored.obstacle}, which can't be read."
        lines.append(make_line(text, "dim"))
    elif not stored.path:
        text = (
            "Its path can't be known: no folder on the disk gives this name, and no record has it."
        )
        lines.append(make_line(text, "dim"))
    if stored.fault:
        lines.append(make_line(as_sentence(stored.fault), "bad"))
    return lines


def describe_fate(stored: StoredProject) -> Line:
    """Say whether any project gets a folder's memory."""
    if stored.is_current:
        return make_line("This is the memory of the open project.", "good")
    if stored.exists:
        return make_line("It is the memory of another project.")
    return make_line("! Its project is gone, so no agent gets this memory.", "warn")


def list_memories(memories: Sequence[StoredMemory]) -> list[Line]:
    """Return a line with the name and the description of each of a project's memories."""
    lines: list[Line] = []
    for _project, source, _store in memories:
        if source.kind == "entry":
            lines.append(make_line(source.text))
        elif source.kind == "memory":
            lines.append([(source.name, "bold"), (f"  {source.description}", "dim")])
    return lines


# The list.


def headings(row_width: int) -> Line:
    return align_left_and_right([], make_line(NUMBER_HEADINGS, "dim"), row_width)


def group_projects(
    analysis: Analysis, listed: Sequence[StoredProject], common: "Sequence[CommonMemory]"
) -> list[Group]:
    """Return the list's groups. What there is most to do about comes first."""
    current = [stored for stored in listed if stored.is_current]
    gone = [stored for stored in listed if not stored.exists]
    others = [stored for stored in listed if stored.exists and not stored.is_current]
    draw = partial(_draw_row, analysis)
    return [
        Group("This project", current, draw, short="here"),
        Group("The project is gone", gone, draw, role="warn", short="gone"),
        Group("Other projects", others, draw, short="others"),
        Group("Repeated in several projects", common, _draw_common, short="repeated"),
    ]


def _draw_row(analysis: Analysis, item: StoredProject | StoredMemory, row_width: int) -> Line:
    """Draw a project with its numbers, or one of its memories with its description."""
    if isinstance(item, StoredMemory):
        source = item.source
        left: Line = [(source.name or source.path.name, ""), (f"  {source.description}", "dim")]
        return align_left_and_right(left, [], row_width)
    numbers = " " + format_numbers(analysis, item)
    mark = " ✗" if item.fault else ""
    room = max(0, row_width - len(numbers) - len(mark))
    name = fit(name_of(analysis, item), room, keep_end=True).rstrip()
    return align_left_and_right([(name, ""), (mark, "bad")], make_line(numbers, "dim"), row_width)


def _draw_common(common: "CommonMemory", row_width: int) -> Line:
    count = make_line(f" in {plural(len(common.projects), 'project')}", "dim")
    return align_left_and_right(make_line(common.name), count, row_width)
