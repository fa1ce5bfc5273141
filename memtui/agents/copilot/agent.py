"""Copilot's plan, and its optional parts."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.agents.api import Agent, ImportSyntax, Places, RuleFormat, Starter, Touches
from memtui.agents.copilot import INFO
from memtui.agents.copilot.imports import imported_paths
from memtui.agents.copilot.loader import CLAUDE_RULES, MAIN, RULES, SHARED_MAINS, USER_MAIN, Loader
from memtui.agents.copilot.rules import ENDING, CopilotRules
from memtui.agents.copilot.touches import CopilotTouches
from memtui.model import Plan

if TYPE_CHECKING:
    from memtui.agents.skill_format import Skills

_VS_CODE_DIFFERS = (
    "by its manual, a rule with no applyTo waits to be asked for, *.ts means the top folder "
    "alone, and a nested AGENTS.md is off by default"
)


class Copilot(Agent):
    """GitHub Copilot CLI, which reads other agents' files beside its own, and has no memory."""

    info = INFO
    imports = ImportSyntax(MAIN, imported_paths, in_nested_files=True)

    @cached_property
    def loader(self) -> Loader:
        return Loader(self.view)

    def load(self) -> Plan:
        """Work out what Copilot sends at start-up."""
        root = self.loader.root
        project_places = [root / name for name in (MAIN, *SHARED_MAINS, RULES, CLAUDE_RULES)]
        facts = {"In VS Code": _VS_CODE_DIFFERS}
        if root != self.cwd:
            facts["Patterns"] = f"they start from the git root, {root}"
        return Plan(
            sources=tuple(self.loader.load_start_up()),
            searched=(self.loader.home, *project_places),
            facts=facts,
        )

    @cached_property
    def places(self) -> Places:
        return Places(
            names=(MAIN, "AGENTS.md"),
            user_file=self.loader.home / USER_MAIN,
            usual_user_file=self.view.home / ".copilot" / USER_MAIN,
            variable="COPILOT_HOME",
            top=self.loader.root,
            old_names=(".github/instructions.md", "copilot.md"),
            misplaced=self._find_right_places(),
        )

    def _find_right_places(self) -> dict[Path, Path]:
        """Map the files that people put in a neighbouring folder to their right places."""
        github = self.cwd / ".github"
        right_places = {}
        for path in (*self.view.children(github), *self.view.children(github / "instruction")):
            if path.name.endswith(ENDING):
                right_places[path] = github / "instructions" / path.name
        for folder in (".copilot", ".vscode"):
            right_places[self.cwd / folder / USER_MAIN] = self.cwd / MAIN
        return right_places

    @cached_property
    def touches(self) -> Touches:
        return CopilotTouches(self.loader, self.plan.sources)

    @cached_property
    def skills(self) -> "Skills":
        from memtui.agents.copilot.skills.loader import CopilotSkills

        return CopilotSkills(self.view, self.loader.home)

    @cached_property
    def rules(self) -> RuleFormat:
        folders = {"project": self.cwd / RULES, "user": self.loader.user_rules_folder}
        return CopilotRules(folders, base=self.loader.root)

    def starters(self) -> Mapping[str, Starter]:
        """Return what `init` can start: the project's main file, and the user's."""
        from memtui.agents.kit.starter import start_main, user_starter

        return {
            "main": Starter(f"Start {MAIN}", lambda batch: start_main(batch, self.cwd / MAIN)),
            "user": user_starter(self.loader.home / USER_MAIN),
        }
