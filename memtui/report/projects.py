"""The agent's projects in words, for the list and the command alike."""

from memtui.analysis import Analysis
from memtui.report import Line, Part, as_sentence, make_line
from memtui.report.memories import format_age
from memtui.store.queries.projects import StoredProject
from memtui.text.words import name_a_few

NUMBER_HEADINGS = f"{'memories':>8} {'size':>7} {'used':>6}"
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
    return f"{stored.memories:>8,} {format_size(stored.size):>7} {age:>6}"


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
    elif not stored.path:
        text = (
            "Its path can't be known: no folder on the disk gives this name, and no record has it."
        )
        lines.append(make_line(text, "dim"))
    if stored.fault:
        lines.append(make_line(as_sentence(stored.fault), "bad"))
    return lines
