"""The main screen. It owns the workspace: messages come up to it, and snapshots go down."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Container
from textual.reactive import var
from textual.timer import Timer

from memtui.model import Refused, Source
from memtui.store.workspace import Snapshot, Workspace
from memtui.tui.messages import (
    Cancelled,
    FieldsEdited,
    KeyChosen,
    PathEntered,
    PathTyped,
    Selection,
    SelectionMoved,
    key_of,
)
from memtui.tui.prompts import PromptingScreen
from memtui.tui.views.base import View
from memtui.tui.views.files import FilesView
from memtui.tui.views.tabs import KEYS, VIEWS
from memtui.tui.watcher import Watcher
from memtui.tui.widgets.bars import Hint, Meter
from memtui.tui.widgets.header import Header, TabState
from memtui.tui.widgets.path_box import Completions, PathBox

if TYPE_CHECKING:
    from memtui.tui.actions.table import Action
    from memtui.tui.widgets.form import FormPane

PAUSE_SECONDS = 0.3
KEEP_EVERY = 40  # Keys, for someone who never pauses.
_PATH_HINTS = [("tab", "complete"), ("↑↓", "choose"), ("enter", "go to the answer")]
_FORM_HINTS = [("ctrl+s", "save"), ("tab", "next field"), ("ctrl+o", "$EDITOR")]


class MainScreen(PromptingScreen):
    AUTO_FOCUS = "RowList"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (100, "medium"), (118, "wide"), (160, "very-wide")]
    VERTICAL_BREAKPOINTS = [(0, "short"), (30, "tall")]

    snapshot: var[Snapshot | None] = var(None, always_update=True)
    tabs: var[Sequence[TabState]] = var(())

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.busy = workspace, False
        self.watcher = Watcher(workspace, self.publish, lambda text: self.tell(text, refusal=True))
        self.view: View = VIEWS[0]()
        self.form: FormPane | None = None
        self._views = {self.view.TITLE: self.view}
        self._body = Container(id="body")
        self._completions = Completions()
        self._path_box = PathBox(self._completions)
        self._field, self._keys = "body", 0  # Where the user last was in the form, and keys typed.
        self._pause: Timer | None = None
        self._has_begun = False  # The actions are imported only after the first frame.

    def compose(self) -> ComposeResult:
        self.publish()
        yield Header(self.tabs).data_bind(MainScreen.snapshot, MainScreen.tabs)
        yield self._path_box.data_bind(MainScreen.snapshot)
        with self._body:
            yield self.view.data_bind(MainScreen.snapshot)
            yield self._completions
        yield Meter().data_bind(MainScreen.snapshot)
        yield self.message
        yield self.keys

    async def begin(self, greeting: str) -> None:
        """What can wait until after the first frame."""
        self.run_worker(self.watcher.follow_the_disk())
        self.run_worker(self.watcher.keep_checking())
        self._has_begun = True
        self._update_hints()
        self.tell(greeting or self.workspace.saved.left_out)
        choice = self.workspace.analysis.choice
        if self.busy or self.workspace.draft:  # A quick key got here first.
            return
        if self.workspace.restore_draft():
            await self.open_form()
            self.tell(
                "This unsaved draft is from an earlier run. ^s saves it; esc, then X, discards it"
            )
        elif choice and choice.values and not choice.current:
            self.act("a")

    def on_unmount(self) -> None:
        if draft := self.workspace.draft:
            self._keep_draft()
            draft.slot.release()

    # State goes down.

    def publish(self) -> None:
        self.snapshot = snapshot = self.workspace.snapshot()
        self.tabs = [self._tab_state(view, snapshot) for view in VIEWS]
        self._place_path_box(snapshot)
        self.watcher.check_soon()
        self._update_hints()

    def _tab_state(self, view: type[View], snapshot: Snapshot) -> TabState:
        is_open = isinstance(self.view, view)
        is_shown = is_open or view.is_offered(snapshot)
        return TabState(KEYS[view], view.TITLE, view.badge(snapshot), is_shown, is_open)

    def _place_path_box(self, snapshot: Snapshot) -> None:
        """It stands only where it does something."""
        analysis = snapshot.analysis
        if self.form and snapshot.draft:
            is_of_use = snapshot.draft.target.kind == "file" and analysis.has_triggers
        else:
            is_of_use = self.view.SHOWS_PATHS and analysis.can_be_asked
        if self._path_box.display != is_of_use:
            self._path_box.display = is_of_use

    @on(SelectionMoved)
    @on(events.DescendantFocus)
    def _update_hints(self) -> None:
        if self._has_begun and self.snapshot:
            self.keys.hints = self._hints(self.snapshot)

    def _hints(self, snapshot: Snapshot) -> list[Hint]:
        from memtui.tui.actions.table import footer

        if self.focused is self._path_box.field:
            hints = _PATH_HINTS if snapshot.analysis.has_triggers else []
            return [*hints, ("escape", "keep as typed")]
        if self.form:
            self._field = (self.focused and self.focused.id) or self._field
            return [*_FORM_HINTS, ("escape", "keep the draft and browse")]
        return footer(self.view.FOOTER, snapshot, self.selection)

    @property
    def selection(self) -> Selection:
        if self.form and self.snapshot:
            return Selection(self.snapshot.drafted, line=self.form.body_line)
        return self.view.selection

    # Messages come up.

    @on(PathTyped)
    def _retest(self, event: PathTyped) -> None:
        if event.text != self.workspace.typed:
            self.workspace.test_path(event.text)
            self._typed()

    @on(FieldsEdited)
    def _edit(self, event: FieldsEdited) -> None:
        self.workspace.edit(event.values)
        self._typed()

    def _typed(self) -> None:
        self.publish()
        self._keys, self.watcher.is_typing = self._keys + 1, True
        if not self._keys % KEEP_EVERY:
            self._keep_draft()
        if self._pause:
            self._pause.stop()
        self._pause = self.set_timer(PAUSE_SECONDS, self._paused)

    def _paused(self) -> None:
        self.watcher.is_typing = False
        self._keep_draft()
        if self.snapshot and not self.snapshot.settled:
            self.workspace.settle()
            self.publish()

    def _keep_draft(self) -> None:
        try:
            if self.workspace.draft:
                self.workspace.draft.keep()
        except Refused as error:
            self.tell(str(error), refusal=True)

    @on(PathEntered)
    def _enter_path(self, event: PathEntered) -> None:
        from memtui.tui.actions.table import entering

        self._start(entering(event.path))

    @on(KeyChosen)
    def _chosen(self, event: KeyChosen) -> None:
        self.act(event.key)

    def on_key(self, event: events.Key) -> None:
        """A key that no widget in focus has a binding for."""
        if event.key not in self.active_bindings and self.act(key_of(event)):
            event.stop()
            event.prevent_default()

    def act(self, key: str) -> bool:
        from memtui.tui.actions.table import ACTIONS, ALIASES

        if action := ACTIONS.get(ALIASES.get(key, key)):
            self._start(action)
        elif key in ("up", "down") and not self.form:
            self.view.rows.action_step(1 if key == "down" else -1)
        return bool(action)

    def _start(self, action: "Action") -> None:
        if not self.busy:
            self.busy = True
            self.run_worker(self._perform(action))

    async def _perform(self, action: "Action") -> None:
        from memtui.tui.actions.table import perform

        self._has_begun = True
        self._update_hints()
        following = None
        try:
            await perform(action, self.workspace, self.selection, self)
        except Refused as error:
            self.tell(str(error), refusal=True)
        except OSError as error:
            self.tell(f"{error.filename}: {error.strerror}", refusal=True)
        except Cancelled as cancelled:
            following = cancelled.args[0]
        finally:
            self.busy = False
        if self._path_box.field.text != self.workspace.typed:
            self._path_box.field.fill(self.workspace.typed)
        self.workspace.settle()
        self.publish()
        self.act(following or "")

    # What actions may ask of it.

    async def open_form(self, field: str = "", line: int = 0) -> None:
        from memtui.tui.widgets.form import FormPane

        if not (draft := self.workspace.draft):
            return
        with self.app.batch_update():
            if self.form:
                await self.form.remove()
            self.view.display, self.form = False, FormPane(draft)
            await self._body.mount(self.form)
            self.call_next(self.form.data_bind, MainScreen.snapshot)
            self.form.go_to(field or self._field, line)
        self.publish()

    async def close_form(self) -> None:
        form, self.form = self.form, None
        self.workspace.settle()
        if self.workspace.draft and not self.workspace.unsaved:
            self.workspace.end_draft()
        self.view.display = True
        self.set_focus(self.view.rows)
        self.publish()
        if form:
            form.display = False
            await form.remove()

    async def show_tab(self, title: str) -> None:
        self.view.display = False
        if title not in self._views:
            view = self._views[title] = next(view for view in VIEWS if title == view.TITLE)()
            await self._body.mount(view)
            self.call_next(view.data_bind, MainScreen.snapshot)
        self.view = self._views[title]
        await self.close_form()

    async def show_answer(self) -> None:
        if self.form:
            self.form.go_to(self._field)
        else:
            await self.show_tab(self.view.TITLE if self.view.SHOWS_PATHS else VIEWS[0].TITLE)

    async def reveal(self, source: Source, line: int = 0) -> None:
        snapshot = self.workspace.snapshot()
        listing = (view for view in (type(self.view), *VIEWS) if view.lists(snapshot, source))
        if (view := next(listing, None)) and (line or self.view.FOLLOWS_SAVES):
            await self.show_tab(view.TITLE)
            self.view.snapshot = snapshot
            self.view.reveal(source, line)

    async def show_folder(self, name: str) -> None:
        await self.show_tab(FilesView.TITLE)
        if isinstance(self.view, FilesView):
            self.view.snapshot = self.snapshot
            self.view.reveal_folder(name)

    async def mark(self, sources: Sequence[Source]) -> None:
        if sources:
            await self.reveal(sources[0], line=1)
            self.view.rows.mark({source.id for source in sources})
        else:
            self.view.rows.unmark()

    def toggle_mark(self, whole_group: bool) -> None:
        self.view.rows.toggle_mark(whole_group)

    def next_order(self) -> None:
        self.view.next_order()

    async def in_list(self, action: str) -> None:
        if not self.form:
            await self.view.rows.run_action(action)

    def other_pane(self) -> None:
        view = self.view
        if self.form:
            self.form.go_to(self._field)
        elif self.focused is view.rows and view.rows.groups:
            self.set_focus(view.preview)
        else:
            self.set_focus(view.rows)

    def zoom(self) -> None:
        self._body.toggle_class("zoomed")

    async def back(self) -> None:
        if self.form and self.focused is self._path_box.field:
            self.form.go_to(self._field)
        elif self.form:
            await self.close_form()
        else:
            if self.focused is self.view.rows and not self._body.has_class("zoomed"):
                self.view.rows.unmark()
            self._body.remove_class("zoomed")
            self.set_focus(self.view.rows)

    async def focus_path(self) -> None:
        if not self._path_box.display:
            source = self.view.selection.source
            await self.show_tab(VIEWS[0].TITLE)
            if source and source.trigger:
                await self.reveal(source)
        self.set_focus(self._path_box.field)
        self._path_box.field.select_all()

    def list_again(self) -> None:
        self.watcher.listing = None
