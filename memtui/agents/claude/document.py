"""One file as Claude Code reads it: patterns, the text that is sent, and imports."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from memtui.agents.kit.rules import rule_notes
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header, split_commas
from memtui.formats.globs.dialects import GITIGNORE
from memtui.formats.globs.names import TooCostly
from memtui.formats.markdown import structure
from memtui.model import Pattern, Reason, Span
from memtui.text.lines import JS_SPACE, line_at, trimmed

KEYS = ("paths",)
_UNSCANNED = {"html_block": "tags", "code_block": "indent"}
_COMMENT = re.compile(r"<!--.*?-->", re.S)
_MENTION = re.compile(rf"(.?)@((?:\\ |[^{JS_SPACE}\\])+)", re.S)


class Mention(NamedTuple):
    written: str
    line: int
    glued_to: str
    block: str = ""  # `tags` or `indent`, where it stands in a block that isn't scanned.

    @property
    def path(self) -> str:
        """What is written, less an anchor and the punctuation after `.md`."""
        return re.sub(r"(?i)(?<=\.md)[.,;:!?)\]}]+$", "", self.written.partition("#")[0])


class Document(NamedTuple):
    header: Header | None
    patterns: tuple[Pattern, ...]  # Empty for a rule that isn't scoped.
    kept: tuple[Span, ...]
    mentions: tuple[Mention, ...]


def patterns(header: Header | None) -> tuple[Pattern, ...]:
    if not header:
        return ()
    value = header.values.get("paths")
    items = value if isinstance(value, list) else [value]
    lines = header.items["paths"] if isinstance(value, list) else [header.lines.get("paths", 0)]
    return tuple(
        Pattern(piece.strip(JS_SPACE), line)
        for item, line in zip(items, lines, strict=True)
        if isinstance(item, str)
        for piece in split_commas(item)
        if piece.strip(JS_SPACE)
    )


def _narrows(pattern: Pattern) -> bool:
    try:
        return bool(set(GITIGNORE.alternatives(pattern.text)) - {"**"})
    except TooCostly:
        return True


@lru_cache(maxsize=4096)
def parse(raw: str) -> Document:
    header = yaml_header.read(raw)
    found = patterns(header)
    start = trimmed(raw, header.after)[0] if header else 0
    body = raw[start:]
    comments: list[Span] = []
    mentions: list[Mention] = []
    # Parsing is slow, so it stops after the block that holds the last thing of interest.
    last = max(body.rfind("@", 0, structure.MAX_PARSED), body.rfind("-->", 0, structure.MAX_PARSED))
    if last >= 0:
        end = body.find("\n\n", last, last + structure.MAX_PARSED)
        _scan(body[: end if end >= 0 else last + 4096], line_at(raw, start), comments, mentions)
    edges = [start, *(start + edge for span in comments for edge in span), len(raw)]
    kept = _trim(raw, list(zip(edges[::2], edges[1::2], strict=True)))
    return Document(header, found if any(map(_narrows, found)) else (), kept, tuple(mentions))


def imported_paths(text: str) -> list[str]:
    found = parse(text).mentions
    return [mention.path for mention in found if not (mention.glued_to or mention.block)]


def _trim(raw: str, spans: list[Span]) -> tuple[Span, ...]:
    filled = [at for at, span in enumerate(spans) if raw[slice(*span)].strip(JS_SPACE)]
    if not filled:
        return ()
    spans = spans[filled[0] : filled[-1] + 1]
    spans[0] = (trimmed(raw[: spans[0][1]], spans[0][0])[0], spans[0][1])
    spans[-1] = (spans[-1][0], len(raw[: spans[-1][1]].rstrip(JS_SPACE)))
    return tuple(spans)


def _scan(body: str, first_line: int, comments: list[Span], mentions: list[Mention]) -> None:
    offsets = [0, *accumulate(len(line) + 1 for line in body.split("\n"))]
    lists = 0
    for token in structure.blocks(body):
        lists += token.nesting if token.type.startswith("list_item") else 0
        if not token.map:
            continue
        runs, text, block = [], token.content, ""
        if token.type == "html_block" and text.lstrip().startswith("<!--") and "-->" in text:
            runs = [_COMMENT.sub("", text)]
            if token.level == 0:
                found = _COMMENT.finditer(body, offsets[token.map[0]], offsets[token.map[1]])
                comments += [match.span() for match in found]
        elif token.type in _UNSCANNED:
            runs, block = [_COMMENT.sub("", text)], _UNSCANNED[token.type]
        elif token.type == "inline" and "@" in text:
            # The agent scans a list item's raw text first, code spans and all.
            runs = [text] * bool(lists) + _text_runs(text)
        for run in runs:
            for match in _MENTION.finditer(run):
                line = first_line + token.map[0] + text[: max(0, text.find(match[2]))].count("\n")
                glued_to = match[1].strip(JS_SPACE)
                mention = Mention(match[2].replace("\\ ", " "), line, glued_to, block)
                if mention not in mentions[-8:] and not (block and glued_to not in ("", ">")):
                    mentions.append(mention)


def _text_runs(text: str) -> list[str]:
    runs = [""]
    for part in structure.inline(text):
        # A backslash before anything but punctuation is plain text, as in `my\ file.md`.
        if part.type == "text" or (part.type == "text_special" and part.content == part.markup):
            runs[-1] += part.content
        else:
            runs.append("")
    return runs


@lru_cache(maxsize=4096)
def notes(raw: str, is_rule: bool) -> tuple[Reason, ...]:
    return tuple(_notes(raw, parse(raw), is_rule))


def _notes(raw: str, document: Document, is_rule: bool) -> Iterator[Reason]:
    header = document.header
    if max(raw.rfind("@"), raw.rfind("<!--")) > structure.MAX_PARSED + (
        header.after if header else 0
    ):
        text = f"imports and comments past {structure.MAX_PARSED:,} characters were not looked for"
        yield Reason("too-big-to-read", text, evidence="assumed")
    if not header:
        yield from rule_notes.hidden_frontmatter(raw) if is_rule else ()
        return
    values, lines = header.values, header.lines
    if not is_rule:
        if document.patterns:
            yield Reason("ignored-key", "`paths` counts only in rules", line=lines["paths"])
        return
    if header.error:
        yield rule_notes.invalid_yaml(raw, header, "paths", "the rule always loads")
        return
    if raw[header.end - 1] != "\n" and not document.patterns and "\npaths:" in raw[header.end :]:
        text = "a --- within this line ends the frontmatter, so the rule always loads"
        yield Reason("frontmatter-misplaced", text, line=line_at(raw, header.end))
    yield from rule_notes.misspelt_keys(header, KEYS)
    if not patterns(header):
        yield from rule_notes.unread_paths(raw, header)
    if values.get("enabled") is False:
        text = "`enabled: false` does nothing in Claude Code, so the rule still loads"
        yield Reason("ignored-key", text, line=lines["enabled"])
    elif values.get("alwaysApply") is False and not document.patterns and not values.get("globs"):
        text = "`alwaysApply: false` does nothing in Claude Code, so the rule always loads"
        yield Reason("ignored-key", text, line=lines["alwaysApply"])
