"""Make the rows of a plan: a file that is read, one that is passed over, one that is shadowed."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from memtui.disk.reading import MAX_BYTES, File
from memtui.disk.view import MAX_DEPTH, MAX_WALKED, DiskView
from memtui.formats.frontmatter.header import has_lone_cr_in_frontmatter
from memtui.formats.globs.dialects import names_under
from memtui.model import Kind, Reason, Source, State
from memtui.text.encoding import name_misread_encoding
from memtui.text.lone_cr import describe_lone_crs, find_joined_line

AT_START = Reason("always", "it loads at every start")
SENT_ON_MATCH = "it is sent when the agent touches a matching file"
SIBLING_ORDER = "rules in one folder are shown in byte order, which can't be relied on"

_BYTES_PER_MIB = 2**20
_MAX_FOLDERS_BETWEEN = MAX_DEPTH * 2

_cached_misread_encoding = lru_cache(maxsize=4096)(name_misread_encoding)


@lru_cache(maxsize=4096)
def _decode_once(data: bytes) -> str:
    """Return one text for all the rows of a file, which saves memory and each cache's comparing."""
    return File(data).text


def read_source(view: DiskView, path: Path, scope: str, kind: Kind) -> Source:
    """Return a row that sends a file's whole text, or a skipped row if it can't be read.

    The row has one note if the file isn't UTF-8, or else if lines of it end in a lone CR.
    """
    path_kind = view.kind(path)
    if path_kind == "broken":
        reason = Reason("broken-link", "it is a link that leads nowhere", path)
        return Source(path, scope, kind, State.SKIPPED, reason)
    if path_kind == "folder":
        return Source(path, scope, kind, State.SKIPPED, _explain_unread_folder(view, path))
    file = view.read(path)
    if file.error:
        reason = Reason("unreadable", f"it can't be read: {file.error}", path, evidence="assumed")
        return Source(path, scope, kind, State.SKIPPED, reason)

    text = _decode_once(file.data)
    notes = []
    encoding = _cached_misread_encoding(file.data) if file.is_whole else ""
    if encoding:
        fault = f"it is saved in {encoding} but read as UTF-8, so its text arrives garbled"
        notes.append(Reason("encoding", fault, path, line=1, encoding=encoding))
    elif find_joined_line(text):
        notes.append(_note_lone_crs(path, kind, text))
    whole_text = (0, len(text))
    return Source(
        path,
        scope,
        kind,
        State.LOADED,
        AT_START,
        raw=text,
        text=text,
        kept=(whole_text,),
        notes=tuple(notes),
        modified=file.modified,
    )


def _note_lone_crs(path: Path, kind: Kind, text: str) -> Reason:
    """Return the note on a file with lone CRs. It is minor unless they are in the frontmatter."""
    fault = f"{describe_lone_crs(text)}, so memtui takes them for one line, and the agent may too"
    line = find_joined_line(text)
    note = Reason("line-ends", fault, path, line, blames_line_ends=True)
    if kind in ("rule", "skill") and has_lone_cr_in_frontmatter(text):
        return note._replace(text=f"{describe_lone_crs(text)}, so its keys may be misread")
    return note._replace(minor=True)


def _explain_unread_folder(view: DiskView, folder: Path) -> Reason:
    """Return why a folder that stands where a file was expected isn't read."""
    limits = f"past {MAX_DEPTH} levels or {MAX_WALKED:,} folders"
    cause = view.listing_error(folder) or f"memtui reads none by this name or {limits}"
    return Reason("unreadable", f"it is a folder: {cause}", folder)


def read_whole(view: DiskView, path: Path, scope: str, kind: Kind) -> Source:
    """Return a file's row as `read_source` does, but of unknown state if it is too big to read.

    Use it for an agent with no size limit of its own. With one, a huge file's fate is known anyway.
    """
    source = read_source(view, path, scope, kind)
    if view.read(path).is_whole:
        return source
    limit = MAX_BYTES // _BYTES_PER_MIB
    return source.as_unknown(f"it is over {limit} MiB, more than memtui reads")


def setting_text_row(text: str, key: str, file: Path, scope: str) -> Source:
    """Return a row for instructions that stand under a key of a settings file."""
    reason = Reason("setting-text", f"`{key}` in these settings loads at every start", file)
    row = Source(file, scope, kind="record", state=State.LOADED, reason=reason, raw=text, name=key)
    return row._replace(key=key).with_spans((0, len(text)))


def fatal_fault_row(view: DiskView, path: Path, cause: str, advice: str) -> Source:
    """Return the row for a file or folder that keeps the agent from starting."""
    reason = Reason("agent-stops", cause, path, advice=advice, settings_fault=cause)
    return Source(path, "settings", "record", State.SKIPPED, reason, raw=view.read(path).text)


def skip_all_for_faults(sources: Iterable[Source], faults: Sequence[Source]) -> tuple[Source, ...]:
    """Return the rows for an agent that faulty settings keep from starting, so all are skipped.

    `faults` are the rows of those settings files, and come first.
    """
    rows = []
    for fault in faults:
        text = f"the agent won't start: {fault.reason.settings_fault}"
        reason = fault.reason._replace(code="agent-stops", text=text)
        rows.append(fault.skipped(reason))
    stopped = Reason("disabled", f"the agent doesn't start, because of {faults[0].path}")
    for source in sources:
        rows.append(source.skipped(stopped))
    return tuple(rows)


def skipped_sources(
    view: DiskView, paths: Iterable[Path], scope: str, kind: Kind, reason: Reason
) -> list[Source]:
    """Return a skipped row for each of the files that exists.

    A reason that names no file gets each row's own path.
    """
    rows = []
    for path in paths:
        if view.is_file(path):
            own_reason = reason._replace(path=reason.path or path)
            rows.append(read_source(view, path, scope, kind).skipped(own_reason))
    return rows


def hidden_by(winner: Path) -> Reason:
    """Return the reason for a file that is passed over because `winner` loads in its place."""
    return Reason("hidden", f"{winner.name} loads instead")


def misplaced_files(view: DiskView, right_places: Mapping[Path, Path], scope: str) -> list[Source]:
    """Return a skipped row for each file that exists where the agent doesn't look.

    `right_places` maps each such path to the one where the agent would find the file.
    """
    rows = []
    for path, right_path in right_places.items():
        text = f"the agent doesn't look for it here, but it reads {view.describe(right_path)}"
        reason = Reason("wrong-place", text, right_path=right_path)
        rows += skipped_sources(view, [path], scope, kind="main", reason=reason)
    return rows


def misnamed_files(view: DiskView, folder: Path, names: Sequence[str], scope: str) -> list[Source]:
    """Return skipped rows for what a folder has under one of these names in the wrong case."""
    names_by_lower_case = {name.lower(): name for name in names}
    children = view.children(folder)
    listed_names = {child.name for child in children}
    rows = []
    for child in children:
        right_name = names_by_lower_case.get(child.name.lower())
        if not right_name or child.name in names:
            continue
        disk_ignores_case = right_name not in listed_names and view.exists(folder / right_name)
        if not disk_ignores_case:
            rows += _wrong_case_rows(view, child, right_name, scope)
    return rows


def _wrong_case_rows(view: DiskView, path: Path, right_name: str, scope: str) -> list[Source]:
    """Return a skipped row for a misnamed Markdown file, or for each one in a misnamed folder."""
    files: Iterable[Path] = [path]
    kind: Kind = "main"
    if view.kind(path) == "folder":
        files = view.walk(path)
        kind = "rule"
    markdown_files = [file for file in files if file.suffix.lower() in (".md", ".mdc")]
    text = f"the letter case differs: {path.name} should be {right_name}"
    reason = Reason("wrong-case", text, right_name=right_name)
    return skipped_sources(view, markdown_files, scope, kind, reason)


def drop_shadowed(
    view: DiskView, sources: Iterable[Source], others: Iterable[Source] = ()
) -> list[Source]:
    """Return the rows, less each skipped one whose file has another row that isn't skipped.

    That row, such as an import's, may be among `sources` or `others`. A row that reports a
    duplicate stays.
    """
    rows = list(sources)
    if all(row.state is not State.SKIPPED for row in rows):
        return rows
    every_row = (*rows, *others)
    files_in_use = {view.real(row.path) for row in every_row if row.state is not State.SKIPPED}
    kept_rows = []
    for row in rows:
        may_be_dropped = row.state is State.SKIPPED and row.reason.code != "duplicate"
        if may_be_dropped and view.real(row.path) in files_in_use:
            continue
        kept_rows.append(row)
    return kept_rows


def folders_between(path: Path, top: Path) -> Sequence[Path]:
    """Return the folders from the file's own up to, but not including, `top`.

    There are none for a file outside `top`.
    """
    folder_count = max(0, len(names_under(path, top)) - 1)  # The last name is the file's.
    return path.parents[: min(folder_count, _MAX_FOLDERS_BETWEEN)]
