"""Keep a personal file out of the repository."""

import re
from pathlib import Path

from memtui.disk.batch import Batch
from memtui.text.splice import append_line

_GLOB_CHARACTER = r"[\\*?\[]"


def keep_out_of_git(batch: Batch, path: Path, only_here: bool = False) -> None:
    """Add a file to the .gitignore beside it, unless it is listed there already.

    Without `only_here`, git ignores the file's namesakes in subfolders too.
    """
    gitignore = path.parent / ".gitignore"
    text = batch.text(gitignore)
    escaped_name = re.sub(_GLOB_CHARACTER, r"\\\g<0>", path.name)
    anchored_name = "/" + escaped_name
    listed = {line.strip() for line in text.split("\n")}
    if escaped_name in listed or anchored_name in listed:
        return
    pattern = anchored_name if only_here else escaped_name
    batch.write(gitignore, append_line(text, pattern))
