"""The agents that memtui knows. docs/adding-an-agent.md says how to add one."""

from importlib import import_module

from memtui.agents.base import Agent
from memtui.disk.view import DiskView
from memtui.formats.text import did_you_mean
from memtui.model import Refused

# In the order of detection. A module is imported only when its agent is asked for.
_CLASSES = {
    "codebuddy": "codebuddy.agent.CodeBuddy",
    "atomcode": "atomcode.agent.AtomCode",
    "kodacode": "kodacode.agent.KodaCode",
    "cadau": "cadau.agent.Cadau",
    "claude": "claude.agent.Claude",
}
NAMES = list(_CLASSES)


def make(name: str, view: DiskView) -> Agent:
    if name not in _CLASSES:
        known = ", ".join(NAMES)
        raise Refused(f"no agent is called {name}.{did_you_mean(name, NAMES)} Known: {known}")
    module, _, class_name = _CLASSES[name].rpartition(".")
    agent: Agent = getattr(import_module(f"{__name__}.{module}"), class_name)(view)
    return agent
