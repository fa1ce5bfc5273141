"""The form for a skill: its name, its description, any patterns, and its text."""

import re
from pathlib import Path

from memtui.agents.api import Form
from memtui.agents.kit.file_names import resolve_typed_name
from memtui.agents.kit.rules.header_keys import set_keys
from memtui.agents.kit.skills.moving import move_skill_folder
from memtui.agents.kit.skills.notes import text_of
from memtui.agents.kit.text_form import BODY, with_body, with_final_newline
from memtui.agents.skill_format import SKILL_FILE, Skills
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.frontmatter.header import Value, body_start
from memtui.model import Field, Refused, Source, Values
from memtui.text.lines import collapse_spaces
from memtui.text.splice import normalize_line_ends

# Every agent takes such a name, and shows it unchanged.
_PORTABLE_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"


class SkillForm(Form):
    """The form for a skill. Only one that lies right in a skills folder has a name and a scope."""

    def __init__(self, view: DiskView, skills: Skills, source: Source | None) -> None:
        """Fill in the form from a skill's row, or leave it blank for a new skill."""
        self._skills = skills
        self._source = source
        self.path = source.path if source else None
        self.title = source.name if source else "New skill"
        self._text = Batch(view).text(source.path) if source else ""
        header = skills.header(self._text)
        self._lacks_needed_name = skills.needs_name and not text_of(header, "name")

        self.values = {
            "description": collapse_spaces(text_of(header, "description")),
            "body": normalize_line_ends(self._text[body_start(self._text, header) :]),
        }
        fields = self._add_name_and_scope()
        hint = "what it does, and when to use it"
        fields.append(
            Field("description", "Description", "text", hint, limit=skills.cap, shows_count=True)
        )
        if skills.can_wait(source):
            self.values["paths"] = "\n".join(skills.patterns_in(self._text))
            hint = "none, or one on each line to offer it only for matching files"
            fields.append(Field("paths", "Patterns", "patterns", hint))
        if source and skills.can_switch(source):
            self.values["enabled"] = source.reason.code != "turned-off"
            self.values["personal"] = False  # It has no field, and says for whom it goes off.
        self.fields = (*fields, BODY)

    def _add_name_and_scope(self) -> list[Field]:
        """Fill in the name and the scope and return their fields, or none if it can't move."""
        source = self._source
        scopes = tuple(self._skills.homes)
        if not source:
            self.values["name"] = ""
            self.values["scope"] = scopes[0]
        elif source.scope in scopes and source.path.match(f"skills/*/{SKILL_FILE}"):
            self.values["name"] = source.path.parent.name
            self.values["scope"] = source.scope
        else:
            return []
        return [
            Field("name", "Name", "text", "such as file-ticket"),
            Field("scope", "Scope", "choice", choices=scopes),
        ]

    def explain_missing(self, key: str) -> str:
        source = self._source
        if key in ("name", "scope"):
            return f"{self.title} isn't in a folder of skills that memtui manages; move it by hand"
        if key in ("enabled", "personal") and source:
            if source.text:
                return f"the agent has no setting that turns {self.title} off"
            return f"no switch decides whether {self.title} is offered: {source.reason.text}"
        if key == "paths":
            return f"the agent reads no patterns in {self.title}, so there are none to set or clear"
        return f"{self.title} is a skill, and the model decides by its description when to use it"

    def length_of(self, key: str, values: Values) -> int:
        return self._skills.measure(str(values[key]).strip(), self._text)

    def apply(self, given: Values, batch: Batch) -> Path:
        """Create the skill, or move and edit it, as the values call for, and return its file."""
        values = self.values | given
        path = self._choose_path(values, batch.view)
        if self.path and path != self.path:
            self._require_on(values)
            move_skill_folder(batch, self.path.parent, path.parent)

        body = str(values["body"])
        if not self.path:
            batch.create(path, "")
        keys = self._find_changed_keys(values)
        if self._lacks_needed_name and (keys or "name" in given):
            keys = {"name": path.parent.name} | keys
        set_keys(self._skills.header, batch, path, keys)
        if not self.path:
            batch.write(path, batch.text(path) + with_final_newline(body))
        elif body != self.values["body"]:
            text = batch.text(path)
            batch.write(path, with_body(text, body_start(text, self._skills.header(text)), body))

        if self._source and values.get("enabled") != self.values.get("enabled"):
            self._skills.switch(
                batch, self._source, bool(values["enabled"]), bool(values["personal"])
            )
        return path

    def _require_on(self, values: Values) -> None:
        """Refuse to move a skill that is off, or that these values turn off."""
        is_on = self.values.get("enabled", True)
        stays_on = values.get("enabled", True)
        if not is_on or not stays_on:
            raise Refused("a setting turns it off by its name or place, so move it while it is on")

    def _choose_path(self, values: Values, view: DiskView) -> Path:
        """Return the file that the name and scope stand for. If neither is edited, it stays."""
        same_name = values.get("name") == self.values.get("name")
        if self.path and same_name and values.get("scope") == self.values.get("scope"):
            return self.path
        name = str(values["name"]).strip()
        if not name:
            raise Refused("it needs a name")
        if not (self.path and same_name) and not re.fullmatch(_PORTABLE_NAME, name):
            raise Refused("a skill's name may have up to 64 ASCII letters, digits and dashes")
        home = self._skills.homes[str(values["scope"])]
        if self.path and values["scope"] == self.values["scope"]:
            home = self.path.parent.parent
        return resolve_typed_name(view, home, f"{name}/{SKILL_FILE}")

    def _find_changed_keys(self, values: Values) -> dict[str, Value]:
        """Return the frontmatter keys that these values change."""
        keys: dict[str, Value] = {}
        if values.get("name") != self.values.get("name"):
            keys["name"] = str(values["name"]).strip()
        description = collapse_spaces(str(values["description"]))
        if description != self.values["description"] or not self.path:
            if not description:
                raise Refused("it needs a description, by which the model knows when to use it")
            keys["description"] = description
        lines = str(values.get("paths", "")).split("\n")
        patterns = [line.strip() for line in lines if line.strip()]
        if "\n".join(patterns) != self.values.get("paths", ""):
            keys["paths"] = patterns
        return keys
