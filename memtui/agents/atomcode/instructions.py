"""The instruction files: the user's, one for the project, and a personal one."""

from pathlib import Path

from memtui.agents.atomcode.entries import SPACE
from memtui.agents.kit.loading.sources import (
    drop_shadowed,
    hidden_by,
    misnamed_files,
    misplaced_files,
    read_source,
    skipped_sources,
)
from memtui.agents.kit.loading.unfollowed import find_unfollowed_imports
from memtui.disk.view import DiskView
from memtui.model import Reason, Source, State
from memtui.text.lines import trimmed_span

GLOBAL_FILE = "ATOMCODE.md"
# Only the first of these that is there is read.
PROJECT_FILES = (".atomcode.md", "ATOMCODE.md", "AGENTS.md", "CLAUDE.md", "claude.md")
PERSONAL_FILE = ".atomcode.user.md"
MAX_BYTES = 2**20
_OFTEN_MISPLACED = ("ATOMCODE.md", "AGENTS.md", "CLAUDE.md")  # People put these into .atomcode/.


def load(view: DiskView, config: Path, blank_hides: bool) -> list[Source]:
    """Return the instruction files in order, with those that are misplaced or misnamed.

    With `blank_hides`, a project file hides the later names even if it sends nothing itself.
    """
    cwd = view.cwd
    sources = _load_file(view, config / GLOBAL_FILE, "global")
    sources += _load_project_files(view, blank_hides)
    sources += _load_file(view, cwd / PERSONAL_FILE, "local")

    sources += find_unfollowed_imports(view, sources, "AtomCode follows no @path")

    right_places = {cwd / ".atomcode" / name: cwd / name for name in _OFTEN_MISPLACED}
    sources += misplaced_files(view, right_places, scope="project")
    sources += misplaced_files(view, {config / "AGENTS.md": config / GLOBAL_FILE}, scope="global")
    sources += misnamed_files(view, cwd, PROJECT_FILES, scope="project")
    return drop_shadowed(view, sources)


def _load_project_files(view: DiskView, blank_hides: bool) -> list[Source]:
    """Load the first project file that counts, and list the later ones as hidden by it."""
    sources = []
    winner = None
    for name in PROJECT_FILES:
        path = view.cwd / name
        if winner:
            if path in view.children(view.cwd):  # Not by another letter case.
                sources += skipped_sources(
                    view, [path], scope="project", kind="main", reason=hidden_by(winner)
                )
            continue
        for source in _load_file(view, path, "project"):
            sources.append(source)
            if source.is_sent or (blank_hides and view.is_file(path)):
                winner = path
    return sources


def _load_file(view: DiskView, path: Path, scope: str) -> list[Source]:
    """Return the one row for an instruction file, or none if it isn't there."""
    if not view.exists(path):
        return []
    source = read_source(view, path, scope, kind="main")
    encoding_note = source.encoding_note
    if encoding_note and _is_invalid_utf8(view, source):
        text = f"it is saved in {encoding_note.encoding}, so the agent can't read it"
        reason = encoding_note._replace(text=text, evidence="assumed")
        return [source.skipped(reason)._replace(notes=())]
    if not source.is_sent:
        return [source]
    return [_trim_and_cut(source)]


def _is_invalid_utf8(view: DiskView, source: Source) -> bool:
    """Whether a file in another encoding has bytes that a strict UTF-8 reader refuses."""
    if "\ufffd" not in source.raw:
        return False
    first_bytes = view.read(source.path).data[:2]  # UTF-16 with no BOM is taken to get through.
    return b"\0" not in first_bytes


def _trim_and_cut(source: Source) -> Source:
    """Send a file without the white space around it, and no more than the size limit of it."""
    start, end = trimmed_span(source.raw, space=SPACE)
    if start == end:
        return source.skipped(Reason("empty", "it is blank", source.path))
    kept = source.raw[start:end].encode()[:MAX_BYTES].decode("utf-8", "ignore")
    source = source.with_spans((start, start + len(kept)))
    if start + len(kept) == end:
        return source
    reason = Reason("file-cut", "it is cut at 1 MiB", source.path)
    return source._replace(state=State.CUT, reason=reason)
