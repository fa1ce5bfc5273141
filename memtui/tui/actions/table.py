"""The one table of actions. It feeds the keys, the footer, the help, the palette and the docs."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from memtui.formats.text import fit
from memtui.report import Group, Line, Part, say, spread
from memtui.store.workspace import Snapshot, Workspace
from memtui.tui.actions import drafts, edits, marked, memories, needs, questions, splitting
from memtui.tui.actions.needs import Need, no_draft, row
from memtui.tui.messages import Selection, Ui
from memtui.tui.views.tabs import VIEWS
from memtui.tui.widgets.bars import Hint, shown_key

Run = Callable[[Workspace, Selection, Ui], Awaitable[None] | None]


class Action(NamedTuple):
    key: str
    label: str  # For the footer, and for help in a narrow window.
    help: str
    run: Run
    needs: tuple[Need, ...] = ()
    label_on_memory: str = ""

    def label_for(self, selection: Selection) -> str:
        is_memory = selection.source and selection.source.is_memory
        return (is_memory and self.label_on_memory) or self.label

    def blocked(self, snapshot: Snapshot, selection: Selection) -> str:
        return next((why for need in self.needs if (why := need(snapshot, selection))), "")


def _on_screen(call: Callable[[Ui], Awaitable[None] | None]) -> Run:
    return lambda workspace, selection, ui: call(ui)


def _tab(title: str) -> Run:
    return _on_screen(lambda ui: ui.show_tab(title))


async def show_help(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """In columns, so that it is one screen."""
    is_wide = ui.columns >= 110
    count, cell = (2, 55) if is_wide else (4, 18)
    lines: list[Line] = []
    for name, actions in GROUPS.items():
        lines.append(say(name, "head"))
        for action in actions:
            key = f"{shown_key(action.key):>5} "
            lines.append([(key, "accent"), (action.help if is_wide else action.label, "")])
    height = -(-len(lines) // count)
    columns = (lines[start : start + height] for start in range(0, len(lines), height))
    table = [
        [part for line in each for part in spread(line or [], [], cell)]
        for each in zip_longest(*columns)
    ]
    moving = say("↑↓ or j k move, [ ] go by groups, enter edits. ^p explains each key.", "dim")
    signs = say("Tokens in (brackets) aren't sent yet, and a line with × never is.", "dim")
    await ui.confirm("Keys", [*table, moving, signs])


async def palette(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    snapshot = workspace.snapshot()
    actions = sorted(ACTIONS.values(), key=lambda action: bool(action.blocked(snapshot, selection)))

    def draw(action: Action, width: int) -> Line:
        why = action.blocked(snapshot, selection)
        key: Part = (fit(shown_key(action.key).rjust(6), 8), "head")
        return [key, (action.help, "dim" if why else ""), (f"  {why}", "cut")]

    def look(query: str) -> list[Group]:
        words = query.lower().split()
        return [Group("", [a for a in actions if all(w in a.help.lower() for w in words)], draw)]

    if chosen := await ui.find("Commands", "type to filter", look):
        await perform(chosen, workspace, selection, ui)


async def perform(action: Action, workspace: Workspace, selection: Selection, ui: Ui) -> None:
    if why := action.blocked(workspace.snapshot(), selection):
        ui.tell(why, refusal=True)
    elif waiting := action.run(workspace, selection, ui):
        await waiting


def footer(keys: Sequence[str], snapshot: Snapshot, selection: Selection) -> list[Hint]:
    """Those of a view's keys that can act now."""
    hints = [("", "Unsaved draft")] if snapshot.unsaved else []
    keys = ["e", "ctrl+s", "X", *keys] if snapshot.unsaved else keys
    if selection.marked:
        hints.append(("", f"{len(selection.marked):,} marked"))
        keys = ["space", "M", "R", "y", "d", "V", "escape"]
    elif snapshot.meter.total > snapshot.meter.budget:
        keys = [*keys[:4], "b", *keys[4:]]
    actions = (ACTIONS[key] for key in dict.fromkeys([*keys, "ctrl+p", "?"]))
    usable = (action for action in actions if not action.blocked(snapshot, selection))
    return hints + [(action.key, action.label_for(selection)) for action in usable]


# The most useful come first, here and in the palette.
GROUPS: dict[str, list[Action]] = {
    "Ask": [
        Action("p", "test a path", "Test a path: which rules does it trigger?", _on_screen(lambda ui: ui.focus_path()), (needs.box,)),
        Action("/", "search", "Search rules and memories", questions.find),
        Action("b", "tokens", "Tokens by file, and the agent's limits", questions.budget),
        Action("a", "agent", "Switch agent, version or agent folder", questions.choose_agent, (no_draft,)),
        Action("g", "try a glob", "Try a glob on the project's files", questions.try_glob, (needs.patterns,)),
        Action("t", "tool", "Change the tool that touches the path", lambda w, s, ui: w.next_tool(), (needs.touches,)),
        Action("x", "clear", "Clear the path and the conversation", lambda w, s, ui: w.clear_touches(), (needs.box, needs.path)),
    ],
    "Edit": [
        Action("f", "fix", "Take the suggested pattern, or fix the problem", edits.fix, (no_draft, needs.fix)),
        Action("e", "edit", "Edit in a form, or go back to the draft", drafts.edit, (needs.editable,)),
        Action("n", "new", "New rule or memory", drafts.new, (no_draft,)),
        Action("space", "on/off", "Turn the rule on or off", marked.toggle, (no_draft, row, needs.switchable)),
        Action("R", "rename", "Rename, or move to another scope", marked.move, (no_draft, row)),
        Action("d", "delete", "Delete", marked.delete, (no_draft, row)),
        Action("E", "$EDITOR", "Edit in $VISUAL or $EDITOR; ^o in a form", drafts.edit_outside, (needs.editable,)),
        Action("ctrl+s", "save", "See the draft's diff, and save it", drafts.save, (needs.draft,)),
        Action("X", "discard", "Discard the draft", drafts.discard, (needs.draft,)),
        Action("z", "undo", "Undo the last change", edits.undo, (no_draft,)),
        Action("H", "history", "Past changes; undo any of them", edits.history, (no_draft,)),
    ],
    "Many at once": [
        Action("V", "mark", "Mark the row; ^a in a search marks all", _on_screen(lambda ui: ui.toggle_mark(False))),
        Action("A", "mark group", "Mark every row of the group", _on_screen(lambda ui: ui.toggle_mark(True))),
        Action("S", "sort", "Sort by order, cost, name or age", _on_screen(lambda ui: ui.next_order())),
        Action("y", "copy to", "Copy the rule to another agent", marked.copy_rules, (no_draft, needs.copyable)),
        Action("M", "conditional", "Make it conditional, or promote the memory", splitting.make_rule, (no_draft, row, needs.movable), "promote"),
    ],
    "Memories": [
        Action("w", "review", "Review the memories, newest first", memories.go_through, (no_draft,)),
        Action("s", "auto memory", "Switch auto memory and typed memory", edits.switches, (no_draft, needs.switches)),
        Action("K", "move up", "Move the entry or its index line up", partial(edits.move, places=-1), (no_draft, needs.ordered)),
        Action("J", "move down", "Move the entry or its index line down", partial(edits.move, places=1), (no_draft, needs.ordered)),
        Action("T", "to the top", "Move the entry or its index line to the top", partial(edits.move, places=-(10**6)), (no_draft, needs.ordered)),
        Action("I", "index", "Open the index", drafts.open_index, (no_draft, needs.index)),
        Action("U", "reindex", "Rebuild the index", edits.reindex, (no_draft, needs.index)),
        Action("o", "folder", "Open the folder in the file manager", questions.open_folder),
    ],
    "Project": [
        Action("F", "fix all safe", "Fix all safe problems", edits.fix_all, (no_draft,)),
        Action("C", "compress", "Remove repeats, expired entries and index drift", edits.compress, (no_draft,)),
        Action("W", "rewrite", "Have your model command shorten the file", edits.rewrite, (no_draft, row)),
        Action("P", "pin verdict", "Pin this verdict as an expectation", edits.pin, (no_draft, row, needs.touches, needs.tested_path)),
        Action("i", "start a file", "Start an instructions file, or share AGENTS.md", edits.start, (no_draft,)),
        Action("ctrl+r", "reload", "Read everything again", questions.reload),
        Action("ctrl+t", "theme", "Change the theme", _on_screen(lambda ui: ui.choose_theme())),
    ],
    "Move": [
        *(Action(view.KEY, view.TITLE, view.HELP, _tab(view.TITLE)) for view in VIEWS),
        Action("right", "next tab", "Next tab", _on_screen(lambda ui: ui.step_tab(1))),
        Action("left", "prior tab", "Previous tab", _on_screen(lambda ui: ui.step_tab(-1))),
        Action("tab", "other pane", "The other pane; 2 to 5 open the preview's pages", _on_screen(lambda ui: ui.show_pane("tab"))),
        Action("+", "zoom", "Zoom the pane, or stop zooming", _on_screen(lambda ui: ui.zoom())),
        Action("escape", "back", "Step back; a form's draft is kept", _on_screen(lambda ui: ui.back())),
        Action("ctrl+p", "commands", "Search these commands", palette),
        Action("?", "help", "Show the keys", show_help),
        Action("q", "quit", "Quit", drafts.leave),
    ],
}  # fmt: skip
ACTIONS = {action.key: action for group in GROUPS.values() for action in group}
ALIASES = {"ctrl+o": "E", "ctrl+c": "q", "ctrl+q": "q", "shift+tab": "tab"}
ENTER_PATH = Action("enter", "add", "Add the path to the conversation", questions.enter_path)
