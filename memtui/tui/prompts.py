"""The part of the `Ui` that needs only the app: dialogs, waits, and handing over the terminal.

Each dialog is imported when it is first needed, so that the first frame doesn't wait for it.
"""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from textual.app import App, SuspendNotSupported

from memtui.background import run_in_thread
from memtui.model import Refused, Values
from memtui.report import Group, Line, make_line
from memtui.tui.ui import Cancelled, MenuItem

T = TypeVar("T")
QUIET_SECONDS = 0.4  # Work that takes longer gets a dialog, in which Esc stops the wait.
_WORK_DONE = "done"  # What that dialog answers when the work ends, and not the user.


class Prompts:
    """Asks the user things in dialogs, and waits for the answers."""

    def __init__(self, app: App[None]) -> None:
        self._app = app

    async def confirm(
        self, title: str, lines: Sequence[Line], keys: Mapping[str, str] | None = None
    ) -> str:
        """Show some lines, and return which of the keys was pressed, or "" for Esc."""
        from memtui.tui.widgets.dialogs import ConfirmDialog

        key = await self._app.push_screen_wait(ConfirmDialog(title, lines, keys))
        return key or ""

    async def show_card(self, title: str, lines: Sequence[Line], keys: Mapping[str, str]) -> str:
        """Do as `confirm` does, in a dialog of one fixed size."""
        from memtui.tui.widgets.cards import CardDialog

        key = await self._app.push_screen_wait(CardDialog(title, lines, keys))
        return key or ""

    async def edit_memory(self, title: str, values: Values, intro: Sequence[Line]) -> Values | None:
        """Let the user edit a memory's text. Return its form's values, or None for Esc."""
        from memtui.tui.widgets.cards import EditDialog

        edited: Values | None = await self._app.push_screen_wait(EditDialog(title, values, intro))
        return edited

    async def pick(
        self, title: str, options: Mapping[str, Line], intro: Sequence[Line] = (), chosen: str = ""
    ) -> str:
        """Let the user pick one of the options, and return its key, or "" for Esc."""
        from memtui.tui.widgets.menus import PickDialog

        key = await self._app.push_screen_wait(PickDialog(title, options, intro, chosen))
        return key or ""

    async def menu(self, groups: Mapping[str, Sequence[MenuItem]]) -> MenuItem | None:
        """Show the menu of actions, and return the chosen item, or None for Esc."""
        from memtui.tui.widgets.menus import MenuDialog

        chosen: MenuItem | None = await self._app.push_screen_wait(MenuDialog(groups))
        return chosen

    async def ask(self, title: str, intro: Sequence[Line], value: str = "") -> str:
        """Ask for one line of text, and return it, or "" for Esc."""
        from memtui.tui.widgets.dialogs import AskDialog

        text = await self._app.push_screen_wait(AskDialog(title, intro, value))
        return text or ""

    async def find(
        self,
        title: str,
        hint: str,
        look: Callable[[str], list[Group]],
        value: str = "",
        can_mark: bool = False,
        intro: Sequence[Line] = (),
    ) -> Any:
        """Show a search box over what `look` finds, and return what is chosen, or None for Esc."""
        from memtui.tui.widgets.dialogs import FindDialog

        dialog = FindDialog(title, hint, look, value, can_mark, intro)
        return await self._app.push_screen_wait(dialog)

    async def run_in_background(self, job: Callable[[], T]) -> T:
        """Run a job in a thread and return its result. A slow one gets a dialog while it runs.

        Raises `Cancelled` if the user closes that dialog.
        """
        task = asyncio.ensure_future(run_in_thread(job))
        await asyncio.wait([task], timeout=QUIET_SECONDS)
        if not task.done():
            await self._wait_in_dialog(task)
        return task.result()

    async def _wait_in_dialog(self, task: "asyncio.Task[Any]") -> None:
        """Show a dialog until a task ends. Raises `Cancelled` if the user closes it sooner."""
        from memtui.tui.widgets.dialogs import WaitDialog

        dialog = WaitDialog()
        task.add_done_callback(lambda _: dialog.call_later(dialog.action_answer, _WORK_DONE))
        answer = await self._app.push_screen_wait(dialog)
        if answer != _WORK_DONE:
            task.cancel()
            raise Cancelled(next_key=answer or "")

    async def choose_theme(self) -> None:
        """Let the user pick a theme, and switch to it. memtui's own are listed first."""
        names = sorted(self._app.available_themes)
        ours = [name for name in names if name.startswith("memtui")]
        others = [name for name in names if name not in ours]
        options = {name: make_line(name) for name in ours + others}
        picked = await self.pick("Theme", options, chosen=self._app.theme)
        if picked:
            self._app.theme = picked

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """Hand the terminal to another program, such as an editor, for the length of the block."""
        try:
            with self._app.suspend():
                yield
        except SuspendNotSupported:
            raise Refused("This terminal can't be handed to an editor") from None

    def quit(self) -> None:
        """Quit the app."""
        self._app.exit()
