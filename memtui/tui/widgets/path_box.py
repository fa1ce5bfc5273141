"""The box for a path, with the answer beside it and the completions in a line of their own."""

import asyncio
from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.reactive import var

from memtui.formats.text import inert
from memtui.report import Line, cells, say, why
from memtui.store.workspace import Snapshot
from memtui.tui.background import in_thread
from memtui.tui.messages import KeyChosen, PathEntered, PathTyped
from memtui.tui.widgets.bars import SnapshotBar
from memtui.tui.widgets.canvas import Piece
from memtui.tui.widgets.text_field import TextField

COMPLETIONS = 8
AFTER_SECONDS = 0.05  # The verdicts are drawn before the search for completions starts.


class _Label(SnapshotBar):
    def pieces(self, width: int) -> Sequence[Piece]:
        question = self.snapshot.analysis.info.question if self.snapshot else ""
        tool = self.snapshot.tool if self.snapshot else ""
        label = question.capitalize() or (f"{tool} path" if tool else "Test a path")
        return [(say(f" {label}", "head"), "p")]


class _Answer(SnapshotBar):
    def pieces(self, width: int) -> Sequence[Piece]:
        line: Line = []
        if self.snapshot and self.snapshot.conversation.turns:
            line = why.summary(self.snapshot.conversation)
            while cells(line) > width - 2 and line[1:]:
                line.pop()
        elif self.snapshot and self.snapshot.analysis.plan.caveat:
            line = say("The preview is approximate", "dim")
        return [([(" " * max(1, width - 1 - cells(line)), ""), *line], "")]


class PathHints(SnapshotBar):
    """What is amiss with the path, its completions, or else the conversation so far."""

    paths: Sequence[str] = ()
    at = -1

    def offer(self, paths: Sequence[str], at: int = -1) -> None:
        self.paths, self.at = paths, at
        self.repaint()

    @property
    def has_news(self) -> bool:
        return bool(self._news())

    def pieces(self, width: int) -> Sequence[Piece]:
        return [([(" ", ""), *self._news()], "")]

    def _news(self) -> Line:
        if not (self.snapshot and (conversation := self.snapshot.conversation).turns):
            return []
        typing, line = bool(self.snapshot.typed.strip()), Line()
        is_path = typing and not conversation.analysis.mentions
        if is_path and not conversation.analysis.view.exists(conversation.turns[-1].touch.path):
            hold = "" if self.paths else "The verdicts hold for a new one. "
            line += [("No such file. ", "dim" if self.paths else "warn"), (hold, "dim")]
        elif (
            is_path
            and conversation.analysis.view.kind(conversation.turns[-1].touch.path) == "folder"
        ):
            line += [("enter", "head"), (" shows this folder's rules. ", "dim")]
        if self.paths:
            line += [("tab", "head"), (" ", "")]
            for at, path in list(enumerate(self.paths))[max(0, self.at) :]:
                line += [(path, "chosen" if at == self.at else "dim" if at else "code"), ("  ", "")]
        elif earlier := why.turns(conversation, len(conversation.turns) - typing):
            line += [("So far: ", "dim"), *earlier]
        return line


class _PathField(TextField):
    BINDINGS = [
        Binding("down", "highlight(1)"),
        Binding("up", "highlight(-1)"),
        Binding("tab", "complete"),
    ]

    def __init__(self, hints: PathHints) -> None:
        super().__init__("path", self._edited)
        self._hints = hints
        self.files: Sequence[str] = ()

    def _edited(self, text: str) -> None:
        self.screen.post_message(PathTyped(text))
        self.run_worker(self._look_up(text), group="completions", exclusive=True)

    async def _completions(self, text: str) -> list[str]:
        from memtui.store.search import complete

        def is_wanted() -> bool:
            return text == self.text

        found = await in_thread(partial(complete, self.files, text, COMPLETIONS, is_wanted))
        return [] if text in found or not text else found

    async def _look_up(self, text: str) -> None:
        await asyncio.sleep(AFTER_SECONDS)
        self._hints.offer(await self._completions(text) if self.has_focus else [])

    def action_highlight(self, step: int) -> None:
        if paths := self._hints.paths:
            at = self._hints.at
            self._hints.offer(paths, (at + step if at >= 0 else min(0, step)) % len(paths))
        else:
            self.post_message(KeyChosen("down" if step > 0 else "up"))

    async def action_complete(self) -> None:
        # The completions on show may be those of the text before the last key.
        chosen = self._hints.paths[self._hints.at :] if self._hints.at >= 0 else []
        if paths := chosen or await self._completions(self.text):
            self.fill(paths[0])
            self._hints.offer([])
        else:
            self.post_message(KeyChosen("escape"))

    async def action_submit(self) -> None:
        if self._hints.at >= 0:
            await self.action_complete()
        else:
            self.post_message(PathEntered())

    def on_blur(self) -> None:
        self._hints.offer([])


class PathBox(Horizontal):
    snapshot: var[Snapshot | None] = var(None, always_update=True)

    def __init__(self, hints: PathHints) -> None:
        super().__init__()
        self.field = _PathField(hints)

    def compose(self) -> ComposeResult:
        yield _Label(id="path-label").data_bind(PathBox.snapshot)
        yield self.field
        yield _Answer(id="answer").data_bind(PathBox.snapshot)

    def watch_snapshot(self, snapshot: Snapshot | None) -> None:
        if not snapshot:
            return
        analysis, files = snapshot.analysis, snapshot.saved.files
        self.field.files = analysis.mentions or (
            files.paths if files and analysis.agent.touches else ()
        )
        if self.display != (applies := bool(analysis.agent.touches or analysis.info.question)):
            self.display = applies
        usual = "@ and a rule's name" if analysis.mentions else "one"
        last = snapshot.conversation.turns[-1:] if not snapshot.typed else []
        hints = [analysis.label(turn.touch.path) for turn in last]
        self.field.placeholder = inert(hints[0]) if hints else f"press p and type {usual}"
