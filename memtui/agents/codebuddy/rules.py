"""A file's type, from its frontmatter and its size."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from memtui.agents.api import RuleFormat
from memtui.agents.kit.loading.sources import FOR_MATCHES
from memtui.agents.kit.rules import rule_notes
from memtui.formats.frontmatter import flat_header
from memtui.formats.frontmatter.header import Header, Value, split_commas
from memtui.formats.globs.dialects import MINIMATCH
from memtui.model import Pattern, Reason, Rule, Source, Span
from memtui.text.lines import JS_SPACE, trimmed, utf16_length

MAX_UNITS = 40_000
KEYS = ("enabled", "alwaysApply", "paths")
ENDINGS = (".md", ".mdc")


class Format(RuleFormat):
    patterns_key, dialect, endings = "paths", MINIMATCH, ENDINGS
    type_keys = KEYS

    def stem(self, name: str) -> str:
        return super().stem(name).removesuffix("/RULE")  # The IDE keeps a rule in a folder.

    def header(self, text: str) -> Header | None:
        return flat_header.read(text)

    def types(self, source: Source | None) -> tuple[str, ...]:
        if not source:
            return ("always", "match", "off")
        if source.kind not in ("main", "rule", "import") or not source.path.name.endswith(ENDINGS):
            return ()
        if source.kind == "import":
            return ("always", "match")
        return ("match", "off") if source.scope == "nested" else ("always", "match", "off")

    def read(self, text: str) -> Rule:
        header = flat_header.read(text)
        values, texts = header.values if header else {}, tuple(p.text for p in patterns(header))
        always = values.get("alwaysApply")
        waits = always is False or (bool(texts) and always is not True)
        return Rule("match" if waits else "always", texts, values.get("enabled") is not False)

    def write(
        self, rule: Rule, changed: Collection[str], source: Source | None
    ) -> dict[str, Value]:
        """The spelling that the program, its manual and YAML all read alike."""
        keys: dict[str, Value] = {"enabled": rule.enabled} if "enabled" in changed else {}
        gains_patterns = "patterns" in changed and rule.patterns
        if ("mode" in changed or gains_patterns) and "always" in self.types(source):
            keys["alwaysApply"] = rule.mode == "always"
        return keys | ({"paths": list(rule.patterns)} if "patterns" in changed else {})


class Typed(NamedTuple):
    type: str
    reason: Reason
    body: Span
    units: int
    patterns: tuple[Pattern, ...]
    always: bool
    notes: tuple[Reason, ...]


def patterns(header: Header | None) -> tuple[Pattern, ...]:
    value = header.values.get("paths") if header else None
    if not header or isinstance(value, flat_header.Number):
        return ()
    if isinstance(value, list):
        pieces = list(zip(value, header.items["paths"], strict=True))
    elif isinstance(value, str):
        pieces = [(piece, header.lines["paths"]) for piece in split_commas(value)]
    else:
        return ()
    return tuple(Pattern(bare, line) for text, line in pieces if (bare := text.strip(JS_SPACE)))


@lru_cache(maxsize=4096)
def parse(text: str) -> Typed:
    header = flat_header.read(text)
    found = patterns(header)
    body = trimmed(text, header.after) if header else (0, len(text))
    kind, reason = _type(header, bool(found))
    always = header is not None and header.values.get("alwaysApply") is True
    notes = tuple(_notes(text, header, found) if kind != "disabled" else ())
    return Typed(kind, reason, body, utf16_length(text[slice(*body)]), found, always, notes)


def _type(header: Header | None, has_patterns: bool) -> tuple[str, Reason]:
    values, lines = (header.values, header.lines) if header else ({}, {})
    always, line = values.get("alwaysApply"), lines.get("alwaysApply", 0)
    if values.get("enabled") is False:
        return "disabled", Reason("disabled", "it has `enabled: false`", line=lines["enabled"])
    if always is True:
        return "ALWAYS", Reason("always", "it has `alwaysApply: true`", line=line)
    if has_patterns:
        manual = "" if always is False else "a rule with `paths` and no `alwaysApply` always loads"
        text = FOR_MATCHES
        return "MANUAL", Reason("conditional", text, line=lines["paths"], manual=manual)
    if always is False:
        text = (
            "it has `alwaysApply: false` and no `paths`. The CodeBuddy IDE can apply such a rule "
            "by its description or by @name, but the CLI never loads it"
        )
        return "unsupported", Reason("unsupported", text, line=line, file_was_read=True)
    return "ALWAYS", Reason("always", "it has no `paths`, so it loads at every start")


def _notes(text: str, header: Header | None, found: tuple[Pattern, ...]) -> Iterator[Reason]:
    if not header or header.error:
        yield from rule_notes.hidden_frontmatter(text)
        return
    yield from rule_notes.swallowed_text(text, header)
    yield from rule_notes.misspelt_keys(header, KEYS)
    if header.values.get("disabled") is True:
        cause = "`disabled: true` does nothing: write `enabled: false`"
        yield Reason("ignored-key", cause, line=header.lines["disabled"])
    if not found:
        yield from rule_notes.unread_paths(text, header)
    elif header.values.get("alwaysApply") is True:
        cause = "`alwaysApply: true` makes it load at every start, and `paths` is ignored"
        # A catch-all pattern says the same as the flag does.
        same = any(pattern.text in rule_notes.CATCH_ALL for pattern in found)
        yield Reason("always-with-paths", cause, line=header.lines["alwaysApply"], minor=same)
    for key, default in (("enabled", True), ("alwaysApply", not found)):
        value = header.values.get(key)
        if isinstance(value, str):
            cause = f"`{key}: {value}` is ignored: only a bare true or false counts"
            harmless = rule_notes.meant_boolean(value) in (default, None)
            yield Reason("boolean-spelling", cause, line=header.lines[key], minor=harmless)
