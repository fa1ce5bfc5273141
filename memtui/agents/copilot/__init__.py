"""Copilot. docs/agents/copilot.md says how it loads memory."""

from memtui.agents.api import AgentInfo

INFO = AgentInfo(
    name="copilot",
    title="Copilot CLI",
    short="Cop",
    version="1.0.102",
    evidence="observed",
    signs=(".github/copilot-instructions.md", ".github/instructions", ".github/skills"),
    mains=(".github/copilot-instructions.md",),
    skill_folders=(".github/skills", ".agents/skills", ".claude/skills"),
    implementation="memtui.agents.copilot.agent:Copilot",
    proviso="Verdicts for Copilot are the CLI's. In VS Code it may differ",
)
