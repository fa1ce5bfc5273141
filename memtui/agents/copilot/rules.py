"""Copilot's rules: `applyTo` or else `paths`, in YAML or else line by line."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from memtui.agents.api import RuleFormat
from memtui.agents.kit.rules import rule_notes
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header, Value
from memtui.formats.globs.dialects import PATH_OR_NAME
from memtui.model import Pattern, Reason, Rule, Source
from memtui.text.lines import line_at

ENDING = ".instructions.md"
_FENCED = re.compile(r"(?ms)\ufeff?---[ \t]*\r?\n(.*?)^---[ \t]*\r?$")
_ITEM = re.compile(r"(?:\{(?:[^{}]|\{[^{}]*+\})*+\}|\[[^\]]*+\]|[^,])++")


@lru_cache(maxsize=4096)
def header(text: str) -> Header | None:
    if not (fenced := _FENCED.match(text)):
        return None
    start, end = fenced.span(1)
    if valid := yaml_header.read_strictly(text, start, end):
        return valid
    values, lines = dict[str, object](), dict[str, int]()
    for number, line in enumerate(fenced[1].split("\n"), 2):
        if (pair := re.match(r"([\w-]+):(.*)", line)) and pair[1] not in values:
            value = re.split(r"\s#", pair[2], maxsplit=1)[0].strip()
            values[pair[1]], lines[pair[1]] = re.sub(r"""^(["'])(.*)\1$""", r"\2", value), number
    lasts = dict(lines)
    for number, line in enumerate(fenced[1].split("\n"), 2):
        if re.match(r"[ \t]+\S|- ", line) and (
            above := [key for key in lines if lines[key] < number]
        ):
            lasts[above[-1]] = number
    return Header(values, lines, {}, start, end, last_lines=lasts, error_line=line_at(text, start))


def _key(found: Header) -> str:
    return "paths" if "paths" in found.values and "applyTo" not in found.values else "applyTo"


def patterns(text: str) -> tuple[Pattern, ...]:
    """Empty for a rule that always loads."""
    if not (found := header(text)):
        return ()
    key, items = _key(found), list[Pattern]()
    if isinstance(value := found.values.get(key), list):
        pairs = zip(value, found.items[key], strict=True)
        items = [Pattern(item, line) for item, line in pairs if isinstance(item, str)]
    elif isinstance(value, str):
        pieces = filter(None, map(str.strip, _ITEM.findall(value)))
        items = [Pattern(piece, found.lines[key]) for piece in pieces]
    return () if all(item.text in ("*", "**", "**/*") for item in items) else tuple(items)


def exclusion(text: str) -> Reason | None:
    found = header(text)
    value = found.values.get("excludeAgent") if found and not found.error_line else None
    names = value if isinstance(value, list) else [value]
    if not (found and {"coding-agent", "cloud-agent"} & {*names}):
        return None
    manual = "`excludeAgent` concerns the cloud agent and code review"
    return Reason(
        "excluded",
        "its `excludeAgent` covers the CLI too",
        line=found.lines["excludeAgent"],
        manual=manual,
    )


def notes(text: str) -> Iterator[Reason]:
    if not (found := header(text)):
        yield from (
            note for note in rule_notes.hidden_frontmatter(text) if note.code != "frontmatter-bom"
        )
    elif found.error_line and found.values.get(_key(found)) == "":
        yield rule_notes.invalid_yaml(text, found, _key(found), "the rule always loads")
    elif _key(found) not in found.values:
        yield from rule_notes.misspelt_keys(found, ("applyTo",))


class Format(RuleFormat):
    patterns_key, dialect, endings = "applyTo", PATH_OR_NAME, (ENDING,)
    type_keys = ("paths",)

    def header(self, text: str) -> Header | None:
        return header(text)

    def read(self, text: str) -> Rule:
        texts = tuple(pattern.text for pattern in patterns(text))
        return Rule("match" if texts else "always", texts)

    def write(
        self, rule: Rule, changed: Collection[str], source: Source | None
    ) -> dict[str, Value]:
        """One string with commas, which editors read too. A rule for Claude Code keeps `paths`."""
        found = header(source.raw) if source else None
        if source and not {"mode", "patterns"} & {*changed}:
            return {}
        texts = list(rule.patterns) if rule.mode == "match" else []
        if source and (
            not source.path.name.lower().endswith(ENDING) or (found and _key(found) == "paths")
        ):
            return {_key(found) if found and "applyTo" in found.values else "paths": texts}
        joined = ",".join(texts)
        return {"applyTo": (joined if _ITEM.findall(joined) == texts else texts) or "**"}
