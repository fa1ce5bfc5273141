"""The project files that a rule or a glob matches."""

from typing import NamedTuple

from memtui.agents.reading import Reading
from memtui.formats.globs import spelling
from memtui.formats.globs.names import TooCostly
from memtui.model import Pattern, Refused, Trigger


class Matches(NamedTuple):
    counts: dict[str, int]
    paths: list[str]
    total: int  # Of the project's files.
    hint: str = ""
    unknown: bool = False


def of_trigger(reading: Reading, trigger: Trigger) -> Matches:
    files, dialect = reading.files, reading.agent.dialect
    if not dialect:
        raise Refused(f"{reading.agent.title} has no patterns: none of its files waits for a path")
    if not files:
        return Matches({}, [], 0, unknown=True)
    texts, total = [pattern.text for pattern in trigger.patterns], len(files.paths)
    try:
        counts = {p: files.by_pattern(dialect, p, trigger.base).bit_count() for p in texts}
        paths = files.listed(files.by_trigger(dialect, trigger))
        for text in (text for text, count in counts.items() if not count):
            slip = spelling.slip(text, dialect)
            for each in [slip] if slip else spelling.guesses(text):
                if any(files.by_pattern(dialect, meant, trigger.base) for meant in each.meant):
                    return Matches(
                        counts, paths, total, f"{each.text}: try {', '.join(each.meant)}"
                    )
    except TooCostly as error:
        return Matches({}, [], total, f"memtui gave up on a pattern: {error}", unknown=True)
    return Matches(counts, paths, total)


def of_glob(reading: Reading, glob: str) -> Matches:
    return of_trigger(reading, Trigger((Pattern(glob),), reading.view.cwd))
