"""The form for a rule or an instructions file: its name, its type, its patterns and its text."""

from pathlib import Path
from typing import Any

from memtui.agents.api import Form, RuleFormat
from memtui.agents.kit.file_names import inside
from memtui.agents.kit.rules.header_keys import set_keys
from memtui.agents.kit.text_form import BODY, as_body, ended, with_body
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.frontmatter.header import body_start, frontmatter_end
from memtui.model import Field, Source, Values
from memtui.text.splice import normalized


class RuleForm(Form):
    def __init__(self, view: DiskView, rules: RuleFormat, source: Source | None) -> None:
        self._rules, self._source = rules, source
        self.path = source.path if source else None
        self.title = source.path.name if source else "New rule"
        text, types = Batch(view).text(source.path) if source else "", rules.types(source)
        self.values = {"body": normalized(text[self._body_start(text) :])}
        self.fields = (BODY,)
        if types:
            rule = rules.read(text)
            mode = rule.mode if rule.mode in types else types[0]
            self.values |= {"mode": mode} | (
                {"enabled": rules.is_enabled(source, text)} if "off" in types else {}
            )
            if "off" in types:
                self.values["personal"] = False  # It has no field, and says for whom it goes off.
            fields = [Field("mode", "Type", "rule-type", choices=types)]
            if rules.has_description:
                self.values["description"] = rule.description
                fields.append(Field("description", "Description", "text", "when the rule applies"))
            if rules.patterns_key:
                self.values["paths"] = "\n".join(rule.patterns)
                hint = "one on each line, such as src/**/*.ts"
                fields.append(Field("paths", "Patterns", "patterns", hint))
            self.fields = (*fields, BODY)
        self._add_name_and_scope()

    def _body_start(self, text: str) -> int:
        has_type = bool(self._rules.types(self._source))
        return body_start(text, self._rules.header(text) if has_type else None)

    def _add_name_and_scope(self) -> None:
        path, folders = self.path, self._rules.folders
        if scopes := [s for s, folder in folders.items() if not path or folder in path.parents]:
            name = path.relative_to(folders[scopes[0]]).as_posix() if path else ""
            self.values |= {"name": name.removesuffix(self._rules.endings[0]), "scope": scopes[0]}
            self.fields = (
                Field("name", "Name", "text", "such as api or backend/sql"),
                Field("scope", "Scope", "choice", choices=tuple(folders)),
                *self.fields,
            )

    def implied(self, values: Values, changed: Values) -> Values:
        """A rule's first pattern is meant to make it conditional."""
        had, has = (str(each.get("paths", "")).strip() for each in (values, changed))
        return (
            {"mode": "match"}
            if has and not had and "paths" in values and "mode" not in changed
            else {}
        )

    def apply(self, given: Values, batch: Batch) -> Path:
        values = self.values | given
        path, body = self._placed(values, batch), str(values["body"])
        was_off, is_off = (each.get("enabled") is False for each in (self.values, values))
        if self.path and was_off and (path != self.path or not is_off):
            self._rules.switch(batch, self.path, on=True)
        if not self.path:
            batch.create(path, ended(body if frontmatter_end(body) else as_body(body)))
        elif body != self.values["body"]:
            batch.rewrite(path, lambda text: with_body(text, self._body_start(text), body))
        edited = (
            key for key in ("enabled", "description") if values.get(key) != self.values.get(key)
        )
        changed: dict[str, Any] = {key: values[key] for key in edited}
        if "mode" in given:
            changed["mode"] = given["mode"]
        patterns = tuple(filter(None, map(str.strip, str(values.get("paths", "")).split("\n"))))
        if "\n".join(patterns) != self.values.get("paths", ""):
            changed["patterns"] = patterns
        set_rule(self._rules, batch, self._source, path, **changed)
        if is_off and (path != self.path or not was_off):
            self._rules.switch(batch, path, on=False, personal=bool(values["personal"]))
        return path

    def _placed(self, values: Values, batch: Batch) -> Path:
        if self.path and all(values.get(key) == self.values.get(key) for key in ("name", "scope")):
            return self.path
        folder = self._rules.folders[str(values["scope"])]
        path = inside(batch.view, folder, str(values["name"]), self._rules.endings)
        if self.path and str(path) != str(self.path):  # On Windows, paths are equal in any case.
            batch.move(self.path, path)
        return path


def set_rule(
    rules: RuleFormat, batch: Batch, source: Source | None, path: Path, **changed: Any
) -> None:
    """Change some fields of the neutral `Rule` that a file holds."""
    if changed or not source:
        rule = rules.read(batch.text(path))._replace(**changed)
        set_keys(rules.header, batch, path, rules.write(rule, changed, source))
