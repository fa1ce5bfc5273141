"""The form for a rule or an instructions file: the keys that its agent honours, and its body."""

from collections.abc import Mapping
from pathlib import Path

from memtui.agents.base import Agent
from memtui.agents.forms.text import BODY, Form, ended, inside, with_body
from memtui.agents.kit.rule_notes import hidden_frontmatter
from memtui.disk.batch import Batch
from memtui.formats.encoding import decode
from memtui.formats.frontmatter import Header, Value, body_start
from memtui.formats.frontmatter_edit import CannotEdit, set_key
from memtui.formats.splice import normalized
from memtui.model import Field, Refused, Source, Values

_FIELDS = {
    "enabled": Field("enabled", "Enabled", "flag"),
    "alwaysApply": Field("alwaysApply", "Always apply", "flag"),
    "paths": Field("paths", "Paths", "lines", "one pattern on each line, such as src/**/*.ts"),
}


class RuleForm(Form):
    def __init__(self, agent: Agent, source: Source | None) -> None:
        self._agent = agent
        self._keys = agent.rule_keys(source)
        self._folders = agent.rule_folders()
        if not source and not self._folders:
            raise Refused(f"{agent.title} has no rules")
        self.path = source.path if source else None
        self.title = source.path.name if source else "New rule"
        text = Batch(agent.view).text(source.path) if source else ""
        header = agent.header(text) if self._keys else None
        self._body_start = body_start(text, header)
        self.values = self._key_values(header) | {"body": normalized(text[self._body_start :])}
        self.fields = (*(_FIELDS[key] for key in self._keys), BODY)
        self._add_name_and_scope()

    def _add_name_and_scope(self) -> None:
        path = self.path
        scopes = [s for s, folder in self._folders.items() if not path or folder in path.parents]
        if scopes:
            name = path.relative_to(self._folders[scopes[0]]).as_posix() if path else ""
            self.values |= {"name": name.removesuffix(".md"), "scope": scopes[0]}
            self.fields = (
                Field("name", "Name", "text", "such as api or backend/sql"),
                Field("scope", "Scope", "choice", choices=tuple(self._folders)),
                *self.fields,
            )

    def _key_values(self, header: Header | None) -> Values:
        read = header.values if header else {}
        values: Values = {
            "enabled": read.get("enabled") is not False,
            "alwaysApply": read.get("alwaysApply") is True,
            "paths": "\n".join(pattern.text for pattern in self._agent.patterns(header)),
        }
        return {key: values[key] for key in self._keys}

    def apply(self, values: Values, batch: Batch) -> Path:
        path = self._placed(values, batch)
        body = str(values["body"])
        if self.path:
            batch.rewrite(path, lambda text: with_body(text, self._body_start, body))
        else:
            batch.create(path, ended(body))
        set_keys(self._agent, batch, path, self._changed_keys(values))
        return path

    def _placed(self, values: Values, batch: Batch) -> Path:
        if self.path and all(values.get(key) == self.values.get(key) for key in ("name", "scope")):
            return self.path
        folder = self._folders[str(values["scope"])]
        path = inside(batch.view, folder, str(values["name"]), self._agent.rule_endings)
        if self.path and str(path) != str(self.path):  # On Windows, paths are equal in any case.
            batch.move(self.path, path)
        return path

    def _changed_keys(self, values: Values) -> dict[str, Value]:
        changed: dict[str, Value] = {
            key: values[key] for key in self._keys if values[key] != self.values[key]
        }
        if "paths" in changed:
            lines = str(changed.pop("paths")).split("\n")
            patterns = [line.strip() for line in lines if line.strip()]
            if "\n".join(patterns) != self.values["paths"]:
                changed |= with_paths(self._keys, patterns, bool(values.get("alwaysApply")))
        return changed


def with_paths(keys: tuple[str, ...], patterns: list[str], always: bool) -> dict[str, Value]:
    """The spelling that the program, its manual and YAML all read alike."""
    explicit = patterns and "alwaysApply" in keys and not always
    return {"alwaysApply": False, "paths": patterns} if explicit else {"paths": patterns}


def set_keys(agent: Agent, batch: Batch, path: Path, wanted: Mapping[str, Value]) -> None:
    """Set frontmatter keys, and read the file back as the agent would."""
    if not wanted:
        return
    batch.write(path, with_keys(agent, path, batch.text(path), wanted))
    file = batch.view.read(path)
    encoding, header = decode(file.data)[1], agent.header(file.text)
    if not header and agent.header(batch.text(path)):
        cause = "starts with a BOM" if encoding.codec == "utf-8" else f"is in {encoding.name}"
        raise Refused(
            f"{path} {cause}, so {agent.title} reads no frontmatter in it. "
            "Mend that first: see `memtui check`"
        )
    for key, value in wanted.items():
        if (header.values.get(key, []) if header else []) != value:
            raise Refused(f"{path}: {agent.title} would not read `{key}` back as it was typed")


def with_keys(agent: Agent, path: Path, text: str, wanted: Mapping[str, Value]) -> str:
    header = agent.header(text)
    if not header and (fault := next(hidden_frontmatter(text), None)):
        raise Refused(f"{path}: {fault.text}. Mend that first: see `memtui check`")
    for key, value in wanted.items():
        try:
            if not (now := agent.header(text)) or now.values.get(key) != value:
                text = set_key(text, agent.header, key, value)
        except CannotEdit as error:
            if header and header.error:
                cause = f"its frontmatter isn't valid ({header.error}). Mend that by hand"
                raise Refused(f"{path}: {cause}") from None
            raise Refused(
                f"memtui can't set `{key}` in {path}, as {error}. Edit it by hand"
            ) from None
    return text
