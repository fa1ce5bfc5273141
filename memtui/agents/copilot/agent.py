from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Agent, ImportSyntax, RuleFormat, Starter, Touches
from memtui.agents.copilot import INFO, rules
from memtui.agents.copilot.imports import imported_paths
from memtui.agents.copilot.loader import CLAUDE_RULES, OWN, RULES, SHARED, CopilotTouches, Loader
from memtui.model import Plan


class Copilot(Agent):
    info = INFO
    imports = ImportSyntax(OWN, imported_paths, in_nested_files=True)

    @cached_property
    def loader(self) -> Loader:
        return Loader(self.view)

    def load(self) -> Plan:
        root = self.loader.root
        searched = (root / name for name in (OWN, *SHARED, RULES, CLAUDE_RULES))
        facts = {"Patterns": f"they start from the git root, {root}"} if root != self.cwd else {}
        return Plan(tuple(self.loader.start_up()), (self.loader.home, *searched), facts=facts)

    @cached_property
    def touches(self) -> Touches:
        return CopilotTouches(self.loader, self.plan.sources)

    @cached_property
    def rules(self) -> RuleFormat:
        folders = {"project": self.cwd / RULES, "user": self.loader.home / "instructions"}
        return rules.Format(folders, base=self.loader.root)

    def starters(self) -> Mapping[str, Starter]:
        from memtui.agents.kit.starter import start_main, user_starter

        return {
            "main": Starter(f"Start {OWN}", lambda batch: start_main(batch, self.cwd / OWN)),
            "user": user_starter(self.loader.home / Path(OWN).name),
        }
