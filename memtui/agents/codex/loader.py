"""The instructions that Codex loads at start-up. Nothing loads later."""

from pathlib import Path

from memtui.agents.codex.config import FOLDER, HOME_VARIABLE, Config, bears_on_loading
from memtui.agents.kit.loading.sources import (
    fatal_fault_row,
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
    """Return rows for the base prompt and the developer's instructions, if they are set."""
    rows = []
    keys = ["instructions", "developer_instructions"]
    base_prompt = _find_base_prompt_file(config)
    if base_prompt:
        rows.append(read_whole(config.view, base_prompt, scope="base prompt", kind="main"))
        keys.remove("instructions")
    for key in keys:
        text, settings_file = config.settings.find(key)
        if settings_file and text:
            rows.append(setting_text_row(text, key, settings_file, scope="config"))
    return rows


def _find_base_prompt_file(config: Config) -> Path | None:
    name, settings_file = config.settings.find("model_instructions_file")
    if not settings_file:
        return None
    if name.startswith("~/"):
        return config.view.path(name)
    return normalize_path(settings_file.parent / name)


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


def note_if_sent_twice(user_row: Source, project_rows: list[Source]) -> Source:
    """Return a row of the user's, marked if Codex's home is a project folder that sends it too."""
    if not any(row.path == user_row.path for row in project_rows):
        return user_row
    user_row = user_row._replace(key="user")  # It must differ from the project's row.
    if not any(row.is_sent and row.path == user_row.path for row in project_rows):
        return user_row
    text = "it is both your own file and a project file, so it is sent twice"
    advice = f"Point {HOME_VARIABLE} at a folder outside the project, or start Codex elsewhere"
    return user_row.with_notes([Reason("sent-twice", text, advice=advice)])


def read_project_files(config: Config) -> list[Source]:
    """Return the rows of each folder from the root down, before trust and the size limit count."""
    names = list_file_names(config)
    rows = []
    for folder in config.project_folders:
        paths = [folder / name for name in names]
        rows += _read_first_file(config.view, paths)
        for path in paths:
            if config.view.kind(path) == "broken":
                rows.append(read_whole(config.view, path, scope="project", kind="main"))
    return rows


def list_file_names(config: Config) -> list[str]:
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
    if config.distrusted_folder:
        text = f"{config.view.describe(config.user_file)} marks this project untrusted"
        return Reason("untrusted", text, advice=_advise_trust(config, config.distrusted_folder))
    for row in rows:
        if row.reason.code == "broken-link" and config.view.is_link_loop(row.path):
            text = f"{row.path} is a loop of links, which drops every project file"
            return Reason("excluded", text)
    return None


def _advise_trust(config: Config, folder: Path) -> str:
    """Say how to make Codex trust a folder."""
    file = config.view.describe(config.user_file)
    return f'Set `trust_level = "trusted"` under `[projects."{folder}"]` in {file}'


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
    advice = "Raise `project_doc_max_bytes` in config.toml, or shorten the files"
    if bytes_left == 0:
        code = "over-limit" if budget else "excluded"  # A budget of 0 turns the files off.
        text = f"{cause}, and none are left for it"
        return row.skipped(Reason(code, text, row.path, manual=_MANUAL_ON_LIMIT, advice=advice))

    sent = data[:bytes_left].decode("utf-8", "replace")
    text = f"{cause}, so only its first {bytes_left:,} of {len(data):,} are sent"
    last_line = line_at(sent, len(sent))
    reason = Reason("file-cut", text, row.path, last_line, manual=_MANUAL_ON_LIMIT, advice=advice)
    return row._replace(state=State.CUT, reason=reason, text=sent, kept=((0, len(sent)),))


def find_unread_files(config: Config) -> list[Source]:
    """Return skipped rows for files with a wrong name or place, and for untrusted settings."""
    view = config.view
    rows = misnamed_files(view, view.cwd, (MAIN, OVERRIDE), scope="project")
    rows += misplaced_files(view, {view.cwd / FOLDER / MAIN: view.cwd / MAIN}, scope="project")
    text = "a project's config counts only once you trust the folder"
    untrusted = Reason("untrusted", text, advice=_advise_trust(config, config.root))
    files = [file for file in config.untrusted_files if bears_on_loading(view.read(file).text)]
    rows += skipped_sources(view, files, scope="project", kind="record", reason=untrusted)
    return rows


def find_fatal_faults(config: Config) -> list[Source]:
    """Return a row for each fault that stops Codex: bad settings, no home or no base prompt."""
    view = config.view
    faults = list(config.settings.ignored)
    written_home = view.env.get(HOME_VARIABLE)
    if written_home and view.kind(config.home) != "folder":
        cause = f"{HOME_VARIABLE} names no folder: it is {written_home}"
        if written_home.startswith("~"):
            cause += ", and Codex doesn't expand ~"
        advice = "Set it to a folder's full path, or unset it"
        faults.append(fatal_fault_row(view, config.home, cause, advice))

    base_prompt = _find_base_prompt_file(config)
    _, file = config.settings.find("model_instructions_file")
    if file and base_prompt and not view.read(base_prompt).data.strip():
        name = view.describe(base_prompt)
        cause = f"`model_instructions_file` names {name}, which is missing or blank"
        faults.append(fatal_fault_row(view, file, cause, "Correct the path, or remove the key"))
    return faults
