"""Plant a fault in a project, and read what `check` finds."""

import shutil

import pytest

from tests.samples import MAIN, RULE, scoped
from tests.systems import WINDOWS, need_letter_case

SOURCES = {"src/a.ts": "", "src/a.tsx": "", "lib/b.ts": "", "app/[id]/p.tsx": "", "docs/a.md": "A"}
SOUND = {RULE: scoped("src/**")}


def planted(world, files):
    """Write the files. Under `git` may stand a command to run once they are committed."""
    files = dict(files)
    command = files.pop("git", None)
    world.write(SOURCES | files)
    if command:
        world.git()
        world.write({"src/a.ts": "text"}).commit().git(*command)
    if (
        ("../.git" not in files and shutil.which("git"))
        or "CODEBUDDY.local.md" in files
        or files.get(".gitignore") == "mine.md"
    ):
        world.git()
    elif "../.git" not in files:
        world.write({".git": {}})  # Without git, this is enough for the agents.
    if WINDOWS and files.get(MAIN) == "See @docs/a.md.":
        pytest.skip("on Windows, a name's last dot is dropped")
    if "codebuddy.md" in files or "web/claude.md" in files:
        need_letter_case(world)
    return world


def findings(world, *words):
    return world.json("check", *words)["findings"]


def finding(world, code, *words):
    (found,) = (row for row in world.json("check", *words)["findings"] if row["code"] == code)
    return found
