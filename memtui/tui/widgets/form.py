"""A form, built from the fields that the agent gives, with what its draft would become."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.reactive import var
from textual.widget import Widget
from textual.widgets import Input, Label, TextArea

from memtui.analysis import Analysis
from memtui.model import Field, Trigger, Values
from memtui.report import Line, say, sentence, why
from memtui.report.matches import cached_matches, matched_files
from memtui.store.draft import Draft
from memtui.store.workspace import Snapshot
from memtui.text.tokens import estimate
from memtui.tui import render
from memtui.tui.messages import FieldsEdited
from memtui.tui.widgets.canvas import Canvas, Row, entitle
from memtui.tui.widgets.controls import PatternCounts, Selector, TextBox
from memtui.tui.widgets.lines import Lines
from memtui.tui.widgets.text_field import TextField

_TYPES = {"always": "Always", "match": "On match", "off": "Off"}
_TYPES |= {"request": "When the agent asks", "mention": "On @name"}


def _choice(field: Field, values: Values) -> str:
    if field.kind == "rule-type" and values.get("enabled") is False:
        return "off"
    return str(values[field.key])


class _MatchedFiles(Canvas):
    _lines: Callable[[int, int], list[Line]] | None = None  # At a width, with so many rows.

    def show(self, lines: Callable[[int, int], list[Line]]) -> None:
        self._lines = lines
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        lines = self._lines(width, height - 1) if self._lines and height else []
        return [(line, "") for line in render.wrapped(lines, width)]


class FormPane(Vertical):
    SCOPED_CSS = False
    DEFAULT_CSS = """
    FormPane { padding: 0 1; }
    #status { height: 2; }
    FormPane Horizontal { height: 1; }
    FormPane Horizontal.patterns { height: 4; }
    #form-matches { height: 3; padding-left: 13; }
    PatternCounts { width: 14; height: 100%; }
    .tall FormPane Horizontal.patterns { height: 6; margin-top: 1; }
    .tall #form-matches { height: 4; }
    #body FormPane.no-patterns Horizontal.patterns, #body FormPane.no-patterns #form-matches {
        height: 1;
    }
    .tall FormPane > TextArea { margin-top: 1; }
    FormPane Label { width: 13; color: $foreground 60%; }
    FormPane Input, Selector, FormPane TextArea { width: 1fr; }
    FormPane Input, FormPane TextArea { background: $surface; }
    Selector:focus, FormPane Input:focus { background: $primary 16%; }
    FormPane Horizontal TextArea:focus { background: $primary 16%; }
    Selector:focus { text-style: underline; }
    FormPane TextArea { padding: 0; height: 1fr; scrollbar-size-vertical: 1; }
    FormPane TextArea { scrollbar-size-horizontal: 0; }
    FormPane TextArea { scrollbar-background: $surface; scrollbar-color: $foreground 35%; }
    FormPane TextArea > .text-area--gutter { color: $foreground 40%; }
    FormPane > TextArea { min-height: 3; }
    """
    BINDINGS = [Binding("tab,down", "step(1)"), Binding("shift+tab,up", "step(-1)")]
    snapshot: var[Snapshot | None] = var(None, always_update=True)

    def __init__(self, draft: Draft) -> None:
        super().__init__(classes="pane")
        self._draft, self._fields = draft, draft.form.fields
        self._status = Lines(id="status")
        self._matches = _MatchedFiles(id="form-matches")
        self._counts: PatternCounts | None = None
        self._controls = {field.key: self._control(field) for field in self._fields}
        self.set_class(not draft.values.get("paths"), "no-patterns")  # The text gets the room.
        path = draft.form.path
        entitle(self, draft.project.analysis.full_label(path) if path else draft.form.title)

    def compose(self) -> ComposeResult:
        yield self._status
        for field in self._fields:
            control = self._controls[field.key]
            label = Label(field.label, markup=False)
            if field.kind == "body":
                yield control
            elif field.kind == "patterns" and isinstance(control, TextBox):
                self._counts = PatternCounts(control)
                yield Horizontal(label, control, self._counts, classes=field.kind)
                yield self._matches
            else:
                yield Horizontal(label, control, classes=field.kind)

    @property
    def body_line(self) -> int:
        """The line of the text field that the cursor is on."""
        body = self._controls.get("body")
        return body.cursor_location[0] + 1 if isinstance(body, TextBox) else 0

    def _control(self, field: Field) -> Widget:
        edited, value = partial(self._edited, field), _choice(field, self._draft.values)
        if field.kind == "text":
            return TextField(field.key, edited, value, field.hint)
        if field.kind in ("patterns", "body"):
            box = TextBox(field.key, edited, value, field.hint, is_markdown=field.kind == "body")
            if field.kind == "patterns":
                box.move_cursor(box.document.end)
            return box
        names = _TYPES if field.kind == "rule-type" else {}
        labels = {choice: names.get(choice, choice or "none") for choice in field.choices}
        return Selector(field.key, edited, labels or {"False": "no", "True": "yes"}, value)

    def _edited(self, field: Field, text: str) -> None:
        values: Values = {field.key: text == "True" if field.kind == "flag" else text}
        if field.kind == "rule-type" and "off" in field.choices:
            # Off keeps the rule's other keys as they were, whatever was passed on the way to it.
            mode = self._draft.form.values[field.key] if text == "off" else text
            values = {field.key: mode, "enabled": text != "off"}
        self.screen.post_message(FieldsEdited(values))

    def go_to(self, key: str, line: int = 0) -> None:
        control = self._controls.get(key) or self._controls[self._fields[-1].key]
        self.screen.set_focus(control)
        if line and isinstance(control, TextArea):
            control.move_cursor((line - 1, 0), center=True)

    def watch_snapshot(self, snapshot: Snapshot | None) -> None:
        if not snapshot or snapshot.draft is not self._draft:
            return
        for field in self._fields:
            if isinstance(control := self._controls[field.key], Selector):
                control.set_value(_choice(field, self._draft.values))
            elif isinstance(control, TextField) and not control.has_focus:
                value = str(self._draft.values[field.key])
                if control.text != value:
                    control.fill(value)  # Another field's change brought it.
        source = snapshot.drafted
        self._show_matches(snapshot.analysis, source.trigger if source else None)
        facts = [say(f"{estimate(source.text):,} tokens", "dim")] if source and source.text else []
        facts += self._counters()
        if self._draft.is_outdated(snapshot.saved):
            facts.append(say("changed on disk meanwhile", "warn"))
        verdict = why.headline(snapshot.conversation, source) if source else []
        if snapshot.draft_fault:
            verdict = say(sentence(snapshot.draft_fault), "warn")
        joined: Line = [part for fact in facts for part in (("  ·  ", "dim"), *fact)]
        self._status.show([verdict + joined if verdict else joined[1:]])

    def _show_matches(self, analysis: Analysis, trigger: Trigger | None) -> None:
        if not self._counts:
            return
        if self._draft.values.get("paths"):
            self.remove_class("no-patterns")
        if trigger and not trigger.mention:
            self._counts.show(cached_matches(analysis, trigger).counts)
            self._matches.show(partial(matched_files, analysis, trigger))
        else:
            self._counts.show({})
            hint = say("Matches show here while the type is On match.", "dim")
            self._matches.show(lambda width, rows: [hint])

    def _counters(self) -> list[Line]:
        """How near each field with a limit is to it."""
        lines = []
        for field in self._fields:
            used = len(str(self._draft.values[field.key]).strip())
            if field.limit and (field.kind == "body" or used > field.limit):
                text = f"{field.label.lower()} {used:,} of {field.limit:,} characters"
                lines.append(say(text, "bad" if used > field.limit else "dim"))
        return lines

    def action_step(self, direction: int) -> None:
        (self.screen.focus_next if direction > 0 else self.screen.focus_previous)("FormPane *")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_step(1)
