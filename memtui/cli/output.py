"""Print lines for people, or JSON for programs. Users' text can't act on a terminal in either."""

import errno
import json
import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO

from memtui.analysis import Analysis
from memtui.model import Reason, Source, Switch
from memtui.report import Line
from memtui.text.display import inert
from memtui.text.secrets import redacted_part
from memtui.text.tokens import estimate

SCHEMA = 1
Json = dict[str, Any]
_CODES = {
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
    """A reader that has left, as `head` does, changes neither the work nor the exit code."""
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # What is left in the buffer must go somewhere, or Python fails on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the latter.
            raise


def show(lines: Iterable[Line], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def painted(text: str, role: str) -> str:
        text = "\t".join(map(inert, text.split("\t")))
        return f"\x1b[{_CODES[role]}m{text}\x1b[0m" if colour and role in _CODES else text

    rows = ("".join(painted(*part) for part in line).rstrip(" ") + "\n" for line in lines)
    write("".join(rows), stream)


def discreet(part: str, whole: str = "") -> str:
    """Mask secrets on a terminal, which others may see. Piped text stays exact.

    `whole` is the text that the part is an excerpt of.
    """
    return redacted_part(part, whole) if sys.stdout.isatty() else part


def complain(message: str) -> None:
    show(([(line, "")] for line in f"memtui: {message}".split("\n")), sys.stderr)


def emit(agent: str, **values: object) -> None:
    write(json.dumps({"schema": SCHEMA, "agent": agent, **values}, default=str) + "\n", sys.stdout)


def reason_json(analysis: Analysis, reason: Reason) -> Json:
    return {
        "code": reason.code,
        "message": reason.text,
        "path": reason.path,
        "line": reason.line or None,
        "evidence": reason.evidence or analysis.info.evidence,
        "manual": reason.manual or None,
    }


def source_json(analysis: Analysis, source: Source) -> Json:
    return {
        "path": source.path,
        "line": source.line or None,
        "name": source.name or None,
        "scope": source.scope,
        "kind": source.kind,
        "type": source.type or None,
        "state": source.state,
        "tokens": estimate(source.text),
        "patterns": [pattern.text for pattern in source.trigger.patterns] if source.trigger else [],
        "importer": source.importer,
        "reason": reason_json(analysis, source.reason),
        "notes": [reason_json(analysis, note) for note in source.notes],
    }


def sent_json(source: Source) -> Json:
    return {"path": source.path, "text": source.text, "tokens": estimate(source.text)}


def switch_json(switch: Switch) -> Json:
    return {
        "key": switch.key,
        "on": switch.on,
        "decided_by": switch.decider,
        "file": switch.file,
        "tokens": switch.cost,
    }
