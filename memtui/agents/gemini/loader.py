"""The files that Gemini loads at start-up, and how it reads each one."""

from collections.abc import Iterable
from pathlib import Path

from memtui.agents.gemini.config import FOLDER, MAIN, Config
from memtui.agents.gemini.extensions import find_extension_files
from memtui.agents.gemini.imports import Expander
from memtui.agents.kit.loading.in_place import with_repeats_noted
from memtui.agents.kit.loading.sources import (
    misnamed_files,
    misplaced_files,
    read_whole,
    skipped_sources,
)
from memtui.disk.view import DiskView, normalize_path
from memtui.model import Kind, Reason, Source, State
from memtui.text.lines import trimmed_span

INDEX = "MEMORY.md"
AGENTS_MD = "AGENTS.md"


def load_base_prompt(view: DiskView) -> Source | None:
    """Return the row for the file that GEMINI_SYSTEM_MD makes the base prompt, if there is one."""
    value = view.env.get("GEMINI_SYSTEM_MD", "")
    if value.lower() in ("", "0", "false"):
        return None
    if value.lower() in ("1", "true"):
        value = f"{FOLDER}/system.md"
    return read_whole(view, view.path(value), scope="base prompt", kind="main")


def load_start_up_files(config: Config) -> list[Source]:
    """Return the rows for the user's, the memory's, the extensions' and the project's files.

    Those of a disabled extension, or of a project that isn't trusted, are skipped and come last.
    """
    view = config.view
    enabled_files = []
    disabled_files = []
    for path, is_enabled in find_extension_files(config).items():
        if not is_enabled:
            disabled_files.append(path)
        elif view.is_file(path):
            enabled_files.append(path)
    project_files = find_files(config, _list_project_folders(config))

    paths_by_scope = {
        "user": find_files(config, [config.user_folder]),
        "auto": _find_memory_files(config),
        "extension": enabled_files,
    }
    if not config.why_untrusted:
        paths_by_scope["project"] = project_files
    rows = with_repeats_noted(view, _load_each_once(config, paths_by_scope))

    disabled = Reason("disabled", "its extension is off here")
    rows += skipped_sources(view, disabled_files, scope="extension", kind="main", reason=disabled)
    if config.why_untrusted:
        rows += skip_as_untrusted(config, project_files, scope="project")
    return rows


def _list_project_folders(config: Config) -> list[Path]:
    """Return the folders from the project's root down to each workspace folder, each once."""
    folders = []
    for workspace_folder in config.workspace:
        root = config.find_root(workspace_folder)
        for folder in (*reversed(workspace_folder.parents), workspace_folder):
            if folder.is_relative_to(root) and folder != config.user_folder:
                folders.append(folder)
    return list(dict.fromkeys(folders))


def _find_memory_files(config: Config) -> list[Path]:
    """Return the private memory's index or, if it has none, its folder's instruction files."""
    index = config.memory_folder / INDEX
    if config.view.is_file(index):
        return [index]
    return find_files(config, [config.memory_folder])


def find_files(config: Config, folders: Iterable[Path]) -> list[Path]:
    """Return the instruction files in these folders, broken links included."""
    paths = []
    for folder in folders:
        for name in config.file_names:
            path = normalize_path(folder / name)
            if config.view.kind(path) in ("file", "broken"):
                paths.append(path)
    return paths


def _load_each_once(config: Config, paths_by_scope: dict[str, list[Path]]) -> list[Source]:
    """Load the files of each scope in turn. A file with several names loads under the first."""
    view = config.view
    index = config.memory_folder / INDEX
    duplicate = Reason("duplicate", "the same file loads under another name")
    first_names: dict[Path, Path] = {}  # By each file's real path.
    rows = []
    for scope, paths in paths_by_scope.items():
        originals = []
        repeats = []
        for path in paths:
            first_name = first_names.setdefault(view.real(path), path)
            if path == first_name:
                originals.append(path)
            else:
                repeats.append(path)
        if scope in ("extension", "project"):
            # As plain text, Apps/GEMINI.md sorts before its own parent's GEMINI.md.
            originals.sort(key=str)
        for path in originals:
            kind: Kind = "index" if path == index else "main"
            rows += load_file(config, path, scope, kind)
        rows += skipped_sources(view, repeats, scope, kind="main", reason=duplicate)
    return rows


def load_file(config: Config, path: Path, scope: str, kind: Kind) -> list[Source]:
    """Return a file's row, whose text has its imports expanded, and then a row for each import."""
    view = config.view
    row = read_whole(view, path, scope, kind)._replace(identity=view.real(path))
    if not row.is_sent:
        return [row]
    if not row.raw.strip():
        return [row.skipped(Reason("empty", "it is blank", path))]

    expander = Expander(view, config.find_root(path.parent))
    if config.has_flat_imports and scope != "nested":
        text = expander.expand_flat(row)
    else:
        text = expander.expand_in_place(row)
    row = row.with_spans(trimmed_span(row.raw))._replace(text=text.strip())
    return [row, *expander.import_rows]


def skip_as_untrusted(config: Config, paths: Iterable[Path], scope: str) -> list[Source]:
    """Return skipped rows for project files that don't load because the folder isn't trusted."""
    reason = Reason("untrusted", f"{config.why_untrusted}, so no project file loads")
    return skipped_sources(config.view, paths, scope, kind="main", reason=reason)


def find_unread_files(config: Config) -> list[Source]:
    """Return skipped rows for the start folder's files whose name or place Gemini passes over."""
    view = config.view
    cwd = config.cwd
    rows = misnamed_files(view, cwd, config.file_names, scope="project")
    if cwd / FOLDER != config.user_folder:
        rows += misplaced_files(view, {cwd / FOLDER / MAIN: cwd / MAIN}, scope="project")
    if AGENTS_MD not in config.file_names:
        reason = Reason("other-agent", "it loads only if `context.fileName` names it")
        rows += skipped_sources(
            view, [cwd / AGENTS_MD], scope="project", kind="record", reason=reason
        )
    return rows


def find_fatal_faults(config: Config) -> list[Source]:
    """Return a row for each fault that stops Gemini: bad settings, or a missing included folder."""
    faults = list(config.settings.ignored)
    _, file = config.settings.find("context", "includeDirectories")
    if not file:
        return faults
    for folder in config.workspace:
        if config.view.exists(folder):
            continue
        cause = f"`includeDirectories` names {folder}, which is gone"
        manual = "a missing folder is skipped"
        reason = Reason("agent-stops", cause, file, manual=manual, settings_fault=cause)
        raw = config.view.read(file).text
        faults.append(
            Source(
                file, scope="settings", kind="record", state=State.SKIPPED, reason=reason, raw=raw
            )
        )
    return faults
