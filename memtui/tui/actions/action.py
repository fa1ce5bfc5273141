"""What an action is, and how one is run."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from memtui.store.workspace import Snapshot, Workspace
from memtui.tui.actions.needs import Need
from memtui.tui.selection import Selection
from memtui.tui.ui import MenuItem, Ui

Run = Callable[[Workspace, Selection, Ui], Awaitable[None] | None]


class Action(NamedTuple):
    """Something that the user can do, by a key or from the menu."""

    run: Run
    key: str = ""  # Empty for a rare one, which only the menu has.
    label: str = ""  # For the footer.
    help: str = ""  # For the menu and the docs.
    needs: tuple[Need, ...] = ()

    @property
    def menu_item(self) -> MenuItem:
        return MenuItem(self.key, self.help)

    def why_blocked(self, snapshot: Snapshot, selection: Selection) -> str:
        """Return the refusal of the first need that isn't met, or "" if the action can run."""
        for need in self.needs:
            refusal = need(snapshot, selection)
            if refusal:
                return refusal
        return ""


async def perform(action: Action, workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Run an action to its end, or tell the user why it can't run now."""
    refusal = action.why_blocked(workspace.snapshot(), selection)
    if refusal:
        ui.tell(refusal, refusal=True)
        return
    awaitable = action.run(workspace, selection, ui)
    if awaitable:
        await awaitable


def on_screen(call: Callable[[Ui], Awaitable[None] | None]) -> Run:
    """Return an action's function that only asks something of the screen."""

    def run(workspace: Workspace, selection: Selection, ui: Ui) -> Awaitable[None] | None:
        return call(ui)

    return run


def in_list(list_action: str) -> Run:
    """Return an action's function that runs one of the list's own actions, such as "fold"."""
    return on_screen(lambda ui: ui.run_list_action(list_action))
