"""The one-line parts of the screen: tabs, the path's label, the verdict, the meter and the keys."""

from typing import TYPE_CHECKING

from memtui.formats.text import fit, width
from memtui.report import Line, costs, say
from memtui.tui.actions import ACTIONS
from memtui.tui.paint import wrapped
from memtui.tui.widgets import Bar, Lines

if TYPE_CHECKING:
    from memtui.tui.app import Memtui

TABS = {"Rules": "R", "Memories": "M", "Problems": "P", "Context": "C", "Compare": "D"}
Piece = tuple[Line, str]


def _length(pieces: list[Piece]) -> int:
    return sum(width(text) for line, _ in pieces for text, _ in line)


def _hint(key: str, label: str, action: str = "") -> Piece:
    return [(f" {key}", "head"), (f" {label} ", "")], action and f'app.do("{action}")'


class Bars:
    def __init__(self, app: "Memtui") -> None:
        self.app = app
        self.top, self.label, self.asking = Bar(id="top"), Bar(classes="lead"), Bar(classes="lead")
        self.verdict, self.panes = Lines(id="verdict"), Bar(id="pane-tabs")
        self.message = Lines(id="message")
        self.verdict.can_focus = self.message.can_focus = False
        self.meter, self.keys = Bar(), Bar(id="keys")

    def tell(self, line: Line) -> None:
        """It stays until the next key."""
        if line:
            self.message.styles.height = min(5, len(wrapped([line], self.app.size.width - 2)[0]))
        if line or self.message.display:
            self.message.show([line])
            self.message.display = bool(line)

    def update(self) -> None:
        app, workspace = self.app, self.app.workspace
        agent = workspace.analysis.agent
        self.top.show(*self._top())
        label = f" No path matters: {agent.title} sends the same for every file"
        if agent.asks:
            label = f" {agent.asks.capitalize()}{' (approximate)' * bool(agent.plan.caveat)}: "
        elif agent.dialect:
            before = (
                f" {len(workspace.touches)} so far, then"
                if workspace.touches
                else " Agent touches with"
            )
            label = f"{before} {workspace.tool}: "
        _lead(self.label, label, "tool")
        _lead(self.asking, " Find: " if app.asking == "find" else " Try a glob: ", "")
        meter = costs.meter_line(
            workspace.meter, agent.plan.limits, app.size.width - 2, not agent.dialect
        )
        self.meter.show(([(" ", ""), *meter], 'app.do("budget")'))
        self.keys.show(*self._keys())
        if app.narrow:
            self.verdict.show([app.panes.headline()])
            self.panes.show(
                *(
                    (say(f" {n} {name} ", "chosen" if n == app.pane else "dim"), f"app.pane({n})")
                    for n, name in app.panes.names().items()
                )
            )

    def _top(self) -> list[Piece]:
        app, analysis = self.app, self.app.workspace.analysis
        if app.size.width < 40 or app.size.height < 12:
            return [(say("Enlarge; q quits", "warn"), "")]
        choice = analysis.agent.choice()
        name = analysis.agent.title if app.narrow else analysis.agent.full_title
        name += (
            f" {fit(choice.current, 14).strip()}" if choice and choice.current not in name else ""
        )
        pieces: list[Piece] = [(say(f" {name} ▾ ", "bold"), 'app.do("choose_agent")')]
        for tab in TABS:
            text = f" {tab} "
            if tab == "Problems":
                serious = sum(found.severity != "info" for found in app.watcher.findings or ())
                text += "… " if app.watcher.findings is None else f"{serious} " if serious else ""
            pieces.append((say(text, "chosen" if tab == app.tab else ""), f"app.tab('{tab}')"))
        last: list[Piece] = []
        for switch in analysis.plan.switches[:1]:
            state = say("on ", "good") if switch.on else say("off ", "warn")
            decider = switch.variable or (switch.file.name if switch.file else "default")
            last = [([(f"{switch.label}: ", ""), *state], 'app.do("switches")')]
            if _length([*pieces, *last]) + len(decider) + 20 < app.size.width:
                last.append((say(f"({decider}) ", "dim"), 'app.do("switches")'))
        room = app.size.width - _length([*pieces, *last])
        if room > 14:
            view = analysis.view
            folder = (
                f"~/{view.cwd.relative_to(view.home)}"
                if view.home in view.cwd.parents
                else str(view.cwd)
            )
            folder = fit(folder, min(width(folder), room - 11), keep_end=True)
            pieces.insert(0, ([(" memtui ", "head"), (f"{folder} ", "dim")], ""))
        return [*pieces, (say(" " * (app.size.width - _length([*pieces, *last]))), ""), *last]

    def _keys(self) -> list[Piece]:
        app, workspace = self.app, self.app.workspace
        if app.path_box.has_focus and workspace.analysis.agent.dialect:
            return [
                _hint("tab", "complete"),
                _hint("↑↓", "choose"),
                _hint("enter", "add to the conversation"),
                _hint("esc", "keep it and browse", "back"),
            ]
        if app.path_box.has_focus or app.prompt.has_focus:
            return [
                _hint("↑↓", "choose"),
                _hint("enter", "keep it and browse"),
                _hint("esc", "back", "back"),
            ]
        if app.form and app.form.has_focus_within:
            return [
                _hint("^s", "save", "save"),
                _hint("tab", "next field"),
                _hint("^o", "$EDITOR", "edit_outside"),
                _hint("esc", "keep the draft and browse", "back"),
            ]
        names = [
            name for name, a in ACTIONS.items() if TABS[app.tab] in a.tabs and not a.blocked(app)
        ]
        pieces: list[Piece] = []
        if workspace.unsaved:
            pieces = [(say(" Unsaved draft ", "warn"), ""), _hint("e", "resume", "edit")]
            names = ["save", "discard", *(name for name in names if name != "edit")]
        elif workspace.conversation.turns:
            names.insert(2, "clear")
        if workspace.meter.total > workspace.meter.budget:
            names.insert(1, "budget")
        if "fix" in names:
            names.insert(1, "fix")
        names = list(dict.fromkeys(names))
        hints = [_hint(ACTIONS[name].shown_key, ACTIONS[name].label, name) for name in names]
        if not workspace.unsaved:
            hints.insert(1, _hint("←→", "tabs", "next_tab(1)"))
        progress: list[Piece] = (
            [(say(" listing files… ", "dim"), "")] if not workspace.saved.files else []
        )
        while len(hints) > 2 and _length(pieces + hints + progress) > app.size.width:
            del hints[-3 if "undo" in hints[-2][1] else -2]
        return pieces + hints + progress


def _lead(bar: Bar, text: str, action: str) -> None:
    if not bar.pieces or bar.pieces[0][0] != say(text, "head"):
        bar.styles.width = len(text)
        bar.show((say(text, "head"), action and f'app.do("{action}")'))
