"""Find the same rule in several agents' folders, and say how its copies have drifted."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.formats.globs.names import TooCostly
from memtui.formats.globs.translate import Matcher, telling_path
from memtui.model import Source


class Drift(NamedTuple):
    kinds: list[str]  # `text`, `matches`, both or neither.
    example: Path | None = None  # It triggers one copy and not another, though it needn't exist.


def words_of(analysis: Analysis, rule: Source) -> str:
    """A copy in a deeper folder has more `../` in its links."""
    return " ".join(analysis.body(rule.raw).replace("../", "").split())


def first_copies(analyses: Iterable[Analysis]) -> dict[Path, Path]:
    """For each rule's real path, that of its first copy: by name, and else by text."""
    firsts: dict[Path, Path] = {}
    known: dict[object, Path] = {}
    for analysis in analyses:
        rules = {
            analysis.view.real(s.path): s
            for s in analysis.sources
            if s.kind == "rule" and analysis.rule_name(s.path)
        }
        keys = {
            real: [(s.scope, analysis.rule_name(s.path)), words_of(analysis, s) or real]
            for real, s in rules.items()
        }
        taken = {firsts[real] for real in rules if real in firsts}
        for way in (0, 1):
            for real in [real for real in rules if real not in firsts]:
                if (first := known.get(keys[real][way])) and first not in taken:
                    firsts[real] = first
                    taken.add(first)
        for real in rules:
            firsts.setdefault(real, real)
            for key in keys[real]:
                known.setdefault(key, firsts[real])
    return firsts


def drift(copies: Mapping[Analysis, Source]) -> Drift:
    kinds, example = set(), None
    for (one, first), (other, second) in combinations(copies.items(), 2):
        if one.view.real(first.path) == one.view.real(second.path):
            continue
        if words_of(one, first) != words_of(other, second):
            kinds.add("text")
        if (ours := matcher_of(one, first)) and (theirs := matcher_of(other, second)):
            try:
                path = telling_path(ours, theirs)
                differ, example = bool(path), example or path
            except TooCostly:
                differ = ours.patterns != theirs.patterns
        else:
            differ = len({(bool(each.trigger), bool(each.text)) for each in (first, second)}) > 1
        if differ:
            kinds.add("matches")
    return Drift(sorted(kinds, reverse=True), example)


def matcher_of(analysis: Analysis, rule: Source) -> Matcher | None:
    if not (rule.trigger and analysis.dialect):
        return None
    patterns = [pattern.text for pattern in rule.trigger.patterns]
    return Matcher(analysis.dialect, patterns, rule.trigger.base)
