"""The one table of actions. It feeds the keys, the footer, the menu and the docs."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple

from memtui.store.workspace import Snapshot, Workspace
from memtui.tui.actions import drafts, edits, marked, memories, needs, questions, splitting
from memtui.tui.actions.needs import Need, no_draft, row
from memtui.tui.messages import MenuItem, Selection, Ui
from memtui.tui.views.base import View
from memtui.tui.views.tabs import KEYS, VIEWS
from memtui.tui.widgets.bars import Hint

Run = Callable[[Workspace, Selection, Ui], Awaitable[None] | None]


class Action(NamedTuple):
    key: str  # Empty for a rare one, which only the menu has.
    label: str  # For the footer.
    help: str
    run: Run
    needs: tuple[Need, ...] = ()

    @property
    def item(self) -> MenuItem:
        return MenuItem(self.key, self.help)

    def blocked(self, snapshot: Snapshot, selection: Selection) -> str:
        """Why it can't run now, or an empty string."""
        for need in self.needs:
            if why := need(snapshot, selection):
                return why
        return ""


def _on_screen(call: Callable[[Ui], Awaitable[None] | None]) -> Run:
    return lambda workspace, selection, ui: call(ui)


def _in_list(action: str) -> Run:
    return _on_screen(lambda ui: ui.in_list(action))


def _tab(view: type[View]) -> Action:
    show = _on_screen(lambda ui: ui.show_tab(view.TITLE))
    return Action(KEYS[view], view.TITLE, view.HELP, show, (partial(needs.tab, view),))


def entering(path: str) -> Action:
    return Action("enter", "", "", partial(questions.enter_path, path=path))


async def show_menu(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """All that can be done now, with what concerns the row first."""
    snapshot = workspace.snapshot()
    actions: dict[MenuItem, Action] = {}
    groups: dict[str, list[MenuItem]] = {}
    for name, group in GROUPS.items():
        usable = [each for each in group if not each.blocked(snapshot, selection)]
        usable = [each for each in usable if each.run is not show_menu]
        if name == THIS_ROW and selection.marked:
            name = "The marked rows"
        groups[name] = [action.item for action in usable]
        actions |= {action.item: action for action in usable}
    if chosen := await ui.menu(groups):
        await perform(actions[chosen], workspace, selection, ui)


async def perform(action: Action, workspace: Workspace, selection: Selection, ui: Ui) -> None:
    if why := action.blocked(workspace.snapshot(), selection):
        ui.tell(why, refusal=True)
    elif waiting := action.run(workspace, selection, ui):
        await waiting


def footer(keys: Sequence[str], snapshot: Snapshot, selection: Selection) -> list[Hint]:
    """Those of a view's keys that can act now."""
    hints: list[Hint] = []
    if snapshot.unsaved:
        hints.append(("", "Unsaved draft"))
        keys = ["e", "ctrl+s", "X", *keys]
    if selection.marked:
        hints.append(("", f"{len(selection.marked):,} marked"))
        keys = ["space", "M", "P", "R", "y", "d", "V", "escape"]
    for key in dict.fromkeys([*keys, "?"]):
        if not ACTIONS[key].blocked(snapshot, selection):
            hints.append((key, ACTIONS[key].label))
    return hints


THIS_ROW = "This row"
# The most useful come first.
GROUPS: dict[str, list[Action]] = {
    THIS_ROW: [
        Action("f", "fix", "Take the suggested pattern, or fix the problem", edits.fix, (no_draft, needs.fix)),
        Action("e", "edit", "Edit in a form, or go back to the draft", drafts.edit, (needs.editable,)),
        Action("E", "$EDITOR", "Edit in $VISUAL or $EDITOR, at the line in question", drafts.edit_outside, (needs.editable,)),
        Action("ctrl+s", "save", "See the draft's diff, and save it", drafts.save, (needs.draft,)),
        Action("X", "discard", "Discard the draft", drafts.discard, (needs.draft,)),
        Action("space", "on/off", "Turn the rule on or off", marked.toggle, (no_draft, row, needs.switchable)),
        Action("M", "on match", "Send it only for matching files", splitting.make_rule, (no_draft, row, needs.movable)),
        Action("P", "promote", "Promote the memory to a rule or the main file", memories.promote, (no_draft, needs.memory)),
        Action("R", "rename", "Rename, or move to another scope", marked.move, (no_draft, row)),
        Action("y", "copy to", "Copy the rule to another agent", marked.copy_rules, (no_draft, needs.copyable)),
        Action("d", "delete", "Delete", marked.delete, (no_draft, row)),
        Action("K", "move up", "Move the entry or its index line up", partial(edits.move, places=-1), (no_draft, needs.ordered)),
        Action("J", "move down", "Move the entry or its index line down", partial(edits.move, places=1), (no_draft, needs.ordered)),
        Action("", "", "Move the entry or its index line to the top", partial(edits.move, places=-(10**6)), (no_draft, needs.ordered)),
        Action("V", "mark", "Mark the row, to act on many at once", _on_screen(lambda ui: ui.toggle_mark(False)), (needs.markable,)),
        Action("A", "mark group", "Mark every row of its group", _on_screen(lambda ui: ui.toggle_mark(True)), (needs.markable,)),
        Action("", "", "List all the files that it matches", questions.list_matches, (needs.rule_with_patterns,)),
        Action("", "", "Pin this verdict, so that `memtui check` fails if it changes", edits.pin, (no_draft, needs.cursors_row, needs.touches, needs.tested_path)),
        Action("", "", "Shorten the file with a model, through a command that you give", edits.rewrite, (no_draft, needs.cursors_row)),
        Action("", "", "Open its folder in the file manager", questions.open_folder, (needs.cursors_row,)),
    ],
    "The project": [
        Action("p", "test a path", "Test a path: which rules does it trigger?", _on_screen(lambda ui: ui.focus_path()), (needs.box,)),
        Action("x", "clear path", "Clear the path", lambda workspace, selection, ui: workspace.test_path(""), (needs.box, needs.path)),
        Action("/", "search", "Search rules and memories", questions.find),
        Action("n", "new", "New rule or memory", drafts.new, (no_draft,)),
        Action("z", "undo", "Undo the last change", edits.undo, (no_draft,)),
        Action("H", "history", "Past changes; undo any of them", edits.history, (no_draft,)),
        Action("a", "agent", "Switch agent, version or agent folder", questions.choose_agent, (no_draft,)),
        Action("s", "auto memory", "Switch auto memory and typed memory", edits.switches, (no_draft, needs.switches)),
        Action("w", "review", "Review the memories, newest first", memories.go_through, (no_draft, needs.memories)),
        Action("F", "fix all safe", "Fix all safe problems", edits.fix_all, (no_draft,)),
        Action("i", "start a file", "Start an instructions file, or share AGENTS.md", edits.start, (no_draft,)),
        Action("", "", "Try a glob on the project's files", questions.try_glob, (needs.patterns,)),
        Action("", "", "Choose the tool that touches the path", questions.choose_tool, (needs.touches,)),
        Action("", "", "Compress: remove repeats and expired entries, and mend the index", edits.compress, (no_draft,)),
        Action("", "", "Edit the memory index", drafts.open_index, (no_draft, needs.index)),
        Action("", "", "Rebuild the memory index", edits.reindex, (no_draft, needs.index)),
        Action("ctrl+r", "reload", "Read everything again", questions.reload),
    ],
    "Moving about": [
        *map(_tab, VIEWS),
        Action("l", "open", "Open the row, such as a file into its headings", _in_list("unfold")),
        Action("h", "fold", "Fold the row, or its group", _in_list("fold")),
        Action("]", "next group", "Go to the next group", _in_list("step_group(1)")),
        Action("[", "last group", "Go to the previous group", _in_list("step_group(-1)")),
        Action("g", "top", "Go to the top", _in_list("step(-1000000)")),
        Action("G", "end", "Go to the end", _in_list("step(1000000)")),
        Action("S", "sort", "Sort by order, cost, name or age", _on_screen(lambda ui: ui.next_order()), (needs.markable,)),
        Action("tab", "other pane", "Go to the other pane", _on_screen(lambda ui: ui.other_pane())),
        Action("+", "zoom", "Zoom the pane, or stop zooming", _on_screen(lambda ui: ui.zoom())),
        Action("escape", "back", "Step back; a form's draft is kept", _on_screen(lambda ui: ui.back())),
        Action("", "", "Change the theme", _on_screen(lambda ui: ui.choose_theme())),
        Action("?", "more", "Show the menu", show_menu),
        Action("q", "quit", "Quit", drafts.leave),
    ],
}  # fmt: skip
ACTIONS = {action.key: action for group in GROUPS.values() for action in group if action.key}
ALIASES = {
    "ctrl+o": "E",
    "ctrl+c": "q",
    "ctrl+q": "q",
    "shift+tab": "tab",
    "left": "h",
    "right": "l",
}
