"""Fixes for an agent's settings."""

import json
from pathlib import Path

from memtui.checks.finding import Fix
from memtui.checks.fixes.lines import edit_line
from memtui.disk.batch import Batch
from memtui.formats.settings import toml
from memtui.model import Reason, Refused


def fix_setting(reason: Reason) -> Fix | None:
    """Return the fix for a fault in a settings file, if the reason says what would be right."""
    if reason.false_setting and reason.path:
        return _set_to_false(reason.path, reason.false_setting)
    return _correct_pattern(reason)


def _set_to_false(path: Path, keys: tuple[str, ...]) -> Fix:
    def set_value(batch: Batch) -> None:
        try:
            batch.rewrite(path, lambda text: toml.set_value(text, keys, False))
        except ValueError as error:
            raise Refused(f"{path}: {error}") from None

    return Fix(f"Set `{'.'.join(keys)}` to false", set_value)


def _correct_pattern(reason: Reason) -> Fix | None:
    """Return a fix that corrects a pattern in a JSON settings file, if the right one is known."""
    path = reason.path
    if not reason.right_pattern or not path:
        return None
    wrong = json.dumps(reason.pattern, ensure_ascii=False)
    right = json.dumps(reason.right_pattern, ensure_ascii=False)

    def correct(batch: Batch) -> None:
        edit_line(batch, path, reason.line, lambda line: line.replace(wrong, right))

    return Fix(f"Write {reason.right_pattern}", correct)
