"""A file that can't be read or written gets a clear message, and hides no other."""

import builtins
import errno
import os
import subprocess

import pytest

from memtui.agents.registry import AGENTS
from tests.commands import READING_COMMANDS
from tests.samples import RULE
from tests.systems import posix_only

GOOD = {"CODEBUDDY.md": "MARK_good", "CLAUDE.md": "MARK_good"}


@posix_only("named pipes among files")
@pytest.mark.parametrize("agent", ["codebuddy", "claude"])
def test_pipes_devices_loops_and_odd_names(world, agent):
    folder = f".{agent}/rules/"
    world.write(
        GOOD | {folder + "loop.md": {"symlink": "loop.md"}, folder + "up": {"symlink": ".."}}
    )
    world.write(
        {folder + "\udcff.md": "MARK_odd @../../pipe.md @/dev/zero @a\0.md @" + "x/" * 3000}
    )
    world.write({folder + "d/" * 70 + "deep.md": "x"})
    for name in ("pipe.md", folder + "pipe.md", ".gitignore", f".{agent}/settings.json"):
        os.mkfifo(world.path(name))
    world.git()
    assert world.sent("--agent", agent) == ["good", "odd"]
    for command in READING_COMMANDS:
        assert world.run(*command, "--agent", agent).code in (0, 1)
    listed = world.ok("list", "--agent", agent)
    assert all(
        part in listed for part in ("\\xff.md", "not a regular file", "64 levels", "leads nowhere")
    )


@posix_only("named pipes among files")
@pytest.mark.parametrize("start", [".", "sub"])
def test_git_is_not_left_waiting_on_an_ignore_file_that_is_a_pipe(world, start):
    world.write({f"{start}/CLAUDE.md": "@gone.md", f"{start}/CLAUDE.local.md": "Mine"})
    world.git()
    os.mkfifo(world.path(".gitignore"))
    real = subprocess.run

    def watched(command, **options):
        try:
            return real(command, **options)
        except subprocess.TimeoutExpired:
            pytest.fail(f"{command} waited on the pipe")

    world.monkeypatch.setattr(subprocess, "run", watched)
    assert "gone.md" in world.run("check", "-C", start, "--agent", "claude").out


@pytest.mark.parametrize("error", [errno.EACCES, errno.ENOENT], ids=["unreadable", "vanishing"])
def test_a_file_that_cannot_be_opened_hides_no_other(world, error):
    real = builtins.open

    def failing(path, *arguments, **options):
        if str(path).endswith("r.md"):
            raise OSError(error, os.strerror(error))
        return real(path, *arguments, **options)

    world.write(GOOD | {RULE: "x"}).monkeypatch.setattr(builtins, "open", failing)
    assert os.strerror(error).lower() in world.rows()["r.md"]["reason"]["message"]
    assert world.sent() == ["good"]


def test_a_read_only_folder(world):
    real = os.open

    def failing(path, flags, *rest, **options):
        if flags & os.O_CREAT and str(path).startswith(str(world.cwd)):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))
        return real(path, flags, *rest, **options)

    world.write({RULE: "x"}).monkeypatch.setattr(os, "open", failing)
    assert "r.md: Read-only file system" in world.refused("rule", "set", "r", "--disable")


@pytest.mark.parametrize("agent", AGENTS)
def test_no_home_folder(world, agent):
    world.write(GOOD).home.rmdir()
    for command in READING_COMMANDS:
        assert world.run(*command, "--agent", agent).code in (0, 1)
    assert not world.home.exists()
