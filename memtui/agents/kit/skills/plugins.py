"""The plugins that Claude Code or CodeBuddy has installed, which both record alike."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memtui.agents.kit.loading.settings import Settings, read_json
from memtui.disk.view import DiskView, normalize_path
from memtui.formats.settings import jsonc
from memtui.model import Reason


class Plugin(NamedTuple):
    """One plugin on this machine."""

    name: str
    folder: Path
    manifest: dict[str, Any]
    why_off: Reason | None = None

    def folders_for(self, key: str) -> list[Path]:
        """Return its folder for "skills" or "commands", and any more that its manifest names."""
        named = self.manifest.get(key)
        if not isinstance(named, list):
            named = [named]
        folders = [self.folder / key]
        for name in named:
            if isinstance(name, str):
                folders.append(normalize_path(self.folder / name))
        return [folder for folder in dict.fromkeys(folders) if folder.is_relative_to(self.folder)]


def list_plugins(
    view: DiskView, settings: Settings, user_folder: Path, manifest_folder: str
) -> Iterator[Plugin]:
    """Yield the plugins that are installed for the user or for this project, on or off."""
    installed = read_json(view, user_folder / "plugins" / "installed_plugins.json").get("plugins")
    if not isinstance(installed, dict):
        return
    for plugin_id, installations in installed.items():
        folder = _find_installation(view, installations)
        if not folder:
            continue
        name, _, _marketplace = plugin_id.partition("@")
        manifest = read_json(view, folder / manifest_folder / "plugin.json")
        is_enabled, file = settings.find("enabledPlugins", plugin_id)
        why_off = None
        if not is_enabled:
            why_off = Reason("disabled", f"the plugin {name} isn't enabled", file)
        yield Plugin(str(manifest.get("name") or name), folder, manifest, why_off)


def _find_installation(view: DiskView, installations: object) -> Path | None:
    """Return the folder of a plugin's first installation that isn't for another project."""
    if not isinstance(installations, list):
        installations = [installations]
    for installation in installations:
        folder = jsonc.lookup(installation, ["installPath"])
        project = jsonc.lookup(installation, ["projectPath"])
        is_for_here = not project or view.cwd.is_relative_to(view.path(str(project)))
        if isinstance(folder, str) and is_for_here:
            return view.path(folder)
    return None
