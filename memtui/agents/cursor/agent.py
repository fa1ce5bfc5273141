"""Cursor's plan, and its optional parts."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from memtui.agents.api import Agent, Places, RuleFormat, Starter, Touches
from memtui.agents.cursor import INFO, LEGACY, MAIN, MAINS, RULES
from memtui.agents.cursor.loader import Loader
from memtui.agents.cursor.rules import CursorRules
from memtui.agents.cursor.touches import CursorTouches
from memtui.agents.cursor.unread_files import find_unread_files
from memtui.agents.kit.loading.sources import SIBLING_ORDER, drop_shadowed
from memtui.agents.kit.loading.unfollowed import find_unfollowed_imports
from memtui.model import Plan, Source

if TYPE_CHECKING:
    from memtui.agents.cursor.skills import CursorSkills


class Cursor(Agent):
    """Cursor, which has four types of rule, reads other agents' main files, and has no memory."""

    info = INFO
    searches_subfolders_at_start = True

    @cached_property
    def loader(self) -> Loader:
        return Loader(self.view)

    def load(self) -> Plan:
        """Work out what Cursor sends at start-up, from the start folder and its parents."""
        rows = self.loader.load_start_up()
        unread = find_unread_files(self.view) + self._find_unfollowed_imports(rows)
        return Plan(
            sources=(*rows, *drop_shadowed(self.view, unread, rows)),
            searched=tuple(self.cwd / name for name in (RULES, *MAINS, LEGACY)),
            facts={
                "Not shown": "user rules, team rules and plugins' rules, which aren't files here"
            },
            caveat="approximate: Cursor wasn't run, and its matching is known second-hand",
            order_note=SIBLING_ORDER,
        )

    def _find_unfollowed_imports(self, rows: list[Source]) -> list[Source]:
        """Return rows for what the main files name with an `@`. A later step may yet read it."""
        mains = [row for row in rows if row.kind == "main"]
        imports = find_unfollowed_imports(self.view, mains, "Cursor's loader expands no @path")
        manual = "an @file in a rule includes that file"
        return [
            row._replace(reason=row.reason._replace(minor=True, manual=manual)) for row in imports
        ]

    @cached_property
    def places(self) -> Places:
        return Places(names=(MAIN, LEGACY))

    @cached_property
    def touches(self) -> Touches:
        return CursorTouches(self.loader, self.plan.sources, lambda: self.skills)

    @cached_property
    def rules(self) -> RuleFormat:
        return CursorRules({"project": self.cwd / RULES})

    @cached_property
    def skills(self) -> "CursorSkills":
        from memtui.agents.cursor.skills import CursorSkills

        return CursorSkills(self.view)

    def starters(self) -> Mapping[str, Starter]:
        from memtui.agents.kit.starter import start_main

        return {"main": Starter(f"Start {MAIN}", lambda batch: start_main(batch, self.cwd / MAIN))}
