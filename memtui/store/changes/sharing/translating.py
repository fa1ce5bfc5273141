"""Write a rule's patterns for another agent, so that they trigger for the same paths."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.agents.kit.file_names import unused
from memtui.agents.kit.rules.form import set_rule
from memtui.analysis import Analysis
from memtui.disk.batch import Batch
from memtui.formats.globs import spelling
from memtui.formats.globs.translate import (
    CASE,
    DOTS,
    KIND,
    Matcher,
    candidates,
    differences,
    probes,
)
from memtui.model import Pattern, Refused, Source, Trigger
from memtui.store.queries.pairs import matcher_of
from memtui.text.words import plural

MAX_COMPARED = 500  # Of the project files on which two lists disagree.


class Translation(NamedTuple):
    patterns: list[str]
    notes: list[str]  # The differences that no pattern can avoid.


def translate(origin: Analysis, rule: Source, target: Analysis) -> Translation:
    """Raises `Refused` if no patterns give the same verdicts, and may raise `TooCostly`."""
    own = matcher_of(origin, rule)
    files = origin.files
    if not (own and target.dialect and files):
        raise Refused("it has no patterns to carry")
    _require_sound(own, target)
    # A user's rule holds in every project, so where this one's top lies mustn't shape its copy.
    base = own.base if rule.scope == "user" else target.pattern_base
    example = None
    for patterns in candidates(own, target.dialect, base):
        other = Matcher(target.dialect, patterns, base)
        theirs = files.by_trigger(target.dialect, Trigger(tuple(map(Pattern, patterns)), base))
        disputed = files.listed(origin.matched(rule) ^ theirs)
        real = differences(own, other, (files.root / path for path in disputed[:MAX_COMPARED]))
        found = differences(own, other, probes(own, other)) | real
        excused = {CASE, DOTS} | ({KIND} - real.keys())
        wrong = [path for kind, path in found.items() if kind not in excused]
        if wrong:
            example = wrong[0]
        elif _waits_with(target, patterns):
            matchers = {origin.info.title: own, target.info.title: other}
            return Translation(patterns, _notes(origin, rule, matchers, found, disputed))

    where = f", such as {origin.label(example)}" if example else ""
    advice = "Name the folder in the pattern, or let it match at any depth"
    if any(text.startswith("!") for text in own.patterns):
        advice = "List what should match, without a !"
    who = target.info.title
    raise Refused(f"no pattern in {who} gives the same verdict for every path{where}. {advice}")


def _require_sound(own: Matcher, target: Analysis) -> None:
    for text in own.patterns:
        slip = spelling.slip(text, own.dialect)
        if slip and slip.code != "backslash":
            raise Refused(
                f"{text} doesn't work as it is: {slip.text}. `memtui check --fix` mends it"
            )
        has_extglobs = any(route.style.extglob for route in own.dialect.compile(text).routes)
        if has_extglobs and re.search(r"[?*+@!]\(", text):
            who = target.info.title
            raise Refused(
                f"{who} has no extglobs, as in {text}. List the choices in braces, as in {{a,b}}"
            )


def _waits_with(target: Analysis, patterns: Sequence[str]) -> bool:
    """Whether a rule with these patterns waits. To some agents, a catch-all means "always"."""
    rules = target.rules
    if not rules:
        return False
    trial = Batch(target.view)
    path = unused(target.view, target.view.cwd, "trial")
    set_rule(rules, trial, None, path, mode="match", patterns=tuple(patterns))
    return rules.read(trial.text(path)).mode == "match"


def _notes(
    origin: Analysis,
    rule: Source,
    matchers: dict[str, Matcher],
    examples: dict[str, Path],
    disputed: Sequence[str],
) -> list[str]:
    """Say where the two agents would differ: by kind of path, and among the project's files."""
    label = origin.label(rule.path)
    lead = f"{label}:" if disputed else f"{label} matches the same files here, but"
    notes = []
    for who, matcher in matchers.items():
        cases = [
            f"{origin.label(path)} ({kind})"
            for kind, path in examples.items()
            if matcher.hits(path)
        ]
        if cases:
            notes.append(f"{lead} only {who} triggers for a path like {', '.join(cases)}")
    if disputed:
        count = plural(len(disputed), "file")
        notes.append(f"{label} differs for {count} of this project, such as {disputed[0]}")
    return notes
