"""The part of the screen that asks the user things: dialogs, messages and waits."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from textual.app import SuspendNotSupported
from textual.screen import Screen

from memtui.model import Refused
from memtui.report import Group, Line, say, sentence
from memtui.tui import render
from memtui.tui.background import in_thread
from memtui.tui.messages import Cancelled, MenuItem
from memtui.tui.widgets.bars import Keys
from memtui.tui.widgets.lines import Lines

T = TypeVar("T")
QUIET_SECONDS = 0.4  # Work that takes longer gets a dialog, in which Esc stops the wait.


class PromptingScreen(Screen[None], inherit_bindings=False):
    def __init__(self) -> None:
        super().__init__()
        self.message = Lines(id="message")
        self.keys = Keys()

    def tell(self, text: str, refusal: bool = False) -> None:
        """It stands in the place of the keys until the next one is pressed."""
        line = say(sentence(text), "warn" if refusal else "good")
        if text:
            rows = render.wrapped([line], self.app.size.width - 4)
            self.message.styles.height = min(5, len(rows))
            self.message.show([line])
        if self.message.display != bool(text):
            self.message.display = bool(text)
            self.keys.display = not text

    async def confirm(
        self, title: str, lines: Sequence[Line], keys: Mapping[str, str] | None = None
    ) -> str:
        from memtui.tui.widgets.dialogs import ConfirmDialog

        return await self.app.push_screen_wait(ConfirmDialog(title, lines, keys)) or ""

    async def pick(
        self, title: str, options: Mapping[str, Line], intro: Sequence[Line] = (), chosen: str = ""
    ) -> str:
        from memtui.tui.widgets.menus import PickDialog

        dialog = PickDialog(title, options, intro, chosen)
        return await self.app.push_screen_wait(dialog) or ""

    async def menu(self, groups: Mapping[str, Sequence[MenuItem]]) -> MenuItem | None:
        from memtui.tui.widgets.menus import MenuDialog

        chosen: MenuItem | None = await self.app.push_screen_wait(MenuDialog(groups))
        return chosen

    async def ask(self, title: str, intro: Sequence[Line], value: str = "") -> str:
        from memtui.tui.widgets.dialogs import AskDialog

        return await self.app.push_screen_wait(AskDialog(title, intro, value)) or ""

    async def find(
        self,
        title: str,
        hint: str,
        look: Callable[[str], list[Group]],
        value: str = "",
        can_mark: bool = False,
        intro: Sequence[Line] = (),
    ) -> Any:
        from memtui.tui.widgets.dialogs import FindDialog

        dialog = FindDialog(title, hint, look, value, can_mark, intro)
        return await self.app.push_screen_wait(dialog)

    async def work(self, job: Callable[[], T]) -> T:
        from memtui.tui.widgets.dialogs import WaitDialog

        running = asyncio.ensure_future(in_thread(job))
        if not (await asyncio.wait([running], timeout=QUIET_SECONDS))[0]:
            dialog = WaitDialog()
            running.add_done_callback(lambda _: dialog.call_later(dialog.action_answer, "done"))
            if (answer := await self.app.push_screen_wait(dialog)) != "done":
                running.cancel()
                raise Cancelled(answer)
        return running.result()

    @contextmanager
    def suspended(self) -> Iterator[None]:
        try:
            with self.app.suspend():
                yield
        except SuspendNotSupported:
            raise Refused("This terminal can't be handed to an editor") from None

    async def choose_theme(self) -> None:
        names = sorted(self.app.available_themes, key=lambda n: (not n.startswith("memtui"), n))
        name = await self.pick("Theme", {n: say(n) for n in names}, chosen=self.app.theme)
        self.app.theme = name or self.app.theme

    def leave(self) -> None:
        self.app.exit()
