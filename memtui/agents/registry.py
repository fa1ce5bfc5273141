"""The agents that memtui knows. A loader is imported only when its agent is asked for."""

from importlib import import_module

from memtui.agents import (
    atomcode,
    cadau,
    claude,
    codebuddy,
    codebuddy_ide,
    codex,
    copilot,
    cursor,
    gemini,
    kodacode,
)
from memtui.agents.api import Agent, AgentInfo
from memtui.disk.view import DiskView
from memtui.model import Refused
from memtui.text.words import did_you_mean

# In the order of detection.
_PACKAGES = (
    codebuddy,
    atomcode,
    kodacode,
    cadau,
    claude,
    codex,
    gemini,
    copilot,
    cursor,
    codebuddy_ide,
)
AGENTS: dict[str, AgentInfo] = {package.INFO.name: package.INFO for package in _PACKAGES}


def info(name: str) -> AgentInfo:
    """Return what is known of an agent. An unknown name is refused, with the nearest one."""
    if name not in AGENTS:
        hint = did_you_mean(name, list(AGENTS))
        raise Refused(f"no agent is called {name}.{hint} Known: {', '.join(AGENTS)}")
    return AGENTS[name]


def make(name: str, view: DiskView) -> Agent:
    """Import an agent's loader, and make an instance of it for this view."""
    module_name, class_name = info(name).implementation.split(":")
    agent_class: type[Agent] = getattr(import_module(module_name), class_name)
    return agent_class(view)
