"""AtomCode. docs/agents/atomcode.md says how it loads memory."""

from memtui.agents.api import AgentInfo, Option

INFO = AgentInfo(
    name="atomcode",
    title="AtomCode",
    mains=(".atomcode.md", "ATOMCODE.md"),
    short="Atom",
    version="",
    evidence="from source",
    signs=(".atomcode", ".atomcode.md", "ATOMCODE.md", ".atomcode.user.md"),
    implementation="memtui.agents.atomcode.agent:AtomCode",
    memory_scopes={"local": "5.2"},
    options=(Option("agent-version", "VERSION", "which version to model: 4.24 or 5.2"),),
)
