"""An edit in progress: a form's values, and the bytes that the form was opened on."""

import time
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk.drafts import DraftSlot, find_abandoned_drafts
from memtui.disk.reading import read_blob
from memtui.disk.state import StateFolder, blob_from_json, blob_to_json
from memtui.model import Blob, Edit, Refused, Target, Values
from memtui.store import programs
from memtui.store.changes.editing import edit, edit_in_form
from memtui.store.changes.intent import Intent
from memtui.store.forms import form_for
from memtui.store.project import Project
from memtui.text.encoding import decode
from memtui.text.splice import normalize_line_ends

AT_ONCE_SECONDS = 2  # An editor that ends sooner, with no change, most likely didn't wait.


class _EditorCopy(NamedTuple):
    """The file that an external editor is given."""

    name: str
    text: str  # As it was last seen.

    @property
    def data(self) -> bytes:
        return self.text.encode("utf-8", "surrogateescape")


class Draft:
    """The unsaved values of one form. `base` is the edited file as it was when the form opened."""

    def __init__(
        self, project: Project, target: Target, base: dict[Path, Blob] | None = None
    ) -> None:
        """Open the target's form. `base` is the edited file's bytes, by default as they are now."""
        if base is None:
            base = {}
            if target.path:
                real_path = project.view.real(target.path)
                base[real_path] = project.view.blob(real_path)
        self.target = target
        self.base = base
        self.rebase(project)  # This sets `self.project` and `self.form`.
        self.values: Values = dict(self.form.values)
        self.slot = DraftSlot(StateFolder(project.environment))
        self._copy: _EditorCopy | None = None

    def rebase(self, project: Project) -> None:
        """Follow the disk for every file but the edited one, which stays as it was read."""
        self.project = project.replace(project.view.with_drafts(self.base))
        self.form = form_for(self.project, self.target)
        self._forget_outcome()

    def update(self, values: Values) -> set[str]:
        """Set these values and those that the form fills in for them. Return all their keys."""
        values = self.form.offered(self.values, values) | values
        self.values = self.values | values
        self._forget_outcome()
        return set(values)

    @property
    def edited(self) -> Values:
        """The values that differ from those that the form opened with."""
        original = self.form.values
        return {key: value for key, value in self.values.items() if value != original.get(key)}

    @cached_property
    def outcome(self) -> tuple[Intent, Path] | Refused:
        """What a save would do and the file that would hold the result, or why it can't be saved.

        `prepare` hasn't checked it yet, since that would be too slow for each key press.
        """
        try:
            return edit_in_form(self.project, self.target, self.form, self.edited)
        except Refused as error:
            return error

    def _forget_outcome(self) -> None:
        """Clear the cached `outcome`, so that it is worked out anew."""
        self.__dict__.pop("outcome", None)

    # When the file changes on disk meanwhile.

    def is_outdated(self, project: Project) -> bool:
        """Whether the edited file has changed since the form opened, going by a project's view."""
        for path, original in self.base.items():
            if project.view.read(path).data != (original.data or b""):
                return True
        return False

    def read_if_changed(self) -> dict[Path, Blob]:
        """Read the edited file anew, and return it if it has changed since the form opened."""
        changed = {}
        for path, original in self.base.items():
            current = read_blob(path)
            if current.content != original.content:
                changed[path] = current
        return changed

    def overwriting(self, intent: Intent, theirs: dict[Path, Blob]) -> Intent:
        """Remake an intent so that it replaces `theirs`, the newer version that the user saw."""
        replacing = Intent(self.project.replace(self.project.view.with_drafts(theirs)))
        replacing.aims = intent.aims
        edits = []
        for ours in intent.change.edits:
            before = theirs.get(ours.old_path, ours.before)
            after = ours.after._replace(mode=before.mode or ours.after.mode)
            # A file that has been deleted meanwhile can't move, so it is made anew.
            moved_from = None if before.is_absent else ours.moved_from
            edits.append(Edit(ours.path, before, after, moved_from))
            replacing.allow_deletion(replacing.old_text(ours.old_path))
        replacing.change = intent.change._replace(edits=tuple(edits))
        return replacing

    def merged(self, project: Project) -> Intent | None:
        """Make the draft's edits on the disk's newer version. None if both changed one field."""
        try:
            theirs = form_for(project, self.target).values
            # Another entry may stand on an entry's line by now, so none of its fields may differ.
            is_entry = bool(self.target.key)
            keys_to_compare = theirs if is_entry else self.edited
            for key in keys_to_compare:
                if theirs[key] != self.form.values[key]:
                    return None
            return edit(project, self.target, self.edited)
        except (Refused, KeyError):
            return None

    # Outliving a crash.

    def keep(self) -> None:
        """Write the draft to the state folder, or remove it there if it has nothing to lose."""
        try:
            if self.edited or self._copy:
                self.slot.save(self._as_record())
            else:
                self.slot.remove()
        except OSError as error:
            folder = self.project.environment.state_folder
            raise Refused(f"the draft can't be kept in {folder}: {error.strerror}") from None

    def _as_record(self) -> dict[str, Any]:
        """Return the draft in its stored form, which docs/safety.md describes."""
        environment = self.project.environment
        target_path = str(self.target.path) if self.target.path else None
        # Without its mode, a first pattern would imply one when it is restored.
        stored_keys = {*self.edited, "mode"}
        return {
            "project": str(environment.cwd),
            "agent": self.project.agent_name,
            "options": dict(environment.options),
            "target": [self.target.kind, target_path, self.target.key],
            "base": {str(path): blob_to_json(blob) for path, blob in self.base.items()},
            "values": {key: value for key, value in self.values.items() if key in stored_keys},
            "copy": self._copy._asdict() if self._copy else {},
        }

    @classmethod
    def from_record(cls, project: Project, slot: DraftSlot, record: dict[str, Any]) -> "Draft":
        """Rebuild a stored draft, with anything that an editor has saved to its copy since."""
        kind, path, key = record["target"]
        target = Target(kind, Path(path) if path else None, key)
        base = {Path(name): blob_from_json(blob) for name, blob in record["base"].items()}
        environment = project.environment._replace(options=record["options"])
        as_it_was = project.replace(project.view.with_drafts({}, environment), record["agent"])

        draft = cls(as_it_was, target, base)
        draft.update(_migrate_values(record["values"], draft.values))
        draft.slot = slot
        if record.get("copy"):
            draft._copy = _EditorCopy(record["copy"]["name"], record["copy"]["text"])
        if draft.read_editor_copy() is not None:
            draft.close_copy()
            draft.keep()
        return draft

    def drop(self) -> None:
        """Discard the stored draft.

        An editor that didn't wait may still save to its copy, so then only the values go.
        """
        if self._copy:
            self.update(self.form.values)
            self.keep()
            self.slot.release()  # `remove` leaves a released slot alone.
        self.slot.remove()

    # An external editor.

    def write_editor_copy(self) -> Path:
        """Write a copy of the text for an editor, and return its path.

        It is on record first, in case of a hang-up.
        """
        text = self.read_editor_copy() or str(self.values["body"])
        name = self.form.path.name if self.form.path else "new.md"
        self._copy = _EditorCopy(name, text)
        self.keep()
        return self.slot.write_copy(name, self._copy.data)

    def read_editor_copy(self) -> str | None:
        """Make what an editor saved the draft's text, and return it. None if it saved nothing."""
        if not self._copy:
            return None
        data = read_blob(self.slot.copy_path(self._copy.name)).data
        if data is None or data == self._copy.data:
            return None
        text, _ = decode(data)
        text = normalize_line_ends(text)
        self._copy = self._copy._replace(text=text)
        self.update({"body": text})
        return text

    def close_copy(self) -> None:
        self._copy = None

    def edit_with(self, command: list[str], line: int = 0) -> str:
        """Have an editor change the text. Return what the user should know, or ""."""
        editor = Path(command[0]).name
        copy_path = self.write_editor_copy()
        started = time.monotonic()
        exit_code = programs.run_editor(command, copy_path, line)
        has_changed = self.read_editor_copy() is not None
        returned_at_once = time.monotonic() - started < AT_ONCE_SECONDS
        if returned_at_once and not has_changed and exit_code == 0:
            return (
                f"{editor} returned at once with no change. If it opens a window, make it wait, as "
                "with `code --wait`. What you save there now is a draft at the next start"
            )
        self.close_copy()
        self.keep()
        if exit_code == 0:
            return ""
        if exit_code < 0:
            notice = f"{editor} was interrupted"
        else:
            notice = f"{editor} ended with code {exit_code}"
        if has_changed:
            notice += ", so what it saved is kept as a draft"
        return notice


def _migrate_values(stored: Values, opened_with: Values) -> Values:
    """Bring stored values up to date. Release 0.1 stored a rule's mode as the key `alwaysApply`."""
    values = dict(stored)
    always = values.pop("alwaysApply", None)
    if always is None:
        return values
    patterns = values.get("paths", opened_with.get("paths", ""))
    if str(patterns).strip() and not always:
        values["mode"] = "match"
    else:
        values["mode"] = "always"
    return values


def restore(project: Project) -> Draft | None:
    """Return the first draft with edits that an earlier run left for this project."""
    for slot in find_abandoned_drafts(StateFolder(project.environment), project.environment.cwd):
        record = slot.load()
        try:
            draft = Draft.from_record(project, slot, record)
        except (Refused, KeyError, TypeError, ValueError):
            continue  # It stays on disk, where its text can still be read.
        if draft.edited:
            return draft
    return None
