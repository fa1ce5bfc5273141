"""The folders in which Claude Code finds skills and commands, in the order of its list."""

from collections.abc import Iterator
from pathlib import Path

from memtui.agents.claude.config import FOLDER, Config
from memtui.agents.kit.loading.settings import read_json
from memtui.agents.kit.skills.loader import SkillFolder
from memtui.agents.kit.skills.plugins import Plugin, list_plugins

_MANIFEST_FOLDER = ".claude-plugin"


def list_skill_folders(config: Config) -> Iterator[SkillFolder]:
    """Yield the folders of skills, then those of commands, and then each plugin's."""
    yield SkillFolder(config.managed_folder / FOLDER / "skills", "managed")
    yield SkillFolder(config.user_folder / "skills", "user")
    for folder in _list_project_folders(config, "skills"):
        yield SkillFolder(folder, "project")
    for folder in config.added_folders:
        yield SkillFolder(folder / FOLDER / "skills", "added")

    yield SkillFolder(config.user_folder / "commands", "user", holds_commands=True)
    for folder in _list_project_folders(config, "commands"):
        yield SkillFolder(folder, "project", holds_commands=True)

    plugins = list(_list_plugins(config))
    for key in ("commands", "skills"):
        for plugin in plugins:
            for folder in plugin.folders_for(key):
                yield SkillFolder(folder, "plugin", plugin.why_off, plugin.name, key == "commands")


def _list_project_folders(config: Config, name: str) -> list[Path]:
    """Return `.claude/NAME` of each folder from the start folder up to the git root, or to home.

    A worktree that has no such folder uses the main checkout's.
    """
    view = config.view
    folders = []
    for folder in (view.cwd, *view.cwd.parents):
        if folder == view.real(view.home):
            break
        folders.append(folder / FOLDER / name)
        if view.exists(folder / ".git"):
            break
    is_worktree = config.checkout != config.main_checkout
    if is_worktree and not view.exists(config.checkout / FOLDER / name):
        folders.append(config.main_checkout / FOLDER / name)
    return folders


def _list_plugins(config: Config) -> Iterator[Plugin]:
    """Yield the installed plugins, and each of the user's skills folders that has a manifest."""
    view = config.view
    yield from list_plugins(view, config.settings, config.user_folder, _MANIFEST_FOLDER)
    for folder in view.children(config.user_folder / "skills"):
        name = read_json(view, folder / _MANIFEST_FOLDER / "plugin.json").get("name")
        if name:
            yield Plugin(str(name), folder, manifest={})
