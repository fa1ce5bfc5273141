"""A change is whole or undone: after an error, a kill or a race."""

import errno
import itertools
import os
import subprocess
import sys

import pytest

from memtui.disk import writer
from memtui.model import Blob, Change, Conflict, Edit, Refused, Target
from memtui.store.changes import editing
from tests.samples import RULE, STATE
from tests.systems import HAS_LINKS, posix_only

STEPS = ("open", "fsync", "replace", "unlink", "mkdir", "symlink", "utime", "chmod")


def mixed_change(world):
    """An edit, a deletion, a new file in new folders, a link, and two kinds of move.

    One file's old place is filled again, and the edited file gets another mode.
    """
    world.write({"a.md": "old a", "b.md": "old b", "e.md": "e", "f.md": "old f"})
    world.path("a.md").chmod(0o644)
    e, f = (Blob(text, mode=0o644) for text in (b"e", b"old f"))
    edits = (
        Edit(world.path("a.md"), Blob(b"old a", mode=0o644), Blob(b"new a", mode=0o600)),
        Edit(world.path("b.md"), Blob(b"old b", mode=0o644), Blob()),
        Edit(world.path("x/y/c.md"), Blob(), Blob(b"new c")),
        Edit(world.path("d.md"), Blob(), Blob(link="a.md") if HAS_LINKS else Blob(b"d")),
        Edit(world.path("x/e.md"), e, e, moved_from=world.path("e.md")),
        Edit(world.path("g.md"), f, Blob(b"new f"), moved_from=world.path("f.md")),
        Edit(world.path("e.md"), Blob(), Blob(b"another e")),
    )
    return Change("Test", edits)


def sabotage(patch, step, fault):
    """Tell `fault` of each system call, and how many have passed since the chosen step."""
    calls = itertools.count()

    def faulty(real):
        def call(*arguments, **options):
            fault(next(calls) - step, real.__name__)
            return real(*arguments, **options)

        return call

    for name in STEPS:
        patch.setattr(os, name, faulty(getattr(os, name)))
    return calls


def outcomes(world):
    change, environment = mixed_change(world), world.project().environment
    before = world.tree()
    writer.commit(environment, change)
    after = world.tree()
    world.ok("undo")
    assert world.tree() == before
    return change, environment, before, after


@pytest.mark.parametrize("stays_full", [False, True])
def test_a_full_disk_at_each_step_loses_nothing(world, stays_full):
    change, environment, before, after = outcomes(world)

    def fault(since, name):
        if since == 0 or (stays_full and since > 0 and name in ("fsync", "mkdir", "symlink")):
            raise OSError(errno.ENOSPC, "No space left on device")

    for step in itertools.count():
        with pytest.MonkeyPatch.context() as patch:
            calls = sabotage(patch, step, fault)
            try:
                writer.commit(environment, change)
            except Refused:
                wanted = before
            else:
                wanted = after
        assert {p: v for p, v in world.tree().items() if ".memtui-" not in p} == wanted, step
        world.ok("undo" if wanted is after else "list")
        assert world.tree() == before
        if next(calls) <= step:
            break
    assert step > 30


@posix_only("fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_each_step_loses_nothing(world):
    change, environment, before, after = outcomes(world)
    for step in itertools.count():
        if not (child := os.fork()):
            try:
                sabotage(world.monkeypatch, step, lambda since, _: since or os._exit(9))
                writer.commit(environment, change)
            finally:
                os._exit(0)
        killed = os.waitpid(child, 0)[1]
        world.ok("list")  # Any start of memtui finishes the job.
        assert world.tree() in (before, after), step
        if world.tree() == after:
            world.ok("undo")
        assert world.tree() == before
        if not killed:
            break
    assert step > 30


def test_recovery_leaves_a_later_edit_alone(world):
    change, environment = mixed_change(world), world.project().environment
    entry = writer.commit(environment, change)
    world.path(f"{STATE}/{entry.name}").rename(world.path(f"{STATE}/pending.json"))
    world.write({f"{STATE}/sweep.json": "{}", "a.md": "edited since"})
    assert "taken back" in world.run("list").err
    assert (world.read("a.md"), world.read("b.md")) == ("edited since", "old b")


def test_a_file_that_changed_since_it_was_read_is_not_overwritten(world):
    project = world.write({RULE: "mine"}).project()
    change = editing.edit(project, Target("file", world.path(RULE)), {"enabled": False})
    world.write({RULE: "theirs"})
    with pytest.raises(Conflict):
        world.save(change)
    assert world.read(RULE) == "theirs"


def test_copies_that_race_lose_no_line(world):
    command = [sys.executable, "-m", "memtui", "remember", "--agent", "atomcode"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    copies = [subprocess.Popen([*command, f"MARK_{n}"], **quiet) for n in range(6)]
    saved = [str(n) for n, copy in enumerate(copies) if copy.wait() == 0]
    assert saved
    assert sorted(world.sent()) == saved


def test_a_save_first_takes_back_a_change_that_another_run_left_unfinished(world):
    environment = world.project().environment
    entry = writer.commit(environment, mixed_change(world))
    world.path(f"{STATE}/{entry.name}").rename(world.path(f"{STATE}/pending.json"))
    writer.commit(environment, Change("Next", (Edit(world.path("z.md"), Blob(), Blob(b"z")),)))
    assert [world.read(name) for name in ("a.md", "b.md", "z.md")] == ["old a", "old b", "z"]


def test_a_damaged_record_of_an_unfinished_change_is_kept_and_stops_every_save(world):
    world.write({f"{STATE}/pending.json": "{", RULE: "text"})
    assert "pending.json is damaged" in world.refused("rule", "set", "r", "--disable")
    assert world.read(f"{STATE}/pending.json") == "{"


@posix_only("modes")
def test_a_file_that_replaces_a_link_does_not_take_the_mode_of_its_target(world):
    world.write({"target.md": "a", "link.md": {"symlink": "target.md"}})
    world.path("target.md").chmod(0o644)
    edit = Edit(world.path("link.md"), Blob(link="target.md"), Blob(b"private", mode=0o600))
    writer.commit(world.project().environment, Change("Test", (edit,)))
    assert world.path("link.md").lstat().st_mode & 0o777 == 0o600
