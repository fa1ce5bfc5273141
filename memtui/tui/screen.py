"""The main screen: it lays out the widgets, and keeps them up to date with the workspace.

Snapshots go down to the widgets, and their messages come up. Keys are passed on to the
`Controller`, which runs their actions.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Container
from textual.reactive import var
from textual.screen import Screen
from textual.timer import Timer

from memtui.model import Refused
from memtui.report import Role, as_sentence, make_line
from memtui.store.workspace import Snapshot, Workspace
from memtui.tui import render
from memtui.tui.messages import (
    FieldsEdited,
    KeyChosen,
    PathEntered,
    PathTyped,
    SelectionMoved,
    name_of_key,
)
from memtui.tui.selection import Selection
from memtui.tui.views.base import View
from memtui.tui.views.tabs import HOME_VIEW, KEYS, VIEWS
from memtui.tui.watcher import Watcher
from memtui.tui.widgets.bars import Hint, KeyHints, Meter
from memtui.tui.widgets.header import Header, TabState
from memtui.tui.widgets.lines import Lines
from memtui.tui.widgets.path_box import Completions, PathBox

if TYPE_CHECKING:
    from memtui.store.draft import Draft
    from memtui.tui.widgets.form import FormPane

PAUSE_SECONDS = 0.3  # This long without a key is a pause in the typing.
KEYS_BETWEEN_BACKUPS = 40  # For someone who never pauses.
MESSAGE_MARGIN = 4  # Columns of the terminal that a message can't use.
MAX_MESSAGE_ROWS = 5
# The least size for each of the screen's CSS classes.
WIDTH_CLASSES = [(0, "narrow"), (100, "medium"), (118, "wide"), (160, "very-wide")]
HEIGHT_CLASSES = [(0, "short"), (30, "tall")]
_PATH_HINTS = [("tab", "complete"), ("↑↓", "choose"), ("enter", "go to the answer")]
_FORM_HINTS = [("ctrl+s", "save"), ("tab", "next field"), ("ctrl+o", "$EDITOR")]


def _class_for(size: int, classes: Sequence[tuple[int, str]]) -> str:
    """Return the last of the classes whose least size is reached."""
    reached = [name for least_size, name in classes if size >= least_size]
    return reached[-1]


class MainScreen(Screen[None], inherit_bindings=False):
    """The header, the path box, the open tab or the form, the meter, and the footer."""

    AUTO_FOCUS = "RowList"
    HORIZONTAL_BREAKPOINTS = WIDTH_CLASSES
    VERTICAL_BREAKPOINTS = HEIGHT_CLASSES

    snapshot: var[Snapshot | None] = var(None, always_update=True)
    tabs: var[Sequence[TabState]] = var(())

    def __init__(
        self,
        workspace: Workspace,
        run_key: Callable[[str], bool],
        enter_path: Callable[[str], None],
    ) -> None:
        """Make the screen. `run_key` starts a key's action, and returns whether it has one."""
        super().__init__()
        self.workspace = workspace
        self.watcher = Watcher(workspace, self.publish, self.show_refusal)
        self._run_key = run_key
        self._enter_path = enter_path

        self.view = HOME_VIEW()  # That of the open tab. It is hidden while there is a form.
        self.form: FormPane | None = None
        self._views_by_type = {HOME_VIEW: self.view}  # Each is made when it is first opened.
        self._body = Container(id="body")
        self._completions = Completions()
        self.path_box = PathBox(self._completions)
        self._message_line = Lines(id="message")
        self._footer = KeyHints()

        self._last_form_field = "body"  # Where the user last was in the form.
        self._keys_typed = 0
        self._pause_timer: Timer | None = None
        self._hints_are_enabled = False

    def compose(self) -> ComposeResult:
        # Textual would set these only after a first frame in the wrong layout.
        width, height = self.app.size
        self.add_class(_class_for(width, WIDTH_CLASSES), _class_for(height, HEIGHT_CLASSES))
        self.publish()
        yield Header(self.tabs).data_bind(MainScreen.snapshot, MainScreen.tabs)
        yield self.path_box.data_bind(MainScreen.snapshot)
        with self._body:
            yield self.view.data_bind(MainScreen.snapshot)
            yield self._completions
        yield Meter().data_bind(MainScreen.snapshot)
        yield self._message_line
        yield self._footer

    def on_unmount(self) -> None:
        """Back up any draft on the way out, and release it for a later run to restore."""
        draft = self.workspace.draft
        if draft:
            self._back_up_draft()
            draft.slot.release()

    @property
    def selection(self) -> Selection:
        """What the keys act on: the draft while the form is open, or else the tab's rows."""
        if self.form and self.snapshot:
            return Selection(self.snapshot.drafted, line=self.form.body_line)
        return self.view.selection

    # Snapshots go down.

    def publish(self) -> None:
        """Send a new snapshot to every widget, and have the project checked if it has changed."""
        snapshot = self.workspace.snapshot()
        self.snapshot = snapshot
        self.tabs = [self._describe_tab(view_type, snapshot) for view_type in VIEWS]
        needs_path_box = self._needs_path_box(snapshot)
        if self.path_box.display != needs_path_box:
            self.path_box.display = needs_path_box
        self.watcher.check_soon()
        self._update_hints()

    def _describe_tab(self, view_type: type[View], snapshot: Snapshot) -> TabState:
        """Return how the header should draw a view's tab. The open tab is always shown."""
        is_open = view_type in (type(self.view), self.view.PART_OF)
        is_shown = is_open or view_type.is_offered(snapshot)
        badge = view_type.badge(snapshot)
        return TabState(KEYS[view_type], view_type.TITLE, badge, is_shown, is_open)

    def _needs_path_box(self, snapshot: Snapshot) -> bool:
        """Whether the open form or tab has any use for what is typed in the path box."""
        analysis = snapshot.analysis
        if self.form and snapshot.draft:
            return snapshot.draft.target.kind in ("file", "skill") and analysis.has_triggers
        return self.view.FOLLOWS_PATH and analysis.can_be_asked

    # The body: a tab or the form.

    async def switch_view(self, view_type: type[View]) -> None:
        """Hide the open tab, and make another one the open tab. `show_view` then shows it."""
        self.view.display = False
        if view_type not in self._views_by_type:
            view = view_type()
            self._views_by_type[view_type] = view
            await self._body.mount(view)
            self.call_next(view.data_bind, MainScreen.snapshot)
        self.view = self._views_by_type[view_type]

    async def show_view(self) -> None:
        """Show the open tab with the focus in its list, and take away any form."""
        form = self.form
        self.form = None
        self.view.display = True
        self.set_focus(self.view.rows)
        self.publish()
        if form:
            form.display = False
            await form.remove()

    async def show_form(self, draft: "Draft", field: str, line: int) -> None:
        """Show a new form for a draft in place of the tab, at this field or else the last used."""
        from memtui.tui.widgets.form import FormPane

        with self.app.batch_update():
            if self.form:
                await self.form.remove()
            self.form = FormPane(draft)
            self.view.display = False
            await self._body.mount(self.form)
            self.call_next(self.form.data_bind, MainScreen.snapshot)
            self.form.go_to(field or self._last_form_field, line)
        self.publish()

    def focus_form(self) -> None:
        """Put the focus back in the field of the form where the user last was."""
        if self.form:
            self.form.go_to(self._last_form_field)

    @property
    def is_path_box_focused(self) -> bool:
        return self.focused is self.path_box.field

    @property
    def is_list_focused(self) -> bool:
        return self.focused is self.view.rows

    @property
    def is_zoomed(self) -> bool:
        """Whether the pane in focus fills the whole body."""
        return self._body.has_class("zoomed")

    def set_zoomed(self, is_zoomed: bool) -> None:
        self._body.set_class(is_zoomed, "zoomed")

    # The footer: hints, or a message in their place.

    def enable_hints(self) -> None:
        """Start to show the footer's hints. They import the actions, so not in the first frame."""
        self._hints_are_enabled = True
        self._update_hints()

    @on(SelectionMoved)
    @on(events.DescendantFocus)
    def _update_hints(self) -> None:
        """Show the keys that can act now in the footer, and note where the focus is in a form."""
        if self._hints_are_enabled and self.snapshot:
            self._remember_form_field()
            self._footer.hints = self._list_hints(self.snapshot)

    def _remember_form_field(self) -> None:
        if not self.form or self.is_path_box_focused:
            return
        if self.focused and self.focused.id:
            self._last_form_field = self.focused.id

    def _list_hints(self, snapshot: Snapshot) -> list[Hint]:
        """Return the footer's hints for what has the focus: the path box, the form or a tab."""
        from memtui.tui.actions.table import list_footer_hints

        if self.is_path_box_focused:
            escape = ("escape", "keep as typed")
            if snapshot.analysis.has_triggers:
                return [*_PATH_HINTS, escape]
            return [escape]
        if self.form:
            return [*_FORM_HINTS, ("escape", "keep the draft and browse")]
        return list_footer_hints(self.view.FOOTER, snapshot, self.selection)

    def show_message(self, text: str, role: Role = "good") -> None:
        """Show a message in place of the footer's hints. An empty one brings the hints back."""
        if not text:
            self.hide_message()
            return
        line = make_line(as_sentence(text), role)
        rows = render.wrap_lines([line], self.app.size.width - MESSAGE_MARGIN)
        self._message_line.styles.height = min(MAX_MESSAGE_ROWS, len(rows))
        self._message_line.show([line])
        if not self._message_line.display:
            self._message_line.display = True
            self._footer.display = False

    def show_refusal(self, text: str) -> None:
        self.show_message(text, role="warn")

    def hide_message(self) -> None:
        if self._message_line.display:
            self._message_line.display = False
            self._footer.display = True

    # Typing comes up, and goes into the workspace.

    @on(PathTyped)
    def _test_typed_path(self, event: PathTyped) -> None:
        if event.text != self.workspace.typed:
            self.workspace.test_path(event.text)
            self._after_typed_key()

    @on(FieldsEdited)
    def _edit_draft(self, event: FieldsEdited) -> None:
        self.workspace.edit(event.values)
        self._after_typed_key()

    def _after_typed_key(self) -> None:
        """Show what a typed key changed, and put off slower work until the typing pauses."""
        self.publish()
        self.watcher.is_typing = True
        self._keys_typed += 1
        if self._keys_typed % KEYS_BETWEEN_BACKUPS == 0:
            self._back_up_draft()
        if self._pause_timer:
            self._pause_timer.stop()
        self._pause_timer = self.set_timer(PAUSE_SECONDS, self._after_typing_pause)

    def _after_typing_pause(self) -> None:
        """Back up the draft, and do the work that was too slow for each key."""
        self.watcher.is_typing = False
        self._back_up_draft()
        if self.snapshot and not self.snapshot.settled:
            self.workspace.settle()
            self.publish()

    def _back_up_draft(self) -> None:
        """Store any draft where a later run can restore it, or say why that failed."""
        if not self.workspace.draft:
            return
        try:
            self.workspace.draft.keep()
        except Refused as error:
            self.show_refusal(str(error))

    # Commands come up, and go on to the controller.

    @on(PathEntered)
    def _pass_on_entered_path(self, event: PathEntered) -> None:
        self._enter_path(event.path)

    @on(KeyChosen)
    def _pass_on_chosen_key(self, event: KeyChosen) -> None:
        self._run_key(event.key)

    def on_key(self, event: events.Key) -> None:
        """Run the action of a key that no widget in focus has a binding for."""
        if event.key in self.active_bindings:
            return
        has_action = self._run_key(name_of_key(event))
        if has_action:
            event.stop()
            event.prevent_default()
