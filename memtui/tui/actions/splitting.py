"""Make text that is always sent wait for matching files."""

from collections.abc import Sequence

from memtui.analysis import Analysis
from memtui.formats.frontmatter.header import split_commas
from memtui.formats.markdown.sections import Section
from memtui.model import Source
from memtui.report import Group, make_line
from memtui.store.changes.placing import RuleNames
from memtui.store.changes.split import Split, split
from memtui.store.queries.named_paths import list_named_folders
from memtui.store.queries.outline import outermost
from memtui.store.queries.suggest import suggest
from memtui.store.workspace import Workspace
from memtui.text.words import join_with_and
from memtui.tui.actions.confirm import review_and_unmark
from memtui.tui.actions.searching import GLOB_HINT, list_glob_matches
from memtui.tui.actions.selected import list_selected_parts
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui

NO_EVIDENCE = "The text doesn't say that it is only for certain files, so type the patterns."


async def send_only_on_match(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Offer to make the selected rules and sections load only for matching files.

    A rule gets patterns, and a section moves into a new rule with patterns; each is one `Split`.
    Patterns are suggested where the text gives evidence for them, and asked for otherwise.
    """
    project = await ui.run_in_background(workspace.saved_project.with_files)
    analysis = project.analysis
    names = RuleNames(analysis)
    splits = []
    explanation = NO_EVIDENCE  # It is shown only when there is a single split.
    for source, section in outermost(project.view, list_selected_parts(selection)):
        patterns: list[str] = []
        suggestion = suggest(project, source, section)
        if suggestion:
            patterns = suggestion.patterns
            explanation = f"These are suggested because {suggestion.evidence}."
        else:
            explanation = _explain_lack_of_evidence(analysis, source, section)
        name = ""  # A whole rule keeps the one that it has.
        if section:
            name = names.reserve(section.title)
        splits.append(Split(source, section, name, patterns))

    if len(splits) == 1:
        splits = await _ask_about_one_split(analysis, ui, splits[0], explanation)
    else:
        splits = await _ask_for_missing_patterns(analysis, ui, splits)
    if not splits:
        return
    moves_text = any(planned.section for planned in splits)
    verb = "move" if moves_text else "save"
    await review_and_unmark(workspace, ui, split(project, splits), verb)


def _explain_lack_of_evidence(analysis: Analysis, source: Source, section: Section | None) -> str:
    """Say that no pattern is suggested, and name the folders that the text mentions."""
    text = source.raw[section.start : section.end] if section else source.raw
    folders = [f"{folder}/" for folder in list_named_folders(analysis, text)]
    if not folders:
        return NO_EVIDENCE
    return f"{NO_EVIDENCE} It mentions {join_with_and(folders)}."


async def _ask_about_one_split(
    analysis: Analysis, ui: Ui, planned: Split, explanation: str
) -> list[Split]:
    """Let the user change a split's patterns, and for a section the new rule's name.

    Return a list of that one split, or an empty list if the user goes back.
    """
    title = _title_of(analysis, planned)
    patterns = await _ask_for_patterns(analysis, ui, f"“{title}”", explanation, planned.patterns)
    if not patterns:
        return []
    name = planned.name
    if planned.section:
        name = await ui.ask("The new rule's name", intro=[], value=name)
        if not name:
            return []
    return [planned._replace(name=name, patterns=patterns)]


def _title_of(analysis: Analysis, planned: Split) -> str:
    """Return the heading of the section that is split off, or else the name of the whole rule."""
    if planned.section:
        return planned.section.title
    return analysis.name_of(planned.source.path)


async def _ask_for_missing_patterns(analysis: Analysis, ui: Ui, splits: list[Split]) -> list[Split]:
    """Ask once for patterns for all the splits that have none, and return all the splits.

    The list is empty if the user goes back. Suggested patterns are looked over in the diff.
    """
    missing = [planned for planned in splits if not planned.patterns]
    if not missing:
        return splits
    subject = f"these {len(splits)}"
    if len(missing) < len(splits):
        subject = f"{len(missing)} of {subject}"
    patterns = await _ask_for_patterns(analysis, ui, subject, NO_EVIDENCE, suggested=[])
    if not patterns:
        return []
    return [planned._replace(patterns=planned.patterns or patterns) for planned in splits]


async def _ask_for_patterns(
    analysis: Analysis, ui: Ui, subject: str, explanation: str, suggested: Sequence[str]
) -> list[str]:
    """Ask for patterns, and list what they match as they are typed. Esc gives an empty list."""
    typed_patterns: list[str] = []

    def list_matches(text: str) -> list[Group]:
        """Note the typed patterns, since the dialog returns only a row, and list their matches."""
        nonlocal typed_patterns
        typed_patterns = [part.strip() for part in split_commas(text) if part.strip()]
        return list_glob_matches(analysis, typed_patterns)

    chosen_row = await ui.find(
        f"Send {subject} only for which files?",
        hint=f"{GLOB_HINT}, with commas between",
        look=list_matches,
        value=", ".join(suggested),
        intro=[make_line(explanation, "dim")],
    )
    if chosen_row is None:
        return []
    return typed_patterns
