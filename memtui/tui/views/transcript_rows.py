"""The rows of the Transcripts tab. Each knows its line, its preview and what it opens into."""

from collections.abc import Sequence
from dataclasses import dataclass

from memtui.analysis import Analysis, Conversation
from memtui.report import Line, say, spread, why
from memtui.report import transcripts as words
from memtui.report.transcripts import Moment
from memtui.store.transcripts.outcomes import Account, Fate, startup_of, touches_of
from memtui.store.transcripts.reading import Sent, Summary
from memtui.text.words import plural
from memtui.tui.messages import NearMiss, Selection
from memtui.tui.views.file_details import FIX_KEY, with_text
from memtui.tui.views.path_details import nearest_miss, path_lines
from memtui.tui.widgets.preview import Details

MAX_SENT_LINES = 2000


@dataclass
class Row:
    talk: str  # The id of its conversation.
    account: Account | None  # None until that conversation has been read.

    @property
    def key(self) -> object:
        raise NotImplementedError

    @property
    def opens(self) -> bool:
        return False

    def children(self) -> "Sequence[Row]":
        return ()

    def line(self, width: int) -> Line:
        raise NotImplementedError

    def details(self) -> Details:
        raise NotImplementedError

    def selection(self) -> Selection:
        return Selection()


@dataclass
class TalkRow(Row):
    """A conversation."""

    summary: Summary

    @property
    def key(self) -> object:
        return self.talk

    @property
    def opens(self) -> bool:
        return True

    def children(self) -> Sequence[Row]:
        if not (account := self.account):
            return ()
        rows: list[Row] = [FateRow(self.talk, account, fate) for fate in account.fates]
        rows.append(StartupRow(self.talk, account))
        moments = words.moments(account.analysis, account.timeline)
        return rows + [StepRow(self.talk, account, moment) for moment in moments]

    def line(self, width: int) -> Line:
        time = words.when(self.summary.stamp.modified, "%m-%d %H:%M  ")
        rules = say(f"{self.summary.triggered:>6,}", "dim")
        return spread([(time, "dim"), (self.summary.title, "")], rules, width)

    def details(self) -> Details:
        summary = self.summary
        title = f"{words.when(summary.stamp.modified)} · {summary.id[:8]}"
        head = [say(summary.title, "bold"), say(words.counts(summary), "dim")]
        if not self.account:
            return Details(title, lambda _: head, [say("Reading…", "dim")], identity=self.key)
        head += [say(note, "warn") for note in words.notes(self.account)]
        return Details(title, lambda _: head, _story(self.account), identity=self.key)


def _story(account: Account) -> list[Line]:
    """What became of each rule, and then the timeline."""
    analysis = account.analysis
    lines = words.fate_lines(analysis, [f for f in account.fates if f.kind != "no-match"])
    unmatched = [analysis.name_of(f.rule.path) for f in account.fates if f.kind == "no-match"]
    if unmatched:
        lines.append(say(f"No touched file matched {plural(len(unmatched), 'rule')}", "bold"))
        lines.append(say("  " + ", ".join(unmatched), "dim"))
    if lines:
        lines.append([])
    lines.append(say("Timeline", "head"))
    moments = words.moments(analysis, account.timeline)
    return lines + [words.moment_line(analysis, moment) for moment in moments]


@dataclass
class FateRow(Row):
    """What became of one rule."""

    account: Account
    fate: Fate

    @property
    def key(self) -> object:
        return self.talk, self.fate.rule.id

    def line(self, width: int) -> Line:
        name = say(self.account.analysis.name_of(self.fate.rule.path))
        return spread(name, words.fate_label(self.fate), width)

    def details(self) -> Details:
        analysis, fate = self.account.analysis, self.fate

        def head(width: int) -> list[Line]:
            lines = [words.fate_line(fate)]
            if fate.near_miss:
                lines += why.pointing(fate.near_miss, width)
                lines.append(why.suggestion(analysis, fate.rule, fate.near_miss, FIX_KEY))
            return lines

        details = Details(analysis.full_label(fate.rule.path), head, identity=self.key)
        return with_text(details, fate.rule)

    def selection(self) -> Selection:
        rule, verdict = self.fate.rule, self.fate.near_miss
        if not verdict:
            return Selection(rule)
        return Selection(rule, near_miss=NearMiss(rule, verdict), line=verdict.reason.line)


@dataclass
class StartupRow(Row):
    account: Account

    @property
    def key(self) -> object:
        return self.talk, "start-up"

    def line(self, width: int) -> Line:
        return say("     Start-up", "bold")

    def details(self) -> Details:
        analysis, timeline = self.account.analysis, self.account.timeline
        said = f"Not recorded, so {words.INFERRED}." if timeline.startup is None else "As recorded."
        text = _as_sent(analysis, startup_of(analysis, timeline))
        return Details("Start-up", lambda _: [say(said, "dim")], text, identity=self.key)


@dataclass
class StepRow(Row):
    """A step, or a run of steps that did nothing to memory."""

    account: Account
    moment: Moment

    @property
    def key(self) -> object:
        return self.talk, self.moment.number, self.opens

    @property
    def opens(self) -> bool:
        return bool(self.moment.run)

    def children(self) -> Sequence[Row]:
        return [StepRow(self.talk, self.account, moment) for moment in self.moment.run]

    def line(self, width: int) -> Line:
        return spread(words.moment_line(self.account.analysis, self.moment), [], width)

    def details(self) -> Details:
        analysis, step = self.account.analysis, self.moment.step
        head = [words.moment_line(analysis, self.moment)]
        if self.opens:
            steps = [words.moment_line(analysis, moment) for moment in self.moment.run]
            return Details("Steps", lambda _: head, steps, identity=self.key)
        text: list[Line] = []
        for _, idle_way in list(touches_of(analysis, step))[:1]:
            if idle_way:
                head.append(say(f"A file reached by {idle_way} triggers nothing.", "warn"))
        if conversation := self._lone_read():
            text += [say(f"For a lone Read, {words.INFERRED}:", "dim"), *path_lines(conversation)]
        if step.injected:
            text += [[], say("As it was sent:", "dim"), *_as_sent(analysis, step.injected)]
        return Details(f"Step {self.moment.number}", lambda _: head, text, identity=self.key)

    def _lone_read(self) -> Conversation | None:
        analysis = self.account.analysis
        for path, _ in touches_of(analysis, self.moment.step):
            return Conversation(analysis, [analysis.touch(path)])
        return None

    def selection(self) -> Selection:
        conversation = None if self.opens else self._lone_read()
        return Selection(near_miss=nearest_miss(conversation) if conversation else None)


def _as_sent(analysis: Analysis, files: list[Sent]) -> list[Line]:
    lines: list[Line] = []
    for file in files:
        lines.append(say(analysis.full_label(file.path), "head"))
        lines += map(say, file.text.splitlines()[:MAX_SENT_LINES])
        lines.append([])
    return lines
