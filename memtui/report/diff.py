"""A change, as the lines that it adds and removes."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from memtui.analysis import Analysis
from memtui.model import Blob, Change, Edit
from memtui.report import Line, Role, make_line
from memtui.text.encoding import decode, is_utf8_text
from memtui.text.lines import split_lines
from memtui.text.lone_cr import convert_lone_crs, find_joined_line

_MAX_LINES = 5000  # Of one file's diff.
_CONTEXT_LINES = 2
_NUL = b"\0"  # UTF-16 and UTF-32 are full of them, and UTF-8 text has none.


def diff_change(
    analysis: Analysis, change: Change, conceal: Callable[[str], str] = str
) -> list[Line]:
    """Return a heading and a diff for each file of a change.

    `conceal` may hide parts of a file's text, but must keep its lines.
    """
    lines: list[Line] = []
    for edit in change.edits:
        lines.append(_describe_edit(analysis, edit))
        shown = list(islice(_diff_edit(edit, conceal), _MAX_LINES + 1))
        if len(shown) > _MAX_LINES:
            shown[-1] = make_line(f"… only the first {_MAX_LINES:,} lines are shown", "warn")
        lines += shown
    return lines


def _describe_edit(analysis: Analysis, edit: Edit) -> Line:
    """Name an edit's file, and say if it moves, is new, is deleted or changes its mode."""
    name = analysis.full_label(edit.path)
    if edit.moved_from:
        name = f"{analysis.full_label(edit.moved_from)} → {name}"
    remark = ""
    if edit.before.is_absent:
        remark = " (new)"
    elif edit.after.is_absent:
        remark = " (deleted)"
    if edit.changes_mode:
        remark += f" (mode {edit.before.mode:o} → {edit.after.mode:o})"
    return [(name, "head"), (remark, "dim")]


def _diff_edit(edit: Edit, conceal: Callable[[str], str]) -> Iterator[Line]:
    """Yield the diff of one file. If its encoding changes, yield a preview of its text instead."""
    before = edit.before.data or b""
    after = edit.after.data or b""
    if _changes_encoding(before, after):
        yield from _preview_conversion(before, after, conceal)
        return

    old_text, old_encoding = decode(before)
    new_text, new_encoding = decode(after)
    if before and after and old_encoding.bom != new_encoding.bom:
        verb = "added" if new_encoding.bom else "removed"
        yield make_line(f"  The BOM is {verb}.", "accent")
    elif old_encoding.guess and not _has_nul(before, after):
        # Read both versions by the same guess, or lines that weren't touched could seem changed.
        new_text = old_encoding.decode(after)
    if find_joined_line(old_text) and new_text == convert_lone_crs(old_text):
        yield make_line("  Each lone CR becomes a line end. The text stays as it is.", "accent")
        return
    old_text = conceal(_text_or_link(edit.before, old_text))
    new_text = conceal(_text_or_link(edit.after, new_text))
    yield from diff_lines(split_lines(old_text), split_lines(new_text))


def _has_nul(before: bytes, after: bytes) -> bool:
    return _NUL in before or _NUL in after


def _changes_encoding(before: bytes, after: bytes) -> bool:
    """Whether an edit converts a file to or from UTF-8.

    An edit that leaves only ASCII in a file of an older encoding isn't taken for a conversion.
    """
    if not before or not after:
        return False
    if is_utf8_text(before) == is_utf8_text(after):
        return False
    return _has_nul(before, after) or not after.isascii()


def _preview_conversion(
    before: bytes, after: bytes, conceal: Callable[[str], str]
) -> Iterator[Line]:
    """Yield the two encodings, and then the new text's non-ASCII lines, or all if it has none.

    The encoding may be a guess, so the text itself is what there is to judge.
    """
    old_text, old_encoding = decode(before)
    new_text, new_encoding = decode(after)
    if is_utf8_text(before):
        conversion = f"UTF-8 → {new_encoding.name}"
    elif old_text == new_text:
        conversion = f"{old_encoding.name} → UTF-8"
    else:  # The guess gives another text, so the user must have named the encoding.
        conversion = "the named encoding → UTF-8"
    yield make_line(f"  {conversion}. Its text will read:", "accent")

    lines = split_lines(conceal(new_text))
    non_ascii = [line for line in lines if not line.isascii()]
    yield from _with_sign("+", non_ascii or lines, "good")


def _text_or_link(blob: Blob, text: str) -> str:
    """Return a file's text, or for a symbolic link a line that says where it leads."""
    if blob.link:
        return f"a link to {blob.link}\n"
    return text


class _FastMatcher(SequenceMatcher[str]):
    """difflib's hunks over rapidfuzz's alignment, as its own is quadratic in scattered changes."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._old = old
        self._new = new

    def get_opcodes(self) -> list[Any]:
        """Return the steps that turn the old lines into the new, in difflib's form."""
        from rapidfuzz.distance import Levenshtein

        return Levenshtein.opcodes(self._old, self._new, score_hint=32).as_list()


def diff_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[Line]:
    """Yield a unified diff of two lists of lines."""
    for hunk in _FastMatcher(old, new).get_grouped_opcodes(_CONTEXT_LINES):
        yield _hunk_header(hunk)
        added: list[Line] = []  # Held back, since in a run of changes all removed lines come first.
        for tag, old_start, old_end, new_start, new_end in hunk:
            if tag == "equal":
                yield from added
                added = []
                yield from _with_sign(" ", old[old_start:old_end], "")
            else:
                yield from _with_sign("-", old[old_start:old_end], "bad")
                added += _with_sign("+", new[new_start:new_end], "good")
        yield from added


def _hunk_header(opcodes: Sequence[tuple[str, int, int, int, int]]) -> Line:
    """Return the `@@` line that says which old and new lines a hunk covers."""
    _, old_start, _, new_start, _ = opcodes[0]
    _, _, old_end, _, new_end = opcodes[-1]
    old_range = _format_range(old_start, old_end)
    new_range = _format_range(new_start, new_end)
    return make_line(f"@@ -{old_range} +{new_range} @@", "dim")


def _format_range(start: int, end: int) -> str:
    """Write a slice of lines as a unified diff does: its first line from 1, and its length."""
    length = end - start
    if length == 0:
        return f"{start},0"  # An empty range names the line before it.
    if length == 1:
        return f"{start + 1}"
    return f"{start + 1},{length}"


def _with_sign(sign: str, lines: Sequence[str], role: Role) -> list[Line]:
    """Put a diff's sign before each line, and drop the line ends."""
    return [make_line(sign + line.rstrip("\r\n"), role) for line in lines]
