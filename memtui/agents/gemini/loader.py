"""The files that Gemini loads at start-up, and how it reads each one."""

from collections.abc import Iterable
from pathlib import Path

from memtui.agents.gemini.config import FOLDER, MAIN, Config
from memtui.agents.gemini.extensions import find_extension_files
from memtui.agents.gemini.ignoring import find_idle_line
from memtui.agents.gemini.imports import Expander
from memtui.agents.kit.loading.in_place import with_repeats_noted
from memtui.agents.kit.loading.sources import (
    fatal_fault_row,
    misnamed_files,
    misplaced_files,
    read_whole,
    skipped_sources,
)
from memtui.disk.view import normalize_path
from memtui.model import Kind, Reason, Source
from memtui.text.lines import trimmed_span

INDEX = "MEMORY.md"
AGENTS_MD = "AGENTS.md"

_BASE_PROMPT_VARIABLE = "GEMINI_SYSTEM_MD"


def find_base_prompt(config: Config) -> Path | None:
    """Return the file that GEMINI_SYSTEM_MD makes the base prompt, if it names one."""
    value = config.variables.get(_BASE_PROMPT_VARIABLE) or ""
    if value.lower() in ("", "0", "false"):
        return None
    if value.lower() in ("1", "true"):
        value = f"{FOLDER}/system.md"
    return config.view.path(value)


def load_base_prompt(config: Config) -> list[Source]:
    """Return the row for the base prompt's file, or for a system.md that no variable turns on."""
    view = config.view
    path = find_base_prompt(config)
    if path:
        return [read_whole(view, path, "base prompt", "main")] if view.exists(path) else []
    text = f"it replaces the base prompt only with {_BASE_PROMPT_VARIABLE}=1"
    reason = Reason("inactive", text, advice="Set that variable, as in .gemini/.env")
    return skipped_sources(view, [config.cwd / FOLDER / "system.md"], "project", "record", reason)


def load_start_up_files(config: Config) -> list[Source]:
    """Return the rows for the user's, the memory's, the extensions' and the project's files.

    Those of a disabled extension, or of a project that isn't trusted, are skipped and come last.
    """
    view = config.view
    enabled_files = []
    disabled_rows = []
    for path, why_off in find_extension_files(config).items():
        if why_off:
            disabled_rows += skipped_sources(view, [path], "extension", "main", why_off)
        elif view.is_file(path):
            enabled_files.append(path)
    project_files = find_files(config, _list_project_folders(config))

    paths_by_scope = {
        "user": find_files(config, [config.user_folder]),
        "auto": _find_memory_files(config),
        "extension": enabled_files,
    }
    if not config.trust.why_not:
        paths_by_scope["project"] = project_files
    rows = with_repeats_noted(view, _load_each_once(config, paths_by_scope))

    rows += disabled_rows
    if config.trust.why_not:
        rows += skipped_sources(view, project_files, "project", "main", config.trust.why_not)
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
    row = row.with_notes([*expander.notes, *find_idle_line(config, path)])
    return [row, *expander.import_rows]


def find_unread_files(config: Config) -> list[Source]:
    """Return skipped rows for the start folder's files whose name or place Gemini passes over."""
    view = config.view
    cwd = config.cwd
    rows = config.refused_files + misnamed_files(view, cwd, config.file_names, scope="project")
    if cwd / FOLDER != config.user_folder:
        rows += misplaced_files(view, {cwd / FOLDER / MAIN: cwd / MAIN}, scope="project")
    if AGENTS_MD not in config.file_names:
        text = "it loads only if `context.fileName` names it"
        reason = Reason("other-agent", text, advice="`memtui init --share` sets that")
        rows += skipped_sources(
            view, [cwd / AGENTS_MD], scope="project", kind="record", reason=reason
        )
    return rows


def find_fatal_faults(config: Config) -> list[Source]:
    """Return a row for each fault that stops Gemini: a bad file, or a missing folder or prompt."""
    view = config.view
    faults = [*config.settings.ignored, *config.trust.faults]
    for folder in config.added_folders:
        if view.exists(folder.path):
            continue
        cause = f"{folder.added_by} names {folder.path}, which is gone"
        row = fatal_fault_row(view, folder.file or folder.path, cause, "Correct it, or remove it")
        reason = row.reason._replace(manual="a missing folder is skipped")
        faults.append(row._replace(reason=reason))

    base_prompt = find_base_prompt(config)
    if base_prompt and not view.exists(base_prompt):
        variable = config.variables.describe(_BASE_PROMPT_VARIABLE)
        cause = f"{variable} asks for {view.describe(base_prompt)}, which doesn't exist"
        advice = "Make that file, or unset the variable"
        faults.append(fatal_fault_row(view, base_prompt, cause, advice))
    return faults
