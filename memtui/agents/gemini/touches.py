"""What Gemini sends when a tool reaches a subfolder."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from memtui.agents.api import Touches
from memtui.agents.gemini import loader
from memtui.agents.gemini.config import Config
from memtui.agents.gemini.ignoring import find_refusing_line
from memtui.agents.kit.loading.in_place import with_repeats_noted
from memtui.agents.kit.loading.sources import skipped_sources
from memtui.model import Reason, Source, Trigger

MAX_RESULT_BYTES = 65_536
_MAX_READ_LINES = 2000  # How much of the touched file a tool's result holds.
_MAX_LINE_LENGTH = 2000
_BINARY_SAMPLE_LENGTH = 4096
_MEDIA_ENDINGS = frozenset(".png .jpg .jpeg .gif .webp .bmp .pdf .mp3 .wav .mp4 .mov".split())
_READABLE_ENV_FILES = (".env.example", ".env.sample", ".env.template", ".env.dist")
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
        self._at_start = at_start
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
        if config.trust.why_not:
            return skipped_sources(self._view, unsent, "nested", "main", config.trust.why_not)

        trigger = Trigger(patterns=(), base=folder, within=folder)
        reason = Reason("nested", "it loads for files below its folder")
        loaded = []
        for path in unsent:
            loaded += loader.load_file(config, path, scope="nested", kind="main")
        rows = []
        for row in with_repeats_noted(self._view, loaded, self._at_start):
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
            line = find_refusing_line(self._config, path)
            if line:
                text = f"{line.file.name} ignores the path, so it can't be read"
                return Reason("denied", text, line.file, line.number)
        return super().passes_over(path, tool)

    def was_cut(self, source: Source) -> bool:
        """Whether `delivered` cut this source to fit in a tool's result."""
        return source.reason.code == "result-cut"

    def delivered(
        self, path: Path, sources: list[Source], earlier: Sequence[Source]
    ) -> list[Source]:
        """Cut the triggered files to the room that the touched file leaves in the tool's result."""
        if not sources:
            return []
        room = MAX_RESULT_BYTES - _measure_result(path, self._view.read(path).text)
        rows = []
        for source in sources:
            room = max(0, room - _WRAPPER_BYTES)
            size = len(source.text.encode())
            if size > room:
                source = _cut_to_room(source, room)
            rows.append(source)
            room -= size
        return rows


def _measure_result(path: Path, text: str) -> int:
    """Return how many bytes of a tool's result a touched file takes. Only text takes any."""
    suffix = path.suffix.lower()
    if suffix in _MEDIA_ENDINGS or "\0" in text[:_BINARY_SAMPLE_LENGTH]:
        return 0
    if suffix == ".svg":  # It is sent whole.
        return len(text.encode())
    lines = text.split("\n", _MAX_READ_LINES)[:_MAX_READ_LINES]
    return len("\n".join(line[:_MAX_LINE_LENGTH] for line in lines).encode())


def _is_forbidden(name: str) -> bool:
    """Whether Gemini's tools refuse any path that has this name in it."""
    name = name.lower()
    if name in _READABLE_ENV_FILES:
        return False
    return name in ("node_modules", ".git", ".env") or name.startswith(".env.")


def _cut_to_room(source: Source, room: int) -> Source:
    """Return a copy that sends only the first `room` bytes of its text, and says why."""
    sent = source.text.encode()[:room].decode("utf-8", "ignore")
    text = (
        f"a result is cut at {MAX_RESULT_BYTES:,} bytes, which leaves about {room:,} "
        "for this file, and the rest is never sent again"
    )
    return source._replace(text=sent, reason=Reason("result-cut", text, source.path))
