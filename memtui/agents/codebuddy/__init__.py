"""CodeBuddy Code. docs/agents/codebuddy.md says how it loads memory."""

import re

from memtui.agents.api import AgentInfo
from memtui.disk.view import DiskView

INFO = AgentInfo(
    name="codebuddy",
    title="CodeBuddy",
    short="CB",
    mains=("CODEBUDDY.md",),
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
    starters={"rename": "rename AGENTS.md to CODEBUDDY.md"},
    sees={
        "start": "after a restart or a compaction",
        "waiting": "at once, but never sends a rule twice",
        "settings": "after a restart",
    },
)


def shows_the_ide(view: DiskView) -> bool:
    """Whether the folder that the CLI shares with the IDE has what only the IDE writes."""
    folder = view.cwd / ".codebuddy"
    if view.children(folder / "memory"):
        return True
    stamp = re.compile(rb"(?s)(?:\xef\xbb\xbf)?---(?:(?!\n---).){0,2000}?\nupdatedAt:")
    rules = view.walk(folder / "rules")
    return any(path.name == "RULE.mdc" or stamp.match(view.read(path).data) for path in rules)
