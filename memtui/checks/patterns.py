"""Patterns that never trigger, or trigger nearly everywhere."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from memtui.agents.api import RuleFormat
from memtui.agents.kit.rules.form import set_rule
from memtui.analysis import Analysis
from memtui.checks.finding import Finding, Fix, finding
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import split_commas
from memtui.formats.globs import spelling
from memtui.formats.globs.dialects import Dialect, check_count
from memtui.formats.globs.explain import IN_VAIN
from memtui.formats.globs.names import TooCostly, is_literal
from memtui.formats.globs.search import PathSearch
from memtui.model import Pattern, Reason, Source, Trigger
from memtui.text.words import plural

_PLAIN = ("inline-list", "trailing-comment", "dot-slash", "trailing-slash", "full-width-comma")


def patterns(analysis: Analysis, sources: Sequence[Source]) -> Iterator[Finding]:
    rules, dialect, files = analysis.rules, analysis.dialect, analysis.files
    for source in sources:
        if not (rules and dialect and files and source.trigger):
            continue
        try:
            check_count(source.trigger.patterns)
            yield from _Rule(analysis, rules, dialect, files, source, source.trigger).check()
        except TooCostly as error:
            yield finding(Reason("pattern-too-costly", str(error), line=source.reason.line), source)


def _empty_submodules(view: DiskView) -> list[Path]:
    names = re.findall(r"(?m)^\s*path *= *(.*\S)", view.read(view.repository / ".gitmodules").text)
    return [path for name in names if not view.children(path := view.repository / name)]


class _Fault(NamedTuple):
    code: str
    cause: str
    meant: Sequence[str] | None = (
        None  # What should stand in the pattern's place, if that is known.
    )


class _Rule:
    def __init__(
        self,
        analysis: Analysis,
        rules: RuleFormat,
        dialect: Dialect,
        files: PathSearch,
        source: Source,
        trigger: Trigger,
    ) -> None:
        self.analysis, self.dialect, self.files = analysis, dialect, files
        self.rules, self.source, self.trigger = rules, source, trigger

    @cached_property
    def matched(self) -> int:
        return self.analysis.matched(self.source)

    def count(self, *patterns: str) -> int:
        found = (self.files.by_pattern(self.dialect, p, self.trigger.base) for p in patterns)
        return sum(files.bit_count() for files in found)

    def check(self) -> Iterator[Finding]:
        """One finding for each kind of fault, however many patterns have it."""
        kinds: dict[str, dict[Pattern, _Fault]] = {}
        for pattern in self.trigger.patterns:
            if fault := self._fault(pattern):
                kinds.setdefault(fault.code, {})[pattern] = fault
        if not self.matched and len(kinds) > 1:
            kinds.pop("no-match", None)  # They may be spare, once the slip is mended.
        yield from (self._found(code, faults) for code, faults in kinds.items())

    def _fault(self, pattern: Pattern) -> _Fault | None:
        text = pattern.text
        count, slip = self.count(text), spelling.slip(text, self.dialect)
        if not count and (absolute := self._absolute(text)):
            return absolute
        if slip and not (count and slip.code in ("joined-patterns", "backslash")):
            return _Fault(slip.code, f"{text} doesn't match as meant: {slip.text}", slip.meant)
        if self.dialect.compile(text).negated:
            if not self.dialect.negation_excludes:
                cause = f"{text} excludes nothing: it triggers the rule for {plural(count, 'file')}"
                return _Fault("negation", cause, ())
            in_vain = self._excludes_in_vain(pattern)
            return _Fault("negation", f"{text} excludes nothing: {IN_VAIN}") if in_vain else None
        if count or self.source.scope == "user" or self._lies_elsewhere(text):
            return None
        return self._unmatched(text)

    def _absolute(self, text: str) -> _Fault | None:
        view, folder = self.analysis.view, self._folder(text)
        is_home = text.startswith("~/")
        on_one_machine = re.match(r"[A-Za-z]:[/\\]|/(home|Users)/", text) or text.startswith(
            view.home.parent.as_posix() + "/"
        )
        works_here = not self.dialect.negation_excludes and view.exists(view.cwd / folder)
        if not is_home and (works_here or not on_one_machine):
            return None
        whole = view.home.as_posix() + text[1:] if is_home else text
        inside = whole.removeprefix(self.trigger.base.as_posix() + "/")
        why = "~ isn't expanded" if is_home else "it is a path on one machine"
        cause = f"{text} never matches: {why}, and patterns start from {self.trigger.base.name}/"
        return _Fault("absolute-pattern", cause, None if inside == whole else (inside,))

    def _excludes_in_vain(self, pattern: Pattern) -> bool:
        rest = self.trigger._replace(
            patterns=tuple(p for p in self.trigger.patterns if p != pattern)
        )
        without = self.files.by_trigger(self.dialect, rest) if rest.patterns else 0
        named = self.files.by_pattern(self.dialect, pattern.text, self.trigger.base)
        return bool(without & named) and without == self.matched

    def _unmatched(self, text: str) -> _Fault | None:
        for guess in spelling.readings(text, self.dialect):
            if self._adds_files(*guess.meant):
                code = "no-match" if guess.code == "depth" else guess.code
                return _Fault(code, f"{text} matches no file: {guess.text}", guess.meant)
        cause, folder = f"{text} matches no file", self._folder(text).lstrip("/")
        if moved := self._moved(text):
            return _Fault(
                "no-match", f"{cause}, but {moved} matches {self.count(moved):,}", (moved,)
            )
        if not self.matched:
            hidden = self.files.by_pattern(self.dialect, text, self.trigger.base, dots=True)
            example = next(self.files.each(hidden), "")
            dotted = f": * and ** pass over a name that starts with a dot, as in {example}"
            return _Fault("no-match", cause + (dotted if hidden else " in the project"))
        # Beside a pattern that works, one for files that don't exist yet is foresight.
        if self.analysis.view.exists(self.trigger.base / folder):
            return None
        return _Fault("no-match", f"{cause}, as there is no folder {folder}/", ())

    def _adds_files(self, *patterns: str) -> bool:
        found = (self.files.by_pattern(self.dialect, p, self.trigger.base) for p in patterns)
        return any(files & ~self.matched for files in found)

    @staticmethod
    def _folder(pattern: str) -> str:
        """The folders that a pattern starts with, by name."""
        steps = pattern.split("/")[:-1]
        return "/".join(takewhile(lambda step: is_literal(step) and "{" not in step, steps))

    def _lies_elsewhere(self, pattern: str) -> bool:
        """Whether it may match files that aren't listed: ignored ones, or ones outside."""
        view, base = self.analysis.view, self.trigger.base
        name = self._folder(pattern)
        folder = base / (name.lstrip("/") if self.dialect.negation_excludes else name)
        if not folder.is_relative_to(view.cwd):
            return view.exists(folder) and len(folder.parts) > 1
        if name and any(
            folder.is_relative_to(s) or s.is_relative_to(folder) for s in _empty_submodules(view)
        ):
            return True
        relative = "/".join(folder.parts[len(view.cwd.parts) :])
        if view.kind(folder) == "folder" and relative not in self.files.folders:
            return ".." not in relative and bool(view.children(folder))
        return any(
            view.is_file(child) and self.dialect.decide([pattern], child, base)[0]
            for child in view.children(folder)[:500]
        )

    def _moved(self, pattern: str) -> str:
        """The pattern with the folder that it most likely means now, if that matches anything."""
        from rapidfuzz import fuzz, process

        old = self._folder(pattern)
        if not old or self.trigger.base != self.files.root or old in self.files.folders:
            return ""
        folders = [folder for folder in self.files.folders if folder]
        namesakes = [f for f in folders if f.rpartition("/")[2] == old.rpartition("/")[2]]
        if self.matched:
            # In a rule that works, a like name is more often a sibling's than the folder's new one.
            steps = set(old.split("/"))
            namesakes = [
                f for f in namesakes if steps <= (new := set(f.split("/"))) or new <= steps
            ]
        for choices, cutoff in ((namesakes, 0), (folders, 90 if self.matched else 70)):
            for folder, _, _ in process.extract(
                old, choices, scorer=fuzz.ratio, score_cutoff=cutoff
            ):
                moved = "/".join(map(self.dialect.escape, folder.split("/"))) + pattern[len(old) :]
                if self.count(moved):
                    return moved if self._adds_files(moved) else ""
        return ""

    def _found(self, code: str, faults: dict[Pattern, _Fault]) -> Finding:
        (pattern, first), *more = sorted(faults.items(), key=lambda row: row[1].meant is None)
        cause = first.cause
        if code == "no-match" and more and not self.matched and not first.meant:
            cause = f"none of its {len(faults)} patterns matches a file in the project"
        elif more and code != "inline-list":
            cause += f"; the same goes for {plural(len(more), 'more pattern')}"
        reason = Reason(code, cause, line=pattern.line)
        return finding(
            reason, self.source, None if first.meant is None else self._fix(code, faults)
        )

    def _fix(self, code: str, faults: dict[Pattern, _Fault]) -> Fix | None:
        known = {old: fault.meant for old, fault in faults.items() if fault.meant is not None}
        new = [
            text
            for old in self.trigger.patterns
            for text in known.get(old, self._mended(old, code))
        ]
        meant = [text for texts in known.values() for text in texts]
        title = (
            f"Write {', '.join(meant)}"
            if meant
            else f"Remove {', '.join(old.text for old in known)}"
        )
        if code == "inline-list":
            new, title = self._as_yaml() or new, "Write it as a block list"
        if not new or self.trigger.derived:
            return None
        # Without a slash, what was meant for the top folder alone matches in every folder.
        widens = code == "dot-slash" and not all("/" in text for text in meant)
        patterns = tuple(dict.fromkeys(new))

        def rewrite(batch: Batch) -> None:
            set_rule(self.rules, batch, self.source, self.source.path, patterns=patterns)

        return Fix(
            title + ", which matches in every folder" * widens,
            rewrite,
            code in _PLAIN and not widens,
        )

    def _mended(self, pattern: Pattern, code: str) -> Sequence[str]:
        slip = spelling.slip(pattern.text, self.dialect)
        return (
            slip.meant if slip and slip.code in (code, *_PLAIN) and slip.meant else [pattern.text]
        )

    def _as_yaml(self) -> list[str]:
        """What a valid inline list says, even one that runs over several lines."""
        header = yaml_header.read(self.source.raw)
        items = header.values.get(self.rules.patterns_key) if header else None
        texts = [item for item in items if isinstance(item, str)] if isinstance(items, list) else []
        return [piece.strip() for text in texts for piece in split_commas(text) if piece.strip()]
