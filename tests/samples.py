"""Small files that many tests need."""

import json

RULE = ".codebuddy/rules/r.md"
CLAUDE_RULE = ".claude/rules/r.md"
ENTRIES = ".atomcode/memory.md"


def rule(*header, body="MARK_r\n"):
    return "---\n" + "".join(line + "\n" for line in header) + "---\n" + body


def scoped(*patterns, body="MARK_r\n"):
    return rule("alwaysApply: false", "paths:", *(f'  - "{p}"' for p in patterns), body=body)


def memory(name, kind="user", body="Text.\n"):
    return rule(f"name: {name}", f"description: about {name}", f"type: {kind}", body=body)


def marked(text, lead="- ", **fields):
    marker = json.dumps({"id": "m-1", "status": "active", "pinned": False} | fields)
    return f"{lead}{text} <!-- atomcode-memory:v1 {marker} -->\n"
