"""Rows for a rule that waits for `@name` in a prompt, or for the model to ask for it."""

from pathlib import Path

from memtui.model import Evidence, Reason, Source, Trigger


def description_row(rule: Source, text: str, known_by: str, evidence: Evidence) -> Source:
    """Return the row that tells the model of a rule at start-up, by its "name" or its "path"."""
    cause = f"its {known_by} and description are sent"
    reason = Reason("listed", cause, rule.path, evidence=evidence)
    return rule._replace(reason=reason, text=text, key="listed", kept=(), identity=None)


def mention_row(rule: Source, name: str, base: Path, by_model: bool) -> Source:
    """Return the row of a rule that waits for `@name`, and with `by_model` for the model too."""
    reason = Reason("on-mention", f"it is sent on @{name}", rule.path, evidence="assumed")
    if by_model:
        text = f"{reason.text}, or when the model asks for it"
        reason = reason._replace(code="on-request", text=text)
    trigger = Trigger(patterns=(), base=base, mention=name, by_model=by_model)
    return rule.waiting(trigger, reason)._replace(identity=rule.identity or rule.path)
