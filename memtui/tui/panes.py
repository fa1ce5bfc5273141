"""The four panes: a list, and for its selected row the why, the text and the matches."""

from typing import TYPE_CHECKING, Any

from textual.widget import Widget

from memtui.formats.text import plural
from memtui.model import Refused, Source, State, Verdict
from memtui.report import Line, rows, say, sentence, text, why
from memtui.report.rows import Row
from memtui.store.matches import as_trigger, matches
from memtui.tui.listing import NAMES, tab_rows
from memtui.tui.widgets import Lines, RowList, Tail, entitle

if TYPE_CHECKING:
    from memtui.checks.codes import Finding
    from memtui.store.compare import Comparison
    from memtui.tui.app import Memtui


def _display(widget: Widget, shown: bool) -> None:
    if widget.display != shown:
        widget.display = shown


def _key(key: str, effect: str) -> Line:
    return [(key, "head"), (f"  {effect}", "")]


class Panes:
    def __init__(self, app: "Memtui") -> None:
        self.app = app
        self.list = RowList(id="list", classes="pane")
        self.why, self.text, self.matches = (
            Lines(id=name, classes="pane") for name in ("why", "text", "matches")
        )
        self._text_of: object = None
        self._matches_of: object = None
        self._keys: dict[str, object] = {}  # The selected row of each tab.
        self._tab = ""
        self.match_count: int | None = None

    def names(self) -> dict[int, str]:
        """The panes that apply now, by number."""
        app = self.app
        if app.tab == "Context" and not app.form:
            return {3: "Context"}
        names = {1: "Form" if app.form else NAMES[app.tab], 2: "Why"}
        if app.tab != "Compare" or app.form:
            names[3] = "Text"
        if app.workspace.analysis.agent.dialect and (
            app.tab == "Rules" or (app.form and app.tab != "Memories")
        ):
            names[4] = "Matches"
        return names

    def widget(self, number: int) -> Widget:
        return (self.app.form or self.list, self.why, self.text, self.matches)[number - 1]

    # The selection.

    def _item(self, tab: str) -> Any:
        """What the selected row stands for, if this is the tab in view."""
        row = self.list.current if self.app.tab == self._tab == tab and not self.app.form else None
        return row and row.item

    @property
    def finding(self) -> "Finding | None":
        found: Finding | None = self._item("Problems")
        return found

    @property
    def compared(self) -> "Comparison | None":
        row: Comparison | None = self._item("Compare")
        return row

    @property
    def source(self) -> Source | None:
        if self.app.form:
            return self.app.workspace.drafted
        if self.compared:
            cell = self.compared.cells.get(self.app.workspace.project.name)
            return cell.source if cell else None
        return (
            self.finding.source if self.finding else self._item("Rules") or self._item("Memories")
        )

    def _problems(self) -> list["Finding"]:
        if self.finding:
            return [self.finding]
        source = None if self.app.workspace.unsaved else self.source
        return self.app.watcher.by_row.get(source.id, []) if source else []

    def suggested(self) -> Verdict | None:
        source = self.source if self.app.tab == "Rules" else None
        verdict = source and self.app.workspace.conversation.verdict(source)
        return verdict if verdict and verdict.patterns else None

    def fixable(self) -> "Finding | None":
        return next((found for found in self._problems() if found.fix), None)

    @property
    def _keys_act(self) -> bool:
        """Whether a letter would run its action, and not be typed."""
        return not (self.app.form or self.app.path_box.has_focus or self.app.workspace.unsaved)

    def headline(self) -> Line:
        source, conversation = self.source, self.app.workspace.conversation
        if self.finding:
            return say(sentence(self.finding.message))
        if self.compared:
            return say(self.compared.reason)
        if source:
            verdict = conversation.verdict(source)
            hint = "  f: apply" * bool(verdict.patterns and self._keys_act)
            more: Line = [(". ", ""), *why.suggestion(verdict), (hint, "bold")]
            return why.headline(conversation, source, verdict) + (
                more if verdict.suggestion else []
            )
        return next(iter(why.turns(conversation)[::-1]), [])

    # Drawing.

    def update_list(self) -> None:
        app = self.app
        if app.form or app.tab == "Context":
            return
        key = None
        if app.tab != self._tab:
            self._keys[self._tab] = self.list.current and self.list.current.key
            self._tab, key, self.list.cursor = app.tab, self._keys.get(app.tab) or "", 0
        listed: list[Row] = tab_rows(app)
        self.list.show(listed, key)
        entitle(self.list, "" if app.narrow else f"1 {NAMES[app.tab]}")

    def update_details(self) -> None:
        app, names = self.app, self.names()
        for number in (1, 2, 3, 4):
            _display(self.widget(number), number == app.pane if app.narrow else number in names)
        if app.form:
            _display(self.list, False)
        if 4 in names and (self.matches.display or app.form):
            self._update_matches()
        if self.why.display:
            entitle(self.why, "" if app.narrow else "2 Why")
            self.why.show(self._why())
        if self.text.display:
            self._update_text()
        if app.form:
            app.form.status.show(self._status())

    def _why(self) -> list[Line]:
        app, source, conversation = self.app, self.source, self.app.workspace.conversation
        if self.compared:
            return why.compared(app.workspace.project, self.compared)
        if found := self.finding:
            step = (
                _key("f", found.fix.title) if found.fix else _key("enter", "Edit it at this line")
            )
            lines = [say(f"{found.severity}: {found.code}", rows.ROLES[found.severity])]
            lines += [say(sentence(found.message)), step]
            return lines + why.evidence(
                conversation.analysis, found.reason._replace(path=found.path)
            )
        lines = why.explanation(conversation, source, "f: apply" * self._keys_act) if source else []
        problems = [p for p in self._problems() if source and p.code != source.reason.code]
        remarks = [say(f"line {p.line}: {p.message}", rows.ROLES[p.severity]) for p in problems[:6]]
        lines[-1:-1] = remarks or (why.notes(source) if source else [])
        if (found := self.fixable()) and found.fix and not self.suggested():
            lines.insert(-1, _key("f", found.fix.title))
        if source and source.trigger and not conversation.turns and not app.form:
            lines.insert(-1, _key("p", "Type a path to see if it triggers"))
        return lines + why.turns(conversation)

    def _update_text(self) -> None:
        app, source, conversation = self.app, self.source, self.app.workspace.conversation
        if app.tab == "Context" and not app.form:
            shown: object = [conversation.sent, [turn.touch for turn in conversation.turns]]
            if shown != self._text_of:
                entitle(self.text, "Context: what the model gets, in order")
                self.text.show(text.context(conversation, text.MAX_SHOWN))
            self._text_of = shown
            return
        line = 0
        if found := self.finding:
            source, line = app.workspace.analysis.file_of(found.path, source), found.line
        shown = source and (source.path, source.raw, source.kept, line)
        if shown == self._text_of:
            return
        if not (source and isinstance(self._text_of, tuple) and self._text_of[0] == source.path):
            self.text.rewind()
        self._text_of = shown
        lines = text.marked(source) if source else []
        marked = next(
            (at for at, row in enumerate(lines) if row[0][0].strip(" ×│") == str(line)), None
        )
        lost = " (lines with × aren't sent)" if any("×" in row[0][0] for row in lines) else ""
        entitle(self.text, f"3 {source.path.name}{lost}" if source else "3 Text")
        self.text.show(lines, marked=marked)

    def _update_matches(self) -> None:
        app, source, analysis = self.app, self.source, self.app.workspace.analysis
        glob = app.prompt.value.strip() if app.asking == "glob" else ""
        trigger = as_trigger(analysis, glob) if glob else source and source.trigger
        files = analysis.files
        if (wanted := (trigger, files, analysis.agent.name)) == self._matches_of:
            return
        self._matches_of, self.match_count = wanted, None
        if not (files and trigger):
            hint = "Only a conditional file has matches. Press g to try any glob."
            entitle(self.matches, "4 Matches")
            self.matches.show([say(hint if files else "Listing the project's files…", "dim")])
            return
        found = matches(analysis, trigger)
        lines: list[Line] = [
            [(f"{count:>6,}  ", "good" if count else "bad"), (pattern[:300], "accent")]
            for pattern, count in found.counts.items()
        ]
        lines += [say(sentence(found.hint), "warn")] if found.hint else []
        self.match_count = None if found.files is None else found.files.bit_count()
        count = "?" if self.match_count is None else f"{self.match_count:,}"
        entitle(self.matches, f"4 Matches: {count} of {plural(len(files.paths), 'file')}")
        self.matches.rewind()
        self.matches.show(lines, Tail(files.each(found.files or 0), self.match_count or 0))

    def _status(self) -> list[Line]:
        """What the draft in the form would become."""
        app, source = self.app, self.source
        draft = app.workspace.draft
        if not (draft and app.form):
            return []
        counters = app.form.counters(draft.values)
        if draft.is_outdated(app.workspace.saved):
            counters.append((" · changed on disk meanwhile", "warn"))
        if isinstance(draft.outcome, Refused):
            return [[(sentence(str(draft.outcome)), "warn"), *counters]]
        if not source:
            return [counters]
        word, role = rows.status(source._replace(state=State.WAITING) if source.trigger else source)
        line: Line = [("→ ", "dim"), (word, role or "bold")]
        if source.trigger and self.match_count is not None:
            line.append(
                (
                    f" · matches {plural(self.match_count, 'file')}",
                    "" if self.match_count else "bad",
                )
            )
        line.append(
            (
                f" · {rows.tokens(source).strip('()')} tokens"
                if source.text
                else f": {source.reason.text}",
                "",
            )
        )
        return [line + counters]
