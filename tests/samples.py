"""Small files that many tests need."""

import json

MAIN = "CODEBUDDY.md"
RULE = ".codebuddy/rules/r.md"
INDEX = "MEM/MEMORY.md"
CLAUDE_MAIN = "CLAUDE.md"
CLAUDE_RULE = ".claude/rules/r.md"
CLAUDE_MEMORIES = "~/.claude/projects/{ID:project}/memory/"
COPILOT_MAIN = ".github/copilot-instructions.md"
COPILOT_RULE = ".github/instructions/r.instructions.md"
SKILL = ".codebuddy/skills/a/SKILL.md"
CLAUDE_SKILL = ".claude/skills/a/SKILL.md"
COPILOT_SKILL = ".github/skills/a/SKILL.md"
SHARED_SKILL = ".agents/skills/a/SKILL.md"
SKILL_FOLDERS = {
    "codebuddy": ".codebuddy/skills",
    "claude": ".claude/skills",
    "codex": ".agents/skills",
    "gemini": ".gemini/skills",
    "copilot": ".github/skills",
}
ENTRIES = ".atomcode/memory.md"
CADAU = "backend/tmp/runtime/a/"
STATE = "~/.local/state/memtui"

INDEX_LINE = "- [A](user_a.md) — about A\n"
SAYING = "- Run the whole test suite before every commit.\n"
ADVICE_LINE = "- Run the tests before each commit.\n"
AWS_KEY = "AKIA" + "Q7R2MZ4W9T1BXK5D"
PASSWORD = "q7r2mz4w9t1bxk5d"

GEMINI_TRUST = {"~/.gemini/trustedFolders.json": '{"{ROOT}": "TRUST_FOLDER"}'}
CODEX_DESCRIBES = {"~/.codex/config.toml": "[features]\nomit_skill_descriptions = false\n"}
CADAU_TEA = {CADAU + "memory/entries/liking-1.md": "# Tea\n\nx\n"}


def rule(*header, body="MARK_r\n"):
    return "---\n" + "".join(line + "\n" for line in header) + "---\n" + body


def scoped(*patterns, body="MARK_r\n"):
    return rule("alwaysApply: false", "paths:", *(f'  - "{p}"' for p in patterns), body=body)


def memory(name, kind="user", body="Text.\n"):
    return rule(f"name: {name}", f"description: about {name}", f"type: {kind}", body=body)


def marked(text, lead="- ", **fields):
    marker = json.dumps({"id": "m-1", "status": "active", "pinned": False} | fields)
    return f"{lead}{text} <!-- atomcode-memory:v1 {marker} -->\n"


def skill(name, *header, description="Use it for MARK_told.", body="MARK_body\n"):
    return rule(f"name: {name}", f"description: {description}", *header, body=body)


def skills(folder, count, length):
    """So many sound skills in a folder, each with a description of this length."""
    names = [f"s{number:03}" for number in range(count)]
    return {f"{folder}/{name}/SKILL.md": skill(name, description="x" * length) for name in names}


def stored(agent, project, files):
    """Files in the memory folder that an agent keeps for a project, which lies beside this one."""
    folder = f"~/.{agent}/projects/{{ID:{project}}}"
    names = {name: f"{folder}/memory/{name}".replace("memory/../", "") for name in files}
    return {names[name]: content for name, content in files.items()}
