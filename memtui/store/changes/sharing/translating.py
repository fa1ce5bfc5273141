"""Write a rule's patterns for another agent, so that they trigger for the same paths."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.agents.kit.file_names import find_unused_path
from memtui.agents.kit.rules.form import set_rule
from memtui.analysis import Analysis
from memtui.disk.batch import Batch
from memtui.formats.globs import spelling
from memtui.formats.globs.compare import (
    FILE_OR_FOLDER,
    LEADING_DOT,
    LETTER_CASE,
    Matcher,
    find_disagreements,
    make_probe_paths,
)
from memtui.formats.globs.translate import propose_translations
from memtui.model import Pattern, Refused, Source, Trigger
from memtui.store.queries.pairs import matcher_of
from memtui.text.words import plural

MAX_COMPARED = 500  # Of the project files on which two lists disagree.

_EXTGLOB_START = r"[?*+@!]\("
_CAUSES = {
    LETTER_CASE: "where the letter case differs",
    LEADING_DOT: "where a name has a leading dot",
    FILE_OR_FOLDER: "where a folder is named as the pattern's files are",
}


class Translation(NamedTuple):
    """A rule's patterns, as another agent needs them."""

    patterns: list[str]
    notes: list[str]  # The differences that no pattern can avoid.


class _Comparison(NamedTuple):
    """Where a rule's patterns and a translation of them give different verdicts."""

    disputed_files: list[str]  # Those of the project that only one of the two matches.
    examples: dict[str, Path]  # A real or made-up path for each kind of disagreement.
    counterexamples: list[Path]  # Those of the examples that show the translation to be wrong.


def translate(origin: Analysis, rule: Source, target: Analysis) -> Translation:
    """Find patterns with which the target agent sends a rule for the same paths as its own does.

    Raises `Refused` if no patterns give the same verdicts, and may raise `TooCostly`.
    """
    original = matcher_of(origin, rule)
    if not original or not target.dialect or not origin.files:
        raise Refused("it has no patterns to carry")
    _require_translatable(original, target)
    base = target.pattern_base
    if rule.scope == "user":
        # It holds in every project, so where this one's top lies mustn't shape its copy.
        base = original.base

    counterexample = None
    for patterns in propose_translations(original, target.dialect, base):
        translated = Matcher(target.dialect, patterns, base)
        comparison = _compare(origin, rule, original, translated)
        if comparison.counterexamples:
            counterexample = comparison.counterexamples[0]
        elif _waits_for_a_match(target, patterns):
            matchers = {origin.info.title: original, target.info.title: translated}
            notes = _describe_differences(origin, rule, matchers, comparison)
            return Translation(patterns, notes)
    raise Refused(_explain_failure(origin, target, original, counterexample))


def _require_translatable(original: Matcher, target: Analysis) -> None:
    """Refuse patterns that don't work for their own agent, or that use extglobs."""
    for pattern in original.patterns:
        slip = spelling.find_slip(pattern, original.dialect)
        if slip and slip.code != "backslash":
            raise Refused(
                f"{pattern} doesn't work as it is: {slip.text}. `memtui check --fix` mends it"
            )
        routes = original.dialect.compile(pattern).routes
        understands_extglobs = any(route.style.extglob for route in routes)
        if understands_extglobs and re.search(_EXTGLOB_START, pattern):
            raise Refused(
                f"{target.info.title} has no extglobs, as in {pattern}. "
                "List the choices in braces, as in {a,b}"
            )


def _compare(origin: Analysis, rule: Source, original: Matcher, translated: Matcher) -> _Comparison:
    """Try a rule's patterns and their translation on the project's files and on made-up paths."""
    files = origin.files
    assert files
    patterns = tuple(Pattern(text) for text in translated.patterns)
    matched_by_copy = files.by_trigger(translated.dialect, Trigger(patterns, translated.base))
    matched_by_only_one = origin.files_matched(rule) ^ matched_by_copy  # A bit for each file.
    disputed_files = files.list_paths(matched_by_only_one)

    disputed_paths = [files.root / name for name in disputed_files[:MAX_COMPARED]]
    real_examples = find_disagreements(original, translated, disputed_paths)
    made_up_examples = find_disagreements(
        original, translated, make_probe_paths(original, translated)
    )
    examples = made_up_examples | real_examples

    excused_kinds = {LETTER_CASE, LEADING_DOT}
    # Taking a folder for a file matters only if it happens in this project.
    if FILE_OR_FOLDER not in real_examples:
        excused_kinds.add(FILE_OR_FOLDER)
    counterexamples = [path for kind, path in examples.items() if kind not in excused_kinds]
    return _Comparison(disputed_files, examples, counterexamples)


def _waits_for_a_match(target: Analysis, patterns: Sequence[str]) -> bool:
    """Whether a rule with these patterns waits. To some agents, a catch-all means "always"."""
    rules = target.rules
    if not rules:
        return False
    trial = Batch(target.view)
    path = find_unused_path(target.view, target.view.cwd, "trial")
    set_rule(rules, trial, source=None, path=path, mode="match", patterns=tuple(patterns))
    trial_rule = rules.read(trial.text(path))
    return trial_rule.mode == "match"


def _describe_differences(
    origin: Analysis, rule: Source, matchers: dict[str, Matcher], comparison: _Comparison
) -> list[str]:
    """Say where the two agents would differ: by kind of path, and among the project's files.

    `matchers` has each agent's patterns, by the agent's title.
    """
    label = origin.label(rule.path)
    disputed_files = comparison.disputed_files

    notes = []
    for agent_title, matcher in matchers.items():
        causes = []
        for kind, path in comparison.examples.items():
            if matcher.hits(path):
                causes.append(_CAUSES[kind])
        if not causes:
            continue
        difference = f"only {agent_title} triggers {', or '.join(sorted(causes))}"
        if disputed_files:
            notes.append(f"{label}: {difference}")
        else:
            notes.append(f"{label} matches the same files today. Among new ones, {difference}")
    if disputed_files:
        count = plural(len(disputed_files), "file")
        notes.append(f"{label} differs for {count} of this project, such as {disputed_files[0]}")
    return notes


def _explain_failure(
    origin: Analysis, target: Analysis, original: Matcher, counterexample: Path | None
) -> str:
    """Return the message that a rule's patterns can't be translated, with advice on what to do."""
    message = f"no pattern in {target.info.title} gives the same verdict for every path"
    if counterexample:
        message += f", such as {origin.label(counterexample)}"
    has_exclusions = any(pattern.startswith("!") for pattern in original.patterns)
    if has_exclusions:
        return f"{message}. List what should match, without a !"
    return f"{message}. Name the folder in the pattern, or let it match at any depth"
