"""Set frontmatter keys in a file, and read it back as the agent would."""

from collections.abc import Mapping
from pathlib import Path

from memtui.agents.kit.rules.rule_notes import hidden_frontmatter
from memtui.disk.batch import Batch
from memtui.formats.frontmatter.edit import CannotEdit, set_key
from memtui.formats.frontmatter.header import Reader, Value
from memtui.model import Refused
from memtui.text.encoding import decode


def set_keys(read: Reader, batch: Batch, path: Path, wanted: Mapping[str, Value]) -> None:
    if not wanted:
        return
    batch.write(path, with_keys(read, path, batch.text(path), wanted))
    file = batch.view.read(path)
    encoding, header = decode(file.data)[1], read(file.text)
    if not header and read(batch.text(path)):
        cause = "starts with a BOM" if encoding.codec == "utf-8" else f"is in {encoding.name}"
        raise Refused(
            f"{path} {cause}, so the agent reads no frontmatter in it. "
            "Mend that first: see `memtui check`"
        )
    for key, value in wanted.items():
        if (header.values.get(key, []) if header else []) != value:
            raise Refused(f"{path}: the agent would not read `{key}` back as it was typed")


def with_keys(read: Reader, path: Path, text: str, wanted: Mapping[str, Value]) -> str:
    header = read(text)
    if not header and (fault := next(hidden_frontmatter(text), None)):
        raise Refused(f"{path}: {fault.text}. Mend that first: see `memtui check`")
    for key, value in wanted.items():
        try:
            if not (now := read(text)) or now.values.get(key) != value:
                text = set_key(text, read, key, value)
        except CannotEdit as error:
            if header and header.error:
                cause = f"its frontmatter isn't valid ({header.error}). Mend that by hand"
                raise Refused(f"{path}: {cause}") from None
            raise Refused(
                f"memtui can't set `{key}` in {path}, as {error}. Edit it by hand"
            ) from None
    return text
