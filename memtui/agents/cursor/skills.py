"""Cursor's skills. Where they are found is known, but not how they are listed to the model."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.agents.cursor import FOLDER, INFO
from memtui.agents.cursor.ignoring import find_why_not_searched
from memtui.agents.kit.loading.sources import folders_between
from memtui.agents.kit.skills import notes, rows
from memtui.agents.kit.skills.finding import Layout
from memtui.agents.kit.skills.loader import SkillFolder, SkillLoader
from memtui.agents.kit.skills.notes import MANUAL_KEY
from memtui.agents.skill_format import SkillList
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header, split_commas
from memtui.model import Listing, Pattern, Reason, Refused, Source, State, Trigger


class CursorSkills(SkillLoader):
    """Skills from five folders in the project, in its subfolders and in the home folder."""

    info = INFO
    layout = Layout(max_depth=10, skipped_names=("node_modules",))

    def __init__(self, view: DiskView) -> None:
        super().__init__(view)
        self.homes = {
            "project": view.cwd / FOLDER / "skills",
            "user": view.home / FOLDER / "skills",
        }

    def list_folders(self) -> Iterator[SkillFolder]:
        for scope, folder in (("project", self.view.cwd), ("user", self.view.home)):
            for name in INFO.skill_folders:
                yield SkillFolder(folder / name, scope)

    def header(self, text: str) -> Header | None:
        return yaml_header.read(text)

    def read(self, row: Source) -> Source:
        """Give a skill's row its entry, or skip it. Its folder gives its name."""
        header = self.header(row.raw)
        if not header:
            return rows.dropped(row, notes.explain_no_frontmatter(row))
        if header.error:
            text = "its frontmatter isn't valid YAML, and how Cursor reads that is unknown"
            unknown = row.skipped(Reason("unknown", text, row.path, evidence="assumed"))
            return unknown._replace(state=State.UNKNOWN)
        if header.values.get(MANUAL_KEY) is True:
            return rows.manual_only(row, MANUAL_KEY, header.lines[MANUAL_KEY])
        description = notes.text_of(header, "description").strip()
        if not description:
            return rows.dropped(row, notes.explain_missing_key(row.raw, header, "description"))

        row = row._replace(description=description)
        row = row.with_listing(Listing(f"{self.view.describe(row.path)}: ", description))
        return self._wait_for_patterns(row, header)

    def _wait_for_patterns(self, row: Source, header: Header) -> Source:
        """Make a skill wait if it has patterns. They start from the folder that it belongs to."""
        key = _choose_patterns_key(header)
        texts = self.patterns_in(row.raw)
        if not texts:
            return row
        base = self.view.cwd
        if row.scope == "nested":
            base = self.folder_of[row.path].path.parent.parent
        patterns = tuple(Pattern(text, header.lines[key]) for text in texts)
        # With `written` no fix rewrites them, which it would do in a rule's key and form.
        trigger = Trigger(patterns, base, written=tuple(texts))
        text = "it is offered once the agent reads a matching file"
        return row.waiting(trigger, Reason("conditional", text, row.path, header.lines[key]))

    def patterns_in(self, text: str) -> list[str]:
        header = self.header(text)
        if not header:
            return []
        value = header.values.get(_choose_patterns_key(header))
        items = split_commas(value) if isinstance(value, str) else value
        if not isinstance(items, list):
            return []
        return [item.strip() for item in items if isinstance(item, str) and item.strip()]

    def can_wait(self, skill: Source | None) -> bool:
        """Whether the form may edit a skill's patterns, which it writes under `paths` alone."""
        header = self.header(skill.raw) if skill else None
        return not header or "globs" not in header.values

    def arrange(self, skills: list[Source]) -> list[Source]:
        """Keep the first skill of each name. That Cursor does so too is assumed."""
        winners: dict[str, Source] = {}
        arranged = []
        for row in rows.skip_linked_copies(self.view, skills):
            if row.listing and winners.setdefault(row.name, row) is not row:
                row = rows.shadowed(self.view, row, winners[row.name])
                row = row._replace(reason=row.reason._replace(evidence="assumed", minor=True))
            arranged.append(row)
        return arranged

    def fit(self, skills: list[Source]) -> SkillList:
        return SkillList(skills)

    def load_nested(self, folder: Path) -> Sequence[Source]:
        """Return a subfolder's skills, which are taken to wait for a read below it."""
        folders = [SkillFolder(folder / name, "nested") for name in INFO.skill_folders]
        skills = self.arrange(self.read_folders(folders))
        why_not = find_why_not_searched(self.view, folder) if skills else None
        text = "it is offered once the agent reads a file below its folder"
        waiting = []
        for row in skills:
            if why_not:
                row = row.skipped(why_not._replace(path=row.path))
            elif row.trigger:
                row = row.waiting(row.trigger._replace(within=folder), row.reason)
            elif row.listing:
                reason = Reason("nested", text, row.path, evidence="assumed")
                row = row.waiting(Trigger((), folder, within=folder), reason)
            waiting.append(row)
        return waiting

    def reached(self, path: Path) -> list[Source]:
        """Return the waiting skills that a read tries."""
        skills = list(self.at_start.rows)
        for folder in folders_between(path, self.view.cwd):
            skills += self.nested(folder)
        return [row for row in skills if row.trigger]

    def can_switch(self, skill: Source) -> bool:
        return False

    def switch(self, batch: Batch, skill: Source, on: bool, personal: bool) -> None:
        raise Refused(f"Cursor has no setting for that. `{MANUAL_KEY}: true` hides a skill")


def _choose_patterns_key(header: Header) -> str:
    return "paths" if header.values.get("paths") else "globs"
