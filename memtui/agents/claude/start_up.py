"""The instruction files that Claude Code loads at start-up, in order."""

from pathlib import Path
from typing import NamedTuple

from memtui.agents.claude import agents_md
from memtui.agents.claude.config import AGENTS_MD, FOLDER, LOCAL, MAIN, Config, is_variable_on
from memtui.agents.claude.loader import Loader
from memtui.agents.kit.loading.sources import drop_shadowed, misnamed_files, misplaced_files
from memtui.model import Reason, Source, State

_ADDED_FOLDERS_VARIABLE = "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD"
_IN_MAIN_CHECKOUT = Reason("main-checkout", "a worktree has its own copy of the project's files")


class StartUp(NamedTuple):
    """What start-up comes to, apart from auto memory."""

    sources: list[Source]
    why_agents_md_is_off: Reason | None  # It holds for nested folders too.


def load_start_up(config: Config) -> StartUp:
    """Load the managed files, the user's, each folder's from the top down, and added folders'."""
    loader = Loader(config)
    loader.load_main(config.managed_folder / MAIN, "managed")
    managed_text = _read_managed_text(config)
    if managed_text:
        loader.sources.append(managed_text)

    loader.load_main(config.user_folder / MAIN, "user")
    loader.load_user_rules()

    row_counts = {}  # How many rows there are once each folder has loaded.
    for folder in (*reversed(loader.cwd.parents), loader.cwd):
        _load_project_folder(loader, folder)
        row_counts[folder] = len(loader.sources)
    why_agents_md_is_off = agents_md.find_why_off(loader)
    _insert_agents_md(loader, row_counts, why_agents_md_is_off)

    _load_added_folders(loader)
    sources = drop_shadowed(config.view, loader.sources + _find_unread_files(config))
    sources = _drop_hidden_imports(sources)
    if config.instruction_files_mode == "managed-only":
        sources = _skip_all_but_managed(sources)
    return StartUp(sources, why_agents_md_is_off)


def _drop_hidden_imports(sources: list[Source]) -> list[Source]:
    """Return the rows, less a hidden file's if an import of it fails, which is the true cause."""
    imported = {row.path for row in sources if row.reason.code == "import-ignored"}
    return [row for row in sources if row.reason.code != "hidden" or row.path not in imported]


def _read_managed_text(config: Config) -> Source | None:
    """Return a row for the text of `claudeMd` in the managed settings, or None if none is sent."""
    if config.disabling_variable:
        return None
    text, file = config.settings.find("claudeMd")
    if not file or file not in config.managed_files:
        return None
    if not isinstance(text, str) or not text.strip():
        return None
    why_sent = "`claudeMd` in the managed settings loads at every start"
    reason = Reason("setting-text", why_sent, file, evidence="from the manual")
    source = Source(
        file,
        scope="managed",
        kind="record",
        state=State.LOADED,
        reason=reason,
        raw=text,
        name="claudeMd",
    )
    return source.with_spans((0, len(text)))


def _load_project_folder(loader: Loader, folder: Path) -> None:
    """Load one folder's main files, its rules and its local file.

    The home folder's `.claude` isn't a project's. A worktree takes only the local file from its
    main checkout.
    """
    view = loader.view
    is_home = folder == view.real(view.home)
    rules_folder = folder / FOLDER / "rules"
    mains = [folder / MAIN]
    if not is_home:
        mains.append(folder / FOLDER / MAIN)

    if _is_in_main_checkout_above_worktree(loader.config, folder):
        loader.skip(
            [*mains, *view.walk(rules_folder)],
            scope="project",
            kind="main",
            reason=_IN_MAIN_CHECKOUT,
        )
    else:
        for path in mains:
            loader.load_main(path, "project")
        if not is_home:
            loader.load_rules(rules_folder, scope="project", pattern_base=folder)
    loader.load_main(folder / LOCAL, "local")


def _is_in_main_checkout_above_worktree(config: Config, folder: Path) -> bool:
    """Whether the agent starts in a worktree, and this folder of the main checkout is above it."""
    if config.checkout == config.main_checkout:
        return False
    return folder.is_relative_to(config.main_checkout) and folder in config.checkout.parents


def _insert_agents_md(loader: Loader, row_counts: dict[Path, int], why_off: Reason | None) -> None:
    """Insert the rows for each folder's AGENTS.md right after that folder's other rows.

    `row_counts` says where each folder's rows end, before any are inserted.
    """
    inserted = 0
    for folder, row_count in row_counts.items():
        why_off_here = why_off
        if _is_in_main_checkout_above_worktree(loader.config, folder):
            why_off_here = _IN_MAIN_CHECKOUT
        rows = agents_md.load_folder(
            loader, folder, scope="project", why_off=why_off_here, earlier=loader.sources
        )
        position = row_count + inserted
        loader.sources[position:position] = rows
        inserted += len(rows)


def _load_added_folders(loader: Loader) -> None:
    """Load the files of each `--add-dir` folder. They are skipped unless a variable allows them.

    Their reasons say that this is known only from the manual.
    """
    first_added = len(loader.sources)
    for folder in loader.config.added_folders:
        loader.load_main(folder / MAIN, "added")
        loader.load_main(folder / FOLDER / MAIN, "added")
        loader.load_rules(folder / FOLDER / "rules", scope="added", pattern_base=folder)
        loader.load_main(folder / LOCAL, "added")

    are_allowed = is_variable_on(loader.config.settings, _ADDED_FOLDERS_VARIABLE)
    why_not = f"an added folder's files load only with {_ADDED_FOLDERS_VARIABLE}=1"
    for index in range(first_added, len(loader.sources)):
        row = loader.sources[index]
        if not are_allowed:
            row = row.skipped(Reason("added-folder-off", why_not, advice="Set that variable"))
        reason = row.reason._replace(evidence="from the manual")
        loader.sources[index] = row._replace(reason=reason)


def _find_unread_files(config: Config) -> list[Source]:
    """Return skipped rows for the files that would load, but for their name or their place."""
    view = config.view
    cwd = view.cwd
    user_folder = config.user_folder
    project_folder = cwd / FOLDER

    rows = misnamed_files(view, user_folder, (MAIN, "rules"), scope="user")
    rows += misnamed_files(view, cwd, (MAIN, LOCAL, AGENTS_MD, FOLDER), scope="project")
    rows += misnamed_files(view, project_folder, (MAIN, "rules"), scope="project")

    right_places = {}
    for path in view.children(project_folder / "rule"):
        right_places[path] = project_folder / "rules" / path.name
    right_places[project_folder / LOCAL] = cwd / LOCAL

    rows += misplaced_files(view, {user_folder / AGENTS_MD: user_folder / MAIN}, scope="user")
    rows += misplaced_files(view, right_places, scope="project")
    rows += misplaced_files(view, {user_folder / LOCAL: user_folder / MAIN}, scope="local")
    return rows


def _skip_all_but_managed(sources: list[Source]) -> list[Source]:
    """Return the rows with every one skipped that is sent at start-up and isn't managed."""
    text = "the user's settings have `instructionFiles: managed-only`"
    reason = Reason("excluded", text, advice="Remove that key from `pluginConfigs`")
    rows = []
    for source in sources:
        if source.is_sent and source.scope != "managed":
            source = source.skipped(reason)
        rows.append(source)
    return rows
