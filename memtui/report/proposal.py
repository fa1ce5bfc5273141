"""What is said of a change beside its diff."""

from collections.abc import Sequence

from memtui.report import Line, as_sentence, make_line
from memtui.store.changes.prepare import Proposal
from memtui.text.words import plural


def summary_lines(proposal: Proposal) -> list[Line]:
    """Say what the model would get after a change, and what that does to the cost of a start."""
    lines = [make_line(text, "bold") for text in proposal.summary]
    if proposal.tokens and lines:
        sign = "+" if proposal.tokens > 0 else "-"
        amount = plural(abs(proposal.tokens), "token")
        lines[0].append((f" Start-up: {sign}{amount}", "dim"))
    return lines


def warning_lines(texts: Sequence[str]) -> list[Line]:
    """Return a line that starts with "Warning:" for each text."""
    return [make_line(f"Warning: {as_sentence(text)}", "warn") for text in texts]


def note_lines(proposal: Proposal) -> list[Line]:
    """Return a line for each of a proposal's notes."""
    return [make_line(as_sentence(text), "accent") for text in proposal.notes]
