"""The files that a rule's patterns match."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from memtui.analysis import Analysis
from memtui.model import Trigger
from memtui.report import LazyLines, Line, say, sentence
from memtui.store.matches import matches


@lru_cache(maxsize=4)
def matched_files(analysis: Analysis, trigger: Trigger) -> tuple[int | None, Sequence[Line]]:
    """How many there are, and lines with a count for each pattern and then the files."""
    if not analysis.files:
        return None, [say("Listing the project's files…", "dim")]
    found = matches(analysis, trigger)
    head: list[Line] = [
        [(f"{count:,}  ".rjust(6), "good" if count else "bad"), (pattern[:300], "code")]
        for pattern, count in found.counts.items()
    ]
    head += [say(sentence(found.hint), "warn")] if found.hint else []
    paths, made = analysis.files.each(found.files or 0), list[str]()

    def line(at: int) -> Line:
        if at < len(head):
            return head[at]
        made.extend(islice(paths, max(0, at - len(head) + 1 - len(made))))
        return [("      ", ""), (made[at - len(head)], "")]

    count = None if found.files is None else found.files.bit_count()
    return count, LazyLines(len(head) + (count or 0), line, are_paths=True)
