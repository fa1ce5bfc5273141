"""Touches for an agent whose waiting sources are all in its plan."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from memtui.agents.api import Touches
from memtui.model import Plan, Source


class PlanTouches(Touches):
    """Tries each waiting source of the plan on every touch, and finds no nested files."""

    def __init__(self, plan: Plan, tools: Mapping[str, bool], follows_paths: bool = True) -> None:
        self.tools = tools
        self.follows_paths = follows_paths
        self._plan = plan

    def reached(self, path: Path) -> Sequence[Source]:
        """Return the waiting sources, less those that are for a folder which the path isn't in."""
        reached = []
        for source in self._plan.sources:
            if not source.trigger:
                continue
            folder = source.trigger.within
            if folder is None or folder in path.parents:
                reached.append(source)
        return reached
