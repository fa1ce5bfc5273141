"""Cursor. docs/agents/cursor.md says how it loads rules, and what each fact rests on."""

from memtui.agents.api import AgentInfo

FOLDER = ".cursor"
RULES = f"{FOLDER}/rules"
LEGACY = ".cursorrules"
MAIN = "AGENTS.md"
MAINS = (MAIN, "CLAUDE.md", "CLAUDE.local.md")  # Of two with one text, the earlier is kept.

INFO = AgentInfo(
    name="cursor",
    title="Cursor",
    short="Cur",
    version="SDK 1.5.3",
    evidence="from source",
    signs=(FOLDER, LEGACY),
    mains=(LEGACY,),
    skill_folders=(
        f"{FOLDER}/skills",
        ".agents/skills",
        ".claude/skills",
        ".codex/skills",
        ".grok/skills",
    ),
    implementation="memtui.agents.cursor.agent:Cursor",
    proviso="Cursor wasn't run: its verdicts rest on its SDK's source, and matching is second-hand",
)
