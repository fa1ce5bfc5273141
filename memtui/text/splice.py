"""Put edited text back among the original's own line ends."""

import re
from collections.abc import Iterable

from memtui.model import Span
from memtui.text.lines import line_end, split_lines


def normalized(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def splice(original: str, edited: str, newline: str = "") -> str:
    """`edited` has line feeds only. Each line that it shares with `original` keeps its end."""
    from difflib import SequenceMatcher

    if edited == normalized(original):
        return original
    ends = re.findall(r"\r\n|\r|\n", original)
    usual = max(dict.fromkeys(ends), key=ends.count, default=newline or "\n")
    if len(set(ends)) < 2:
        return edited.replace("\n", usual)
    old, new = normalized(original).split("\n"), edited.split("\n")
    new_ends = [usual] * len(new)
    for _, i, i_end, j, j_end in SequenceMatcher(None, old, new).get_opcodes():
        for was, now in zip(range(i, min(i_end, len(ends))), range(j, j_end), strict=False):
            new_ends[now] = ends[was]
    new_ends[-1] = ""
    result = ""
    for line, end in zip(new, new_ends, strict=True):
        # A lone CR and the next, empty line's LF would read as one line end.
        result += "\r\n" if not line and end == "\n" and result.endswith("\r") else line + end
    return result


def with_replaced(text: str, replacements: Iterable[tuple[Span, str]]) -> str:
    """Put new text in the place of each span. The spans don't overlap."""
    pieces = []
    done = 0
    for (start, end), new in sorted(replacements):
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def append_line(text: str, line: str) -> str:
    """Add a last line, and keep the text's habit of ending with a line end or without."""
    newline = line_end(text)
    line = line.replace("\n", newline)
    return text + newline + line if text and not text.endswith("\n") else text + line + newline


def replace_line(text: str, number: int, content: str) -> str:
    lines = split_lines(text)
    old = lines[number - 1]
    lines[number - 1] = content + old[len(old.rstrip("\r\n")) :]
    return "".join(lines)


def remove_lines(text: str, numbers: set[int]) -> str:
    kept = "".join(line for at, line in enumerate(split_lines(text), 1) if at not in numbers)
    return kept if text.endswith("\n") else re.sub(r"\r?\n\Z", "", kept)


def move_line(text: str, number: int, to: int) -> str:
    """Make line `number` line `to`. Line ends stay in their places."""
    lines = split_lines(text)
    contents = [line.rstrip("\r\n") for line in lines]
    ends = [line[len(content) :] for line, content in zip(lines, contents, strict=True)]
    contents.insert(to - 1, contents.pop(number - 1))
    return "".join(content + end for content, end in zip(contents, ends, strict=True))
