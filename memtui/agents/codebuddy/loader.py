"""The files that load at start-up, and those in folders below the start folder."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from memtui.agents.codebuddy import (
    FOLDER,
    LOCAL_NAMES,
    MAIN_NAMES,
    SHARED_NAMES,
    imports,
    project_uses_ide,
    rules,
)
from memtui.agents.codebuddy.imports import Mention
from memtui.agents.codebuddy.unread_files import find_unread_files, find_unread_nested_files
from memtui.agents.kit.loading import mentions
from memtui.agents.kit.loading.at_words import AtWords
from memtui.agents.kit.loading.sources import drop_shadowed, hidden_by, read_source, skipped_sources
from memtui.agents.kit.rules.rule_notes import explain_wrong_extension
from memtui.disk.view import DiskView
from memtui.formats.frontmatter import flat_header
from memtui.model import Kind, Pattern, Reason, Source, State, Trigger


class Loader:
    """Gathers rows in the agent's order. Use a new one for start-up, and for each nested folder."""

    def __init__(self, view: DiskView, user_folder: Path) -> None:
        self.view = view
        self.cwd = view.cwd
        self.user_folder = user_folder
        self.sources: list[Source] = []
        self._at_words = AtWords(self.view)
        self._loaded_as: dict[Path, Path] = {}  # By real path: the name that it loaded under.

    # Start-up.

    def load_start_up(self) -> list[Source]:
        """Return a row for each file that loads at start-up, or that a user might expect to."""
        self._load_first_of(self.user_folder, MAIN_NAMES, scope="user")
        self._load_rules(self.user_folder / "rules", scope="user")
        from_the_top = [*reversed(self.cwd.parents), self.cwd]
        for folder in from_the_top[1:]:  # The agent leaves out the file system's root.
            self._load_first_of(folder, MAIN_NAMES + SHARED_NAMES, scope="project")
            self._load_first_of(folder / FOLDER, MAIN_NAMES + SHARED_NAMES, scope="project")
        self._load_rules(self.cwd / FOLDER / "rules", scope="project")
        self._load_first_of(self.cwd, LOCAL_NAMES, scope="local")
        self.sources += find_unread_files(self.view, self.user_folder)
        rows = [self._excuse_ide_rule(source) for source in self.sources]
        return drop_shadowed(self.view, rows)

    def _excuse_ide_rule(self, source: Source) -> Source:
        """Mark the faults of a rule that only the IDE applies as minor, if the project uses it.

        There, such a rule is most likely meant. Any other row is returned as it is.
        """
        if source.reason.code != "unsupported" or not self._uses_ide:
            return source
        notes = tuple(note._replace(minor=True) for note in source.notes)
        return source._replace(reason=source.reason._replace(minor=True), notes=notes)

    @cached_property
    def _uses_ide(self) -> bool:
        return project_uses_ide(self.view)

    def _load_first_of(self, folder: Path, names: tuple[str, ...], scope: str) -> None:
        """Load the first of these files that the agent accepts, and add later ones as hidden."""
        winner = None
        for name in names:
            path = folder / name
            if not self.view.exists(path):
                continue
            if winner:
                self.sources += skipped_sources(
                    self.view, [path], scope, kind="main", reason=hidden_by(winner)
                )
                continue
            is_accepted = self._load_file(path, scope, kind="main")
            if is_accepted:
                winner = path

    def _load_rules(self, folder: Path, scope: str) -> None:
        """Load each rule in and below a folder, and add skipped rows for what else is there."""
        if self.view.kind(folder) == "broken":
            self._load_file(folder, scope, kind="rule")  # Its row says that the link is broken.
            return
        for path in self.view.walk(folder):
            # What isn't a file, such as a broken link, gets a row that says so, whatever its name.
            if path.name.endswith(rules.ENDINGS) or not self.view.is_file(path):
                self._load_file(path, scope, kind="rule")
                continue
            reason = explain_wrong_extension(path, ".md or .mdc")
            if reason:
                self.sources += skipped_sources(
                    self.view, [path], scope, kind="rule", reason=reason
                )

    # One file.

    def _load_file(
        self, path: Path, scope: str, kind: Kind, importer: Source | None = None
    ) -> bool:
        """Add the rows of a file and its imports. Return whether it loads, now or earlier."""
        real_path = self.view.real(path)
        earlier_path = self._loaded_as.get(real_path)
        if earlier_path:
            if earlier_path != path and not importer:
                text = f"it is the same file as {earlier_path.name}, which loads once"
                reason = Reason("duplicate", text)
                self.sources += skipped_sources(self.view, [path], scope, kind, reason)
            return True

        source = self._read_file(path, scope, kind)
        if importer:
            source = source._replace(importer=importer.path, depth=importer.depth + 1)
        self.sources.append(source)
        if not source.kept:  # No part of it is ever sent.
            return False
        self._loaded_as[real_path] = path
        self._follow_imports(source)
        return True

    def _read_file(self, path: Path, scope: str, kind: Kind) -> Source:
        """Return a file's row, which its frontmatter and size make loaded, waiting or skipped."""
        source = read_source(self.view, path, scope, kind)
        if source.state is State.SKIPPED:
            return source
        header = flat_header.read(source.raw)
        if header and header.error:
            return source.as_unknown(f"memtui doesn't read frontmatter if {header.error}")

        rule = rules.parse(source.raw)
        if rule.type in rules.UNSENT_TYPES:
            rule = _with_exceptions_applied(rule, scope, kind)
        source = source.with_notes(rule.notes).with_spans(rule.body)
        source = source._replace(type=rule.type, reason=rule.reason._replace(path=path))
        if rule.type in rules.UNSENT_TYPES:
            return source.skipped(source.reason)

        if not self.view.read(path).is_whole:
            return source.skipped(_too_long_reason(path, size="millions of"))
        if rule.body_length > rules.MAX_UNITS:
            return source.skipped(_too_long_reason(path, size=f"{rule.body_length:,}"))
        if rule.type == rules.MANUAL:  # The agent's word for a rule that waits for a path.
            trigger = Trigger(rule.patterns, self.cwd)
            return source._replace(state=State.WAITING, trigger=trigger, identity=path)
        return source

    # Imports.

    def _follow_imports(self, importer: Source) -> None:
        """Load the files that a file imports, and add a row for each import that fails."""
        if not self._at_words.may_name_a_file(importer):
            return
        body = importer.kept[0]
        for count, mention in enumerate(imports.find_mentions(importer.raw, body)):
            if count == mentions.MAX_IMPORTS:
                self.sources.append(mentions.too_many_row(importer, mention.line))
                break
            path = mentions.resolve(self.view, importer.path, mention.written)
            failure = self._explain_failed_import(importer, mention, path)
            if failure:
                self.sources.append(failure)
            elif mention.is_import and self.view.is_file(path):
                self._load_file(path, importer.scope, kind="import", importer=importer)

    def _explain_failed_import(
        self, importer: Source, mention: Mention, path: Path
    ) -> Source | None:
        """Return a row that says why a mention doesn't import `path`.

        Return None if it does, or if it was never meant as an import.
        """
        view = self.view
        line = mention.line
        if mention.is_hidden:
            return self._explain_hidden_mention(importer, mention)
        if mention.glued_to:
            return mentions.explain_glued(view, importer, mention.glued_to, mention.written, line)
        if view.kind(path) in ("special", "broken"):
            unreadable = read_source(view, path, importer.scope, kind="import")
            return unreadable._replace(importer=importer.path)
        if not view.is_file(path):
            return mentions.explain_unresolved(view, importer, mention.written, line)
        if importer.scope == "nested":
            text = "the imports of a nested file are not followed"
            return mentions.failed_import(importer, path, line, "import-ignored", text)
        if importer.depth >= mentions.MAX_HOPS:
            row = mentions.too_deep_row(importer, path, line)
            return row._replace(reason=row.reason._replace(manual="five hops are followed"))
        return None

    def _explain_hidden_mention(self, importer: Source, mention: Mention) -> Source | None:
        """Return a row for a mention that backticks hide, or None if it names no file."""
        path = mentions.find_meant_file(self.view, importer.path, mention.written)
        if not path:
            return None
        line = mention.line
        if mention.glued_to == "`" or imports.is_in_code(importer.raw, mention):
            return mentions.failed_import(importer, path, line, "import-in-code", "it is in code")
        text = "a stray backtick earlier in the file turns off every import after it"
        return mentions.failed_import(importer, path, line, "import-backtick", text)

    # Folders below the start folder.

    def load_nested(self, folder: Path) -> list[Source]:
        """Return the rows of a folder below the start folder, where only CODEBUDDY.md counts."""
        view = self.view
        paths = [folder / name for name in MAIN_NAMES]
        files = [path for path in paths if view.is_file(path)]
        if files:
            winner = files[0]
            self._load_nested_file(winner)
            self.sources += skipped_sources(
                view, files[1:], scope="nested", kind="main", reason=hidden_by(winner)
            )
        for path in paths:
            if view.kind(path) == "broken":
                self.sources.append(read_source(view, path, scope="nested", kind="main"))
        return self.sources + find_unread_nested_files(view, folder)

    def _load_nested_file(self, path: Path) -> None:
        """Add the row of a nested file, which waits for its folder, and rows for its imports."""
        source = self._read_file(path, scope="nested", kind="main")
        if not source.kept:  # No part of it is ever sent.
            self.sources.append(source)
            return
        folder_name = path.parent.relative_to(self.cwd).as_posix()
        written_patterns = rules.parse(source.raw).patterns
        trigger = Trigger(
            _patterns_for_folder(folder_name, written_patterns),
            base=self.cwd,
            within=path.parent,
            written=tuple(pattern.text for pattern in written_patterns),
        )
        reason = Reason("nested", f"it loads for files in {folder_name}/", path)
        # `alwaysApply` plays no part in a nested file, so it can't override the patterns.
        notes = tuple(note for note in source.notes if note.code != "always-with-paths")
        source = source.waiting(trigger, reason)
        source = source._replace(type=rules.MANUAL, identity=path, notes=notes)
        self.sources.append(source)
        self._follow_imports(source)


def _with_exceptions_applied(rule: rules.ParsedRule, scope: str, kind: Kind) -> rules.ParsedRule:
    """Give a disabled or unsupported rule the type that it has as an import or a nested file.

    An import counts in either case, and a nested file if it is only unsupported.
    """
    if kind == "import":
        reason = Reason("always", f"an import loads even when it is {rule.type}")
        if rule.patterns and not rule.always_apply:
            return rule._replace(type=rules.MANUAL, reason=reason)
        return rule._replace(type=rules.ALWAYS, reason=reason)
    if scope == "nested" and rule.type == rules.UNSUPPORTED:
        return rule._replace(type=rules.ALWAYS)  # `alwaysApply` plays no part in a nested file.
    return rule


def _too_long_reason(path: Path, size: str) -> Reason:
    text = f"its text has {size} UTF-16 units, and over {rules.MAX_UNITS:,} drops it whole"
    return Reason("too-long", text, path, manual="there is no limit")


def _patterns_for_folder(folder_name: str, written: Sequence[Pattern]) -> tuple[Pattern, ...]:
    """Return a nested file's patterns as they read from the start folder.

    With no usable pattern, the file is for everything in its folder.
    """
    patterns = []
    for pattern in written:
        prefixed = _prefix_with_folder(folder_name, pattern)
        if prefixed:
            patterns.append(prefixed)
    if not patterns:
        return (Pattern(folder_name + "/**"),)
    return tuple(patterns)


def _prefix_with_folder(folder_name: str, pattern: Pattern) -> Pattern | None:
    """Put a folder before a relative pattern, and after its `!` if it has one.

    Return None for a pattern that starts with `..`, which the agent drops.
    """
    negation = "!" if pattern.text.startswith("!") else ""
    glob = pattern.text.removeprefix(negation).replace("\\", "/")
    if os.path.isabs(glob):
        return pattern
    glob = glob.removeprefix("./")
    if glob.startswith(".."):
        return None
    return pattern._replace(text=f"{negation}{folder_name}/{glob}", written=pattern.text)
