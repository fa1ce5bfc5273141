"""Guess which entries a question brings in. Cadau doesn't publish its scores, so keywords do."""

from memtui.model import Reason, Source, State
from memtui.text.keywords import fraction_found, keywords

MAX_RELATED = 5


def rank_for_question(entries: list[Source], question: str) -> list[Source]:
    """Return the entries, with those first that share most keywords with a user's question.

    The best few are triggered, and the others wait.
    """
    words = keywords(question)
    scores = {}
    for entry in entries:
        scores[entry.path] = fraction_found(words, entry.text) + fraction_found(words, entry.name)
    best_first = sorted(entries, key=lambda entry: -scores[entry.path])

    rows = []
    for rank, entry in enumerate(best_first):
        if entry.state is not State.STORED:  # It can't be read.
            rows.append(entry)
            continue
        reason = _explain(entry, words, scores[entry.path], rank)
        state = State.TRIGGERED if reason.code == "match" else State.WAITING
        notes = entry.notes
        if entry.reason.code == "not-in-index":
            notes += (entry.reason,)  # It can be sent all the same, but that is still a fault.
        rows.append(entry._replace(state=state, reason=reason, notes=notes))
    return rows


def _explain(entry: Source, words: list[str], score: float, rank: int) -> Reason:
    """Say why an entry with this score and rank is or isn't sent for a question's keywords."""
    if not words:
        return Reason("related", "it is sent whole when a question relates to it", entry.path)
    if not score:
        code = "unrelated"
        text = "it shares no keyword with the question"
    elif rank >= MAX_RELATED:
        code = "outranked"
        text = f"{MAX_RELATED} other entries share more keywords"
    else:
        shared = [word for word in words if word in entry.text.lower()]
        code = "match"
        text = f"it shares with the question: {', '.join(shared)}"
    return Reason(code, text, entry.path, evidence="assumed")
