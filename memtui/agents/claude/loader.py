"""How Claude Code loads a main file or a folder of rules, with all that they import.

`start_up.py` and `touches.py` say which ones it loads, and in what order.
"""

import re
from pathlib import Path

from memtui.agents.claude import document
from memtui.agents.claude.config import Config
from memtui.agents.claude.markdown import Mention
from memtui.agents.kit.loading import mentions
from memtui.agents.kit.loading.at_words import AtWords
from memtui.agents.kit.loading.sources import SENT_ON_MATCH, read_source, skipped_sources
from memtui.agents.kit.rules.rule_notes import explain_wrong_extension
from memtui.formats.frontmatter.header import TOO_COMPLEX
from memtui.model import Kind, Pattern, Reason, Source, State, Trigger

MAX_BYTES = 4 * 2**20

_IMPORT_START = r"[A-Za-z0-9._/-]|~/"
# Each of these was seen to load. Others were refused, or were not tried.
_TEXT_EXTENSIONS = frozenset(
    """md txt text json yaml yml toml xml csv html htm css scss sass less sql js mjs cjs
    jsx ts mts cts tsx py pyi pyw go rs sh bash zsh fish ps1 bat cmd rb erb rake java kt
    kts scala sbt c h cc cpp cxx hpp hxx cs swift php lua r dart ex exs erl hrl clj cljs
    cljc edn hs lhs elm ml mli f f90 f95 for pl pm vue svelte astro ejs hbs pug jade ini
    cfg conf config env properties graphql gql proto rst adoc asciidoc org tex latex
    lock log diff patch cmake make makefile gradle""".split()
)


class Loader:
    """One pass over memory files, which adds their rows to `sources`. Each real file loads once.

    A `pattern_base` is the folder that a rule's patterns start from. Only rules and their imports
    have one, as `paths` counts only in them.
    """

    def __init__(self, config: Config, nested_folder: Path | None = None) -> None:
        """With a `nested_folder`, every file waits for a touch below that folder."""
        self.config = config
        self.view = config.view
        self.cwd = config.view.cwd
        self.nested_folder = nested_folder
        self.sources: list[Source] = []
        self._at_words = AtWords(self.view)
        self._first_names: dict[Path, Path] = {}  # What each real file has loaded as.

    def load_main(self, path: Path, scope: str) -> None:
        """Add the rows for a main file and its imports, if it exists."""
        self._load(path, scope, kind="main")

    def load_user_rules(self) -> None:
        self.load_rules(self.config.user_folder / "rules", scope="user", pattern_base=self.cwd)

    def load_rules(self, folder: Path, scope: str, pattern_base: Path) -> None:
        """Add the rows for each rule under a folder, and for what lies there but can't load."""
        view = self.view
        if view.kind(folder) == "broken":
            self.sources.append(read_source(view, folder, scope, kind="rule"))
            return
        for path in view.walk(folder):
            real = view.real(path)
            if not view.is_file(path):  # Its row says why it can't be read.
                self.sources.append(read_source(view, path, scope, kind="rule"))
            elif not path.name.endswith(".md"):
                reason = explain_wrong_extension(path, ".md")
                if reason:
                    self.skip([path], scope, kind="rule", reason=reason)
            elif real != path and not self._may_reach(real, scope):
                reason = Reason("link-outside", f"it is a link out of the start folder, to {real}")
                self.skip([path], scope, kind="rule", reason=reason)
            else:
                self._load(path, scope, kind="rule", pattern_base=pattern_base)

    def skip(self, paths: list[Path], scope: str, kind: Kind, reason: Reason) -> None:
        """Add a skipped row for each of these files that exists."""
        self.sources += skipped_sources(self.view, paths, scope, kind, reason)

    def was_imported(self, path: Path) -> bool:
        """Whether this pass has loaded a file as an import, under this name or another."""
        first_name = self._first_names.get(self.view.real(path))
        return any(source.path == first_name and source.importer for source in self.sources)

    def _may_reach(self, target: Path, scope: str) -> bool:
        """Whether a link or an import in a file of this scope may lead to the target.

        A project's files may leave the start folder only at start-up, and with the user's approval.
        """
        if scope in ("user", "managed") or target.is_relative_to(self.cwd):
            return True
        added_folders = self.config.added_folders
        if scope == "added" and any(target.is_relative_to(folder) for folder in added_folders):
            return True
        return not self.nested_folder and self.config.allows_outside_imports

    # One file.

    def _load(
        self,
        path: Path,
        scope: str,
        kind: Kind,
        pattern_base: Path | None = None,
        importer: Source | None = None,
    ) -> None:
        """Add a file's row and follow its imports, unless it is absent or has already loaded."""
        if not self.view.exists(path):
            return
        real = self.view.real(path)
        first_name = self._first_names.get(real)
        if first_name:
            if first_name != path and not importer:
                text = f"it is the same file as {first_name.name}, which loads once"
                self.skip([path], scope, kind, Reason("duplicate", text))
            return

        source = self._read(path, real, scope, kind, pattern_base)
        if importer:
            source = source._replace(importer=importer.path, depth=importer.depth + 1)
        self.sources.append(source)
        if source.text:
            self._first_names[real] = path
            self._follow_imports(source, pattern_base)

    def _read(
        self, path: Path, real: Path, scope: str, kind: Kind, pattern_base: Path | None
    ) -> Source:
        """Return one file's row: sent at start-up, waiting for a touch, or skipped.

        `real` is its path with links resolved. Only a rule or its import has a `pattern_base`.
        """
        source = read_source(self.view, path, scope, kind)
        if source.state is State.SKIPPED:
            return source
        # A rule that is a link goes by its target. Any other file goes by its own name.
        identity = real if kind == "rule" else self.view.location(path)
        why_refused = self._find_why_refused(path, scope, identity.suffix)
        if why_refused:
            return source.skipped(why_refused)

        is_rule = pattern_base is not None
        parsed = document.parse(source.raw)
        if is_rule or kind != "import":
            source = source.with_notes(document.notes(source.raw, is_rule))
        source = source.with_spans(*parsed.kept)._replace(type="ALWAYS", identity=identity)
        if is_rule and parsed.header and parsed.header.error == TOO_COMPLEX:
            return source.as_unknown(f"memtui doesn't read frontmatter if {TOO_COMPLEX}")
        if not source.text:
            text = "it has no text besides frontmatter and comments"
            return source.skipped(Reason("empty", text, path))
        return self._decide_when_sent(source, real, parsed.patterns, pattern_base)

    def _find_why_refused(self, path: Path, scope: str, suffix: str) -> Reason | None:
        """Return why a file is refused, by the settings, its `suffix` or its size, or None."""
        config = self.config
        if config.disabling_variable:
            text = f"{config.disabling_variable} turns every memory file off"
            return Reason("disabled", text, advice="Unset it, in the shell or a setting's `env`")
        if scope not in ("managed", "user"):
            denied = config.denials.find_reason(path)
            if denied:
                return denied
        if scope != "managed":
            excluded = config.exclusions.find_reason(path)
            if excluded:
                return excluded
        if suffix and suffix.removeprefix(".").lower() not in _TEXT_EXTENSIONS:
            return Reason("wrong-extension", f"files that end in {suffix} are refused", path)
        if self.view.read(path).size > MAX_BYTES:
            return Reason("too-long", "a file over 4 MiB is dropped whole", path)
        return None

    def _decide_when_sent(
        self, source: Source, real: Path, patterns: tuple[Pattern, ...], pattern_base: Path | None
    ) -> Source:
        """Make a row wait for a touch, if it is nested or a rule with patterns. Else it is sent.

        Only a rule or its import has a `pattern_base`. A project's rule or import that would wait
        is skipped if it links out of the start folder.
        """
        is_rule = pattern_base is not None
        if not is_rule:
            patterns = ()
        if not patterns and not self.nested_folder:
            return source

        path = source.path
        is_link_out = real != path and self.cwd not in real.parents
        if is_link_out and source.scope != "user" and source.kind != "main":
            text = "a link out of the start folder is followed only at start-up, not on a match"
            return source.skipped(Reason("link-outside", text, path))

        if patterns:
            reason = Reason("conditional", SENT_ON_MATCH, path, patterns[0].line)
        else:
            reason = Reason("nested", "it loads for files below its folder", path)
        trigger = Trigger(patterns, pattern_base or self.cwd, within=self.nested_folder)
        return source._replace(state=State.WAITING, type="SCOPED", reason=reason, trigger=trigger)

    # Imports.

    def _follow_imports(self, importer: Source, pattern_base: Path | None) -> None:
        """Load each file that this one imports, and add a row for each import that fails."""
        if not self._at_words.may_name_a_file(importer):
            return
        for count, mention in enumerate(document.find_mentions(importer.raw)):
            if count == mentions.MAX_IMPORTS:
                self.sources.append(mentions.too_many_row(importer, mention.line))
                return
            self._follow_mention(importer, mention, pattern_base)

    def _follow_mention(
        self, importer: Source, mention: Mention, pattern_base: Path | None
    ) -> None:
        """Load the file that an `@path` names, or add a row that says why it doesn't load.

        An `@word` that was never meant as an import gets no row.
        """
        path = mentions.resolve(self.view, importer.path, mention.path)
        if not mention.is_import or self.view.kind(path) in ("absent", "folder"):
            mistake = self._describe_mistake(importer, mention)
            if mistake:
                self.sources.append(mistake)
            return
        refusal = self._describe_refusal(importer, mention, path)
        if refusal:
            self.sources.append(refusal)
            return
        self._load(
            path, importer.scope, kind="import", pattern_base=pattern_base, importer=importer
        )

    def _describe_mistake(self, importer: Source, mention: Mention) -> Source | None:
        """Return a row that says why a mention imports nothing, or None if it wasn't meant to."""
        view = self.view
        if mention.block:
            return mentions.explain_in_block(
                view, importer, mention.path, mention.line, mention.block
            )
        if mention.glued_to:
            return mentions.explain_glued(
                view, importer, mention.glued_to, mention.path, mention.line
            )
        return mentions.explain_unresolved(view, importer, mention.path, mention.line)

    def _advise_on_approval(self) -> str:
        """Say how an import from outside the start folder can load. A nested file's never does."""
        if self.nested_folder:
            return ""
        return (
            "Approve them when Claude Code asks, which sets `hasClaudeMdExternalIncludesApproved` "
            "in ~/.claude.json"
        )

    def _describe_refusal(self, importer: Source, mention: Mention, path: Path) -> Source | None:
        """Return a row that says why an existing file isn't imported, or None if it is imported."""
        line = mention.line
        if not re.match(_IMPORT_START, mention.path):
            text = f"a path must start with an ASCII letter or the like: write @./{mention.path}"
            return mentions.failed_import(importer, path, line, "import-ignored", text)
        real = self.view.real(path)
        if not self._may_reach(path, importer.scope) or not self._may_reach(real, importer.scope):
            text = f"{path.name} lies outside the start folder, and outside imports aren't approved"
            row = mentions.failed_import(importer, path, line, "import-ignored", text)
            return row._replace(reason=row.reason._replace(advice=self._advise_on_approval()))
        if importer.depth >= mentions.MAX_HOPS:
            return mentions.too_deep_row(importer, path, line)
        return None
