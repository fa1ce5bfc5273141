"""Gemini CLI. docs/agents/gemini.md says how it loads memory."""

from memtui.agents.api import ADD_DIR, AgentInfo

INFO = AgentInfo(
    name="gemini",
    title="Gemini CLI",
    short="Gem",
    version="0.72.0",
    evidence="observed",
    signs=(".gemini", "GEMINI.md"),
    mains=("GEMINI.md",),
    skill_folders=(".gemini/skills", ".agents/skills"),
    implementation="memtui.agents.gemini.agent:Gemini",
    options=(ADD_DIR,),
)
