"""What the app holds between keys: the project, the path, the findings and the draft."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from memtui.analysis import Analysis, Conversation, Touch
from memtui.model import Pattern, Refused, Source, State, Target, Values
from memtui.store.project import Meter, Project

if TYPE_CHECKING:
    from memtui.checks.finding import Finding
    from memtui.store.draft import Draft
    from memtui.store.transcripts.reading import Usage

LARGE_PLAN = 50


class Snapshot(NamedTuple):
    """All that a screen shows, as of one moment."""

    saved: Project  # The disk as it is.
    project: Project  # The same, with the draft laid over it.
    conversation: Conversation
    meter: Meter
    typed: str
    tool: str
    findings: "Sequence[Finding] | None"  # None until the first check ends.
    check_fault: str  # Why the check couldn't be made.
    problems: "Mapping[object, list[Finding]]"  # The chosen agent's, by the id of a row.
    draft: "Draft | None"
    drafted: Source | None  # The row that the draft would become.
    unsaved: bool  # The draft has edits.
    draft_fault: str  # Why the draft can't be saved.
    settled: bool  # False while slow work waits for a pause in the typing.
    has_transcripts: bool
    usage: "Usage | None"  # How often rules triggered, once the transcripts have been read.

    @property
    def analysis(self) -> Analysis:
        return self.project.analysis


def _has_transcripts(analysis: Analysis) -> bool:
    transcripts = analysis.transcripts
    return bool(transcripts and transcripts.conversations())


class Workspace:
    def __init__(self, project: Project) -> None:
        self.saved = project.replace(agent=project.name)
        self.draft: Draft | None = None
        self.typed = self.tool = ""
        self.usage: Usage | None = None
        self._has_transcripts = _has_transcripts(self.saved.analysis)
        self._findings: Sequence[Finding] | None = None
        self._check_fault = ""
        self._problems: dict[object, list[Finding]] = {}
        self._replan()

    def snapshot(self) -> Snapshot:
        meter = self.project.meter(self.conversation)
        if self.project is not self.saved:
            meter = meter._replace(draft=meter.total - self._saved_total)
        return Snapshot(
            self.saved,
            self.project,
            self.conversation,
            meter,
            self.typed,
            self.tool,
            self._findings,
            self._check_fault,
            self._problems,
            self.draft,
            self._drafted,
            self.unsaved,
            self._draft_fault,
            settled=not (self._typing or self._behind),
            has_transcripts=self._has_transcripts or bool(self.usage),
            usage=self.usage,
        )

    @property
    def analysis(self) -> Analysis:
        return self.project.analysis

    def _replan(self) -> None:
        self._behind = False
        self.project = self.saved
        outcome = self.draft.outcome if self.draft else None
        self._draft_fault = str(outcome) if isinstance(outcome, Refused) else ""
        if isinstance(outcome, tuple) and self.unsaved:
            self.project = self.saved.replace(self.saved.view.under(outcome[0].change.after))
        self._replay()

    def _replay(self) -> None:
        self._typing, touches = False, self._touches()
        self.conversation = Conversation(self.analysis, touches)
        self._drafted = self._find_drafted()
        if self.project is not self.saved:
            self._saved_total = self.saved.meter(Conversation(self.saved.analysis, touches)).total

    def settle(self) -> None:
        """Do the work that was too slow for each key."""
        self._typing = False
        if self._behind:
            self._replan()

    # The path.

    def _touches(self) -> list[Touch]:
        if not (self.typed.strip() and self.analysis.has_triggers):
            return []
        return [self.project.touch(self.typed.strip(), self.tool)]

    def test_path(self, text: str) -> None:
        """Test the typed path. For an agent that takes a question, the text is that."""
        self.typed = text
        if question := self.analysis.info.question:
            self.choose(self.saved.name, {question: text})
        else:
            self._replay()
            self._typing = len(self.analysis.plan.sources) >= LARGE_PLAN

    def use_tool(self, tool: str) -> None:
        """An empty name stands for the agent's usual tool."""
        self.tool = tool
        self._replay()

    # The project.

    def choose(self, agent: str, options: Mapping[str, str]) -> None:
        saved, switches = self.saved, agent != self.saved.name
        given = {**saved.environment.options, **options}
        if switches:
            given.pop(saved.analysis.info.question, None)
        environment = saved.environment._replace(options=given)
        project = saved.replace(saved.view.under({}, environment), agent)
        analysis = project.analysis  # If it is refused, nothing has changed yet.
        if switches:
            takes_paths = analysis.has_triggers and saved.analysis.has_triggers
            self.typed = self.typed if takes_paths else given.get(analysis.info.question, "")
            self.tool, self._findings, self._problems = "", None, {}
            self.usage = None
            self._has_transcripts = _has_transcripts(analysis)
        self.adopt(project)

    def adopt(self, project: Project) -> None:
        self.saved = project
        if self.draft:
            with suppress(Refused):  # Its form can't be made anew, so the old one stands.
                self.draft.rebase(project)
        self._replan()

    def reload(self) -> None:
        self.adopt(self.saved.reread())

    def set_findings(self, agent: str, findings: "Sequence[Finding]", fault: str = "") -> None:
        """They may be of a slightly older disk, which is better than none while files churn."""
        if agent == self.saved.name:
            self._findings = findings
            self._check_fault = fault
            self._problems = {}
            for found in findings:
                if found.code == "over-budget":  # The meter says so, and no one file is at fault.
                    continue
                if found.agents and agent not in found.agents:
                    continue
                self._problems.setdefault(found.source and found.source.id, []).append(found)

    # The draft.

    @property
    def unsaved(self) -> bool:
        return bool(self.draft and self.draft.edited)

    def _find_drafted(self) -> Source | None:
        if not self.draft:
            return None
        outcome, target = self.draft.outcome, self.draft.target
        path = outcome[1] if isinstance(outcome, tuple) else target.path
        rows = self.conversation.sources if target.kind != "memory" else self.analysis.memories
        rows = [row for row in rows if row.path == path and row.kind != "index-line"]
        same = (row for row in rows if row.key == target.key and path == target.path)
        return next(same, rows[-1] if rows else None)  # A new entry is its file's last.

    def begin(self, target: Target, values: Values | None = None) -> "Draft":
        from memtui.store.draft import Draft

        self.draft = draft = Draft(self.saved, target)
        draft.update(values or {})
        self._replan()
        return draft

    def edit(self, values: Values) -> None:
        """In a large project a new plan takes too long for a key, so that waits for `settle`.

        New patterns are the exception: their verdict and matches need no new plan.
        """
        if not self.draft:
            return
        changed = self.draft.update(values)
        if (
            len(self.analysis.plan.sources) < LARGE_PLAN
            or not changed
            or changed - {"paths", "body"}
        ):
            self._replan()
            return
        self._behind, row = True, self._drafted
        lines = str(values.get("paths", "")).split("\n")
        patterns = tuple(Pattern(line.strip()) for line in lines if line.strip())
        if patterns and row and row.trigger and row.trigger.patterns and not row.trigger.derived:
            row = row._replace(state=State.WAITING, trigger=row.trigger._replace(patterns=patterns))
            self._drafted = row
            self.conversation = Conversation(self.analysis, self._touches(), row)

    def end_draft(self) -> None:
        if self.draft:
            self.draft.drop()
        self.draft = None
        self._replan()

    def restore_draft(self) -> bool:
        if not os.path.isdir(self.saved.environment.state / "drafts"):
            return False
        from memtui.store.draft import restore

        if draft := restore(self.saved):
            self.choose(draft.project.name, draft.project.environment.options)
            self.draft = draft
            self.adopt(self.saved)
        return bool(draft)
