"""Print lines for people, or JSON for programs. Users' text can't act on a terminal in either."""

import errno
import json
import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO

from memtui.analysis import Analysis
from memtui.model import Reason, Source, Switch
from memtui.report import Line, make_line
from memtui.report.skills import body_tokens
from memtui.text.display import terminal_safe
from memtui.text.secrets import redacted, redacted_excerpt
from memtui.text.tokens import estimate_tokens

Json = dict[str, Any]

_SCHEMA_VERSION = 1
_READER_HAS_LEFT = (errno.EPIPE, errno.EINVAL)  # Windows gives the latter.
_ANSI_CODES = {
    "dim": 2,
    "bold": 1,
    "head": 1,
    "good": 32,
    "warn": 33,
    "bad": 31,
    "accent": 36,
    "mark": 31,
    "code": 36,
    "start": 34,
    "waiting": 35,
}


def write(text: str, stream: TextIO) -> None:
    """Write and flush a text.

    A reader that has left, as `head` does, changes neither the work nor the exit code.
    """
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # What is left in the buffer must go somewhere, or Python fails on its way out.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, stream.fileno())
        if error.errno not in _READER_HAS_LEFT:
            raise


def print_lines(lines: Iterable[Line], stream: TextIO | None = None) -> None:
    """Print lines for people, in colour where that is wanted. The default stream is stdout."""
    stream = stream or sys.stdout
    in_colour = _wants_colour(stream)
    rendered = [_render_line(line, in_colour) for line in lines]
    write("".join(rendered), stream)


def _wants_colour(stream: TextIO) -> bool:
    """Whether a stream is a terminal that has colours, and the user hasn't turned them off."""
    if not stream.isatty() or os.environ.get("NO_COLOR"):
        return False
    return os.environ.get("TERM") != "dumb"


def _render_line(line: Line, in_colour: bool) -> str:
    """Turn a line into text that is safe to print, with a line end and no trailing spaces."""
    rendered = ""
    for text, role in line:
        text = _make_safe_but_keep_tabs(text)
        if in_colour and role in _ANSI_CODES:
            text = f"\x1b[{_ANSI_CODES[role]}m{text}\x1b[0m"
        rendered += text
    return rendered.rstrip(" ") + "\n"


def _make_safe_but_keep_tabs(text: str) -> str:
    """Replace the characters that could act on a terminal, other than tabs."""
    if "\t" not in text:
        return terminal_safe(text)
    return "\t".join(terminal_safe(piece) for piece in text.split("\t"))


def mask_on_terminal(text: str, whole: str = "") -> str:
    """Mask a text's secrets if it goes to a terminal, which others may see. A pipe gets it exact.

    `whole` is the text that this one is an excerpt of.
    """
    if sys.stdout.isatty():
        return redacted_excerpt(text, whole)
    return text


def print_error(message: str) -> None:
    """Print a message on stderr, after the program's name."""
    lines = f"memtui: {message}".split("\n")
    print_lines([make_line(line) for line in lines], sys.stderr)


def print_json(agent: str, **values: object) -> None:
    """Print one JSON object, with the schema's version, the agent's name and these values."""
    answer = {"schema": _SCHEMA_VERSION, "agent": agent, **values}
    write(json.dumps(answer, default=str) + "\n", sys.stdout)


def reason_json(analysis: Analysis, reason: Reason) -> Json:
    """Return a reason as JSON. One with no evidence of its own has the agent's usual evidence."""
    return {
        "code": reason.code,
        "message": reason.text,
        "path": reason.path,
        "line": reason.line or None,
        "evidence": reason.evidence or analysis.info.evidence,
        "manual": reason.manual or None,
        "advice": reason.advice or None,
        "elsewhere": reason.elsewhere or None,
    }


def source_json(analysis: Analysis, source: Source) -> Json:
    """Return a source as JSON, without its text."""
    patterns = []
    if source.trigger:
        patterns = [pattern.text for pattern in source.trigger.patterns]
    answer: Json = {
        "path": source.path,
        "line": source.line or None,
        "name": source.name or None,
        "scope": source.scope,
        "kind": source.kind,
        "type": source.type or None,
        "state": source.state,
        "tokens": estimate_tokens(source.text),
        "patterns": patterns,
        "importer": source.importer,
        "reason": reason_json(analysis, source.reason),
        "notes": [reason_json(analysis, note) for note in source.notes],
    }
    if source.is_skill:
        answer["description"] = redacted(source.description)
        answer["body_tokens"] = body_tokens(analysis, source)
    return answer


def switch_json(switch: Switch) -> Json:
    """Return a switch as JSON: whether it is on, what decides that, and what it costs."""
    return {
        "key": switch.key,
        "on": switch.on,
        "decided_by": switch.decider,
        "file": switch.file,
        "tokens": switch.cost,
    }
