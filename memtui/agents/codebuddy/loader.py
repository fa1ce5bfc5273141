"""The files that load at start-up, and those in folders below the start folder."""

import os
from functools import cached_property
from pathlib import Path

from memtui.agents.codebuddy import imports, rules, shows_the_ide
from memtui.agents.codebuddy.rules import ENDINGS
from memtui.agents.kit.loading import mentions as near
from memtui.agents.kit.loading.sources import (
    drop_shadowed,
    hidden_by,
    misnamed,
    misplaced_files,
    read_source,
    skipped_sources,
)
from memtui.agents.kit.rules.rule_notes import wrong_extension
from memtui.disk.view import DiskView
from memtui.formats.frontmatter import flat_header
from memtui.model import Kind, Pattern, Reason, Source, State, Trigger

MAIN = ("CODEBUDDY.md", "CODEBUDDY.mdc")
SHARED = ("AGENTS.md", "AGENTS.mdc")
LOCAL = ("CODEBUDDY.local.md", "CODEBUDDY.local.mdc")
FOLDER = ".codebuddy"


class Loader:
    def __init__(self, view: DiskView, config: Path) -> None:
        self.view, self.cwd, self.config = view, view.cwd, config
        self.sources: list[Source] = []
        self._loaded: dict[Path, Path] = {}  # By real path: the name it loaded under.

    def start_up(self) -> list[Source]:
        self._first_of(self.config, MAIN, "user")
        self._rules(self.config / "rules", "user")
        for folder in [*self.cwd.parents[::-1], self.cwd][1:]:
            self._first_of(folder, MAIN + SHARED, "project")
            self._first_of(folder / FOLDER, MAIN + SHARED, "project")
        self._rules(self.cwd / FOLDER / "rules", "project")
        self._first_of(self.cwd, LOCAL, "local")
        self._expected_in_vain()
        return drop_shadowed(self.view, map(self._excused, self.sources))

    def _excused(self, source: Source) -> Source:
        """In a project that uses the IDE, a rule that only the IDE applies is most likely meant."""
        if source.reason.code != "unsupported" or not self._uses_ide:
            return source
        notes = tuple(note._replace(minor=True) for note in source.notes)
        return source._replace(reason=source.reason._replace(minor=True), notes=notes)

    @cached_property
    def _uses_ide(self) -> bool:
        return shows_the_ide(self.view)

    def _first_of(self, folder: Path, names: tuple[str, ...], scope: str) -> None:
        winner = None
        for path in (folder / name for name in names):
            if not self.view.exists(path):
                continue
            if winner:
                self.sources += skipped_sources(self.view, [path], scope, "main", hidden_by(winner))
            elif self._load(path, scope, "main"):
                winner = path

    def _rules(self, folder: Path, scope: str) -> None:
        for path in self.view.walk(folder) if self.view.kind(folder) != "broken" else [folder]:
            if path.name.endswith(ENDINGS) or not self.view.is_file(path):
                self._load(path, scope, "rule")
            elif reason := wrong_extension(path, ".md or .mdc"):
                self.sources += skipped_sources(self.view, [path], scope, "rule", reason)

    def _load(self, path: Path, scope: str, kind: Kind, importer: Source | None = None) -> bool:
        """Whether the file loads, now or earlier."""
        real = self.view.real(path)
        if first := self._loaded.get(real):
            if first != path and not importer:
                reason = Reason(
                    "duplicate", f"it is the same file as {first.name}, which loads once"
                )
                self.sources += skipped_sources(self.view, [path], scope, kind, reason)
            return True
        source = self.typed(path, scope, kind)
        if importer:
            source = source._replace(importer=importer.path, depth=importer.depth + 1)
        self.sources.append(source)
        if not source.kept:
            return False
        self._loaded[real] = path
        self._follow_imports(source)
        return True

    def typed(self, path: Path, scope: str, kind: Kind) -> Source:
        source = read_source(self.view, path, scope, kind)
        if source.state is State.SKIPPED:
            return source
        if (header := flat_header.read(source.raw)) and header.error:
            return source.as_unknown(f"memtui doesn't read frontmatter if {header.error}")
        rule = rules.parse(source.raw)
        rule_type, reason = rule.type, rule.reason
        if kind == "import" and rule_type in ("disabled", "unsupported"):
            rule_type = "MANUAL" if rule.patterns and not rule.always else "ALWAYS"
            reason = Reason("always", f"an import loads even when it is {rule.type}")
        elif scope == "nested" and rule_type == "unsupported":
            rule_type = "ALWAYS"  # `alwaysApply` plays no part in a nested file.
        source = source.with_notes(rule.notes).with_spans(rule.body)
        source = source._replace(type=rule_type, reason=reason._replace(path=path))
        if rule_type in ("disabled", "unsupported"):
            return source.skipped(source.reason)
        whole = self.view.read(path).whole
        if rule.units > rules.MAX_UNITS or not whole:
            size = f"{rule.units:,}" if whole else "millions of"
            text = f"its text has {size} UTF-16 units, and over {rules.MAX_UNITS:,} drops it whole"
            return source.skipped(Reason("too-long", text, path, manual="there is no limit"))
        if rule_type == "MANUAL":
            trigger = Trigger(rule.patterns, self.cwd)
            return source._replace(state=State.WAITING, trigger=trigger, identity=path)
        return source

    def _follow_imports(self, importer: Source) -> None:
        for count, mention in enumerate(imports.mentions(importer.raw, importer.kept[0])):
            path = near.resolve(self.view, importer.path, mention.written)
            if count == near.MAX_IMPORTS:
                self.sources.append(near.too_many(importer, mention.line))
                break
            if row := self._not_imported(importer, mention, path):
                self.sources.append(row)
            elif not (mention.hidden or mention.glued_to) and self.view.is_file(path):
                self._load(path, importer.scope, "import", importer)

    def _not_imported(
        self, importer: Source, mention: imports.Mention, path: Path
    ) -> Source | None:
        written, line, view = mention.written, mention.line, self.view
        if mention.hidden:
            meant = near.meant_file(view, importer.path, written)
            if not meant:
                return None
            if mention.glued_to == "`" or imports.is_in_code(importer.raw, mention):
                return near.failed_import(importer, meant, line, "import-in-code", "it is in code")
            text = "a stray backtick earlier in the file turns off every import after it"
            return near.failed_import(importer, meant, line, "import-backtick", text)
        if mention.glued_to:
            return near.glued(view, importer, mention.glued_to, written, line)
        if view.kind(path) in ("special", "broken"):
            return read_source(self.view, path, importer.scope, "import")._replace(
                importer=importer.path
            )
        if not view.is_file(path):
            return near.unresolved(view, importer, written, line)
        if importer.scope == "nested":
            text = "the imports of a nested file are not followed"
            return near.failed_import(importer, path, line, "import-ignored", text)
        if importer.depth >= near.MAX_HOPS:
            row = near.too_deep(importer, path, line)
            return row._replace(reason=row.reason._replace(manual="five hops are followed"))
        return None

    def _expected_in_vain(self) -> None:
        """Files that a user might expect to count, in places where the agent never looks."""
        own = self.cwd / FOLDER
        self.sources += misnamed(self.view, self.config, (*MAIN, "rules"), "user")
        self.sources += misnamed(self.view, self.cwd, (*MAIN, *SHARED, *LOCAL, FOLDER), "project")
        self.sources += misnamed(self.view, own, (*MAIN, *SHARED, "rules"), "project")
        user = {self.config / name: self.config / MAIN[0] for name in SHARED}
        self.sources += misplaced_files(self.view, user, "user")
        self.sources += misplaced_files(self.view, {own / n: self.cwd / n for n in LOCAL}, "local")
        singular = self.view.walk(own / "rule")
        right = {path: own / "rules" / path.relative_to(own / "rule") for path in singular}
        self.sources += misplaced_files(self.view, right, "project")
        notes = (path for path in self.view.children(own / "memory") if path.suffix == ".md")
        for_ide = Reason("ide-memory", "this is the IDE's memory, which the CLI never sends")
        self.sources += skipped_sources(self.view, notes, "project", "record", for_ide)
        rule = Reason("parent-rules", "only the start folder's rules load, never a parent's")
        text = "only the start folder's local file loads"
        local = Reason("parent-local", text, manual="local files load from parent folders too")
        for parent in self.cwd.parents[::-1]:
            if parent / FOLDER not in (self.config, self.view.home / FOLDER):
                self.sources += skipped_sources(
                    self.view, self._rule_files(parent), "project", "rule", rule
                )
            self.sources += skipped_sources(
                self.view, (parent / n for n in LOCAL), "local", "main", local
            )

    def _rule_files(self, folder: Path) -> list[Path]:
        return [p for p in self.view.walk(folder / FOLDER / "rules") if p.name.endswith(ENDINGS)]

    def nested(self, folder: Path) -> list[Source]:
        present = [folder / name for name in MAIN if self.view.is_file(folder / name)]
        if present:
            self._load_nested(present[0])
            hidden = hidden_by(present[0])
            self.sources += skipped_sources(self.view, present[1:], "nested", "main", hidden)
        broken = [folder / name for name in MAIN if self.view.kind(folder / name) == "broken"]
        self.sources += [read_source(self.view, path, "nested", "main") for path in broken]
        others = [folder / name for name in SHARED + LOCAL]
        others += [folder / FOLDER / name for name in MAIN + SHARED] + self._rule_files(folder)
        reason = Reason("nested-not-read", "below the start folder, only CODEBUDDY.md is read")
        return self.sources + skipped_sources(self.view, others, "nested", "main", reason)

    def _load_nested(self, path: Path) -> None:
        source = self.typed(path, "nested", "main")
        if source.kept:
            folder = path.parent.relative_to(self.cwd).as_posix()
            found = rules.parse(source.raw).patterns
            written = tuple(pattern.text for pattern in found)
            own = [_prefixed(folder, pattern) for pattern in found]
            patterns = tuple(filter(None, own)) or (Pattern(folder + "/**"),)
            source = source._replace(
                state=State.WAITING,
                type="MANUAL",
                identity=path,
                reason=Reason("nested", f"it loads for files in {folder}/", path),
                trigger=Trigger(patterns, self.cwd, path.parent, written),
                notes=tuple(note for note in source.notes if note.code != "always-with-paths"),
            )
        self.sources.append(source)
        if source.state is State.WAITING:
            self._follow_imports(source)


def _prefixed(folder: str, pattern: Pattern) -> Pattern | None:
    negation = "!" if pattern.text.startswith("!") else ""
    bare = pattern.text.removeprefix(negation).replace("\\", "/")
    if os.path.isabs(bare):
        return pattern
    bare = bare.removeprefix("./")
    if bare.startswith(".."):
        return None
    return pattern._replace(text=f"{negation}{folder}/{bare}", written=pattern.text)
