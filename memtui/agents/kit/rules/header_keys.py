"""Set frontmatter keys in a file, and read it back as the agent would."""

from collections.abc import Mapping
from pathlib import Path

from memtui.agents.kit.rules.rule_notes import find_hidden_frontmatter
from memtui.disk.batch import Batch
from memtui.formats.frontmatter.edit import CannotEdit, set_key
from memtui.formats.frontmatter.header import (
    Bare,
    Header,
    Reader,
    Value,
    has_lone_cr_in_frontmatter,
)
from memtui.model import Refused
from memtui.text.encoding import decode
from memtui.text.lone_cr import describe_lone_crs

_MEND_FIRST = "Mend that first: see `memtui check`"
_NOT_READ = ", so the agent reads no frontmatter in it"


def set_keys(read: Reader, batch: Batch, path: Path, wanted: Mapping[str, Value]) -> None:
    """Set frontmatter keys in a file. Raises `Refused` unless the agent would read them back.

    `read` is the agent's reader of frontmatter. A key whose value is an empty list is removed.
    """
    if not wanted:
        return
    batch.write(path, with_keys(read, path, batch.text(path), wanted))
    _require_keys_read_back(read, batch, path, wanted)


def _require_keys_read_back(
    read: Reader, batch: Batch, path: Path, wanted: Mapping[str, Value]
) -> None:
    """Refuse unless the agent, which takes any file for UTF-8, finds the wanted values in it."""
    file = batch.view.read(path)
    header = read(file.text)
    # Unlike `file.text`, the batch's text is decoded by the file's real encoding, and has no BOM.
    is_hidden_by_encoding = not header and read(batch.text(path))
    if is_hidden_by_encoding:
        _text, encoding = decode(file.data)
        cause = f"is in {encoding.name}"
        if encoding.codec == "utf-8":
            cause = "starts with a BOM"
        raise Refused(f"{path} {cause}, so the agent reads no frontmatter in it. {_MEND_FIRST}")

    values = header.values if header else {}
    for key, value in wanted.items():
        if values.get(key, []) != value:  # An empty list stands for a key that is removed.
            raise Refused(f"{path}: the agent would not read `{key}` back as it was typed")


def _has_value(header: Header, key: str, value: Value) -> bool:
    """Whether a key has a value already, and in the form that is asked for."""
    if isinstance(value, Bare):
        return header.unquoted.get(key) == value
    return header.values.get(key) == value


def with_keys(read: Reader, path: Path, text: str, wanted: Mapping[str, Value]) -> str:
    """Return a text with these frontmatter keys set.

    Raises `Refused`, which names `path`, if the frontmatter has a fault or can't be edited.
    """
    original_header = read(text)
    if not original_header:
        faults = list(find_hidden_frontmatter(text, effect=_NOT_READ))
        if faults:
            raise Refused(f"{path}: {faults[0].text}. {_MEND_FIRST}")

    for key, value in wanted.items():
        header = read(text)
        if header and _has_value(header, key, value):
            continue
        try:
            text = set_key(text, read, key, value)
        except CannotEdit as error:
            if has_lone_cr_in_frontmatter(text):
                raise Refused(f"{path}: {describe_lone_crs(text)}. {_MEND_FIRST}") from None
            if original_header and original_header.error:
                fault = f"its frontmatter isn't valid ({original_header.error})"
                raise Refused(f"{path}: {fault}. Mend that by hand") from None
            message = f"memtui can't set `{key}` in {path}, as {error}. Edit it by hand"
            raise Refused(message) from None
    return text
