"""Make text that is always sent wait for matching files."""

from collections.abc import Sequence

from memtui.analysis import Analysis
from memtui.formats.frontmatter import split_commas
from memtui.formats.sections import Section
from memtui.model import Source
from memtui.report import Group
from memtui.store.changes.placing import RuleNames
from memtui.store.changes.split import Split, split
from memtui.store.outline import outermost
from memtui.store.suggest import suggest
from memtui.store.workspace import Workspace
from memtui.tui.actions.marked import parts_of, review_and_unmark
from memtui.tui.actions.memories import promote
from memtui.tui.actions.questions import GLOB_HINT, matching
from memtui.tui.messages import Selection, Ui


async def make_rule(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    if selection.sources[0].is_memory:
        return await promote(workspace, selection, ui)
    project, splits = await ui.work(workspace.saved.with_files), list[Split]()
    analysis = project.analysis
    names = RuleNames(analysis)
    for source, section in outermost(project.view, parts_of(selection)):
        title = _title(analysis, source, section)
        text = source.raw[section.start : section.end] if section else source.text
        name = names.take(title) if section else ""
        splits.append(Split(source, section, name, suggest(analysis, text, title)))
    # With many rows, the diff is the place to look the suggestions over.
    if asked := [each for each in splits if not (each.patterns and splits[1:])]:
        what = f"these {len(asked)}" if asked[1:] else f"“{_title(analysis, *asked[0][:2])}”"
        question = f"Send {what} only for which files?"
        if not (typed := await _ask_patterns(analysis, ui, question, asked[0].patterns)):
            return None
        splits = [each._replace(patterns=typed) if each in asked else each for each in splits]
    if splits[0].section and not splits[1:]:
        if not (name := await ui.ask("The new rule's name", [], splits[0].name)):
            return None
        splits = [splits[0]._replace(name=name)]
    verb = "move" if any(each.section for each in splits) else "save"
    return await review_and_unmark(workspace, ui, split(project, splits), verb)


def _title(analysis: Analysis, source: Source, section: Section | None) -> str:
    return section.title if section else analysis.name_of(source.path)


async def _ask_patterns(
    analysis: Analysis, ui: Ui, question: str, given: Sequence[str]
) -> list[str]:
    typed: list[str] = []

    def look(text: str) -> list[Group]:
        typed[:] = filter(None, map(str.strip, split_commas(text)))
        return matching(analysis, typed)

    answer = await ui.find(question, f"{GLOB_HINT}, with commas between", look, ", ".join(given))
    return [] if answer is None else typed
