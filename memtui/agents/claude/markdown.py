"""Find the HTML comments and the `@path` mentions in a file's body, as Claude Code does."""

import re
from typing import TYPE_CHECKING, NamedTuple

from memtui.formats.markdown import structure
from memtui.model import Span
from memtui.text.lines import JS_SPACE

if TYPE_CHECKING:
    from markdown_it.token import Token

# The blocks in which the agent doesn't look for imports, each with memtui's word for it.
_UNSCANNED_BLOCKS = {"html_block": "tags", "code_block": "indent"}
_COMMENT = re.compile(r"<!--.*?-->", re.S)
_MAY_OPEN_COMMENT_BLOCK = r"(?m)^[ \t\r]*<!--"
# Many a file opens with just an import, perhaps below a title. That needs no parser.
_SOLE_IMPORT = r"(?:# .*\n+)?@(?P<path>[A-Za-z0-9./-]+)(?=\r?\n|\Z)"
# The character before an @, and a path that runs to white space. A backslash escapes a space.
_MENTION = re.compile(rf"(?P<before>.?)@(?P<path>(?:\\ |[^{JS_SPACE}\\])+)", re.S)
_PUNCTUATION_AFTER_MD = r"(?i)(?<=\.md)[.,;:!?)\]}]+$"
_REPEAT_WINDOW = 8  # A mention is compared with this many before it, to drop repeats.
_LAST_BLOCK_LENGTH = 4096  # How far to parse into a block whose end isn't found.


class Mention(NamedTuple):
    """An `@` and the word after it, which may be an import."""

    written: str
    line: int
    glued_to: str  # The character before the @, unless that is white space.
    block: str = ""  # `tags` or `indent`, where it stands in a block that isn't scanned.

    @property
    def path(self) -> str:
        """What is written, less an anchor and the punctuation after `.md`."""
        before_anchor, _, _ = self.written.partition("#")
        return re.sub(_PUNCTUATION_AFTER_MD, "", before_anchor)

    @property
    def is_import(self) -> bool:
        """Whether it stands where the agent takes it for an import."""
        return not self.glued_to and not self.block


def find_comments(body: str) -> list[Span]:
    """Return the spans of a body's top-level comments, which aren't sent."""
    if "<!--" not in body or not re.search(_MAY_OPEN_COMMENT_BLOCK, body):
        return []
    body = _cut_after_last(body, "-->")
    line_offsets = structure.line_starts(body)
    comments: list[Span] = []
    for token in structure.blocks(body):
        if token.map and token.level == 0 and _is_comment_block(token):
            start_line, end_line = token.map
            matches = _COMMENT.finditer(body, line_offsets[start_line], line_offsets[end_line])
            comments += [match.span() for match in matches]
    return comments


def find_mentions(body: str, first_line: int) -> list[Mention]:
    """Return a body's mentions. `first_line` is the number of its first line in its file."""
    if "@" not in body:
        return []
    sole_import = re.match(_SOLE_IMPORT, body)
    if sole_import and body.count("@") == 1:
        return [Mention(sole_import["path"], first_line + sole_import[0].count("\n"), glued_to="")]
    mentions: list[Mention] = []
    open_list_items = 0
    for token in structure.blocks(_cut_after_last(body, "@")):
        if token.type.startswith("list_item"):
            open_list_items += token.nesting
        if not token.map:
            continue
        line = first_line + token.map[0]
        for mention in _find_in_block(token, line, in_list=open_list_items > 0):
            if mention not in mentions[-_REPEAT_WINDOW:]:
                mentions.append(mention)
    return mentions


def _cut_after_last(body: str, mark: str) -> str:
    """Return the body up to the end of the block with its last mark, as parsing is slow.

    A comment that is open there is kept up to its end.
    """
    last_mark = body.rfind(mark, 0, structure.MAX_PARSED)
    if last_mark == -1:
        return ""
    last_mark = max(last_mark, body.rfind("-->", 0, structure.MAX_PARSED))
    block_end = body.find("\n\n", last_mark, last_mark + structure.MAX_PARSED)
    if block_end == -1:
        block_end = last_mark + _LAST_BLOCK_LENGTH
    return body[:block_end]


def _is_comment_block(token: "Token") -> bool:
    """Whether a block starts with an HTML comment that is closed."""
    text = token.content
    return token.type == "html_block" and text.lstrip().startswith("<!--") and "-->" in text


def _find_in_block(token: "Token", first_line: int, in_list: bool) -> list[Mention]:
    """Return the mentions in one block of Markdown, which starts on `first_line` of its file."""
    text = token.content
    if "@" not in text:
        return []
    block = ""  # It names the kind of block, if that is one whose imports aren't followed.
    if _is_comment_block(token):
        runs = [_COMMENT.sub("", text)]
    elif token.type in _UNSCANNED_BLOCKS:
        runs = [_COMMENT.sub("", text)]
        block = _UNSCANNED_BLOCKS[token.type]
    elif token.type != "inline":
        return []
    elif in_list:
        # The agent scans a list item's raw text first, code spans and all.
        runs = [text, *_split_plain_text(text)]
    else:
        runs = _split_plain_text(text)

    mentions = []
    for run in runs:
        for match in _MENTION.finditer(run):
            glued_to = match["before"].strip(JS_SPACE)
            # Such a block imports nothing. An @ is worth a warning only after a space or a tag.
            if block and glued_to not in ("", ">"):
                continue
            offset = max(0, text.find(match["path"]))
            line = first_line + text.count("\n", 0, offset)
            written = match["path"].replace("\\ ", " ")
            mentions.append(Mention(written, line, glued_to, block))
    return mentions


def _split_plain_text(text: str) -> list[str]:
    """Return the runs of plain text in a paragraph. Code, emphasis and other markup part them."""
    runs = [""]
    for token in structure.inline_tokens(text):
        # A backslash before anything but punctuation is plain text, as in `my\ file.md`.
        is_plain_backslash = token.type == "text_special" and token.content == token.markup
        if token.type == "text" or is_plain_backslash:
            runs[-1] += token.content
        else:
            runs.append("")
    return runs
