"""Dialogs with a list of options: a plain choice, and the menu of actions."""

from collections.abc import Iterator, Mapping, Sequence

from textual import events
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from memtui.report import Line, cells, say
from memtui.tui import render
from memtui.tui.messages import MenuItem, key_of
from memtui.tui.widgets.bars import shown_key
from memtui.tui.widgets.dialogs import Dialog
from memtui.tui.widgets.text_field import TextField


class Options(OptionList):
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
    def __init__(
        self, title: str, options: Mapping[str, Line], intro: Sequence[Line], chosen: str
    ) -> None:
        super().__init__(title, intro, {"enter": "choose", "escape": "back"})
        self._options = options
        self._chosen = chosen

    def controls(self) -> Iterator[Widget]:
        prompts = (render.text(self.app, [(" ", ""), *line]) for line in self._options.values())
        options = Options(*prompts, compact=True)
        options.styles.max_height = max(3, min(14, self.app.size.height - 10))
        if self._chosen in self._options:
            options.highlighted = list(self._options).index(self._chosen)
        yield options

    def controls_width(self) -> int:
        return max(map(cells, self._options.values()), default=0) + 3

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_answer(list(self._options)[event.option_index])


class MenuDialog(Dialog):
    """Enter runs the highlighted line, and so does a line's own key. `/` filters the lines."""

    AUTO_FOCUS = "Options"
    BINDINGS = [Binding("down", "step(1)"), Binding("up", "step(-1)")]

    def __init__(self, groups: Mapping[str, Sequence[MenuItem]]) -> None:
        super().__init__("Menu", (), {"enter": "run", "/": "filter", "escape": "close"})
        self._groups = groups
        self._shown: list[MenuItem | None] = []  # None for a heading.
        self._list = Options(compact=True)
        self._field = TextField("filter", self._fill, hint="words of an action")
        self._field.display = False

    def controls(self) -> Iterator[Widget]:
        self._list.styles.max_height = max(3, self.app.size.height - 8)
        self._fill("")
        yield self._field
        yield self._list

    def controls_width(self) -> int:
        items = (item for group in self._groups.values() for item in group)
        return max(cells(_line(item)) for item in items) + 3

    def _fill(self, query: str) -> None:
        words = query.lower().split()
        options: list[Option] = []
        self._shown = []
        for title, group in self._groups.items():
            items = [item for item in group if all(word in item.text.lower() for word in words)]
            if not items:
                continue
            heading = say(f"{'':8}{title}", "dim")
            if options:
                options.append(Option("", disabled=True))
                self._shown.append(None)
            options.append(Option(render.text(self.app, heading), disabled=True))
            options += [Option(render.text(self.app, _line(item))) for item in items]
            self._shown += [None, *items]
        self._list.set_options(options)
        self._list.action_first()

    def on_key(self, event: events.Key) -> None:
        key = key_of(event)
        if self._field.has_focus or event.key in self.active_bindings:
            return
        event.stop()
        if key == "/":
            self._field.display = True
            self.set_focus(self._field)
        elif key in ("?", "q"):
            self.action_answer()
        else:
            for item in self._shown:
                if item and item.key == key:
                    self.action_answer(item)

    def action_step(self, rows: int) -> None:
        if rows > 0:
            self._list.action_cursor_down()
        else:
            self._list.action_cursor_up()

    def on_input_submitted(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_answer(self._shown[event.option_index])


def _line(item: MenuItem) -> Line:
    return [(f"{shown_key(item.key):>6}  ", "head"), (item.text, "")]
