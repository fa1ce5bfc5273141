"""Stream a file of JSON lines, holding no more than one line and one block at a time."""

import json
import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

MAX_LINE_BYTES = 16 * 2**20
_BLOCK_BYTES = 2**18


class Stamp(NamedTuple):
    """A file with its time and size, so that it changes whenever the file does."""

    modified: float
    size: int
    path: Path


def list_stamps(folder: Path, ending: str = ".jsonl") -> list[Stamp]:
    """Return a stamp for each of the folder's files with this ending, newest first.

    What is no regular file, such as a link that loops, is left out.
    """
    file_stamps = []
    for name in list_names(folder):
        if not name.endswith(ending):
            continue
        path = folder / name
        try:
            status = path.stat()
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            file_stamps.append(Stamp(status.st_mtime, status.st_size, path))
    return sorted(file_stamps, reverse=True)


def list_names(folder: Path) -> list[str]:
    """Return the names in a folder in order, or none if it can't be read."""
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def read_records(path: Path, marks: Sequence[bytes] = ()) -> Iterator[dict[str, Any] | None]:
    """Yield the JSON object on each line.

    With `marks`, a line is skipped unless it holds one of those byte strings.
    None stands for a damaged line, or for a failure to read the file.
    """
    try:
        for block in _read_blocks(path):
            lines = _find_marked_lines(block, marks) if marks else block.split(b"\n")
            for line in lines:
                if line and not line.isspace():
                    yield _parse_line(line)
    except OSError:
        yield None


def _read_blocks(path: Path) -> Iterator[bytes]:
    """Yield the file in blocks of whole lines.

    A line that is too long is given as its start, which then isn't JSON.
    """
    with open(path, "rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            rest_of_line = stream.readline(MAX_LINE_BYTES)
            piece = rest_of_line
            # A piece of full length with no line end means that the line goes on.
            while len(piece) == MAX_LINE_BYTES and not piece.endswith(b"\n"):
                piece = stream.readline(MAX_LINE_BYTES)  # It is thrown away.
            yield block + rest_of_line


def _find_marked_lines(block: bytes, marks: Sequence[bytes]) -> list[bytes]:
    """Return the block's lines that hold any of the marks, in order and once each.

    Searching the whole block for a mark is far quicker than looking at each line.
    """
    line_spans = set()
    for mark in marks:
        position = block.find(mark)
        while position >= 0:
            line_start = block.rfind(b"\n", 0, position) + 1
            line_end = block.find(b"\n", position)
            if line_end < 0:
                line_end = len(block)
            line_spans.add((line_start, line_end))
            position = block.find(mark, line_end)
    return [block[start:end] for start, end in sorted(line_spans)]


def _parse_line(line: bytes) -> dict[str, Any] | None:
    """Return the JSON object on the line, or None if the line holds anything else."""
    try:
        record = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(record, dict):
        return None
    return record


def read_tail(path: Path) -> str:
    """Return a file's text, or only the last `MAX_LINE_BYTES` of a larger one.

    Raises `OSError` if it is missing, unreadable or no regular file.
    """
    if not path.is_file():
        raise FileNotFoundError(path)
    with open(path, "rb") as stream:
        stream.seek(max(0, path.stat().st_size - MAX_LINE_BYTES))
        return stream.read().decode("utf-8", "replace")
