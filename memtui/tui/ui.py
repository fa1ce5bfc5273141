"""What an action may ask of the screen. `controller.py` carries it out."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from memtui.model import Source, Values
from memtui.report import Group, Line

if TYPE_CHECKING:
    from memtui.store.queries.projects import StoredMemory

T = TypeVar("T")


class MenuItem(NamedTuple):
    """One action, as the menu lists it."""

    key: str  # Empty if only the menu has it.
    text: str


class Cancelled(Exception):
    """The user stopped waiting for slow work."""

    def __init__(self, next_key: str) -> None:
        super().__init__(next_key)
        self.next_key = next_key  # A key to act on next, or "".


class Ui(Protocol):
    """The screen, as an action sees it."""

    # Messages and dialogs.

    def tell(self, text: str, refusal: bool = False) -> None:
        """Show a message in the footer until the next key is pressed."""

    async def confirm(
        self, title: str, lines: Sequence[Line], keys: Mapping[str, str] | None = None
    ) -> str:
        """Show some lines, and return which of the keys was pressed, or "" for Esc."""

    async def show_card(self, title: str, lines: Sequence[Line], keys: Mapping[str, str]) -> str:
        """Do as `confirm` does, in a dialog of one fixed size, for one of many things in turn."""

    async def edit_memory(self, title: str, values: Values, intro: Sequence[Line]) -> Values | None:
        """Let the user edit a memory's text. Return its form's values, or None for Esc."""

    async def pick(
        self, title: str, options: Mapping[str, Line], intro: Sequence[Line] = (), chosen: str = ""
    ) -> str:
        """Let the user pick one of the options, and return its key, or "" for Esc."""

    async def menu(self, groups: Mapping[str, Sequence[MenuItem]]) -> MenuItem | None:
        """Show the menu of actions, and return the chosen item, or None for Esc."""

    async def ask(self, title: str, intro: Sequence[Line], value: str = "") -> str:
        """Ask for one line of text, and return it, or "" for Esc."""

    async def find(
        self,
        title: str,
        hint: str,
        look: Callable[[str], list[Group]],
        value: str = "",
        can_mark: bool = False,
        intro: Sequence[Line] = (),
    ) -> Any:
        """Show what `look` finds for the typed text, and return the chosen item, or None for Esc.

        With `can_mark`, two more keys give a list: of all the items, or of the cursor's group.
        """

    async def run_in_background(self, job: Callable[[], T]) -> T:
        """Run slow work in a thread. Raises `Cancelled` if the user stops waiting."""

    # The form and the tabs.

    async def open_form(self, field: str = "", line: int = 0) -> None:
        """Show the workspace's draft in a form, at this field or else the one last used."""

    async def close_form(self) -> None:
        """Go back to the open tab. A draft that has no edits is dropped, and any other is kept."""

    async def open_tab(self, view_type: type) -> None:
        """Show the tab of this subclass of `View`, and close any form."""

    async def show_answer(self) -> None:
        """Go to the row that answers the typed path."""

    async def reveal(self, source: Source, line: int = 0) -> None:
        """Select a source's row, in whichever tab lists it."""

    async def show_folder(self, name: str) -> None:
        """Open the Files tab, and select one of the project's folders there."""

    async def show_all_projects(self) -> None:
        """Show the memories of all projects, in the place of the open tab."""

    def reveal_stored(self, memory: "StoredMemory", line: int) -> None:
        """Select any project's memory in that list."""

    # The open tab's list.

    async def mark(self, sources: Sequence[Source]) -> None:
        """Mark these rows and no others, in a tab that lists them."""

    def toggle_mark(self, whole_group: bool) -> None:
        """Mark or unmark the cursor's row, or every row of its group."""

    def sort_by_next_order(self) -> None:
        """Sort the list in the next of its orders."""

    async def run_list_action(self, action: str) -> None:
        """Run one of the list's own Textual actions, such as "fold"."""

    # The focus.

    def focus_other_pane(self) -> None:
        """Move the focus between the list and the preview."""

    def toggle_zoom(self) -> None:
        """Let the pane in focus fill the body, or undo that."""

    async def step_back(self) -> None:
        """Take one step back towards the plain list, as Esc does."""

    async def focus_path_box(self) -> None:
        """Put the focus in the path box, with its text selected."""

    # The app.

    def list_files_again(self) -> None:
        """Have the project's files listed anew at the next poll of the disk."""

    def suspended(self) -> AbstractContextManager[None]:
        """Hand the terminal to another program, such as an editor, for the length of a block."""

    async def choose_theme(self) -> None:
        """Let the user pick a theme, and switch to it."""

    def quit(self) -> None:
        """Quit the app."""
