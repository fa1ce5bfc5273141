"""Actions on the marked rows, or else on the cursor's: each is one diff and one undo."""

from itertools import permutations

from memtui.formats.frontmatter import split_commas
from memtui.formats.sections import Section
from memtui.formats.text import plural
from memtui.model import Change, Refused, Source
from memtui.report import Group, Line, rows, say
from memtui.store import bulk, changes, promote
from memtui.store.opening import AGENTS
from memtui.store.references import with_references
from memtui.store.split import Split, name_for, split, suggest
from memtui.store.workspace import Workspace
from memtui.tui.actions import drafts
from memtui.tui.actions.questions import GLOB_HINT, matching
from memtui.tui.actions.review import review
from memtui.tui.messages import Selection, Ui

_FATES: dict[str, promote.Fate] = {"d": "delete", "r": "rule", "m": "main"}


async def _review(workspace: Workspace, ui: Ui, change: Change, verb: str) -> None:
    if await review(workspace, ui, change, verb):
        await ui.mark(())


def _outermost(selection: Selection) -> list[tuple[Source, Section | None]]:
    """A row that lies within another marked row goes with that one."""
    parts = [(row.source, row.section) for row in selection.each if row.source]

    def is_within(source: Source, inner: Section) -> bool:
        around = (outer for other, outer in parts if other.id == source.id and outer != inner)
        return any(not outer or outer.start <= inner.start < outer.end for outer in around)

    return [(source, part) for source, part in parts if not (part and is_within(source, part))]


async def toggle(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    change = bulk.switch(workspace.saved, selection.sources)
    await _review(workspace, ui, change, change.title.split()[0].lower())


async def delete(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    whole, parts = list[Source](), dict[Source, list[Section]]()
    for source, section in _outermost(selection):
        if section:
            parts.setdefault(source, []).append(section)
        else:
            whole.append(source)
    await _review(workspace, ui, bulk.delete(workspace.saved, whole, parts), "delete")


async def move(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    if not selection.marked:
        return await drafts.rename(workspace, selection, ui)
    project, sources = workspace.saved, selection.sources
    fields = changes.form_for(project, changes.target_of(sources[0])).fields
    scopes = next((field.choices for field in fields if field.key == "scope"), ())
    options = {scope: say(f"The {scope} scope") for scope in scopes}
    options = (
        {"/": say("A subfolder of the rules folder")} if sources[0].kind == "rule" else {}
    ) | options
    if not options:
        raise Refused("These count only in their own places")
    scope, folder = await ui.pick(f"Move {plural(len(sources), 'item')} to", options), None
    if scope == "/" and not (
        folder := await ui.ask("Subfolder", [say("Its name, or / for the top.")])
    ):
        return None
    if scope:
        change = bulk.move(project, sources, scope.strip("/"), folder)
        await _review(workspace, ui, with_references(project, change), "move")
    return None


async def copy_rules(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    from memtui.store.copy import copy

    project, copies = await ui.work(workspace.saved.with_files), selection.copies
    if copies:
        ways = list(permutations(copies, 2))
    elif selection.sources:
        ways = [
            (project.name, name)
            for name in project.known
            if name != project.name and project.analysis_of(name).agent.rules
        ]
    else:
        raise Refused("Select one of this agent's rules first")
    options = {
        f"{old} {new}": say(f"{AGENTS[old].title} → {AGENTS[new].title}") for old, new in ways
    }
    if way := await ui.pick("Copy", options):
        old, new = way.split()
        sources, onto = ([copies[old]], copies[new].path) if copies else (selection.sources, None)
        change = await ui.work(lambda: copy(project.replace(agent=old), sources, new, onto))
        await _review(workspace, ui, change, "copy")


async def make_rule(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    if selection.sources[0].kind in ("memory", "entry"):
        return await _promote(workspace, selection, ui)
    project, splits = await ui.work(workspace.saved.with_files), list[Split]()
    analysis, parts = project.analysis, _outermost(selection)
    if not analysis.dialect:
        raise Refused(f"{analysis.info.title} has no rules that wait for matching files")
    for source, section in parts:
        if not section and source.kind != "rule":
            raise Refused(f"Choose a section of {source.path.name}, under Context (c)")
        title = section.title if section else source.path.stem
        text = source.raw[section.start : section.end] if section else source.text
        patterns = suggest(analysis, text, title)
        # With many rows, the diff is the place to look the suggestions over.
        if len(parts) == 1 or not patterns:
            patterns = await _ask_patterns(workspace, ui, title, patterns)
        name = name_for(analysis, title, [each.name for each in splits])
        if section and len(parts) == 1 and patterns:
            name = await ui.ask("The new rule's name", [], name)
        if not (patterns and name):
            return None
        splits.append(Split(source, section, name, patterns))
    return await _review(workspace, ui, split(project, splits), "move")


async def _ask_patterns(
    workspace: Workspace, ui: Ui, title: str, suggested: list[str]
) -> list[str]:
    analysis, typed = workspace.saved.with_files().analysis, list[str]()

    def look(text: str) -> list[Group]:
        typed[:] = filter(None, map(str.strip, split_commas(text)))
        return matching(analysis, typed)

    hint = f"{GLOB_HINT}, with commas between"
    answer = await ui.find(
        f"Send “{title}” only for which files?", hint, look, ", ".join(suggested)
    )
    return [] if answer is None else typed


async def _promote(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    options = {"r": say("A rule of its own")} if workspace.analysis.agent.rules else {}
    if key := await ui.pick("Promote it to", options | {"m": say("The main instructions file")}):
        memories = (s for s in selection.sources if s.kind in ("memory", "entry"))
        change = promote.decide(workspace.saved, dict.fromkeys(memories, _FATES[key]))
        await _review(workspace, ui, change, "promote")


async def review_memories(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    project, fates, key = workspace.saved, dict[Source, promote.Fate](), ""
    if not (memories := promote.newest_first(project.analysis)):
        raise Refused(f"{project.analysis.info.title} has no memories here")
    keys = {"k": "keep", "e": "edit", "d": "delete"}
    keys |= {"r": "rule"} if project.analysis.agent.rules else {}
    keys |= {"m": "main file", "enter": "done"}
    for count, memory in enumerate(memories, 1):
        title = f"Memory {count} of {len(memories)}, newest first: keep, edit, delete or promote"
        if not (key := await ui.confirm(title, _card(workspace, memory), keys)):
            return
        if key in ("e", "enter"):
            break
        fates |= {memory: _FATES[key]} if key in _FATES else {}
    if fates:
        await review(workspace, ui, promote.decide(project, fates))
    same = (m for m in workspace.analysis.memories if (m.path, m.raw) == (memory.path, memory.raw))
    if key == "e" and (edited := next(same, None)):
        await drafts.edit(workspace, Selection(edited), ui)


def _card(workspace: Workspace, memory: Source) -> list[Line]:
    analysis = workspace.analysis
    age = (
        rows.age(analysis.view.now.timestamp() - memory.modified) if memory.kind == "memory" else ""
    )
    facts = " · ".join(filter(None, [memory.type, memory.scope, age]))
    lines: list[Line] = [[(rows.title(analysis, memory), "bold"), (f"  {facts}", "dim")]]
    lines += [say(memory.description)] if memory.description else []
    lines += [
        say(f"! It {stale}.", "warn") for stale in [promote.staleness(analysis, memory)] if stale
    ]
    header = analysis.header(memory.raw)
    body = memory.raw[header.after if header else 0 :].strip()[:20_000]
    return [*lines, [], *(say(line.rstrip("\r")) for line in body.split("\n"))]
