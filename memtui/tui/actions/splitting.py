"""Make text that is always sent wait for matching files."""

from collections.abc import Sequence

from memtui.analysis import Analysis
from memtui.formats.frontmatter.header import split_commas
from memtui.report import Group, say
from memtui.store.changes.placing import RuleNames
from memtui.store.changes.split import Split, split
from memtui.store.queries.outline import outermost
from memtui.store.queries.suggest import Suggestion, suggest
from memtui.store.workspace import Workspace
from memtui.tui.actions.marked import parts_of, review_and_unmark
from memtui.tui.actions.questions import GLOB_HINT, matching
from memtui.tui.messages import Selection, Ui

NO_EVIDENCE = "Nothing in the text says which files it governs, so no pattern is suggested."


async def make_rule(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    project = await ui.work(workspace.saved.with_files)
    analysis = project.analysis
    names = RuleNames(analysis)
    splits = []
    for source, section in outermost(project.view, parts_of(selection)):
        suggestion = suggest(project, source, section)
        name = names.take(section.title) if section else ""
        splits.append(Split(source, section, name, suggestion.patterns if suggestion else []))
    if len(splits) == 1:
        splits = await _ask_about_one(analysis, ui, splits[0], suggestion)
    else:
        splits = await _ask_about_many(analysis, ui, splits)
    if splits:
        verb = "move" if any(each.section for each in splits) else "save"
        await review_and_unmark(workspace, ui, split(project, splits), verb)


async def _ask_about_one(
    analysis: Analysis, ui: Ui, one: Split, suggestion: Suggestion | None
) -> list[Split]:
    title = one.section.title if one.section else analysis.name_of(one.source.path)
    intro = f"These are suggested because {suggestion.evidence}." if suggestion else NO_EVIDENCE
    patterns = await _ask_patterns(analysis, ui, f"“{title}”", intro, one.patterns)
    if not patterns:
        return []
    name = one.name
    if one.section and not (name := await ui.ask("The new rule's name", [], name)):
        return []
    return [one._replace(name=name, patterns=patterns)]


async def _ask_about_many(analysis: Analysis, ui: Ui, splits: list[Split]) -> list[Split]:
    """Only about those with no suggestion. The diff is the place to look the others over."""
    count = sum(not each.patterns for each in splits)
    if not count:
        return splits
    what = f"these {count}" if count == len(splits) else f"{count} of these {len(splits)}"
    patterns = await _ask_patterns(analysis, ui, what, NO_EVIDENCE, [])
    if not patterns:
        return []
    return [each._replace(patterns=each.patterns or patterns) for each in splits]


async def _ask_patterns(
    analysis: Analysis, ui: Ui, what: str, intro: str, given: Sequence[str]
) -> list[str]:
    typed: list[str] = []

    def look(text: str) -> list[Group]:
        typed[:] = filter(None, map(str.strip, split_commas(text)))
        return matching(analysis, typed)

    title = f"Send {what} only for which files?"
    hint = f"{GLOB_HINT}, with commas between"
    answer = await ui.find(title, hint, look, ", ".join(given), intro=[say(intro, "dim")])
    return [] if answer is None else typed
