"""Find the same rule in several agents' folders, and say how its copies have drifted."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.formats.globs.compare import Matcher, find_disputed_path
from memtui.formats.globs.names import TooCostly
from memtui.model import Source
from memtui.text.lines import collapse_spaces, distinct_lines

_MIN_SHARED_LINES = 3


class Drift(NamedTuple):
    """How a rule's copies differ."""

    kinds: list[str]  # `text`, `matches`, both or neither.
    example: Path | None = None  # It triggers one copy and not another, though it needn't exist.


class _Traits(NamedTuple):
    """What shows two rules to be copies of each other. Either one will do."""

    name: tuple[str, str]  # Its scope, and its name in its folder.
    text: object  # Its words. A rule with none has its path here, which equals no other's.


def words_of(analysis: Analysis, rule: Source) -> str:
    """Return a rule's text in a form that is equal for its copies.

    White space doesn't count, nor does `../`, of which a copy in a deeper folder has more. Nor
    does a main file's title, which often names its agent.
    """
    body = analysis.body(rule.raw)
    if rule.kind == "main" and body.startswith("# "):
        body = body.partition("\n")[2]
    return collapse_spaces(body.replace("../", ""))


def first_copies(analyses: Iterable[Analysis]) -> dict[Path, Path]:
    """Map each rule's real path to that of its copy for the first agent that has one.

    Copies are found by name, and else by text. No two rules of one agent share a first copy.
    """
    first_copy_of: dict[Path, Path] = {}
    first_by_name: dict[object, Path] = {}
    first_by_text: dict[object, Path] = {}
    for analysis in analyses:
        traits_by_path = _traits_of_rules(analysis)
        candidates = []  # A rule, and an earlier agent's rule that it may be a copy of.
        for path, traits in traits_by_path.items():
            candidates.append((path, first_by_name.get(traits.name)))
        for path, traits in traits_by_path.items():
            candidates.append((path, first_by_text.get(traits.text)))

        taken = {first_copy_of[path] for path in traits_by_path if path in first_copy_of}
        for path, first in candidates:
            if first and first not in taken and path not in first_copy_of:
                first_copy_of[path] = first
                taken.add(first)

        # A rule with no earlier copy is its own first. The next agents' rules can now find these.
        for path, traits in traits_by_path.items():
            first = first_copy_of.setdefault(path, path)
            first_by_name.setdefault(traits.name, first)
            first_by_text.setdefault(traits.text, first)
    return first_copy_of


def first_main_copies(analyses: Iterable[Analysis]) -> dict[Path, Path]:
    """Map each main file that is a hand-kept copy of another to that one, by their real paths.

    The first of such a pair maps to itself. Files are copies if they share most of their lines.
    """
    mains: dict[Path, Source] = {}
    for analysis in analyses:
        for source in analysis.sources:
            if source.kind == "main" and source.scope in ("project", "nested") and source.raw:
                mains.setdefault(analysis.view.real(source.path), source)

    first_copy_of = {}
    firsts_by_folder: dict[Path, list[Path]] = {}
    for path, source in mains.items():
        folder = path.parent.parent if path.parent.name.startswith(".") else path.parent
        firsts = firsts_by_folder.setdefault(folder, [])
        for first in firsts:
            if _share_most_lines(mains[first].raw, source.raw):
                first_copy_of[first] = first
                first_copy_of[path] = first
                break
        else:
            firsts.append(path)
    return first_copy_of


def _share_most_lines(one: str, other: str) -> bool:
    """Whether more than half of the longer text's lines are in the shorter one too."""
    ours = distinct_lines(one)
    theirs = distinct_lines(other)
    shared = len(ours & theirs)
    return shared >= _MIN_SHARED_LINES and shared > max(len(ours), len(theirs)) / 2


def _traits_of_rules(analysis: Analysis) -> dict[Path, _Traits]:
    """Return the name and the text of each rule in an agent's own folders, by its real path."""
    traits = {}
    for source in analysis.sources:
        if source.kind != "rule":
            continue
        name = analysis.rule_name(source.path)
        if name:
            real_path = analysis.view.real(source.path)
            text = words_of(analysis, source) or real_path
            traits[real_path] = _Traits((source.scope, name), text)
    return traits


def drift(copies: Mapping[Analysis, Source]) -> Drift:
    """Say whether any two of a rule's copies differ in their text, or in when they are sent."""
    texts_differ = False
    matches_differ = False
    first_example = None
    for (one, our_rule), (other, their_rule) in combinations(copies.items(), 2):
        if one.view.real(our_rule.path) == one.view.real(their_rule.path):
            continue
        if words_of(one, our_rule) != words_of(other, their_rule):
            texts_differ = True
        differ, example = _compare_triggers(one, our_rule, other, their_rule)
        matches_differ = matches_differ or differ
        first_example = first_example or example
    kinds = []
    if texts_differ:
        kinds.append("text")
    if matches_differ:
        kinds.append("matches")
    return Drift(kinds, first_example)


def _compare_triggers(
    one: Analysis, our_rule: Source, other: Analysis, their_rule: Source
) -> tuple[bool, Path | None]:
    """Return whether two rules are sent at different times, and any path that shows it."""
    if our_rule.kind == "main":  # Whether each loads says nothing of the copies.
        return False, None
    ours = matcher_of(one, our_rule)
    theirs = matcher_of(other, their_rule)
    if not ours or not theirs:
        only_one_waits = bool(our_rule.trigger) != bool(their_rule.trigger)
        only_one_has_text = bool(our_rule.text) != bool(their_rule.text)
        return only_one_waits or only_one_has_text, None
    try:
        example = find_disputed_path(ours, theirs)
    except TooCostly:
        return ours.patterns != theirs.patterns, None
    return example is not None, example


def matcher_of(analysis: Analysis, rule: Source) -> Matcher | None:
    """Return a rule's patterns with their dialect and base, or None if it waits for none."""
    if not rule.trigger or not analysis.dialect:
        return None
    patterns = [pattern.text for pattern in rule.trigger.patterns]
    return Matcher(analysis.dialect, patterns, rule.trigger.base)
