"""Rule out, without parsing, that a file imports anything.

Most `@words` are like `@scope/package`, and start as no name in their file's folder does. Wherever
such a word stands, it is neither an import nor a failed one.
"""

import re
from functools import lru_cache
from pathlib import Path

from memtui.disk.view import DiskView
from memtui.model import Source

_AT_WORD = r"@(?<![A-Za-z0-9]@)(\S+)"  # It is no part of an address.
# A word with one of these may be reported though no file has its name, or may hold another path.
_NEEDS_A_CLOSER_LOOK = re.compile(r"(?i)\.(?:md|txt|json|ya?ml|toml)|\.\.|<!--|@")
# A system may store an accented letter in two ways, so only ASCII is compared.
_FIRST_LETTERS = re.compile(r"[A-Za-z0-9]++(?![^\x00-\x7f])")


class AtWords:
    """Compares `@words` with the names in folders. Each folder is listed once."""

    def __init__(self, view: DiskView) -> None:
        self._view = view
        self._first_letters_by_folder: dict[Path, set[str]] = {}

    def may_name_a_file(self, importer: Source) -> bool:
        """Whether any `@word` of a file could be an import, or a failed one."""
        if "@" not in importer.raw:
            return False
        starts = _list_starts(importer.raw)
        if starts is None:
            return True
        from_own_folder, from_root = starts
        folder = self._view.real(importer.path).parent
        if from_own_folder and self._may_hold(folder, from_own_folder):
            return True
        return bool(from_root) and self._may_hold(Path(folder.anchor), from_root)

    def _may_hold(self, folder: Path, first_letters: set[str]) -> bool:
        """Whether a folder may have a name that starts with one of these runs of letters."""
        if folder not in self._first_letters_by_folder:
            names = [child.name for child in self._view.children(folder)]
            self._first_letters_by_folder[folder] = {_first_letters(name) for name in names}
        if self._view.listing_error(folder):
            return True
        return not first_letters.isdisjoint(self._first_letters_by_folder[folder])


@lru_cache(maxsize=4096)
def _list_starts(text: str) -> tuple[set[str], set[str]] | None:
    """Return the first letters of a text's relative `@words`, and those of its absolute ones.

    Return None if some word can't be judged by its first letters.
    """
    relative = set()
    absolute = set()
    for word in re.findall(_AT_WORD, text):
        letters = _first_letters(word.removeprefix("/"))
        if not letters or _NEEDS_A_CLOSER_LOOK.search(word):
            return None
        if word.startswith("/"):
            absolute.add(letters)
        else:
            relative.add(letters)
    return relative, absolute


def _first_letters(name: str) -> str:
    """Return the letters and digits that a name starts with, in lower case."""
    letters = _FIRST_LETTERS.match(name)
    return letters[0].lower() if letters else ""
