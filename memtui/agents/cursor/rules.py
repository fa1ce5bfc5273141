"""Cursor's four types of rule, and how each is written."""

import re
from collections.abc import Collection, Iterable

from memtui.agents.api import RuleFormat
from memtui.agents.cursor import frontmatter
from memtui.agents.cursor.frontmatter import GLOBS
from memtui.formats.frontmatter.header import Bare, Header, Value
from memtui.formats.globs.dialects import Minimatch
from memtui.formats.globs.names import TooCostly
from memtui.model import Mode, Refused, Rule, Source

ENDING = ".mdc"
DIALECT = Minimatch(dots=True, base_names=False)
TYPE_BY_MODE = {
    "always": "Always",
    "match": "Specific files",
    "request": "Intelligently",
    "mention": "Manual",
}
_SPACE_IN_BRACES = r"(?<=,) +(?=[^{}]*\})"  # A slip that can't be seen once the braces are gone.


def read_rule(text: str) -> Rule:
    """Return when a rule loads. The first of `alwaysApply`, `globs` and `description` decides."""
    header = frontmatter.read(text)
    if not header:
        return Rule("always")
    patterns = tuple(pattern.text for pattern in frontmatter.read_patterns(header))
    description = frontmatter.read_description(header)
    mode: Mode
    if header.values.get("alwaysApply") is True:
        mode = "always"
    elif patterns:
        mode = "match"
    elif description:
        mode = "request"
    else:
        mode = "mention"
    return Rule(mode, patterns, description=description)


class CursorRules(RuleFormat):
    """Reads and writes a rule's `description`, `globs` and `alwaysApply`."""

    patterns_key = GLOBS
    dialect = DIALECT
    endings = (ENDING,)
    type_keys = ("alwaysApply",)
    has_description = True
    list_form = "with commas, and no brackets or quotes"

    def header(self, text: str) -> Header | None:
        return frontmatter.read(text)

    def read(self, text: str) -> Rule:
        return read_rule(text)

    def types(self, source: Source | None) -> tuple[str, ...]:
        """Return the four modes for a rule. Cursor has no way to turn one off."""
        if source and source.kind != "rule":
            return ()
        return tuple(TYPE_BY_MODE)

    def write(
        self, rule: Rule, changed: Collection[str], source: Source | None
    ) -> dict[str, Value]:
        """Return the keys to set for a rule's changed fields, or all keys for a new rule.

        A key that would give the rule another type is removed.
        """
        sets_mode = "mode" in changed or not source or not frontmatter.read(source.raw)
        if sets_mode:
            _require_what_decides(rule)
        keys: dict[str, Value] = {}
        if "description" in changed:
            keys["description"] = rule.description or []
        if "patterns" in changed:
            _require_unread_kept(rule, source)
            keys[GLOBS] = format_globs(rule.patterns)
        if sets_mode:
            keys.update(_keys_for_mode(rule))
        return keys


def _keys_for_mode(rule: Rule) -> dict[str, Value]:
    """Return the keys that give a rule its type. An empty list removes its key."""
    keys: dict[str, Value] = {}
    if rule.mode == "mention" and rule.description:
        keys["description"] = []
    if rule.mode in ("request", "mention") and rule.patterns:
        keys[GLOBS] = []
    keys["alwaysApply"] = rule.mode == "always"
    return keys


def _require_what_decides(rule: Rule) -> None:
    """Refuse a type that the rule wouldn't have, for lack of patterns or of a description."""
    if rule.mode == "match" and not rule.patterns:
        raise Refused("an On match rule needs a pattern, or Cursor takes it for another type")
    if rule.mode == "request" and not rule.description:
        raise Refused("the agent asks for a rule by its description, so this type needs one")


def _require_unread_kept(rule: Rule, source: Source | None) -> None:
    """Refuse an edit of a rule's patterns that would drop some which are written, and not read."""
    if not source or not source.trigger or not source.trigger.patterns:
        return
    for note in source.notes:
        if note.code == "paths-unread" and not set(note.right_patterns or ()) <= set(rule.patterns):
            raise Refused(f"{note.text}. Mend that first, with `memtui check --fix`")


def format_globs(patterns: Iterable[str]) -> Value:
    """Return `globs` in the one form that every version reads: `a,b`, bare and with no braces."""
    expanded = []
    for pattern in patterns:
        try:
            alternatives = DIALECT.alternatives(re.sub(_SPACE_IN_BRACES, "", pattern))
        except TooCostly as error:
            raise Refused(f"{pattern} can't be written without braces: {error}") from None
        if any("," in text for text in alternatives):
            raise Refused(f"Cursor would split {pattern} at its comma. Write ? in its place")
        expanded += alternatives
    if not expanded:
        return []
    return Bare(",".join(dict.fromkeys(expanded)))
