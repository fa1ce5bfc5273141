"""What Gemini sends when a tool reaches a subfolder."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from memtui.agents.api import Touches
from memtui.agents.gemini import loader
from memtui.agents.gemini.config import Config
from memtui.model import Reason, Source, Trigger

MAX_RESULT_BYTES = 65_536
_MAX_READ_LINES = 2000  # How much of the touched file a tool's result holds.
_WRAPPER_BYTES = 200  # Around each file's text in a tool's result.


class GeminiTouches(Touches):
    """Sends the files of the folders on the way to a touched path, after the tool's result."""

    tools = {
        "Read": True,
        "List": True,
        "Write": True,
        "Edit": True,
        "Mention": True,
        "Glob": False,
        "Grep": False,
        "Bash": False,
    }

    def __init__(self, config: Config, at_start: Sequence[Source]) -> None:
        self.nested_names_key = "\n".join(config.file_names)
        self._config = config
        self._view = config.view
        self._sent_at_start = {source.identity for source in at_start if source.is_sent}
        self._load_folder_once = cache(self._load_folder)

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterator[str]:
        """Pick the folders that have an instruction file.

        A name such as `docs/AI.md` counts for the folder that holds `docs`.
        """
        for folder, file_names in folders:
            for wanted in self._config.file_names:
                subfolder, _, file_name = wanted.rpartition("/")
                if file_name not in file_names:
                    continue
                if not subfolder or f"/{folder}".endswith(f"/{subfolder}"):
                    yield folder.removesuffix(subfolder).rstrip("/")

    def nested(self, folder: Path) -> Sequence[Source]:
        return self._load_folder_once(folder)

    def _load_folder(self, folder: Path) -> list[Source]:
        """Return rows for a folder's files that weren't sent at start-up. They wait for a touch."""
        config = self._config
        files = loader.find_files(config, [folder])
        unsent = [path for path in files if self._view.real(path) not in self._sent_at_start]
        if config.why_untrusted:
            return loader.skip_as_untrusted(config, unsent, scope="nested")

        trigger = Trigger(patterns=(), base=folder, within=folder)
        reason = Reason("nested", "it loads for files below its folder")
        rows = []
        for path in unsent:
            for row in loader.load_file(config, path, scope="nested", kind="main"):
                if not row.is_sent:
                    rows.append(row)
                elif not row.importer:  # An import's text is already in its importer's.
                    rows.append(row.waiting(trigger, reason))
        return rows

    def _find_workspace_folder(self, path: Path) -> Path | None:
        """Return the deepest workspace folder that holds a path, or None if none does."""
        holders = [folder for folder in self._config.workspace if path.is_relative_to(folder)]
        return max(holders, default=None)

    def reached(self, path: Path) -> Sequence[Source]:
        """Return the waiting files of each folder from the workspace's top down to the path."""
        real = self._view.real(path)
        top = self._find_workspace_folder(real)
        if not top:
            return []
        folders = list(reversed(real.parents))
        if self._view.kind(real) == "folder":
            folders.append(real)
        waiting = []
        for folder in folders:
            if folder.is_relative_to(top):
                waiting += [row for row in self.nested(folder) if row.trigger]
        return waiting

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        """Return why a touch triggers nothing: the path is outside, forbidden or ignored."""
        top = self._find_workspace_folder(self._view.real(path))
        if not top:
            return Reason("outside", f"{path} is outside the workspace")

        names_below_top = path.parts[len(top.parts) :]
        forbidden = [name for name in names_below_top if _is_forbidden(name)]
        if forbidden:
            return Reason("denied", f"Gemini refuses any path with {min(forbidden)} in it")

        if tool in ("Read", "Mention"):
            ignore_file = self._find_file_that_ignores(path)
            if ignore_file:
                text = f"{ignore_file.name} ignores the path, so it can't be read"
                return Reason("denied", text, ignore_file)
        return super().passes_over(path, tool)

    def _find_file_that_ignores(self, path: Path) -> Path | None:
        """Return the ignore file that hides a path, if any. The first that matches it decides."""
        from memtui.disk.files import parse_gitignore

        for file in self._list_ignore_files(path):
            if not self._view.is_file(file) or file.parent not in path.parents:
                continue
            patterns = parse_gitignore(self._view.read(file).text)
            is_ignored = patterns.check_file(path.relative_to(file.parent)).include
            if is_ignored:
                return file
            if is_ignored is False:  # A `!` pattern lets it through. None means no match.
                return None
        return None

    def _list_ignore_files(self, path: Path) -> list[Path]:
        """Return the ignore files to try on a path: Gemini's own, then git's from the nearest."""
        view = self._view
        files = []
        if self._is_filter_on("respectGeminiIgnore"):
            files.append(view.cwd / ".geminiignore")
        if view.exists(view.repository / ".git") and self._is_filter_on("respectGitIgnore"):
            for folder in path.parents:
                if folder.is_relative_to(view.cwd):
                    files.append(folder / ".gitignore")
        return files

    def _is_filter_on(self, key: str) -> bool:
        """Whether a setting under `context.fileFiltering` is on, as each is by default."""
        value, _ = self._config.settings.find("context", "fileFiltering", key)
        return value is not False

    def was_cut(self, source: Source) -> bool:
        """Whether `delivered` cut this source to fit in a tool's result."""
        return source.reason.code == "result-cut"

    def delivered(
        self, path: Path, sources: list[Source], earlier: Sequence[Source]
    ) -> list[Source]:
        """Cut the triggered files to the room that the touched file leaves in the tool's result."""
        if not sources:
            return []
        lines = self._view.read(path).data.split(b"\n", _MAX_READ_LINES)
        touched_bytes = len(b"\n".join(lines[:_MAX_READ_LINES]))
        room = MAX_RESULT_BYTES - touched_bytes
        rows = []
        for source in sources:
            room = max(0, room - _WRAPPER_BYTES)
            size = len(source.text.encode())
            if size > room:
                source = _cut_to_room(source, room)
            rows.append(source)
            room -= size
        return rows


def _is_forbidden(name: str) -> bool:
    """Whether Gemini's tools refuse any path that has this name in it."""
    return name in ("node_modules", ".git", ".env") or name.startswith(".env.")


def _cut_to_room(source: Source, room: int) -> Source:
    """Return a copy that sends only the first `room` bytes of its text, and says why."""
    sent = source.text.encode()[:room].decode("utf-8", "ignore")
    text = (
        f"a result is cut at {MAX_RESULT_BYTES:,} bytes, which leaves about {room:,} "
        "for this file, and the rest is never sent again"
    )
    return source._replace(text=sent, reason=Reason("result-cut", text, source.path))
