"""Make text that is always sent wait for matching files."""

from memtui.analysis import Analysis
from memtui.formats.frontmatter import split_commas
from memtui.model import Refused
from memtui.report import Group
from memtui.store.new_rule import free_name
from memtui.store.split import Split, split
from memtui.store.suggest import suggest
from memtui.store.workspace import Workspace
from memtui.tui.actions.marked import outermost, review_and_unmark
from memtui.tui.actions.memories import promote
from memtui.tui.actions.questions import GLOB_HINT, matching
from memtui.tui.messages import Selection, Ui


async def make_rule(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    if selection.sources[0].is_memory:
        return await promote(workspace, selection, ui)
    project, splits = await ui.work(workspace.saved.with_files), list[Split]()
    analysis, parts, typed = project.analysis, outermost(workspace, selection), list[str]()
    if not analysis.dialect:
        raise Refused(f"{analysis.info.title} has no rules that wait for matching files")
    if whole := [source for source, section in parts if not section and source.kind != "rule"]:
        raise Refused(f"Choose a section of {whole[0].path.name}, under Context (c)")
    for count, (source, section) in enumerate(parts, 1):
        title = section.title if section else analysis.name_of(source.path)
        text = source.raw[section.start : section.end] if section else source.text
        patterns, question = suggest(analysis, text, title), f"Send “{title}” only for which files?"
        if len(parts) == 1:
            patterns = await _ask_patterns(analysis, ui, question, patterns)
        elif not patterns:  # With many rows, the diff is the place to look the suggestions over.
            question += f" ({count} of {len(parts)})"
            patterns = typed = await _ask_patterns(analysis, ui, question, typed)
        name = free_name(analysis, title, [each.name for each in splits])
        if section and len(parts) == 1 and patterns:
            name = await ui.ask("The new rule's name", [], name)
        if not (patterns and name):
            return None
        splits.append(Split(source, section, name, patterns))
    return await review_and_unmark(workspace, ui, split(project, splits), "move")


async def _ask_patterns(analysis: Analysis, ui: Ui, question: str, given: list[str]) -> list[str]:
    typed: list[str] = []

    def look(text: str) -> list[Group]:
        typed[:] = filter(None, map(str.strip, split_commas(text)))
        return matching(analysis, typed)

    answer = await ui.find(question, f"{GLOB_HINT}, with commas between", look, ", ".join(given))
    return [] if answer is None else typed
