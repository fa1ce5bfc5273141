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
    gemini,
    kodacode,
)
from memtui.agents.api import Agent, AgentInfo
from memtui.disk.view import DiskView
from memtui.model import Refused
from memtui.text.words import did_you_mean

# In the order of detection.
_PACKAGES = (codebuddy, atomcode, kodacode, cadau, claude, codex, gemini, copilot, codebuddy_ide)
AGENTS: dict[str, AgentInfo] = {package.INFO.name: package.INFO for package in _PACKAGES}


def info(name: str) -> AgentInfo:
    if name not in AGENTS:
        hint = did_you_mean(name, list(AGENTS))
        raise Refused(f"no agent is called {name}.{hint} Known: {', '.join(AGENTS)}")
    return AGENTS[name]


def is_present(name: str, view: DiskView) -> bool:
    known, given = info(name), view.environment.options
    by_option = any(option.is_sign and option.name in given for option in known.options)
    by_name = by_option or any(view.exists(view.cwd / sign) for sign in known.signs)
    return by_name or bool(known.detect and known.detect(view))


def make(name: str, view: DiskView) -> Agent:
    module, _, class_name = info(name).implementation.partition(":")
    agent: Agent = getattr(import_module(module), class_name)(view)
    return agent
