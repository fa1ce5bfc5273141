"""Paths as people would write them."""

from collections.abc import Mapping
from pathlib import Path


def is_under(path: Path, folder: Path) -> bool:
    """Do what `Path.is_relative_to` does, several times faster."""
    return path.parts[: len(folder.parts)] == folder.parts


class Labels:
    """Shortens paths by the start folder, the home folder and the agent's own folders."""

    def __init__(self, cwd: Path, home: Path, aliases: Mapping[Path, str]) -> None:
        self._aliases = aliases
        self._known: dict[str, str] = {}
        # Both lists have an inner folder before an outer one, as the first that fits is used.
        self._aliased_folders = sorted(aliases, key=lambda folder: -len(folder.parts))
        self._prefixes = [(folder, "") for folder in self._aliased_folders]
        if cwd in home.parents:
            self._prefixes += [(home, "~/"), (cwd, "")]
        else:
            self._prefixes += [(cwd, ""), (home, "~/")]

    def short(self, path: Path) -> str:
        """Return a path's label, as in `src/AGENTS.md` or `~/notes.md`."""
        key = str(path)
        if key not in self._known:
            self._known[key] = self._shorten(path)
        return self._known[key]

    def _shorten(self, path: Path) -> str:
        """Return a path's alias, or else the path relative to a known folder that holds it."""
        if path in self._aliases:
            return self._aliases[path]
        for folder, prefix in self._prefixes:
            if is_under(path, folder):
                label = prefix + "/".join(path.parts[len(folder.parts) :])
                if label.startswith("~") and not prefix:  # It is no path in the home folder.
                    return f"./{label}"
                return label or "."
        return str(path)

    def alias_for(self, path: Path) -> str:
        """Return the name of the agent's own folder that holds a path, or "" if none does."""
        for folder in self._aliased_folders:
            if is_under(path, folder):
                return self._aliases[folder]
        return ""

    def full(self, path: Path, line: int = 0) -> str:
        """Return a label with the line and the folder's alias, as in `index.md:3 (auto memory)`."""
        label = self.short(path)
        if line:
            label += f":{line}"
        alias = self.alias_for(path)
        if alias and path not in self._aliases:
            label += f" ({alias})"
        return label


def is_kept_apart(path: Path, cwd: Path) -> bool:
    """Whether a path below the start folder is in a tool's hidden folder, or is a skill's part."""
    if not is_under(path, cwd):
        return False
    return any(name.startswith(".") or name == "skills" for name in path.parts[len(cwd.parts) :])
