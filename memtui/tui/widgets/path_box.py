"""The box for a path, with the answer beside it and its completions below."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.reactive import var

from memtui.analysis import Analysis
from memtui.background import run_in_thread
from memtui.report import Line, align_left_and_right, count_cells, make_line, why
from memtui.store.workspace import Snapshot
from memtui.text.display import fit
from memtui.tui.messages import KeyChosen, PathEntered, PathTyped
from memtui.tui.widgets.bars import SnapshotBar
from memtui.tui.widgets.canvas import Canvas, Piece, Row
from memtui.tui.widgets.text_field import TextField

if TYPE_CHECKING:
    from memtui.store.queries.completion import Completion

DELAY_SECONDS = 0.05  # The verdicts are drawn before the search for completions starts.
MANY_FILES = 30_000  # A search among so many would hold up the next key, so it waits for a pause.
PAUSE_SECONDS = 0.2
_LONG_LABEL_WIDTH = len(" Test a path")
_BORDER_ROWS = 2


class _Label(SnapshotBar):
    """The words before the field. A click on them puts the focus in it."""

    def make_pieces(self, columns: int) -> Sequence[Piece]:
        return [Piece(make_line(f" {self._choose_wording(columns)}", "head"), key="p")]

    def _choose_wording(self, columns: int) -> str:
        """Return the field's label, in a length that fits.

        An agent that takes a prompt there instead of a path has an option for it, which names it.
        """
        has_room = columns >= _LONG_LABEL_WIDTH
        if not self.snapshot or not self.snapshot.analysis.info.question_option:
            return "Test a path" if has_room else "Path"
        if not has_room:
            return "Ask"
        return self.snapshot.analysis.info.question_option.capitalize()


class _Answer(SnapshotBar):
    """The words after the field, which sum up what the typed path triggers."""

    def shown_part(self, snapshot: Snapshot) -> object:
        return snapshot.conversation

    def make_pieces(self, columns: int) -> Sequence[Piece]:
        """Return the answer, or with no path any caveat, aligned to the right."""
        line: Line = []
        if self.snapshot and self.snapshot.conversation.turns:
            line = _summarize_last_touch(self.snapshot, room=columns - 2)
        elif self.snapshot and self.snapshot.analysis.plan.caveat:
            line = make_line("The preview is approximate", "dim")
        padding = make_line(" " * max(1, columns - 1 - count_cells(line)))
        return [Piece(padding + line)]


def _summarize_last_touch(snapshot: Snapshot, room: int) -> Line:
    """Say what the typed path triggers, dropping parts from the end until it fits in `room`."""
    line = why.count_hits_and_misses(snapshot.conversation)
    turn = snapshot.conversation.turns[-1]
    if not turn.injected and not snapshot.analysis.view.exists(turn.touch.path):
        # The path may be half typed, so say that the answer isn't about its completion.
        _text, role = line[0]
        line[0] = ("As typed, nothing triggers", role)
    while len(line) > 1 and count_cells(line) > room:
        line.pop()
    return line


class Completions(Canvas):
    """The completions of the typed path. They drop down over the list, which stays where it is."""

    def __init__(self) -> None:
        super().__init__()
        self.offered: Sequence[Completion] = ()
        self.cursor = 0  # The index of the highlighted one.
        self.typed = ""  # The text that they were found for.

    def offer(self, typed: str, offered: "Sequence[Completion]") -> None:
        """Show the completions of a text, with the first highlighted. With none, hide the box."""
        # A new size lays out the whole screen, so it is set only when it differs.
        if len(offered) != len(self.offered):
            self.styles.height = len(offered) + _BORDER_ROWS
            self.display = bool(offered)
        self.typed = typed
        self.offered = offered
        self.cursor = 0
        self.repaint()

    def move_cursor(self, rows: int) -> None:
        """Highlight the completion so many rows further down, going round at the ends."""
        self.cursor = (self.cursor + rows) % len(self.offered)
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        """Return a row for each completion: its path, cut at the start to fit, and its note."""
        rows = []
        for index, completion in enumerate(self.offered):
            gutter = " "
            backdrop = ""
            if index == self.cursor:
                gutter = "▌"
                backdrop = "cursor"
            note = f" {completion.note} " if completion.note else " "
            right = make_line(note, "dim")
            path = fit(completion.path, max(1, width - count_cells(right) - 1), keep_end=True)
            left: Line = [(gutter, "accent"), (path, "")]
            rows.append(Row(align_left_and_right(left, right, width), backdrop))
        return rows

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """Enter the completion that is clicked."""
        offset = event.get_content_offset(self)
        if offset is not None and offset.y < len(self.offered):
            self.post_message(PathEntered(self.offered[offset.y].path))


class _PathField(TextField):
    """The field that a path is typed in. It has each text tested, and offers completions of it."""

    BINDINGS = [
        Binding("down", "highlight(1)"),
        Binding("up", "highlight(-1)"),
        Binding("tab", "complete"),
    ]

    def __init__(self, completions: Completions) -> None:
        super().__init__("path", on_edit=self._test_and_complete)
        self._completions = completions
        self.snapshot: Snapshot | None = None

    def _test_and_complete(self, text: str) -> None:
        """Have the screen test a new text, and start a search for its completions."""
        self.screen.post_message(PathTyped(text))
        self.run_worker(self._offer_completions_soon(text), group="completions", exclusive=True)

    async def _find_completions(self, text: str) -> "list[Completion]":
        """Search for a text's completions in a thread, which gives up once the text changes."""
        from memtui.store.queries.completion import completions

        if not self.snapshot or not self.has_focus:
            return []
        analysis = self.snapshot.saved_project.analysis

        def is_still_typed() -> bool:
            return text == self.text

        return await run_in_thread(lambda: completions(analysis, text, is_still_typed))

    async def _offer_completions_soon(self, text: str) -> None:
        """Wait a moment, longer in a large project, and then find and show the completions."""
        if self._has_many_files():
            await asyncio.sleep(PAUSE_SECONDS)
        else:
            await asyncio.sleep(DELAY_SECONDS)
        completions = await self._find_completions(text)
        if not self.has_focus:
            completions = []
        self._completions.offer(text, completions)

    def _has_many_files(self) -> bool:
        """Whether the project is known to be so large that a search in it is slow."""
        if not self.snapshot:
            return False
        files = self.snapshot.saved_project.files
        return files is not None and len(files.paths) >= MANY_FILES

    async def _find_completed_path(self) -> str:
        """Return the highlighted completion, or the text as it is if it has none.

        If the completions on show are for an earlier text, search again and take the best.
        """
        self.workers.cancel_group(self, "completions")
        shown = self._completions
        if shown.typed == self.text and shown.offered:
            return shown.offered[shown.cursor].path
        completions = await self._find_completions(self.text)
        if completions:
            return completions[0].path
        return self.text

    def action_highlight(self, step: int) -> None:
        """Move down or up among the completions, or if there are none, in the list below."""
        if self._completions.offered:
            self._completions.move_cursor(step)
        elif step > 0:
            self.post_message(KeyChosen("down"))
        else:
            self.post_message(KeyChosen("up"))

    async def action_complete(self) -> None:
        """Fill in the completion, or leave the field if there is nothing to complete."""
        path = await self._find_completed_path()
        if path == self.text:
            self.post_message(KeyChosen("escape"))
        else:
            self.fill(path)

    async def action_submit(self) -> None:
        self.post_message(PathEntered(await self._find_completed_path()))

    def on_blur(self) -> None:
        self._completions.offer("", [])


class PathBox(Horizontal):
    """The line that tests a path: a label, the field, and the answer."""

    snapshot: var[Snapshot | None] = var(None, always_update=True)

    def __init__(self, completions: Completions) -> None:
        super().__init__()
        self.field = _PathField(completions)

    def compose(self) -> ComposeResult:
        yield _Label(id="path-label").data_bind(PathBox.snapshot)
        yield self.field
        yield _Answer(id="answer").data_bind(PathBox.snapshot)

    def watch_snapshot(self, snapshot: Snapshot | None) -> None:
        """Pass the snapshot on to the field, and word its placeholder for the agent."""
        self.field.snapshot = snapshot
        if snapshot:
            self.field.placeholder = f"Press p, and type {_name_expected_input(snapshot.analysis)}"


def _name_expected_input(analysis: Analysis) -> str:
    """Return the end of the path box's placeholder, "Press p, and type ...".

    Some agents take no path there but a question: a prompt, by which they pick the memories to
    send. The box is then labelled "Question", so "type one" means "type a question".
    """
    if analysis.takes_only_mentions:
        return "@ and a rule's name"
    if analysis.mentions:
        return "a path or @name"
    if analysis.info.question_option:
        return "one"
    return "a file's path"
