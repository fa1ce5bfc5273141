"""The files that Gemini loads at start-up, and when a tool reaches a folder."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from memtui.agents.api import Touches
from memtui.agents.gemini.config import Config
from memtui.agents.gemini.imports import Expansion
from memtui.agents.kit.loading.in_place import with_repeats_noted
from memtui.agents.kit.loading.sources import read_whole, skipped_sources
from memtui.disk.view import normal
from memtui.model import Kind, Reason, Source, State, Trigger
from memtui.text.lines import trimmed

INDEX = "MEMORY.md"
MAX_RESULT_BYTES = 65_536
_WRAPPER_BYTES = 200  # Around each file's text in a tool's result.


def _load(config: Config, path: Path, scope: str, kind: Kind = "main") -> list[Source]:
    row = read_whole(config.view, path, scope, kind)._replace(identity=config.view.real(path))
    if not row.sent:
        return [row]
    if not row.raw.strip():
        return [row.skipped(Reason("empty", "it is blank", path))]
    expansion = Expansion(config.view, config.root_of(path.parent))
    is_flat = config.is_flat and scope != "nested"
    text = expansion.flat(row) if is_flat else expansion.in_place(row)
    return [row.with_spans(trimmed(row.raw))._replace(text=text.strip()), *expansion.rows]


def _named(config: Config, folders: Iterable[Path]) -> list[Path]:
    paths = (normal(folder / name) for folder in folders for name in config.names)
    return [path for path in paths if config.view.kind(path) in ("file", "broken")]


def _untrusted(config: Config, paths: Iterable[Path], scope: str) -> list[Source]:
    reason = Reason("untrusted", f"{config.distrust}, so no project file loads")
    return skipped_sources(config.view, paths, scope, "main", reason)


def start_up(config: Config) -> list[Source]:
    view, index = config.view, config.memory_folder / INDEX
    extensions = dict(config.extension_files())
    folders = (
        above
        for folder in config.workspace
        for above in (*folder.parents[::-1], folder)
        if above.is_relative_to(config.root_of(folder)) and above != config.user
    )
    project = _named(config, dict.fromkeys(folders))
    found = {
        "user": _named(config, [config.user]),
        "auto": [index] if view.is_file(index) else _named(config, [index.parent]),
        "extension": [
            path for path, enabled in extensions.items() if enabled and view.is_file(path)
        ],
        "project": [] if config.distrust else project,
    }
    rows, seen = list[Source](), dict[Path, Path]()
    for scope, paths in found.items():
        firsts = [path for path in paths if seen.setdefault(view.real(path), path) == path]
        # As plain text, Apps/GEMINI.md sorts before its own parent's GEMINI.md.
        for path in sorted(firsts, key=str) if scope in ("extension", "project") else firsts:
            rows += _load(config, path, scope, "index" if path == index else "main")
        same = Reason("duplicate", "the same file loads under another name")
        rows += skipped_sources(
            view, (path for path in paths if path not in firsts), scope, "main", same
        )
    off = (path for path, enabled in extensions.items() if not enabled)
    rows += skipped_sources(
        view, off, "extension", "main", Reason("disabled", "its extension is off here")
    )
    return with_repeats_noted(view, rows) + _untrusted(
        config, project if config.distrust else (), "project"
    )


class GeminiTouches(Touches):
    tools = dict.fromkeys(["Read", "List", "Write", "Edit", "Mention"], True)
    tools |= dict.fromkeys(["Glob", "Grep", "Bash"], False)

    def __init__(self, config: Config, at_start: Sequence[Source]) -> None:
        self._config, self._view = config, config.view
        self._sent = {source.identity for source in at_start if source.sent}
        self.names = "\n".join(config.names)
        self._nested = cache(self._load_nested)

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterator[str]:
        for folder, names in folders:
            for name in self._config.names:
                inner, _, last = name.rpartition("/")
                if last in names and f"/{folder}".endswith(f"/{inner}" if inner else ""):
                    yield folder.removesuffix(inner).rstrip("/")

    def nested(self, folder: Path) -> Sequence[Source]:
        return self._nested(folder)

    def _load_nested(self, folder: Path) -> list[Source]:
        config = self._config
        paths = [p for p in _named(config, [folder]) if self._view.real(p) not in self._sent]
        if config.distrust:
            return _untrusted(config, paths, "nested")
        reason, trigger = (
            Reason("nested", "it loads for files below its folder"),
            Trigger((), folder, folder),
        )
        rows = (row for path in paths for row in _load(config, path, "nested"))
        return [
            row._replace(state=State.WAITING, reason=reason, trigger=trigger) if row.sent else row
            for row in rows
            if not (row.sent and row.importer)
        ]

    def _top(self, path: Path) -> Path | None:
        return max(filter(path.is_relative_to, self._config.workspace), default=None)

    def reached(self, path: Path) -> Sequence[Source]:
        real = self._view.real(path)
        top, last = self._top(real), real if self._view.kind(real) == "folder" else real.parent
        folders = (f for f in (*last.parents[::-1], last) if top and f.is_relative_to(top))
        return [row for folder in folders for row in self.nested(folder) if row.trigger]

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        if not (top := self._top(self._view.real(path))):
            return Reason("outside", f"{path} is outside the workspace")
        names = path.parts[len(top.parts) :]
        if blocked := [
            n for n in names if n in ("node_modules", ".git") or f"{n}.".startswith(".env.")
        ]:
            return Reason("denied", f"Gemini refuses any path with {min(blocked)} in it")
        if tool in ("Read", "Mention") and (file := self._ignored_by(path)):
            return Reason("denied", f"{file.name} ignores the path, so it can't be read", file)
        return super().passes_over(path, tool)

    def _ignored_by(self, path: Path) -> Path | None:
        from memtui.disk.files import ignore_spec

        view, find = self._view, self._config.settings.find
        files = [view.cwd / ".geminiignore"] * (
            find("context", "fileFiltering", "respectGeminiIgnore")[0] is not False
        )
        if (
            view.exists(view.repository / ".git")
            and find("context", "fileFiltering", "respectGitIgnore")[0] is not False
        ):
            files += [
                folder / ".gitignore"
                for folder in path.parents
                if view.cwd in (folder, *folder.parents)
            ]
        for file in files:
            if view.is_file(file) and file.parent in path.parents:
                verdict = (
                    ignore_spec(view.read(file).text)
                    .check_file(path.relative_to(file.parent))
                    .include
                )
                if verdict is not None:
                    return file if verdict else None
        return None

    def was_cut(self, source: Source) -> bool:
        return source.reason.code == "result-cut"

    def delivered(self, path: Path, sources: list[Source]) -> list[Source]:
        read = self._view.read(path).data if sources else b""
        room, rows = MAX_RESULT_BYTES - len(b"\n".join(read.split(b"\n", 2000)[:2000])), []
        for source in sources:
            data, room = source.text.encode(), max(0, room - _WRAPPER_BYTES)
            if len(data) > room:
                text = (
                    f"a result is cut at {MAX_RESULT_BYTES:,} bytes, which leaves about {room:,} "
                    "for this file, and the rest is never sent again"
                )
                kept = data[:room].decode("utf-8", "ignore")
                source = source._replace(text=kept, reason=Reason("result-cut", text, source.path))
            room -= len(data)
            rows.append(source)
        return rows
