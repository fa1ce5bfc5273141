"""KodaCode. docs/agents/kodacode.md says how it loads memory."""

from memtui.agents.api import AgentInfo

INFO = AgentInfo(
    name="kodacode",
    title="KodaCode",
    short="Koda",
    version="",
    evidence="from source",
    signs=(".kodacode",),
    implementation="memtui.agents.kodacode.agent:KodaCode",
    memory_file="a project file to hold long text",
    starters={"pointer": "make a CLAUDE.md that points to AGENTS.md"},
)
