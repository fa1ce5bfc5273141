"""Dialogs with a list of options: a plain choice, and the menu of actions."""

from collections.abc import Mapping, Sequence

from textual import events
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from memtui.report import Line, count_cells, make_line
from memtui.tui import render
from memtui.tui.messages import name_of_key
from memtui.tui.ui import MenuItem
from memtui.tui.widgets.bars import short_key_name
from memtui.tui.widgets.dialogs import Dialog
from memtui.tui.widgets.text_field import TextField

_LEAST_LIST_HEIGHT = 3
_LIST_PADDING = 3  # Columns that a list takes beside its widest option.
_MAX_PICK_HEIGHT = 14
_ROWS_AROUND_PICK = 10  # Rows of the window that the list leaves free.
_ROWS_AROUND_MENU = 8
_KEY_COLUMN_WIDTH = 8


class Options(OptionList):
    """Textual's list of options, in memtui's colours and with vi's keys."""

    DEFAULT_CSS = """
    Options {
        height: auto;
        margin-bottom: 1;
        background: $background;
        text-wrap: nowrap;
        text-overflow: ellipsis;
        scrollbar-size-vertical: 1;
        scrollbar-background: $background;
        scrollbar-color: $foreground 35%;
        &:focus { background-tint: transparent; }
        & > .option-list--option-highlighted, &:focus > .option-list--option-highlighted {
            color: $foreground;
            background: $primary 24%;
            text-style: none;
        }
        &:nocolor > .option-list--option-highlighted, &:ansi > .option-list--option-highlighted {
            text-style: reverse;
        }
    }
    """
    BINDINGS = [
        Binding("j", "cursor_down"),
        Binding("k", "cursor_up"),
        Binding("g", "first"),
        Binding("G", "last"),
    ]


class PickDialog(Dialog):
    """A choice among options, with the cursor on `chosen`. It ends with an option's key."""

    def __init__(
        self, title: str, options: Mapping[str, Line], intro: Sequence[Line], chosen: str
    ) -> None:
        super().__init__(title, intro, {"enter": "choose", "escape": "back"})
        self._options = options
        self._chosen = chosen

    def prepare_controls(self) -> list[Widget]:
        """Return the list of options, no higher than the window allows."""
        prompts = [
            render.to_rich_text(self.app, make_line(" ") + line) for line in self._options.values()
        ]
        option_list = Options(*prompts, compact=True)
        room = min(_MAX_PICK_HEIGHT, self.app.size.height - _ROWS_AROUND_PICK)
        option_list.styles.max_height = max(_LEAST_LIST_HEIGHT, room)
        if self._chosen in self._options:
            option_list.highlighted = list(self._options).index(self._chosen)
        return [option_list]

    def controls_width(self) -> int:
        widths = [count_cells(line) for line in self._options.values()]
        return max(widths, default=0) + _LIST_PADDING

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        keys = list(self._options)
        self.action_answer(keys[event.option_index])


class MenuDialog(Dialog):
    """The menu of actions, in groups. It ends with the chosen item.

    Enter chooses the highlighted line, and so does a line's own key. `/` filters the lines.
    """

    AUTO_FOCUS = "Options"
    BINDINGS = [Binding("down", "step(1)"), Binding("up", "step(-1)")]

    def __init__(self, groups: Mapping[str, Sequence[MenuItem]]) -> None:
        keys = {"enter": "run", "/": "filter", "escape": "close"}
        super().__init__(title="Menu", lines=(), keys=keys)
        self._groups = groups
        self._listed_items: list[MenuItem | None] = []  # None for a heading or a blank line.
        self._list = Options(compact=True)
        self._field = TextField("filter", self._list_matching_items, hint="words of an action")
        self._field.display = False

    def prepare_controls(self) -> list[Widget]:
        """Return the field for a filter, which starts hidden, and the list with every item."""
        room = self.app.size.height - _ROWS_AROUND_MENU
        self._list.styles.max_height = max(_LEAST_LIST_HEIGHT, room)
        self._list_matching_items("")
        return [self._field, self._list]

    def controls_width(self) -> int:
        widths: list[int] = []
        for items in self._groups.values():
            widths += [count_cells(_draw_item(item)) for item in items]
        return max(widths) + _LIST_PADDING

    def _list_matching_items(self, query: str) -> None:
        """Fill the list with the items that hold every word of a query, under their headings."""
        words = query.lower().split()
        options: list[Option] = []
        self._listed_items = []
        for title, group in self._groups.items():
            items = [item for item in group if _holds_all_words(item, words)]
            if not items:
                continue
            if options:
                options.append(Option("", disabled=True))
                self._listed_items.append(None)
            heading = make_line(" " * _KEY_COLUMN_WIDTH + title, "dim")
            options.append(Option(render.to_rich_text(self.app, heading), disabled=True))
            self._listed_items.append(None)
            for item in items:
                options.append(Option(render.to_rich_text(self.app, _draw_item(item))))
                self._listed_items.append(item)
        self._list.set_options(options)
        self._list.action_first()

    def on_key(self, event: events.Key) -> None:
        """Act on a key that no widget takes: start a filter, close, or choose the key's item."""
        if self._field.has_focus or event.key in self.active_bindings:
            return
        event.stop()
        key = name_of_key(event)
        if key == "/":
            self._field.display = True
            self.set_focus(self._field)
        elif key in ("?", "q"):
            self.action_answer(None)
        else:
            for item in self._listed_items:
                if item and item.key == key:
                    self.action_answer(item)

    def action_step(self, direction: int) -> None:
        """Move the list's cursor down or up, even while the filter has the focus."""
        if direction > 0:
            self._list.action_cursor_down()
        else:
            self._list.action_cursor_up()

    def on_input_submitted(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_answer(self._listed_items[event.option_index])


def _holds_all_words(item: MenuItem, lowercase_words: Sequence[str]) -> bool:
    return all(word in item.text.lower() for word in lowercase_words)


def _draw_item(item: MenuItem) -> Line:
    """Return a line of the menu: the key, aligned to the right of its column, and what it does."""
    key = f"{short_key_name(item.key)}  ".rjust(_KEY_COLUMN_WIDTH)
    return [(key, "head"), (item.text, "")]
