"""Unpack the sample project, with its own home folder, into a temporary folder."""

import os
import tomllib
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path

from memtui.disk.view import Environment, normalize_path

_KEPT_VARIABLES = ("PATH", "VISUAL", "EDITOR", "SYSTEMROOT")


def unpack(
    root: Path,
    memory_folder: Callable[[str, Environment], Path],
    env: Mapping[str, str],
    now: datetime,
) -> Environment:
    """Write the sample project under `root`, and return the environment that starts in it.

    `memory_folder` gives an agent's folder for the project, whose name depends on `root`.
    """
    demo = tomllib.loads(files("memtui").joinpath("demo.toml").read_text("utf-8"))
    home = root.resolve() / "home"
    variables = {name: env[name] for name in _KEPT_VARIABLES if name in env}
    variables["HOME"] = str(home)
    environment = Environment(cwd=home / "shop", home=home, env=variables)
    environment.cwd.mkdir(parents=True)

    # Each file's text, by a name that is absolute, starts with `~/`, or is within the project.
    texts: dict[str, str] = {}
    for agent, projects in demo["other"].items():
        texts |= _list_other_projects_files(agent, projects, environment, memory_folder)
    texts |= dict.fromkeys(demo["empty"], "") | demo["files"]
    for agent, memories in demo["memory"].items():
        for name, text in memories.items():
            texts[str(memory_folder(agent, environment) / name)] = text
    # Each file is a day older than the one after it.
    for usual_age, name in enumerate(reversed(texts), start=1):
        modified = now - timedelta(days=_age_in_days(name, texts[name], usual_age))
        path = _resolve_name(name, environment, now)
        _write_file(path, _fill_in_text(name, texts[name], environment, now), modified)

    for name, target in demo["links"].items():
        _link_or_copy(environment.cwd / name, target)
    return environment


def _list_other_projects_files(
    agent: str,
    projects: Mapping[str, Mapping[str, str]],
    environment: Environment,
    memory_folder: Callable[[str, Environment], Path],
) -> dict[str, str]:
    """Return the text of each file that an agent keeps for the home's other projects, by path."""
    texts = {}
    for project, memories in projects.items():
        other = environment._replace(cwd=environment.home / project)
        for name, text in memories.items():
            path = memory_folder(agent, other) / name
            texts[str(path)] = text.replace("{project}", other.cwd.as_posix())
    return texts


def _is_transcript(name: str) -> bool:
    return name.endswith(".jsonl")


def _age_in_days(name: str, text: str, usual_age: int) -> int:
    """Return how old a file is to seem. One with a date or a time in it is of that date."""
    if "{now}" in text or "{today}" in name:
        return 0
    if "{yesterday}" in name:
        return 1
    return usual_age


def _resolve_name(name: str, environment: Environment, now: datetime) -> Path:
    """Turn a name from the sample into an absolute path, with its dates filled in."""
    today = now.date()
    name = name.format(today=today, yesterday=today - timedelta(days=1))
    if name.startswith("~/"):
        return environment.home / name.removeprefix("~/")
    return normalize_path(environment.cwd / name)


def _fill_in_text(name: str, text: str, environment: Environment, now: datetime) -> str:
    """Put the project's path and the time into a transcript. Other texts stay as they are."""
    if not _is_transcript(name):
        return text
    milliseconds = int(now.timestamp() * 1000)
    text = text.replace("{project}", environment.cwd.as_posix())
    return text.replace('"{now}"', str(milliseconds))


def _write_file(path: Path, text: str, modified: datetime) -> None:
    """Write the file, with any folders that it needs, and set its times."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    os.utime(path, (modified.timestamp(), modified.timestamp()))


def _link_or_copy(link: Path, target: str) -> None:
    """Make a symbolic link, or else a copy of its target."""
    link.parent.mkdir(parents=True, exist_ok=True)
    try:
        link.symlink_to(target)
    except OSError:  # Windows makes links only in developer mode.
        link.write_bytes((link.parent / target).read_bytes())
