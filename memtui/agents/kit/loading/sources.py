"""Make the rows of a plan: a file that is read, one that is passed over, one that is shadowed."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from memtui.disk.view import MAX_BYTES, MAX_DEPTH, MAX_WALKED, DiskView
from memtui.formats.globs.dialects import names_under
from memtui.model import Kind, Reason, Source, State
from memtui.text.encoding import misread_as_utf8

AT_START = Reason("always", "it loads at every start")
FOR_MATCHES = "it is sent when the agent touches a matching file"
SIBLING_ORDER = "rules in one folder are shown in byte order, which can't be relied on"
_misread = lru_cache(4096)(misread_as_utf8)


def read_source(view: DiskView, path: Path, scope: str, kind: Kind) -> Source:
    """A file that loads whole, or the reason that it can't be read."""

    def unreadable(reason: Reason) -> Source:
        return Source(path, scope, kind, State.SKIPPED, reason)

    found = view.kind(path)
    if found == "broken":
        return unreadable(Reason("broken-link", "it is a link that leads nowhere", path))
    if found == "folder":
        limits = f"past {MAX_DEPTH} levels or {MAX_WALKED:,} folders"
        cause = view.listing_error(path) or f"memtui reads none by this name or {limits}"
        return unreadable(Reason("unreadable", f"it is a folder: {cause}", path))
    file = view.read(path)
    if file.error:
        text = f"it can't be read: {file.error}"
        return unreadable(Reason("unreadable", text, path, evidence="assumed"))
    text, notes = file.text, []
    if file.whole and (encoding := _misread(file.data)):
        cause = f"it is saved in {encoding} but read as UTF-8, so its text arrives garbled"
        notes.append(Reason("encoding", cause, path, 1, encoding=encoding))
    return Source(
        path,
        scope,
        kind,
        State.LOADED,
        AT_START,
        raw=text,
        text=text,
        kept=((0, len(text)),),
        notes=tuple(notes),
        modified=file.modified,
    )


def read_whole(view: DiskView, path: Path, scope: str, kind: Kind) -> Source:
    """For an agent with no size limit of its own, which would settle a huge file's fate."""
    source = read_source(view, path, scope, kind)
    if view.read(path).whole:
        return source
    return source.as_unknown(f"it is over {MAX_BYTES >> 20} MiB, more than memtui reads")


def setting_text(text: str, key: str, file: Path, scope: str) -> Source:
    """Instructions that stand in a settings file."""
    reason = Reason("setting-text", f"`{key}` in these settings loads at every start", file)
    return Source(file, scope, "record", State.LOADED, reason, text, name=key).with_spans(
        (0, len(text))
    )


def all_stopped(sources: Iterable[Source], faults: Sequence[Source]) -> tuple[Source, ...]:
    """With a fatal fault in its settings, an agent sends nothing."""
    off = Reason("disabled", f"the agent doesn't start, because of {faults[0].path}")
    fatal = (
        row.skipped(
            row.reason._replace(
                code="agent-stops", text=f"the agent won't start: {row.reason.settings_fault}"
            )
        )
        for row in faults
    )
    return (*fatal, *(row.skipped(off) for row in sources))


def skipped_sources(
    view: DiskView, paths: Iterable[Path], scope: str, kind: Kind, why: Reason
) -> list[Source]:
    """Those of the files that exist, as rows that never load."""
    return [
        read_source(view, path, scope, kind).skipped(why._replace(path=why.path or path))
        for path in paths
        if view.is_file(path)
    ]


def hidden_by(winner: Path) -> Reason:
    return Reason("hidden", f"{winner.name} loads instead")


def misplaced_files(view: DiskView, right_places: Mapping[Path, Path], scope: str) -> list[Source]:
    """Those of the files that exist where the agent doesn't look, each with where it would."""
    rows = []
    for path, right in right_places.items():
        place = os.path.relpath(right, path.parent).replace(os.sep, "/")
        text = f"the agent doesn't look for it here, but it reads {place}"
        reason = Reason("wrong-place", text, right_path=right)
        rows += skipped_sources(view, [path], scope, "main", reason)
    return rows


def misnamed(view: DiskView, folder: Path, names: Sequence[str], scope: str) -> list[Source]:
    """Files that would count under one of these names, but for their letter case."""
    wanted = {name.lower(): name for name in names}
    children = view.children(folder)
    listed = {child.name for child in children}
    found = []
    for child in children:
        name = wanted.get(child.name.lower())
        if not name or child.name in names:
            continue
        # Where the right name isn't listed and yet exists, the file system ignores case.
        if name not in listed and view.exists(folder / name):
            continue
        is_folder = view.kind(child) == "folder"
        paths = view.walk(child) if is_folder else [child]
        text = f"the letter case differs: {child.name} should be {name}"
        found += skipped_sources(
            view,
            (path for path in paths if path.suffix.lower() in (".md", ".mdc")),
            scope,
            "rule" if is_folder else "main",
            Reason("wrong-case", text, right_name=name),
        )
    return found


def drop_shadowed(
    view: DiskView, sources: Iterable[Source], others: Iterable[Source] = ()
) -> list[Source]:
    """Less the skipped rows of files that do load by another way, such as an import."""
    rows = list(sources)
    if all(row.state is not State.SKIPPED for row in rows):
        return rows
    live = {view.real(s.path) for s in (*rows, *others) if s.state is not State.SKIPPED}
    return [
        row
        for row in rows
        if row.state is not State.SKIPPED
        or row.reason.code == "duplicate"
        or view.real(row.path) not in live
    ]


def folders_between(path: Path, top: Path) -> Sequence[Path]:
    """From the file's own folder up to, but not including, `top`."""
    return path.parents[: min(MAX_DEPTH * 2, max(0, len(names_under(path, top)) - 1))]
