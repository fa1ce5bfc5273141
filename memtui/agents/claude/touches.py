"""What Claude Code sends when a tool touches a file."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from memtui.agents.api import Touches
from memtui.agents.claude.config import FOLDER, Config
from memtui.agents.claude.loader import LOCAL, MAIN, SHARED, Loader
from memtui.agents.kit.loading.sources import drop_shadowed, folders_between
from memtui.model import Reason, Source

_BINARY = frozenset(
    """zip tar gz bz2 xz 7z rar exe dll so dylib bin dat o a class jar pyc wasm mp3 mp4 wav
    mov woff woff2 ttf otf doc docx xls xlsx ppt pptx sqlite db""".split()
)


def _is_worktree(folder: Path) -> bool:
    return folder.parts[-3:-1] == (FOLDER, "worktrees")


# Commands that count as the tool Cat, on one file alone.
_SHELL_READERS = ("cat", "head", "tail", "nl", "sed", "grep", "rg")


class ClaudeTouches(Touches):
    tools = dict.fromkeys(["Read", "Write", "Edit", "Mention", "Cat"], True)
    tools |= dict.fromkeys(["Glob", "Grep", "Bash"], False)
    once = "is sent only once, until a compaction drops it"

    def __init__(self, config: Config, at_start: list[Source], shared_off: Reason | None) -> None:
        self.view, self.cwd, self.config = config.view, config.view.cwd, config
        self._at_start, self._shared_off = at_start, shared_off
        self._nested = cache(self._load_nested)

    def tool_named(self, name: str) -> str:
        """Find a tool by its name. A command that only reads a file stands for Cat."""
        tool = super().tool_named(name)
        if not tool and name.lower() in _SHELL_READERS:
            return "Cat"
        return tool

    def tool_names(self) -> list[str]:
        return ["Cat", *[tool for tool in self.tools if tool != "Cat"]]

    def describe_tools(self) -> str:
        readers = ", ".join(_SHELL_READERS)
        return f"{super().describe_tools()}. Cat is {readers} on one file, with no pipe or cd"

    def counts_as_read(self, command: Sequence[str]) -> bool:
        if command[0] == "sed":
            return "-n" in command
        return command[0] in _SHELL_READERS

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
        loader = Loader(self.view, self.config, folder)
        return loader.nested(self._shared_off, self._at_start, skip_own=_is_worktree(folder))

    @cached_property
    def _from_user_rules(self) -> set[Path]:
        """Each touch reads the user's rules first, and no later name leads to those files again."""
        rules = Loader(self.view, self.config).user_rules()
        return {self.view.real(source.path) for source in rules if source.text}

    def reached(self, path: Path) -> Sequence[Source]:
        waiting = [source for source in self._at_start if source.trigger]
        project = [source for source in waiting if source.scope != "user"]
        if not path.is_relative_to(self.cwd):
            return project
        user = [source for source in waiting if source.scope == "user"]
        folders = folders_between(path, self.cwd)[::-1]
        passed = {above for f in folders if _is_worktree(f) for above in f.parents[:2]}
        own = [s for folder in folders if folder not in passed for s in self._nested(folder)[0]]
        shared = [s for folder in folders for s in self._nested(folder)[1] if s.trigger]
        if not own:
            return user + project + shared
        # Within one touch, a file that several names lead to is tried under the first alone.
        tried, later = set(self._from_user_rules), []
        for source in own + project:
            if source.trigger and (real := self.view.real(source.path)) not in tried:
                tried.add(real)
                later.append(source)
        return user + later + shared

    def as_matched(self, path: Path, base: Path) -> Path:
        """A worktree below the rule's folder is matched as if it were the checkout itself."""
        if "worktrees" not in path.parts:
            return path
        below = (folder for folder in path.parents if base in folder.parents)
        top = next(filter(_is_worktree, below), None)
        return top.parents[2] / path.relative_to(top) if top else path

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        for name in (path, self.view.real(path)):
            if not any(map(name.is_relative_to, self.config.readable_folders)):
                return Reason("outside", f"{name} is outside the start folder")
        if denied := self.config.denials.reason(path):
            return denied._replace(text=f"{denied.text}, so the path can't be read")
        if tool == "Read" and path.suffix[1:].lower() in _BINARY:
            return Reason("binary", f"Read refuses {path.suffix} files, so nothing triggers")
        return super().passes_over(path, tool)
