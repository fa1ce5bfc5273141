"""Stream a file of JSON lines, holding no more than one line and one block at a time."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

MAX_LINE_BYTES = 16 * 2**20
_BLOCK = 2**18


class Stamp(NamedTuple):
    """It changes whenever the file does."""

    modified: float
    size: int
    path: Path


def stamps(folder: Path, ending: str = ".jsonl") -> list[Stamp]:
    """Newest first."""
    try:
        files = [e for e in os.scandir(folder) if e.name.endswith(ending) and e.is_file()]
        return sorted(
            (Stamp(e.stat().st_mtime, e.stat().st_size, Path(e.path)) for e in files), reverse=True
        )
    except OSError:
        return []


def _blocks(path: Path) -> Iterator[bytes]:
    """Whole lines. One that is too long is given as its start, which then isn't JSON."""
    with open(path, "rb") as stream:
        while block := stream.read(_BLOCK):
            rest = stream.readline(MAX_LINE_BYTES)
            skipped = rest
            while len(skipped) == MAX_LINE_BYTES and not skipped.endswith(b"\n"):
                skipped = stream.readline(MAX_LINE_BYTES)
            yield block + rest


def _marked_lines(block: bytes, marks: Sequence[bytes]) -> list[bytes]:
    spans = set()
    for mark in marks:
        end = 0
        while (at := block.find(mark, end)) >= 0:
            end = block.find(b"\n", at) % (len(block) + 1)
            spans.add((block.rfind(b"\n", 0, at) + 1, end))
    return [block[start:end] for start, end in sorted(spans)]


def records(path: Path, marks: Sequence[bytes] = ()) -> Iterator[dict[str, Any] | None]:
    """None stands for a damaged line. With `marks`, only lines that hold one are parsed."""
    try:
        for block in _blocks(path):
            for line in _marked_lines(block, marks) if marks else block.split(b"\n"):
                if line and not line.isspace():
                    yield _parsed(line)
    except OSError:
        yield None


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def tail(path: Path) -> str:
    """The end of a side file. Raises `OSError` if it is missing."""
    if not path.is_file():
        raise FileNotFoundError(path)
    with open(path, "rb") as stream:
        stream.seek(max(0, path.stat().st_size - MAX_LINE_BYTES))
        return stream.read().decode("utf-8", "replace")
