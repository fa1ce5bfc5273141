"""Why an action can't run now. Each gives an empty string if it can."""

from collections.abc import Callable

from memtui.store.workspace import Snapshot
from memtui.tui.actions import edits
from memtui.tui.messages import Selection
from memtui.tui.views.base import View

Need = Callable[[Snapshot, Selection], str]


def touches(snapshot: Snapshot, selection: Selection) -> str:
    analysis = snapshot.analysis
    return (
        "" if analysis.has_triggers else f"{analysis.info.title} has no rules that wait for a path"
    )


def patterns(snapshot: Snapshot, selection: Selection) -> str:
    return "" if snapshot.analysis.dialect else f"{snapshot.analysis.info.title} has no patterns"


def box(snapshot: Snapshot, selection: Selection) -> str:
    return "" if snapshot.analysis.info.question else touches(snapshot, selection)


def path(snapshot: Snapshot, selection: Selection) -> str:
    return "" if snapshot.conversation.turns or snapshot.typed else "Type a path first (p)"


def tested_path(snapshot: Snapshot, selection: Selection) -> str:
    """Spaces in the box are something to clear, but no path."""
    return "" if snapshot.conversation.turns else "Type a path first (p)"


def row(snapshot: Snapshot, selection: Selection) -> str:
    return "" if selection.sources else "Select a file or a memory first"


def cursors_row(snapshot: Snapshot, selection: Selection) -> str:
    """For an action that pays no heed to marks."""
    return row(snapshot, selection._replace(marked=()))


def editable(snapshot: Snapshot, selection: Selection) -> str:
    return "" if snapshot.draft or selection.finding else cursors_row(snapshot, selection)


def ordered(snapshot: Snapshot, selection: Selection) -> str:
    kind = selection.source and selection.source.kind
    has_line = kind == "entry" or (kind in ("memory", "index-line") and snapshot.analysis.indexes)
    return "" if has_line else "Select an entry, or a memory that an index lists"


def no_draft(snapshot: Snapshot, selection: Selection) -> str:
    return "Save the draft (^s) or discard it (X) first" if snapshot.draft else ""


def draft(snapshot: Snapshot, selection: Selection) -> str:
    return "" if snapshot.draft else "There is no draft"


def switchable(snapshot: Snapshot, selection: Selection) -> str:
    if any(row.section for row in selection.each):
        return "Only a whole rule can be turned off; M makes a rule of a section"
    can = any(snapshot.analysis.can_disable(source) for source in selection.sources)
    return "" if can else f"{snapshot.analysis.info.title} has no way to disable this"


def index(snapshot: Snapshot, selection: Selection) -> str:
    return (
        "" if snapshot.analysis.indexes else f"{snapshot.analysis.info.title} keeps no index here"
    )


def switches(snapshot: Snapshot, selection: Selection) -> str:
    analysis = snapshot.analysis
    return "" if analysis.plan.switches else f"{analysis.info.title} has no switches"


def fix(snapshot: Snapshot, selection: Selection) -> str:
    can = selection.near_miss or edits.fixable(snapshot, selection)
    return "" if can else "There is no ready fix for this, but e edits it"


def movable(snapshot: Snapshot, selection: Selection) -> str:
    if any(source.is_memory for source in selection.sources):
        return "A memory has to become a rule first, and P promotes it"
    if not snapshot.analysis.dialect:
        return f"{snapshot.analysis.info.title} has no rules that wait for matching files"
    whole = (row.source for row in selection.each if row.source and not row.section)
    other = next((source for source in whole if source.kind != "rule"), None)
    return f"Open {other.path.name} with l, and choose a heading" if other else ""


def copyable(snapshot: Snapshot, selection: Selection) -> str:
    if selection.copies or any(source.kind == "rule" for source in selection.sources):
        return ""
    return "Only a rule can be copied. i has every agent read one AGENTS.md"


def memory(snapshot: Snapshot, selection: Selection) -> str:
    is_memory = any(source.is_memory for source in selection.sources)
    return "" if is_memory else "Select a memory first"


def memories(snapshot: Snapshot, selection: Selection) -> str:
    analysis = snapshot.analysis
    return "" if analysis.has_memory else f"{analysis.info.title} has no memories here"


def rule_with_patterns(snapshot: Snapshot, selection: Selection) -> str:
    trigger = selection.source and selection.source.trigger
    return "" if trigger and trigger.patterns else "Select a rule with patterns first"


def markable(snapshot: Snapshot, selection: Selection) -> str:
    return "" if selection.can_mark else "Rows can be marked and sorted under Rules and Memories"


def tab(view: type[View], snapshot: Snapshot, selection: Selection) -> str:
    if view.is_offered(snapshot):
        return ""
    return f"{view.TITLE} needs two agents in use. Press a to set another beside this one"
