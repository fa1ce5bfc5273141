"""Put edited text back among the original's own line ends."""

import re
from collections.abc import Iterable

from memtui.model import Span
from memtui.text.lines import ending_of, split_lines, usual_line_end


def normalize_line_ends(text: str) -> str:
    """Return the text with every line end as a line feed."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def restore_line_ends(original: str, edited: str, newline: str = "") -> str:
    """Return `edited`, which has line feeds only, with the line ends of `original`.

    Each line that the two share keeps its own end, and a new line gets the original's most common
    one. `newline` is for an original that has no line end at all.
    """
    if edited == normalize_line_ends(original):
        return original
    old_ends = re.findall(r"\r\n|\r|\n", original)
    distinct_ends = list(dict.fromkeys(old_ends))
    usual_end = max(distinct_ends, key=old_ends.count, default=newline or "\n")
    if len(distinct_ends) < 2:
        return edited.replace("\n", usual_end)

    old_lines = normalize_line_ends(original).split("\n")
    new_lines = edited.split("\n")
    new_ends = [usual_end] * len(new_lines)
    for old_index, new_index in _pair_up_lines(old_lines, new_lines):
        if old_index < len(old_ends):  # The last line has no end.
            new_ends[new_index] = old_ends[old_index]
    new_ends[-1] = ""
    return _join_lines(new_lines, new_ends)


def _pair_up_lines(old_lines: list[str], new_lines: list[str]) -> list[tuple[int, int]]:
    """Return the old and the new index of each line that an edit kept, or changed in place."""
    from difflib import SequenceMatcher

    pairs: list[tuple[int, int]] = []
    matcher = SequenceMatcher(None, old_lines, new_lines)
    for _, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        pairs += zip(range(old_start, old_stop), range(new_start, new_stop), strict=False)
    return pairs


def _join_lines(lines: list[str], ends: list[str]) -> str:
    """Join the lines into one text, each followed by its own line end."""
    text = ""
    for line, end in zip(lines, ends, strict=True):
        if not line and end == "\n" and text.endswith("\r"):
            # A lone CR and the next, empty line's LF would read as one line end.
            text += "\r\n"
        else:
            text += line + end
    return text


def replace_spans(text: str, replacements: Iterable[tuple[Span, str]]) -> str:
    """Put new text in the place of each span. The spans don't overlap."""
    pieces = []
    copied_to = 0
    for (start, end), new_text in sorted(replacements):
        pieces.append(text[copied_to:start])
        pieces.append(new_text)
        copied_to = end
    pieces.append(text[copied_to:])
    return "".join(pieces)


def append_line(text: str, line: str) -> str:
    """Add a last line, and keep the text's habit of ending with a line end or without."""
    newline = usual_line_end(text)
    line = line.replace("\n", newline)
    if text and not text.endswith("\n"):
        return text + newline + line
    return text + line + newline


def replace_line(text: str, number: int, content: str) -> str:
    """Give line `number` new content. It keeps its line end."""
    lines = split_lines(text)
    index = number - 1
    lines[index] = content + ending_of(lines[index])
    return "".join(lines)


def remove_lines(text: str, numbers: set[int]) -> str:
    """Remove the lines with these numbers. A text that ended without a line end still does."""
    lines = split_lines(text)
    kept = "".join(line for number, line in enumerate(lines, 1) if number not in numbers)
    if text.endswith("\n"):
        return kept
    return re.sub(r"\r?\n\Z", "", kept)


def move_line(text: str, number: int, to: int) -> str:
    """Move line `number` so that it becomes line `to`. Line ends stay in their places."""
    lines = split_lines(text)
    contents = [line.rstrip("\r\n") for line in lines]
    ends = [ending_of(line) for line in lines]
    moved = contents.pop(number - 1)
    contents.insert(to - 1, moved)
    return "".join(content + end for content, end in zip(contents, ends, strict=True))
