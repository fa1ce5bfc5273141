"""A finding, and its fix."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.codes import FINDINGS, Severity
from memtui.disk.batch import Batch
from memtui.model import Reason, Source


class Fix(NamedTuple):
    """Edits that mend a finding."""

    title: str
    make: Callable[[Batch], None]
    plain: bool = False  # Its intent is beyond doubt, so `check --fix` applies it.
    # Makes the same fix for many rows in one pass over the file that they share.
    in_bulk: Callable[[Batch, Sequence[Source]], None] | None = None
    # The files whose sending it means to change. None stands for the finding's own.
    about: tuple[Path, ...] | None = None
    command: str = ""  # One that makes it, if `check --fix` doesn't.
    patterns: tuple[str, ...] = ()  # Those that it gives a rule.


class Finding(NamedTuple):
    """One fault, as `check` and the Problems tab report it."""

    code: str
    severity: Severity
    path: Path
    line: int
    message: str
    reason: Reason
    source: Source | None
    fix: Fix | None
    agents: tuple[str, ...] = ()
    advised: Fix | None = None  # What its advice comes to. It is only tried, to see if it harms.
    repeat_key: str = ""  # The same for one repeated text, whichever agent finds it.
    others: tuple[Source, ...] = ()  # Further rows that have the same fault.

    @property
    def key(self) -> object:
        """What stays the same for one fault from check to check, though its line may move."""
        return self.code, self.path, self.message


def advice_for(reason: Reason) -> str:
    """Return what to do about a fault: the agent's own advice, or else the code's."""
    return reason.advice or FINDINGS[reason.code].advice


def make_finding(reason: Reason, source: Source | None, fix: Fix | None = None) -> Finding:
    """Make a finding from a reason. One with no fix ends with advice.

    Information does so only if its reason has advice of its own.
    """
    severity = FINDINGS[reason.code].severity or "info"
    if reason.minor:
        severity = "info"

    message = reason.text
    if not fix and (severity != "info" or reason.advice):
        if not message.endswith((".", "?")):
            message += "."
        message += f" {advice_for(reason)}"

    path = reason.path
    if not path:
        path = source.path if source else Path()
    return Finding(reason.code, severity, path, reason.line or 1, message, reason, source, fix)


def merge_findings(group: Sequence[Finding], others: str) -> Finding:
    """Make one finding for a group: it is on the first file, and its fix mends them all.

    `others` names or counts the files after the first.
    """

    def fix_all(batch: Batch) -> None:
        for member in group:
            if member.fix:
                member.fix.make(batch)

    first = group[0]
    fix = None
    if first.fix:
        title = f"{first.fix.title}, and do the same for the others"
        about = tuple(member.path for member in group)
        fix = Fix(title, fix_all, plain=first.fix.plain, about=about, command=first.fix.command)
    text = f"{first.reason.text}; the same goes for {others}"
    if "; the same goes for " in first.reason.text:
        text = f"{first.reason.text}, and for {others}"
    merged = make_finding(first.reason._replace(text=text), first.source, fix)
    return merged._replace(others=tuple(member.source for member in group[1:] if member.source))
