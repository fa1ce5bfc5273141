"""Which agents a project is for, going by the files that it has."""

from pathlib import Path

from memtui.agents.api import AgentInfo
from memtui.agents.registry import AGENTS
from memtui.disk.view import DiskView

_CONTENT_FOLDERS = ("rules", "memory", "memories")


def find_agents_in_use(view: DiskView) -> list[str]:
    """Return the agents that have files in the start folder, the likeliest first.

    If none has, those count that have some in a folder above it, or else in one below.
    """
    for folder in (view.cwd, *view.cwd.parents):
        present = [info for info in AGENTS.values() if _is_present(info, view, folder)]
        if present:
            present.sort(key=lambda info: _rank(info, view, folder))
            return [info.name for info in present]
        if folder == view.repository or folder.parent == view.home:
            break
    if view.home.is_relative_to(view.cwd):
        return []  # The folders below are other projects.
    return _find_agents_below(view)


def _find_agents_below(view: DiskView) -> list[str]:
    """Return the agents that have files in subfolders, or else one that fits the shared files."""
    nested = view.nested_names()
    by_own_sign = [name for name, info in AGENTS.items() if not nested.isdisjoint(info.signs)]
    if by_own_sign:
        return by_own_sign
    for name, info in AGENTS.items():
        if info.fits_shared_files and info.fits_shared_files(view):
            return [name]
    return []


def _is_present(info: AgentInfo, view: DiskView, folder: Path) -> bool:
    """Whether an option, a file in the folder or the agent's own test shows it to be in use."""
    return any(view.exists(folder / sign) for sign in info.signs) or _is_detected(info, view)


def _is_detected(info: AgentInfo, view: DiskView) -> bool:
    """Whether an option or the agent's own test shows it to be in use."""
    for option in info.options:
        if option.is_sign and option.name in view.environment.options:
            return True
    return info.detect is not None and info.detect(view)


def _rank(info: AgentInfo, view: DiskView, folder: Path) -> int:
    """Return a sort key by which an agent with instructions comes before one with just settings."""
    if info.comes_first and info.comes_first(view):
        return 0
    if any(_holds_instructions(view, folder / sign) for sign in info.signs):
        return 1
    if _is_detected(info, view):
        return 1
    return 2


def _holds_instructions(view: DiskView, sign: Path) -> bool:
    """Whether a sign is there, and is more than a hidden folder with only settings in it."""
    if view.kind(sign) != "folder" or not sign.name.startswith("."):
        return view.exists(sign)
    return any(
        path.suffix == ".md" or path.name in _CONTENT_FOLDERS for path in view.children(sign)
    )
