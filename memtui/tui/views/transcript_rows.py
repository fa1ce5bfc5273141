"""The rows of the Transcripts tab. Each knows its line, its preview and what it opens into."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from memtui.analysis import Analysis
from memtui.conversation import Conversation
from memtui.report import Line, align_left_and_right, make_line, why
from memtui.report import transcripts as words
from memtui.report.transcripts import TimelineRow
from memtui.store.transcripts.outcomes import (
    ConversationReview,
    RuleOutcome,
    TouchedFile,
    find_touched_files,
    startup_files,
)
from memtui.store.transcripts.reading import SentFile, Summary
from memtui.text.words import plural
from memtui.tui.selection import NearMiss, Selection
from memtui.tui.views.file_details import FIX_KEY, with_file_text
from memtui.tui.views.path_details import describe_last_touch, find_nearest_miss
from memtui.tui.widgets.preview import Details

MAX_SENT_LINES = 2000  # Of each file, in a preview.
SHORT_ID_LENGTH = 8


@dataclass
class Row:
    """A row that belongs to one conversation."""

    conversation_id: str
    transcript: ConversationReview | None  # None until that conversation has been read in full.

    @property
    def key(self) -> object:
        """What identifies the row from one reading to the next."""
        raise NotImplementedError

    @property
    def can_open(self) -> bool:
        return False

    def children(self) -> "Sequence[Row]":
        """Return the rows that this one opens into."""
        return ()

    def draw(self, width: int) -> Line:
        """Return the row's line in the list."""
        raise NotImplementedError

    def details(self) -> Details:
        """Return what the preview shows for the row."""
        raise NotImplementedError

    def selection(self) -> Selection:
        """Return what the keys act on in the row."""
        return Selection()


@dataclass
class ConversationRow(Row):
    """A whole conversation."""

    summary: Summary

    @property
    def key(self) -> object:
        return self.conversation_id

    @property
    def can_open(self) -> bool:
        return True

    def children(self) -> Sequence[Row]:
        """Return a row for each rule's outcome, one for start-up, and then those of the steps."""
        transcript = self.transcript
        if not transcript:
            return ()
        rows: list[Row] = []
        for outcome in transcript.rule_outcomes:
            rows.append(OutcomeRow(self.conversation_id, transcript, outcome))
        rows.append(StartupRow(self.conversation_id, transcript))
        for timeline_row in words.timeline_rows(transcript.analysis, transcript.timeline):
            rows.append(StepRow(self.conversation_id, transcript, timeline_row))
        return rows

    def draw(self, width: int) -> Line:
        time = make_line(words.format_time(self.summary.stamp.modified, "%m-%d %H:%M  "), "dim")
        rule_count = make_line(f"{self.summary.rules_triggered:>6,}", "dim")
        return align_left_and_right(time + make_line(self.summary.title), rule_count, width)

    def details(self) -> Details:
        """Show the conversation's title and counts, and once it has been read, what happened."""
        summary = self.summary
        title = f"{words.format_time(summary.stamp.modified)} · {summary.id[:SHORT_ID_LENGTH]}"
        head = [make_line(summary.title, "bold"), make_line(words.describe_counts(summary), "dim")]
        if self.transcript:
            head += [make_line(note, "warn") for note in words.list_caveats(self.transcript)]
            text = _describe_conversation(self.transcript)
        else:
            text = [make_line("Reading…", "dim")]
        return Details(title, lambda width: head, text, identity=self.key)


@dataclass
class OutcomeRow(Row):
    """What became of one rule in a conversation."""

    transcript: ConversationReview
    outcome: RuleOutcome

    @property
    def key(self) -> object:
        return self.conversation_id, self.outcome.rule.id

    def draw(self, width: int) -> Line:
        name = make_line(self.transcript.analysis.name_of(self.outcome.rule.path))
        return align_left_and_right(name, words.outcome_label(self.outcome), width)

    def details(self) -> Details:
        """Show the outcome above the rule's text."""
        rule = self.outcome.rule
        title = self.transcript.analysis.full_label(rule.path)
        return with_file_text(Details(title, self._describe_outcome, identity=self.key), rule)

    def _describe_outcome(self, width: int) -> list[Line]:
        """Say what became of the rule, and for a near miss, where it failed and what would work."""
        lines = [words.describe_outcome(self.outcome)]
        verdict = self.outcome.near_miss
        if verdict:
            analysis = self.transcript.analysis
            lines += why.point_at_mismatch(verdict, width)
            lines.append(why.suggest_pattern(analysis, self.outcome.rule, verdict, FIX_KEY))
        return lines

    def selection(self) -> Selection:
        """Select the rule, and for a near miss, its suggestion and the pattern's line."""
        rule = self.outcome.rule
        verdict = self.outcome.near_miss
        if not verdict:
            return Selection(rule)
        return Selection(rule, near_miss=NearMiss(rule, verdict), line=verdict.reason.line)


@dataclass
class StartupRow(Row):
    """What the agent sent when a conversation began."""

    transcript: ConversationReview

    @property
    def key(self) -> object:
        return self.conversation_id, "start-up"

    def draw(self, width: int) -> Line:
        return make_line("     Start-up", "bold")

    def details(self) -> Details:
        """Show the files that were sent at start-up, and whether that is recorded or inferred."""
        analysis = self.transcript.analysis
        timeline = self.transcript.timeline
        if timeline.startup is None:
            head = [make_line(f"Not recorded, so {words.INFERRED}.", "dim")]
        else:
            head = [make_line("As recorded.", "dim")]
        text = _quote_sent_files(analysis, startup_files(analysis, timeline))
        return Details("Start-up", lambda width: head, text, identity=self.key)


@dataclass
class StepRow(Row):
    """A step, or a run of steps that did nothing to memory, which opens into those steps."""

    transcript: ConversationReview
    timeline_row: TimelineRow

    @property
    def key(self) -> object:
        """What identifies the row. A run shares its first step's number, so `can_open` is added."""
        return self.conversation_id, self.timeline_row.number, self.can_open

    @property
    def can_open(self) -> bool:
        return bool(self.timeline_row.folded)

    def children(self) -> Sequence[Row]:
        return [
            StepRow(self.conversation_id, self.transcript, step)
            for step in self.timeline_row.folded
        ]

    def draw(self, width: int) -> Line:
        return align_left_and_right(
            words.draw_timeline_row(self.transcript.analysis, self.timeline_row), [], width
        )

    def details(self) -> Details:
        if self.can_open:
            return self._run_details()
        return self._step_details()

    def _run_details(self) -> Details:
        """Return the preview of a run of steps, which lists them."""
        analysis = self.transcript.analysis
        head = [words.draw_timeline_row(analysis, self.timeline_row)]
        steps = [
            words.draw_timeline_row(analysis, timeline_row)
            for timeline_row in self.timeline_row.folded
        ]
        return Details("Steps", lambda width: head, steps, identity=self.key)

    def _step_details(self) -> Details:
        """Return the preview of one step: what a read of its file triggers, and what was sent."""
        analysis = self.transcript.analysis
        head = [words.draw_timeline_row(analysis, self.timeline_row)]
        text: list[Line] = []
        file = self._find_first_file()
        if file:
            if file.ineffective_way:
                head.append(
                    make_line(f"A file reached by {file.ineffective_way} triggers nothing.", "warn")
                )
            text.append(make_line(f"For a lone Read, {words.INFERRED}:", "dim"))
            text += describe_last_touch(self._simulate_read(file.path))
        sent_files = self.timeline_row.step.injected
        if sent_files:
            text += [[], make_line("As it was sent:", "dim")]
            text += _quote_sent_files(analysis, sent_files)
        return Details(
            f"Step {self.timeline_row.number}", lambda width: head, text, identity=self.key
        )

    def selection(self) -> Selection:
        """Select the rule that the step's file most nearly triggers. A run selects nothing."""
        if self.can_open:
            return Selection()
        file = self._find_first_file()
        if not file:
            return Selection()
        return Selection(near_miss=find_nearest_miss(self._simulate_read(file.path)))

    def _find_first_file(self) -> TouchedFile | None:
        """Find the first file that the step reached, if it reached any."""
        touched_files = find_touched_files(self.transcript.analysis, self.timeline_row.step)
        return next(touched_files, None)

    def _simulate_read(self, path: Path) -> Conversation:
        """Play a lone read of a file, with today's rules."""
        analysis = self.transcript.analysis
        return Conversation(analysis, [analysis.touch(path)])


def _describe_conversation(transcript: ConversationReview) -> list[Line]:
    """Say what became of each rule in a conversation, and then list its timeline."""
    lines = _describe_outcomes(transcript.analysis, transcript.rule_outcomes)
    if lines:
        lines.append([])
    lines.append(make_line("Timeline", "head"))
    for timeline_row in words.timeline_rows(transcript.analysis, transcript.timeline):
        lines.append(words.draw_timeline_row(transcript.analysis, timeline_row))
    return lines


def _describe_outcomes(analysis: Analysis, outcomes: Sequence[RuleOutcome]) -> list[Line]:
    """Say what became of each rule. Those that no file matched are only named, at the end."""
    notable = [outcome for outcome in outcomes if outcome.kind != "no-match"]
    unmatched = [outcome.rule for outcome in outcomes if outcome.kind == "no-match"]
    lines = words.list_outcomes(analysis, notable)
    if unmatched:
        names = ", ".join(analysis.name_of(rule.path) for rule in unmatched)
        lines.append(make_line(f"No touched file matched {plural(len(unmatched), 'rule')}", "bold"))
        lines.append(make_line(f"  {names}", "dim"))
    return lines


def _quote_sent_files(analysis: Analysis, files: list[SentFile]) -> list[Line]:
    """Return each file's name, and below it the text that the agent sent of it."""
    lines: list[Line] = []
    for file in files:
        lines.append(make_line(analysis.full_label(file.path), "head"))
        for text in file.text.splitlines()[:MAX_SENT_LINES]:
            lines.append(make_line(text))
        lines.append([])
    return lines
