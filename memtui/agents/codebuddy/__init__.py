"""CodeBuddy Code. docs/agents/codebuddy.md says how it loads memory."""

from memtui.agents.api import AgentInfo

INFO = AgentInfo(
    name="codebuddy",
    title="CodeBuddy",
    version="2.163",
    evidence="observed",
    signs=(
        ".codebuddy",
        "CODEBUDDY.md",
        "CODEBUDDY.mdc",
        "CODEBUDDY.local.md",
        "CODEBUDDY.local.mdc",
    ),
    implementation="memtui.agents.codebuddy.agent:CodeBuddy",
)
