"""The form for a memory in an indexed folder. Each edit keeps the index in step."""

import re
from collections.abc import Sequence
from pathlib import Path

from memtui.agents.api import Form
from memtui.agents.kit.file_names import inside, unused
from memtui.agents.kit.memory.folder import IndexEntry, MemoryFolder
from memtui.agents.kit.rules.header_keys import set_keys, with_keys
from memtui.agents.kit.text_form import BODY, ended, one_line, with_body
from memtui.disk.batch import Batch
from memtui.formats.frontmatter.header import body_start
from memtui.model import Field, Refused, Source, State, Values
from memtui.text.display import first_words
from memtui.text.lines import split_lines
from memtui.text.secrets import without_secrets
from memtui.text.splice import move_line, normalized


def _name_for(body: str) -> str:
    start = re.search(r"[^\s#-]", body)
    words = first_words(body[start.start() :], 40).split()[:6] if start else []
    return " ".join(words) or "Note"


class MemoryFileForm(Form):
    def __init__(self, folders: Sequence[MemoryFolder], memory: Source | None) -> None:
        self._folders = {folder.scope: folder for folder in folders}
        self._folder = folder = self._folders[memory.scope] if memory else folders[0]
        self._dead_link = Path(memory.key) if memory and memory.kind == "index-line" else None
        self.path = memory.path if memory and not self._dead_link else None
        text = Batch(folder.view).text(self.path) if self.path else ""
        self._body_start = body_start(text, folder.header(text) if folder.type_key else None)
        blank = IndexEntry(Path(), "", "", "project" if folder.type_key else "")
        self._entry = entry = folder.entry(self.path, text) if self.path else blank
        self.title = entry.name or "New memory"
        self.values = {
            "name": memory.name if memory and self._dead_link else one_line(entry.name),
            "description": one_line(entry.description),
            "type": entry.type,
            "scope": folder.scope,
            "file": self._file_name(self.path or self._dead_link),
            "body": normalized(text[self._body_start :]),
        }
        self.fields = self._fields()

    def _file_name(self, path: Path | None) -> str:
        top = self._folder.path
        return path.relative_to(top).as_posix() if path and top in path.parents else ""

    def _fields(self) -> tuple[Field, ...]:
        folder = self._folder
        types = tuple(dict.fromkeys([*folder.types, self._entry.type]))
        fields = [
            Field("name", "Name", "text", "from the text, if left empty"),
            Field("description", "Description", "text", "one line for the index", limit=150),
            Field("type", "Type", "choice" if folder.types else "text", choices=types),
            Field("scope", "Scope", "choice", choices=tuple(self._folders)),
            Field("file", "File", "text", "from the name, if left empty"),
            BODY,
        ]
        absent = {"type": not folder.type_key, "scope": len(self._folders) < 2}
        return tuple(field for field in fields if not absent.get(field.key))

    def offered(self, values: Values, changed: Values) -> Values:
        """A file that is named after its type is offered the new type's name."""
        folder, slash, name = str(values["file"]).rpartition("/")
        prefix, kind = (
            next((t for t in self._folder.types if name.startswith(f"{t}_")), ""),
            changed.get("type"),
        )
        if not (prefix and kind and "file" not in changed):
            return {}
        return {"file": f"{folder}{slash}{kind}{name.removeprefix(prefix)}"}

    def apply(self, given: Values, batch: Batch) -> Path:
        values = self.values | given
        folder = self._folders[str(values["scope"])]
        entry = self._new_entry(folder, values, batch)
        if not self.path:
            # The frontmatter is made apart, since the text may look like frontmatter itself.
            header = with_keys(folder.header, entry.path, "", folder.keys(entry, ""))
            batch.create(
                entry.path, header + folder.titled(ended(str(values["body"])), None, entry)
            )
            if self._dead_link:
                self._folder.drop_lines(batch, [self._dead_link])
            folder.add_lines(batch, [entry])
        else:
            self._edit(folder, entry, str(values["body"]), batch)
        if folder.index.state in (State.SKIPPED, State.STORED):
            batch.note(f"This memory isn't sent at start-up: {folder.index.reason.text}")
        return entry.path

    def _new_entry(self, folder: MemoryFolder, values: Values, batch: Batch) -> IndexEntry:
        body, old = str(values["body"]), self._entry
        if not self.path and not body.strip():
            raise Refused("a memory needs some text")
        name, description, kind = (
            was if values[key] == self.values[key] and self.path else one_line(values[key])
            for key, was in zip(("name", "description", "type"), old[1:], strict=True)
        )
        # Both go into the index, which is sent at every start.
        name = name or _name_for(without_secrets(body))
        if not self.path:
            description = description or first_words(without_secrets(body), 120)
        entry = IndexEntry(Path(), name, description, kind)
        if self.path and (values["file"], folder) == (self.values["file"], self._folder):
            return entry._replace(path=self.path)
        if not str(values["file"]).strip():
            return entry._replace(path=unused(batch.view, folder.path, folder.stem(entry)))
        path = inside(batch.view, folder.path, str(values["file"]))
        if path.name.lower() == folder.index.path.name.lower():
            raise Refused(f"{path.name} is the index's own name")
        return entry._replace(path=path)

    def _edit(self, folder: MemoryFolder, entry: IndexEntry, body: str, batch: Batch) -> None:
        old = self._entry
        if str(entry.path) != str(old.path):
            batch.move(old.path, entry.path)
        text = folder.titled(with_body(batch.text(entry.path), self._body_start, body), old, entry)
        batch.write(entry.path, text)
        was, now = folder.keys(old, text), folder.keys(entry, text)
        set_keys(folder.header, batch, entry.path, {k: v for k, v in now.items() if v != was[k]})
        if folder is self._folder:
            folder.update_line(batch, old, entry)
        else:
            batch.in_bulk(self._folder.forget, old)
            batch.in_bulk(folder.add_lines, entry)

    def reorder(self, batch: Batch, places: int) -> None:
        folder = self._folder
        text = batch.text(folder.index.path)
        number = folder.line_of(
            self._entry._replace(path=self._dead_link or self._entry.path), text
        )
        if not number:
            raise Refused(f"{folder.index.path.name} has no line for it yet")
        lines = enumerate(split_lines(text), 1)
        items = [at for at, line in lines if at == number or line.startswith(("- ", "* "))]
        to = items[max(0, min(len(items) - 1, items.index(number) + places))]
        batch.write(folder.index.path, move_line(text, number, to))
