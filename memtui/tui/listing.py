"""The rows of each tab's list, and what an empty one says."""

from typing import TYPE_CHECKING

from memtui.report import Line, rows, say, why
from memtui.report.rows import Row
from memtui.tui import paint

if TYPE_CHECKING:
    from memtui.tui.app import Memtui

NAMES = {
    "Rules": "Load order",
    "Memories": "Memories",
    "Problems": "Problems",
    "Compare": "Compare",
}


def tab_rows(app: "Memtui") -> list[Row]:
    workspace = app.workspace
    analysis, conversation = workspace.analysis, workspace.conversation
    if app.tab == "Problems":
        return rows.problems(analysis, app.watcher.findings or ()) or _told(app, _no_problems(app))
    if app.tab == "Compare":
        return _compared(app)
    sources = list(analysis.agent.memories) if app.tab == "Memories" else conversation.sources
    if not sources:
        hint = (
            "Press n for a first memory."
            if app.tab == "Memories"
            else "Press i to start one, or a for another agent."
        )
        return _told(
            app,
            [
                *(_no_memories(app) if app.tab == "Memories" else why.nothing_found(analysis)),
                [],
                say(hint, "bold"),
            ],
        )
    if query := app.query_text.strip():
        from memtui.store.search import search

        sources = search(analysis, sources, query)
        if not sources:
            return _told(app, [say(f"Nothing here matches {query}. Esc shows everything again.")])
    if app.tab == "Memories":
        return _told(app, _facts(app)) + rows.memories(analysis, sources, app.watcher.by_row)
    return rows.load_order(conversation, sources, app.watcher.by_row)


def _told(app: "Memtui", lines: list[Line]) -> list[Row]:
    width = app.size.width if app.narrow else app.size.width * 6 // 11
    return [rows.plain(line) for line in paint.wrapped(lines, width - 5)[0]]


def _facts(app: "Memtui") -> list[Line]:
    plan = app.workspace.analysis.plan
    lines: list[Line] = [
        [(f"{name}: ", "dim"), (text, "")] for name, text in plan.facts.items() if name != "Order"
    ]
    any_sent = any(memory.sent for memory in app.workspace.analysis.agent.memories)
    used: list[Line] = [
        [(f"{label}: ", "dim"), (f"{used:,} of {cap:,} {unit}", "bad" if used > cap else "")]
        for label, used, cap, unit in plan.limits[:any_sent]
    ]
    return used + lines


def _no_memories(app: "Memtui") -> list[Line]:
    analysis = app.workspace.analysis
    places = [shelf.folder for shelf in analysis.agent.shelves()] or analysis.plan.searched[-2:]
    found = [say(f"{analysis.agent.title} has no memories here. memtui looked in:")]
    return [*found, *(say(f"  {place}", "accent") for place in places), *_facts(app)]


def _no_problems(app: "Memtui") -> list[Line]:
    if app.watcher.findings is None:
        return [say("Checking…", "dim")]
    return [
        say(f"No problems for {app.workspace.analysis.agent.title}.", "good"),
        say("Press a to check another agent.", "dim"),
    ]


def _compared(app: "Memtui") -> list[Row]:
    from memtui.store.compare import compare

    project = app.workspace.project
    table = compare(project, [touch.path for touch in app.workspace.all_touches])
    titles = {name: project.analysis_of(name).agent.title for name in project.together}
    alone = [say("Only one agent has files here. Press a to set another beside it.", "dim")]
    return _told(app, alone * (len(titles) < 2)) + rows.comparison(project.analysis, titles, table)
