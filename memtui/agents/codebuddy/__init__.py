"""CodeBuddy Code. docs/agents/codebuddy.md says how it loads memory."""

import re
from pathlib import Path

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
    return any(_is_ide_rule(view, rule) for rule in view.walk(folder / "rules"))


def has_only_ide_rules(view: DiskView) -> bool:
    """Whether the project has rules, and the IDE wrote them all. It never writes `paths`."""
    has_rules = False
    for rule in view.walk(view.cwd / FOLDER / "rules"):
        if not _is_ide_rule(view, rule) or b"\npaths:" in view.read(rule).data:
            return False
        has_rules = True
    return has_rules


def _is_ide_rule(view: DiskView, rule: Path) -> bool:
    return rule.name == "RULE.mdc" or bool(re.match(_HAS_UPDATED_AT, view.read(rule).data))
