"""Find `@path` imports as CodeBuddy does: by counting backticks, not by parsing Markdown."""

import re
from collections import deque
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from memtui.formats.markdown import structure
from memtui.model import Span
from memtui.text.lines import JS_SPACE, line_at

if TYPE_CHECKING:
    from markdown_it.token import Token

_MENTION = f"@(?P<written>[^@{JS_SPACE}]+)"


class Mention(NamedTuple):
    """An `@word` in a file, which may or may not be an import."""

    written: str  # What follows the @.
    line: int
    glued_to: str  # The character before the @, unless that is white space.
    is_hidden: bool  # An odd number of backticks precedes it, so the agent takes it for code.

    @property
    def is_import(self) -> bool:
        """Whether the agent tries to import it."""
        return not (self.is_hidden or self.glued_to)


@lru_cache(maxsize=4096)
def find_mentions(raw: str, body: Span) -> tuple[Mention, ...]:
    """Return each `@word` in the body of a file whose whole text is `raw`.

    One is hidden if an odd number of single backticks, or of triple ones, stands before it.
    """
    body_start, body_end = body
    text = raw[body_start:body_end]
    if "@" not in text:
        return ()

    # The counts carry on from one mention to the next, so that the text is gone through once.
    uncounted_runs = deque(re.finditer("`+", text))
    single_backticks = 0
    triple_backticks = 0
    line = line_at(raw, body_start)
    previous_position = 0
    all_mentions = []
    for match in re.finditer(_MENTION, text):
        position = match.start()
        while uncounted_runs and uncounted_runs[0].start() < position:
            run_length = len(uncounted_runs.popleft().group())
            if run_length == 1:
                single_backticks += 1
            triple_backticks += run_length // 3
        line += text.count("\n", previous_position, position)
        previous_position = position

        character_before = text[max(0, position - 1) : position]
        glued_to = character_before.strip(JS_SPACE)
        is_hidden = single_backticks % 2 == 1 or triple_backticks % 2 == 1
        all_mentions.append(Mention(match["written"], line, glued_to, is_hidden))
    return tuple(all_mentions)


def imported_paths(text: str) -> list[str]:
    """Return the paths that a text imports, as it writes them."""
    whole_text = (0, len(text))
    return [mention.written for mention in find_mentions(text, whole_text) if mention.is_import]


def is_in_code(raw: str, mention: Mention) -> bool:
    """Whether Markdown agrees that the mention is code, so that hiding it was meant."""
    for block in structure.blocks(raw):
        if not block.map:
            continue
        lines_before, last_line = block.map
        if not lines_before < mention.line <= last_line:
            continue
        if block.type == "fence":
            # One that is never closed holds all the rest by mistake.
            return _is_fence_closed(raw, block, lines_before, last_line)
        if block.type == "inline":
            return _is_in_code_span(block.content, mention)
    return False


def _is_fence_closed(raw: str, fence: "Token", lines_before: int, last_line: int) -> bool:
    """Whether a fenced block of code ends in a closing fence, rather than just running out."""
    lines_after_opening = last_line - lines_before - 1
    last_line_is_code = fence.content.count("\n") >= lines_after_opening
    if last_line_is_code:
        return False
    last_line_text = raw.split("\n")[last_line - 1]
    return last_line_text.strip(" \t\r>").startswith(fence.markup)


def _is_in_code_span(paragraph: str, mention: Mention) -> bool:
    """Whether any `code` in a paragraph holds the mention."""
    before_backtick, _, _ = mention.written.partition("`")
    for token in structure.inline_tokens(paragraph):
        if token.type == "code_inline" and f"@{before_backtick}" in token.content:
            return True
    return False
