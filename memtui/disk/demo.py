"""Unpack the sample project, with its own home folder, into a temporary folder."""

import os
import tomllib
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path

from memtui.disk.view import Environment, normal


def unpack(
    root: Path,
    memory_folder: Callable[[str, Environment], Path],
    env: Mapping[str, str],
    now: datetime,
) -> Environment:
    """`memory_folder` gives an agent's folder for the project, whose name depends on `root`."""
    demo = tomllib.loads(files("memtui").joinpath("demo.toml").read_text("utf-8"))
    home = root.resolve() / "home"
    kept = {key: env[key] for key in ("PATH", "VISUAL", "EDITOR", "SYSTEMROOT") if key in env}
    environment = Environment(home / "shop", home, kept | {"HOME": str(home)})
    environment.cwd.mkdir(parents=True)
    texts = dict.fromkeys(demo["empty"], "") | demo["files"]
    for agent, memories in demo["memory"].items():
        texts |= {
            str(memory_folder(agent, environment) / name): text for name, text in memories.items()
        }
    for age, (name, text) in enumerate(reversed(texts.items()), 1):
        age = 0 if "{today}" in name else 1 if "{yesterday}" in name else age
        name = name.format(today=now.date(), yesterday=now.date() - timedelta(days=1))
        path = home / name[2:] if name.startswith("~/") else normal(environment.cwd / name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".jsonl"):
            text = text.replace("{project}", environment.cwd.as_posix())
            age, text = 0, text.replace('"{now}"', str(int(now.timestamp() * 1000)))
        path.write_bytes(text.encode())
        os.utime(path, ((now - timedelta(days=age)).timestamp(),) * 2)
    for name, target in demo["links"].items():
        link = environment.cwd / name
        link.parent.mkdir(parents=True, exist_ok=True)
        try:
            link.symlink_to(target)
        except OSError:  # Windows makes links only in developer mode.
            link.write_bytes((link.parent / target).read_bytes())
    return environment
