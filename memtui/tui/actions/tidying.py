"""The action that tidies up: the memories one by one, then repeats and the index, as one change."""

from functools import partial
from typing import TYPE_CHECKING

from memtui.model import Refused, Source
from memtui.report import BLANK, Line, as_sentence, make_line
from memtui.store.workspace import Workspace
from memtui.text.display import first_line
from memtui.tui.actions.confirm import review_proposal
from memtui.tui.actions.memories import ask_where_to_promote
from memtui.tui.selection import Selection
from memtui.tui.ui import Cancelled, Ui

if TYPE_CHECKING:
    from memtui.checks.repeats import Passage
    from memtui.store.changes.tidying import Step, Tidying

MAX_QUOTED_LENGTH = 400
_FINISH = "ctrl+s"
_BACK = "left"
_KEEP_OPTIONS = {
    "first": make_line("Keep the first"),
    "second": make_line("Keep the second"),
    "both": make_line("Keep both"),
    "all": make_line("Keep these and all the rest"),
}


async def tidy_up(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Go through the memories, the doubtful ones first, and offer the decisions as one change.

    Exact repeats and expired entries go too unless the user keeps them, and the index is mended.
    """
    from memtui.store.changes.tidying import Tidying

    tidying = await ui.run_in_background(partial(Tidying, workspace.saved_project))
    await _Flow(workspace, ui, tidying).run()


class _Flow:
    """The dialogs of one tidying. No refusal and no Esc loses a decision without asking."""

    def __init__(self, workspace: Workspace, ui: Ui, tidying: "Tidying") -> None:
        self._workspace = workspace
        self._ui = ui
        self._tidying = tidying
        self._position = 0  # Among the memories.
        self._refusal = ""  # It is shown above the next memory.
        self._has_asked_about_repeats = False

    async def run(self) -> None:
        while await self._go_through_memories() and await self._ask_about_repeats():
            if await self._offer_change():
                return
            if not self._tidying.memories:
                if await self._may_leave():
                    return
                continue
            self._position = min(self._position, len(self._tidying.memories) - 1)

    # The memories.

    async def _go_through_memories(self) -> bool:
        """Ask about each memory from the present one on. Return False if the user leaves."""
        memories = self._tidying.memories
        while self._position < len(memories):
            memory = memories[self._position]
            key = await self._show_memory(memory)
            if key == _FINISH:
                break
            if key == _BACK:
                self._position = max(0, self._position - 1)
            elif not key:
                if await self._may_leave():
                    return False
            elif await self._decide(memory, key):
                self._position += 1
        return True

    async def _show_memory(self, memory: Source) -> str:
        """Show a memory with its evidence, and return the key that was pressed."""
        from memtui.report.tidying import describe_memory

        tidying = self._tidying
        doubts = tidying.doubts_about(memory)
        lines = describe_memory(tidying, memory)
        if self._refusal:
            refusal = make_line(as_sentence(self._refusal), "bad")
            lines = [refusal, make_line("Your other decisions stand."), BLANK, *lines]
            self._refusal = ""
        # Each key means what it does in the list.
        keys = {"enter": "keep", "d": "delete", "e": "edit", "P": "promote", _FINISH: "finish"}
        if self._position:
            keys[_BACK] = "back"
        if any(doubt.fix for doubt in doubts):
            keys["f"] = "fix"  # A narrow footer drops the last hint, and the card shows this one.
        return await self._ui.show_card(self._make_title(), lines, keys)

    def _make_title(self) -> str:
        title = f"Tidy: {self._position + 1:,} of {len(self._tidying.memories):,}"
        doubtful = self._tidying.doubtful_count
        if self._position < doubtful:
            return f"{title} · {doubtful:,} in doubt, which come first"
        if doubtful:
            return f"{title} · no more in doubt, so the oldest come first"
        return f"{title} · none in doubt, so the oldest come first"

    async def _decide(self, memory: Source, key: str) -> bool:
        """Take the step that a key asks for. Return False if it is refused or called off."""
        try:
            if key == "e":
                return await self._edit(memory)
            step = await self._choose_step(memory, key)
            if step:
                await self._take(step)
        except Refused as error:
            self._refusal = str(error)
            return False
        except Cancelled:
            return False
        return step is not None

    async def _choose_step(self, memory: Source, key: str) -> "Step | None":
        from memtui.store.changes.tidying import Step

        typed = self._tidying.typed_for(memory)
        if key == "d":
            return Step("delete", memory, typed)
        if key == "P":
            destination = await ask_where_to_promote(self._workspace, self._ui)
            return Step(destination, memory, typed) if destination else None
        if key == "f":
            fixes = [doubt.fix for doubt in self._tidying.doubts_about(memory) if doubt.fix]
            return await self._ui.run_in_background(partial(self._tidying.as_edit, memory, fixes))
        earlier = self._tidying.step_for(memory)
        if earlier and typed:  # To keep it is to keep it as it is shown.
            return earlier._replace(verb="edit")
        return Step("keep", memory)

    async def _edit(self, memory: Source) -> bool:
        """Let the user edit a memory until that is taken. Return False if the user goes back."""
        from memtui.store.changes.tidying import Step

        values = self._tidying.values_of(memory)
        intro: list[Line] = []
        while True:
            edited = await self._ui.edit_memory(f"Edit {memory.name}", values, intro)
            if edited is None:
                return False
            values = edited
            try:
                await self._take(Step("edit", memory, values))
            except Refused as error:  # What was typed stays in the dialog.
                intro = [make_line(as_sentence(str(error)), "bad")]
            else:
                return True

    async def _take(self, step: "Step") -> None:
        if step.verb != "keep":
            await self._ui.run_in_background(partial(self._tidying.check, step))
        self._tidying.decide(step)

    async def _may_leave(self) -> bool:
        """Whether the user means to leave. It asks only if that would lose a decision."""
        if not self._tidying.has_decisions:
            return True
        lines = [make_line("Nothing has been saved, so what you have decided is lost.")]
        return bool(await self._ui.confirm("Stop tidying?", lines, {"enter": "stop"}))

    # The instructions that nearly repeat each other.

    async def _ask_about_repeats(self) -> bool:
        """Ask, once, which of each two near copies to keep. Return False if the user leaves."""
        if self._has_asked_about_repeats:
            return True
        self._has_asked_about_repeats = True
        repeats = self._tidying.repeats
        for number, (first, second) in enumerate(repeats.questions(), start=1):
            title = f"These say nearly the same ({number} of {len(repeats.choices)})"
            answer = await self._ask_which_to_keep(title, self._quote(first) + self._quote(second))
            if not answer:
                return False
            if answer == "all":
                break
            if answer == "first":
                repeats.keep(first, instead_of=second)
            elif answer == "second":
                repeats.keep(second, instead_of=first)
        return True

    async def _ask_which_to_keep(self, title: str, quotes: list[Line]) -> str:
        """Ask about two near copies until the user answers. Return "" if the user leaves."""
        while True:
            answer = await self._ui.pick(title, _KEEP_OPTIONS, quotes)
            if answer:
                return answer
            if await self._may_leave():
                return ""

    def _quote(self, passage: "Passage") -> list[Line]:
        """Return a passage's place, and below it the start of its text."""
        from memtui.store.changes.compress import passage_text

        project = self._tidying.project
        place = project.analysis.full_label(passage.source.path, passage.line)
        quote = first_line(passage_text(project, passage), MAX_QUOTED_LENGTH)
        return [make_line(place, "dim"), make_line("  " + quote)]

    # The change.

    async def _offer_change(self) -> bool:
        """Show the one diff, and save it if the user agrees. Return whether the tidying is over."""
        project = self._workspace.saved_project
        try:
            proposal = await self._ui.run_in_background(
                lambda: self._tidying.propose(project.reread())
            )
            was_saved = await review_proposal(self._workspace, self._ui, proposal, verb="save")
        except Refused as error:
            if not self._tidying.memories:
                raise
            self._refusal = str(error)
            return False
        except Cancelled:
            return False
        return was_saved or not proposal.change.edits
