"""CodeBuddy Code. docs/agents/codebuddy.md says how it loads memory."""

import re

from memtui.agents.api import AgentInfo
from memtui.disk.view import DiskView

FOLDER = ".codebuddy"
MAIN = "CODEBUDDY.md"
SHARED = "AGENTS.md"  # Other agents read it too.
LOCAL = "CODEBUDDY.local.md"
MAIN_MDC = "CODEBUDDY.mdc"
# Each may also end in `.mdc`. The agent tries the names in this order.
MAIN_NAMES = (MAIN, MAIN_MDC)
SHARED_NAMES = (SHARED, "AGENTS.mdc")
LOCAL_NAMES = (LOCAL, "CODEBUDDY.local.mdc")

_HAS_UPDATED_AT = (
    rb"(?s)(?:\xef\xbb\xbf)?---"  # The opening fence, perhaps after a BOM,
    rb"(?:(?!\n---).){0,2000}?"  # some text that stops short of the closing one,
    rb"\nupdatedAt:"  # and the key.
)

INFO = AgentInfo(
    name="codebuddy",
    title="CodeBuddy",
    short="CB",
    mains=(MAIN,),
    version="2.163",
    evidence="observed",
    signs=(FOLDER, *MAIN_NAMES, *LOCAL_NAMES),
    skill_folders=(f"{FOLDER}/skills",),
    implementation="memtui.agents.codebuddy.agent:CodeBuddy",
    starters={"rename": "rename AGENTS.md to CODEBUDDY.md"},
    sees={
        "start": "after a restart or a compaction",
        "waiting": "at once, but never sends a rule twice",
        "settings": "after a restart",
    },
)


def project_uses_ide(view: DiskView) -> bool:
    """Whether the folder that the CLI shares with the IDE has what only the IDE writes.

    That is anything in `memory/`, a `RULE.mdc`, or a rule with `updatedAt` in its frontmatter.
    """
    folder = view.cwd / FOLDER
    if view.children(folder / "memory"):
        return True
    has_updated_at = re.compile(_HAS_UPDATED_AT)
    for rule in view.walk(folder / "rules"):
        if rule.name == "RULE.mdc" or has_updated_at.match(view.read(rule).data):
            return True
    return False
