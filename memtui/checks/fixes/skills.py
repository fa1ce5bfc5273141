"""Fixes that are for skills alone."""

from memtui.agents.kit.skills.moving import move_skill_folder
from memtui.analysis import Analysis
from memtui.checks.finding import Fix
from memtui.disk.batch import Batch
from memtui.formats.frontmatter.written import with_value_quoted
from memtui.model import Reason, Source


def quote_value(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that writes a value so that every agent reads all of it, if that can be done."""
    key = reason.unquoted_key
    if not key or with_value_quoted(source.raw, key) == source.raw:
        return None

    def quote(batch: Batch) -> None:
        batch.rewrite(source.path, lambda text: with_value_quoted(text, key))

    if reason.code == "description-ends-early":  # What follows a # may be meant as a comment.
        return Fix("Write it so that all of it is read", quote)
    return Fix(f"Put `{key}` in quotes", quote, plain=True)


def move_folder(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that moves a skill's folder to where the agent looks, if that place is free."""
    if not reason.right_path or analysis.view.exists(reason.right_path.parent):
        return None
    folder = reason.right_path.parent

    def move(batch: Batch) -> None:
        move_skill_folder(batch, source.path.parent, folder)

    return Fix(f"Move its folder to {analysis.label(folder)}", move)


def turn_off(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    skills = analysis.skills
    if not skills or not skills.can_switch(source):
        return None
    return Fix("Turn it off", lambda batch: skills.switch(batch, source, on=False, personal=False))


def add_missing_file(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that writes the file by which the agent hides a skill, if there is none yet."""
    path = reason.right_path
    if not path or analysis.view.exists(path):
        return None
    title = f"Hide it with {analysis.label(path)}"
    return Fix(title, lambda batch: batch.create(path, reason.missing_text))
