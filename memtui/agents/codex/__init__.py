"""Codex. docs/agents/codex.md says how it loads memory."""

from memtui.agents.api import AgentInfo
from memtui.disk.view import DiskView


def _has_its_layout(view: DiskView) -> bool:
    """Whether the project has an AGENTS.md in a subfolder, or skills in `.agents`."""
    return view.exists(view.cwd / ".agents" / "skills") or "AGENTS.md" in view.nested_names()


INFO = AgentInfo(
    name="codex",
    title="Codex",
    short="Cdx",
    version="0.177.3",
    evidence="observed",
    signs=(".codex", "AGENTS.override.md"),
    fits_shared_files=_has_its_layout,
    mains=("AGENTS.override.md",),
    skill_folders=(".agents/skills", ".codex/skills"),
    implementation="memtui.agents.codex.agent:Codex",
)
