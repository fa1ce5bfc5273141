"""Open a project: a real one, or the demo."""

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from memtui.agents import registry
from memtui.disk.view import DiskView, Environment
from memtui.model import Refused
from memtui.store.project import Project

AGENTS = registry.AGENTS


def locate(folder: str, env: Mapping[str, str], options: Mapping[str, str]) -> Environment:
    try:
        cwd = Path(os.path.realpath(os.path.expanduser(folder), strict=True))
        os.scandir(cwd).close()
    except OSError as error:
        raise Refused(f"{folder}: {os.strerror(error.errno or 0).lower()}") from None
    home = env.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")
    return Environment(
        cwd, Path(os.path.realpath(home if home != "~" else "/nonexistent")), env, options
    )


def demo(root: Path, env: Mapping[str, str], clock: datetime | None = None) -> Environment:
    from memtui.disk.demo import unpack

    def memory_folder(name: str, environment: Environment) -> Path:
        return open_project(environment, name).analysis.indexes[0].path

    return unpack(root, memory_folder, env, clock or datetime.now())._replace(
        clock=clock, temporary=True
    )


def recover(environment: Environment) -> str:
    """Take back a change that a kill cut short, and say so."""
    if not os.path.exists(environment.state / "sweep.json"):
        return ""  # The usual case, without the cost of importing the writer.
    from memtui.disk import writer

    return writer.recover(environment)


def open_project(environment: Environment, agent: str = "", budget: int = 0) -> Project:
    return Project(DiskView(environment), agent, budget)
