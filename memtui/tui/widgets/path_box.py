"""The box for a path, with the answer beside it and its completions below."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.reactive import var

from memtui.report import Line, cells, say, spread, why
from memtui.store.workspace import Snapshot
from memtui.text.display import fit
from memtui.tui.background import in_thread
from memtui.tui.messages import KeyChosen, PathEntered, PathTyped
from memtui.tui.widgets.bars import SnapshotBar
from memtui.tui.widgets.canvas import Canvas, Piece, Row
from memtui.tui.widgets.text_field import TextField

if TYPE_CHECKING:
    from memtui.store.queries.completion import Completion

AFTER_SECONDS = 0.05  # The verdicts are drawn before the search for completions starts.
MANY_FILES = 30_000  # A search among so many would hold up the next key, so it waits for a pause.
PAUSE_SECONDS = 0.2


class _Label(SnapshotBar):
    def pieces(self, width: int) -> Sequence[Piece]:
        label = "Test a path" if width > 11 else "Path"
        if self.snapshot and self.snapshot.analysis.info.question:
            label = self.snapshot.analysis.info.question.capitalize() if width > 11 else "Ask"
        return [(say(f" {label}", "head"), "p")]


class _Answer(SnapshotBar):
    def shows(self, snapshot: Snapshot) -> object:
        return snapshot.conversation

    def pieces(self, width: int) -> Sequence[Piece]:
        line: Line = []
        if self.snapshot and self.snapshot.conversation.turns:
            line = why.summary(self.snapshot.conversation)
            turn = self.snapshot.conversation.turns[-1]
            if not (turn.injected or self.snapshot.analysis.view.exists(turn.touch.path)):
                # It may be half typed, and this isn't the answer for its completion.
                line[0] = ("As typed, nothing triggers", line[0][1])
            while cells(line) > width - 2 and line[1:]:
                line.pop()
        elif self.snapshot and self.snapshot.analysis.plan.caveat:
            line = say("The preview is approximate", "dim")
        return [([(" " * max(1, width - 1 - cells(line)), ""), *line], "")]


class Completions(Canvas):
    """They drop down over the list, which stays where it is."""

    def __init__(self) -> None:
        super().__init__()
        self.offered: Sequence[Completion] = ()
        self.at = 0
        self.typed = ""  # The text that they were found for.

    def offer(self, typed: str, offered: "Sequence[Completion]") -> None:
        # A new size lays out the whole screen, so it is set only when it differs.
        if len(offered) != len(self.offered):
            self.styles.height = len(offered) + 2
            self.display = bool(offered)
        self.typed = typed
        self.offered = offered
        self.at = 0
        self.repaint()

    def step(self, rows: int) -> None:
        self.at = (self.at + rows) % len(self.offered)
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        rows: list[Row] = []
        for at, (path, note) in enumerate(self.offered):
            right = say(f" {note} " if note else " ", "dim")
            shown = fit(path, max(1, width - cells(right) - 1), keep_end=True)
            left: Line = [("▌" if at == self.at else " ", "accent"), (shown, "")]
            rows.append((spread(left, right, width), "cursor" if at == self.at else ""))
        return rows

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y < len(self.offered):
            self.post_message(PathEntered(self.offered[offset.y].path))


class _PathField(TextField):
    BINDINGS = [
        Binding("down", "highlight(1)"),
        Binding("up", "highlight(-1)"),
        Binding("tab", "complete"),
    ]

    def __init__(self, completions: Completions) -> None:
        super().__init__("path", self._edited)
        self._completions = completions
        self.snapshot: Snapshot | None = None

    def _edited(self, text: str) -> None:
        self.screen.post_message(PathTyped(text))
        self.run_worker(self._look_up(text), group="completions", exclusive=True)

    async def _find(self, text: str) -> "list[Completion]":
        from memtui.store.queries.completion import completions

        if not (self.snapshot and self.has_focus):
            return []
        analysis = self.snapshot.saved.analysis
        return await in_thread(partial(completions, analysis, text, lambda: text == self.text))

    async def _look_up(self, text: str) -> None:
        files = self.snapshot.saved.files if self.snapshot else None
        is_slow = files is not None and len(files.paths) >= MANY_FILES
        await asyncio.sleep(PAUSE_SECONDS if is_slow else AFTER_SECONDS)
        found = await self._find(text)
        self._completions.offer(text, found if self.has_focus else [])

    async def _completed(self) -> str:
        """The chosen completion. Those on show may be for the text before the last key."""
        self.workers.cancel_group(self, "completions")
        shown = self._completions
        if shown.typed == self.text and shown.offered:
            return shown.offered[shown.at].path
        found = await self._find(self.text)
        return found[0].path if found else self.text

    def action_highlight(self, step: int) -> None:
        if self._completions.offered:
            self._completions.step(step)
        else:
            self.post_message(KeyChosen("down" if step > 0 else "up"))

    async def action_complete(self) -> None:
        path = await self._completed()
        if path == self.text:
            self.post_message(KeyChosen("escape"))
        else:
            self.fill(path)

    async def action_submit(self) -> None:
        self.post_message(PathEntered(await self._completed()))

    def on_blur(self) -> None:
        self._completions.offer("", [])


class PathBox(Horizontal):
    snapshot: var[Snapshot | None] = var(None, always_update=True)

    def __init__(self, completions: Completions) -> None:
        super().__init__()
        self.field = _PathField(completions)

    def compose(self) -> ComposeResult:
        yield _Label(id="path-label").data_bind(PathBox.snapshot)
        yield self.field
        yield _Answer(id="answer").data_bind(PathBox.snapshot)

    def watch_snapshot(self, snapshot: Snapshot | None) -> None:
        self.field.snapshot = snapshot
        if not snapshot:
            return
        wanted = "a file's path"
        if snapshot.analysis.takes_only_mentions:
            wanted = "@ and a rule's name"
        elif snapshot.analysis.mentions:
            wanted = "a path or @name"
        elif snapshot.analysis.info.question:
            wanted = "one"
        self.field.placeholder = f"Press p, and type {wanted}"
