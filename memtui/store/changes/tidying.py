"""Tidy up in one change: what the user decides about each memory, repeats, and the index."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from memtui.agents.api import remove_entries
from memtui.checks.finding import Fix
from memtui.checks.repeats import (
    Passage,
    Repeat,
    find_copied_files,
    in_sending_order,
    list_own_words,
    split_into_passages,
)
from memtui.disk.batch import Batch
from memtui.disk.reading import require_editable
from memtui.model import Refused, Source, Values
from memtui.store.changes.compress import as_row, finish_with_savings_note, plan_removals
from memtui.store.changes.editing import apply_form
from memtui.store.changes.intent import Intent
from memtui.store.changes.memories import rebuild_indexes
from memtui.store.changes.prepare import Proposal, prepare
from memtui.store.changes.promote import Decision, carry_out_decisions
from memtui.store.forms import form_of, memory_of
from memtui.store.project import Project
from memtui.store.queries.doubts import Doubt, Weight, find_doubts
from memtui.text.secrets import redacted_excerpt
from memtui.text.words import join_with_and

Verb = Literal["keep", "edit", "delete", "rule", "main", "drop-copy", "mend-index"]


class Step(NamedTuple):
    """One thing to do: to a memory, to a line that is given as an entry, or to an index."""

    verb: Verb
    row: Source
    values: Values = {}  # What an edit has made of the memory, which may then be promoted too.
    keeps_index_line: bool = False  # Its words aren't to follow a new description.


class Tidying:
    """The memories with the evidence against them, and what has been decided so far."""

    def __init__(self, project: Project) -> None:
        """Gather the evidence. This runs the checks, so it is slow."""
        self.project = project.with_files()
        findings = self.project.findings([project.agent_name])
        self._doubts = find_doubts(self.project.analysis, findings)
        self.memories = list(self._doubts)  # The doubtful ones first.
        self.doubtful_count = len([doubts for doubts in self._doubts.values() if doubts])
        self.repeats = plan_removals(self.project)
        self.repeats.choices = _select_worth_asking(self.project, self.repeats.choices)
        self._decided: dict[object, Step] = {}  # By the memory's id.

    # Deciding.

    def doubts_about(self, memory: Source) -> list[Doubt]:
        """Return the evidence against a memory, less what rests on text that goes or changes."""
        if self.typed_for(memory):
            return []
        return [doubt for doubt in self._doubts[memory] if not self._loses_text(doubt.other)]

    def deleted_copies_of(self, memory: Source) -> list[Source]:
        """Return the memories that say the same as this one, and that are to be deleted."""
        copies = []
        for doubt in self._doubts[memory]:
            if doubt.weight is not Weight.REPEAT or not doubt.other:
                continue
            step = self.step_for(doubt.other)
            if step and step.verb == "delete":
                copies.append(doubt.other)
        return copies

    def _loses_text(self, source: Source | None) -> bool:
        """Whether the user has decided to delete a memory, or has edited it."""
        step = self.step_for(source) if source else None
        if not step:
            return False
        return step.verb == "delete" or bool(step.values)

    def step_for(self, memory: Source) -> Step | None:
        return self._decided.get(memory.id)

    def typed_for(self, memory: Source) -> Values:
        """Return the values that an edit has given a memory. They outlast later decisions."""
        step = self.step_for(memory)
        return step.values if step else {}

    @property
    def has_decisions(self) -> bool:
        """Whether leaving now would lose anything that the user has decided."""
        return bool(self._list_chosen_changes() or self.repeats.dropped)

    def _list_chosen_changes(self) -> list[Step]:
        return [step for step in self._decided.values() if step.verb != "keep"]

    def check(self, step: Step) -> None:
        """Raise `Refused` if a step can't be taken. Nothing is decided by this."""
        _prepare_steps(self.project, [step])

    def decide(self, step: Step) -> None:
        self._decided[step.row.id] = step

    def values_of(self, memory: Source) -> Values:
        """Return what a memory's form holds, with any edit that has been decided."""
        return form_of(self.project, memory).values | self.typed_for(memory)

    def as_edit(self, memory: Source, fixes: Sequence[Fix]) -> Step:
        """Return the edit that some fixes come to. An index line in other words keeps those."""
        batch = Batch(self.project.view)
        for fix in fixes:
            fix.make(batch)
        fixed = self.project.replace(batch.view)
        row = next(row for row in fixed.analysis.memories if row.id == memory.id)
        index_lines = "".join(memory_of(self.project).index_lines(memory))
        has_own_words = memory.description not in index_lines
        return Step("edit", memory, form_of(fixed, row).values, keeps_index_line=has_own_words)

    # The change.

    def propose(self, project: Project) -> Proposal:
        """Prepare the whole change on the disk as it is now.

        A step that is refused, or whose text has changed meanwhile, is left out with a warning.
        """
        steps = []
        warnings = self._warn_of_last_copies()
        rows_now = {(row.path, row.raw): row for row in project.analysis.memories}
        for step in self._list_steps():
            row = self._find_again(project, step.row, rows_now)
            if row:
                steps.append(step._replace(row=row))
            else:
                warnings.append(f"{_name_of(project, step.row)} has changed meanwhile, so it stays")
        steps += [Step("mend-index", index.index) for index in project.analysis.indexes]
        try:
            return _prepare_steps(project, steps, warnings)
        except Refused:
            steps = _leave_out_refused(project, steps, warnings)
        return _prepare_steps(project, steps, warnings)

    def _warn_of_last_copies(self) -> list[str]:
        """Return a warning for each repeated memory of which no copy would stay."""
        warnings = []
        named: set[object] = set()
        for memory in self.memories:
            step = self.step_for(memory)
            copies = self.deleted_copies_of(memory)
            if not step or step.verb != "delete" or not copies or memory.id in named:
                continue
            if any(doubt.weight is Weight.REPEAT for doubt in self.doubts_about(memory)):
                continue  # Another copy stays.
            named.update(copy.id for copy in copies)
            names = join_with_and([_name_of(self.project, row) for row in (memory, *copies)])
            warnings.append(f"{names} say the same, and none of them would stay")
        return warnings

    def _list_steps(self) -> list[Step]:
        """Return the user's decisions, and the steps for plain repeats and expired entries."""
        steps = self._list_chosen_changes()
        for passage in self.repeats.surplus:
            if self._twin_stays(passage) and not self.step_for(passage.source):
                verb: Verb = "delete" if passage.is_whole_memory else "drop-copy"
                steps.append(Step(verb, as_row(passage)))
        taken = {step.row.id for step in steps}
        for passage in self.repeats.dropped:
            if self._twin_stays(passage) and passage.source.id not in taken:
                steps.append(Step("delete", as_row(passage)))
        return steps

    def _twin_stays(self, passage: Passage) -> bool:
        """Whether the copy that is to stand in for a passage is neither deleted nor edited."""
        return not self._loses_text(self.repeats.surviving_copy(passage).source)

    def _find_again(
        self, project: Project, row: Source, rows_now: dict[tuple[Path, str], Source]
    ) -> Source | None:
        """Return a row as the disk has it now, or None if its text is no longer there."""
        if project.view.read(row.path).data == self.project.view.read(row.path).data:
            return row
        return rows_now.get((row.path, row.raw))


def _select_worth_asking(project: Project, choices: Sequence[Repeat]) -> list[Repeat]:
    """Return the pairs of lines in which one says all that the other does.

    A memory has its repeats among its doubts. A copied file is to go as a whole, as `check` says.
    """
    passages = split_into_passages(project.view, in_sending_order(project.analysis))
    copied_files = find_copied_files(passages)
    selected = []
    for choice in choices:
        files = frozenset((choice.first.source.path, choice.again.source.path))
        each_says_more = all(list_own_words(choice))
        if not (choice.again.is_whole_memory or files in copied_files or each_says_more):
            selected.append(choice)
    return selected


def _name_of(project: Project, row: Source) -> str:
    if row.kind == "entry":
        return f"“{redacted_excerpt(row.name, row.raw)}”"
    return project.analysis.label(row.path)


def _leave_out_refused(project: Project, steps: Sequence[Step], warnings: list[str]) -> list[Step]:
    """Return the steps that can be taken, and add a warning for each of the others."""
    try:
        _prepare_steps(project, steps)
    except Refused as error:
        if len(steps) == 1:
            warnings.append(f"{_name_of(project, steps[0].row)} stays as it is: {error}")
            return []
        middle = len(steps) // 2
        first_half = _leave_out_refused(project, steps[:middle], warnings)
        return first_half + _leave_out_refused(project, steps[middle:], warnings)
    return list(steps)


def _prepare_steps(
    project: Project, steps: Sequence[Step], warnings: Sequence[str] = ()
) -> Proposal:
    """Pass some steps through the gate. Refuses too if a file couldn't be rewritten."""
    intent = _take_steps(project, steps)
    intent.warnings += warnings
    proposal = prepare(intent)
    for edit in proposal.change.edits:
        if edit.before.data is not None and not edit.after.is_absent:
            require_editable(edit.old_path)
    return proposal


def _take_steps(project: Project, steps: Sequence[Step]) -> Intent:
    """Make the edits, in an order in which none moves the lines that a later one counts on."""
    intent = Intent(project)
    for step in steps:
        if step.verb == "drop-copy":
            intent.allow_copy_deletion(step.row.raw)  # Every agent is to get the line all the same.
    lines, decisions = _sort_removals(project, steps)
    intent.allow_row_deletion(lines)
    remove_entries(intent.batch, lines)
    for step in steps:
        if step.verb == "edit":
            _edit_memory(intent, step)
    edits = {step.row: step.values for step in steps if step.values}
    carry_out_decisions(intent, decisions, edits)

    to_mend = {step.row.path for step in steps if step.verb == "mend-index"}
    if to_mend:
        indexes = intent.project_so_far().analysis.indexes
        rebuild_indexes(intent, [index for index in indexes if index.index.path in to_mend])
    return finish_with_savings_note(intent, _make_title(steps))


def _sort_removals(
    project: Project, steps: Sequence[Step]
) -> tuple[list[Source], dict[Source, Decision]]:
    """Return the lines that go from instructions, and the fate of what goes from memory files."""
    memory_files = {row.path for row in project.analysis.memories if row.is_memory}
    lines = []
    decisions: dict[Source, Decision] = {}
    for step in steps:
        is_removal = step.verb in ("delete", "drop-copy")
        if step.verb == "rule" or step.verb == "main":
            decisions[step.row] = step.verb
        elif is_removal and step.row.path in memory_files:
            decisions[step.row] = "delete"
        elif is_removal:
            lines.append(step.row)
    return lines, decisions


def _edit_memory(intent: Intent, step: Step) -> None:
    """Give a memory its new values. Its index line follows them, unless that is to stay."""
    project = intent.project
    kept_indexes = {}  # Their texts from before the edit, which are put back.
    for index in project.analysis.indexes:
        if step.keeps_index_line and index.scope == step.row.scope:
            kept_indexes[index.index.path] = intent.batch.text(index.index.path)
    apply_form(intent, step.row, form_of(project, step.row), step.values)
    for path, text in kept_indexes.items():
        if text:
            intent.batch.write(path, text)


def _make_title(steps: Sequence[Step]) -> str:
    """Return a title such as "Tidy: delete 2, promote 1"."""
    counts = Counter(step.verb for step in steps)
    counts_by_word = {
        "delete": counts["delete"] + counts["drop-copy"],
        "edit": counts["edit"],
        "promote": counts["rule"] + counts["main"],
    }
    clauses = [f"{word} {count:,}" for word, count in counts_by_word.items() if count]
    return f"Tidy: {', '.join(clauses) or 'mend the index'}"
