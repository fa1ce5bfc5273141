"""The files that Copilot loads at start-up, and how it reads each one."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from memtui.agents.copilot import rules
from memtui.agents.copilot.imports import Expander
from memtui.agents.kit.loading.in_place import with_repeats_noted
from memtui.agents.kit.loading.sources import (
    SENT_ON_MATCH,
    drop_shadowed,
    read_whole,
    skipped_sources,
)
from memtui.agents.kit.loading.unfollowed import find_unfollowed_imports
from memtui.agents.kit.rules.rule_notes import is_meant_as_rule
from memtui.disk.view import DiskView
from memtui.model import Reason, Source, State, Trigger

USER_MAIN = "copilot-instructions.md"
MAIN = ".github/copilot-instructions.md"
SHARED_MAINS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")  # Other agents read these too.
# In a folder other than the git root and the start folder.
SUBFOLDER_MAINS = (MAIN, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")
RULES = ".github/instructions"
CLAUDE_RULES = ".claude/rules"

_NEARLY_THE_ENDING = r"(?i)[-_.]instructions?$"
_ADDED_FOLDERS_VARIABLE = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS"


def _is_gemini_file(path: Path) -> bool:
    """Whether a path is of the one main file that can't import."""
    return path.name.lower() == "gemini.md"


class Loader:
    """Finds Copilot's main files and rules, and makes their rows."""

    def __init__(self, view: DiskView) -> None:
        self.view = view
        self.cwd = view.cwd
        self.root = view.repository
        self.home = view.folder_from_variable("COPILOT_HOME", view.home / ".copilot")
        self.user_rules_folder = self.home / "instructions"
        listed = view.env.get(_ADDED_FOLDERS_VARIABLE, "").split(",")
        self._added_folders = [view.cwd / name.strip() for name in listed if name.strip()]
        self._root_and_start = list(dict.fromkeys([self.root, self.cwd]))
        self._folders_between = [
            folder for folder in self.cwd.parents if self.root in folder.parents
        ]

    def load_start_up(self) -> list[Source]:
        """Return the rows in the order of sending, and then the rules that Copilot doesn't read."""
        rows = self._load_start_up_mains() + self._load_start_up_rules()
        rows = with_repeats_noted(self.view, rows)
        table = self._make_rule_table(rows)
        if table:
            rows.append(table)
        unread = self._find_misnamed_rules(self.cwd / RULES, scope="project")
        unread += self._find_misnamed_rules(self.user_rules_folder, scope="user")
        unread += self._find_rules_in_folders_between()
        unread += self._find_added_mains()
        unread += self._find_unfollowed_imports(rows)
        return rows + drop_shadowed(self.view, unread, rows)

    def _find_unfollowed_imports(self, rows: list[Source]) -> list[Source]:
        """Return rows for what is named with an `@` in the files that can't import."""
        files = [row for row in rows if row.kind == "rule" or _is_gemini_file(row.path)]
        why = "Copilot CLI follows no @path in a rule or a GEMINI.md"
        return find_unfollowed_imports(self.view, files, why)

    # Main files.

    def _load_start_up_mains(self) -> list[Source]:
        """Load the user's main file and then the project's. An exact repeat is skipped."""
        paths_by_scope = {
            "user": self.find_mains([self.home], [USER_MAIN]),
            "project": [
                *self.find_mains(self._root_and_start, [MAIN]),
                *self.find_mains(self._root_and_start, SHARED_MAINS),
                *self.find_mains(self._folders_between, SUBFOLDER_MAINS),
            ],
        }
        duplicate = Reason("duplicate", "the same text has already loaded")
        loaded_texts = set()
        rows = []
        for scope, paths in paths_by_scope.items():
            for path in paths:
                main, *imports = self.load_main(path, scope)
                if main.is_sent and main.text in loaded_texts:
                    rows.append(main.skipped(duplicate))
                else:
                    rows += [main, *imports]
                loaded_texts.add(main.text)
        return rows

    def find_mains(self, folders: Iterable[Path], names: Sequence[str]) -> list[Path]:
        """Return the files with these names in each folder. A name's letter case is ignored."""
        paths = []
        for folder in folders:
            for name in names:
                path = self._find_in_any_case(folder / name)
                if path:
                    paths.append(path)
        return paths

    def _find_in_any_case(self, wanted: Path) -> Path | None:
        """Return the wanted file, or else the first whose name differs only in letter case."""
        lower_name = wanted.name.lower()
        first_namesake = None
        for path in self.view.children(wanted.parent):
            if path.name.lower() != lower_name or not self.view.is_file(path):
                continue
            if path.name == wanted.name:
                return path
            if not first_namesake:
                first_namesake = path
        return first_namesake

    def load_main(self, path: Path, scope: str) -> list[Source]:
        """Return a main file's row, whose text has its imports expanded, and then their rows."""
        row = read_whole(self.view, path, scope, kind="main")
        if not row.is_sent:
            return [row]
        if not row.raw.strip():
            return [row.skipped(Reason("empty", "it is blank", path))]
        if _is_gemini_file(path):
            return [row]
        import_root = self.home if scope == "user" else self.root
        expander = Expander(self.view, row, import_root)
        text = expander.expand(row, path.parent)
        return [row._replace(text=text), *expander.import_rows]

    # Rules.

    def _load_start_up_rules(self) -> list[Source]:
        """Load the rules that are found at start-up. One with several names takes the first."""
        seen = set()
        rows = []
        for path, scope in self._find_start_up_rules().items():
            real = self.view.real(path)
            if real not in seen:
                seen.add(real)
                rows.append(self.load_rule(path, scope))
        return rows

    def _find_start_up_rules(self) -> dict[Path, str]:
        """Map the user's, the project's and the added folders' rule files to their scopes."""
        scopes = dict.fromkeys(self._walk_rules(self.user_rules_folder, rules.ENDING), "user")
        for folder in self._root_and_start:
            for path in self.find_rules(folder):
                scopes[path] = "project"

        for folder in self._added_folders:
            for path in self.find_rules(folder):
                scopes.setdefault(path, "added")
        # An added folder's rules may also lie anywhere in it. Those come last.
        for folder in self._added_folders:
            for path in self._walk_rules(folder, rules.ENDING):
                scopes.setdefault(path, "added")
        return scopes

    def find_rules(self, folder: Path) -> list[Path]:
        """Return the files in a project folder's two folders of rules: Copilot's, then Claude's."""
        copilot_rules = self._walk_rules(folder / RULES, rules.ENDING)
        claude_rules = self._walk_rules(folder / CLAUDE_RULES, ".md")
        return copilot_rules + claude_rules

    def _walk_rules(self, top: Path, ending: str) -> list[Path]:
        """Return the files under `top` that have this ending, in any letter case.

        Those that are hidden, or lie in a hidden or linked subfolder, are left out.
        """
        view = self.view
        paths = []
        for path in view.walk(top):
            names = path.parts[len(top.parts) :]
            folder_if_no_links = view.real(top).joinpath(*names[:-1])
            is_in_linked_folder = view.real(path.parent) != folder_if_no_links
            if is_in_linked_folder or not path.name.lower().endswith(ending):
                continue
            is_hidden = any(name.startswith(".") for name in names)
            if not is_hidden:
                paths.append(path)
        return paths

    def load_rule(self, path: Path, scope: str) -> Source:
        """Return a rule's row: skipped if it is excluded, waiting if it has patterns, else sent."""
        row = read_whole(self.view, path, scope, kind="rule")
        if not row.is_sent:
            return row
        why_excluded = rules.find_why_excluded(row.raw)
        if why_excluded:
            return row.skipped(why_excluded._replace(path=path))

        row = row.with_notes(rules.find_faults(row.raw))
        row = row._replace(identity=self.view.real(path))
        patterns = rules.read_patterns(row.raw)
        elsewhere = rules.describe_in_vs_code(row.raw) if path.name.endswith(rules.ENDING) else ""
        if not patterns:
            return row._replace(reason=row.reason._replace(elsewhere=elsewhere))
        reason = Reason("conditional", SENT_ON_MATCH, path, patterns[0].line, elsewhere=elsewhere)
        return row.waiting(Trigger(patterns, self.root), reason)

    def _make_rule_table(self, rows: list[Source]) -> Source | None:
        """Return a row for the table of waiting rules that Copilot sends, or None if none wait.

        The table has a line for each rule, with its patterns, its path and its description.
        """
        lines = []
        for row in rows:
            if not row.trigger:
                continue
            header = rules.read_header(row.raw)
            if not header:
                continue
            patterns = ", ".join(pattern.text for pattern in row.trigger.patterns)
            name = row.path.as_posix().removeprefix(self.root.as_posix() + "/")
            description = header.values.get("description") or ""
            lines.append(f"| {patterns} | {name} | {description} |")
        if not lines:
            return None

        table = "\n".join(lines)
        why_sent = "the patterns, path and description of each On match rule are sent"
        return Source(
            path=self.root / RULES,
            scope="project",
            kind="record",
            state=State.LOADED,
            reason=Reason("rule-table", why_sent),
            raw=table,
            text=table,
            kept=((0, len(table)),),
            name="table of On match rules",
        )

    def _find_added_mains(self) -> list[Source]:
        """Return skipped rows for the added folders' main files, since only their rules load."""
        text = f"of a folder in {_ADDED_FOLDERS_VARIABLE}, only names in *{rules.ENDING} are sent"
        rows = []
        for folder in self._added_folders:
            for path in self.find_mains([folder], SUBFOLDER_MAINS):
                rule = folder / f"{path.stem.lower().removesuffix('-instructions')}{rules.ENDING}"
                reason = Reason("wrong-name", text, right_path=rule)
                rows += skipped_sources(self.view, [path], "added", "main", reason)
        return rows

    def _find_misnamed_rules(self, folder: Path, scope: str) -> list[Source]:
        """Return skipped rows for a rules folder's Markdown files that lack a rule's ending."""
        rows = []
        for path in self.view.walk(folder):
            if path.suffix != ".md" or path.name.lower().endswith(rules.ENDING):
                continue
            reason = Reason(
                "wrong-extension",
                f"only names that end in {rules.ENDING} are read as rules",
                minor=not is_meant_as_rule(path),
                right_name=re.sub(_NEARLY_THE_ENDING, "", path.stem) + rules.ENDING,
            )
            rows += skipped_sources(self.view, [path], scope, kind="rule", reason=reason)
        return rows

    def _find_rules_in_folders_between(self) -> list[Source]:
        """Return skipped rows for the rules that lie between the git root and the start folder."""
        text = "rules load from the git root and the start folder, not between"
        reason = Reason("parent-rules", text)
        rows = []
        for folder in self._folders_between:
            rows += skipped_sources(
                self.view, self.find_rules(folder), scope="project", kind="rule", reason=reason
            )
        return rows
