"""A form, built from the fields that the agent gives, with what its draft would become."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.reactive import var
from textual.widget import Widget
from textual.widgets import Input, Label, TextArea

from memtui.model import Field, Values
from memtui.report import Line, as_sentence, make_line, why
from memtui.report.matches import cached_matches, list_matched_files
from memtui.store.draft import Draft
from memtui.store.workspace import Snapshot
from memtui.text.tokens import estimate_tokens
from memtui.tui import render
from memtui.tui.messages import FieldsEdited
from memtui.tui.widgets.borders import set_pane_title
from memtui.tui.widgets.canvas import Canvas, Row
from memtui.tui.widgets.controls import FORM_CONTROLS, PatternCounts, Selector, TextBox
from memtui.tui.widgets.lines import Lines
from memtui.tui.widgets.text_field import TextField

_LineMaker = Callable[[int, int], list[Line]]  # It takes a width, and a number of rows.

_RULE_TYPE_LABELS = {
    "always": "Always",
    "match": "On match",
    "off": "Off",
    "request": "When the agent asks",
    "mention": "On @name",
}
_FLAG_LABELS = {"False": "no", "True": "yes"}


def _shown_value(field: Field, values: Values) -> str:
    """Return a field's value as its control holds it. A disabled rule's type shows as "off"."""
    if field.kind == "rule-type" and values.get("enabled") is False:
        return "off"
    return str(values[field.key])


def _label_choices(field: Field) -> dict[str, str]:
    """Return the label for each of a field's choices. A field with none is a yes or a no."""
    if not field.choices:
        return _FLAG_LABELS
    labels = {}
    for choice in field.choices:
        if field.kind == "rule-type" and choice in _RULE_TYPE_LABELS:
            labels[choice] = _RULE_TYPE_LABELS[choice]
        else:
            labels[choice] = choice or "none"
    return labels


class _MatchedFiles(Canvas):
    """The area below a form's patterns, which lists the files that they match."""

    _make_lines: _LineMaker | None = None

    def show(self, make_lines: _LineMaker) -> None:
        self._make_lines = make_lines
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        if not self._make_lines or not height:
            return []
        lines = self._make_lines(width, height - 1)  # One more row goes to the count of files.
        return [Row(line) for line in render.wrap_lines(lines, width)]


class FormPane(Vertical):
    """The pane that edits a draft: a status line, and a control for each of the draft's fields."""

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
    FormPane Label.count { width: auto; padding-left: 1; }
    FormPane Label.count.over { color: $error; }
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
        self._draft = draft
        self._fields = draft.form.fields
        self._status = Lines(id="status")
        self._matched_files = _MatchedFiles(id="form-matches")
        self._pattern_counts: PatternCounts | None = None
        self._counts: dict[Field, Label] = {}
        self._controls = {field.key: self._make_control(field) for field in self._fields}
        self.set_class(not draft.values.get("paths"), "no-patterns")  # The text gets the room.
        if draft.form.path:
            set_pane_title(self, draft.project.analysis.full_label(draft.form.path))
        else:
            set_pane_title(self, draft.form.title)

    def compose(self) -> ComposeResult:
        yield self._status
        for field in self._fields:
            control = self._controls[field.key]
            label = Label(field.label, markup=False)
            if field.kind == "body":
                yield control
            elif field.kind == "patterns" and isinstance(control, TextBox):
                self._pattern_counts = PatternCounts(control)
                yield Horizontal(label, control, self._pattern_counts, classes=field.kind)
                yield self._matched_files
            elif field.shows_count and field.limit:
                self._counts[field] = Label(classes="count")
                yield Horizontal(label, control, self._counts[field], classes=field.kind)
            else:
                yield Horizontal(label, control, classes=field.kind)

    @property
    def body_line(self) -> int:
        """The line of the body that the cursor is on, from 1. It is 0 in a form with no body."""
        body = self._controls.get("body")
        if not isinstance(body, TextBox):
            return 0
        row, _column = body.cursor_location
        return row + 1

    def _make_control(self, field: Field) -> Widget:
        """Make the widget that edits a field, filled with the draft's value."""
        on_edit = partial(self._post_edit, field)
        value = _shown_value(field, self._draft.values)
        if field.kind == "text":
            return TextField(field.key, on_edit, value, field.hint)
        if field.kind == "body":
            return TextBox(field.key, on_edit, value, field.hint, is_markdown=True)
        if field.kind == "patterns":
            box = TextBox(field.key, on_edit, value, field.hint, is_markdown=False)
            box.move_cursor(box.document.end)
            return box
        return Selector(field.key, on_edit, _label_choices(field), value)

    def _post_edit(self, field: Field, text: str) -> None:
        self.screen.post_message(FieldsEdited(self._to_draft_values(field, text)))

    def _to_draft_values(self, field: Field, text: str) -> Values:
        """Return the values to set in the draft, now that a field's control holds `text`."""
        if field.kind == "flag":
            return {field.key: text == "True"}
        can_turn_rule_off = field.kind == "rule-type" and "off" in field.choices
        if not can_turn_rule_off:
            return {field.key: text}
        if text == "off":
            # The user may have stepped through other types to reach Off. Those mustn't stick.
            original_type = self._draft.form.values[field.key]
            return {field.key: original_type, "enabled": False}
        return {field.key: text, "enabled": True}

    def go_to(self, key: str, line: int = 0) -> None:
        """Focus the field with this key, or else the last one. In an editor, go to `line` too."""
        last_field = self._fields[-1]
        control = self._controls.get(key) or self._controls[last_field.key]
        self.screen.set_focus(control)
        if line and isinstance(control, TextArea):
            control.move_cursor((line - 1, 0), center=True)

    def watch_snapshot(self, snapshot: Snapshot | None) -> None:
        """Bring the controls, the matched files and the status line up to date with the draft."""
        if not snapshot or snapshot.draft is not self._draft:
            return
        self._sync_controls()
        self._show_matches(snapshot)
        self._show_counts()
        self._show_status(snapshot)

    def _sync_controls(self) -> None:
        """Show the draft's values in the controls, since a change to one field can set others."""
        for field in self._fields:
            control = self._controls[field.key]
            if isinstance(control, Selector):
                control.set_value(_shown_value(field, self._draft.values))
            elif isinstance(control, TextField) and not control.has_focus:
                value = str(self._draft.values[field.key])
                if control.text != value:
                    control.fill(value)

    def _show_matches(self, snapshot: Snapshot) -> None:
        """Show how many files each of the drafted rule's patterns matches, and which ones."""
        if not self._pattern_counts:
            return
        if self._draft.values.get("paths"):
            self.remove_class("no-patterns")
        rule = snapshot.drafted
        if rule and rule.trigger and not rule.trigger.mention:
            self._pattern_counts.show(cached_matches(snapshot.analysis, rule.trigger).counts)
            self._matched_files.show(partial(list_matched_files, snapshot.analysis, rule.trigger))
        else:
            self._pattern_counts.show({})
            when = "the type is On match" if "mode" in self._draft.values else "it has patterns"
            hint = make_line(f"Matches show here while {when}.", "dim")
            self._matched_files.show(lambda width, rows: [hint])

    def _show_counts(self) -> None:
        """Show a field's length against its limit beside it, where no long verdict can hide it."""
        for field, label in self._counts.items():
            used = self._draft.form.length_of(field.key, self._draft.values)
            label.update(f"{used:,} of {field.limit:,}")
            label.set_class(used > field.limit, "over")

    def _show_status(self, snapshot: Snapshot) -> None:
        """Show why the draft can't be saved, or else when it would be sent, and then its facts."""
        line: Line = []
        if snapshot.draft_fault:
            line += make_line(as_sentence(snapshot.draft_fault), "warn")
        elif snapshot.drafted:
            line += why.verdict_headline(snapshot.conversation, snapshot.drafted)
        for fact in self._list_facts(snapshot):
            if line:
                line += make_line("  ·  ", "dim")
            line += fact
        self._status.show([line])

    def _list_facts(self, snapshot: Snapshot) -> list[Line]:
        """Return the draft's tokens, its use of any limits, and a warning if its file changed."""
        facts = []
        source = snapshot.drafted
        if source and source.text:
            facts.append(make_line(f"{estimate_tokens(source.text):,} tokens", "dim"))
        facts += self._describe_limits()
        if self._draft.is_outdated(snapshot.saved_project):
            facts.append(make_line("changed on disk meanwhile", "warn"))
        return facts

    def _describe_limits(self) -> list[Line]:
        """Give a field's length against its limit: for the body always, for others when over it."""
        lines = []
        for field in self._fields:
            if not field.limit or field.shows_count:
                continue
            used = self._draft.form.length_of(field.key, self._draft.values)
            text = f"{field.label.lower()} {used:,} of {field.limit:,} characters"
            if used > field.limit:
                lines.append(make_line(text, "bad"))
            elif field.kind == "body":
                lines.append(make_line(text, "dim"))
        return lines

    def action_step(self, direction: int) -> None:
        """Move the focus to the next field, or with -1 to the previous one."""
        if direction > 0:
            self.screen.focus_next(FORM_CONTROLS)
        else:
            self.screen.focus_previous(FORM_CONTROLS)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """Go on to the next field when Enter is pressed in a one-line field."""
        event.stop()
        self.action_step(1)
