"""An edit in progress: a form's values, and the bytes that the form was opened on."""

import os
from functools import cached_property
from pathlib import Path

from memtui.disk.state import StateFolder, blob_from_json, blob_to_json
from memtui.disk.view import Place, read_blob
from memtui.model import Blob, Change, Refused, Target, Values
from memtui.store import changes
from memtui.store.project import Project

MAX_DRAFTS = 50
MAX_BYTES = 32 * 2**20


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
        self.stored_as = ""

    def rebase(self, project: Project) -> None:
        """Follow the disk for every file but the edited one, which stays as it was read."""
        self.project = project.but(project.view.under(self.base))
        self.form = changes.form_for(self.project, self.target)
        self.__dict__.pop("outcome", None)

    def update(self, values: Values) -> None:
        self.values = self.values | values
        self.__dict__.pop("outcome", None)

    @property
    def edited(self) -> Values:
        return {
            key: value for key, value in self.values.items() if value != self.form.values.get(key)
        }

    @cached_property
    def outcome(self) -> tuple[Change, Path] | Refused:
        try:
            return changes.submitted(self.project, self.form, self.edited)
        except Refused as error:
            return error

    def is_outdated(self, project: Project) -> bool:
        """The same as `on_disk`, from what has already been read."""
        return any(project.view.read(p).data != (blob.data or b"") for p, blob in self.base.items())

    def on_disk(self) -> dict[Path, Blob]:
        """The edited file as it is now, if it has changed since the form was opened."""
        now = {path: read_blob(path) for path in self.base}
        return {path: blob for path, blob in now.items() if blob.content != self.base[path].content}

    def overwriting(self, change: Change, theirs: dict[Path, Blob]) -> Change:
        """The change, made to replace the version that the user has been shown."""
        edits = (e._replace(before=theirs.get(e.old_path, e.before)) for e in change.edits)
        # A file that has been deleted meanwhile can't move, so it is made anew.
        kept = (edit._replace(moved_from=None) if edit.before.absent else edit for edit in edits)
        return change._replace(edits=tuple(kept))

    def merged(self, project: Project) -> Change | None:
        """The edit on top of the disk's version, if the two changed different fields."""
        try:
            theirs = changes.form_for(project, self.target).values
            is_entry = bool(self.target.key)  # Another entry may stand on its line by now.
            if any(theirs[k] != self.form.values[k] for k in (theirs if is_entry else self.edited)):
                return None
            return changes.filled(project, self.target, self.edited)[0]
        except (Refused, KeyError):
            return None

    def keep(self) -> None:
        """Write it to the state folder, to outlive a crash. Each process has its own record."""
        place, target = self.project.place, self.target
        state = StateFolder(place)
        mine = f"-{os.getpid()}.json"
        name = (
            self.stored_as
            if self.stored_as.endswith(mine)
            else f"drafts/{os.urandom(6).hex()}{mine}"
        )
        record = {
            "project": str(place.cwd),
            "agent": self.project.name,
            "options": dict(place.options),
            "target": [target.kind, target.path and str(target.path), target.key],
            "base": {str(path): blob_to_json(blob) for path, blob in self.base.items()},
            "values": self.edited,
        }
        try:
            state.save(name, record)
            if name != self.stored_as:
                self.drop()
                self.stored_as = name
                state.prune("drafts", MAX_DRAFTS, MAX_BYTES)
        except OSError as error:
            raise Refused(f"the draft can't be kept in {state.path}: {error.strerror}") from None

    def drop(self) -> None:
        if self.stored_as:
            StateFolder(self.project.place).remove(self.stored_as)
        self.stored_as = ""


def restore(project: Project) -> Draft | None:
    """A draft that an earlier run left for this project."""
    state = StateFolder(project.place)
    for name in state.names("drafts"):
        record = state.load(name) or {}
        if record.get("project") != str(project.place.cwd):
            continue
        try:
            kind, path, key = record["target"]
            base = {Path(where): blob_from_json(blob) for where, blob in record["base"].items()}
            place: Place = project.place._replace(options=record["options"])
            then = project.but(project.view.under({}, place), record["agent"])
            draft = Draft(then, Target(kind, path and Path(path), key), base)
            draft.update(record["values"])
        except (Refused, KeyError, TypeError, ValueError):
            continue  # It stays on disk, where its text can still be read.
        draft.stored_as = name
        return draft
    return None
