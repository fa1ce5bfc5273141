"""The one table of actions. It feeds the keys, the footer, the help, the palette and the docs."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from memtui.model import Source

if TYPE_CHECKING:
    from memtui.tui.app import Memtui

Need = Callable[["Memtui"], str]  # Why an action can't run now; empty if it can.


class Action(NamedTuple):
    key: str
    name: str  # An `action_` method of the app, or else a function of `flows`.
    label: str  # For the footer.
    help: str
    needs: tuple[Need, ...] = ()
    tabs: str = ""  # The first letters of the tabs whose footer shows it.

    def blocked(self, app: "Memtui") -> str:
        return next((why for need in self.needs if (why := need(app))), "")

    @property
    def shown_key(self) -> str:
        return self.key.replace("ctrl+", "^").replace("escape", "esc")


def _patterns(app: "Memtui") -> str:
    agent = app.workspace.analysis.agent
    return "" if agent.dialect else f"{agent.title} has no rules that wait for a path"


def _box(app: "Memtui") -> str:
    return "" if app.workspace.analysis.agent.asks else _patterns(app)


def _row(app: "Memtui") -> str:
    return "" if app.source else "Select a file or a memory first"


def _memory(app: "Memtui") -> str:
    kind, agent = app.source and app.source.kind, app.workspace.analysis.agent
    ordered = kind == "entry" or (kind in ("memory", "index-line") and agent.shelves())
    return "" if ordered else "Select an entry, or a memory that an index lists"


def _settled(app: "Memtui") -> str:
    return (
        "Save the draft (^s) or discard it (X) first" if app.workspace.unsaved or app.form else ""
    )


def _draft(app: "Memtui") -> str:
    return "" if app.workspace.draft else "There is no draft"


def _switchable(app: "Memtui") -> str:
    agent, source = app.workspace.analysis.agent, app.source
    if isinstance(source, Source) and "enabled" in agent.rule_keys(source):
        return ""
    return f"{agent.title} has no way to disable this"


def _index(app: "Memtui") -> str:
    agent = app.workspace.analysis.agent
    return "" if agent.shelves() else f"{agent.title} keeps no index here"


def _switches(app: "Memtui") -> str:
    analysis = app.workspace.analysis
    return "" if analysis.plan.switches else f"{analysis.agent.title} has no switches"


def _touched(app: "Memtui") -> str:
    return "" if app.workspace.conversation.turns else "Type a path first (p)"


def _fixable(app: "Memtui") -> str:
    return "" if app.panes.suggested() or app.panes.fixable() else "There is no ready fix for this"


GROUPS: dict[str, list[Action]] = {
    "Move": [
        Action("?", "help", "help", "Show the keys", tabs="RMPCD"),
        Action("r", "tab('Rules')", "rules", "Rules: the load order"),
        Action("m", "tab('Memories')", "memories", "Memories"),
        Action("!", "tab('Problems')", "problems", "Problems"),
        Action("c", "tab('Context')", "context", "Context: the text that the model gets"),
        Action("v", "tab('Compare')", "compare", "Compare the agents in use"),
        Action("right", "next_tab(1)", "next tab", "Next tab"),
        Action("left", "next_tab(-1)", "previous tab", "Previous tab"),
        Action("tab", "next_pane(1)", "next pane", "Next pane; 1 to 4 go straight to one"),
        Action("escape", "back", "back", "Step back; a form's draft is kept"),
    ],
    "Ask": [
        Action(
            "p", "path", "path", "Type a path that the agent touches, or a question", (_box,), "RCD"
        ),
        Action("t", "tool", "tool", "Change the tool that touches it", (_patterns,)),
        Action("x", "clear", "clear", "Clear the path and the conversation", (_box,)),
        Action("/", "prompt('find')", "find", "Find by name or content", tabs="RM"),
        Action("g", "prompt('glob')", "glob", "Try a glob on the project's files", (_patterns,)),
        Action("b", "budget", "budget", "Tokens by file, and the agent's limits", tabs="RC"),
        Action(
            "a",
            "choose_agent",
            "agent",
            "Switch agent, version or agent folder",
            (_settled,),
            "RMPCD",
        ),
    ],
    "Edit": [
        Action(
            "f",
            "fix",
            "fix",
            "Take the suggested pattern, or fix the problem",
            (_settled, _fixable),
            "RMP",
        ),
        Action("e", "edit", "edit", "Edit in a form, or go back to the draft", tabs="RMPD"),
        Action("E", "edit_outside", "$EDITOR", "Edit in $VISUAL or $EDITOR; ^o within a form"),
        Action("n", "new", "new", "New rule or memory", (_settled,), "RM"),
        Action(
            "space",
            "toggle",
            "on/off",
            "Enable or disable the rule",
            (_settled, _row, _switchable),
            "R",
        ),
        Action("R", "rename", "rename", "Rename, or move to another scope", (_settled, _row)),
        Action("d", "delete", "delete", "Delete", (_settled, _row), "M"),
        Action("ctrl+s", "save", "save", "See the draft's diff, and save it", (_draft,)),
        Action("X", "discard", "discard", "Discard the draft", (_draft,)),
        Action("z", "undo", "undo", "Undo the last change", (_settled,), "RMP"),
        Action("H", "history", "history", "Past changes; undo any of them", (_settled,)),
    ],
    "Memories": [
        Action(
            "K", "move(-1)", "up", "Move the entry or its index line up", (_settled, _memory), "M"
        ),
        Action("J", "move(1)", "down", "Move it down", (_settled, _memory)),
        Action("T", "move(-1000000)", "top", "Move it to the top", (_settled, _memory)),
        Action("I", "open_index", "index", "Open the index", (_settled, _index), "M"),
        Action("U", "reindex", "rebuild", "Rebuild the index", (_settled, _index)),
        Action("o", "open_folder", "folder", "Open the folder in the file manager"),
        Action(
            "s",
            "switches",
            "switches",
            "Switch auto memory and typed memory",
            (_settled, _switches),
            "M",
        ),
    ],
    "Project": [
        Action(
            "F",
            "fix_all",
            "fix plain ones",
            "Apply every fix whose intent is plain",
            (_settled,),
            "P",
        ),
        Action(
            "P",
            "pin",
            "pin",
            "Pin this verdict as an expectation",
            (_settled, _row, _patterns, _touched),
        ),
        Action(
            "C",
            "compress",
            "compress",
            "Remove repeats, expired entries and index drift",
            (_settled,),
            "C",
        ),
        Action(
            "W", "rewrite", "rewrite", "Have your model command shorten the file", (_settled, _row)
        ),
        Action("i", "init", "init", "Write a first instructions file", (_settled,)),
        Action("ctrl+r", "reload", "reload", "Read everything again"),
        Action("ctrl+t", "change_theme", "theme", "Change the theme"),
        Action("ctrl+p", "command_palette", "palette", "Search these actions"),
        Action("q", "quit", "quit", "Quit", tabs="RMPCD"),
    ],
}
ACTIONS = {action.name: action for group in GROUPS.values() for action in group}
