"""Find the same rule in several agents' folders, and say how its copies have drifted."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path

from memtui.analysis import Analysis
from memtui.formats.globs.names import TooCostly
from memtui.formats.globs.translate import Matcher, differences, probes
from memtui.model import Source


def _words(analysis: Analysis, rule: Source) -> str:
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
            real: [(s.scope, analysis.rule_name(s.path)), _words(analysis, s) or real]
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


def drift(copies: Mapping[Analysis, Source]) -> list[str]:
    """In what they differ: `text`, `matches`, both or neither."""
    found = set()
    for (one, first), (other, second) in combinations(copies.items(), 2):
        if one.view.real(first.path) != one.view.real(second.path):
            found |= {"text"} if _words(one, first) != _words(other, second) else set()
            found |= set() if _match_alike(one, first, other, second) else {"matches"}
    return sorted(found, reverse=True)


def _match_alike(one: Analysis, first: Source, other: Analysis, second: Source) -> bool:
    """But for what no pattern can avoid, such as letter case."""
    if not (first.trigger and second.trigger and one.dialect and other.dialect):
        return (bool(first.trigger), bool(first.text)) == (bool(second.trigger), bool(second.text))
    ours, theirs = (
        Matcher(dialect, [pattern.text for pattern in trigger.patterns], trigger.base)
        for dialect, trigger in ((one.dialect, first.trigger), (other.dialect, second.trigger))
    )
    try:
        return "" not in differences(ours, theirs, probes(ours, theirs))
    except TooCostly:
        return ours.patterns == theirs.patterns
