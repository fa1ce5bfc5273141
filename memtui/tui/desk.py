"""The open form, and the draft behind it."""

from typing import TYPE_CHECKING

from textual.timer import Timer

from memtui.model import Refused, Target
from memtui.tui.widgets import entitle

if TYPE_CHECKING:
    from memtui.tui.app import Memtui
    from memtui.tui.form import FormPane

PAUSE_SECONDS = 0.3
KEEP_EVERY = 40  # Keys, for someone who never pauses.


class Desk:
    def __init__(self, app: "Memtui") -> None:
        self.app, self.workspace = app, app.workspace
        self.form: FormPane | None = None
        self._pause: Timer | None = None
        self.field = "body"  # Where the user last was.
        self._keys = 0

    async def open(self, target: Target | None, field: str = "", line: int = 0) -> None:
        """With no target, the form of the draft that is there."""
        from memtui.tui.form import FormPane

        draft = self.workspace.begin(target) if target else self.workspace.draft
        if not draft:
            return
        if self.form:
            await self.form.remove()
        form = FormPane(draft.form.fields, draft.values, self._edited)
        entitle(form, f"1 {draft.form.title}")
        await self.app.body.mount(form, before=0)
        self.form, self.app.pane = form, 1
        self.app.redraw()
        form.go_to(field or self.field, line)

    async def close(self, discard: bool = False) -> None:
        form, self.form = self.form, None
        self.workspace.settle()
        if discard or not self.workspace.unsaved:
            self.workspace.end_draft()
        if form:
            await form.remove()
        self.app.action_pane(1, rows=True)

    def _edited(self, key: str, value: str | bool) -> None:
        draft = self.workspace.draft
        if not draft or draft.values[key] == value:
            return
        self.workspace.edit({key: value})
        self.app.redraw()
        self._keys += 1
        if self._pause and self._keys % KEEP_EVERY:
            self._pause.stop()
        self._pause = self.app.set_timer(PAUSE_SECONDS, self._paused)

    def _paused(self) -> None:
        self.keep()
        self.workspace.settle()
        self.app.redraw()

    def keep(self) -> None:
        draft = self.workspace.draft
        try:
            if draft:
                draft.keep()
        except Refused as error:
            self.app.tell(str(error), refusal=True)
