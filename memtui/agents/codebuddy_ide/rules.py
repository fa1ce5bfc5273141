"""The IDE's three types of rule: always, agent-requested and manual."""

from collections.abc import Collection
from pathlib import Path

from memtui.agents.api import RuleFormat
from memtui.agents.kit.loading.sources import read_whole
from memtui.disk.view import DiskView
from memtui.formats.frontmatter import flat_header
from memtui.formats.frontmatter.header import Header, Value
from memtui.model import Evidence, Mode, Reason, Refused, Rule, Source, State, Trigger
from memtui.text.lines import BOM, trimmed

OWN_FILE = "RULE.mdc"
_TYPES = {"always": "Always", "request": "Agent requested", "mention": "Manual"}


class Format(RuleFormat):
    patterns_key, endings, has_description = "", (f"/{OWN_FILE}", ".mdc", ".md"), True
    type_keys = ("alwaysApply", "enabled")

    def header(self, text: str) -> Header | None:
        return flat_header.read(text)

    def types(self, source: Source | None) -> tuple[str, ...]:
        return (*_TYPES, "off") if not source or source.kind == "rule" else ()

    def read(self, text: str) -> Rule:
        values = header.values if (header := self.header(text.removeprefix(BOM))) else {}
        description = said if isinstance(said := values.get("description"), str) else ""
        mode: Mode = "request" if description else "mention"
        mode = "always" if values.get("alwaysApply") is True or not header else mode
        return Rule(mode, (), values.get("enabled") is not False, description)

    def write(
        self, rule: Rule, changed: Collection[str], source: Source | None
    ) -> dict[str, Value]:
        if rule.mode == "request" and not rule.description:
            raise Refused("the agent asks for a rule by its description, so this type needs one")
        keys: dict[str, Value] = {}
        if {"mode", "description"} & {*changed} or not source:
            # With a description, a rule that isn't always sent is an agent-requested one.
            keys["description"] = [] if rule.mode == "mention" else rule.description or []
            keys["alwaysApply"] = rule.mode == "always"
        return keys | ({"enabled": rule.enabled} if "enabled" in changed or not source else {})

    def load(self, view: DiskView, path: Path, scope: str) -> list[Source]:
        """An agent-requested rule is two rows: its description, and its text."""
        source = read_whole(view, path, scope, "rule")
        if not source.sent:
            return [source]
        text, name = source.raw, path.parent.name if path.name == OWN_FILE else path.stem
        header, rule = self.header(text.removeprefix(BOM)), self.read(text)
        if not header or header.error:
            said = "how the IDE treats a rule without frontmatter is unknown"
            return [source.skipped(Reason("unknown", said, path))._replace(state=State.UNKNOWN)]
        if not rule.enabled:
            line = header.lines["enabled"]
            return [source.skipped(Reason("disabled", "it has `enabled: false`", path, line))]
        is_usual = path.name == OWN_FILE and scope == "project" and rule.mode == "always"
        evidence: Evidence | None = None if is_usual else "assumed"
        source = source.with_spans(trimmed(text, header.after + text.startswith(BOM)))
        source = source._replace(type=_TYPES[rule.mode], description=rule.description)
        if rule.mode == "always":
            return [
                source._replace(
                    reason=Reason("always", "it has `alwaysApply: true`", path, 0, evidence)
                )
            ]
        asks = rule.mode == "request"
        said = f"it is sent on @{name}" + (", or when the model asks for it" if asks else "")
        body = source._replace(
            state=State.WAITING,
            reason=Reason("on-request" if asks else "on-mention", said, path, 0, evidence),
            trigger=Trigger((), view.cwd, mention=name, by_model=asks),
            identity=path,
        )
        listed = Reason("listed", "its name and description are sent", path, 0, evidence)
        summary = source._replace(reason=listed, text=f"{name}: {rule.description}", key="listed")
        return [summary._replace(kept=()), body] if asks else [body]
