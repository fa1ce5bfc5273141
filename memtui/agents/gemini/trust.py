"""Whether Gemini trusts the start folder. In one that it doesn't, no project file loads."""

from pathlib import Path
from typing import Any, NamedTuple

from memtui.agents.gemini.variables import Variables
from memtui.agents.kit.loading.settings import Settings
from memtui.disk.view import DiskView
from memtui.formats.settings import jsonc
from memtui.model import Reason, Source

TRUST_VARIABLE = "GEMINI_CLI_TRUST_WORKSPACE"
_LEVELS = ("TRUST_FOLDER", "TRUST_PARENT", "DO_NOT_TRUST")


class Trust(NamedTuple):
    """What decides about the start folder."""

    why_not: Reason | None = None
    faults: tuple[Source, ...] = ()  # The row of a faulty trust file, which stops Gemini.


def find_trust(
    view: DiskView, user_folder: Path, settings: Settings, variables: Variables
) -> Trust:
    """Ask the variable, then the settings, and then the file of trusted folders."""
    forced = variables.get(TRUST_VARIABLE)
    if forced == "false":
        text = f"{variables.describe(TRUST_VARIABLE)} is false"
        return Trust(Reason("untrusted", text, advice="Unset the variable"))
    checks_trust, _ = settings.find("security", "folderTrust", "enabled")
    if forced == "true" or checks_trust is False:
        return Trust()

    usual_file = user_folder / "trustedFolders.json"
    file = view.folder_from_variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH", usual_file)
    trust_file = Settings(view, {"user": file}, _parse_levels)
    why_not = _find_why_not_listed(view, file, trust_file.layers.get(file, {}))
    return Trust(why_not, tuple(trust_file.ignored))


def _parse_levels(data: bytes) -> dict[str, Any]:
    """Parse the level of trust in each folder. Raises `ValueError` for what stops Gemini."""
    text = data.decode("utf-8", "replace")
    levels = jsonc.loads(jsonc.blank_comments(text), comments=False)
    for folder, level in levels.items():
        if level not in _LEVELS:
            raise jsonc.WrongValue([folder], f"must be one of {', '.join(_LEVELS)}")
    return levels


def _find_why_not_listed(view: DiskView, file: Path, levels: dict[str, Any]) -> Reason | None:
    """Return why the trust file doesn't trust the start folder. The longest path decides."""
    advice = f"Trust it when Gemini asks, or give it TRUST_FOLDER in {view.describe(file)}"
    for name in sorted(levels, key=len, reverse=True):
        folder = view.real(view.path(name))
        if levels[name] == "TRUST_PARENT":
            folder = folder.parent
        if not view.cwd.is_relative_to(folder):
            continue
        if levels[name] == "DO_NOT_TRUST":
            return Reason("untrusted", f"{file.name} distrusts {name}", advice=advice)
        return None
    return Reason("untrusted", "you haven't trusted this folder in Gemini yet", advice=advice)
