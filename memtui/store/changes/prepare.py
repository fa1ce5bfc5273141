"""The one gate. Every change is proved here, and only what comes out of it can be saved."""

from pathlib import Path
from typing import NamedTuple

from memtui.disk import writer
from memtui.disk.history import Entry
from memtui.disk.view import Environment
from memtui.model import Change
from memtui.store.changes.gate import faults, summary
from memtui.store.changes.gate.following import follow_moves
from memtui.store.changes.gate.lines import SameLines
from memtui.store.changes.gate.losses import require_nothing_lost
from memtui.store.changes.gate.markup import find_misread_markup
from memtui.store.changes.gate.privacy import keep_private
from memtui.store.changes.gate.referrers import ReferrerSearch
from memtui.store.changes.gate.replaying.replay import Replay
from memtui.store.changes.gate.side_effects import SideEffect, find_side_effects
from memtui.store.changes.gate.skills import find_skill_effects
from memtui.store.changes.intent import Intent
from memtui.store.project import Project
from memtui.text.secrets import redacted


class Proposal(NamedTuple):
    """A change that is ready to be shown and saved. Only `prepare` makes one."""

    environment: Environment
    change: Change
    summary: list[str]  # What the model would get.
    side_effects: list[SideEffect]  # What the change would do and doesn't mean to.
    notes: list[str]
    tokens: int  # The change in what the chosen agent sends at start-up.
    when: str  # When a running agent sees the change.
    followed: list[Path]  # The files that change only because they name something that moves.
    undoes: Entry | None

    @property
    def warnings(self) -> list[str]:
        """The wording of each side effect."""
        return [effect.text for effect in self.side_effects]

    @property
    def harms(self) -> list[SideEffect]:
        """The side effects that are bad enough to keep a fix from being offered."""
        return [effect for effect in self.side_effects if effect.is_harm]


def prepare(intent: Intent) -> Proposal:
    """Complete a change, and work out what it would do. Raises `Refused` if it would lose text."""
    before = _project_with_files_if_needed(intent)
    change = intent.change
    link_warnings: list[str] = []
    same_lines = SameLines(intent.respelt)
    search = ReferrerSearch(before)
    if not intent.undoes:  # An undo puts back exactly the bytes that were there.
        require_nothing_lost(intent, same_lines)
        change, link_warnings = follow_moves(before, intent, same_lines, search)
        change = keep_private(before, intent, change)

    replay = Replay(before, intent, change, same_lines)
    faults.require_aims_met(replay, intent)
    effects = [SideEffect(text, is_harm=False) for text in intent.warnings + link_warnings]
    effects += find_side_effects(replay, intent)
    effects += find_skill_effects(replay, intent)
    effects += faults.find_new_faults(replay, intent, search)
    effects += find_misread_markup(replay)

    what_is_sent = summary.describe_what_is_sent(replay, intent)
    notes = [*change.notes, *summary.make_notes(replay, intent)]
    intended_paths = set(intent.change.paths)
    return Proposal(
        environment=before.environment,
        change=change._replace(title=redacted(change.title)),
        summary=what_is_sent,
        side_effects=[effect._replace(text=redacted(effect.text)) for effect in effects],
        notes=[redacted(note) for note in notes],
        tokens=replay.after.analysis.start_cost - before.analysis.start_cost,
        when=summary.describe_when_seen(replay),
        followed=[path for path in change.paths if path not in intended_paths],
        undoes=intent.undoes,
    )


def save(proposal: Proposal) -> Entry:
    """Write a proposal's change to disk, and return its entry in the history."""
    return writer.commit(proposal.environment, proposal.change, proposal.undoes)


def _project_with_files_if_needed(intent: Intent) -> Project:
    """Return the project with its files listed, unless only memories and switches change.

    Listing a large project is slow, and no nested file bears on a memory or a switch.
    """
    project = intent.project
    if project.files:
        return project
    settings_files = set()
    for switch in project.analysis.plan.switches:
        for path in switch.scopes.values():
            settings_files.add(project.view.real(path))
    for path in intent.change.paths:
        if path not in settings_files and not project.analysis.is_memory_path(path):
            return project.with_files()
    return project
