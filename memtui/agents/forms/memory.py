"""The form for a memory on a shelf. Each edit keeps the index in step."""

import re
from collections.abc import Sequence
from pathlib import Path

from memtui.agents.forms.rule import set_keys, with_keys
from memtui.agents.forms.text import BODY, Form, ended, inside, one_line, unused, with_body
from memtui.agents.kit.memory_folder import IndexEntry, MemoryFolder
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import body_start
from memtui.formats.splice import move_line, normalized
from memtui.formats.text import first_words, split_lines
from memtui.model import Field, Refused, Source, State, Values


def _name_for(body: str) -> str:
    start = re.search(r"[^\s#-]", body)
    words = first_words(body[start.start() :], 40).split()[:6] if start else []
    return " ".join(words) or "Note"


class MemoryFileForm(Form):
    def __init__(self, shelves: Sequence[MemoryFolder], memory: Source | None) -> None:
        self._shelves = {shelf.scope: shelf for shelf in shelves}
        self._shelf = shelf = self._shelves[memory.scope] if memory else shelves[0]
        self._dead_link = Path(memory.key) if memory and memory.kind == "index-line" else None
        self.path = memory.path if memory and not self._dead_link else None
        text = Batch(shelf.agent.view).text(self.path) if self.path else ""
        self._body_start = body_start(text, shelf.agent.header(text) if shelf.type_key else None)
        blank = IndexEntry(Path(), "", "", "project" if shelf.type_key else "")
        self._entry = entry = shelf.entry(self.path, text) if self.path else blank
        self.title = entry.name or "New memory"
        self.values = {
            "name": memory.name if memory and self._dead_link else one_line(entry.name),
            "description": one_line(entry.description),
            "type": entry.type,
            "scope": shelf.scope,
            "file": self._file_name(self.path or self._dead_link),
            "body": normalized(text[self._body_start :]),
        }
        self.fields = self._fields()

    def _file_name(self, path: Path | None) -> str:
        folder = self._shelf.folder
        return path.relative_to(folder).as_posix() if path and folder in path.parents else ""

    def _fields(self) -> tuple[Field, ...]:
        shelf = self._shelf
        types = tuple(dict.fromkeys([*shelf.types, self._entry.type]))
        fields = [
            Field("name", "Name", "text", "from the text, if left empty"),
            Field("description", "Description", "text", "one line for the index", limit=150),
            Field("type", "Type", "choice" if shelf.types else "text", choices=types),
            Field("scope", "Scope", "choice", choices=tuple(self._shelves)),
            Field("file", "File", "text", "from the name, if left empty"),
            BODY,
        ]
        absent = {"type": not shelf.type_key, "scope": len(self._shelves) < 2}
        return tuple(field for field in fields if not absent.get(field.key))

    def apply(self, values: Values, batch: Batch) -> Path:
        shelf = self._shelves[str(values["scope"])]
        entry = self._new_entry(shelf, values, batch)
        if not self.path:
            # The frontmatter is made apart, since the text may look like frontmatter itself.
            header = with_keys(shelf.agent, entry.path, "", shelf.keys(entry, ""))
            batch.create(entry.path, header + shelf.titled(ended(str(values["body"])), None, entry))
            if self._dead_link:
                self._shelf.drop_lines(batch, [self._dead_link])
            shelf.add_lines(batch, [entry])
        else:
            self._edit(shelf, entry, str(values["body"]), batch)
        if shelf.index.state in (State.SKIPPED, State.STORED):
            batch.note(f"This memory isn't sent at start-up: {shelf.index.reason.text}")
        return entry.path

    def _new_entry(self, shelf: MemoryFolder, values: Values, batch: Batch) -> IndexEntry:
        body, old = str(values["body"]), self._entry
        if not self.path and not body.strip():
            raise Refused("a memory needs some text")
        name, description, kind = (
            was if values[key] == self.values[key] and self.path else one_line(values[key])
            for key, was in zip(("name", "description", "type"), old[1:], strict=True)
        )
        name = name or _name_for(body)
        if not self.path:
            description = description or first_words(body, 120)
        entry = IndexEntry(Path(), name, description, kind)
        if self.path and (values["file"], shelf) == (self.values["file"], self._shelf):
            return entry._replace(path=self.path)
        if not str(values["file"]).strip():
            return entry._replace(path=unused(batch.view, shelf.folder, shelf.stem(entry)))
        path = inside(batch.view, shelf.folder, str(values["file"]))
        if path.name.lower() == shelf.index.path.name.lower():
            raise Refused(f"{path.name} is the index's own name")
        return entry._replace(path=path)

    def _edit(self, shelf: MemoryFolder, entry: IndexEntry, body: str, batch: Batch) -> None:
        old = self._entry
        if str(entry.path) != str(old.path):
            batch.move(old.path, entry.path)
        text = shelf.titled(with_body(batch.text(entry.path), self._body_start, body), old, entry)
        batch.write(entry.path, text)
        was, now = shelf.keys(old, text), shelf.keys(entry, text)
        set_keys(shelf.agent, batch, entry.path, {k: v for k, v in now.items() if v != was[k]})
        if shelf is self._shelf:
            shelf.update_line(batch, old, entry)
        else:
            self._shelf.forget(batch, [old])
            shelf.add_lines(batch, [entry])

    def reorder(self, batch: Batch, places: int) -> None:
        shelf = self._shelf
        text = batch.text(shelf.index.path)
        number = shelf.line_of(self._entry._replace(path=self._dead_link or self._entry.path), text)
        if not number:
            raise Refused(f"{shelf.index.path.name} has no line for it yet")
        lines = enumerate(split_lines(text), 1)
        items = [at for at, line in lines if at == number or line.startswith(("- ", "* "))]
        to = items[max(0, min(len(items) - 1, items.index(number) + places))]
        batch.write(shelf.index.path, move_line(text, number, to))
