"""Why a file's name doesn't fit a pattern's last step."""

import re
from functools import lru_cache

from memtui.formats.globs.misses.miss import Miss, Nearness
from memtui.formats.globs.misses.written import Written, or_else, with_choice
from memtui.formats.globs.names import is_literal

# A rule about one of these extensions is usually about the others too.
_FAMILIES = (
    "ts tsx mts cts",
    "js jsx mjs cjs",
    "jsx tsx",
    "py pyi",
    "yml yaml",
    "md mdx markdown",
    "kt kts",
    "ex exs",
    "c h",
    "cc cpp cxx hpp h",
    "css scss sass less",
    "htm html",
    "json jsonc json5",
    "sh bash zsh",
    "ps1 psm1 psd1",
    "tf tfvars",
    "jpg jpeg",
)
_TEST_WORD = re.compile(r"(?<![a-z])(test|spec)(?![a-z])")
_OTHER_TEST_WORD = {"test": "spec", "spec": "test"}


@lru_cache(maxsize=4096)
def name_miss(pattern: Written, name: str) -> Miss | None:
    """None if the name fits. The span is within the name."""
    if not pattern.name or pattern.fits(pattern.name, name):
        return None
    return (
        _letter_case(pattern, name)
        or _dot_file(pattern, name)
        or _extension(pattern, name)
        or _test_or_spec(pattern, name)
        or Miss("name", f"the file's name doesn't fit {pattern.name}", (0, len(name)))
    )


def _letter_case(pattern: Written, name: str) -> Miss | None:
    if not pattern.with_style(fold=True).fits(pattern.name, name):
        return None
    step = pattern.name
    for word in re.findall(r"[^\W_]+", step):
        spelt = re.search(re.escape(word), name, re.IGNORECASE)
        if spelt and word not in name:
            step = with_choice(step, word, spelt[0])
    edited = pattern._replace(name=step)
    return Miss("letter-case", "the letter case differs", (0, len(name)), Nearness.MATCHER, edited)


def _dot_file(pattern: Written, name: str) -> Miss | None:
    if not (name.startswith(".") and pattern.with_style(dots=True).fits(pattern.name, name)):
        return None
    if pattern.name.startswith("*") and pattern.fits("." + pattern.name, name):
        step = "{*,.*}" + pattern.name.removeprefix("*")
    else:
        step = or_else(pattern.name, pattern.name.removeprefix("*"))
    return dot_file_miss(name, pattern._replace(name=step))


def dot_file_miss(name: str, edited: Written) -> Miss:
    text = "* and ** pass over a file whose name starts with a dot"
    return Miss("dot-file", text, (0, len(name)), Nearness.MATCHER, edited)


def _extension(pattern: Written, name: str) -> Miss | None:
    """All but the extension fits."""
    stem, _, extension = name.rpartition(".")
    taken = []
    for choice in pattern.choices(pattern.name):
        wanted_stem, _, wanted = choice.rpartition(".")
        if stem and wanted_stem and is_literal(wanted) and pattern.fits(wanted_stem, stem):
            taken.append(wanted)
    if not taken:
        return None
    miss = Miss("extension", "the extension differs", (len(stem) + 1, len(name)))
    for wanted in taken:
        if _are_related(wanted, extension):
            edited = pattern._replace(name=with_choice(pattern.name, wanted, extension))
            return miss._replace(nearness=Nearness.WORD, edited=edited)
    return miss


@lru_cache(maxsize=1024)
def _are_related(one: str, other: str) -> bool:
    return any({one, other} <= set(family.split()) for family in _FAMILIES)


def _test_or_spec(pattern: Written, name: str) -> Miss | None:
    """One has `test` where the other has `spec`. The extension may be a related one too."""
    for found in _TEST_WORD.finditer(name):
        word, other = found[0], _OTHER_TEST_WORD[found[0]]
        edited = pattern._replace(name=with_choice(pattern.name, other, word))
        if edited == pattern:
            continue
        text = f"the name has {word} where the pattern has {other}"
        if edited.fits(edited.name, name):
            return Miss("name", text, found.span(), Nearness.WORD, edited)
        second = _extension(edited, name)
        if second and second.edited:
            text += f", and {second.text}"
            span = (found.start(), len(name))
            return Miss("name", text, span, Nearness.TWO_FAULTS, second.edited)
    return None
