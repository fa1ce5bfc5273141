"""`permissions.deny`: what Claude Code may not read, it doesn't load as memory either."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memtui.disk.view import DiskView
from memtui.formats.globs.dialects import Gitignore
from memtui.formats.globs.names import TooCostly
from memtui.formats.settings import jsonc
from memtui.model import Reason

_DIALECT = Gitignore(braces=False)


class Denials:
    def __init__(self, view: DiskView, layers: Mapping[Path, dict[str, Any]], user: Path) -> None:
        self._view = view
        # By the folder that they start from: each pattern, its entry, and the entry's file.
        self._by_base: dict[Path, list[tuple[str, str, Path]]] = {}
        for file, layer in layers.items():
            for entry in jsonc.lookup(layer, ("permissions", "deny"), ()):
                if read := re.fullmatch(r"Read(?:\((.*)\))?", str(entry)):
                    own = user if file.parent == user else view.cwd
                    base, pattern = self._placed(read[1] or "*", own)
                    self._by_base.setdefault(base, []).append((pattern, entry, file))

    def _placed(self, pattern: str, own: Path) -> tuple[Path, str]:
        view = self._view
        if pattern == "*":
            return Path(view.cwd.anchor), "**"
        for start, base in (("//", Path(view.cwd.anchor)), ("~/", view.home), ("/", own)):
            if pattern.startswith(start):
                rest = pattern[len(start) :]
                return base, rest if rest.startswith("**") else "/" + rest
        return view.cwd, pattern.removeprefix("./")

    def reason(self, path: Path) -> Reason | None:
        for base, rules in self._by_base.items():
            for name in (path, self._view.real(path)):
                try:
                    hit, at = _DIALECT.decide([pattern for pattern, _, _ in rules], name, base)
                except TooCostly:
                    continue
                if hit and at is not None:
                    _, entry, file = rules[at]
                    line = jsonc.line_of(self._view.read(file).text, "deny", entry)
                    return Reason("denied", f"`permissions.deny` has {entry}", file, line)
        return None
