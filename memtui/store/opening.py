"""Open a project: a real one, or the demo."""

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from memtui.agents import registry
from memtui.agents.api import Option as Option
from memtui.disk.view import DiskView, Environment
from memtui.model import Refused
from memtui.store.project import Project

AGENTS = registry.AGENTS


def locate(folder: str, env: Mapping[str, str], options: Mapping[str, str]) -> Environment:
    """Return the environment of an agent started in a folder. Refuse one that can't be read."""
    try:
        cwd = Path(os.path.realpath(os.path.expanduser(folder), strict=True))
        os.scandir(cwd).close()
    except OSError as error:
        raise Refused(f"{folder}: {os.strerror(error.errno or 0).lower()}") from None
    return Environment(cwd, _find_home(env), env, options)


def _find_home(env: Mapping[str, str]) -> Path:
    """Return the real path of the home folder. A user who has none gets one that doesn't exist."""
    variable = "USERPROFILE" if os.name == "nt" else "HOME"
    home = env.get(variable) or os.path.expanduser("~")
    if home == "~":
        home = "/nonexistent"
    return Path(os.path.realpath(home))


def demo(root: Path, env: Mapping[str, str], clock: datetime | None = None) -> Environment:
    """Unpack the sample project into a folder, and return its environment."""
    from memtui.disk.demo import unpack

    def memory_folder(agent: str, environment: Environment) -> Path:
        return open_project(environment, agent).analysis.indexes[0].path

    environment = unpack(root, memory_folder, env, clock or datetime.now())
    return environment._replace(clock=clock, temporary=True)


def recover(environment: Environment) -> str:
    """Take back a change that a kill cut short. Return a notice of that, or "" if none was."""
    if not os.path.exists(environment.state_folder / "sweep.json"):
        return ""  # The usual case, without the cost of importing the writer.
    from memtui.disk import writer

    return writer.recover(environment)


def open_project(environment: Environment, agent: str = "", budget: int = 0) -> Project:
    return Project(DiskView(environment), agent, budget)
