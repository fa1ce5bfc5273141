"""What really happened: past and running conversations, from the agent's own transcripts."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from memtui.analysis import Analysis, Conversation
from memtui.formats.text import plural
from memtui.report import Group, Line, say, spread
from memtui.report.why import suggestion
from memtui.store.workspace import Snapshot
from memtui.tui.background import in_thread
from memtui.tui.messages import Selection
from memtui.tui.views.base import View
from memtui.tui.views.file_details import offer, text_page
from memtui.tui.widgets.preview import TEXT, WHY, Details, Page
from memtui.tui.widgets.row_list import RowList

if TYPE_CHECKING:
    from memtui.report.transcripts import Moment
    from memtui.store.fates import Account, Fate
    from memtui.store.transcripts import Sent, Stamp, Summary

POLL_SECONDS = 0.5


class Row(NamedTuple):
    """One of the three, or with none of them the start-up files."""

    summary: "Summary | None" = None
    moment: "Moment | None" = None
    fate: "Fate | None" = None


class TranscriptsView(View):
    TITLE, KEY, HELP = "Transcripts", "h", "Transcripts: what really happened"
    LIST_TITLE = "Transcripts"
    FOOTER = ("f", "e", "p", "+", "z", "a")

    def __init__(self) -> None:
        super().__init__()
        self._summaries: dict[Stamp, Summary] = {}
        self._opened: Account | None = None
        self._chosen = ""  # A conversation's id. Without one, the newest is open.
        self._unfolded = self._has_looked = False

    def on_mount(self) -> None:
        self.run_worker(self._follow())

    @property
    def is_loading_rows(self) -> bool:
        return not self._has_looked

    async def _follow(self) -> None:
        """A few at a time, so that the first rows show early and a running one keeps up."""
        while True:
            is_behind = bool(self.display and self.snapshot and await self._read_one(self.snapshot))
            await asyncio.sleep(0 if is_behind else POLL_SECONDS if self._has_looked else 0.02)

    async def _read_one(self, snapshot: Snapshot) -> bool:
        from memtui.store import fates, transcripts

        analysis, opened = snapshot.saved.analysis, self._opened
        kind = analysis.agent.transcripts
        stamps = await in_thread(kind.conversations) if kind else []
        known = {stamp: self._summaries[stamp] for stamp in stamps if stamp in self._summaries}
        wanted = next((s for s in stamps if s.path.stem == self._chosen), next(iter(stamps), None))
        unread = [stamp for stamp in stamps if stamp not in known][: max(1, min(10, len(known)))]
        is_stale = (opened and (opened.analysis, opened.stamp)) != (wanted and (analysis, wanted))
        if self._has_looked and not (unread or is_stale or known.keys() != self._summaries.keys()):
            return False
        for stamp in unread if kind else ():
            known[stamp] = await in_thread(
                partial(transcripts.summary, transcripts.format_of(analysis), stamp)
            )
        self._summaries = known
        if is_stale:
            self.watch_snapshot()
            self._opened = wanted and await in_thread(partial(fates.account_of, analysis, wanted))
        self._has_looked = True
        self.watch_snapshot()
        return any(stamp not in known for stamp in stamps)

    def groups(self, snapshot: Snapshot) -> list[Group]:
        from memtui.report import transcripts as words

        analysis, opened = snapshot.analysis, self._opened

        def draw(row: Row, width: int) -> Line:
            if row.summary:
                is_open = opened and opened.stamp.path == row.summary.stamp.path
                time = words.when(row.summary.stamp.modified, " %m-%d %H:%M ")
                left: Line = [(time, "dim"), (row.summary.title, "bold" if is_open else "")]
                return spread(
                    left,
                    say(" " + plural(row.summary.triggered, "rule"), "dim"),
                    width,
                )
            if row.fate:
                return spread(
                    say(" " + analysis.name_of(row.fate.rule.path)),
                    words.fate_label(row.fate),
                    width,
                )
            return spread(
                words.moment_line(analysis, row.moment)
                if row.moment
                else say("     Start-up", "bold"),
                [],
                width,
            )

        talks = [Row(summary) for _, summary in sorted(self._summaries.items(), reverse=True)]
        groups = [Group("Conversations", talks, draw)]
        if opened:
            steps = (
                Row(moment=m) for m in words.moments(analysis, opened.timeline, self._unfolded)
            )
            groups.append(
                Group("What became of each rule", [Row(fate=f) for f in opened.fates], draw)
            )
            groups.append(Group("Timeline", [Row(), *steps], draw))
        return groups

    def empty(self, snapshot: Snapshot) -> list[Line]:
        if not (kind := snapshot.analysis.agent.transcripts):
            return [say(f"memtui can't read {snapshot.analysis.info.title}'s transcripts.")]
        return [
            say(
                f"There are no transcripts in {kind.folder}." if self._has_looked else "Reading…",
                "dim",
            )
        ]

    def key_of(self, item: Row) -> object:
        return (
            item.summary and item.summary.id,
            item.moment and item.moment.number,
            item.fate and item.fate.rule.id,
        )

    def selected(self, item: Row | None) -> Selection:
        fate = item and item.fate
        if not (fate and self.snapshot and self._opened):
            return Selection()
        is_current = self._opened.analysis is self.snapshot.saved.analysis
        return Selection(fate.rule, verdict=fate.near_miss if is_current else None)

    def details(self, snapshot: Snapshot, item: Row) -> Details:
        from memtui.report import transcripts as words
        from memtui.store.fates import startup_of

        analysis, opened, key = snapshot.analysis, self._opened, self.key_of(item)
        if item.summary:
            return self._of_conversation(analysis, item.summary)
        if fate := item.fate:
            head = [words.fate_line(fate)]
            if fate.near_miss and fate.near_miss.patterns:
                head.append([*suggestion(fate.near_miss), *offer("f", "takes it")])
            return Details(
                analysis.label(fate.rule.path),
                lambda _: head,
                [text_page(fate.rule)],
                identity=key,
            )
        if item.moment:
            return self._of_step(analysis, item.moment)
        if not opened:
            return Details()
        said = say(
            "As recorded."
            if opened.timeline.startup is not None
            else f"Not recorded, so {words.INFERRED}.",
            "dim",
        )
        return Details(
            "Start-up",
            lambda _: [said],
            [_sent_page(analysis, startup_of(analysis, opened.timeline))],
            identity=key,
        )

    def _of_conversation(self, analysis: Analysis, summary: "Summary") -> Details:
        from memtui.report import transcripts as words

        head, opened = [say(summary.title, "bold"), say(words.counts(summary), "dim")], self._opened
        title = f"{words.when(summary.stamp.modified)} · {summary.id[:8]}"
        if not opened or opened.stamp.path != summary.stamp.path:
            return Details(title, lambda _: [*head, offer("enter", "Open it")])
        head += [say(note, "warn") for note in words.notes(opened)]
        lines = words.fate_lines(opened)
        return Details(
            title, lambda _: head, [Page(TEXT, "Each rule", lambda: lines)], identity=summary.id
        )

    def _of_step(self, analysis: Analysis, moment: "Moment") -> Details:
        from memtui.report import brief
        from memtui.report import transcripts as words
        from memtui.store.fates import touches_of

        head, pages = [words.moment_line(analysis, moment)], list[Page]()
        if moment.folded:
            return Details("Steps", lambda _: [*head, offer("enter", "Show every step")])
        pages += [_sent_page(analysis, moment.step.injected)] if moment.step.injected else []
        for path, idle_way in list(touches_of(analysis, moment.step))[:1]:
            head += (
                [say(f"A file reached by {idle_way} triggers nothing.", "warn")] if idle_way else []
            )
            conversation, label = (
                Conversation(analysis, [analysis.touch(path)]),
                say(f"For a lone Read, {words.INFERRED}:", "dim"),
            )
            pages.append(
                Page(
                    WHY,
                    "Verdicts",
                    partial(lambda c, first: [first, *brief.verdicts(c, 0)], conversation, label),
                )
            )
        return Details(f"Step {moment.number}", lambda _: head, pages, identity=moment.number)

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        row: Row = self.rows.current
        if row.fate:
            return  # The base class opens the rule's form.
        event.stop()
        event.prevent_default()
        if row.summary:
            self._chosen, self._unfolded = row.summary.id, False
        else:
            self._unfolded = not self._unfolded
            self.catch_up()


def _sent_page(analysis: Analysis, files: "list[Sent]") -> Page:
    def lines() -> list[Line]:
        parts = (
            [say(analysis.label(f.path), "head"), *map(say, f.text.splitlines()[:2000]), []]
            for f in files
        )
        return [line for part in parts for line in part]

    return Page(TEXT, "As it was sent", lines)
