"""The memory folders of subagents, which the main conversation never gets."""

from collections.abc import Iterator
from pathlib import Path

from memtui.agents.kit.loading.sources import read_source
from memtui.agents.kit.memory import INDEX_NAME
from memtui.disk.view import DiskView
from memtui.model import Reason, Source, State


def subagent_indexes(view: DiskView, user: Path, project: Path) -> Iterator[Source]:
    """Yield a stored row for the index of each subagent's memory folder.

    `user` and `project` are the agent's own folders for the user and for the project.
    """
    scope_endings = {
        project / "agent-memory": "",
        project / "agent-memory-local": " (local)",
        user / "agent-memory": " (user)",
    }
    for parent, scope_ending in scope_endings.items():
        for folder in view.children(parent):
            if view.kind(folder) != "folder":
                continue
            scope = f"subagent {folder.name}{scope_ending}"
            index = read_source(view, folder / INDEX_NAME, scope, kind="index")
            text = f"only the subagent {folder.name} gets it"
            reason = Reason("subagent", text, index.path, evidence="from the manual")
            yield index._replace(state=State.STORED, reason=reason)
