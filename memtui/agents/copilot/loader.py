"""The files that Copilot loads at start-up, and those that a read discovers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path

from memtui.agents.api import Touches
from memtui.agents.copilot import rules
from memtui.agents.copilot.imports import Expansion
from memtui.agents.kit.loading.in_place import with_repeats_noted
from memtui.agents.kit.loading.sources import FOR_MATCHES, read_whole, skipped_sources
from memtui.disk.view import DiskView
from memtui.model import Reason, Source, State, Trigger

OWN, RULES, CLAUDE_RULES = (
    ".github/copilot-instructions.md",
    ".github/instructions",
    ".claude/rules",
)
SHARED = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
MAINS = (OWN, *SHARED[:2], ".claude/CLAUDE.md", SHARED[2])


class Loader:
    def __init__(self, view: DiskView) -> None:
        self.view, self.cwd, self.root = view, view.cwd, view.repository
        self.home = view.folder_from("COPILOT_HOME", view.home / ".copilot")

    def start_up(self) -> list[Source]:
        view, ends = self.view, list(dict.fromkeys([self.root, self.cwd]))
        between = [folder for folder in self.cwd.parents if self.root in folder.parents]
        paths = [*self.mains(ends, [OWN]), *self.mains(ends, SHARED), *self.mains(between, MAINS)]
        scoped = [(path, "user") for path in self.mains([self.home], [Path(OWN).name])]
        rows, texts = list[Source](), set[str]()
        for path, scope in scoped + [(path, "project") for path in paths]:
            first, *imports = self.main(path, scope)
            same = Reason("duplicate", "the same text has already loaded")
            rows += (
                [first.skipped(same)] if first.sent and first.text in texts else [first, *imports]
            )
            texts.add(first.text)
        listed = view.env.get("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "").split(",")
        added = [self.cwd / name.strip() for name in listed if name.strip()]
        found = dict.fromkeys(self._walk(self.home / "instructions", rules.ENDING), "user")
        found |= {path: "project" for folder in ends for path in self.rule_files(folder)}
        extra = [p for f in added for p in self.rule_files(f)] + [
            p for f in added for p in self._walk(f, rules.ENDING)
        ]
        found |= {path: "added" for path in extra if path not in found}
        once = {view.real(path): path for path in reversed(found)}
        rows += [
            self.rule(path, scope) for path, scope in found.items() if once[view.real(path)] == path
        ]
        return with_repeats_noted(view, rows) + self._table(rows) + self._expected_in_vain(between)

    def mains(self, folders: Iterable[Path], names: Sequence[str]) -> Iterator[Path]:
        """File names ignore letter case."""
        for wanted in (folder / name for folder in folders for name in names):
            alike = (
                c
                for c in self.view.children(wanted.parent)
                if c.name.lower() == wanted.name.lower()
            )
            yield from sorted(
                filter(self.view.is_file, alike), key=lambda path: path.name != wanted.name
            )[:1]

    def rule_files(self, folder: Path) -> list[Path]:
        return [
            *self._walk(folder / RULES, rules.ENDING),
            *self._walk(folder / CLAUDE_RULES, ".md"),
        ]

    def _walk(self, top: Path, ending: str) -> Iterator[Path]:
        view = self.view
        for path in view.walk(top):
            names = path.parts[len(top.parts) :]
            is_linked = view.real(path.parent) != view.real(top).joinpath(*names[:-1])
            if path.name.lower().endswith(ending) and not (
                is_linked or any(n[0] == "." for n in names)
            ):
                yield path

    def main(self, path: Path, scope: str) -> list[Source]:
        row = read_whole(self.view, path, scope, "main")
        if row.sent and not row.raw.strip():
            return [row.skipped(Reason("empty", "it is blank", path))]
        if not row.sent or path.name.lower() == "gemini.md":
            return [row]
        expansion = Expansion(self.view, row, self.home if scope == "user" else self.root)
        return [row._replace(text=expansion.text), *expansion.rows]

    def rule(self, path: Path, scope: str) -> Source:
        row = read_whole(self.view, path, scope, "rule")
        if not row.sent:
            return row
        if reason := rules.exclusion(row.raw):
            return row.skipped(reason._replace(path=path))
        row = row.with_notes(rules.notes(row.raw))._replace(identity=self.view.real(path))
        if not (patterns := rules.patterns(row.raw)):
            return row
        reason = Reason("conditional", FOR_MATCHES, path, patterns[0].line)
        return row._replace(
            state=State.WAITING, reason=reason, trigger=Trigger(patterns, self.root)
        )

    def _table(self, rows: list[Source]) -> list[Source]:
        lines = []
        for row in rows:
            if row.trigger and (header := rules.header(row.raw)):
                patterns = ", ".join(pattern.text for pattern in row.trigger.patterns)
                name = row.path.as_posix().removeprefix(self.root.as_posix() + "/")
                lines.append(f"| {patterns} | {name} | {header.values.get('description') or ''} |")
        reason = Reason(
            "rule-table", "the patterns, path and description of each On match rule are sent"
        )
        table = Source(
            self.root / RULES,
            "project",
            "record",
            State.LOADED,
            reason,
            text := "\n".join(lines),
            name="table of On match rules",
        )
        return [table.with_spans((0, len(text)))] if lines else []

    def _expected_in_vain(self, between: list[Path]) -> list[Source]:
        view, rows = self.view, []
        for path in view.walk(self.cwd / RULES):
            if path.suffix == ".md" and not path.name.lower().endswith(rules.ENDING):
                text = f"only names that end in {rules.ENDING} are read as rules"
                reason = Reason(
                    "wrong-extension",
                    text,
                    minor=path.stem == "README",
                    right_name=path.stem + rules.ENDING,
                )
                rows += skipped_sources(view, [path], "project", "rule", reason)
        reason = Reason(
            "parent-rules", "rules load from the git root and the start folder, not between"
        )
        return rows + skipped_sources(
            view, (p for f in between for p in self.rule_files(f)), "project", "rule", reason
        )


class CopilotTouches(Touches):
    tools = {"Read": True} | dict.fromkeys(["Write", "Edit", "Glob", "Grep", "Bash"], False)

    def __init__(self, loader: Loader, at_start: Sequence[Source]) -> None:
        self._loader, self._view = loader, loader.view
        self._waiting = [source for source in at_start if source.trigger]
        self._nested = cache(self._load_nested)

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterator[str]:
        wanted = {spelling for name in SHARED for spelling in (name, name.lower(), name.title())}
        for folder, names in folders:
            if not wanted.isdisjoint(names):
                yield folder
            for own in ("/.github/", "/.claude/"):
                yield from [f"/{folder}".partition(own[:-1])[0].strip("/")] * (own in f"/{folder}/")

    def nested(self, folder: Path) -> Sequence[Source]:
        return self._nested(folder)

    def _load_nested(self, folder: Path) -> list[Source]:
        loader, rows = self._loader, []
        found = [
            row for path in loader.mains([folder], MAINS) for row in loader.main(path, "nested")
        ]
        for row in found + [loader.rule(path, "nested") for path in loader.rule_files(folder)]:
            if not row.text:
                rows += [] if row.sent else [row]
            elif not (real := self._view.real(row.path)).is_relative_to(loader.root):
                rows.append(
                    row.skipped(
                        Reason("link-outside", f"it is a link out of the project, to {real}")
                    )
                )
            else:
                trigger = (row.trigger or Trigger((), loader.root))._replace(within=folder)
                reason = (
                    row.reason
                    if row.trigger
                    else Reason("nested", "it loads for files below its folder")
                )
                # What a read finds is counted apart from what loaded at start-up.
                rows.append(
                    row._replace(
                        state=State.WAITING, reason=reason, trigger=trigger, identity=real / "read"
                    )
                )
        return rows

    def remembered(self, earlier: Sequence[Path]) -> Sequence[Source]:
        return self._waiting + [
            row
            for path in earlier
            for row in self.reached(path)
            if row.trigger and row.trigger.patterns
        ]

    def reached(self, path: Path) -> Sequence[Source]:
        folders = takewhile(lambda folder: not self._view.cwd.is_relative_to(folder), path.parents)
        return [row for folder in folders for row in self.nested(folder) if row.trigger]

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        if not all(
            name.is_relative_to(self._loader.root) for name in (path, self._view.real(path))
        ):
            return Reason("outside", f"{path} is outside {self._loader.root}")
        if self._view.kind(path) == "folder":
            return Reason("is-folder", "viewing a folder triggers nothing")
        return super().passes_over(path, tool)
