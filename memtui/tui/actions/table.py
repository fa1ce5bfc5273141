"""The one table of actions. It feeds the keys, the footer, the menu and the docs."""

from collections.abc import Sequence
from functools import partial

from memtui.report.load_order import SKILLS_GROUP
from memtui.store.workspace import Snapshot, Workspace
from memtui.tui.actions import (
    browsing,
    configuring,
    drafts,
    fixing,
    history,
    marked,
    memories,
    needs,
    projects,
    searching,
    shortening,
    skills,
    splitting,
    tidying,
)
from memtui.tui.actions.action import Action, in_list, on_screen, perform
from memtui.tui.selection import Selection
from memtui.tui.ui import MenuItem, Ui
from memtui.tui.views.base import View
from memtui.tui.views.tabs import KEYS, VIEWS
from memtui.tui.widgets.bars import Hint

THIS_ROW = "This row"
_DRAFT_KEYS = ["e", "ctrl+s", "X"]
_MARKED_KEYS = ["space", "M", "P", "R", "y", "d", "V", "escape"]


def list_footer_hints(keys: Sequence[str], snapshot: Snapshot, selection: Selection) -> list[Hint]:
    """Return the footer's hints: those of a view's keys that can act now, and the menu's key.

    An unsaved draft puts its own keys first, and marked rows have theirs instead of the view's.
    """
    hints: list[Hint] = []  # Each is a key and its label. One with no key shows a state.
    if snapshot.unsaved:
        hints.append(("", "Unsaved draft"))
        keys = [*_DRAFT_KEYS, *keys]
    if selection.marked:
        hints.append(("", f"{len(selection.marked):,} marked"))
        keys = _MARKED_KEYS
    unique_keys = dict.fromkeys([*keys, "?"])
    for key in unique_keys:
        action = ACTIONS[key]
        if not action.why_blocked(snapshot, selection):
            hints.append((key, action.label))
    return hints


async def show_menu(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """List all that can be done now, with what concerns the row first, and run what is chosen."""
    snapshot = workspace.snapshot()
    actions_by_item: dict[MenuItem, Action] = {}
    menu: dict[str, list[MenuItem]] = {}
    for title, actions in GROUPS.items():
        if title == THIS_ROW and selection.marked:
            title = "The marked rows"
        menu[title] = []
        for action in actions:
            if action.run is show_menu or action.why_blocked(snapshot, selection):
                continue
            menu[title].append(action.menu_item)
            actions_by_item[action.menu_item] = action
    chosen = await ui.menu(menu)
    if chosen:
        await perform(actions_by_item[chosen], workspace, selection, ui)


async def search(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Search what is in view: all projects' memories, or else this project's files."""
    if selection.survey:
        await projects.search_all(workspace, selection, ui)
    else:
        await searching.search_memory_files(workspace, selection, ui)


def make_enter_path_action(path: str) -> Action:
    """Return the action for Enter in the path box, which tests this path and shows the answer."""
    return Action(key="enter", run=partial(browsing.enter_path, path=path))


def _make_tab_action(view: type[View]) -> Action:
    """Return the action that opens a view's tab."""
    return Action(
        key=KEYS[view],
        label=view.TITLE,
        help=view.HELP,
        run=on_screen(lambda ui: ui.open_tab(view)),
        needs=(partial(needs.check_tab_is_offered, view),),
    )


# In each group, the most useful come first.
_ROW_ACTIONS = [
    Action(
        key="f",
        label="fix",
        help="Take the suggested pattern, or fix the problem",
        run=fixing.fix_selected,
        needs=(needs.check_no_draft, needs.check_can_fix),
    ),
    Action(
        key="e",
        label="edit",
        help="Edit in a form, or go back to the draft",
        run=drafts.edit_in_form,
        needs=(needs.check_can_edit,),
    ),
    Action(
        key="E",
        label="$EDITOR",
        help="Edit in $VISUAL or $EDITOR, at the line in question",
        run=drafts.edit_in_editor,
        needs=(needs.check_can_edit,),
    ),
    Action(
        key="ctrl+s",
        label="save",
        help="See the draft's diff, and save it",
        run=drafts.save_draft,
        needs=(needs.check_has_draft,),
    ),
    Action(
        key="X",
        label="discard",
        help="Discard the draft",
        run=drafts.discard_draft,
        needs=(needs.check_has_draft,),
    ),
    Action(
        key="space",
        label="on/off",
        help="Turn the rule or skill on or off",
        run=marked.toggle_rules,
        needs=(needs.check_no_draft, needs.check_source_is_selected, needs.check_can_toggle),
    ),
    Action(
        key="M",
        label="on match",
        help="Send it only for matching files",
        run=splitting.send_only_on_match,
        needs=(
            needs.check_no_draft,
            needs.check_source_is_selected,
            needs.check_can_wait_for_match,
        ),
    ),
    Action(
        key="T",
        label="to skill",
        help="Make it a skill, which is sent only when the model asks for it",
        run=skills.make_skill_of_selected,
        needs=(needs.check_no_draft, needs.check_has_skills, needs.check_can_become_skill),
    ),
    Action(
        key="O",
        label="open",
        help="Open that project in place of this one",
        run=projects.open_project,
        needs=(needs.check_no_draft, needs.check_can_open_project),
    ),
    Action(
        key="b",
        label="adopt",
        help="Adopt: bring that project's memory into this one",
        run=projects.adopt_selected,
        needs=(needs.check_no_draft, needs.check_can_adopt),
    ),
    Action(
        key="P",
        label="promote",
        help="Promote the memory to a rule or the main file",
        run=memories.promote_selected,
        needs=(needs.check_no_draft, needs.check_memory_is_selected),
    ),
    Action(
        key="R",
        label="rename",
        help="Rename, or move to another scope",
        run=marked.rename_or_move,
        needs=(needs.check_no_draft, needs.check_source_is_selected),
    ),
    Action(
        key="y",
        label="copy to",
        help="Copy the rule to another agent",
        run=marked.copy_rules,
        needs=(needs.check_no_draft, needs.check_can_copy),
    ),
    Action(
        key="d",
        label="delete",
        help="Delete",
        run=marked.delete_selected,
        needs=(needs.check_no_draft, needs.check_can_delete),
    ),
    Action(
        key="K",
        label="move up",
        help="Move the entry or its index line up",
        run=partial(memories.move_entry, places=-1),
        needs=(needs.check_no_draft, needs.check_can_reorder),
    ),
    Action(
        key="J",
        label="move down",
        help="Move the entry or its index line down",
        run=partial(memories.move_entry, places=1),
        needs=(needs.check_no_draft, needs.check_can_reorder),
    ),
    Action(
        help="Move the entry or its index line to the top",
        run=partial(memories.move_entry, places=-1_000_000),
        needs=(needs.check_no_draft, needs.check_can_reorder),
    ),
    Action(
        key="V",
        label="mark",
        help="Mark the row, to act on many at once",
        run=on_screen(lambda ui: ui.toggle_mark(whole_group=False)),
        needs=(needs.check_can_mark,),
    ),
    Action(
        key="A",
        label="mark group",
        help="Mark every row of its group",
        run=on_screen(lambda ui: ui.toggle_mark(whole_group=True)),
        needs=(needs.check_can_mark,),
    ),
    Action(
        help="List all the files that it matches",
        run=searching.show_matched_files,
        needs=(needs.check_rule_has_patterns,),
    ),
    Action(
        help="Pin this verdict, so that `memtui check` fails if it changes",
        run=configuring.pin_verdict,
        needs=(
            needs.check_no_draft,
            needs.check_cursor_is_on_source,
            needs.check_has_triggers,
            needs.check_path_is_tested,
        ),
    ),
    Action(
        help="Shorten the file with a model, through a command that you give",
        run=shortening.shorten_with_model,
        needs=(needs.check_no_draft, needs.check_cursor_is_on_source),
    ),
    Action(
        help="Open its folder in the file manager",
        run=browsing.open_in_file_manager,
        needs=(needs.check_cursor_is_on_source,),
    ),
]

_PROJECT_ACTIONS = [
    Action(
        key="p",
        label="test a path",
        help="Test a path: which rules does it trigger?",
        run=on_screen(lambda ui: ui.focus_path_box()),
        needs=(needs.check_has_path_box,),
    ),
    Action(
        key="x",
        label="clear path",
        help="Clear the path",
        run=browsing.clear_path,
        needs=(needs.check_has_path_box, needs.check_path_is_typed),
    ),
    Action(
        key="/",
        label="search",
        help="Search rules, skills and memories",
        run=search,
    ),
    Action(
        key="n",
        label="new",
        help="New rule or memory, or among skills a new skill",
        run=drafts.start_rule_or_memory,
        needs=(needs.check_no_draft,),
    ),
    Action(
        key="N",
        label="new skill",
        help="New skill",
        run=skills.start_skill,
        needs=(needs.check_no_draft, needs.check_has_skills),
    ),
    Action(
        key="z",
        label="undo",
        help="Undo the last change",
        run=history.undo_last_change,
        needs=(needs.check_no_draft,),
    ),
    Action(
        key="H",
        label="history",
        help="Past changes; undo any of them",
        run=history.choose_change_to_undo,
        needs=(needs.check_no_draft,),
    ),
    Action(
        key="a",
        label="agent",
        help="Switch agent, version or agent folder",
        run=browsing.choose_agent,
        needs=(needs.check_no_draft,),
    ),
    Action(
        key="s",
        label="auto memory",
        help="Switch auto memory and typed memory",
        run=configuring.flip_switch,
        needs=(needs.check_no_draft, needs.check_has_switches),
    ),
    Action(
        key="w",
        label="tidy",
        help="Tidy: go through the memories, remove repeats, and mend the index",
        run=tidying.tidy_up,
        needs=(needs.check_no_draft,),
    ),
    Action(
        key="o",
        label="all projects",
        help="The memories of all projects",
        run=on_screen(lambda ui: ui.show_all_projects()),
        needs=(needs.check_no_draft, needs.check_has_project_folders),
    ),
    Action(
        help="Go back to the project that memtui was started in",
        run=projects.return_to_first_project,
        needs=(needs.check_no_draft, needs.check_is_in_other_project),
    ),
    Action(
        key="F",
        label="fix all safe",
        help="Fix all safe problems",
        run=fixing.fix_all_safe,
        needs=(needs.check_no_draft,),
    ),
    Action(
        key="i",
        label="start a file",
        help="Start an instructions file, or share AGENTS.md",
        run=configuring.start_file,
        needs=(needs.check_no_draft,),
    ),
    Action(
        help="Try a glob on the project's files",
        run=searching.try_glob,
        needs=(needs.check_has_patterns,),
    ),
    Action(
        help="Choose the tool that touches the path",
        run=browsing.choose_tool,
        needs=(needs.check_has_triggers,),
    ),
    Action(
        help="Edit the memory index",
        run=drafts.edit_index,
        needs=(needs.check_no_draft, needs.check_has_index),
    ),
    Action(key="ctrl+r", label="reload", help="Read everything again", run=browsing.reload_project),
]

_MOVING_ACTIONS = [
    *[_make_tab_action(view) for view in VIEWS],
    Action(
        key="l",
        label="unfold",
        help="Open the row, such as a file into its headings",
        run=in_list("unfold"),
    ),
    Action(key="h", label="fold", help="Fold the row, or its group", run=in_list("fold")),
    Action(
        key="c",
        label="fold skills",
        help="Fold the skills away, or show them again",
        run=in_list(f"toggle_group({SKILLS_GROUP!r})"),
        needs=(needs.check_lists_skills,),
    ),
    Action(key="]", label="next group", help="Go to the next group", run=in_list("step_group(1)")),
    Action(
        key="[",
        label="last group",
        help="Go to the previous group",
        run=in_list("step_group(-1)"),
    ),
    Action(key="g", label="top", help="Go to the top", run=in_list("step(-1000000)")),
    Action(key="G", label="end", help="Go to the end", run=in_list("step(1000000)")),
    Action(
        key="S",
        label="sort",
        help="Sort by order, cost, name or age",
        run=on_screen(lambda ui: ui.sort_by_next_order()),
        needs=(needs.check_can_mark,),
    ),
    Action(
        key="tab",
        label="other pane",
        help="Go to the other pane",
        run=on_screen(lambda ui: ui.focus_other_pane()),
    ),
    Action(
        key="+",
        label="zoom",
        help="Zoom the pane, or stop zooming",
        run=on_screen(lambda ui: ui.toggle_zoom()),
    ),
    Action(
        key="escape",
        label="back",
        help="Step back; a form's draft is kept",
        run=on_screen(lambda ui: ui.step_back()),
    ),
    Action(help="Change the theme", run=on_screen(lambda ui: ui.choose_theme())),
    Action(key="?", label="more", help="Show the menu", run=show_menu),
    Action(key="q", label="quit", help="Quit", run=drafts.quit_app),
]

GROUPS: dict[str, list[Action]] = {
    THIS_ROW: _ROW_ACTIONS,
    "The project": _PROJECT_ACTIONS,
    "Moving about": _MOVING_ACTIONS,
}
_ALL_ACTIONS = _ROW_ACTIONS + _PROJECT_ACTIONS + _MOVING_ACTIONS
ACTIONS = {action.key: action for action in _ALL_ACTIONS if action.key}
# Other keys for the same actions.
ALIASES = {
    "ctrl+o": "E",
    "ctrl+c": "q",
    "ctrl+q": "q",
    "shift+tab": "tab",
    "left": "h",
    "right": "l",
}
