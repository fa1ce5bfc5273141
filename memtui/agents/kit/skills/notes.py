"""Read the keys of a skill's frontmatter, and name the faults that agents have in common."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from memtui.agents.kit.rules.rule_notes import (
    explain_invalid_yaml,
    explain_mistyped_key,
    find_hidden_frontmatter,
)
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header
from memtui.formats.frontmatter.written import find_needing_quotes, find_written
from memtui.model import Reason, Source
from memtui.text.lines import collapse_spaces

MANUAL_KEY = "disable-model-invocation"

ValueType = Literal["absent", "empty", "text", "a number", "true or false", "a list", "a mapping"]

_NULLS = ("", "~", "null", "Null", "NULL")
_MARKS_IN_KEY = r"[-_ ]"
_OTHER_SPELLINGS = {"globs": "paths", "applyto": "paths"}
_MAX_CHARACTERS_SEARCHED = 4000
_MAX_QUOTED = 30


def read_fenced(text: str, fences: re.Pattern[str]) -> Header | None:
    """Read as YAML what the first group of `fences` finds at a text's start, if it finds any."""
    frontmatter = fences.match(text)
    if not frontmatter:
        return None
    return yaml_header.read_between(text, frontmatter.start(1), frontmatter.end(1))


def type_of(header: Header, key: str) -> ValueType:
    """Say what YAML takes a key's value for."""
    if key not in header.values:
        return "absent"
    value = header.values[key]
    if isinstance(value, str):
        return "text"
    if isinstance(value, bool):
        return "true or false"
    if isinstance(value, list):
        return "a list"
    if key not in header.unquoted:
        return "a mapping"
    if header.unquoted[key] in _NULLS:
        return "empty"
    return "a number"


def text_of(header: Header | None, key: str) -> str:
    """Return a key's value as text, even a number or a flag. It is empty for any other value."""
    if not header:
        return ""
    value_type = type_of(header, key)
    if value_type == "text":
        return str(header.values[key])
    if value_type in ("a number", "true or false"):
        return header.unquoted.get(key, "")
    return ""


# Frontmatter that is lost.


def describe_loss(raw: str) -> str:
    """Return a clause that says what follows for a skill which is offered with no frontmatter."""
    effect = "the model gets no description"
    if re.search(rf"(?m)^{MANUAL_KEY}: *true", raw[:_MAX_CHARACTERS_SEARCHED]):
        effect += f", and may use the skill in spite of `{MANUAL_KEY}`"
    return effect


def explain_unseen_frontmatter(row: Source, effect: str = "") -> Reason | None:
    """Return why the agent sees no frontmatter in a skill, or None if none was meant."""
    ending = f", so {effect}" if effect else ""
    note = row.encoding_note
    if note and "\0" in row.raw:  # As in UTF-16, where no fence is seen.
        return note._replace(text=f"it is saved in {note.encoding} but read as UTF-8{ending}")
    return next(find_hidden_frontmatter(row.raw, ("name", "description"), ending), None)


def explain_no_frontmatter(row: Source) -> Reason:
    """Return why an agent that needs frontmatter drops a skill in which it sees none."""
    advice = "Start it with `name` and `description`, between two --- lines"
    missing = Reason("skill-invalid", "it has no frontmatter", line=1, advice=advice)
    return explain_unseen_frontmatter(row) or missing


def explain_bad_yaml(raw: str, header: Header, effect: str) -> Reason:
    """Return the reason for frontmatter that isn't YAML. It names a value that needs quotes."""
    written = find_needing_quotes(raw)
    if not written:
        return explain_invalid_yaml(raw, header, patterns_key="", effect=effect)
    text = f"`{written.key}` needs quotes: without them the frontmatter isn't YAML, so {effect}"
    return Reason("frontmatter-invalid", text, line=written.line, unquoted_key=written.key)


def explain_repeated_key(header: Header, key: str) -> Reason:
    advice = "Remove one of the two"
    return Reason("skill-invalid", f"`{key}` stands twice", line=header.lines[key], advice=advice)


def explain_wrong_type(header: Header, key: str, wanted: str) -> Reason:
    """Return the reason for a value of the wrong type. If text is wanted, quotes may mend it."""
    value_type = type_of(header, key)
    text = f"`{key}` is read as {value_type}, and must be {wanted}"
    reason = Reason("skill-invalid", text, line=header.lines[key], advice=f"Make it {wanted}")
    if wanted == "text" and value_type != "empty":
        return reason._replace(unquoted_key=key)
    return reason


def explain_missing_key(raw: str, header: Header, key: str) -> Reason:
    """Return why an agent drops a skill that lacks a key. The key may be misspelt."""
    for misspelt in find_misspelt_keys(header, [key]):
        return misspelt
    mistyped = explain_mistyped_key(raw, header, key)
    if mistyped:
        return mistyped
    line = header.lines.get(key, 1)
    return Reason("skill-invalid", f"it has no `{key}`", line=line, advice=f"Give it a `{key}`")


def explain_too_long(header: Header, key: str, length: int, limit: int) -> Reason:
    text = f"its {key} has {length:,} characters, and the most is {limit:,}"
    return Reason("skill-invalid", text, line=header.lines.get(key, 1), advice="Shorten it")


def find_missing_description(row: Source, header: Header | None, stand_in: str) -> Iterator[Reason]:
    """Yield the cause for a skill that is offered with something else for a description.

    A command needs none. `stand_in` says what the model gets instead.
    """
    if header and header.error:
        yield explain_bad_yaml(row.raw, header, describe_loss(row.raw))
        return
    if header:
        mistyped = explain_mistyped_key(row.raw, header, "description")
        cause = next(find_misspelt_keys(header, ["description"]), mistyped)
    else:
        cause = explain_unseen_frontmatter(row, describe_loss(row.raw))
    if cause and cause.code == "encoding":
        return  # The row has that note already.
    if cause:
        yield cause
    elif row.type != "command":
        yield Reason("no-description", f"it has no description, so {stand_in}", line=1)


# Keys and values that do less than they seem to.


def find_early_end(raw: str, description: str) -> Iterator[Reason]:
    """Yield a note if the agent reads only the start of the description that is written."""
    written = find_written(raw, "description")
    if not written or not written.is_running_text:
        return
    told = collapse_spaces(description).lstrip("\"'")
    meant = collapse_spaces(written.value).lstrip("\"'")
    if not meant.startswith(told):
        return
    rest = meant.removeprefix(told).strip()
    if rest.startswith("#") and told:
        cause = "a # after a space starts a comment"
    elif rest.startswith("---"):
        cause = "--- ends the frontmatter"
    elif len(written.lines) > 1 and told == collapse_spaces(written.lines[0]).lstrip("\"'"):
        cause = "only its first line is read"
    else:
        return
    text = f"the description ends before “{rest[:_MAX_QUOTED]}”, since {cause}"
    yield Reason("description-ends-early", text, line=written.line, unquoted_key="description")


def find_misspelt_keys(header: Header, honoured: Sequence[str]) -> Iterator[Reason]:
    """Yield a note for each key that is an honoured one but for its case, dashes or underscores."""
    right_keys = {_plain_key(key): key for key in honoured}
    for key in header.values:
        if key in honoured:
            continue
        plain_key = _plain_key(key)
        right_key = right_keys.get(_OTHER_SPELLINGS.get(plain_key, plain_key))
        if right_key and right_key not in header.values and header.values[key]:
            text = f"`{key}` does nothing: the key is `{right_key}`"
            yield Reason("misspelt-key", text, line=header.lines[key], right_key=right_key)


def _plain_key(key: str) -> str:
    return re.sub(_MARKS_IN_KEY, "", key.lower())


def find_ignored_paths(header: Header, where: str) -> Iterator[Reason]:
    """Yield a note if a skill has `paths`, which does nothing `where`, as in "in Codex"."""
    if header.values.get("paths"):
        text = f"`paths` does nothing {where}, so the skill doesn't wait for a matching file"
        yield Reason("ignored-key", text, line=header.lines["paths"], advice="Remove the key")


def find_ignored_manual_key(header: Header, title: str, advice: str) -> Iterator[Reason]:
    """Yield a note if a skill is marked as manual, for an agent that offers it all the same."""
    if text_of(header, MANUAL_KEY).lower() == "true":
        text = f"`{MANUAL_KEY}` does nothing in {title}, so the model may use the skill"
        yield Reason("skill-not-hidden", text, line=header.lines[MANUAL_KEY], advice=advice)
