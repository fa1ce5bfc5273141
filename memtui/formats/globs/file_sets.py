"""Sets of a project's files, each kept as one integer: bit n stands for the nth path.

Sets of 100,000 files are then joined and cut by one `|` or `&`. The functions here go by way of
binary digits and bytes, because those conversions run in C and a loop over the bits would not.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress

from memtui.model import Span

FileSet = int

_FLAGS_TO_DIGITS = bytes.maketrans(b"\0\1", b"01")
_DIGITS_TO_FLAGS = bytes.maketrans(b"01", b"\0\1")


def to_digits(files: FileSet) -> str:
    """Return a text whose nth character is 1 if the nth file is in the set, and else 0.

    Those are the set's bits, the lowest first. The text ends with the set's last file.
    """
    return f"{files:b}"[::-1]


def from_digits(digits: bytearray) -> FileSet:
    """Return the set that has the nth file if the nth of these ASCII digits is 1."""
    if not digits:
        return 0
    return int(digits[::-1], 2)


def from_spans(spans: Iterable[Span]) -> FileSet:
    """Return the set of the files whose indexes lie in these ranges."""
    flags = bytearray()  # A byte for each file: 1 if it is in the set, and else 0.
    for start, end in spans:
        if end > len(flags):
            flags += bytes(end - len(flags))
        flags[start:end] = b"\1" * (end - start)
    return from_digits(flags.translate(_FLAGS_TO_DIGITS))


def to_spans(files: FileSet) -> Iterator[Span]:
    """Yield the range of indexes of each unbroken run of files in the set."""
    for run in re.finditer("1+", to_digits(files)):
        yield run.span()


def to_paths(files: FileSet, all_paths: Sequence[str]) -> list[str]:
    """Return the paths of the files in the set."""
    flags = to_digits(files).encode().translate(_DIGITS_TO_FLAGS)
    return list(compress(all_paths, flags))


def keep_passing(
    files: FileSet, all_paths: Sequence[str], test: Callable[[str], object]
) -> FileSet:
    """Return those files of the set whose paths pass the test."""
    if not files:
        return 0
    flags = bytearray(len(all_paths))  # A byte for each file: 1 if it passes, and else 0.
    for start, end in to_spans(files):
        results = map(test, all_paths[start:end])  # `map` keeps this loop over every file in C.
        flags[start:end] = map(bool, results)
    return from_digits(flags.translate(_FLAGS_TO_DIGITS))
