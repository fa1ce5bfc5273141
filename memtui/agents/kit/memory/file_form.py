"""The form for a memory in an indexed folder. Each edit keeps the index in step."""

import re
from collections.abc import Sequence
from pathlib import Path

from memtui.agents.api import Form
from memtui.agents.kit.file_names import find_unused_path, resolve_typed_name
from memtui.agents.kit.memory.folder import IndexEntry, MemoryFolder
from memtui.agents.kit.memory.index_text import BULLETS, MAX_SUMMARY_LENGTH
from memtui.agents.kit.rules.header_keys import set_keys, with_keys
from memtui.agents.kit.text_form import BODY, one_line, with_body, with_final_newline
from memtui.disk.batch import Batch
from memtui.formats.frontmatter.header import body_start
from memtui.model import Field, Refused, Source, Values
from memtui.text.display import first_words
from memtui.text.lines import split_lines
from memtui.text.secrets import without_secrets
from memtui.text.splice import move_line, normalize_line_ends

# How much of a memory's text stands in for a name or a description that is left empty.
_DEFAULT_NAME_LENGTH = 40
_DEFAULT_NAME_WORDS = 6
_DEFAULT_DESCRIPTION_LENGTH = 120

_NOT_SPACE_OR_MARKUP = r"[^\s#-]"


class MemoryFileForm(Form):
    """The form for a memory file: a new one, one that exists, or one that a dead link names."""

    def __init__(self, folders: Sequence[MemoryFolder], memory: Source | None) -> None:
        """Fill in the form from a memory, or leave it blank for a new one in the first folder."""
        self._folders = {folder.scope: folder for folder in folders}
        self._folder = folders[0]
        self._dead_link: Path | None = None  # The missing file that an index line links to.
        self.path = None
        if memory:
            self._folder = self._folders[memory.scope]
            if memory.kind == "index-line":
                self._dead_link = Path(memory.key)  # Such a row's key is the link's target.
            else:
                self.path = memory.path

        text = ""
        if self.path:
            text = Batch(self._folder.view).text(self.path)
        self._body_start = self._find_body_start(text)
        self._entry = self._read_entry(text)

        self.title = self._entry.name or "New memory"
        self.values = {
            "name": one_line(self._entry.name),
            "description": one_line(self._entry.description),
            "type": self._entry.type,
            "scope": self._folder.scope,
            "file": self._name_in_folder(self.path or self._dead_link),
            "body": normalize_line_ends(text[self._body_start :]),
        }
        if memory and self._dead_link:
            self.values["name"] = memory.name
        self.fields = self._make_fields()

    def _find_body_start(self, text: str) -> int:
        """Return where a memory's body starts. Without types, memories have no frontmatter."""
        if not self._folder.type_key:
            return 0
        return body_start(text, self._folder.header(text))

    def _read_entry(self, text: str) -> IndexEntry:
        """Return the index entry of the memory's file, or a blank one if it has no file yet."""
        if self.path:
            return self._folder.entry(self.path, text)
        default_type = "project" if self._folder.type_key else ""
        return IndexEntry(Path(), name="", description="", type=default_type)

    def _name_in_folder(self, path: Path | None) -> str:
        """Return a path relative to the memory folder, or "" if it doesn't lie in that folder."""
        if path and self._folder.path in path.parents:
            return path.relative_to(self._folder.path).as_posix()
        return ""

    def _make_fields(self) -> tuple[Field, ...]:
        """Return the fields. Type and scope are there only if there is something to choose."""
        hint = "one line for the index"
        fields = [
            Field("name", "Name", "text", "from the text, if left empty"),
            Field("description", "Description", "text", hint, limit=MAX_SUMMARY_LENGTH),
        ]
        if self._folder.type_key:
            fields.append(self._make_type_field())
        if len(self._folders) > 1:
            fields.append(Field("scope", "Scope", "choice", choices=tuple(self._folders)))
        fields.append(Field("file", "File", "text", "from the name, if left empty"))
        fields.append(BODY)
        return tuple(fields)

    def _make_type_field(self) -> Field:
        """Return a choice of the folder's types and the memory's, or free text if any will do."""
        types = self._folder.types
        if self._entry.type not in types:
            types += (self._entry.type,)
        if self._folder.types:
            return Field("type", "Type", "choice", choices=types)
        return Field("type", "Type", "text", choices=types)

    def offered(self, values: Values, changed: Values) -> Values:
        """When the type changes, offer a new name for a file that is named after its type."""
        new_type = changed.get("type")
        if not new_type or "file" in changed:
            return {}
        subfolder, slash, name = str(values["file"]).rpartition("/")
        for old_type in self._folder.types:
            if name.startswith(f"{old_type}_"):
                rest_of_name = name.removeprefix(old_type)
                return {"file": f"{subfolder}{slash}{new_type}{rest_of_name}"}
        return {}

    def apply(self, given: Values, batch: Batch) -> Path:
        """Create or edit the memory's file and its line in the index, and return the file."""
        values = self.values | given
        folder = self._folders[str(values["scope"])]
        body = str(values["body"])
        if not self.path and not body.strip():
            raise Refused("a memory needs some text")

        entry = self._make_entry(values)
        entry = entry._replace(path=self._choose_path(folder, entry, values, batch))
        if self.path:
            self._edit_memory(folder, entry, body, batch)
        else:
            self._create_memory(folder, entry, body, batch)
        if folder.index_is_unsent:
            batch.note(f"This memory isn't sent at start-up: {folder.index.reason.text}")
        return entry.path

    def _make_entry(self, values: Values) -> IndexEntry:
        """Return the index entry that the form's values describe, with no path yet.

        An empty name, and a new memory's empty description, are made from the text. They go into
        the index, which is sent at every start, so secrets are left out of them.
        """
        body = str(values["body"])
        name = self._value_to_save(values, "name", self._entry.name)
        description = self._value_to_save(values, "description", self._entry.description)
        memory_type = self._value_to_save(values, "type", self._entry.type)
        if not name:
            name = _name_from_text(without_secrets(body))
        if not description and not self.path:
            description = first_words(without_secrets(body), _DEFAULT_DESCRIPTION_LENGTH)
        return IndexEntry(Path(), name, description, memory_type)

    def _value_to_save(self, values: Values, key: str, value_in_file: str) -> str:
        """Return a field's value as one line, or just as the file has it if it wasn't edited."""
        if self.path and values[key] == self.values[key]:
            return value_in_file
        return one_line(values[key])

    def _choose_path(
        self, folder: MemoryFolder, entry: IndexEntry, values: Values, batch: Batch
    ) -> Path:
        """Return the memory's file: the one it has, the typed one, or one named after the entry."""
        stays_in_place = values["file"] == self.values["file"] and folder is self._folder
        if self.path and stays_in_place:
            return self.path
        typed_name = str(values["file"])
        if not typed_name.strip():
            return find_unused_path(batch.view, folder.path, folder.stem(entry))
        path = resolve_typed_name(batch.view, folder.path, typed_name)
        if path.name.lower() == folder.index.path.name.lower():
            raise Refused(f"{path.name} is the index's own name")
        return path

    def _create_memory(
        self, folder: MemoryFolder, entry: IndexEntry, body: str, batch: Batch
    ) -> None:
        """Write a new memory's file and its index line, which replaces any dead one."""
        # The frontmatter is made apart, since the text may look like frontmatter itself.
        keys = folder.frontmatter_keys(entry, text="")
        frontmatter = with_keys(folder.header, entry.path, text="", wanted=keys)
        titled_body = folder.with_title(with_final_newline(body), old=None, new=entry)
        batch.create(entry.path, frontmatter + titled_body)
        if self._dead_link:
            self._folder.drop_lines(batch, [self._dead_link])
        folder.add_lines(batch, [entry])

    def _edit_memory(
        self, folder: MemoryFolder, entry: IndexEntry, body: str, batch: Batch
    ) -> None:
        """Give an existing memory its new place, text and keys, and update its index line.

        `folder` is where it is to be, and `self._folder` where it has been.
        """
        old_entry = self._entry
        if str(entry.path) != str(old_entry.path):  # On Windows, paths ignore letter case.
            batch.move(old_entry.path, entry.path)
        text = with_body(batch.text(entry.path), self._body_start, body)
        text = folder.with_title(text, old_entry, entry)
        batch.write(entry.path, text)

        old_keys = folder.frontmatter_keys(old_entry, text)
        new_keys = folder.frontmatter_keys(entry, text)
        changed_keys = {key: value for key, value in new_keys.items() if value != old_keys[key]}
        set_keys(folder.header, batch, entry.path, changed_keys)

        if folder is self._folder:
            folder.update_line(batch, old_entry, entry)
        else:  # Its line goes from one folder's index to the other's.
            batch.in_bulk(self._folder.forget, old_entry)
            batch.in_bulk(folder.add_lines, entry)

    def reorder(self, batch: Batch, places: int) -> None:
        """Move the memory's index line down, or up if negative, past this many list items."""
        index = self._folder.index.path
        batch.require_separate_lines(index)
        text = batch.text(index)
        entry = self._entry._replace(path=self._dead_link or self._entry.path)
        memory_line = self._folder.line_of(entry, text)
        if not memory_line:
            raise Refused(f"{index.name} has no line for it yet")

        item_lines = []
        for number, line in enumerate(split_lines(text), start=1):
            if number == memory_line or line.startswith(BULLETS):
                item_lines.append(number)
        wanted_position = item_lines.index(memory_line) + places
        position = max(0, min(wanted_position, len(item_lines) - 1))
        batch.write(index, move_line(text, memory_line, item_lines[position]))


def _name_from_text(body: str) -> str:
    """Make a memory's name from its first few words, after any heading mark or bullet."""
    first_character = re.search(_NOT_SPACE_OR_MARKUP, body)
    if not first_character:
        return "Note"
    opening = first_words(body[first_character.start() :], _DEFAULT_NAME_LENGTH)
    words = opening.split()[:_DEFAULT_NAME_WORDS]
    return " ".join(words) or "Note"
