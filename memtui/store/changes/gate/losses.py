"""Refuse a change that would lose text which it doesn't mean to delete."""

from collections import Counter
from pathlib import Path

from memtui.formats.settings import jsonc
from memtui.model import Edit, Refused
from memtui.store.changes.gate.lines import SameLines, lines_in, quoted, words_in
from memtui.store.changes.intent import Intent
from memtui.text.encoding import decode, is_utf8


def require_nothing_lost(intent: Intent, same_lines: SameLines) -> None:
    """Each line that leaves a file must arrive in another, whole or as words of a new line."""
    before = Counter[str]()
    after = Counter[str]()
    holders: dict[str, Edit] = {}
    for edit in intent.change.edits:
        old_text, new_text = _texts(edit)
        old_lines = same_lines.in_text(_users_words(edit.path, old_text))
        new_lines = same_lines.in_text(_users_words(edit.path, new_text))
        holders.update(dict.fromkeys(old_lines - new_lines, edit))
        before.update(old_lines)
        after.update(new_lines)

    allowed = same_lines.in_text("\n".join([*intent.deleted, *intent.deleted_copies]))
    words_kept = words_in("\n".join([*(after - before), *intent.spare_words]))
    for line in before - after:
        if line not in allowed and not words_in(line) <= words_kept:
            edit = holders[line]
            raise Refused(
                f"{edit.old_path} would lose {quoted(line, _texts(edit)[0])}, which this change "
                "doesn't mean to delete, so nothing was written"
            )


def _texts(edit: Edit) -> tuple[str, str]:
    """A file's text before and after the edit."""
    old_text, encoding = decode(edit.before.data or b"")
    data = edit.after.data or b""
    new_text, new_encoding = decode(data)
    is_plain_utf8 = is_utf8(data) and 0 not in data
    if not is_plain_utf8 and new_encoding.bom == encoding.bom:  # A second guess could differ.
        new_text = encoding.decode(data)
    return old_text, new_text


def _users_words(path: Path, text: str) -> str:
    """In a settings file, values are there to be changed, and only comments are text."""
    if path.suffix == ".json":
        return "\n".join(jsonc.comments_in(text))
    if path.suffix == ".toml":
        return "\n".join(line for line in lines_in(text) if line.startswith("#"))
    return text
