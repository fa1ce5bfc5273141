"""Claude Code. docs/agents/claude.md says how it loads memory."""

from memtui.agents.api import ADD_DIR, AgentInfo

INFO = AgentInfo(
    name="claude",
    title="Claude Code",
    mains=("CLAUDE.md", ".claude/CLAUDE.md"),
    version="2.1.358",
    evidence="observed",
    signs=(".claude", "CLAUDE.md", "CLAUDE.local.md"),
    skill_folders=(".claude/skills",),
    implementation="memtui.agents.claude.agent:Claude",
    sees={
        "start": "after a restart or a compaction",
        "waiting": "at once",
        "settings": "after a restart",
    },
    options=(ADD_DIR,),
)
