"""Codex. docs/agents/codex.md says how it loads memory."""

from memtui.agents.api import AgentInfo

INFO = AgentInfo(
    name="codex",
    title="Codex",
    short="Cdx",
    version="0.177.3",
    evidence="observed",
    signs=(".codex", "AGENTS.override.md"),
    mains=("AGENTS.override.md",),
    skill_folders=(".agents/skills", ".codex/skills"),
    implementation="memtui.agents.codex.agent:Codex",
)
