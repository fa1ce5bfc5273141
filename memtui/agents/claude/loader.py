"""The files that load at start-up, and those in folders below the start folder."""

import re
from pathlib import Path

from memtui.agents.claude import config as places
from memtui.agents.claude import document
from memtui.agents.claude.config import FOLDER, Config, as_flag
from memtui.agents.kit.loading import mentions as near
from memtui.agents.kit.loading.sources import (
    FOR_MATCHES,
    drop_shadowed,
    hidden_by,
    misnamed,
    misplaced_files,
    read_source,
    skipped_sources,
)
from memtui.agents.kit.rules.rule_notes import wrong_extension
from memtui.disk.view import DiskView
from memtui.formats.frontmatter.header import TOO_COMPLEX
from memtui.model import Kind, Reason, Source, State, Trigger

MAIN, LOCAL, SHARED = "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"
_SAME = Reason("duplicate", "the same text has already loaded")
MAX_BYTES = 4 * 2**20
# Each of these was seen to load. Others were refused, or were not tried.
_IMPORTABLE = frozenset(
    """md txt text json yaml yml toml xml csv html htm css scss sass less sql js mjs cjs
    jsx ts mts cts tsx py pyi pyw go rs sh bash zsh fish ps1 bat cmd rb erb rake java kt
    kts scala sbt c h cc cpp cxx hpp hxx cs swift php lua r dart ex exs erl hrl clj cljs
    cljc edn hs lhs elm ml mli f f90 f95 for pl pm vue svelte astro ejs hbs pug jade ini
    cfg conf config env properties graphql gql proto rst adoc asciidoc org tex latex
    lock log diff patch cmake make makefile gradle""".split()
)


class Loader:
    """One pass, in which each real file loads once."""

    def __init__(self, view: DiskView, config: Config, within: Path | None = None) -> None:
        self.view, self.cwd, self.config = view, view.cwd, config
        self.within = within  # The nested folder that this pass is for.
        self.sources: list[Source] = []
        self.shared_off: Reason | None = None  # Why AGENTS.md isn't read, once that is known.
        self._seen: dict[Path, Path] = {}

    def start_up(self) -> list[Source]:
        config, cwd = self.config, self.cwd
        self._load(places.MANAGED / MAIN, "managed", "main")
        self._managed_text()
        self._load(config.user / MAIN, "user", "main")
        self.user_rules()
        ends = {}  # Where each folder's files end, for its AGENTS.md to follow them.
        for folder in [*cwd.parents[::-1], cwd]:
            self._start_folder(folder)
            ends[folder] = len(self.sources)
        self._add_shared(ends)
        self._added_folders()
        self._expected_in_vain()
        sources = drop_shadowed(self.view, self.sources)
        if config.mode != "managed-only":
            return sources
        off = Reason("excluded", "the user's settings have `instructionFiles: managed-only`")
        return [s.skipped(off) if s.sent and s.scope != "managed" else s for s in sources]

    def _managed_text(self) -> None:
        text, file = self.config.settings.find("claudeMd")
        if file and file in self.config.managed and isinstance(text, str) and text.strip():
            said = "`claudeMd` in the managed settings loads at every start"
            reason = Reason("setting-text", said, file, evidence="from the manual")
            source = Source(file, "managed", "record", State.LOADED, reason, text, name="claudeMd")
            if not self.config.disabled_by:
                self.sources.append(source.with_spans((0, len(text))))

    def _added_folders(self) -> None:
        variable = "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD"
        is_on, start = as_flag(self.config.settings.variable(variable)[0] or ""), len(self.sources)
        for folder in self.config.added_folders:
            for path in (folder / MAIN, folder / FOLDER / MAIN):
                self._load(path, "added", "main")
            self._rules(folder / FOLDER / "rules", "added", folder)
            self._load(folder / LOCAL, "added", "main")
        off = Reason("added-folder-off", f"an added folder's files load only with {variable}=1")
        rows = (row if is_on else row.skipped(off) for row in self.sources[start:])
        self.sources[start:] = [
            row._replace(reason=row.reason._replace(evidence="from the manual")) for row in rows
        ]

    def _is_main_checkouts(self, folder: Path) -> Reason | None:
        config = self.config
        in_main = config.checkout != config.root and config.checkout.is_relative_to(config.root)
        if in_main and folder.is_relative_to(config.root) and folder in config.checkout.parents:
            return Reason("main-checkout", "a worktree has its own copy of the project's files")
        return None

    def _start_folder(self, folder: Path) -> None:
        own = folder / FOLDER
        mains, rules = [folder / MAIN], own / "rules"
        if own != self.view.real(self.view.home) / FOLDER:
            mains.append(own / MAIN)
        if reason := self._is_main_checkouts(folder):
            self.sources += skipped_sources(
                self.view, [*mains, *self.view.walk(rules)], "project", "main", reason
            )
        else:
            for path in mains:
                self._load(path, "project", "main")
            if len(mains) > 1:
                self._rules(rules, "project", folder)
        self._load(folder / LOCAL, "local", "main")

    def _add_shared(self, ends: dict[Path, int]) -> None:
        own, added = [s for s in self.sources if s.scope in ("project", "local")], 0
        self.shared_off = self._why_no_shared(own)
        for folder, end in ends.items():
            off = self._is_main_checkouts(folder) or self.shared_off
            rows = self._shared(folder, "project", off, self.sources)
            self.sources[end + added : end + added] = rows
            added += len(rows)

    def _why_no_shared(self, own: list[Source]) -> Reason | None:
        mode = self.config.mode
        if mode in ("claude-md", "managed-only"):
            return Reason("excluded", f"the user's settings have `instructionFiles: {mode}`")
        if self.config.plugin_off:
            return Reason("excluded", "`enabledPlugins` turns the AGENTS.md plugin off")
        mains = (s for s in own if s.kind == "main")
        first = next((s for s in mains if s.text or self._was_imported(s)), None)
        if not first or mode == "claude-md-and-agents-md":
            return None
        return hidden_by(first.path)

    def _was_imported(self, link: Source) -> bool:
        first = self._seen.get(self.view.real(link.path))
        return any(s.path == first and s.importer for s in self.sources)

    def _shared(
        self, folder: Path, scope: str, off: Reason | None, sent: list[Source]
    ) -> list[Source]:
        paths = [folder / SHARED, folder / FOLDER / SHARED]
        if off:
            return skipped_sources(self.view, paths, scope, "main", off)
        inner = Loader(self.view, self.config, self.within)
        for path in paths:
            inner._load(path, scope, "main")
        texts = {source.text for source in sent if source.sent} if inner.sources else set()
        names = (
            {
                self.view.real(s.path) if s.path.name == SHARED else s.path
                for s in sent
                if s.sent or s.reason is _SAME
            }
            if texts
            else set()
        )
        rows = []
        for source in inner.sources:
            is_copy = source.text in texts
            if self.within and source.importer:
                is_copy = source.path in names
            rows.append(source.skipped(_SAME) if source.text and is_copy else source)
            texts.add(source.text)
        return rows

    def nested(
        self, off: Reason | None, sent: list[Source], skip_own: bool
    ) -> tuple[list[Source], list[Source]]:
        """The folder's own files, and its AGENTS.md files, which a touch sends last."""
        folder = self.within or self.cwd
        for path in (folder / MAIN, folder / FOLDER / MAIN, folder / LOCAL):
            self._load(path, "nested", "main")
        self._rules(folder / FOLDER / "rules", "nested", folder)
        shared = self._shared(folder, "nested", off or self._why_no_shared(self.sources), sent)
        # Another part of the agent sends these, and keeps its own count of what it has sent.
        shared = [
            row._replace(
                key=row.key or (str(folder) if row.importer else ""),
                identity=row.path / SHARED,
            )
            for row in shared
        ]
        self.sources.sort(key=lambda source: bool(source.trigger and source.trigger.patterns))
        return [] if skip_own else self.sources, shared

    def user_rules(self) -> list[Source]:
        self._rules(self.config.user / "rules", "user", self.cwd)
        return self.sources

    def _rules(self, folder: Path, scope: str, base: Path) -> None:
        for path in self.view.walk(folder) if self.view.kind(folder) != "broken" else [folder]:
            real = self.view.real(path)
            if not self.view.is_file(path):
                self.sources.append(read_source(self.view, path, scope, "rule"))
            elif not path.name.endswith(".md"):
                reason = wrong_extension(path, ".md")
                self.sources += (
                    skipped_sources(self.view, [path], scope, "rule", reason) if reason else []
                )
            elif real != path and not self._may_leave(real, scope):
                reason = Reason("link-outside", f"it is a link out of the start folder, to {real}")
                self.sources += skipped_sources(self.view, [path], scope, "rule", reason)
            else:
                self._load(path, scope, "rule", base)

    def _may_leave(self, real: Path, scope: str) -> bool:
        if scope in ("user", "managed") or real.is_relative_to(self.cwd):
            return True
        if scope == "added" and any(map(real.is_relative_to, self.config.added_folders)):
            return True
        return not self.within and self.config.outside_approved

    def _load(
        self,
        path: Path,
        scope: str,
        kind: Kind,
        base: Path | None = None,
        importer: Source | None = None,
    ) -> None:
        """`base` is given for rules and their imports, whose `paths` count."""
        real = self.view.real(path)
        if not self.view.exists(path):
            return
        if first := self._seen.get(real):
            if first != path and not importer:
                reason = Reason(
                    "duplicate", f"it is the same file as {first.name}, which loads once"
                )
                self.sources += skipped_sources(self.view, [path], scope, kind, reason)
            return
        source = self._read(path, scope, kind, base)
        if importer:
            source = source._replace(importer=importer.path, depth=importer.depth + 1)
        self.sources.append(source)
        if source.text:
            self._seen[real] = path
            self._follow_imports(source, base)

    def _read(self, path: Path, scope: str, kind: Kind, base: Path | None) -> Source:
        source, real = read_source(self.view, path, scope, kind), self.view.real(path)
        if source.state is State.SKIPPED:
            return source
        if reason := self._refusal(path, real if kind == "rule" else path, scope):
            return source.skipped(reason)
        parsed = document.parse(source.raw)
        notes = document.notes(source.raw, base is not None) if kind != "import" or base else ()
        source = source.with_notes(notes).with_spans(*parsed.kept)
        source = source._replace(
            type="ALWAYS", identity=real if kind == "rule" else self.view.location(path)
        )
        if base and parsed.header and parsed.header.error == TOO_COMPLEX:
            return source.as_unknown(f"memtui doesn't read frontmatter if {TOO_COMPLEX}")
        if not source.text:
            return source.skipped(
                Reason("empty", "it has no text besides frontmatter and comments", path)
            )
        patterns = parsed.patterns if base else ()
        if not patterns and not self.within:
            return source
        if scope != "user" and kind != "main" and real != path and self.cwd not in real.parents:
            text = "a link out of the start folder is followed only at start-up, not on a match"
            return source.skipped(Reason("link-outside", text, path))
        reason = Reason("nested", "it loads for files below its folder", path)
        if patterns:
            text = FOR_MATCHES
            reason = Reason("conditional", text, path, patterns[0].line)
        trigger = Trigger(patterns, base or self.cwd, self.within)
        return source._replace(state=State.WAITING, type="SCOPED", reason=reason, trigger=trigger)

    def _refusal(self, path: Path, typed: Path, scope: str) -> Reason | None:
        """`typed` is the name that gives the file's type: for a rule that is a link, its target."""
        config = self.config
        if config.disabled_by:
            return Reason("disabled", f"{config.disabled_by} turns every memory file off")
        if scope not in ("managed", "user") and (reason := config.denials.reason(path)):
            return reason
        if scope != "managed" and (reason := config.exclusion(path)):
            return reason
        if typed.suffix and typed.suffix[1:].lower() not in _IMPORTABLE:
            return Reason("wrong-extension", f"files that end in {typed.suffix} are refused", path)
        if self.view.read(path).size > MAX_BYTES:
            return Reason("too-long", "a file over 4 MiB is dropped whole", path)
        return None

    def _follow_imports(self, importer: Source, base: Path | None) -> None:
        for count, mention in enumerate(document.parse(importer.raw).mentions):
            if count == near.MAX_IMPORTS:
                self.sources.append(near.too_many(importer, mention.line))
                break
            written = mention.path
            path = near.resolve(self.view, importer.path, written)
            if row := self._not_imported(importer, mention._replace(written=written), path):
                self.sources.append(row)
            elif not (mention.glued_to or mention.block) and self.view.kind(path) not in (
                "absent",
                "folder",
            ):
                self._load(path, importer.scope, "import", base, importer)

    def _not_imported(
        self, importer: Source, mention: document.Mention, path: Path
    ) -> Source | None:
        written, line, view = mention.written, mention.line, self.view
        if mention.block:
            return near.in_block(view, importer, written, line, mention.block)
        if mention.glued_to:
            return near.glued(view, importer, mention.glued_to, written, line)
        if view.kind(path) in ("absent", "folder"):
            return near.unresolved(view, importer, written, line)
        if not re.match(r"[A-Za-z0-9._/-]|~/", written):
            text = f"a path must start with an ASCII letter or the like: write @./{written}"
            return near.failed_import(importer, path, line, "import-ignored", text)
        if not all(self._may_leave(name, importer.scope) for name in (path, view.real(path))):
            text = "it lies outside the start folder, and outside imports aren't approved"
            return near.failed_import(importer, path, line, "import-ignored", text)
        return near.too_deep(importer, path, line) if importer.depth >= near.MAX_HOPS else None

    def _expected_in_vain(self) -> None:
        user, own = self.config.user, self.cwd / FOLDER
        self.sources += misnamed(self.view, user, (MAIN, "rules"), "user")
        self.sources += misnamed(self.view, self.cwd, (MAIN, LOCAL, SHARED, FOLDER), "project")
        self.sources += misnamed(self.view, own, (MAIN, "rules"), "project")
        self.sources += misplaced_files(self.view, {user / SHARED: user / MAIN}, "user")
        rules = {path: own / "rules" / path.name for path in self.view.children(own / "rule")}
        self.sources += misplaced_files(
            self.view, rules | {own / LOCAL: self.cwd / LOCAL}, "project"
        )
        self.sources += misplaced_files(self.view, {user / LOCAL: user / MAIN}, "local")
