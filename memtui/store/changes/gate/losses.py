"""Refuse a change that would lose text which it doesn't mean to delete."""

from collections import Counter
from pathlib import Path

from memtui.formats.settings import jsonc
from memtui.model import Edit, Refused
from memtui.store.changes.gate.lines import SameLines, count_lines, quote_line, words_in
from memtui.store.changes.intent import Intent
from memtui.text.encoding import decode, is_utf8_text


def require_nothing_lost(intent: Intent, same_lines: SameLines) -> None:
    """Raise `Refused` if a line would leave a file, arrive in no other, and isn't meant to go.

    A line also counts as kept if each of its words is in a new line, or is one of the intent's
    `droppable_words`.
    """
    lines_before = Counter[str]()
    lines_after = Counter[str]()
    edit_removing: dict[str, Edit] = {}
    for edit in intent.change.edits:
        old_text, new_text = _decode_before_and_after(edit)
        old_lines = same_lines.count_lines(_text_worth_keeping(edit.path, old_text))
        new_lines = same_lines.count_lines(_text_worth_keeping(edit.path, new_text))
        edit_removing.update(dict.fromkeys(old_lines - new_lines, edit))
        lines_before.update(old_lines)
        lines_after.update(new_lines)

    removed_lines = lines_before - lines_after
    added_lines = lines_after - lines_before
    meant_to_go = same_lines.count_lines("\n".join(intent.deleted + intent.deleted_copies))
    kept_words = words_in("\n".join([*added_lines, *intent.droppable_words]))
    for line in removed_lines:
        if line in meant_to_go or words_in(line).issubset(kept_words):
            continue
        edit = edit_removing[line]
        old_text, _new_text = _decode_before_and_after(edit)
        raise Refused(
            f"{edit.old_path} would lose {quote_line(line, old_text)}, which this change "
            "doesn't mean to delete, so nothing was written"
        )


def _decode_before_and_after(edit: Edit) -> tuple[str, str]:
    """Return a file's text before and after an edit.

    New bytes that aren't plain UTF-8 are read in the old encoding, unless their byte order mark
    changes. A second guess at the encoding could differ from the first.
    """
    old_text, old_encoding = decode(edit.before.data or b"")
    new_data = edit.after.data or b""
    new_text, new_encoding = decode(new_data)
    is_plain_utf8 = is_utf8_text(new_data)
    if not is_plain_utf8 and new_encoding.bom == old_encoding.bom:
        new_text = old_encoding.decode(new_data)
    return old_text, new_text


def _text_worth_keeping(path: Path, text: str) -> str:
    """Return the comments of a settings file, or the whole text of any other file.

    The values in a settings file are there to be changed.
    """
    if path.suffix == ".json":
        return "\n".join(jsonc.comments_in(text))
    if path.suffix == ".toml":
        return "\n".join(line for line in count_lines(text) if line.startswith("#"))
    return text
