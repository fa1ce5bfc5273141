"""The CodeBuddy IDE. docs/agents/codebuddy-ide.md says what is known, assumed and unknown."""

from memtui.agents.api import AgentInfo
from memtui.agents.codebuddy import has_only_ide_rules, project_uses_ide

INFO = AgentInfo(
    name="codebuddy-ide",
    title="CodeBuddy IDE",
    short="IDE",
    version="",
    evidence="from the manual",
    signs=(),
    implementation="memtui.agents.codebuddy_ide.agent:CodeBuddyIde",
    detect=project_uses_ide,
    comes_first=has_only_ide_rules,
    memory_scopes={"daily": ""},
    sees=dict.fromkeys(("start", "waiting"), "in its next conversation"),
)
