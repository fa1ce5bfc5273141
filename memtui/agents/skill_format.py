"""What memtui asks of an agent that has skills. `kit/skills/loader.py` does most of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.disk.batch import Batch
from memtui.formats.frontmatter.header import Header
from memtui.model import Limit, Reason, Source
from memtui.text.lines import utf16_length

SKILL_FILE = "SKILL.md"


class SkillList(NamedTuple):
    """A row for each skill. Those that are offered stand in the order of the agent's list."""

    rows: Sequence[Source]
    budget: Limit | None = None  # What the whole list would take, the agent's own skills included.


class Skills(ABC):
    """One agent's skills: which it offers to the model, and how one is made and turned off."""

    homes: Mapping[str, Path]  # Where a new skill goes, by scope: "project" and "user".
    cap = 0  # The longest description that the agent takes whole, or 0 if there is no limit.
    needs_name = False  # Whether it drops a skill that has no `name`.

    @cached_property
    @abstractmethod
    def at_start(self) -> SkillList:
        """The skills that the agent finds at start-up, and those that it passes over."""

    @abstractmethod
    def nested(self, folder: Path) -> Sequence[Source]:
        """Return the rows for the skills of a folder below the start folder."""

    @abstractmethod
    def find_foreign(self, readers: Mapping[str, Sequence[str]]) -> Sequence[Source]:
        """Return skipped rows for the skills in folders that only other agents read.

        `readers` has the titles of the agents that read each folder, by the folder's name.
        """

    @abstractmethod
    def header(self, text: str) -> Header | None:
        """Read a skill's frontmatter as the agent does. Return None if it sees none."""

    @abstractmethod
    def switch(self, batch: Batch, skill: Source, on: bool, personal: bool) -> None:
        """Turn a skill on or off in the agent's settings. `personal` is for this user alone."""

    def can_switch(self, skill: Source) -> bool:
        """Whether a setting decides if this skill is offered. None does for a broken one."""
        return bool(skill.text) or skill.reason.code in ("turned-off", "skill-budget")

    def has_personal_switch(self, skill: Source) -> bool:
        """Whether a skill can be turned off either for the team or for this user alone."""
        return False

    def can_wait(self, skill: Source | None) -> bool:
        """Whether `paths` would make a skill, or a new one, wait as it does a rule."""
        return False

    def patterns_in(self, text: str) -> list[str]:
        """Return the patterns in the file of a skill that can wait."""
        return []

    def measure(self, description: str, text: str) -> int:
        """Return how much of the cap a description would take, in a skill's file with this text."""
        return utf16_length(description)

    def comes_after(self, row: Source) -> bool:
        """Whether the list of skills is sent after this row of the plan."""
        return False

    def audit(self, skills: Sequence[Source]) -> Iterable[Reason]:
        """Find the settings about skills that do nothing. `skills` has the nested ones too."""
        return ()
