"""What the app holds between keys: the project, the path, the findings and the draft."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtui.analysis import Analysis, Touch
from memtui.conversation import Conversation
from memtui.model import Pattern, Refused, Source, State, Target, Values
from memtui.store.project import Meter, Project

if TYPE_CHECKING:
    from memtui.checks.finding import Finding
    from memtui.store.draft import Draft
    from memtui.store.transcripts.usage import RuleUsage

LARGE_PLAN = 50  # From so many sources, slow work waits for a pause in the typing.


class Snapshot(NamedTuple):
    """All that a screen shows, as of one moment."""

    saved_project: Project  # The disk as it is.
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
    usage: "RuleUsage | None"  # How often rules triggered, once the transcripts have been read.
    first_folder: Path  # Where memtui was started. Another project may have been opened since.

    @property
    def analysis(self) -> Analysis:
        return self.project.analysis


def _has_transcripts(analysis: Analysis) -> bool:
    transcripts = analysis.transcripts
    return bool(transcripts and transcripts.conversations())


class Workspace:
    """The app's state. Only the app's own thread changes it, and screens see its snapshots."""

    project: Project  # `saved_project`, with the draft laid over it.
    conversation: Conversation

    def __init__(self, project: Project, defers_skills: bool = False) -> None:
        """With `defers_skills`, no skill is read until the next project is adopted."""
        self.saved_project = project.replace(agent=project.agent_name)
        if defers_skills:
            self.saved_project = self.saved_project.without_skills()
        self.first_folder = project.view.cwd
        self.draft: Draft | None = None
        self.typed = ""  # The text in the path box.
        self.tool = ""
        self.usage: RuleUsage | None = None
        self._has_transcripts = _has_transcripts(self.saved_project.analysis)
        self._findings: Sequence[Finding] | None = None
        self._check_fault = ""
        self._problems: dict[object, list[Finding]] = {}
        self._drafted: Source | None = None
        self._draft_fault = ""
        self._saved_total = 0  # The meter's total without the draft.
        self._is_typing_a_path = False
        self._plan_is_behind_draft = False
        self._replan()

    def snapshot(self) -> Snapshot:
        """Return the present state, for the screen to show."""
        meter = self.project.meter(self.conversation)
        if self.project is not self.saved_project:
            meter = meter._replace(draft=meter.total - self._saved_total)
        return Snapshot(
            saved_project=self.saved_project,
            project=self.project,
            conversation=self.conversation,
            meter=meter,
            typed=self.typed,
            tool=self.tool,
            findings=self._findings,
            check_fault=self._check_fault,
            problems=self._problems,
            draft=self.draft,
            drafted=self._drafted,
            unsaved=self.unsaved,
            draft_fault=self._draft_fault,
            settled=not (self._is_typing_a_path or self._plan_is_behind_draft),
            has_transcripts=self._has_transcripts or bool(self.usage),
            usage=self.usage,
            first_folder=self.first_folder,
        )

    @property
    def analysis(self) -> Analysis:
        return self.project.analysis

    @property
    def _is_large(self) -> bool:
        return len(self.analysis.plan.sources) >= LARGE_PLAN

    def _replan(self) -> None:
        """Lay the draft's edits over the saved project, and test the typed path on the result."""
        self._plan_is_behind_draft = False
        self._draft_fault = ""
        self.project = self.saved_project
        if self.draft:
            outcome = self.draft.outcome
            if isinstance(outcome, Refused):
                self._draft_fault = str(outcome)
            elif self.unsaved:
                intent, _ = outcome
                self.project = self.saved_project.replace(
                    self.saved_project.view.with_drafts(intent.change.after)
                )
        self._replay()

    def _replay(self) -> None:
        """Play the typed path in a new conversation.

        With a draft, also count the tokens without it, so that the meter can show its share.
        """
        self._is_typing_a_path = False
        touches = self._touches()
        self.conversation = Conversation(self.analysis, touches)
        self._drafted = self._find_drafted()
        if self.project is not self.saved_project:
            without_draft = Conversation(self.saved_project.analysis, touches)
            self._saved_total = self.saved_project.meter(without_draft).total

    def settle(self) -> None:
        """Do the work that was too slow for each key, now that the typing has paused."""
        self._is_typing_a_path = False
        if self._plan_is_behind_draft:
            self._replan()

    # The path.

    def _touches(self) -> list[Touch]:
        """Return the touch of the typed path, or none if there is no path to test."""
        typed = self.typed.strip()
        if not typed or not self.analysis.has_triggers:
            return []
        return [self.project.touch(typed, self.tool)]

    def test_path(self, text: str) -> None:
        """Take the text of the path box, and test it as a path.

        Some agents choose what to send by the user's question instead. For such an agent the text
        is that question, which it gets as an option.
        """
        self.typed = text
        question_option = self.analysis.info.question_option
        if question_option:
            self.choose_agent(self.saved_project.agent_name, {question_option: text})
        else:
            self._replay()
            self._is_typing_a_path = self._is_large

    def use_tool(self, tool: str) -> None:
        """Test the path with another tool. An empty name stands for the agent's usual one."""
        self.tool = tool
        self._replay()

    # The project.

    def choose_agent(self, agent: str, options: Mapping[str, str]) -> None:
        """Show this agent, with these options laid over the present ones."""
        saved = self.saved_project
        is_another_agent = agent != saved.agent_name
        all_options = {**saved.environment.options, **options}
        if is_another_agent:
            all_options.pop(saved.analysis.info.question_option, None)
        environment = saved.environment._replace(options=all_options)
        project = saved.replace(saved.view.with_drafts({}, environment), agent)
        analysis = project.analysis  # If it is refused, nothing has changed yet.
        if is_another_agent:
            self._start_afresh_for(analysis)
        self.adopt(project)

    def open_folder(self, folder: Path) -> None:
        """Show the project in another folder, for the same agent."""
        project = self.saved_project.moved_to(folder)
        self._start_afresh_for(project.analysis)
        self.typed = ""
        self.adopt(project)

    def _start_afresh_for(self, analysis: Analysis) -> None:
        """Forget what belongs to the last agent or project.

        The path box keeps its text if both agents take paths. Otherwise it gets the question that
        the new agent was given as an option, if any.
        """
        if not (analysis.has_triggers and self.saved_project.analysis.has_triggers):
            self.typed = analysis.view.environment.options.get(analysis.info.question_option, "")
        self.tool = ""
        self.usage = None
        self._findings = None
        self._problems = {}
        self._has_transcripts = _has_transcripts(analysis)

    def adopt(self, project: Project) -> None:
        """Take a project as the saved one, and lay the draft over it."""
        self.saved_project = project
        if self.draft:
            with suppress(Refused):  # Its form can't be made anew, so the old one stands.
                self.draft.rebase(project)
        self._replan()

    def reload(self) -> None:
        self.adopt(self.saved_project.reread())

    def set_findings(self, agent: str, findings: "Sequence[Finding]", fault: str = "") -> None:
        """Keep the results of a check, and group the agent's own by row, if it is still chosen.

        They may be of a slightly older disk, which is better than none while files churn.
        """
        if agent != self.saved_project.agent_name:
            return
        self._findings = findings
        self._check_fault = fault
        self._problems = {}
        for finding in findings:
            if finding.code == "over-budget":  # The meter says so, and no one file is at fault.
                continue
            if finding.agents and agent not in finding.agents:
                continue
            row_id = finding.source.id if finding.source else None
            self._problems.setdefault(row_id, []).append(finding)
            if finding.fix:  # So that it can be taken from any of the rows.
                for other in finding.others:
                    self._problems.setdefault(other.id, []).append(finding)

    # The draft.

    @property
    def unsaved(self) -> bool:
        """Whether there is a draft with edits."""
        return bool(self.draft and self.draft.edited)

    def _find_drafted(self) -> Source | None:
        """Find the row that the draft would become once it is saved."""
        if not self.draft:
            return None
        target = self.draft.target
        path = target.path
        outcome = self.draft.outcome
        if not isinstance(outcome, Refused):
            _, path = outcome
        rows = self.analysis.memories if target.kind == "memory" else self.conversation.sources

        last_of_file = None
        for row in rows:
            if row.path != path or row.kind == "index-line":
                continue
            if path == target.path and row.key == target.key:
                return row
            last_of_file = row
        return last_of_file  # A new entry is its file's last.

    def begin_draft(self, target: Target, values: Values | None = None) -> "Draft":
        """Start a draft of a file or a memory, with any values filled in."""
        from memtui.store.draft import Draft

        draft = Draft(self.saved_project, target)
        self.draft = draft
        draft.update(values or {})
        self._replan()
        return draft

    def edit(self, values: Values) -> None:
        """Put a form's new values into the draft, and bring the plan up to date.

        In a large project a new plan takes too long for a key, so after a change of the text, the
        description or the patterns it waits for `settle`.
        """
        if not self.draft:
            return
        changed_keys = self.draft.update(values)
        is_typing = bool(changed_keys) and changed_keys <= {"paths", "body", "description"}
        if is_typing and self._is_large:
            self._plan_is_behind_draft = True
            self._try_patterns(str(values.get("paths", "")))
        else:
            self._replan()

    def _try_patterns(self, typed: str) -> None:
        """Give the drafted row the typed patterns, so that its verdict needs no new plan."""
        row = self._drafted
        if not row or not row.trigger or not row.trigger.patterns or row.trigger.is_derived:
            return
        patterns = tuple(Pattern(line.strip()) for line in typed.split("\n") if line.strip())
        if not patterns:
            return
        trigger = row.trigger._replace(patterns=patterns)
        self._drafted = row._replace(state=State.WAITING, trigger=trigger)
        self.conversation = Conversation(self.analysis, self._touches(), instead=self._drafted)

    def end_draft(self) -> None:
        """Let the draft go, and show the saved project again."""
        if self.draft:
            self.draft.drop()
        self.draft = None
        self._replan()

    def restore_draft(self) -> bool:
        """Take up a draft that an earlier run left, with its agent. Return whether there is one."""
        if not os.path.isdir(self.saved_project.environment.state_folder / "drafts"):
            return False  # The usual case, without the cost of importing the forms.
        from memtui.store.draft import restore

        draft = restore(self.saved_project)
        if not draft:
            return False
        self.choose_agent(draft.project.agent_name, draft.project.environment.options)
        self.draft = draft
        self.adopt(self.saved_project)
        return True
