"""One file as Claude Code reads it: its patterns, the text that is sent, its imports and faults."""

from functools import lru_cache
from typing import NamedTuple

from memtui.agents.claude import markdown
from memtui.agents.claude.markdown import Mention
from memtui.agents.kit.rules import rule_notes
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header, split_commas
from memtui.formats.globs.dialects import GITIGNORE
from memtui.formats.globs.names import TooCostly
from memtui.formats.markdown.structure import MAX_PARSED
from memtui.model import Pattern, Reason, Span
from memtui.text.lines import JS_SPACE, line_at, trimmed_span


class Document(NamedTuple):
    """What Claude Code makes of one file's text."""

    header: Header | None
    patterns: tuple[Pattern, ...]  # Empty for a rule that isn't scoped.
    kept: tuple[Span, ...]  # The parts that are sent: all but frontmatter and comments.
    body_start: int


@lru_cache(maxsize=4096)
def parse(raw: str) -> Document:
    """Read a file's text as Claude Code does. Patterns that all match everything count as none."""
    header = yaml_header.read(raw)
    patterns = read_patterns(header)
    if not any(_is_narrower_than_everything(pattern) for pattern in patterns):
        patterns = ()

    body_start = 0
    if header:
        body_start, _ = trimmed_span(raw, header.fence_end)
    comments = markdown.find_comments(raw[body_start:])
    spans = _find_spans_between(comments, body_start, len(raw))
    return Document(header, patterns, _trim_spans(raw, spans), body_start)


@lru_cache(maxsize=4096)
def find_mentions(raw: str) -> list[Mention]:
    """Return each `@word` that is outside a file's frontmatter and code. This is slow."""
    body_start = parse(raw).body_start
    return markdown.find_mentions(raw[body_start:], line_at(raw, body_start))


def imported_paths(text: str) -> list[str]:
    """Return the paths that a text imports, as Claude Code reads them."""
    return [mention.path for mention in find_mentions(text) if mention.is_import]


def read_patterns(header: Header | None) -> tuple[Pattern, ...]:
    """Return the patterns under `paths`, which is one text or a list. Commas split each text."""
    if not header:
        return ()
    value = header.values.get("paths")
    if isinstance(value, list):
        items = value
        lines = header.items["paths"]
    else:
        items = [value]
        lines = [header.lines.get("paths", 0)]

    patterns = []
    for item, line in zip(items, lines, strict=True):
        if not isinstance(item, str):
            continue
        for piece in split_commas(item):
            text = piece.strip(JS_SPACE)
            if text:
                patterns.append(Pattern(text, line))
    return tuple(patterns)


def _is_narrower_than_everything(pattern: Pattern) -> bool:
    """Whether a pattern is more than `**`, once its braces are expanded."""
    try:
        alternatives = GITIGNORE.alternatives(pattern.text)
    except TooCostly:
        return True
    return any(alternative != "**" for alternative in alternatives)


def _find_spans_between(comments: list[Span], body_start: int, file_end: int) -> list[Span]:
    """Return the spans of a file's body that lie outside its comments.

    The comments' offsets count from the start of the body, and the result's from that of the file.
    """
    spans = []
    start = body_start
    for comment_start, comment_end in comments:
        spans.append((start, body_start + comment_start))
        start = body_start + comment_end
    spans.append((start, file_end))
    return spans


def _trim_spans(raw: str, spans: list[Span]) -> tuple[Span, ...]:
    """Shrink these spans so that their joined text has no white space at either end."""
    indexes_with_text = []
    for index, (start, end) in enumerate(spans):
        if raw[start:end].strip(JS_SPACE):
            indexes_with_text.append(index)
    if not indexes_with_text:
        return ()
    spans = spans[indexes_with_text[0] : indexes_with_text[-1] + 1]

    start, end = spans[0]
    text_start, _ = trimmed_span(raw[:end], start)
    spans[0] = (text_start, end)

    start, end = spans[-1]
    text_end = len(raw[:end].rstrip(JS_SPACE))
    spans[-1] = (start, text_end)
    return tuple(spans)


@lru_cache(maxsize=4096)
def notes(raw: str, is_rule: bool) -> tuple[Reason, ...]:
    """Return the faults in a file's frontmatter, and a note if memtui didn't scan all of it."""
    document = parse(raw)
    header = document.header
    faults = []
    if _has_unscanned_marks(raw, header):
        text = f"imports and comments past {MAX_PARSED:,} characters were not looked for"
        faults.append(Reason("too-big-to-read", text, evidence="assumed"))
    if is_rule:
        faults += _find_rule_faults(raw, document)
    elif header and document.patterns:
        line = header.lines["paths"]
        faults.append(Reason("ignored-key", "`paths` counts only in rules", line=line))
    return tuple(faults)


def _has_unscanned_marks(raw: str, header: Header | None) -> bool:
    """Whether an `@` or a comment lies past the part of the file that memtui scans."""
    scanned_to = MAX_PARSED
    if header:
        scanned_to += header.fence_end
    last_mark = max(raw.rfind("@"), raw.rfind("<!--"))
    return last_mark > scanned_to


def _find_rule_faults(raw: str, document: Document) -> list[Reason]:
    """Find the faults in a rule's frontmatter that make it load otherwise than was meant."""
    header = document.header
    if not header:
        return list(rule_notes.find_hidden_frontmatter(raw))
    if header.error:
        return [rule_notes.explain_invalid_yaml(raw, header, "paths", "the rule always loads")]

    faults = []
    ends_within_line = raw[header.end - 1] != "\n"
    if ends_within_line and not document.patterns and "\npaths:" in raw[header.end :]:
        text = "a --- within this line ends the frontmatter, so the rule always loads"
        faults.append(Reason("frontmatter-misplaced", text, line=line_at(raw, header.end)))
    faults += rule_notes.find_misspelt_keys(header, ("paths",))
    if not read_patterns(header):
        faults += rule_notes.find_unread_paths(raw, header)
    ignored_switch = _find_ignored_switch(header, has_patterns=bool(document.patterns))
    if ignored_switch:
        faults.append(ignored_switch)
    return faults


def _find_ignored_switch(header: Header, has_patterns: bool) -> Reason | None:
    """Return a fault for a key that would hold the rule back in another agent, but not here."""
    values = header.values
    if values.get("enabled") is False:
        text = "`enabled: false` does nothing in Claude Code, so the rule still loads"
        return Reason("ignored-key", text, line=header.lines["enabled"])
    if values.get("alwaysApply") is False and not has_patterns and not values.get("globs"):
        text = "`alwaysApply: false` does nothing in Claude Code, so the rule always loads"
        return Reason("ignored-key", text, line=header.lines["alwaysApply"])
    return None
