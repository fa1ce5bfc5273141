"""What is said of a change beside its diff."""

from collections.abc import Sequence

from memtui.report import Line, say, sentence
from memtui.store.changes.prepare import Proposal
from memtui.text.words import plural


def summary(proposal: Proposal) -> list[Line]:
    """Say what the model would get after a change, and what that does to the cost of a start."""
    lines = [say(text, "bold") for text in proposal.summary]
    if proposal.tokens and lines:
        sign = "+" if proposal.tokens > 0 else "-"
        amount = plural(abs(proposal.tokens), "token")
        lines[0].append((f" Start-up: {sign}{amount}", "dim"))
    return lines


def warnings(texts: Sequence[str]) -> list[Line]:
    """Return a line that starts with "Warning:" for each text."""
    return [say(f"Warning: {sentence(text)}", "warn") for text in texts]


def notes(proposal: Proposal) -> list[Line]:
    """Return a line for each of a proposal's notes."""
    return [say(sentence(text), "accent") for text in proposal.notes]
