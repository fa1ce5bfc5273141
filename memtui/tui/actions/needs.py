"""What actions need. Each check returns why an action can't run now, or "" if it can."""

from collections.abc import Callable

from memtui.store.workspace import Snapshot
from memtui.tui.actions.selected import find_fixable
from memtui.tui.selection import Selection
from memtui.tui.views.base import View

Need = Callable[[Snapshot, Selection], str]

_NO_PATH = "Type a path first (p)"
_NO_PROJECT = "Select a project first, among those that o lists"
_NO_ROW = "Select a file or a memory first"


# Of the agent.


def check_has_triggers(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the agent has files that wait for a path or a mention."""
    if snapshot.analysis.has_triggers:
        return ""
    return f"{snapshot.analysis.info.title} has no rules that wait for a path"


def check_has_path_box(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless something can be typed in the path box for this agent.

    That is a path, an @name, or a prompt by which the agent picks its memories (a question).
    """
    if snapshot.analysis.info.question_option:
        return ""
    return check_has_triggers(snapshot, selection)


def check_has_patterns(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the agent's rules can have patterns."""
    if snapshot.analysis.dialect:
        return ""
    return f"{snapshot.analysis.info.title} has no patterns"


def check_has_project_folders(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the agent keeps a folder of memory for each project."""
    if snapshot.analysis.project_folders():
        return ""
    return f"{snapshot.analysis.info.title} keeps no folder of memory for each project"


def check_is_in_other_project(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the user has opened another project than the first."""
    if snapshot.analysis.view.cwd != snapshot.first_folder:
        return ""
    return "This is the project that memtui was started in"


def check_has_skills(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless memtui knows how the agent loads skills."""
    if snapshot.analysis.info.skill_folders:
        return ""
    return f"memtui knows no skills of {snapshot.analysis.info.title}"


def check_lists_skills(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the load order has a skill."""
    if snapshot.analysis.skill_rows:
        return ""
    return f"{snapshot.analysis.info.title} has no skills here"


def check_has_index(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the agent keeps an index of its memories."""
    if snapshot.analysis.indexes:
        return ""
    return f"{snapshot.analysis.info.title} keeps no index here"


def check_has_switches(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the agent has a setting that is on or off."""
    if snapshot.analysis.plan.switches:
        return ""
    return f"{snapshot.analysis.info.title} has no switches"


def check_tab_is_offered(view: type[View], snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the header has this view's tab."""
    if view.is_offered(snapshot):
        return ""
    return f"{view.TITLE} needs two agents in use. Press a to set another beside this one"


# Of the path and the draft.


def check_path_is_typed(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the path box holds something, even if only spaces."""
    if snapshot.conversation.turns or snapshot.typed:
        return ""
    return _NO_PATH


def check_path_is_tested(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless a path is being tested. Spaces in the box are no path."""
    if snapshot.conversation.turns:
        return ""
    return _NO_PATH


def check_has_draft(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless there is a draft."""
    if snapshot.draft:
        return ""
    return "There is no draft"


def check_no_draft(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal while there is a draft."""
    if snapshot.draft:
        return "Save the draft (^s) or discard it (X) first"
    return ""


# Of the selection.


def check_source_is_selected(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless a file or a memory is marked, or else is under the cursor."""
    if selection.sources:
        return ""
    return _NO_ROW


def check_cursor_is_on_source(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the cursor is on a file or a memory, whatever is marked."""
    if selection.source:
        return ""
    return _NO_ROW


def check_memory_is_selected(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless one of the selected rows is a memory."""
    if selection.common_memory or any(source.is_memory for source in selection.sources):
        return ""
    if selection.survey:
        return "Select a memory that is repeated in several projects"
    return "Select a memory first"


def check_can_delete(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless a file, a memory or a project that is gone is selected."""
    memory = selection.stored_memory
    if memory and memory.source.is_memory:
        return ""
    if selection.project and not memory and not selection.project.exists:
        return ""
    if selection.survey:
        return "Select a project that is gone, or one memory of any project"
    return check_source_is_selected(snapshot, selection)


def check_can_open_project(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the row is of a project whose folder is known and is there."""
    if not selection.project:
        return _NO_PROJECT
    if not selection.project.can_be_opened:
        return "That project is gone, or its path isn't known"
    return ""


def check_can_adopt(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the cursor is on another project."""
    if not selection.project or selection.stored_memory:
        return _NO_PROJECT
    if selection.project.is_current:
        return "This is the memory of the open project"
    return ""


def check_rule_has_patterns(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the cursor is on a rule that has patterns."""
    source = selection.source
    if source and source.trigger and source.trigger.patterns:
        return ""
    return "Select a rule with patterns first"


def check_can_edit(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless there is a draft, or the cursor is on a problem, file or memory."""
    if snapshot.draft or selection.finding:
        return ""
    return check_cursor_is_on_source(snapshot, selection)


def check_can_fix(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the row has a suggested pattern, or a problem with a fix."""
    if selection.near_miss or find_fixable(snapshot, selection):
        return ""
    return "There is no ready fix for this, but e edits it"


def check_can_reorder(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the cursor's row has a line of its own, in a list or an index."""
    source = selection.source
    if source and source.kind == "entry":
        return ""
    if source and source.kind in ("memory", "index-line") and snapshot.analysis.indexes:
        return ""
    return "Select an entry, or a memory that an index lists"


def check_can_toggle(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal if a section is selected, or no selected file can be turned off."""
    if any(row.section for row in selection.rows):
        return "Only a whole rule can be turned off; M makes a rule of a section"
    if any(snapshot.analysis.can_disable(source) for source in selection.sources):
        return ""
    if any(source.is_skill and not source.text for source in selection.sources):
        return "No setting decides this: it isn't offered, for the cause that the preview gives"
    return f"{snapshot.analysis.info.title} has no way to disable this"


def check_can_wait_for_match(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless each selected row is a rule or a section that can get patterns."""
    if any(source.is_memory for source in selection.sources):
        return "A memory has to become a rule first, and P promotes it"
    if any(source.is_skill for source in selection.sources):
        return "A skill's text is sent only when it is used, and e edits the skill"
    if not snapshot.analysis.dialect:
        return f"{snapshot.analysis.info.title} has no rules that wait for matching files"
    for row in selection.rows:
        if row.source and not row.section and row.source.kind != "rule":
            return f"Open {row.source.path.name} with l, and choose a heading"
    return ""


def check_can_become_skill(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the cursor is on a rule or a section, and no row is marked."""
    source = selection.source
    if selection.marked or not source or source.is_skill or source.is_memory:
        return "Select one rule, or one heading of a file"
    if not selection.section and source.kind != "rule":
        return f"Open {source.path.name} with l, and choose a heading"
    return ""


def check_can_copy(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless a rule is selected, or a row for several agents' copies of one."""
    if selection.copies or any(source.kind == "rule" for source in selection.sources):
        return ""
    return "Only a rule can be copied. i has every agent read one AGENTS.md"


def check_can_mark(snapshot: Snapshot, selection: Selection) -> str:
    """Return a refusal unless the open tab's rows can be marked and sorted."""
    if selection.can_mark:
        return ""
    return "Rows can be marked and sorted under Rules and Memories"
