"""KodaCode. docs/agents/kodacode.md says how it loads memory."""

from memtui.agents.api import AgentInfo

INFO = AgentInfo(
    name="kodacode",
    title="KodaCode",
    version="",
    evidence="from source",
    signs=(".kodacode",),
    implementation="memtui.agents.kodacode.agent:KodaCode",
)
