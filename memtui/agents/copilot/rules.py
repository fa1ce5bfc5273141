"""Copilot's rules: `applyTo` or else `paths`, in YAML or else line by line."""

import re
from collections.abc import Collection
from functools import lru_cache

from memtui.agents.api import RuleFormat
from memtui.agents.kit.rules import rule_notes
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header, Value
from memtui.formats.globs.dialects import PATH_OR_NAME
from memtui.model import Pattern, Reason, Rule, Source
from memtui.text.lines import line_at

ENDING = ".instructions.md"

_MATCH_EVERYTHING = ("*", "**", "**/*")
# The values of `excludeAgent`.
_NAMES_THAT_COVER_THE_CLI = ("coding-agent", "cloud-agent")
_KNOWN_AGENTS = (*_NAMES_THAT_COVER_THE_CLI, "code-review")

_FRONTMATTER = re.compile(r"(?ms)\ufeff?---[ \t]*\r?\n(?P<content>.*?)^---[ \t]*\r?$")
_KEY_LINE = r"(?P<key>[\w-]+):(?P<value>.*)"
_CONTINUATION_LINE = r"[ \t]+\S|- "  # It is indented, or a list item.
_QUOTED = r"""^(?P<quote>["'])(?P<inside>.*)(?P=quote)$"""
# One pattern of several with commas between them. It is a run of:
_LISTED_PATTERN = re.compile(
    r"(?>\{(?>[^{}]|\{[^{}]*+\})*+\}"  # braces, two deep at most,
    r"|\[[^\]]*+\]"  # brackets,
    r"|[^,])++"  # and any other character but a comma.
)


@lru_cache(maxsize=4096)
def read_header(text: str) -> Header | None:
    """Read a rule's frontmatter as YAML or, if that is invalid, line by line."""
    frontmatter = _FRONTMATTER.match(text)
    if not frontmatter:
        return None
    start, end = frontmatter.span("content")
    return yaml_header.read_strictly(text, start, end) or _read_line_by_line(text, start, end)


def _read_line_by_line(text: str, start: int, end: int) -> Header:
    """Read invalid YAML as lines of `key: value`. Of two lines with one key, the first counts.

    The header's `error_line` is set, which is how callers tell that it wasn't valid.
    """
    values: dict[str, object] = {}
    first_lines = {}
    last_lines = {}
    key = ""
    first_number = line_at(text, start)
    for number, line in enumerate(text[start:end].split("\n"), first_number):
        pair = re.match(_KEY_LINE, line)
        if pair and pair["key"] not in values:
            key = pair["key"]
            values[key] = _without_comment_and_quotes(pair["value"])
            first_lines[key] = number
            last_lines[key] = number
        elif key and re.match(_CONTINUATION_LINE, line):
            last_lines[key] = number
    return Header(
        values=values,
        lines=first_lines,
        items={},
        start=start,
        end=end,
        last_lines=last_lines,
        error_line=first_number,
    )


def _without_comment_and_quotes(value: str) -> str:
    before_comment = re.split(r"\s#", value, maxsplit=1)[0]
    return re.sub(_QUOTED, r"\g<inside>", before_comment.strip())


def _is_invalid_yaml(header: Header) -> bool:
    return bool(header.error_line)


def _choose_patterns_key(header: Header) -> str:
    """Return the key that Copilot takes patterns from: `paths` if it is alone, else `applyTo`."""
    if "paths" in header.values and "applyTo" not in header.values:
        return "paths"
    return "applyTo"


def read_patterns(text: str) -> tuple[Pattern, ...]:
    """Return the patterns that a rule waits for. There are none for a rule that always loads."""
    header = read_header(text)
    if not header:
        return ()
    key = _choose_patterns_key(header)
    value = header.values.get(key)
    patterns = []
    if isinstance(value, list):
        for item, line in zip(value, header.items[key], strict=True):
            if isinstance(item, str):
                patterns.append(Pattern(item, line))
    elif isinstance(value, str):
        for piece in _LISTED_PATTERN.findall(value):
            if piece.strip():
                patterns.append(Pattern(piece.strip(), header.lines[key]))
    if all(pattern.text in _MATCH_EVERYTHING for pattern in patterns):
        return ()
    return tuple(patterns)


def find_why_excluded(text: str) -> Reason | None:
    """Return the reason to skip a rule whose `excludeAgent` covers the CLI, or else None."""
    header = read_header(text)
    if not header or _is_invalid_yaml(header):
        return None
    if set(_list_excluded_agents(header)).isdisjoint(_NAMES_THAT_COVER_THE_CLI):
        return None
    return Reason(
        "excluded",
        "its `excludeAgent` covers the CLI too",
        line=header.lines["excludeAgent"],
        manual="`excludeAgent` concerns the cloud agent and code review",
    )


def describe_in_vs_code(text: str) -> str:
    """Say how VS Code would treat a rule otherwise, by its manual, or return "" if alike."""
    header = read_header(text)
    if not header or not header.values.get("applyTo"):
        return "in VS Code, a rule with no `applyTo` waits to be asked for or added by hand"
    for pattern in read_patterns(text):
        if "/" not in pattern.text and not pattern.text.startswith(("**", "!")):
            return f"in VS Code, {pattern.text} matches only in the top folder"
    return ""


def find_faults(text: str) -> list[Reason]:
    """Find what in a rule's frontmatter doesn't do what it seems to."""
    return _find_lost_patterns(text) + _find_unknown_agents(text)


def _find_unknown_agents(text: str) -> list[Reason]:
    """Return a note if `excludeAgent` has a name that Copilot doesn't know."""
    header = read_header(text)
    if not header or _is_invalid_yaml(header):
        return []
    for name in _list_excluded_agents(header):
        if name and name not in _KNOWN_AGENTS:
            text = (
                f"`excludeAgent` names {name}, which Copilot doesn't know, so it excludes nothing"
            )
            advice = f"Remove it, or write one of {', '.join(_KNOWN_AGENTS)}"
            return [Reason("ignored-key", text, line=header.lines["excludeAgent"], advice=advice)]
    return []


def _list_excluded_agents(header: Header) -> list[object]:
    value = header.values.get("excludeAgent")
    return value if isinstance(value, list) else [value]


def _find_lost_patterns(text: str) -> list[Reason]:
    """Find the faults in a rule's frontmatter that keep Copilot from seeing its patterns."""
    header = read_header(text)
    if not header:
        notes = rule_notes.find_hidden_frontmatter(text)
        # Copilot reads frontmatter that follows a BOM.
        return [note for note in notes if note.code != "frontmatter-bom"]
    key = _choose_patterns_key(header)
    if _is_invalid_yaml(header) and header.values.get(key) == "":
        # Reading line by line misses a list that stands below its key.
        return [rule_notes.explain_invalid_yaml(text, header, key, "the rule always loads")]
    mistyped = rule_notes.explain_mistyped_key(text, header, key)
    if mistyped:
        return [mistyped]
    if key not in header.values:
        return list(rule_notes.find_misspelt_keys(header, ("applyTo",)))
    return []


class CopilotRules(RuleFormat):
    """Reads and writes when a Copilot rule loads: always, or on a match."""

    patterns_key = "applyTo"
    dialect = PATH_OR_NAME
    endings = (ENDING,)
    type_keys = ("paths",)

    def header(self, text: str) -> Header | None:
        return read_header(text)

    def read(self, text: str) -> Rule:
        patterns = tuple(pattern.text for pattern in read_patterns(text))
        if patterns:
            return Rule("match", patterns)
        return Rule("always")

    def write(
        self, rule: Rule, changed: Collection[str], source: Source | None
    ) -> dict[str, Value]:
        """Return the key to set for a rule's patterns, which is usually `applyTo`.

        A rule that has only `paths` keeps that key. One in Claude Code's folder always gets a list.
        An empty list removes the key, and `source` is None for a new rule.
        """
        if source and "mode" not in changed and "patterns" not in changed:
            return {}
        patterns = []
        if rule.mode == "match":
            patterns = list(rule.patterns)
        if not source:
            return {"applyTo": _format_apply_to(patterns)}

        header = read_header(source.raw)
        keys = header.values if header else {}
        is_claude_rule = not source.path.name.lower().endswith(ENDING)
        if "applyTo" not in keys and (is_claude_rule or "paths" in keys):
            return {"paths": patterns}
        if is_claude_rule:
            return {"applyTo": patterns}
        return {"applyTo": _format_apply_to(patterns)}


def _format_apply_to(patterns: list[str]) -> Value:
    """Return the value of `applyTo` for these patterns: one string with commas, if that is safe.

    Editors read that form too. Patterns that wouldn't read back from it stay a list. With no
    patterns it is `**`, which makes the rule always load.
    """
    if not patterns:
        return "**"
    joined = ",".join(patterns)
    if _LISTED_PATTERN.findall(joined) == patterns:
        return joined
    return patterns
