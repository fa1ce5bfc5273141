"""The memory folders of subagents, which the main conversation never gets."""

from collections.abc import Iterator
from pathlib import Path

from memtui.agents.kit.loading.sources import read_source
from memtui.disk.view import DiskView
from memtui.model import Reason, Source, State


def subagent_indexes(view: DiskView, user: Path, project: Path) -> Iterator[Source]:
    tops = {
        project / "agent-memory": "",
        project / "agent-memory-local": " (local)",
        user / "agent-memory": " (user)",
    }
    for top, scope in tops.items():
        for folder in (child for child in view.children(top) if view.kind(child) == "folder"):
            index = read_source(
                view, folder / "MEMORY.md", f"subagent {folder.name}{scope}", "index"
            )
            text = f"only the subagent {folder.name} gets it"
            yield index._replace(
                state=State.STORED,
                reason=Reason("subagent", text, index.path, evidence="from the manual"),
            )
