"""The paths that a text names in inline code. They are hints for a user, and no evidence."""

import re

from memtui.analysis import Analysis
from memtui.formats.markdown.structure import MAX_PARSED

_PATH_IN_CODE = r"`(?:\./)?([\w.-]+/[^`\s]*)`"
_PLAIN_FILE = r"[\w./-]+\.[A-Za-z]\w{0,7}"
_MAX_LISTED = 4


def _list_named_paths(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(_PATH_IN_CODE, text[:MAX_PARSED])))


def list_named_folders(analysis: Analysis, text: str) -> list[str]:
    """Return the first few of the project's folders that a text's paths lead into."""
    known_folders = analysis.files.folders if analysis.files else set()
    folders = []
    for path in _list_named_paths(text):
        folder = path
        while folder and folder not in known_folders:
            folder = folder.rpartition("/")[0]
        if folder and not folder.startswith(".") and folder not in folders:
            folders.append(folder)
    return folders[:_MAX_LISTED]


def list_absent_files(analysis: Analysis, text: str) -> dict[str, str]:
    """Return the first few named files that aren't there, each with any one file of that name."""
    files = analysis.files
    if not files:
        return {}
    absent: dict[str, str] = {}
    for path in _list_named_paths(text):
        if len(absent) == _MAX_LISTED:
            break
        starts_here = path.partition("/")[0] in files.folders
        if not starts_here or not re.fullmatch(_PLAIN_FILE, path):
            continue
        if analysis.view.exists(analysis.view.cwd / path):
            continue
        name = path.rpartition("/")[2]
        folders = files.find_folders_with([name])
        absent[path] = f"{folders[0]}/{name}".lstrip("/") if len(folders) == 1 else ""
    return absent
