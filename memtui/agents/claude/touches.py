"""What Claude Code sends when a tool touches a file."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from memtui.agents.api import Touches
from memtui.agents.claude.config import FOLDER, Config
from memtui.agents.claude.loader import LOCAL, MAIN, SHARED, Loader
from memtui.agents.kit.sources import drop_shadowed, folders_between
from memtui.model import Reason, Source

_BINARY = frozenset(
    """zip tar gz bz2 xz 7z rar exe dll so dylib bin dat o a class jar pyc wasm mp3 mp4 wav
    mov woff woff2 ttf otf doc docx xls xlsx ppt pptx sqlite db""".split()
)


class ClaudeTouches(Touches):
    tools = dict.fromkeys(["Read", "Write", "Edit", "Mention", "Cat"], True)
    tools |= dict.fromkeys(["Glob", "Grep", "Bash"], False)

    def __init__(self, config: Config, at_start: list[Source], shared_off: Reason | None) -> None:
        self.view, self.cwd, self.config = config.view, config.view.cwd, config
        self._at_start, self._shared_off = at_start, shared_off
        self._nested = cache(self._load_nested)

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterable[str]:
        wanted = {MAIN, LOCAL, SHARED}
        for folder, names in folders:
            above, within, below = f"/{folder}/".rpartition(f"/{FOLDER}/")
            if within and (not below or below.startswith("rules/")):
                yield above.strip("/")
            elif not wanted.isdisjoint(names):
                yield folder

    def nested(self, folder: Path) -> Sequence[Source]:
        own, shared = self._nested(folder)
        return drop_shadowed(self.view, [*own, *shared], self._at_start)

    def _load_nested(self, folder: Path) -> tuple[list[Source], list[Source]]:
        if folder.parent.parts[-2:] == (FOLDER, "worktrees"):
            return [], []
        return Loader(self.view, self.config, folder).nested(self._shared_off, self._at_start)

    def reached(self, path: Path) -> Sequence[Source]:
        waiting = [source for source in self._at_start if source.trigger]
        project = [source for source in waiting if source.scope != "user"]
        if not path.is_relative_to(self.cwd):
            return project
        folders = folders_between(path, self.cwd)
        nested = [self._nested(folder) for folder in folders[::-1]]
        ordered = [source for source in waiting if source.scope == "user"]
        ordered += [source for own, _ in nested for source in own] + project
        ordered += [source for _, shared in nested for source in shared]
        if not any(own or shared for own, shared in nested):
            return ordered
        # Within one touch, a file that several names lead to is tried under the first alone.
        waiting = [source for source in ordered if source.trigger]
        first = {self.view.real(source.path): source for source in reversed(waiting)}
        return [source for source in waiting if first[self.view.real(source.path)] is source]

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        allowed = [self.cwd, *self.config.additional_folders()]
        for name in (path, self.view.real(path)):
            if not any(name.is_relative_to(folder) for folder in allowed):
                return Reason("outside", f"{name} is outside the start folder")
        if tool == "Read" and path.suffix[1:].lower() in _BINARY:
            return Reason("binary", f"Read refuses {path.suffix} files, so nothing triggers")
        return super().passes_over(path, tool)
