"""Names that were most likely meant as that of an instruction file."""

import re
from collections.abc import Iterable
from functools import lru_cache

SHARED_NAME = "AGENTS.md"

_TEXT_ENDINGS = r"(?:\.(?:md|mdc|mdx|markdown|txt))+$"
_MARKS = r"[-_. ]"


@lru_cache(maxsize=4096)
def _plain_form(name: str) -> str:
    """Return a name without its letter case, endings, punctuation and plural."""
    stem = re.sub(_TEXT_ENDINGS, "", name.lower())
    return re.sub(_MARKS, "", stem).removesuffix("s")


def find_meant_name(file_name: str, names: Iterable[str]) -> str:
    """Return the first of the names that a file's own is nearly, or "" if there is none.

    A name may have folders, which don't count.
    """
    for name in names:
        last_part = name.rpartition("/")[2]
        if _plain_form(file_name) != _plain_form(last_part):
            continue
        may_be_a_program = last_part.endswith(".md") and not file_name.isupper()
        if re.search(_TEXT_ENDINGS, file_name.lower()) or not may_be_a_program:
            return name
    return ""


def list_usual_slips(names: Iterable[str]) -> set[str]:
    """Return the few ways in which people most often miss these names, for a quick look-up."""
    slips: set[str] = set()
    for name in names:
        singular = name.replace("S.md", ".md")
        for spelling in (name, singular):
            slips.update((spelling, spelling.lower(), spelling.upper(), spelling.capitalize()))
    return slips.difference(names)
