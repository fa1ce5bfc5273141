"""The ignore files by which Gemini refuses to read a path."""

from pathlib import Path

from memtui.agents.gemini.config import Config, as_strings
from memtui.agents.kit.loading.ignore_files import (
    IgnoreFile,
    IgnoringLine,
    explain_idle_line,
    find_ignoring_line,
)
from memtui.model import Reason

_OWN_FILE = ".geminiignore"


def find_refusing_line(config: Config, path: Path) -> IgnoringLine | None:
    """Return the line of an ignore file that keeps Gemini from reading a path, if one does."""
    files = _list_own_files(config) + _list_git_files(config, path)
    return find_ignoring_line(config.view, files, path, ignores_case=True)


def find_idle_line(config: Config, path: Path) -> list[Reason]:
    """Return a note if Gemini's own ignore files name an instruction file, which loads anyway."""
    line = find_ignoring_line(config.view, _list_own_files(config), path, ignores_case=True)
    return explain_idle_line(line, path, advice="To keep it out, rename the file")


def _list_own_files(config: Config) -> list[IgnoreFile]:
    """Return the files that the settings name, the last first, and then `.geminiignore`."""
    custom, _ = config.settings.find("context", "fileFiltering", "customIgnoreFilePaths")
    names = as_strings(custom)[::-1]
    if _is_filter_on(config, "respectGeminiIgnore"):
        names.append(_OWN_FILE)
    return [IgnoreFile(config.cwd / name, config.cwd) for name in names]


def _list_git_files(config: Config, path: Path) -> list[IgnoreFile]:
    """Return git's files from the nearest up to the start folder. Those above it don't count."""
    view = config.view
    if not view.exists(view.repository / ".git") or not _is_filter_on(config, "respectGitIgnore"):
        return []
    files = []
    for folder in path.parents:
        if folder.is_relative_to(view.cwd):
            files.append(IgnoreFile(folder / ".gitignore", folder))
    files.append(IgnoreFile(view.cwd / ".git" / "info" / "exclude", view.cwd))
    return files


def _is_filter_on(config: Config, key: str) -> bool:
    """Whether a setting under `context.fileFiltering` is on, as each is by default."""
    value, _ = config.settings.find("context", "fileFiltering", key)
    return value is not False
