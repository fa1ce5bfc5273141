"""What really happened: past and running conversations, from the agent's own transcripts."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from textual import on

from memtui.analysis import Analysis
from memtui.report import Group, Line, say, spread
from memtui.store.workspace import Snapshot
from memtui.tui.background import in_thread
from memtui.tui.messages import Selection
from memtui.tui.views.base import View
from memtui.tui.widgets.preview import Details
from memtui.tui.widgets.row_list import RowList

if TYPE_CHECKING:
    from memtui.store.transcripts.outcomes import Account
    from memtui.store.transcripts.reading import Stamp, Summary
    from memtui.tui.views.transcript_rows import Row

POLL_SECONDS = 0.5
AT_A_TIME = 10  # Summaries, so that the first rows show early and the cursor's is never far off.


class TranscriptsView(View):
    TITLE = "Transcripts"
    HELP = "Transcripts: what really happened"
    LIST_TITLE = "Transcripts"
    FOOTER = ("f", "e", "l", "p", "z")

    def __init__(self) -> None:
        super().__init__()
        self._summaries: dict[Stamp, Summary] = {}
        self._accounts: dict[str, Account] = {}  # Of the open conversations and the cursor's.
        self._has_looked = False
        self._moved = asyncio.Event()

    def on_mount(self) -> None:
        self.run_worker(self._follow())

    @property
    def is_loading_rows(self) -> bool:
        row = self.rows.current
        return not self._has_looked or bool(row and not self._is_current(row))

    def _is_current(self, row: "Row") -> bool:
        analysis = self.snapshot and self.snapshot.saved.analysis
        return bool(row.account and row.account.analysis is analysis)

    @on(RowList.Moved)
    def _wake(self) -> None:
        self._moved.set()

    async def _follow(self) -> None:
        while True:
            self._moved.clear()
            if self.display and self.snapshot and await self._read(self.snapshot.saved.analysis):
                self.watch_snapshot()
                continue
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS if self._has_looked else 0.02):
                    await self._moved.wait()

    async def _read(self, analysis: Analysis) -> bool:
        """Read a little of what is new. Returns whether there was anything."""
        kind = analysis.transcripts
        stamps = await in_thread(kind.conversations) if kind else []
        has_news = await self._read_summaries(analysis, stamps)
        has_news |= await self._read_accounts(analysis, stamps)
        has_news |= not self._has_looked
        self._has_looked = True
        return has_news

    async def _read_summaries(self, analysis: Analysis, stamps: "list[Stamp]") -> bool:
        from memtui.store.transcripts.reading import format_of, summary

        known = {stamp: self._summaries[stamp] for stamp in stamps if stamp in self._summaries}
        unread = [stamp for stamp in stamps if stamp not in known]
        for stamp in unread[: max(1, min(AT_A_TIME, len(known)))]:
            known[stamp] = await in_thread(partial(summary, format_of(analysis), stamp))
        has_news = known.keys() != self._summaries.keys()
        self._summaries = known
        return has_news

    async def _read_accounts(self, analysis: Analysis, stamps: "list[Stamp]") -> bool:
        from memtui.store.transcripts.outcomes import account_of

        wanted = {*self.rows.outline.opened, self.rows.current and self.rows.current.talk}
        accounts = {}
        has_news = False
        for stamp in stamps:
            if (talk := stamp.path.stem) not in wanted:
                continue
            account = self._accounts.get(talk)
            if not account or (account.analysis, account.stamp) != (analysis, stamp):
                account = await in_thread(partial(account_of, analysis, stamp))
                has_news = True
            accounts[talk] = account
        self._accounts = accounts
        return has_news

    def groups(self, snapshot: Snapshot) -> list[Group]:
        from memtui.tui.views.transcript_rows import TalkRow

        rows = []
        for _, summary in sorted(self._summaries.items(), reverse=True):
            rows.append(TalkRow(summary.id, self._accounts.get(summary.id), summary))
        return [Group("", rows, lambda row, width: row.line(width), short="conversations")]

    def headings(self, snapshot: Snapshot, width: int) -> Line:
        return spread(say("when         conversation", "dim"), say("rules", "dim"), width)

    def empty(self, snapshot: Snapshot) -> list[Line]:
        if not (kind := snapshot.analysis.transcripts):
            return [say(f"memtui can't read {snapshot.analysis.info.title}'s transcripts.")]
        if self._has_looked:
            return [say(f"There are no transcripts in {kind.folder}.", "dim")]
        return [say("Reading…", "dim")]

    def key_of(self, item: "Row") -> object:
        return item.key

    def children_of(self, item: "Row") -> "Sequence[Row]":
        return item.children()

    def has_fold_sign(self, item: "Row") -> bool:
        return item.opens

    def selected(self, item: "Row | None") -> Selection:
        """A suggestion for an older state of its rule would undo what has changed since."""
        if not item:
            return Selection()
        selection = item.selection()
        return selection if self._is_current(item) else selection._replace(near_miss=None)

    def details(self, snapshot: Snapshot, item: "Row") -> Details:
        return item.details()

    def choose(self, item: "Row") -> None:
        if item.opens:
            self.rows.toggle_fold()
        else:
            super().choose(item)
