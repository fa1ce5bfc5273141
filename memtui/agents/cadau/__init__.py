"""Cadau. docs/agents/cadau.md says what is known of its memory, and what is assumed."""

from memtui.agents.api import AgentInfo, Option

INFO = AgentInfo(
    name="cadau",
    title="Cadau",
    version="",
    evidence="from the manual",
    signs=("mindlink.json", "backend/mindlink.json", "backend/tmp/runtime"),
    implementation="memtui.agents.cadau.agent:Cadau",
    options=(
        Option("runtime-dir", "DIR", "the folder that holds the agent folders", is_sign=True),
        Option("agent-id", "ID", "which agent folder to read"),
        Option("question", "TEXT", "show what is sent with this question", is_question=True),
    ),
    memory_scopes={"daily": ""},
    sees=dict.fromkeys(("start", "waiting"), "in its next round"),
)
