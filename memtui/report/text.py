"""Files' own text: marked, and in the order of sending."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, groupby

from memtui.analysis import Analysis
from memtui.conversation import Conversation
from memtui.model import Source, Span
from memtui.report import BLANK, LazyLines, Line, Role, make_line
from memtui.report.highlight import find_fenced_lines, highlight_line
from memtui.text.lines import split_lines
from memtui.text.tokens import estimate_tokens

_MAX_SHOWN = 200_000  # Characters of one file on a screen.
_WORTH_A_MARK = r"\w|--"  # A word, or the dashes of a comment or a frontmatter fence.


def number_and_mark_lines(source: Source) -> Sequence[Line]:
    """Return a file's text with line numbers, and with what never reaches the model marked."""
    return _number_lines(source.raw, source.kept, first_number=source.line or 1)


@lru_cache(maxsize=8)
def _number_lines(raw: str, kept: tuple[Span, ...], first_number: int) -> Sequence[Line]:
    """Return a text's numbered lines, each of which is drawn only when it is asked for."""
    text = _NumberedText(raw[:_MAX_SHOWN], kept, first_number)
    count = len(text.lines)
    if len(raw) > _MAX_SHOWN:
        count += 1  # For the notice that the rest isn't shown.
    return LazyLines(count, text.draw_line)


class _NumberedText:
    """A text that draws its lines one by one. `kept` holds the spans that reach the model."""

    def __init__(self, text: str, kept: tuple[Span, ...], first_number: int) -> None:
        self.lines = split_lines(text)
        self._line_starts = [0, *accumulate(len(line) for line in self.lines)]
        self._fenced = find_fenced_lines(self.lines)
        self._first_number = first_number
        self._number_width = len(str(first_number + len(self.lines)))
        self._is_any_sent = bool(kept)
        self._sent_flags = bytearray(len(text))  # 1 for each character that is sent, else 0.
        for start, end in kept:
            length_shown = len(self._sent_flags[start:end])
            self._sent_flags[start:end] = b"\1" * length_shown

    def draw_line(self, index: int) -> Line:
        """Draw one line after its number, with a × if words of it never reach the model.

        The index after the last line gives the notice that the text goes on.
        """
        if index == len(self.lines):
            return make_line(f"… only the first {_MAX_SHOWN:,} characters are shown", "warn")
        text = self.lines[index].rstrip("\r\n")
        start = self._line_starts[index]
        sent_flags = self._sent_flags[start : start + len(text)]
        has_cut_text = self._is_any_sent and 0 in sent_flags  # A wholly unsent file isn't marked.
        if has_cut_text:
            parts = _split_sent_from_cut(text, sent_flags)
        else:
            parts = highlight_line(text, is_fenced=index in self._fenced)
        sign = "×" if _loses_words(parts) else " "
        number = str(self._first_number + index).rjust(self._number_width)
        return [(f"{number}{sign}│", "gutter"), *parts]


def _split_sent_from_cut(text: str, sent_flags: bytearray) -> Line:
    """Split a line into runs that are sent and runs that are cut, by a flag for each character."""
    parts: Line = []
    start = 0
    for is_sent, run in groupby(sent_flags):
        end = start + len(list(run))
        role: Role = "" if is_sent else "cut"
        parts.append((text[start:end], role))
        start = end
    return parts


def _loses_words(line: Line) -> bool:
    """Whether what is cut from a line is more than spaces and stray punctuation."""
    return any(role == "cut" and re.search(_WORTH_A_MARK, text) for text, role in line)


def list_sent_text(conversation: Conversation, conceal: Callable[[str], str]) -> list[Line]:
    """Return the text that the model gets at start-up and after each touch, in order."""
    analysis = conversation.analysis
    lines = []
    if analysis.plan.caveat:
        lines.append(make_line(f"This is {analysis.plan.caveat}.", "warn"))
    lines += _list_files("At start-up", analysis, analysis.at_start, conceal)
    for turn in conversation.turns:
        heading = f"After {turn.touch.tool} {analysis.label(turn.touch.path)}"
        lines += _list_files(heading, analysis, turn.injected, conceal)
    return lines


def _list_files(
    heading: str, analysis: Analysis, sources: list[Source], conceal: Callable[[str], str]
) -> list[Line]:
    """Return a heading, and under it each file's name, cost and sent text."""
    if not sources:
        return [make_line(f"━━ {heading}: nothing", "head")]
    lines = [make_line(f"━━ {heading}", "head")]
    for path, sources_of_file in groupby(sources, key=lambda source: source.path):
        texts = [_text_as_sent(source) for source in sources_of_file]
        tokens = sum(estimate_tokens(text) for text in texts)
        name = analysis.full_label(path)
        lines.append([(f"── {name}", "accent"), (f"  ~{tokens:,} tokens", "dim")])
        whole_text = conceal("\n".join(texts))
        lines += [make_line(line.rstrip("\r\n")) for line in split_lines(whole_text)]
        lines.append(BLANK)
    return lines


def _text_as_sent(source: Source) -> str:
    """Return a source's sent text. An entry of a list gets its bullet back."""
    if source.kind == "entry":
        return f"- {source.text}"
    return source.text
