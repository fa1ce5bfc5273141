"""Claude Code. docs/agents/claude.md says how it loads memory."""

from memtui.agents.api import AgentInfo

INFO = AgentInfo(
    name="claude",
    title="Claude Code",
    version="2.1.358",
    evidence="observed",
    signs=(".claude", "CLAUDE.md", "CLAUDE.local.md"),
    implementation="memtui.agents.claude.agent:Claude",
)
