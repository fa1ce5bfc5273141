"""An edit in progress: a form's values, and the bytes that the form was opened on."""

import time
from functools import cached_property
from pathlib import Path

from memtui.disk.drafts import DraftSlot, abandoned
from memtui.disk.state import StateFolder, blob_from_json, blob_to_json
from memtui.disk.view import Environment, read_blob
from memtui.model import Blob, Edit, Refused, Target, Values
from memtui.store import programs
from memtui.store.changes.editing import edit, edit_in_form
from memtui.store.changes.intent import Intent
from memtui.store.forms import form_for
from memtui.store.project import Project
from memtui.text.encoding import decode
from memtui.text.splice import normalized

AT_ONCE_SECONDS = 2


class Draft:
    def __init__(
        self, project: Project, target: Target, base: dict[Path, Blob] | None = None
    ) -> None:
        view = project.view
        if base is None:
            base = {(real := view.real(target.path)): view.blob(real)} if target.path else {}
        self.target, self.base = target, base
        self.rebase(project)
        self.values: Values = dict(self.form.values)
        self.slot = DraftSlot(StateFolder(project.environment))
        self._copy: dict[
            str, str
        ] = {}  # The name of an editor's copy, and its text when last seen.

    def rebase(self, project: Project) -> None:
        """Follow the disk for every file but the edited one, which stays as it was read."""
        self.project = project.replace(project.view.under(self.base))
        self.form = form_for(self.project, self.target)
        self.__dict__.pop("outcome", None)

    def update(self, values: Values) -> set[str]:
        """Returns the keys that were set, with those that the change brings with it."""
        values = self.form.offered(self.values, values) | values
        self.values = self.values | values
        self.__dict__.pop("outcome", None)
        return set(values)

    @property
    def edited(self) -> Values:
        return {
            key: value for key, value in self.values.items() if value != self.form.values.get(key)
        }

    @cached_property
    def outcome(self) -> tuple[Intent, Path] | Refused:
        """What a save would mean to do. It hasn't passed the gate, so no key waits for that."""
        try:
            return edit_in_form(self.project, self.target, self.form, self.edited)
        except Refused as error:
            return error

    def is_outdated(self, project: Project) -> bool:
        """The same as `on_disk`, from what has already been read."""
        return any(project.view.read(p).data != (blob.data or b"") for p, blob in self.base.items())

    def on_disk(self) -> dict[Path, Blob]:
        """The edited file as it is now, if it has changed since the form was opened."""
        now = {path: read_blob(path) for path in self.base}
        return {path: blob for path, blob in now.items() if blob.content != self.base[path].content}

    def overwriting(self, intent: Intent, theirs: dict[Path, Blob]) -> Intent:
        """The change, made to replace the version that the user has been shown."""
        replacing = Intent(self.project.replace(self.project.view.under(theirs)))
        replacing.aims = intent.aims
        edits = []
        for own in intent.change.edits:
            before = theirs.get(own.old_path, own.before)
            after = own.after._replace(mode=before.mode or own.after.mode)
            # A file that has been deleted meanwhile can't move, so it is made anew.
            moved_from = None if before.absent else own.moved_from
            edits.append(Edit(own.path, before, after, moved_from))
            replacing.delete(replacing.old_text(own.old_path))
        replacing.change = intent.change._replace(edits=tuple(edits))
        return replacing

    def merged(self, project: Project) -> Intent | None:
        """The edit on top of the disk's version, if the two changed different fields."""
        try:
            theirs = form_for(project, self.target).values
            is_entry = bool(self.target.key)  # Another entry may stand on its line by now.
            if any(theirs[k] != self.form.values[k] for k in (theirs if is_entry else self.edited)):
                return None
            return edit(project, self.target, self.edited)
        except (Refused, KeyError):
            return None

    def keep(self) -> None:
        """Write it to the state folder, to outlive a crash."""
        environment, target = self.project.environment, self.target
        record = {
            "project": str(environment.cwd),
            "agent": self.project.name,
            "options": dict(environment.options),
            "target": [target.kind, target.path and str(target.path), target.key],
            "base": {str(path): blob_to_json(blob) for path, blob in self.base.items()},
            # Without its mode, a first pattern would imply one when it is restored.
            "values": {k: v for k, v in self.values.items() if k in self.edited or k == "mode"},
            "copy": self._copy,
        }
        try:
            self.slot.save(record) if self.edited or self._copy else self.slot.remove()
        except OSError as error:
            raise Refused(
                f"the draft can't be kept in {environment.state}: {error.strerror}"
            ) from None

    def drop(self) -> None:
        """An editor that didn't wait may still save to its copy, so then only the values go."""
        if self._copy:
            self.update(self.form.values)
            self.keep()
            self.slot.release()
        self.slot.remove()

    def hand_out(self) -> Path:
        """A copy of the text for an editor. It is on record first, in case of a hang-up."""
        text = self.take_copy() or str(self.values["body"])
        self._copy = {"name": self.form.path.name if self.form.path else "new.md", "text": text}
        self.keep()
        return self.slot.write_copy(self._copy["name"], text.encode("utf-8", "surrogateescape"))

    def take_copy(self) -> str | None:
        """Take on what has been saved in the editor's copy, and return it. None if nothing has."""
        data = read_blob(self.slot.copy_path(self._copy["name"])).data if self._copy else None
        if data is None or data == self._copy["text"].encode("utf-8", "surrogateescape"):
            return None
        self._copy["text"] = text = normalized(decode(data)[0])
        self.update({"body": text})
        return text

    def close_copy(self) -> None:
        self._copy = {}

    def edit_with(self, command: list[str], line: int = 0) -> str:
        """Have an editor change the text. Returns what the user should know, if anything."""
        path, name = self.hand_out(), Path(command[0]).name
        started = time.monotonic()
        code = programs.run_editor(command, path, line)
        changed = self.take_copy() is not None
        if not (changed or code) and time.monotonic() - started < AT_ONCE_SECONDS:
            return (
                f"{name} returned at once with no change. If it opens a window, make it wait, as "
                "with `code --wait`. What you save there now is a draft at the next start"
            )
        self.close_copy()
        self.keep()
        if not code:
            return ""
        how = "was interrupted" if code < 0 else f"ended with code {code}"
        return f"{name} {how}" + (", so what it saved is kept as a draft" if changed else "")


def _migrated(values: Values, opened_with: Values) -> Values:
    """Release 0.1 stored a rule's type as the key `alwaysApply`."""
    values = dict(values)
    if (always := values.pop("alwaysApply", None)) is not None:
        has_patterns = str((opened_with | values).get("paths", "")).strip()
        values["mode"] = "match" if has_patterns and not always else "always"
    return values


def restore(project: Project) -> Draft | None:
    """A draft that an earlier run left for this project."""
    for slot in abandoned(StateFolder(project.environment), project.environment.cwd):
        record = slot.load()
        try:
            kind, path, key = record["target"]
            base = {Path(where): blob_from_json(blob) for where, blob in record["base"].items()}
            environment: Environment = project.environment._replace(options=record["options"])
            then = project.replace(project.view.under({}, environment), record["agent"])
            draft = Draft(then, Target(kind, path and Path(path), key), base)
            draft.update(_migrated(record["values"], draft.values))
            draft.slot, draft._copy = slot, dict(record.get("copy", {}))
            if draft.take_copy() is not None:
                draft.close_copy()
                draft.keep()
        except (Refused, KeyError, TypeError, ValueError):
            continue  # It stays on disk, where its text can still be read.
        if draft.edited:
            return draft
    return None
