"""CodeBuddy's list of skills, which stands in the description of its Skill tool."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from memtui.agents.codebuddy import FOLDER, INFO
from memtui.agents.codebuddy.skills import budget
from memtui.agents.kit.loading.settings import Settings
from memtui.agents.kit.rules.rule_notes import meant_boolean
from memtui.agents.kit.skills import notes, rows
from memtui.agents.kit.skills.finding import Layout
from memtui.agents.kit.skills.loader import SkillFolder, SkillLoader
from memtui.agents.kit.skills.notes import MANUAL_KEY
from memtui.agents.kit.skills.overrides import Overrides
from memtui.agents.kit.skills.plugins import list_plugins
from memtui.agents.skill_format import SkillList
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.frontmatter import flat_header
from memtui.formats.frontmatter.header import Header
from memtui.formats.settings import jsonc
from memtui.model import Listing, Reason, Source
from memtui.text.lines import collapse_spaces, utf16_length


class CodeBuddySkills(SkillLoader):
    """Skills from the start folder, the user's folder and plugins. None waits for a path."""

    info = INFO
    layout = Layout(max_depth=5, skips_hidden=False, follows_loops=True)
    cap = 200

    def __init__(self, view: DiskView, settings: Settings, user_folder: Path) -> None:
        super().__init__(view)
        self._settings = settings
        self._user_folder = user_folder
        self.homes = {"project": view.cwd / FOLDER / "skills", "user": user_folder / "skills"}
        self._overrides = Overrides(view, settings, user_folder, view.cwd / FOLDER)

    def list_folders(self) -> Iterator[SkillFolder]:
        view = self.view
        for plugin in list_plugins(view, self._settings, self._user_folder, ".codebuddy-plugin"):
            for folder in plugin.folders_for("skills"):
                yield SkillFolder(folder, "plugin", plugin.why_off, plugin.name)
        for scope, folder in self.homes.items():
            yield SkillFolder(folder, scope)
        added = self._settings.variable("CODEBUDDY_SESSION_SKILL_DIRS").text or ""
        for name in added.split(os.pathsep):
            if name.strip():
                yield SkillFolder(view.path(name.strip()), "added")
        yield from self.list_unread_parents()

    def find(self, folder: SkillFolder) -> list[Source]:
        return sorted(super().find(folder), key=_by_depth_and_path)

    def header(self, text: str) -> Header | None:
        return flat_header.read(text)

    def read(self, row: Source) -> Source:
        """Read a skill line by line. Its folders name it, unless it has a `name`."""
        header = self.header(row.raw)
        folders = row.path.parent.relative_to(self.folder_of[row.path].path).parts
        name = _text_of(header, "name") or ":".join(folders) or row.name
        description = collapse_spaces(_text_of(header, "description"))
        row = row._replace(name=name, description=description)
        if description:
            row = row.with_notes(notes.find_early_end(row.raw, description))
        else:
            row = row.with_notes(_explain_no_description(row, header))

        if header:
            hidden = _hide_by_key(row, header)
            if hidden:
                return hidden
            row = row.with_notes(notes.find_misspelt_keys(header, [MANUAL_KEY]))
            row = row.with_notes(notes.find_ignored_paths(header, "in CodeBuddy"))
        return row.with_listing(Listing(f"- {name}: ", description or name, name_only=f"- {name};"))

    def arrange(self, skills: list[Source]) -> list[Source]:
        """Let an earlier folder's skill win its name, even if it is hidden, and apply settings."""
        winners: dict[str, Source] = {}
        arranged = []
        for row in skills:
            is_competing = rows.is_known_to_agent(row) or row.reason.code == "boolean-spelling"
            if is_competing and row.scope != "plugin":
                winner = winners.setdefault(row.name, row)
                if self.folder_of[winner.path] != self.folder_of[row.path]:
                    row = rows.shadowed(self.view, row, winner)
            arranged.append(self._overrides.note_denial(self._overrides.apply(row)))
        return rows.note_namesakes(self.view, arranged)

    @cached_property
    def _raised_caps(self) -> dict[str, int]:
        """The caps that a variable gives to single skills, by their names."""
        text = self._settings.variable("CODEBUDDY_SKILL_DESC_MAX_OVERRIDES").text or "{}"
        try:
            caps = jsonc.loads(text, comments=False)
        except ValueError:
            return {}
        return {name: cap for name, cap in caps.items() if isinstance(cap, int) and cap > 0}

    def fit(self, skills: list[Source]) -> SkillList:
        capped = []
        for row in skills:
            cap = self._raised_caps.get(row.name, self.cap)
            capped.append(rows.cut_to_units(row, cap, rows.explain_cap(cap)))
        return budget.fit_to_budget(capped, protected=self._raised_caps)

    def why_all_off(self) -> Reason | None:
        return self._overrides.why_tool_is_denied()

    def measure(self, description: str, text: str) -> int:
        return utf16_length(collapse_spaces(description))

    def has_personal_switch(self, skill: Source) -> bool:
        return skill.scope not in ("user", "plugin")

    def switch(self, batch: Batch, skill: Source, on: bool, personal: bool) -> None:
        self._overrides.switch(batch, skill.name, skill.scope, on, personal)

    def audit(self, skills: Sequence[Source]) -> Iterator[Reason]:
        return self._overrides.find_dead(skills, other_names=[budget.BUILT_IN])


def _by_depth_and_path(row: Source) -> tuple[int, tuple[str, str]]:
    return len(row.path.parts), rows.locale_order(row.path.as_posix())


def _text_of(header: Header | None, key: str) -> str:
    """Return a key's value if it is text. A number, a flag or a list counts as none."""
    value = header.values.get(key) if header else None
    if not isinstance(value, str) or isinstance(value, flat_header.Number):
        return ""
    return value


def _explain_no_description(row: Source, header: Header | None) -> list[Reason]:
    """Say why a skill has no description. It may start on the line below its key."""
    below_key = list(notes.find_early_end(row.raw, description=""))
    if header and below_key:
        return below_key
    return list(notes.find_missing_description(row, header, "the model gets its name twice"))


def _hide_by_key(row: Source, header: Header) -> Source | None:
    """Return a skill's row as skipped if a key hides it. Most ways to write "false" do that too."""
    if header.values.get("disable") is True:
        reason = Reason("disabled", "it has `disable: true`", line=header.lines["disable"])
        return rows.dropped(row, reason)
    value = header.values.get(MANUAL_KEY)
    is_zero = isinstance(value, flat_header.Number) and not value.strip("0.+-")
    if not value or is_zero:
        return None
    line = header.lines[MANUAL_KEY]
    if meant_boolean(str(value)) is False:
        text = f"only a bare `false` lets the model use it, and `{MANUAL_KEY}` is written otherwise"
        return rows.dropped(row, Reason("boolean-spelling", text, line=line))
    return rows.manual_only(row, MANUAL_KEY, line)
