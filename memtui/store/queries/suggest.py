"""Patterns for a text that is to be sent only on a match, from evidence of the files it governs.

A folder that the text merely mentions is no evidence. "Run `scripts/build.sh` before each commit"
is needed everywhere but in `scripts/`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtui.agents.kit.rules import other_editors
from memtui.agents.kit.rules.rule_notes import CATCH_ALL
from memtui.analysis import Analysis
from memtui.formats.frontmatter.header import split_commas
from memtui.formats.globs.names import TooCostly
from memtui.formats.markdown.sections import Section
from memtui.model import Source
from memtui.store.project import Project
from memtui.text.languages import extensions_for_title

_OPENING_LINES = 4  # A text says what it is for at its start. Later, that is for one line alone.
_OPENING_LENGTH = 4000
# A path or a glob, perhaps in backticks: it has a slash or a star.
_PLACE = r"`?([\w.*{@-][\w.*{},/@-]*[/*][\w.*{},/-]*|\*\.\w+)`?"
_BETWEEN_PLACES = r"(?:,? (?:and|or) |, |、|和)"
_LEAD_IN = (
    r"(?:^(?:this|these|the following|it|they)\b[\w ]{0,30}? (?:appl(?:y|ies)|govern[s]?|covers?)"
    r"|^(?:only )?appl(?:y|ies)|^scope:"
    r"|^(?:use this rule |read this )?(?:when|before) (?:you )?"
    r"(?:edit|chang|modify|work|touch|writ)\w*|适用于|适用范围[:：]?)"
)
_SMALL_WORDS = (
    r"(?: (?:only|to|on|in|with|when|editing|under|inside|within|all|any|every|the|files?|code"
    r"|matching|anything|everything))*:? ?"
)
# As in "These rules apply | to files in | `db/` and `*.sql`".
_STATEMENT_OF_SCOPE = re.compile(
    rf"{_LEAD_IN}{_SMALL_WORDS}(?P<places>{_PLACE}(?:{_BETWEEN_PLACES}{_PLACE})*)",
    re.IGNORECASE | re.ASCII,
)
_PLACE_AT_END_OF_TITLE = r"(?:^|[ (])`?([\w.*/-]+(?:/|/\*\*|\*\.\w+))`?\)?$"


class Suggestion(NamedTuple):
    """Patterns that a text may be meant for."""

    patterns: list[str]
    evidence: str  # Why these, as a clause.
    is_whole: bool = False  # An author wrote them, so those that match nothing yet stay too.


def suggest(project: Project, source: Source, section: Section | None) -> Suggestion | None:
    """Suggest patterns for a section or a whole rule. The project's files must be listed.

    The first evidence wins whose patterns match some of the project's files.
    """
    analysis = project.analysis
    if section:
        candidates = _candidates_for_section(analysis, source, section)
    else:
        candidates = _candidates_for_rule(project, source)
    for candidate in candidates:
        usable = [pattern for pattern in candidate.patterns if _is_usable(analysis, pattern)]
        if not usable:
            continue
        if candidate.is_whole:
            return candidate
        return candidate._replace(patterns=usable)
    return None


def _candidates_for_section(
    analysis: Analysis, source: Source, section: Section
) -> Iterator[Suggestion]:
    yield from _from_statement(analysis, source.raw[section.start : section.end])
    yield from _from_title(analysis, section.title, kind="heading")


def _candidates_for_rule(project: Project, rule: Source) -> Iterator[Suggestion]:
    """Yield what each kind of evidence suggests for a whole rule, the strongest first."""
    analysis = project.analysis
    yield from _from_frontmatter(analysis, rule)
    yield from _from_copies(project, rule)
    body = analysis.body(rule.raw).lstrip()
    yield from _from_statement(analysis, body)
    name_in_words = re.sub(r"[-_/]", " ", analysis.rule_name(rule.path))
    yield from _from_title(analysis, name_in_words, kind="name")
    if body.startswith("# "):
        heading = body.removeprefix("# ").partition("\n")[0]
        yield from _from_title(analysis, heading, kind="heading")


def _from_frontmatter(analysis: Analysis, rule: Source) -> Iterator[Suggestion]:
    """Suggest the patterns that a rule's author wrote, and that this agent doesn't use."""
    header = analysis.header(rule.raw)
    if not header:
        return
    for key in other_editors.PATTERN_KEYS:
        patterns = _patterns_in(header.values.get(key))
        yield Suggestion(patterns, f"its frontmatter has them under `{key}`", is_whole=True)


def _patterns_in(value: object) -> list[str]:
    """Return the patterns in a frontmatter value, however its list is bracketed and quoted."""
    items = value if isinstance(value, list) else [value]
    patterns = []
    for item in items:
        if not isinstance(item, str):
            continue
        for piece in split_commas(item.strip("[] ")):
            pattern = piece.strip(" \"'")
            if pattern:
                patterns.append(pattern)
    return patterns


def _from_copies(project: Project, rule: Source) -> Iterator[Suggestion]:
    """Suggest the patterns of each rule of the same name that another agent in use has."""
    name = project.analysis.rule_name(rule.path)
    if not name:
        return
    for agent in project.chosen_and_in_use[1:]:  # The first is the chosen agent.
        other = project.analysis_of(agent)
        for copy in other.plan.sources:
            if copy.trigger and other.rule_name(copy.path) == name:
                patterns = [pattern.text for pattern in copy.trigger.patterns]
                evidence = f"its copy for {other.info.title} has them"
                yield Suggestion(patterns, evidence, is_whole=True)


def _from_statement(analysis: Analysis, text: str) -> Iterator[Suggestion]:
    """Suggest the places in an opening sentence such as "These rules apply to files in `db/`"."""
    lines = [line.strip() for line in text[:_OPENING_LENGTH].split("\n") if line.strip()]
    for line in lines[:_OPENING_LINES]:
        if line.startswith(("- ", "* ")):
            return  # One item of a list speaks for itself alone.
        statement = _STATEMENT_OF_SCOPE.search(_without_markup(line))
        if statement:
            places = re.findall(_PLACE, statement["places"], re.ASCII)
            patterns = [_as_pattern(analysis, place) for place in places]
            yield Suggestion(patterns, f"it says “{statement[0]}”")


def _without_markup(line: str) -> str:
    """Take the marks of a heading, a quote or a bold label off the start of a line."""
    line = line.lstrip("#>_ ")
    line = line.replace("**:", ":").replace(":**", ":")
    return line.removeprefix("**")


def _from_title(analysis: Analysis, title: str, kind: str) -> Iterator[Suggestion]:
    """Suggest the path that ends a title, as in "API (`src/api/`)", then its language's files.

    Either suggestion may have no patterns. `kind` is what to call the title in the evidence.
    """
    places = re.findall(_PLACE_AT_END_OF_TITLE, title, re.ASCII)
    yield Suggestion([_as_pattern(analysis, place) for place in places], f"its {kind} names them")
    patterns = [f"**/*.{ending}" for ending in extensions_for_title(title)]
    yield Suggestion(patterns, f"its {kind} says which language it is about")


def _as_pattern(analysis: Analysis, place: str) -> str:
    """Turn a place in prose into a pattern: all below a folder, or a bare name at any depth."""
    place = place.removeprefix("./").rstrip(".,")
    folder = place.rstrip("/")
    if analysis.files and folder in analysis.files.folders:
        return f"{folder}/**"
    if "/" in place:
        return place
    return f"**/{place}"


def _is_usable(analysis: Analysis, pattern: str) -> bool:
    """Whether a pattern matches some of the project's files, and isn't a catch-all."""
    if not pattern or pattern in CATCH_ALL or not analysis.files or not analysis.dialect:
        return False
    try:
        return bool(analysis.files.by_pattern(analysis.dialect, pattern, analysis.pattern_base))
    except TooCostly:
        return False
