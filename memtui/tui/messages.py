"""What widgets post to the screen, and what actions may ask of it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar

from textual import events
from textual.message import Message

from memtui.model import Source, Values, Verdict
from memtui.report import Group, Line

if TYPE_CHECKING:
    from memtui.checks.finding import Finding
    from memtui.formats.markdown.sections import Section

T = TypeVar("T")


class NearMiss(NamedTuple):
    """A rule, and a verdict on it that suggests a pattern."""

    rule: Source
    verdict: Verdict


class Selection(NamedTuple):
    """What the keys act on."""

    source: Source | None = None
    finding: "Finding | None" = None
    near_miss: NearMiss | None = None  # The one whose suggestion the preview shows.
    creates: Literal["file", "memory"] = "file"  # What `n` starts here.
    section: "Section | None" = None  # A part of the source.
    line: int = 0  # The line in question, in the source.
    pattern: str = ""  # What a new rule starts with.
    copies: Mapping[str, Source] = {}  # The same rule in several agents' folders.
    marked: "tuple[Selection, ...]" = ()
    can_mark: bool = False  # The list's rows can be marked and sorted.

    @property
    def each(self) -> "tuple[Selection, ...]":
        """The marked rows, or else the cursor's."""
        return self.marked or (self,)

    @property
    def sources(self) -> list[Source]:
        return [row.source for row in self.each if row.source]


class MenuItem(NamedTuple):
    key: str  # Empty if only the menu has it.
    text: str


def key_of(event: events.Key) -> str:
    """A key as the table of actions names it."""
    if event.is_printable and event.character and event.key != "space":
        return event.character
    return event.key


class PathTyped(Message):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text


class PathEntered(Message):
    """Test this path, and go to the answer."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.path = path


class FieldsEdited(Message):
    def __init__(self, values: Values) -> None:
        super().__init__()
        self.values = values


class SelectionMoved(Message):
    pass


class KeyChosen(Message):
    """Run the action that has this key, as a click on its hint does."""

    def __init__(self, key: str) -> None:
        super().__init__()
        self.key = key


class Cancelled(Exception):
    """The user stopped waiting for slow work. Its argument is a key to act on next, if any."""


class Ui(Protocol):
    def tell(self, text: str, refusal: bool = False) -> None: ...

    async def confirm(
        self, title: str, lines: Sequence[Line], keys: Mapping[str, str] | None = None
    ) -> str:
        """The key that was pressed, or an empty string for Esc."""

    async def pick(
        self, title: str, options: Mapping[str, Line], intro: Sequence[Line] = (), chosen: str = ""
    ) -> str: ...

    async def menu(self, groups: Mapping[str, Sequence[MenuItem]]) -> MenuItem | None: ...

    async def ask(self, title: str, intro: Sequence[Line], value: str = "") -> str: ...

    async def find(
        self,
        title: str,
        hint: str,
        look: Callable[[str], list[Group]],
        value: str = "",
        can_mark: bool = False,
        intro: Sequence[Line] = (),
    ) -> Any:
        """The item chosen among those that `look` gives for the typed text, or None.

        With `can_mark`, two more keys give a list: of all the items, or of the cursor's group.
        """

    async def mark(self, sources: Sequence[Source]) -> None:
        """Mark these rows and no others, in a tab that lists them."""

    def toggle_mark(self, whole_group: bool) -> None: ...

    def next_order(self) -> None: ...

    async def show_folder(self, name: str) -> None: ...

    async def work(self, job: Callable[[], T]) -> T:
        """Run slow work in a thread. Raises `Cancelled` if the user stops waiting."""

    async def open_form(self, field: str = "", line: int = 0) -> None:
        """Show the workspace's draft."""

    async def close_form(self) -> None: ...

    async def reveal(self, source: Source, line: int = 0) -> None:
        """Select a row, in whichever tab lists it."""

    async def show_tab(self, title: str) -> None: ...

    async def show_answer(self) -> None:
        """Go to the row that answers the typed path."""

    async def in_list(self, action: str) -> None:
        """Do what one of the list's own keys does."""

    def other_pane(self) -> None: ...

    def zoom(self) -> None: ...

    async def back(self) -> None: ...

    async def focus_path(self) -> None: ...

    def list_again(self) -> None: ...

    def suspended(self) -> AbstractContextManager[None]: ...

    async def choose_theme(self) -> None: ...

    def leave(self) -> None: ...
