"""Gemini's variables: those of the environment, and under them those of one `.env` file.

Such a file holds secrets, so no value from it may be shown but that of a setting in question.
"""

import re
from functools import cached_property
from io import StringIO
from pathlib import Path

from memtui.disk.view import DiskView

_FOLDER = ".gemini"
# $NAME, ${NAME} or ${NAME:-default}
_VARIABLE = r"\$(?:\{(?P<braced>\w+)(?::-(?P<default>[^}]*))?\}|(?P<bare>\w+))"


class Variables:
    """The variables that Gemini sees. The `.env` file is parsed only if it names one in use."""

    def __init__(self, view: DiskView, home: Path, reads_project_files: bool) -> None:
        self._view = view
        self.file = self._find_file(home, reads_project_files)

    def _find_file(self, home: Path, reads_project_files: bool) -> Path | None:
        """Return the first `.gemini/.env` or `.env` from the start folder upwards, else home's."""
        view = self._view
        folders = [home]
        if reads_project_files:
            folders = [view.cwd, *view.cwd.parents, home]
        for folder in folders:
            for path in (folder / _FOLDER / ".env", folder / ".env"):
                if view.is_file(path):
                    return path
        return None

    @cached_property
    def _file_text(self) -> str:
        return self._view.read(self.file).text if self.file else ""

    @cached_property
    def _from_file(self) -> dict[str, str | None]:
        import logging

        from dotenv import dotenv_values

        logging.getLogger("dotenv").setLevel(logging.ERROR)  # It warns of each line that it skips.
        return dotenv_values(stream=StringIO(self._file_text), interpolate=False)

    def get(self, name: str) -> str | None:
        """Return a variable's value, or None if it isn't set."""
        if name in self._view.env:
            return self._view.env[name]
        if name not in self._file_text:
            return None
        return self._from_file.get(name)

    def describe(self, name: str) -> str:
        """Name a variable for a message, with the file that sets it if one does."""
        if name in self._view.env or not self.file:
            return name
        return f"{name} in {self._view.describe(self.file)}"

    def fill_in(self, json_text: str) -> str:
        """Return a JSON text with its variables filled in. An unset one stays as written."""
        return re.sub(_VARIABLE, self._expand, json_text)

    def _expand(self, match: re.Match[str]) -> str:
        """Return a variable's value, escaped for a JSON string, or else its default."""
        import json

        value = self.get(match["braced"] or match["bare"])
        if not value and match["default"] is not None:
            return match["default"]
        if value is None:
            return match[0]
        return json.dumps(value)[1:-1]
