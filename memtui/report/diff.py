"""A change, as the lines that it adds and removes."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from memtui.analysis import Analysis
from memtui.model import Change, Edit
from memtui.report import Line, Role, say
from memtui.text.encoding import decode, is_utf8
from memtui.text.lines import split_lines

MAX_LINES = 5000  # Of one file's diff.


def diff(analysis: Analysis, change: Change, conceal: Callable[[str], str] = str) -> list[Line]:
    """`conceal` may hide parts of the text, but must keep its lines."""
    lines: list[Line] = []
    for edit in change.edits:
        name = " → ".join(
            analysis.full_label(path) for path in (edit.moved_from, edit.path) if path
        )
        state = " (new)" if edit.before.absent else " (deleted)" if edit.after.absent else ""
        if edit.changes_mode:
            state += f" (mode {edit.before.mode:o} → {edit.after.mode:o})"
        shown = list(islice(_edit_lines(edit, conceal), MAX_LINES + 1))
        if len(shown) > MAX_LINES:
            shown[-1] = say(f"… only the first {MAX_LINES:,} lines are shown", "warn")
        lines += [[(name, "head"), (state, "dim")], *shown]
    return lines


def _edit_lines(edit: Edit, conceal: Callable[[str], str]) -> Iterator[Line]:
    before, after = edit.before.data or b"", edit.after.data or b""
    (old, was), (new, now) = decode(before), decode(after)
    unicode = [is_utf8(data) and 0 not in data for data in (before, after)]
    wide = 0 in before + after
    if before and after and unicode[0] != unicode[1] and (wide or not after.isascii()):
        # The encoding may be a guess, so the text itself is what there is to judge.
        other = now if unicode[0] else was
        name = other.name if old == new else "the named encoding"
        step = f"UTF-8 → {other.name}" if unicode[0] else f"{name} → UTF-8"
        yield say(f"  {step}. Its text will read:", "accent")
        rows = split_lines(conceal(new))
        for row in [row for row in rows if not row.isascii()] or rows:
            yield say("+" + row.rstrip("\r\n"), "good")
        return
    if before and after and was.bom != now.bom:
        yield say(f"  The BOM is {'added' if now.bom else 'removed'}.", "accent")
    elif was.guess and not wide:
        new = was.decode(after)  # A second guess could differ, and show untouched lines.
    old, new = (
        conceal(f"a link to {blob.link}\n" if blob.link else text)
        for blob, text in ((edit.before, old), (edit.after, new))
    )
    yield from hunks(split_lines(old), split_lines(new))


class _Matcher(SequenceMatcher[str]):
    """difflib's hunks over rapidfuzz's alignment, as its own is quadratic in scattered changes."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_opcodes(self) -> list[Any]:
        from rapidfuzz.distance import Levenshtein

        return Levenshtein.opcodes(self._old, self._new, score_hint=32).as_list()


def hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[Line]:
    def span(start: int, end: int) -> str:
        return f"{start + 1}" if end - start == 1 else f"{start + (end > start)},{end - start}"

    def marked(sign: str, rows: Sequence[str], role: Role) -> list[Line]:
        return [say(sign + row.rstrip("\r\n"), role) for row in rows]

    for group in _Matcher(old, new).get_grouped_opcodes(2):
        first, last = group[0], group[-1]
        yield say(f"@@ -{span(first[1], last[2])} +{span(first[3], last[4])} @@", "dim")
        added: list[Line] = []  # In a run of changes, all removed lines come first.
        for tag, i, i_end, j, j_end in group:
            if tag == "equal":
                yield from added + marked(" ", old[i:i_end], "")
                added = []
            else:
                yield from marked("-", old[i:i_end], "bad")
                added += marked("+", new[j:j_end], "good")
        yield from added
