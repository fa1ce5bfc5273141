"""The Transcripts tab: past and running conversations, from the agent's own transcripts."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from memtui.report import Group, Line, align_left_and_right, make_line
from memtui.store.workspace import Snapshot
from memtui.tui.selection import Selection
from memtui.tui.views.base import View
from memtui.tui.views.loader import Loader
from memtui.tui.widgets.preview import Details

if TYPE_CHECKING:
    from memtui.tui.views.transcript_reader import Progress
    from memtui.tui.views.transcript_rows import Row

POLL_SECONDS = 0.5


class TranscriptsView(View):
    """A row for each conversation, which opens into what became of each rule, and its steps."""

    TITLE = "Transcripts"
    HELP = "Transcripts: what really happened"
    LIST_TITLE = "Transcripts"
    FOOTER = ("f", "e", "l", "p", "z")

    loader: "Loader[Progress]"

    def __init__(self) -> None:
        super().__init__()
        self._wanted_ids: set[object] = set()  # Of the open conversations and the cursor's.
        self._round = 0  # It goes up whenever the disk is worth another look.

    # Reading in the background.

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, self._poll)

    def _poll(self) -> None:
        """Look for new and grown transcripts, unless some are being read already."""
        if not self.loader.is_running:
            self._round += 1
            self._request_reading()

    def _request_reading(self) -> None:
        """Have more read in the background, unless nothing has changed since the last reading.

        A new project, other open or selected conversations, or a higher `_round` count as changes.
        """
        from memtui.tui.views.transcript_reader import read_more

        if not self.display or not self.snapshot:
            return
        wanted_ids = set(self.rows.outline.opened)
        if self.rows.current_item:
            wanted_ids.add(self.rows.current_item.conversation_id)
        self._wanted_ids = wanted_ids
        analysis = self.snapshot.saved_project.analysis
        job = partial(read_more, analysis, self.loader.result, lambda: self._wanted_ids)
        self.loader.request(inputs=(analysis, wanted_ids, self._round), job=job)

    def show_loaded(self) -> None:
        """Redraw and read on if the last step found anything. Most polls find nothing."""
        progress = self.loader.result
        if progress and progress.has_news:
            self._round += 1
            self.redraw_if_shown()
        self._request_reading()

    def update_preview(self) -> None:
        """Show the cursor's row in the preview, and have its conversation read if need be."""
        super().update_preview()
        self._request_reading()

    @property
    def is_loading_rows(self) -> bool:
        """Whether the first rows or the cursor's conversation are still to be read."""
        if self.loader.result is None:
            return True
        row = self.rows.current_item
        return row is not None and not self._is_up_to_date(row)

    def _is_up_to_date(self, row: "Row") -> bool:
        """Whether a row's conversation has been read against the project as it is saved now.

        Each change to the project makes a new analysis, so it must be the very same object.
        """
        if not row.transcript or not self.snapshot:
            return False
        return row.transcript.analysis is self.snapshot.saved_project.analysis

    # The rows.

    def build_groups(self, snapshot: Snapshot) -> list[Group]:
        """Return one group, of the conversations that have been read so far, the newest first."""
        from memtui.tui.views.transcript_rows import ConversationRow

        progress = self.loader.result
        if progress is None:
            return []
        rows = []
        for stamp in sorted(progress.summaries, reverse=True):
            summary = progress.summaries[stamp]
            rows.append(ConversationRow(summary.id, progress.reviews.get(summary.id), summary))
        return [
            Group(
                title="", items=rows, draw=lambda row, width: row.draw(width), short="conversations"
            )
        ]

    def column_headings(self, snapshot: Snapshot, width: int) -> Line:
        return align_left_and_right(
            make_line("when         conversation", "dim"), make_line("rules", "dim"), width
        )

    def describe_empty_list(self, snapshot: Snapshot) -> list[Line]:
        """Say that the agent's transcripts can't be read, are being read, or don't exist."""
        transcript_format = snapshot.analysis.transcripts
        if not transcript_format:
            return [make_line(f"memtui can't read {snapshot.analysis.info.title}'s transcripts.")]
        if self.loader.result is None:
            return [make_line("Reading…", "dim")]
        return [make_line(f"There are no transcripts in {transcript_format.folder}.", "dim")]

    def key_of(self, item: "Row") -> object:
        return item.key

    def children_of(self, item: "Row") -> "Sequence[Row]":
        return item.children()

    def has_fold_sign(self, item: "Row") -> bool:
        return item.can_open

    # The cursor's row.

    def selection_of(self, item: "Row | None") -> Selection:
        """Return a row's selection, but without a near miss that is out of date.

        A suggestion for an older state of its rule would undo what has changed since.
        """
        if not item:
            return Selection()
        selection = item.selection()
        if self._is_up_to_date(item):
            return selection
        return selection._replace(near_miss=None)

    def details_of(self, snapshot: Snapshot, item: "Row") -> Details:
        return item.details()

    def choose(self, item: "Row") -> None:
        """Fold or unfold a row that opens, and edit any other."""
        if item.can_open:
            self.rows.toggle_fold()
        else:
            super().choose(item)
