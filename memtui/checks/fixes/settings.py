"""Fixes for an agent's settings."""

import json

from memtui.checks.finding import Fix
from memtui.checks.fixes.lines import edit_line
from memtui.disk.batch import Batch
from memtui.model import Reason


def correct_pattern(reason: Reason) -> Fix | None:
    """Return a fix that corrects a pattern in a JSON settings file, if the right one is known."""
    path = reason.path
    if not reason.right_pattern or not path:
        return None
    wrong = json.dumps(reason.pattern, ensure_ascii=False)
    right = json.dumps(reason.right_pattern, ensure_ascii=False)

    def correct(batch: Batch) -> None:
        edit_line(batch, path, reason.line, lambda line: line.replace(wrong, right))

    return Fix(f"Write {reason.right_pattern}", correct)
