"""Text that would mean something else in the file that it is added to."""

from collections.abc import Iterator

from memtui.formats.markdown import structure
from memtui.formats.markdown.links import definitions
from memtui.store.changes.gate.replay import Replay
from memtui.store.changes.gate.side_effects import SideEffect
from memtui.text.encoding import decode
from memtui.text.lines import line_at


def misread_markup(replay: Replay) -> Iterator[SideEffect]:
    for edit in replay.change.edits:
        if edit.path.suffix != ".md" or not (edit.before.data and edit.after.data):
            continue
        old = decode(edit.before.data)[0]
        new = decode(edit.after.data)[0]
        name = replay.label(edit.path)
        for label in sorted(_defined_in_two_ways(new) - _defined_in_two_ways(old)):
            text = f"{name} would define [{label}] in two ways, and the first holds for every use"
            yield SideEffect(text, edit.path)
        line = _fence_around_addition(old, new)
        if line:
            text = f"The new text would be part of the code block at {name}:{line}, which is open"
            yield SideEffect(text, edit.path, is_harm=False)


def _defined_in_two_ways(text: str) -> set[str]:
    """The labels of such footnotes and link definitions."""
    first_words: dict[str, list[str]] = {}
    labels = set()
    for definition in definitions(text):
        words = text[definition.start : definition.end].partition("]:")[2].split()
        if first_words.setdefault(definition.label, words) != words:
            labels.add(definition.label)
    return labels


def _fence_around_addition(old: str, new: str) -> int:
    """The line of a fence that was never closed, and takes in what is added at the end. Else 0."""
    old = old.rstrip()
    is_addition = new.startswith(old) and new[len(old) :].strip(" \t\r\n`~")
    if not is_addition or ("```" not in old and "~~~" not in old):
        return 0
    last_line = line_at(old, len(old))
    for token in structure.extended_blocks(new):
        if token.type == "fence" and token.map and token.map[0] < last_line < token.map[1] - 1:
            return token.map[0] + 1
    return 0
