"""A trigger's verdict on one path. A miss gets its cause, and a near one a pattern that matches."""

import re
from collections.abc import Callable
from pathlib import Path

from memtui.formats.globs.dialects import Dialect, names_under
from memtui.formats.globs.misses.causes import (
    Cause,
    find_causes,
    matches_without_exclusions,
    replace_pattern,
)
from memtui.formats.globs.misses.miss import Nearness
from memtui.formats.globs.names import TooCostly
from memtui.model import Pattern, Reason, Trigger, Verdict

# Why an exclusion may have no effect.
WHY_EXCLUSIONS_FAIL = (
    "a ! must come last, name the files themselves, and not lie in a matched folder"
)

_EACH_RUN_OF_FOUR_LETTERS = r"(?=(\w{4}))"  # The lookahead lets the runs overlap.

Exists = Callable[[Path], bool]


def trigger_matches(dialect: Dialect | None, trigger: Trigger, path: Path) -> bool | None:
    """Whether the trigger's patterns match the path, or None if that is too costly to know.

    A trigger without patterns takes every path.
    """
    if not dialect or not trigger.patterns:
        return True
    patterns = []
    for pattern in trigger.patterns:  # A comprehension is slower, and this runs on each key.
        patterns.append(pattern.text)
    try:
        return dialect.decide(patterns, path, trigger.base).hit
    except TooCostly:
        return None


def explain(
    dialect: Dialect, trigger: Trigger, path: Path, rule: Path, exists: Exists = lambda path: True
) -> Verdict:
    """Say whether the patterns of the rule's trigger match the path, and why or why not."""
    shown_path = "/".join(names_under(path, trigger.base)) or path.as_posix()
    texts = [pattern.text for pattern in trigger.patterns]
    try:
        hit, index = dialect.decide(texts, path, trigger.base)
        # `index` is of the pattern that decides. It is None for a plain miss, and an exclusion of a
        # path that wouldn't match anyway counts as one.
        was_excluded = not hit and index is not None
        if was_excluded and not matches_without_exclusions(dialect, texts, path, trigger.base):
            index = None
        if index is None:
            verdict = _explain_miss(dialect, trigger, path, rule, exists)
            return verdict._replace(shown_path=shown_path)
    except TooCostly as error:
        return Verdict(None, Reason("pattern-too-costly", str(error), rule), shown_path=shown_path)

    pattern = trigger.patterns[index]
    if hit:
        text = _describe_match(dialect, trigger, pattern, path, shown_path)
        reason = Reason("match", text, rule, pattern.line)
    else:
        reason = Reason("excluded", f"{pattern.as_written} excludes it", rule, pattern.line)
    return Verdict(hit, reason, pattern, shown_path)


def _describe_match(
    dialect: Dialect, trigger: Trigger, pattern: Pattern, path: Path, shown_path: str
) -> str:
    """Say that the pattern matches, and point out a `!` that doesn't do what it seems to."""
    if dialect.compile(pattern.text).negated:
        return (
            f"{pattern.as_written} is no exclusion: "
            "it matches every path that the rest of it doesn't"
        )
    text = f"{pattern.as_written} matches {shown_path}"
    if dialect.negation_excludes:
        exclusion = _find_exclusion_naming(path, dialect, trigger)
        if exclusion:
            text += f", and {exclusion} doesn't exclude it: {WHY_EXCLUSIONS_FAIL}"
    return text


def _find_exclusion_naming(path: Path, dialect: Dialect, trigger: Trigger) -> str | None:
    """Find the trigger's first `!` pattern that, without its `!`, would match the path."""
    for pattern in trigger.patterns:
        if not pattern.text.startswith("!"):
            continue
        if matches_without_exclusions(dialect, [pattern.text[1:]], path, trigger.base):
            return pattern.text
    return None


def _explain_miss(
    dialect: Dialect, trigger: Trigger, path: Path, rule: Path, exists: Exists
) -> Verdict:
    """Explain why the rule's nearest pattern misses. For a near miss, suggest an edit too."""
    causes = []
    for pattern in trigger.patterns:
        for cause in find_causes(dialect, pattern.text, path, trigger.base):
            if cause.replacements and not _is_worth_suggesting(cause, pattern, trigger, rule):
                cause = cause.without_suggestion()
            causes.append((cause, pattern))
    cause, pattern = _choose_nearest(causes, path, trigger.base, exists)

    miss = cause.miss
    verdict = Verdict(
        hit=False,
        reason=Reason(miss.code, miss.text, rule, pattern.line),
        pattern=pattern,
        span=miss.span,
        folder=miss.folder,
        closeness=(Nearness.FAR, cause.fit),  # Until a suggestion is known to work.
    )
    if not cause.replacements:
        return verdict
    return _add_suggestion(verdict, cause, pattern, dialect, trigger, path)


def _add_suggestion(
    verdict: Verdict, cause: Cause, pattern: Pattern, dialect: Dialect, trigger: Trigger, path: Path
) -> Verdict:
    """Add the cause's edit to the verdict, but only if the edited rule does match the path.

    The edit is tried on the patterns as the agent matches them, and offered as the file has them.
    """
    texts = [listed.text for listed in trigger.patterns]
    mended_texts = replace_pattern(dialect, texts, pattern.text, cause.replacements)
    hit, index = dialect.decide(mended_texts, path, trigger.base)
    if not hit or index is None:
        return verdict

    # The rule's file holds its patterns without the folder that the agent puts before them.
    prefix = _folder_prefix(trigger, pattern)
    replacements = [text.removeprefix(prefix) for text in cause.replacements]
    texts_in_file = trigger.written or texts
    return verdict._replace(
        closeness=cause.closeness,
        suggestion=mended_texts[index].removeprefix(prefix),
        patterns=replace_pattern(dialect, texts_in_file, pattern.as_written, replacements),
        mended=trigger._replace(patterns=tuple(Pattern(text) for text in mended_texts)),
    )


def _choose_nearest(
    causes: list[tuple[Cause, Pattern]], path: Path, base: Path, exists: Exists
) -> tuple[Cause, Pattern]:
    """Choose the nearest miss. Of equally near ones, take the pattern most like the path."""
    best = max(cause.closeness for cause, _ in causes)
    tied = [(cause, pattern) for cause, pattern in causes if cause.closeness == best]
    if len(tied) == 1:
        return tied[0]
    shown_path = "/".join(names_under(path, base))

    def rank(candidate: tuple[Cause, Pattern]) -> tuple[bool, int]:
        cause, pattern = candidate
        # A package that is gone is a poor one to put a sibling beside.
        is_sibling = cause.miss.nearness is Nearness.SIBLING
        package_is_gone = is_sibling and not exists(base / cause.miss.folder)
        return not package_is_gone, _count_shared_runs(pattern.text, shown_path)

    return max(tied, key=rank)


def _count_shared_runs(pattern: str, shown_path: str) -> int:
    """Count the runs of four letters in the pattern that the path has too."""
    runs = re.findall(_EACH_RUN_OF_FOUR_LETTERS, pattern)
    return len([run for run in runs if run in shown_path])


def _folder_prefix(trigger: Trigger, pattern: Pattern) -> str:
    """Return the folder that the agent puts before a pattern of a nested file, or else nothing."""
    if not pattern.written or not trigger.within:
        return ""
    return trigger.within.relative_to(trigger.base).as_posix() + "/"


def _is_worth_suggesting(cause: Cause, pattern: Pattern, trigger: Trigger, rule: Path) -> bool:
    """Whether the cause's edit can be written in the rule's file, and is likely to be wanted."""
    if trigger.written is not None and pattern.as_written not in trigger.written:
        return False  # The agent made this pattern, so the file has none to edit.
    prefix = _folder_prefix(trigger, pattern)
    if not all(text.startswith(prefix) for text in cause.replacements):
        return False
    if cause.miss.nearness is Nearness.SIBLING:
        return _may_want_sibling_package(cause.miss.folder, pattern, trigger, rule)
    return True


def _may_want_sibling_package(package: str, pattern: Pattern, trigger: Trigger, rule: Path) -> bool:
    """Whether a rule with a pattern for this package may be meant for one beside it too."""
    is_for_whole_package = pattern.text.removeprefix(package).startswith("*")
    if not is_for_whole_package:
        return True  # The two packages share a layout, which the pattern goes on to spell out.

    # For a whole package, only a rule that is a list of packages is likely to want another.
    parent, _, package_name = package.rstrip("/").rpartition("/")
    whole_package = re.compile(rf"{re.escape(parent)}/[^/*]+/\*")
    lists_packages = all(whole_package.match(listed.text) for listed in trigger.patterns)
    is_named_after_package = re.search(rf"\b{re.escape(package_name)}\b", rule.stem, re.IGNORECASE)
    return lists_packages and not is_named_after_package
