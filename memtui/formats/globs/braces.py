"""Expand a pattern's braces, in each of the ways that the dialects do."""

import re

from memtui.formats.frontmatter.header import split_commas
from memtui.formats.globs.names import TooCostly

MAX_ALTERNATIVES = 1000
MAX_NESTING = 32

# A pattern with one list of plain words, such as `*.{ts,tsx}`.
_ONE_SIMPLE_LIST = r"(?P<before>[^{}$]*)\{(?P<choices>[\w.-]+(?:,[\w.-]+){1,20})\}(?P<after>[^{}]*)"
# Braces with no other braces inside.
_UNESCAPED_BRACES = r"(?<!\\)\{([^{}]*)\}"
_FILLED_BRACES = r"\{([^{}]+)\}"


def check_nesting(pattern: str) -> None:
    """Raise `TooCostly` if the pattern's braces are nested too deep."""
    depth = 0
    for brace in re.findall(r"[{}]", pattern):
        if brace == "{":
            depth += 1
        elif depth > 0:
            depth -= 1
        if depth > MAX_NESTING:
            raise TooCostly(f"its braces are nested over {MAX_NESTING} deep")


def expand_like_shell(pattern: str) -> list[str]:
    """Expand braces as Bash does, with ranges such as `{1..3}`. Raises `TooCostly` for too many."""
    if "{" not in pattern:
        return [pattern]
    simple = re.fullmatch(_ONE_SIMPLE_LIST, pattern)
    if simple:  # The common case, without the cost of an import.
        before, choices, after = simple.groups()
        return [before + choice + after for choice in choices.split(",")]

    import bracex

    try:
        return bracex.expand(pattern, limit=MAX_ALTERNATIVES)
    except (bracex.ExpansionLimitException, RecursionError, OverflowError, ValueError):
        raise _too_many_alternatives() from None


def expand_without_ranges(pattern: str) -> list[str]:
    """Expand lists of choices, nested or not, and drop repeats. Raises `TooCostly` for too many."""
    expanded: list[str] = []
    pending = [pattern]
    while pending:
        text = pending.pop()
        braces = re.search(_UNESCAPED_BRACES, text)
        if braces:
            for choice in reversed(braces[1].split(",")):
                pending.append(text[: braces.start()] + choice + text[braces.end() :])
        else:
            expanded.append(text)
        if len(expanded) + len(pending) > MAX_ALTERNATIVES:
            raise _too_many_alternatives()
    return list(dict.fromkeys(expanded))


def expand_and_trim(pattern: str) -> list[str]:
    """Expand lists of choices, nested or not, and trim the spaces around each choice.

    A pattern with too many alternatives stays unexpanded. That is the agent's own limit.
    """
    expanded: list[str] = []
    pending = [pattern]
    while pending:
        text = pending.pop()
        braces = re.search(_FILLED_BRACES, text)
        if not braces:
            expanded.append(text)
            continue
        for choice in reversed(split_commas(braces[1])):
            pending.append(text[: braces.start()] + choice.strip() + text[braces.end() :])
        if len(expanded) + len(pending) > MAX_ALTERNATIVES:
            return [pattern]
    return expanded


def _too_many_alternatives() -> TooCostly:
    return TooCostly(f"its braces give over {MAX_ALTERNATIVES:,} patterns")
