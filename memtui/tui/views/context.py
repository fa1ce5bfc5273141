"""The text that the model gets, in order."""

from memtui.formats.text import plural
from memtui.formats.tokens import estimate
from memtui.model import Source
from memtui.report import Group, Line, rows, say, spread, text
from memtui.store.workspace import Snapshot
from memtui.tui.views.base import View
from memtui.tui.widgets.preview import TEXT, Details, Page


class ContextView(View):
    TITLE, KEY, HELP = "Context", "c", "Context: the text that the model gets"
    LIST_TITLE = "What the model gets, in order"
    FOOTER = ("p", "x", "e", "b", "C", "W", "+", "z", "a")

    def groups(self, snapshot: Snapshot) -> list[Group]:
        analysis, conversation = snapshot.analysis, snapshot.conversation
        largest = max((estimate(source.text) for source in conversation.sent), default=0)

        def draw(source: Source, width: int) -> Line:
            cost = estimate(source.text)
            bar: Line = [(" " + rows.cost_bar(cost, largest, 6), "start"), (f"{cost:>6,}", "dim")]
            return spread(say(" " + rows.LoadOrder.name(analysis, source)), bar, width)

        steps = {"At every start": analysis.at_start}
        for turn in conversation.turns:
            steps.setdefault(
                f"After {turn.touch.tool} {analysis.label(turn.touch.path)}", turn.injected
            )
        return [
            Group(title, sent, draw, summary=say(f"{rows.total_tokens(sent):,}", "start"))
            for title, sent in steps.items()
        ]

    def empty(self, snapshot: Snapshot) -> list[Line]:
        return [say(f"{snapshot.analysis.info.title} sends no memory here.")]

    def details(self, snapshot: Snapshot, item: Source) -> Details:
        caveat = snapshot.analysis.plan.caveat
        return Details(
            snapshot.analysis.label(item.path),
            lambda width: [say(f"This is {caveat}.", "warn")] if caveat else [],
            [Page(TEXT, "As it is sent", lambda: text.sent_text(item))],
            plural(estimate(item.text), "token"),
            identity=item.id,
        )
