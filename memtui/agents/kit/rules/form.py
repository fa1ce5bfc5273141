"""The form for a rule or an instructions file: its name, its type, its patterns and its text."""

from pathlib import Path
from typing import Any

from memtui.agents.api import Form, RuleFormat
from memtui.agents.kit.file_names import resolve_typed_name
from memtui.agents.kit.rules.header_keys import set_keys
from memtui.agents.kit.text_form import BODY, guard_leading_ruler, with_body, with_final_newline
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.frontmatter.header import body_start, frontmatter_end
from memtui.model import Field, Source, Values
from memtui.text.splice import normalize_line_ends


class RuleForm(Form):
    """The form for a rule or an instructions file. It has only the fields that apply to it."""

    def __init__(self, view: DiskView, rules: RuleFormat, source: Source | None) -> None:
        """Fill in the form from a file's row, or leave it blank for a new rule."""
        self._rules = rules
        self._source = source
        self._types = rules.types(source)
        if source:
            self.path = source.path
            self.title = source.path.name
            text = Batch(view).text(source.path)
        else:
            self.path = None
            self.title = "New rule"
            text = ""

        self.values = {"body": normalize_line_ends(text[self._find_body_start(text) :])}
        self.fields = (BODY,)
        if self._types:
            self._add_frontmatter_fields(text)
        self._add_name_and_scope_fields()

    def explain_missing(self, key: str) -> str:
        if key != "enabled":
            return ""
        if "mention" in self._types:
            return f"the agent has no switch for {self.title}. With --on-mention it waits for @NAME"
        return f"the agent has no switch that turns {self.title} on or off"

    def _find_body_start(self, text: str) -> int:
        """Return where the body starts. In a file that can't have a type, all of it is body."""
        if not self._types:
            return 0
        return body_start(text, self._rules.header(text))

    def _add_frontmatter_fields(self, text: str) -> None:
        """Put the fields that say when the rule loads before the others, and fill them in."""
        rules = self._rules
        rule = rules.read(text)
        fields = [Field("mode", "Type", "rule-type", choices=self._types)]
        if rule.mode in self._types:
            self.values["mode"] = rule.mode
        else:
            self.values["mode"] = self._types[0]
        if "off" in self._types:
            self.values["enabled"] = rules.is_enabled(self._source, text)
            self.values["personal"] = False  # It has no field, and says for whom it goes off.
        if rules.has_description:
            self.values["description"] = rule.description
            fields.append(Field("description", "Description", "text", "when the rule applies"))
        if rules.patterns_key:
            self.values["paths"] = "\n".join(rule.patterns)
            hint = "one on each line, such as src/**/*.ts"
            fields.append(Field("paths", "Patterns", "patterns", hint))
        self.fields = (*fields, *self.fields)

    def _add_name_and_scope_fields(self) -> None:
        """Put a name and a scope before the other fields, unless the file is in no rules folder."""
        scope = self._find_scope()
        if scope is None:
            return
        folders = self._rules.folders
        name = ""
        if self.path:
            name = self.path.relative_to(folders[scope]).as_posix()
        self.values["name"] = name.removesuffix(self._rules.endings[0])
        self.values["scope"] = scope
        self.fields = (
            Field("name", "Name", "text", "such as api or backend/sql"),
            Field("scope", "Scope", "choice", choices=tuple(folders)),
            *self.fields,
        )

    def _find_scope(self) -> str | None:
        """Return the scope whose rules folder holds the file, if any. A new rule gets the first."""
        for scope, folder in self._rules.folders.items():
            if not self.path or folder in self.path.parents:
                return scope
        return None

    def implied(self, values: Values, changed: Values) -> Values:
        """Make a rule conditional when it gets its first pattern, unless its type is set too."""
        if "paths" not in values or "mode" in changed:
            return {}
        old_patterns = str(values["paths"]).strip()
        new_patterns = str(changed.get("paths", "")).strip()
        if new_patterns and not old_patterns:
            return {"mode": "match"}
        return {}

    def apply(self, given: Values, batch: Batch) -> Path:
        """Create the file, or move and edit it, as the values call for, and return its path."""
        values = self.values | given
        path = self._choose_path(values, batch.view)
        if self.path and str(path) != str(self.path):  # On Windows, paths ignore letter case.
            batch.move(self.path, path)

        # Some agents list the rules that are off by path, in their settings. So a rule that moves
        # while off is turned on at its old path, and off again at its new one.
        has_new_path = path != self.path
        was_off = self.values.get("enabled") is False
        is_off = values.get("enabled") is False
        if self.path and was_off and (has_new_path or not is_off):
            self._rules.switch(batch, self.path, on=True)

        self._write_body(batch, path, str(values["body"]))
        set_rule(self._rules, batch, self._source, path, **self._find_changed_fields(given))

        if is_off and (has_new_path or not was_off):
            self._rules.switch(batch, path, on=False, personal=bool(values["personal"]))
        return path

    def _choose_path(self, values: Values, view: DiskView) -> Path:
        """Return the path that the name and scope stand for. If neither is edited, it stays."""
        same_name = values.get("name") == self.values.get("name")
        same_scope = values.get("scope") == self.values.get("scope")
        if self.path and same_name and same_scope:
            return self.path
        folder = self._rules.folders[str(values["scope"])]
        return resolve_typed_name(view, folder, str(values["name"]), self._rules.endings)

    def _write_body(self, batch: Batch, path: Path, body: str) -> None:
        """Create a new rule's file with this body, or put an edited body into the existing file."""
        if not self.path:
            has_own_frontmatter = frontmatter_end(body) > 0
            if not has_own_frontmatter:
                body = guard_leading_ruler(body)
            batch.create(path, with_final_newline(body))
        elif body != self.values["body"]:
            text = batch.text(path)
            batch.write(path, with_body(text, self._find_body_start(text), body))

    def _find_changed_fields(self, given: Values) -> dict[str, Any]:
        """Return the fields of the `Rule` that these values change, and the mode if given."""
        values = self.values | given
        changed: dict[str, Any] = {}
        for key in ("enabled", "description"):
            if values.get(key) != self.values.get(key):
                changed[key] = values[key]
        if "mode" in given:
            changed["mode"] = given["mode"]
        lines = str(values.get("paths", "")).split("\n")
        patterns = tuple(line.strip() for line in lines if line.strip())
        if "\n".join(patterns) != self.values.get("paths", ""):
            changed["patterns"] = patterns
        return changed


def set_rule(
    rules: RuleFormat, batch: Batch, source: Source | None, path: Path, **changed: Any
) -> None:
    """Change some fields of the neutral `Rule` that a file holds, in the agent's own keys.

    A new rule, which has no `source`, gets the agent's usual keys even if no field is changed.
    """
    if source and not changed:
        return
    rule = rules.read(batch.text(path))._replace(**changed)
    keys = rules.write(rule, changed, source)
    set_keys(rules.header, batch, path, keys)
