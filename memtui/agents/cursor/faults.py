"""What in a rule's frontmatter doesn't do what it seems to, or does so only in some versions."""

import re
from collections.abc import Iterator

from memtui.agents.cursor import frontmatter, unread_lines
from memtui.agents.cursor.frontmatter import GLOBS
from memtui.agents.cursor.rules import DIALECT
from memtui.agents.kit.rules import rule_notes
from memtui.agents.kit.skills.notes import find_early_end
from memtui.formats.frontmatter.header import Header
from memtui.formats.globs.spelling import find_slip
from memtui.model import Reason, Rule
from memtui.text.lines import line_at
from memtui.text.lone_cr import find_joined_line

_KEYS = (GLOBS, "alwaysApply", "description")
_MEANT_AS_NO_PATTERNS = r"\[\s*\]|null|~"
_BLOCK_MARK = r"[>|][-+]?"


def explain_no_frontmatter(text: str) -> Reason:
    """Return why Cursor drops a rule in which it sees no frontmatter."""
    effect = ", so Cursor drops the rule"
    for fault in rule_notes.find_hidden_frontmatter(text, ("description",), effect):
        return fault
    return Reason("frontmatter-missing", "it doesn't start with frontmatter, which Cursor needs")


def explain_empty_globs(header: Header, rule: Rule) -> Reason | None:
    """Return the reason for a rule whose `globs` was meant as none, and is one dead pattern."""
    written = header.unquoted.get(GLOBS, "")
    if rule.mode != "match" or not re.fullmatch(_MEANT_AS_NO_PATTERNS, written):
        return None
    text = f"`globs: {written}` counts as a pattern that matches nothing"
    if rule.description:
        text += ", so its description is never offered"
    line = header.lines[GLOBS]
    return Reason(
        "empty-globs",
        text,
        line=line,
        minor=not rule.description,
        file_was_read=True,
        right_patterns=(),
    )


def find_faults(text: str, header: Header, rule: Rule) -> Iterator[Reason]:
    """Yield a note for each key or line that Cursor reads otherwise than it was meant."""
    if find_joined_line(text[: header.fence_end]):
        return  # The note on its line ends names the cause of all that is misread.
    if text[header.end - 1] != "\n" and text[header.start : header.end].strip():
        message = "a --- within this line ends the frontmatter, so no key below it counts"
        line = line_at(text, header.end)
        yield Reason("frontmatter-misplaced", message, line=line, advice="Take it out of the line")
        return
    yield from _find_misread_flags(header, rule)
    if rule.mode == "always":
        yield from _find_idle_globs(header, rule)
        return
    yield from _find_misspelt_keys(header)
    yield from unread_lines.find_keys_without_colon(text, header)
    unread_patterns = unread_lines.explain_unread_patterns(text, header, rule)
    if unread_patterns:
        yield unread_patterns
    elif rule.mode == "match":
        yield from _find_version_dependent(header, rule)
    if rule.mode == "mention":
        yield from _find_description_below(header)
    if rule.mode == "request":
        yield from _find_lost_description(text, header, rule)


def _find_misread_flags(header: Header, rule: Rule) -> Iterator[Reason]:
    """Yield a note for an `alwaysApply` that was meant as true, and for `enabled: false`."""
    value = header.values.get("alwaysApply")
    if isinstance(value, str) and rule_notes.meant_boolean(value):
        written = header.unquoted.get("alwaysApply", f'"{value}"')
        message = f"`alwaysApply: {written}` is ignored: only a bare true counts"
        yield Reason("boolean-spelling", message, line=header.lines["alwaysApply"])
    if header.values.get("enabled") is False and rule.mode != "mention":
        message = "`enabled: false` does nothing in Cursor, so the rule still counts"
        advice = "To send it only when you ask, make it a rule that waits for @name"
        yield Reason("ignored-key", message, line=header.lines["enabled"], advice=advice)


def _find_idle_globs(header: Header, rule: Rule) -> Iterator[Reason]:
    """Yield a note if a rule that always loads has patterns that ask for less."""
    written = [pattern.strip("[]\"' ") for pattern in rule.patterns]
    if not any(written) or any(pattern in rule_notes.CATCH_ALL for pattern in written):
        return
    message = "`alwaysApply: true` makes it load whatever the file, and `globs` is ignored"
    yield Reason("always-with-paths", message, line=header.lines["alwaysApply"], minor=True)


def _find_misspelt_keys(header: Header) -> Iterator[Reason]:
    """Yield a note for each key that does nothing. A list below it is a value too."""
    values = dict(header.values)
    for key, value in values.items():
        if value == "" and header.last_lines[key] > header.lines[key]:
            values[key] = "a list"
    with_lists = header._replace(values=values)
    yield from rule_notes.find_misspelt_keys(with_lists, _KEYS, catch_all_loads=False)


def _find_description_below(header: Header) -> Iterator[Reason]:
    """Yield a note if a description starts on the line below its key, and so is blank."""
    line = header.lines.get("description")
    if line and header.last_lines["description"] > line:
        message = "the description is blank, since only the key's own line is read"
        yield Reason("description-ends-early", message, line=line)


def _find_lost_description(text: str, header: Header, rule: Rule) -> Iterator[Reason]:
    """Yield a note if the model is told only the first line of a description, or just its mark."""
    if not re.fullmatch(_BLOCK_MARK, rule.description):
        yield from find_early_end(text, rule.description)
        return
    message = f"the model is told only “{rule.description}”, since one line is read"
    line = header.lines["description"]
    yield Reason("description-ends-early", message, line=line)


def describe_versions(header: Header) -> str:
    """Say in which versions a rule's `globs` fails as it is written, or return "" if in none."""
    if GLOBS in header.items:
        return "a list under `globs` is reported to fail in Cursor 3.3 and 3.17"
    if GLOBS not in header.unquoted:
        return "quotes in `globs` are reported to stay in the pattern in Cursor 3.3 and 3.17"
    if any("," in pattern.text for pattern in frontmatter.read_patterns(header)):
        return "braces in `globs` are split at their commas in older versions, such as SDK 1.0.18"
    return ""


def _find_version_dependent(header: Header, rule: Rule) -> Iterator[Reason]:
    """Yield a note if `globs` works here, but not in every version."""
    difference = describe_versions(header)
    is_dead_anyway = any(find_slip(pattern, DIALECT) for pattern in rule.patterns)
    if difference and not is_dead_anyway:
        message = f"whether it triggers depends on the version: {difference}"
        line = header.lines[GLOBS]
        yield Reason("version-dependent", message, line=line, right_patterns=rule.patterns)
