"""Files' own text: marked, and in the order of sending."""

import re
from itertools import groupby

from memtui.analysis import Conversation
from memtui.formats.text import split_lines
from memtui.formats.tokens import estimate
from memtui.model import Source, State
from memtui.report import Line, say

MAX_SHOWN = 200_000  # Characters of one file on a screen.


def marked(source: Source) -> list[Line]:
    """With line numbers. What never reaches the model has its own role, and a × beside it."""
    raw = source.raw[:MAX_SHOWN]
    sent = bytearray(len(raw))
    for start, end in source.kept:
        sent[start:end] = b"\1" * len(sent[start:end])
    lines, at, cut = (
        [],
        0,
        source.reason.line if source.state is State.CUT and not source.line else 0,
    )
    for number, text in enumerate(split_lines(raw), source.line or 1):
        bare = text.rstrip("\r\n")
        flags = sent[at : at + len(bare)]
        parts: Line = [(bare, "" if 1 in flags else "cut")]
        if 0 in flags and 1 in flags:
            runs = groupby(zip(bare, flags, strict=True), lambda pair: pair[1])
            parts = [("".join(c for c, _ in run), "" if kept else "cut") for kept, run in runs]
        lost = any(role and re.search(r"\w|--", part) for part, role in parts)
        if number == cut:
            lines.append(say("──── the cut: nothing below is sent ────", "warn"))
        lines.append([(f"{number:>3}{'×' if lost else ' '}│", "dim"), *parts])
        at += len(text)
    if len(source.raw) > MAX_SHOWN:
        lines.append(say(f"… only the first {MAX_SHOWN:,} characters are shown", "warn"))
    return lines


def context(conversation: Conversation, limit: int | None = None) -> list[Line]:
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
            texts = ["- " * (source.kind == "entry") + source.text for source in group]
            cost = f"  ~{sum(map(estimate, texts)):,} tokens"
            lines.append([(f"── {analysis.label(path)}", "accent"), (cost, "dim")])
            whole = "\n".join(texts)
            lines += [say(line.rstrip("\r\n")) for line in split_lines(whole[:limit])]
            if limit and len(whole) > limit:
                lines.append(say(f"… only the first {limit:,} characters are shown", "warn"))
            lines.append([])
    return lines
