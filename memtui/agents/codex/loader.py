"""The instructions that Codex loads at start-up. Nothing loads later."""

from pathlib import Path

from memtui.agents.codex.config import FOLDER, Config
from memtui.agents.kit.loading.sources import (
    hidden_by,
    misnamed_files,
    misplaced_files,
    read_whole,
    setting_text_row,
    skipped_sources,
)
from memtui.disk.view import DiskView, normalize_path
from memtui.model import Reason, Source, State
from memtui.text.lines import line_at, trimmed_span

MAIN = "AGENTS.md"
OVERRIDE = "AGENTS.override.md"

_MANUAL_ON_LIMIT = "the limit is for each file"


def load_from_settings(config: Config) -> list[Source]:
    """Return rows for the base prompt's file and the developer's instructions, if they are set."""
    view = config.view
    rows = []

    name, settings_file = config.settings.find("model_instructions_file")
    if settings_file:
        path = normalize_path(settings_file.parent / name)
        if name.startswith("~/"):
            path = view.path(name)
        rows.append(read_whole(view, path, scope="base prompt", kind="main"))

    text, settings_file = config.settings.find("developer_instructions")
    if settings_file and text:
        rows.append(setting_text_row(text, "developer_instructions", settings_file, scope="config"))
    return rows


def load_user_files(config: Config) -> list[Source]:
    """Return rows for the user's override and main file. The first that isn't blank loads."""
    rows = []
    loaded_path = None
    for name in (OVERRIDE, MAIN):
        path = config.home / name
        if not config.view.is_file(path):
            continue
        row = read_whole(config.view, path, scope="user", kind="main")
        if loaded_path:
            rows.append(row.skipped(hidden_by(loaded_path)))
        elif not row.raw.strip():
            rows.append(row.skipped(Reason("empty", "it is blank")))
        else:
            loaded_path = path
            rows.append(row.with_spans(trimmed_span(row.raw, space=None)))
    return rows


def read_project_files(config: Config) -> list[Source]:
    """Return the rows of each folder from the root down, before trust and the size limit count."""
    names = _list_file_names(config)
    rows = []
    for folder in config.project_folders:
        paths = [folder / name for name in names]
        rows += _read_first_file(config.view, paths)
        for path in paths:
            if config.view.kind(path) == "broken":
                rows.append(read_whole(config.view, path, scope="project", kind="main"))
    return rows


def _list_file_names(config: Config) -> list[str]:
    """Return the names that Codex looks for in a project folder, in order of preference."""
    names = [OVERRIDE, MAIN]
    fallbacks, _ = config.settings.find("project_doc_fallback_filenames")
    for fallback in fallbacks or ():
        name = fallback.strip()
        if name and "/" not in name:
            names.append(name)
    return list(dict.fromkeys(names))


def _read_first_file(view: DiskView, paths: list[Path]) -> list[Source]:
    """Return a row for the first of these files that exists, and skipped rows for the others.

    A blank first file sends nothing, and still hides the others.
    """
    files = [path for path in paths if view.is_file(path)]
    if not files:
        return []
    first, *others = files
    row = read_whole(view, first, scope="project", kind="main")
    why_hidden = hidden_by(first)

    is_blank = row.is_sent and not row.raw.strip()
    if is_blank and others:
        text = f"it is blank, and still hides {others[0].name}"
        row = row.skipped(Reason("empty-override", text, first, manual="empty files are skipped"))
        why_hidden = Reason("excluded", f"the blank {first.name} hides it")
    elif is_blank:
        row = row.skipped(Reason("empty", "it is blank", first))
    return [row, *skipped_sources(view, others, scope="project", kind="main", reason=why_hidden)]


def limit_project_files(config: Config, rows: list[Source]) -> list[Source]:
    """Return the project's rows, cut to the size limit, or all skipped if Codex sends none."""
    why_dropped = _find_why_all_dropped(config, rows)
    if not why_dropped:
        return _cut_to_budget(config.view, rows, config.max_project_bytes)
    dropped = []
    for row in rows:
        if row.is_sent:
            row = row.skipped(why_dropped)
        dropped.append(row)
    return dropped


def _find_why_all_dropped(config: Config, rows: list[Source]) -> Reason | None:
    """Return why Codex sends none of the project's files, or None if nothing stops it."""
    if config.is_distrusted:
        return Reason("untrusted", f"{config.user_file} marks this project untrusted")
    for row in rows:
        if row.reason.code == "broken-link" and config.view.is_link_loop(row.path):
            text = f"{row.path} is a loop of links, which drops every project file"
            return Reason("excluded", text)
    return None


def _cut_to_budget(view: DiskView, rows: list[Source], budget: int) -> list[Source]:
    """Cut or skip the files that don't fit in one shared budget of bytes.

    It is spent from the root down, so the nearest file suffers most.
    """
    bytes_left = budget
    result = []
    for row in rows:
        if row.is_sent:
            data = view.read(row.path).data
            if len(data) > bytes_left:
                row = _cut_file(row, data, bytes_left, budget)
            bytes_left = max(0, bytes_left - len(data))
        result.append(row)
    return result


def _cut_file(row: Source, data: bytes, bytes_left: int, budget: int) -> Source:
    """Return a row that sends only the file's first `bytes_left` bytes, or is skipped if none."""
    cause = f"all project files share {budget:,} bytes"
    if bytes_left == 0:
        code = "over-limit" if budget else "excluded"  # A budget of 0 turns the files off.
        text = f"{cause}, and none are left for it"
        return row.skipped(Reason(code, text, row.path, manual=_MANUAL_ON_LIMIT))

    sent = data[:bytes_left].decode("utf-8", "replace")
    text = f"{cause}, so only its first {bytes_left:,} of {len(data):,} are sent"
    last_line = line_at(sent, len(sent))
    reason = Reason("file-cut", text, row.path, last_line, manual=_MANUAL_ON_LIMIT)
    return row._replace(state=State.CUT, reason=reason, text=sent, kept=((0, len(sent)),))


def find_unread_files(config: Config) -> list[Source]:
    """Return skipped rows for files with a wrong name or place, and for untrusted settings."""
    view = config.view
    rows = misnamed_files(view, view.cwd, (MAIN, OVERRIDE), scope="project")
    rows += misplaced_files(view, {view.cwd / FOLDER / MAIN: view.cwd / MAIN}, scope="project")
    untrusted = Reason("untrusted", "a project's config counts only once you trust the folder")
    rows += skipped_sources(
        view, config.untrusted_files, scope="project", kind="record", reason=untrusted
    )
    return rows


def find_fatal_faults(config: Config) -> list[Source]:
    """Return a row for each fault that stops Codex from starting: bad settings, or no home."""
    faults = list(config.settings.ignored)
    if config.view.env.get("CODEX_HOME") and not config.view.exists(config.home):
        cause = "CODEX_HOME names no folder"
        reason = Reason("agent-stops", cause, settings_fault=cause)
        faults.append(
            Source(config.home, scope="user", kind="record", state=State.SKIPPED, reason=reason)
        )
    return faults
