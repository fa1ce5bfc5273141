"""AGENTS.md, which a plugin of Claude Code loads in a pass of its own, where no CLAUDE.md does."""

from pathlib import Path

from memtui.agents.claude.config import AGENTS_MD, FOLDER
from memtui.agents.claude.loader import Loader
from memtui.agents.kit.loading.sources import hidden_by, skipped_sources
from memtui.disk.view import DiskView
from memtui.model import Reason, Source

_DUPLICATE = Reason("duplicate", "the same text has already loaded")
_HOW_TO_LOAD_BOTH = "Import it from there, or set `instructionFiles` to claude-md-and-agents-md"


def find_why_off(loader: Loader) -> Reason | None:
    """Return why AGENTS.md isn't read after this pass, or None if it is read.

    Either a setting turns it off, or the pass has loaded one of the project's CLAUDE files.
    """
    mode = loader.config.instruction_files_mode
    if mode in ("claude-md", "managed-only"):
        text = f"the user's settings have `instructionFiles: {mode}`"
        return Reason("excluded", text, advice="Remove that key from `pluginConfigs`")
    if loader.config.is_agents_md_plugin_off:
        text = "`enabledPlugins` turns the AGENTS.md plugin off"
        return Reason("excluded", text, advice="Remove its entry there")
    if mode == "claude-md-and-agents-md":
        return None
    for source in loader.sources:
        is_project_main = source.kind == "main" and source.scope in ("project", "local", "nested")
        if is_project_main and (source.text or loader.was_imported(source.path)):
            return hidden_by(source.path)._replace(advice=_HOW_TO_LOAD_BOTH)
    return None


def load_folder(
    main_pass: Loader, folder: Path, scope: str, why_off: Reason | None, earlier: list[Source]
) -> list[Source]:
    """Return the rows for a folder's AGENTS.md files and their imports, all skipped if `why_off`.

    A file that repeats what the `earlier` rows have sent is skipped too.
    """
    view = main_pass.view
    paths = [folder / AGENTS_MD, folder / FOLDER / AGENTS_MD]
    if why_off:
        return skipped_sources(view, paths, scope, kind="main", reason=why_off)
    own_pass = Loader(main_pass.config, main_pass.nested_folder)
    for path in paths:
        own_pass.load_main(path, scope)
    if not own_pass.sources:
        return []
    return _skip_repeats(view, own_pass.sources, earlier)


def _skip_repeats(view: DiskView, sources: list[Source], earlier: list[Source]) -> list[Source]:
    """Return these rows with those skipped that repeat an earlier one.

    A row is a repeat if its text was sent before. A nested file's import goes by its path instead.
    """
    sent_texts = {source.text for source in earlier if source.is_sent}
    sent_paths = _find_sent_paths(view, earlier)
    rows = []
    for source in sources:
        if source.scope == "nested" and source.importer:
            is_repeat = source.path in sent_paths
        else:
            is_repeat = source.text in sent_texts
        if source.text and is_repeat:
            rows.append(source.skipped(_DUPLICATE))
        else:
            rows.append(source)
        sent_texts.add(source.text)
    return rows


def _find_sent_paths(view: DiskView, sources: list[Source]) -> set[Path]:
    """Return the paths of the rows that were sent, or that `_skip_repeats` skipped.

    For an AGENTS.md, that is its real path.
    """
    paths = set()
    for source in sources:
        if not source.is_sent and source.reason is not _DUPLICATE:
            continue
        if source.path.name == AGENTS_MD:
            paths.add(view.real(source.path))
        else:
            paths.add(source.path)
    return paths
