"""Files' own text: marked, and in the order of sending."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, groupby

from memtui.analysis import Conversation
from memtui.model import Source, Span
from memtui.report import LazyLines, Line, say
from memtui.report.highlight import fenced_lines, highlighted
from memtui.text.lines import split_lines
from memtui.text.tokens import estimate

MAX_SHOWN = 200_000  # Characters of one file on a screen.


def marked(source: Source) -> Sequence[Line]:
    """With line numbers. What never reaches the model has its own role, and a × beside it."""
    return _marked(source.raw, source.kept, source.line or 1)


@lru_cache(maxsize=8)
def _marked(raw: str, kept: tuple[Span, ...], first: int) -> Sequence[Line]:
    lines = split_lines(raw[:MAX_SHOWN])
    starts, fenced = [0, *accumulate(map(len, lines))], fenced_lines(lines)
    digits = len(str(first + len(lines)))
    sent = bytearray(starts[-1])
    for start, end in kept:
        sent[start:end] = b"\1" * len(sent[start:end])

    def line(at: int) -> Line:
        if at == len(lines):
            return say(f"… only the first {MAX_SHOWN:,} characters are shown", "warn")
        bare = lines[at].rstrip("\r\n")
        flags = sent[starts[at] : starts[at] + len(bare)]
        parts = highlighted(bare, at in fenced)
        if 0 in flags and kept:
            runs = groupby(zip(bare, flags, strict=True), lambda pair: pair[1])
            parts = [
                ("".join(c for c, _ in run), "" if is_sent else "cut") for is_sent, run in runs
            ]
        is_lost = any(role == "cut" and re.search(r"\w|--", part) for part, role in parts)
        return [(f"{first + at:>{digits}}{'×' if is_lost else ' '}│", "gutter"), *parts]

    return LazyLines(len(lines) + (len(raw) > MAX_SHOWN), line)


def context(conversation: Conversation, conceal: Callable[[str], str] = str) -> list[Line]:
    """The text that the model gets, in order."""
    analysis = conversation.analysis
    lines = [say(f"This is {analysis.plan.caveat}.", "warn")] if analysis.plan.caveat else []
    steps = [("At start-up", analysis.at_start)]
    steps += [
        (f"After {t.touch.tool} {analysis.label(t.touch.path)}", t.injected)
        for t in conversation.turns
    ]
    for name, sources in steps:
        lines.append(say(f"━━ {name}" + ("" if sources else ": nothing"), "head"))
        for path, group in groupby(sources, lambda source: source.path):
            texts = [f"- {s.text}" if s.kind == "entry" else s.text for s in group]
            cost = f"  ~{sum(map(estimate, texts)):,} tokens"
            lines.append([(f"── {analysis.full_label(path)}", "accent"), (cost, "dim")])
            whole = conceal("\n".join(texts))
            lines += [say(line.rstrip("\r\n")) for line in split_lines(whole)]
            lines.append([])
    return lines
