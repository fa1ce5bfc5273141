"""An outline of the text that the model gets, by file and heading, with what each part costs."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from memtui.analysis import Analysis
from memtui.formats.text import plural
from memtui.formats.tokens import estimate
from memtui.model import Source
from memtui.report import Group, Line, rows, say, spread, text
from memtui.store.workspace import Snapshot
from memtui.tui.messages import Selection
from memtui.tui.views.base import View
from memtui.tui.views.file_details import offer
from memtui.tui.widgets.preview import TEXT, Details, Page

if TYPE_CHECKING:
    from memtui.formats.sections import Section


class Item(NamedTuple):
    source: Source
    text: str  # What is sent of it.
    section: "Section | None" = None
    depth: int = 0

    @property
    def id(self) -> object:
        return self.source.id, self.section and self.section.line


def _items(analysis: Analysis, source: Source) -> Iterator[Item]:
    from memtui.store.outline import outline

    yield Item(source, source.text)
    found = outline(analysis, source.raw) if source.kind in ("main", "rule", "import") else ()
    # A title that spans the whole file would only repeat the file's own row.
    has_title = (
        bool(
            found
            and found[0].end == len(source.raw)
            and not source.raw[source.kept[0][0] : found[0].start].strip()
        )
        if source.kept
        else False
    )
    for section in found[has_title:]:
        spans = ((max(a, section.start), min(b, section.end)) for a, b in source.kept)
        if sent := "".join(source.raw[a:b] for a, b in spans):
            yield Item(source, sent, section, len(section.path) - has_title)


@lru_cache(maxsize=2)
def _at_start(analysis: Analysis) -> list[Item]:
    return [item for source in analysis.at_start for item in _items(analysis, source)]


class ContextView(View):
    TITLE, KEY, HELP = "Context", "c", "Context: what the model gets, and its cost"
    LIST_TITLE = "What the model gets, in order"
    MANAGES = SHOWS_PATHS = True
    FOOTER = ("M", "S", "V", "e", "space", "d", "b", "p", "x", "C", "W", "+", "z", "a")

    def groups(self, snapshot: Snapshot) -> list[Group]:
        analysis, conversation = snapshot.analysis, snapshot.conversation
        largest = max((estimate(source.text) for source in conversation.sent), default=0)

        def draw(item: Item, width: int) -> Line:
            cost, name = estimate(item.text), rows.LoadOrder.name(analysis, item.source)
            bar: Line = [(" " + rows.cost_bar(cost, largest, 6), "start"), (f"{cost:>6,}", "dim")]
            left = say(" " + name, "bold")
            if item.section and self.order == "order":
                left = say(" " + "  " * (item.depth + item.source.depth) + item.section.title)
            elif item.section:
                left = [(" " + item.section.title, ""), (f"  {name.lstrip(' └')}", "dim")]
            return spread(left, bar, width)

        def group(title: str, sent: list[Source], items: list[Item]) -> Group:
            return Group(title, items, draw, summary=say(f"{rows.total_tokens(sent):,}", "start"))

        groups = [group("At every start", analysis.at_start, _at_start(analysis))]
        for touch, _, _, sent in conversation.turns:
            items = [item for source in sent for item in _items(analysis, source)]
            groups.append(group(f"After {touch.tool} {analysis.label(touch.path)}", sent, items))
        return groups

    def rank(self, snapshot: Snapshot, item: Item) -> Any:
        name = item.section.title if item.section else item.source.name
        return super().rank(snapshot, item.source._replace(text=item.text, name=name))

    def mark_of(self, item: Item) -> object:
        return item.id, item.section.path if item.section else super().mark_of(item.source)

    def selected(self, item: Item | None) -> Selection:
        return Selection(item.source, section=item.section) if item else Selection()

    def empty(self, snapshot: Snapshot) -> list[Line]:
        return [say(f"{snapshot.analysis.info.title} sends no memory here.")]

    def details(self, snapshot: Snapshot, item: Item) -> Details:
        analysis, cost, section = snapshot.analysis, estimate(item.text), item.section
        share = f"{cost / max(1, snapshot.meter.total):.1%} of all that is sent"
        lines: list[Line] = [[(plural(cost, "token"), "start"), (f", {share}", "dim")]]
        if analysis.dialect and not item.source.trigger and (section or item.source.kind == "rule"):
            lines.append(offer("M", "Send it only for matching files"))
        lines += [say(f"This is {analysis.plan.caveat}.", "warn")] if analysis.plan.caveat else []
        return Details(
            analysis.label(item.source.path) + (f":{section.line}" if section else ""),
            lambda width: lines,
            [
                Page(
                    TEXT,
                    "As it is sent",
                    lambda: text.sent_text(item.source._replace(text=item.text)),
                )
            ],
            identity=item.id,
        )
