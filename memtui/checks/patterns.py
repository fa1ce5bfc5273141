"""Patterns that never trigger, or trigger nearly everywhere."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from memtui.agents.api import RuleFormat
from memtui.agents.forms.rule import set_rule
from memtui.analysis import Analysis
from memtui.checks.finding import Finding, Fix, finding
from memtui.disk.batch import Batch
from memtui.formats import yaml_header
from memtui.formats.frontmatter import split_commas
from memtui.formats.globs import spelling
from memtui.formats.globs.dialects import Dialect, check_count
from memtui.formats.globs.explain import IN_VAIN
from memtui.formats.globs.names import TooCostly, is_literal
from memtui.formats.globs.search import PathSearch
from memtui.formats.text import line_end, plural, split_lines
from memtui.model import Pattern, Reason, Source, Trigger

_PLAIN = ("inline-list", "trailing-comment", "dot-slash", "trailing-slash", "full-width-comma")


def patterns(analysis: Analysis, sources: Sequence[Source]) -> Iterator[Finding]:
    rules, dialect, files = analysis.agent.rules, analysis.dialect, analysis.files
    for source in sources:
        if not (rules and dialect and files and source.trigger):
            continue
        rule, line = (
            _Rule(analysis, rules, dialect, files, source, source.trigger),
            source.reason.line,
        )
        try:
            check_count(source.trigger.patterns)
            for pattern in source.trigger.patterns:
                line = pattern.line
                yield from rule.check(pattern)
        except TooCostly as error:
            yield finding(Reason("pattern-too-costly", str(error), line=line), source)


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

    def check(self, pattern: Pattern) -> Iterator[Finding]:
        text = pattern.text
        count, slip = self.count(text), spelling.slip(text, self.dialect)
        if slip and not (count and slip.code in ("joined-patterns", "backslash")):
            cause = f"{text} doesn't match as meant: {slip.text}"
            yield self._found(slip.code, cause, pattern, slip.meant)
        elif self.dialect.compile(text).negated:
            if not self.dialect.negation_excludes:
                cause = f"{text} excludes nothing: it triggers the rule for {plural(count, 'file')}"
                yield self._found("negation", cause, pattern, ())
            elif self._excludes_in_vain(pattern):
                cause = f"{text} excludes nothing: {IN_VAIN}"
                yield finding(Reason("negation", cause, line=pattern.line), self.source)
        elif not count and self.source.scope != "user" and not self._lies_elsewhere(text):
            yield self._unmatched(pattern)

    def _excludes_in_vain(self, pattern: Pattern) -> bool:
        rest = self.trigger._replace(
            patterns=tuple(p for p in self.trigger.patterns if p != pattern)
        )
        without = self.files.by_trigger(self.dialect, rest) if rest.patterns else 0
        named = self.files.by_pattern(self.dialect, pattern.text, self.trigger.base)
        return bool(without & named) and without == self.matched

    def _unmatched(self, pattern: Pattern) -> Finding:
        text = pattern.text
        for guess in spelling.readings(text, self.dialect):
            if self.count(*guess.meant):
                code = "no-match" if guess.code == "depth" else guess.code
                return self._found(
                    code, f"{text} matches no file: {guess.text}", pattern, guess.meant
                )
        cause = f"{text} matches no file in the project"
        if moved := self._moved(text):
            cause += f"; {moved} matches {plural(self.count(moved), 'file')}"
            return self._found("no-match", cause, pattern, (moved,))
        # Beside a pattern that works, one for files that don't exist yet is foresight.
        works = self.matched and self.analysis.view.exists(self.trigger.base / self._folder(text))
        return finding(Reason("no-match", cause, line=pattern.line, minor=bool(works)), self.source)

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
        for choices, cutoff in ((namesakes, 0), (folders, 70)):
            for folder, _, _ in process.extract(
                old, choices, scorer=fuzz.ratio, score_cutoff=cutoff
            ):
                moved = "/".join(map(self.dialect.escape, folder.split("/"))) + pattern[len(old) :]
                if self.count(moved):
                    return moved
        return ""

    def _found(self, code: str, cause: str, pattern: Pattern, meant: Sequence[str]) -> Finding:
        new = [
            text
            for old in self.trigger.patterns
            for text in (meant if old == pattern else self._mended(old, code))
        ]
        if code == "inline-list":
            new = self._as_yaml() or new
        fix = None
        if new and not self.trigger.derived:
            title = (
                f"Write {', '.join(meant or new)}" if code != "negation" else "Make it a comment"
            )
            title = "Write it as a block list" if code == "inline-list" else title
            # Without a slash, what was meant for the top folder alone matches in every folder.
            widens = code == "dot-slash" and not all("/" in text for text in meant)
            title += ", which matches in every folder" * widens
            fix = Fix(title, lambda batch: self._rewrite(batch, new), code in _PLAIN and not widens)
        return finding(Reason(code, cause, line=pattern.line), self.source, fix)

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

    def _rewrite(self, batch: Batch, new: list[str]) -> None:
        path = self.source.path
        set_rule(self.rules, batch, self.source, path, patterns=tuple(new))
        text = batch.text(path)
        header = self.rules.header(text)
        words = set(re.findall(r"\w+", text[: header.end] if header else ""))
        lost = [p.text for p in self.trigger.patterns if set(re.findall(r"\w+", p.text)) - words]
        lost += [p.text for p in self.trigger.patterns if p.text[0] == "!" and p.text not in new]
        if header and lost:
            lines, at = split_lines(text), header.lines[self.rules.patterns_key] - 1
            lines[at:at] = [
                f"# was {' '.join(p.split())}{line_end(text)}" for p in dict.fromkeys(lost)
            ]
            batch.write(path, "".join(lines))
