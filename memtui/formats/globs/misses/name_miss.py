"""Why a file's name doesn't fit a pattern's last step. Each span here is within the name."""

import re
from functools import lru_cache

from memtui.formats.globs.misses.miss import Miss, Nearness
from memtui.formats.globs.misses.written import (
    LETTER_OR_DIGIT,
    WrittenPattern,
    add_choice,
    add_choice_for_word,
)
from memtui.formats.globs.names import is_literal

STAR_WITH_DOT_FILES = "{*,.*}"

# A rule about one of these extensions is usually about the others too.
_EXTENSION_FAMILIES = (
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
def find_name_miss(pattern: WrittenPattern, name: str) -> Miss | None:
    """Say why the file's name doesn't fit the pattern, or return None if it fits."""
    if not pattern.name or pattern.fits(pattern.name, name):
        return None
    return (
        _find_letter_case_miss(pattern, name)
        or _find_dot_file_miss(pattern, name)
        or _find_extension_miss(pattern, name)
        or _find_test_or_spec_miss(pattern, name)
        or Miss("name", f"the file's name doesn't fit {pattern.name}", (0, len(name)))
    )


def _find_letter_case_miss(pattern: WrittenPattern, file_name: str) -> Miss | None:
    """For a file name that a pattern misses, return the miss if only letter case differs.

    Its edit adds the file's spelling of each word that differs, as in `{readme,README}.md`.
    """
    name_glob = pattern.name
    if not pattern.ignoring_case().fits(name_glob, file_name):
        return None
    edited_glob = name_glob
    for word in re.findall(f"{LETTER_OR_DIGIT}+", name_glob):
        in_any_case = re.search(re.escape(word), file_name, re.IGNORECASE)
        if in_any_case and word not in file_name:
            edited_glob = add_choice_for_word(edited_glob, word, in_any_case.group())
    return Miss(
        "letter-case",
        "the letter case differs",
        span=(0, len(file_name)),
        nearness=Nearness.MATCHER,
        edited=pattern._replace(name=edited_glob),
    )


def _find_dot_file_miss(pattern: WrittenPattern, name: str) -> Miss | None:
    """Return a miss if the name would fit, were wildcards to match its leading dot."""
    if not name.startswith(".") or not pattern.matching_dots().fits(pattern.name, name):
        return None
    after_star = pattern.name.removeprefix("*")
    if pattern.name.startswith("*") and pattern.fits("." + pattern.name, name):
        step = STAR_WITH_DOT_FILES + after_star
    else:
        step = add_choice(pattern.name, after_star)  # For `.env`, `*.env` becomes `{*.env,.env}`.
    return make_dot_file_miss(name, edited=pattern._replace(name=step))


def make_dot_file_miss(name: str, edited: WrittenPattern) -> Miss:
    """Return the miss of a file that wildcards pass over, with the pattern that would take it."""
    text = "* and ** pass over a file whose name starts with a dot"
    return Miss("dot-file", text, (0, len(name)), Nearness.MATCHER, edited)


def _find_extension_miss(pattern: WrittenPattern, name: str) -> Miss | None:
    """Return a miss if all but the extension fits. It is near if the extensions are related."""
    stem, _, extension = name.rpartition(".")
    wanted_extensions = _find_extensions_for_stem(pattern, stem)
    if not wanted_extensions:
        return None
    extension_span = (len(stem) + 1, len(name))
    miss = Miss("extension", "the extension differs", extension_span)
    for wanted in wanted_extensions:
        if _are_related_extensions(wanted, extension):
            edited = pattern._replace(name=add_choice_for_word(pattern.name, wanted, extension))
            return miss._replace(nearness=Nearness.WORD, edited=edited)
    return miss


def _find_extensions_for_stem(pattern: WrittenPattern, stem: str) -> list[str]:
    """Return the literal extensions with which the pattern takes a file of this stem."""
    extensions = []
    for choice in pattern.choices(pattern.name):
        wanted_stem, _, extension = choice.rpartition(".")
        if stem and wanted_stem and is_literal(extension) and pattern.fits(wanted_stem, stem):
            extensions.append(extension)
    return extensions


@lru_cache(maxsize=1024)
def _are_related_extensions(one: str, other: str) -> bool:
    """Whether both extensions are in one family, as `ts` and `tsx` are."""
    return any({one, other} <= set(family.split()) for family in _EXTENSION_FAMILIES)


def _find_test_or_spec_miss(pattern: WrittenPattern, name: str) -> Miss | None:
    """Return a miss if the name has `test` where the pattern has `spec`, or the other way round.

    The extension may be a related one too, which makes two faults.
    """
    for match in _TEST_WORD.finditer(name):
        name_word = match.group()
        pattern_word = _OTHER_TEST_WORD[name_word]
        edited = pattern._replace(name=add_choice_for_word(pattern.name, pattern_word, name_word))
        if edited == pattern:
            continue
        text = f"the name has {name_word} where the pattern has {pattern_word}"
        if edited.fits(edited.name, name):
            return Miss("name", text, match.span(), Nearness.WORD, edited)
        extension_miss = _find_extension_miss(edited, name)
        if extension_miss and extension_miss.edited:
            text += f", and {extension_miss.text}"
            span = (match.start(), len(name))
            return Miss("name", text, span, Nearness.TWO_FAULTS, extension_miss.edited)
    return None
