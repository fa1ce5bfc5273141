"""Find text that would mean something else in the file that it is added to."""

from collections.abc import Iterator

from memtui.formats.markdown import structure
from memtui.formats.markdown.links import definitions
from memtui.store.changes.gate.replaying.replay import Replay
from memtui.store.changes.gate.side_effects import SideEffect
from memtui.text.encoding import decode
from memtui.text.lines import line_at

_SPACES_AND_FENCE_MARKS = " \t\r\n`~"


def find_misread_markup(replay: Replay) -> Iterator[SideEffect]:
    """Warn where edited Markdown would define a label in two ways, or take new text for code."""
    for edit in replay.change.edits:
        if edit.path.suffix != ".md" or not edit.before.data or not edit.after.data:
            continue
        old_text, _old_encoding = decode(edit.before.data)
        new_text, _new_encoding = decode(edit.after.data)
        name = replay.label(edit.path)

        new_clashes = _find_clashing_labels(new_text) - _find_clashing_labels(old_text)
        for label in sorted(new_clashes):
            text = f"{name} would define [{label}] in two ways, and the first holds for every use"
            yield SideEffect(text, edit.path)

        fence_line = _find_open_fence_around_addition(old_text, new_text)
        if fence_line:
            place = f"{name}:{fence_line}"
            text = f"The new text would be part of the code block at {place}, which is open"
            yield SideEffect(text, edit.path, is_harm=False)


def _find_clashing_labels(text: str) -> set[str]:
    """Find the labels of footnotes and links that a text defines twice, with different words."""
    first_words_by_label: dict[str, list[str]] = {}
    clashing_labels = set()
    for definition in definitions(text):
        written = text[definition.start : definition.end]
        _label, _colon, body = written.partition("]:")
        words = body.split()
        if definition.label not in first_words_by_label:
            first_words_by_label[definition.label] = words
        elif words != first_words_by_label[definition.label]:
            clashing_labels.add(definition.label)
    return clashing_labels


def _find_open_fence_around_addition(old_text: str, new_text: str) -> int | None:
    """Find the line of a code fence that the old text left open, and that takes in appended text.

    Return None if there is none, or if the edit does anything but append.
    """
    old_text = old_text.rstrip()
    if not new_text.startswith(old_text):
        return None
    addition = new_text.removeprefix(old_text)
    if not addition.strip(_SPACES_AND_FENCE_MARKS):
        return None
    if "```" not in old_text and "~~~" not in old_text:  # This saves parsing most files.
        return None

    last_old_line = line_at(old_text, len(old_text))
    for token in structure.extended_blocks(new_text):
        if token.type != "fence" or not token.map:
            continue
        lines_above, last_line = token.map
        first_line = lines_above + 1
        # A block that goes on for just one more line may have only its closing fence there.
        if first_line <= last_old_line < last_line - 1:
            return first_line
    return None
