"""Run actions one at a time, and do on the main screen what they ask of their `Ui`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.app import App

from memtui.model import Refused, Source
from memtui.store.workspace import Snapshot, Workspace
from memtui.tui.prompts import Prompts
from memtui.tui.screen import MainScreen
from memtui.tui.ui import Cancelled
from memtui.tui.views.base import View
from memtui.tui.views.files import FilesView
from memtui.tui.views.tabs import HOME_VIEW, VIEWS

if TYPE_CHECKING:
    from memtui.store.queries.projects import StoredMemory
    from memtui.tui.actions.action import Action

_ROWS_BY_ARROW = {"up": -1, "down": 1}
_CHOOSE_AGENT_KEY = "a"
_RESTORED_DRAFT = "This unsaved draft is from an earlier run. ^s saves it; esc, then X, discards it"


class Controller(Prompts):
    """Runs each key's action, and is the `Ui` that the action is given.

    The table of actions is imported inside the methods, so that the first frame doesn't wait.
    """

    def __init__(self, app: App[None], workspace: Workspace) -> None:
        super().__init__(app)
        self.workspace = workspace
        self.screen = MainScreen(workspace, run_key=self.run_key, enter_path=self.enter_path)
        self.is_busy = False  # An action is running, or is waiting for the answer to a dialog.

    async def finish_starting(self, greeting: str) -> None:
        """Do what can wait until after the first frame.

        That is to watch the disk, greet the user, and then offer a draft from an earlier run, or
        ask for a variant of the agent if none is chosen yet.
        """
        screen = self.screen
        screen.run_worker(screen.watcher.follow_the_disk())
        screen.run_worker(screen.watcher.keep_checking())
        screen.enable_hints()
        self.tell(greeting or self.workspace.saved_project.depth_notice)

        choice = self.workspace.analysis.choice
        if self.is_busy or self.workspace.draft:  # A quick key got here first.
            return
        if self.workspace.restore_draft():
            await self.open_form()
            self.tell(_RESTORED_DRAFT)
        elif choice and choice.values and not choice.current:
            self.run_key(_CHOOSE_AGENT_KEY)

    # Running actions.

    def run_key(self, key: str) -> bool:
        """Start a key's action, and return whether it has one.

        The up and down arrows have none, but they move the list's cursor unless a form is open.
        """
        from memtui.tui.actions.table import ACTIONS, ALIASES

        action = ACTIONS.get(ALIASES.get(key, key))
        if action:
            self._start_unless_busy(action)
            return True
        if key in _ROWS_BY_ARROW and not self.screen.form:
            self.screen.view.rows.action_step(_ROWS_BY_ARROW[key])
        return False

    def enter_path(self, path: str) -> None:
        """Start the action that tests a path and goes to the answer."""
        from memtui.tui.actions.table import make_enter_path_action

        self._start_unless_busy(make_enter_path_action(path))

    def _start_unless_busy(self, action: "Action") -> None:
        if not self.is_busy:
            self.is_busy = True
            self.screen.run_worker(self._run_action(action))

    async def _run_action(self, action: "Action") -> None:
        """Run an action to its end, and then show its result or why it failed."""
        from memtui.tui.actions.action import perform

        self.screen.enable_hints()  # A quick key may come before `finish_starting`.
        next_key = ""
        try:
            await perform(action, self.workspace, self.screen.selection, self)
        except Refused as error:
            self.tell(str(error), refusal=True)
        except OSError as error:
            self.tell(f"{error.filename}: {error.strerror}", refusal=True)
        except Cancelled as cancelled:
            next_key = cancelled.next_key
        finally:
            self.is_busy = False
        self._show_changed_workspace()
        if next_key:
            self.run_key(next_key)

    def _show_changed_workspace(self) -> None:
        """Bring the whole screen up to date after an action, the text in the path box too."""
        path_field = self.screen.path_box.field
        if path_field.text != self.workspace.typed:
            path_field.fill(self.workspace.typed)
        self.workspace.settle()
        self.screen.publish()

    # The rest is what actions may ask for, beside the dialogs of `Prompts`.

    def tell(self, text: str, refusal: bool = False) -> None:
        """Show a message in the footer until the next key is pressed."""
        if refusal:
            self.screen.show_refusal(text)
        else:
            self.screen.show_message(text)

    def list_files_again(self) -> None:
        """Have the project's files listed anew at the next poll of the disk."""
        self.screen.watcher.listing = None

    # The form and the tabs.

    async def open_form(self, field: str = "", line: int = 0) -> None:
        """Show the workspace's draft in a form, if there is a draft."""
        if self.workspace.draft:
            await self.screen.show_form(self.workspace.draft, field, line)

    async def close_form(self) -> None:
        """Go back to the open tab. A draft that has no edits is dropped, and any other is kept."""
        self.workspace.settle()
        if self.workspace.draft and not self.workspace.unsaved:
            self.workspace.end_draft()
        await self.screen.show_view()

    async def open_tab(self, view_type: type[View]) -> None:
        """Show the tab of this class of view, and close any form."""
        await self.screen.switch_view(view_type)
        await self.close_form()

    async def show_answer(self) -> None:
        """Go to what answers the typed path: the open form, or a tab that follows the path."""
        if self.screen.form:
            self.screen.focus_form()
        elif self.screen.view.FOLLOWS_PATH:
            await self.open_tab(type(self.screen.view))
        else:
            await self.open_tab(HOME_VIEW)

    async def reveal(self, source: Source, line: int = 0) -> None:
        """Select a source's row in a tab that lists it, and point the preview at a line.

        A call with no line, as after a save, does nothing unless the open tab has `FOLLOWS_SAVES`.
        """
        snapshot = self.workspace.snapshot()
        view_type = self._find_view_with_row(snapshot, source)
        if view_type is None:
            return
        if not line and not self.screen.view.FOLLOWS_SAVES:
            return
        await self.open_tab(view_type)
        self.screen.view.snapshot = snapshot  # A new view isn't bound to the screen's yet.
        self.screen.view.reveal(source, line)

    def _find_view_with_row(self, snapshot: Snapshot, source: Source) -> type[View] | None:
        """Find a tab that lists a source. The open tab is tried first."""
        for view_type in (type(self.screen.view), *VIEWS):
            if view_type.has_row_for(snapshot, source):
                return view_type
        return None

    async def show_folder(self, name: str) -> None:
        """Open the Files tab, and select one of the project's folders there."""
        await self.open_tab(FilesView)
        view = self.screen.view
        if isinstance(view, FilesView):
            view.snapshot = self.screen.snapshot  # A new view isn't bound to the screen's yet.
            view.reveal_folder(name)

    async def show_all_projects(self) -> None:
        from memtui.tui.views.projects import ProjectsView

        await self.open_tab(ProjectsView)

    def reveal_stored(self, memory: "StoredMemory", line: int) -> None:
        """Select any project's memory in the list of all projects, if that is open."""
        from memtui.tui.views.projects import ProjectsView

        if isinstance(self.screen.view, ProjectsView):
            self.screen.view.reveal_memory(memory, line)

    # The open tab's list.

    async def mark(self, sources: Sequence[Source]) -> None:
        """Mark these rows and no others, in the tab that lists the first of them."""
        if not sources:
            self.screen.view.rows.unmark()
            return
        await self.reveal(sources[0], line=1)  # With a line, it works from any tab.
        self.screen.view.rows.mark({source.id for source in sources})

    def toggle_mark(self, whole_group: bool) -> None:
        self.screen.view.rows.toggle_mark(whole_group)

    def sort_by_next_order(self) -> None:
        self.screen.view.sort_by_next_order()

    async def run_list_action(self, action: str) -> None:
        """Run one of the list's own Textual actions, such as "fold", unless a form hides it."""
        if not self.screen.form:
            await self.screen.view.rows.run_action(action)

    # The focus.

    def focus_other_pane(self) -> None:
        """Move the focus from the list to its preview, or else back to the list or the form.

        An empty list has no preview, and keeps the focus.
        """
        screen = self.screen
        if screen.form:
            screen.focus_form()
        elif screen.is_list_focused and screen.view.rows.groups:
            screen.set_focus(screen.view.preview)
        else:
            screen.set_focus(screen.view.rows)

    def toggle_zoom(self) -> None:
        """Let the pane in focus fill the body, or undo that."""
        self.screen.set_zoomed(not self.screen.is_zoomed)

    async def step_back(self) -> None:
        """Take one step back towards the plain list, as Esc does. The last step clears marks."""
        screen = self.screen
        if screen.form and screen.is_path_box_focused:
            screen.focus_form()
        elif screen.form:
            await self.close_form()
        elif screen.is_zoomed or not screen.is_list_focused:
            screen.set_zoomed(False)
            screen.set_focus(screen.view.rows)
        elif screen.view.PART_OF:
            await self.open_tab(screen.view.PART_OF)
        else:
            screen.view.rows.unmark()

    async def focus_path_box(self) -> None:
        """Put the focus in the path box, with its text selected.

        If the box isn't shown, go first to the home tab, and take along a selected rule.
        """
        path_box = self.screen.path_box
        if not path_box.display:
            source = self.screen.view.selection.source
            await self.open_tab(HOME_VIEW)
            if source and source.trigger:
                await self.reveal(source)
        self.screen.set_focus(path_box.field)
        path_box.field.select_all()
