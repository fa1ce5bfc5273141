"""A file's type, from its frontmatter and its size."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from memtui.agents.api import RuleFormat
from memtui.agents.kit.loading.sources import SENT_ON_MATCH
from memtui.agents.kit.rules import rule_notes
from memtui.formats.frontmatter import flat_header
from memtui.formats.frontmatter.header import Header, Value, split_commas
from memtui.formats.globs.dialects import MINIMATCH
from memtui.model import Pattern, Reason, Rule, Source, Span
from memtui.text.lines import JS_SPACE, trimmed_span, utf16_length

MAX_UNITS = 40_000  # A file whose body has more UTF-16 units is dropped whole.
KEYS = ("enabled", "alwaysApply", "paths")
ENDINGS = (".md", ".mdc")

# The types of file.
ALWAYS = "ALWAYS"
MANUAL = "MANUAL"  # The agent's word for a rule that waits for a matching path.
DISABLED = "disabled"
UNSUPPORTED = "unsupported"  # Only the IDE can apply it.
UNSENT_TYPES = (DISABLED, UNSUPPORTED)

_NO_PATHS = Reason("always", "it has no `paths`, so it loads at every start")


class Format(RuleFormat):
    """How CodeBuddy's rules say when they load: by `enabled`, `alwaysApply` and `paths`."""

    patterns_key = "paths"
    dialect = MINIMATCH
    endings = ENDINGS
    type_keys = KEYS

    def stem(self, name: str) -> str:
        """Return a rule's name without its ending. The IDE keeps a rule as `NAME/RULE.mdc`."""
        return super().stem(name).removesuffix("/RULE")

    def header(self, text: str) -> Header | None:
        return flat_header.read(text)

    def types(self, source: Source | None) -> tuple[str, ...]:
        """Return the modes that a file or a new rule can have, and `off` if it can be disabled."""
        if not source:
            return ("always", "match", "off")
        if source.kind not in ("main", "rule", "import") or not source.path.name.endswith(ENDINGS):
            return ()
        if source.kind == "import":
            return ("always", "match")
        if source.scope == "nested":
            return ("match", "off")
        return ("always", "match", "off")

    def read(self, text: str) -> Rule:
        """Return when a rule loads. Unless `alwaysApply` decides, it waits if it has patterns."""
        header = flat_header.read(text)
        if not header:
            return Rule("always")
        patterns = tuple(pattern.text for pattern in _read_patterns(header))
        is_enabled = header.values.get("enabled") is not False
        always_apply = header.values.get("alwaysApply")
        if always_apply is True:
            return Rule("always", patterns, is_enabled)
        if always_apply is False or patterns:
            return Rule("match", patterns, is_enabled)
        return Rule("always", patterns, is_enabled)

    def write(
        self, rule: Rule, changed: Collection[str], source: Source | None
    ) -> dict[str, Value]:
        """Return the keys to set for a rule's changed fields.

        A rule with patterns gets `alwaysApply` too. That is the spelling which the program, its
        manual and YAML all read alike.
        """
        keys: dict[str, Value] = {}
        if "enabled" in changed:
            keys["enabled"] = rule.enabled
        gains_patterns = "patterns" in changed and rule.patterns
        if ("mode" in changed or gains_patterns) and "always" in self.types(source):
            keys["alwaysApply"] = rule.mode == "always"
        if "patterns" in changed:
            keys["paths"] = list(rule.patterns)
        return keys


class ParsedRule(NamedTuple):
    """What the agent makes of a file's text, wherever the file is."""

    type: str
    reason: Reason  # Why it has that type.
    body: Span
    body_length: int  # In UTF-16 units.
    patterns: tuple[Pattern, ...]
    always_apply: bool  # It has `alwaysApply: true`.
    notes: tuple[Reason, ...]


@lru_cache(maxsize=4096)
def parse(text: str) -> ParsedRule:
    """Read a rule or an instructions file as the agent does, and note its frontmatter's faults."""
    header = flat_header.read(text)
    if not header:
        return ParsedRule(
            ALWAYS,
            _NO_PATHS,
            body=(0, len(text)),
            body_length=utf16_length(text),
            patterns=(),
            always_apply=False,
            notes=tuple(rule_notes.find_hidden_frontmatter(text)),
        )

    patterns = _read_patterns(header)
    rule_type, reason = _decide_type(header, has_patterns=bool(patterns))
    start, end = trimmed_span(text, header.fence_end)
    notes: tuple[Reason, ...] = ()
    if rule_type != DISABLED:
        notes = tuple(_find_faults(text, header, patterns))
    return ParsedRule(
        rule_type,
        reason,
        body=(start, end),
        body_length=utf16_length(text[start:end]),
        patterns=patterns,
        always_apply=header.values.get("alwaysApply") is True,
        notes=notes,
    )


def _read_patterns(header: Header) -> tuple[Pattern, ...]:
    """Return the patterns under `paths`, which is a list, or one text with commas between them."""
    value = header.values.get("paths")
    if isinstance(value, list):
        texts = value
        lines = header.items["paths"]
    elif isinstance(value, str) and not isinstance(value, flat_header.Number):
        texts = split_commas(value)
        lines = [header.lines["paths"]] * len(texts)
    else:
        return ()

    patterns = []
    for text, line in zip(texts, lines, strict=True):
        glob = text.strip(JS_SPACE)
        if glob:
            patterns.append(Pattern(glob, line))
    return tuple(patterns)


def _decide_type(header: Header, has_patterns: bool) -> tuple[str, Reason]:
    """Return the type that a file's frontmatter gives it, and the reason for that.

    MANUAL is the agent's word for a rule that waits for a matching path.
    """
    lines = header.lines
    always_apply = header.values.get("alwaysApply")
    if header.values.get("enabled") is False:
        return DISABLED, Reason("disabled", "it has `enabled: false`", line=lines["enabled"])
    if always_apply is True:
        return ALWAYS, Reason("always", "it has `alwaysApply: true`", line=lines["alwaysApply"])
    if has_patterns:
        docs_say = ""
        if always_apply is not False:
            docs_say = "a rule with `paths` and no `alwaysApply` always loads"
        return MANUAL, Reason("conditional", SENT_ON_MATCH, line=lines["paths"], manual=docs_say)
    if always_apply is False:
        text = (
            "it has `alwaysApply: false` and no `paths`. The CodeBuddy IDE can apply such a rule "
            "by its description or by @name, but the CLI never loads it"
        )
        reason = Reason("unsupported", text, line=lines["alwaysApply"], file_was_read=True)
        return UNSUPPORTED, reason
    return ALWAYS, _NO_PATHS


def _find_faults(text: str, header: Header, patterns: tuple[Pattern, ...]) -> Iterator[Reason]:
    """Yield a note for each thing in a file's frontmatter that doesn't do what it seems to."""
    if header.error:
        yield from rule_notes.find_hidden_frontmatter(text)
        return
    yield from rule_notes.find_swallowed_text(text, header)
    yield from rule_notes.find_misspelt_keys(header, KEYS)
    if header.values.get("disabled") is True:
        message = "`disabled: true` does nothing: write `enabled: false`"
        yield Reason("ignored-key", message, line=header.lines["disabled"])
    if not patterns:
        yield from rule_notes.find_unread_paths(text, header)
    elif header.values.get("alwaysApply") is True:
        message = "`alwaysApply: true` makes it load at every start, and `paths` is ignored"
        # A catch-all pattern says the same as the flag does.
        catches_all = any(pattern.text in rule_notes.CATCH_ALL for pattern in patterns)
        line = header.lines["alwaysApply"]
        yield Reason("always-with-paths", message, line=line, minor=catches_all)
    yield from _find_ignored_booleans(header, has_patterns=bool(patterns))


def _find_ignored_booleans(header: Header, has_patterns: bool) -> Iterator[Reason]:
    """Yield a note for each flag that is written as text, such as `"true"` or `yes`.

    The note is minor unless the text means the opposite of what the agent does without it.
    """
    defaults = {"enabled": True, "alwaysApply": not has_patterns}
    for key, default in defaults.items():
        value = header.values.get(key)
        if isinstance(value, str):
            message = f"`{key}: {value}` is ignored: only a bare true or false counts"
            is_harmless = rule_notes.meant_boolean(value) in (default, None)
            yield Reason("boolean-spelling", message, line=header.lines[key], minor=is_harmless)
