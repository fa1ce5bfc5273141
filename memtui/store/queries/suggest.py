"""Patterns for a text that is to be sent only on a match, from evidence of the files it governs.

A folder that the text merely mentions is no evidence. "Run `scripts/build.sh` before each commit"
is needed everywhere but in `scripts/`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtui.agents.kit.rules import other_editors
from memtui.analysis import Analysis
from memtui.formats.frontmatter.header import split_commas
from memtui.formats.globs.names import TooCostly
from memtui.formats.markdown.sections import Section
from memtui.model import Source
from memtui.store.project import Project
from memtui.text.languages import endings_governed

_OPENING_LINES = 4  # A text says what it is for at its start. Later, that is for one line alone.
_PLACE = r"`?([\w.*{@-][\w.*{},/@-]*[/*][\w.*{},/-]*|\*\.\w+)`?"
_BETWEEN = r"(?:,? (?:and|or) |, |、|和)"
_SCOPE = re.compile(
    r"(?:^(?:this|these|the following|it|they)\b[\w ]{0,30}? (?:appl(?:y|ies)|govern[s]?|covers?)"
    r"|^(?:only )?appl(?:y|ies)|^scope:"
    r"|^(?:use this rule |read this )?(?:when|before) (?:you )?"
    r"(?:edit|chang|modify|work|touch|writ)\w*|适用于|适用范围[:：]?)"
    r"(?: (?:only|to|on|in|with|when|editing|under|inside|within|all|any|every|the|files?|code"
    r"|matching|anything|everything))*:? ?"
    rf"(?P<places>{_PLACE}(?:{_BETWEEN}{_PLACE})*)",
    re.IGNORECASE | re.ASCII,
)


class Suggestion(NamedTuple):
    patterns: list[str]
    evidence: str  # Why these, as a clause.
    is_whole: bool = False  # An author wrote them, so those that match nothing yet stay too.


def suggest(project: Project, source: Source, section: Section | None) -> Suggestion | None:
    """The first evidence whose patterns match a part of the project. Its files must be listed."""
    analysis = project.analysis
    found = _of_section(analysis, source, section) if section else _of_rule(project, source)
    for suggestion in found:
        usable = [each for each in suggestion.patterns if _matches_a_part(analysis, each)]
        if usable:
            return suggestion if suggestion.is_whole else suggestion._replace(patterns=usable)
    return None


def _of_section(analysis: Analysis, source: Source, section: Section) -> Iterator[Suggestion]:
    yield from _of_statement(analysis, source.raw[section.start : section.end])
    yield from _of_title(analysis, section.title, "heading")


def _of_rule(project: Project, rule: Source) -> Iterator[Suggestion]:
    analysis = project.analysis
    yield from _of_frontmatter(analysis, rule)
    yield from _of_copies(project, rule)
    body = analysis.body(rule.raw).lstrip()
    yield from _of_statement(analysis, body)
    yield from _of_title(analysis, re.sub(r"[-_/]", " ", analysis.rule_name(rule.path)), "name")
    if body.startswith("# "):
        yield from _of_title(analysis, body[2:].partition("\n")[0], "heading")


def _of_frontmatter(analysis: Analysis, rule: Source) -> Iterator[Suggestion]:
    """Patterns that its author wrote, and that this agent doesn't use."""
    header = analysis.header(rule.raw)
    for key in other_editors.PATTERN_KEYS if header else ():
        value = header and header.values.get(key)
        items = value if isinstance(value, list) else [value]
        texts = (item.strip("[] ") for item in items if isinstance(item, str))
        patterns = [piece.strip(" \"'") for text in texts for piece in split_commas(text)]
        yield Suggestion(
            list(filter(None, patterns)), f"its frontmatter has them under `{key}`", True
        )


def _of_copies(project: Project, rule: Source) -> Iterator[Suggestion]:
    name = project.analysis.rule_name(rule.path)
    for agent in project.together[1:] if name else ():
        other = project.analysis_of(agent)
        for copy in other.plan.sources:
            if copy.trigger and other.rule_name(copy.path) == name:
                patterns = [pattern.text for pattern in copy.trigger.patterns]
                yield Suggestion(patterns, f"its copy for {other.info.title} has them", True)


def _of_statement(analysis: Analysis, text: str) -> Iterator[Suggestion]:
    """An opening sentence such as "These rules apply to files in `db/`"."""
    lines = [line.strip() for line in text[:4000].split("\n") if line.strip()]
    for line in lines[:_OPENING_LINES]:
        if line.startswith(("- ", "* ")):
            return  # One item of a list speaks for itself alone.
        sentence = line.lstrip("#>_ ").replace("**:", ":").replace(":**", ":").removeprefix("**")
        if found := _SCOPE.search(sentence):
            places = re.findall(_PLACE, found["places"], re.ASCII)
            patterns = [_as_pattern(analysis, place) for place in places]
            yield Suggestion(patterns, f"it says “{found[0]}”")


def _of_title(analysis: Analysis, title: str, kind: str) -> Iterator[Suggestion]:
    """A title that is a folder's path, as in "API (`src/api/`)", or the name of a language."""
    places = re.findall(r"(?:^|[ (])`?([\w.*/-]+(?:/|/\*\*|\*\.\w+))`?\)?$", title, re.ASCII)
    yield Suggestion([_as_pattern(analysis, place) for place in places], f"its {kind} names them")
    patterns = [f"**/*.{ending}" for ending in endings_governed(title)]
    yield Suggestion(patterns, f"its {kind} says which language it is about")


def _as_pattern(analysis: Analysis, place: str) -> str:
    place = place.removeprefix("./").rstrip(".,")
    if analysis.files and place.rstrip("/") in analysis.files.folders:
        return place.rstrip("/") + "/**"
    return place if "/" in place else f"**/{place}"


def _matches_a_part(analysis: Analysis, pattern: str) -> bool:
    if not (pattern and analysis.files and analysis.dialect):
        return False
    try:
        found = analysis.files.by_pattern(analysis.dialect, pattern, analysis.pattern_base)
    except TooCostly:
        return False
    return bool(found) and pattern not in ("*", "**", "**/*", "**/*.*")
