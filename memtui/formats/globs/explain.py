"""A trigger's verdict on one path. A miss gets its cause, and a near one a pattern that matches."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.formats.globs import spelling
from memtui.formats.globs.dialects import Dialect, names_for, names_under
from memtui.formats.globs.misses.folder_miss import folder_miss, named_steps_taken
from memtui.formats.globs.misses.miss import Miss, Nearness, span_of
from memtui.formats.globs.misses.name_miss import dot_file_miss, name_miss
from memtui.formats.globs.misses.written import Written, fork_of, parse
from memtui.formats.globs.names import TooCostly
from memtui.formats.globs.route import STARS, Names
from memtui.model import Pattern, Reason, Trigger, Verdict

IN_VAIN = "a ! must come last, name the files themselves, and not lie in a matched folder"
Exists = Callable[[Path], bool]


class _Cause(NamedTuple):
    """Why one pattern misses."""

    miss: Miss
    fitting: int = 0  # How much of the pattern fits. It tells equally near misses apart.
    instead: tuple[str, ...] = ()  # For a near miss: what should take the pattern's place.

    @property
    def closeness(self) -> tuple[int, int]:
        return self.miss.nearness, self.fitting

    def as_far(self) -> "_Cause":
        return _Cause(self.miss._replace(nearness=Nearness.FAR), self.fitting)


def hits(dialect: Dialect | None, trigger: Trigger, path: Path) -> bool | None:
    patterns = [pattern.text for pattern in trigger.patterns]
    try:
        return not (dialect and patterns) or dialect.decide(patterns, path, trigger.base)[0]
    except TooCostly:
        return None


def explain(
    dialect: Dialect, trigger: Trigger, path: Path, rule: Path, exists: Exists = lambda path: True
) -> Verdict:
    subject = "/".join(names_under(path, trigger.base)) or path.as_posix()
    texts = [pattern.text for pattern in trigger.patterns]
    try:
        hit, place = dialect.decide(texts, path, trigger.base)
        if place is None or not (hit or _matches(dialect, texts, path, trigger.base)):
            return _explain_miss(dialect, trigger, path, rule, exists)._replace(subject=subject)
    except TooCostly as error:
        return Verdict(None, Reason("pattern-too-costly", str(error), rule), subject=subject)
    pattern = trigger.patterns[place]
    code, text = "match", f"{pattern.as_written} matches {subject}"
    if not hit:
        code, text = "excluded", f"{pattern.as_written} excludes it"
    elif dialect.compile(pattern.text).negated:
        text = f"{pattern.as_written} is no exclusion: it matches every path that the rest of it "
        text += "doesn't"
    elif dialect.negation_excludes:
        for exclusion in texts:
            if exclusion[0] == "!" and _matches(dialect, [exclusion[1:]], path, trigger.base):
                text += f", and {exclusion} doesn't exclude it: {IN_VAIN}"
                break
    return Verdict(hit, Reason(code, text, rule, pattern.line), pattern, subject)


def _matches(dialect: Dialect, patterns: Sequence[str], path: Path, base: Path) -> bool:
    """Whether the patterns match, leaving their exclusions aside."""
    positive = [pattern for pattern in patterns if not pattern.startswith("!")]
    return dialect.decide(positive, path, base)[0]


def _explain_miss(
    dialect: Dialect, trigger: Trigger, path: Path, rule: Path, exists: Exists
) -> Verdict:
    """Of the rule's patterns, the nearest is explained."""
    causes = []
    for pattern in trigger.patterns:
        for cause in _causes(dialect, pattern.text, path, trigger.base):
            if cause.instead and not _is_worth_suggesting(trigger, pattern, cause, rule):
                cause = cause.as_far()
            causes.append((cause, pattern))
    cause, pattern = _nearest(causes, path, trigger.base, exists)
    miss = cause.miss
    reason = Reason(miss.code, miss.text, rule, pattern.line)
    verdict = Verdict(False, reason, pattern, span=miss.span, folder=miss.folder)
    verdict = verdict._replace(closeness=cause.as_far().closeness)
    if not cause.instead:
        return verdict

    # The matcher itself vouches for a suggestion.
    texts = [each.text for each in trigger.patterns]
    mended = _replaced(dialect, texts, pattern.text, cause.instead)
    hit, place = dialect.decide(mended, path, trigger.base)
    if not hit or place is None:
        return verdict
    prefix = _prefix(trigger, pattern)
    instead = [text.removeprefix(prefix) for text in cause.instead]
    return verdict._replace(
        closeness=cause.closeness,
        suggestion=mended[place].removeprefix(prefix),
        patterns=_replaced(dialect, trigger.written or texts, pattern.as_written, instead),
        mended=trigger._replace(patterns=tuple(map(Pattern, mended))),
    )


def _nearest(
    causes: list[tuple[_Cause, Pattern]], path: Path, base: Path, exists: Exists
) -> tuple[_Cause, Pattern]:
    """Of equally near patterns, it is the one that looks most like the path."""
    best = max(cause.closeness for cause, _ in causes)
    tied = [(cause, pattern) for cause, pattern in causes if cause.closeness == best]
    if len(tied) == 1:
        return tied[0]
    subject = "/".join(names_under(path, base))

    def likeness(found: tuple[_Cause, Pattern]) -> tuple[bool, int]:
        miss, text = found[0].miss, found[1].text
        # A package that is gone is a poor one to put a sibling beside.
        is_gone = miss.nearness is Nearness.SIBLING and not exists(base / miss.folder)
        return not is_gone, _shared_pieces(text, subject)

    return max(tied, key=likeness)


def _shared_pieces(pattern: str, subject: str) -> int:
    """How many runs of four letters in the pattern the path has too."""
    return sum(piece in subject for piece in re.findall(r"(?=(\w{4}))", pattern))


def _prefix(trigger: Trigger, pattern: Pattern) -> str:
    """The folder that the agent puts before a pattern of a nested file."""
    if not (pattern.written and trigger.within):
        return ""
    return trigger.within.relative_to(trigger.base).as_posix() + "/"


def _replaced(
    dialect: Dialect, patterns: Sequence[str], old: str, instead: Sequence[str]
) -> tuple[str, ...]:
    """The list with one pattern replaced. The halves of a split inline list are mended too."""
    found: list[str] = []
    for pattern in patterns:
        slip = spelling.slip(pattern, dialect)
        if pattern == old:
            found += instead
        elif slip and slip.code == "inline-list":
            found += slip.meant
        else:
            found.append(pattern)
    return tuple(found)


def _is_worth_suggesting(trigger: Trigger, pattern: Pattern, cause: _Cause, rule: Path) -> bool:
    """Whether the edit can be written in the rule, and the rule isn't for something else."""
    if trigger.written is not None and pattern.as_written not in trigger.written:
        return False
    if not all(text.startswith(_prefix(trigger, pattern)) for text in cause.instead):
        return False
    if cause.miss.nearness is not Nearness.SIBLING:
        return True
    package = cause.miss.folder
    if not pattern.text.removeprefix(package).startswith("*"):
        return True  # The two packages share a layout, which the pattern goes on to spell out.
    # For a whole package, only a rule that is a list of packages is likely to want another.
    above, _, name = package.rstrip("/").rpartition("/")
    listed = re.compile(rf"{re.escape(above)}/[^/*]+/\*")
    is_list = all(listed.match(each.text) for each in trigger.patterns)
    is_named_after_it = re.search(rf"\b{re.escape(name)}\b", rule.stem, re.IGNORECASE)
    return is_list and not is_named_after_it


def _causes(dialect: Dialect, pattern: str, path: Path, base: Path) -> Iterator[_Cause]:
    """At least one possible cause."""
    if not names_for(dialect.compile(pattern), path, base):
        whole = (0, len(path.as_posix()))
        yield _Cause(Miss("outside", "the path is outside the project", whole), -2)
        return
    for reading in spelling.readings(pattern, dialect):
        if _matches(dialect, reading.meant, path, base):
            yield _Cause(_as_miss(reading, path, base), 0, reading.meant)
    slip = spelling.slip(pattern, dialect)
    if not slip:
        yield from _causes_as_spelt(dialect, pattern, path, base)
        return
    yield _Cause(Miss(slip.code, slip.text), -1)
    # What was meant may miss too, and then mending the spelling alone wouldn't help.
    for meant in slip.meant:
        for cause in _causes_as_spelt(dialect, meant, path, base):
            if cause.instead:
                text = f"{slip.text}, and {cause.miss.text}"
                miss = Miss(slip.code, text, cause.miss.span, Nearness.TWO_FAULTS)
                instead = _replaced(dialect, slip.meant, meant, cause.instead)
                is_near = cause.miss.nearness > Nearness.TWO_FAULTS
                yield _Cause(miss, cause.fitting, instead) if is_near else cause.as_far()
            else:
                yield cause


def _as_miss(slip: spelling.Slip, path: Path, base: Path) -> Miss:
    bracketed = re.search(r"\[[^/]*\]", "/".join(names_under(path, base)))
    span = bracketed.span() if slip.code == "brackets" and bracketed else (0, 0)
    return Miss(slip.code, slip.text, span, Nearness.MISSPELT)


def _causes_as_spelt(dialect: Dialect, pattern: str, path: Path, base: Path) -> Iterator[_Cause]:
    glob = dialect.compile(pattern)
    if glob.negated:
        only = "it only excludes" if dialect.negation_excludes else "the ! turns its match around"
        yield _Cause(Miss("negation", f"{pattern} doesn't match: {only}"), -2)
    elif not glob.routes:
        yield _Cause(Miss("dead-pattern", "a leading # or an unclosed [ matches nothing"), -2)
    elif (fork := fork_of(pattern)) and len(dialect.alternatives(pattern)) > 1:
        for branch in fork.branches:
            for cause in _causes_as_spelt(dialect, fork.along(branch), path, base):
                edited = fork.edited(branch, cause.instead[0]) if cause.instead else ""
                yield cause._replace(instead=(edited,)) if edited else cause.as_far()
    else:
        names = names_under(path, base)
        written = parse(dialect, pattern)
        if glob.absolute and not _was_meant_as_relative(written, path):
            yield _of_absolute(written, path, len("/".join(names) or path.as_posix()))
        else:
            yield _cause(written, names or path.parts)


def _was_meant_as_relative(pattern: Written, path: Path) -> bool:
    """Whether an absolute pattern fails at its very first folder, as `/src/**` does."""
    top = path.as_posix().removeprefix("/").partition("/")[0]
    return not (pattern.folders and pattern.fits(pattern.folders[0], top))


def _of_absolute(pattern: Written, path: Path, shown_length: int) -> _Cause:
    """The pattern walks the whole path, of which only the end is shown."""
    names = tuple(path.as_posix().removeprefix("/").split("/"))
    cause = _cause(pattern, names)
    hidden = len("/".join(names)) - shown_length
    start, end = cause.miss.span
    span = (max(0, start - hidden), max(0, end - hidden))
    return cause._replace(miss=cause.miss._replace(span=span))


def _cause(pattern: Written, names: Names) -> _Cause:
    folders, name = names[:-1], names[-1]
    in_folders = folder_miss(pattern, folders)
    in_name = name_miss(pattern, name)
    fitting = 4 * named_steps_taken(pattern, folders)
    fitting += 2 if not in_folders else bool(pattern.name and not in_name)

    if not (in_folders or in_name) and name.startswith(".") and pattern.folders[-1] in STARS:
        in_name = dot_file_miss(name, pattern._replace(name="{*,.*}"))
    if in_name:
        shift = span_of(names, len(folders), len(names))[0]
        in_name = in_name._replace(span=(in_name.span[0] + shift, in_name.span[1] + shift))
    if in_folders and in_name:
        miss = _of_both(in_folders, in_name)
    else:
        miss = in_folders or in_name or Miss("dead-pattern", f"{pattern.text} doesn't match it")
    return _Cause(miss, fitting, (miss.edited.text,) if miss.edited else ())


def _of_both(in_folders: Miss, in_name: Miss) -> Miss:
    """The greater fault is the cause. Two slight ones are named and mended together."""
    is_other_place = in_folders.code == "folder" and in_folders.nearness <= Nearness.SIBLING
    if is_other_place:
        return in_folders._replace(nearness=Nearness.FAR, edited=None)
    if not in_name.edited or in_name.nearness <= Nearness.TWO_FAULTS:
        return in_name._replace(nearness=Nearness.FAR, edited=None)
    if not in_folders.edited:
        return in_folders
    text = f"{in_folders.text}, and {in_name.text}"
    edited = in_folders.edited._replace(name=in_name.edited.name)
    return in_folders._replace(text=text, nearness=Nearness.TWO_FAULTS, edited=edited)
