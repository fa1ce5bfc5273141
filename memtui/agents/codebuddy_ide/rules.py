"""The IDE's three types of rule: always, agent-requested and manual."""

from collections.abc import Collection, Iterator
from pathlib import Path

from memtui.agents.api import RuleFormat
from memtui.agents.kit.loading.sources import read_whole
from memtui.agents.kit.rules.on_request import description_row, mention_row
from memtui.agents.kit.rules.rule_notes import explain_mistyped_key
from memtui.disk.view import DiskView
from memtui.formats.frontmatter import flat_header
from memtui.formats.frontmatter.header import Header, Value
from memtui.model import Mode, Reason, Refused, Rule, Source, State
from memtui.text.lines import BOM, trimmed_span

RULE_FILE = "RULE.mdc"  # The IDE keeps each rule in a folder of its own, under this name.
_TYPE_BY_MODE = {"always": "Always", "request": "Agent requested", "mention": "Manual"}


class Format(RuleFormat):
    """How the IDE's rules say when they load: by `alwaysApply` and a description, not by paths."""

    patterns_key = ""
    endings = (f"/{RULE_FILE}", ".mdc", ".md")
    has_description = True
    type_keys = ("alwaysApply", "enabled")

    def header(self, text: str) -> Header | None:
        return flat_header.read(text)

    def types(self, source: Source | None) -> tuple[str, ...]:
        """Return the three modes and `off` for a rule, and nothing for any other file."""
        if source and source.kind != "rule":
            return ()
        return (*_TYPE_BY_MODE, "off")

    def read(self, text: str) -> Rule:
        """Return when a rule loads: always, on request if it has a description, or on a mention."""
        header = self.header(text.removeprefix(BOM))
        if not header:
            return Rule("always")
        description = header.values.get("description")
        if not isinstance(description, str):
            description = ""

        mode: Mode
        if header.values.get("alwaysApply") is True:
            mode = "always"
        elif description:
            mode = "request"
        else:
            mode = "mention"
        is_enabled = header.values.get("enabled") is not False
        return Rule(mode, enabled=is_enabled, description=description)

    def write(
        self, rule: Rule, changed: Collection[str], source: Source | None
    ) -> dict[str, Value]:
        """Return the keys to set for a rule's changed fields, or all keys for a new rule."""
        if rule.mode == "request" and not rule.description:
            raise Refused("the agent asks for a rule by its description, so this type needs one")
        is_new = source is None
        keys: dict[str, Value] = {}
        if is_new or "mode" in changed or "description" in changed:
            # A manual rule can't keep its description, which would make it an agent-requested one.
            if rule.description and rule.mode != "mention":
                keys["description"] = rule.description
            else:
                keys["description"] = []  # This removes the key.
            keys["alwaysApply"] = rule.mode == "always"
        if is_new or "enabled" in changed:
            keys["enabled"] = rule.enabled
        return keys

    def load(self, view: DiskView, path: Path, scope: str) -> list[Source]:
        """Return a rule's row. An agent-requested rule has two: its description, and its text."""
        source = read_whole(view, path, scope, kind="rule")
        if not source.is_sent:
            return [source]
        header = self.header(source.raw.removeprefix(BOM))
        if not header or header.error:
            text = "how the IDE treats a rule without frontmatter is unknown"
            unknown = source.skipped(Reason("unknown", text, path))
            return [unknown._replace(state=State.UNKNOWN)]
        rule = self.read(source.raw)
        if not rule.enabled:
            line = header.lines["enabled"]
            return [source.skipped(Reason("disabled", "it has `enabled: false`", path, line))]

        source = source.with_notes(_find_mistyped_keys(source.raw.removeprefix(BOM), header))
        source = _without_frontmatter(source, header)
        source = source._replace(type=_TYPE_BY_MODE[rule.mode], description=rule.description)
        if rule.mode == "always":
            return [_always_row(source)]
        name = _rule_name(path)
        waiting = mention_row(source, name, view.cwd, by_model=rule.mode == "request")
        if rule.mode == "mention":
            return [waiting]
        text = f"{name}: {rule.description}"
        return [description_row(source, text, "name", evidence="assumed"), waiting]


def _find_mistyped_keys(text: str, header: Header) -> Iterator[Reason]:
    """Yield a note for each key that isn't read, since its colon only looks like one."""
    for key in ("description", "alwaysApply", "enabled"):
        mistyped = explain_mistyped_key(text, header, key)
        if mistyped:
            yield mistyped


def _without_frontmatter(source: Source, header: Header) -> Source:
    """Return a row that sends only the body. `header` was read from the text without its BOM."""
    body_start = header.fence_end
    if source.raw.startswith(BOM):
        body_start += len(BOM)
    return source.with_spans(trimmed_span(source.raw, body_start))


def _rule_name(path: Path) -> str:
    """Return the name by which a prompt mentions a rule: its folder's, for a `RULE.mdc`."""
    if path.name == RULE_FILE:
        return path.parent.name
    return path.stem


def _always_row(source: Source) -> Source:
    """Return the row of a rule that is always sent.

    The manual says so only of a project's `RULE.mdc`. Of any other file, it is assumed.
    """
    reason = Reason("always", "it has `alwaysApply: true`", source.path)
    is_usual_place = source.path.name == RULE_FILE and source.scope == "project"
    if not is_usual_place:
        reason = reason._replace(evidence="assumed")
    return source._replace(reason=reason)
