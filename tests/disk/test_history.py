"""The history of changes, and undoing them."""

import json

from memtui.disk import history
from tests.samples import RULE, STATE
from tests.systems import posix_only


def test_undo_steps_back_and_an_undo_can_be_undone(world):
    for word in "ab":
        world.ok("remember", f"MARK_{word}", "--agent", "atomcode")
    world.ok("undo")
    assert world.sent() == ["a"]
    assert [c["undone"] for c in world.json("history")["changes"]] == [False, True, False]
    world.ok("undo", "3")
    assert world.sent() == ["a", "b"]
    world.ok("undo")
    world.ok("undo")
    assert not world.path(".atomcode").exists()
    assert "nothing to undo" in world.refused("undo")


def test_undo_refuses_to_overwrite_a_later_edit(world):
    world.write({RULE: "old text"}).ok("rule", "set", "r", "--disable")
    assert "has changed since" in world.write({RULE: "later"}).refused("undo")
    assert "old text" in world.ok("history", "1")


def test_undo_keeps_to_its_project(world):
    world.write({"../other": {}}).ok("init")
    assert "nothing to undo" in world.refused("undo", "-C", "../other")


@posix_only("modes for others")
def test_the_state_is_private_and_bounded(world):
    world.monkeypatch.setenv("XDG_STATE_HOME", str(world.root / "state"))
    world.monkeypatch.setattr(history, "MAX_ENTRIES", 3)
    for number in range(5):
        world.ok("rule", "new", f"r{number}")
    assert [change["id"] for change in world.json("history")["changes"]] == [5, 4, 3]
    state = world.root / "state/memtui"
    assert not any(path.stat().st_mode & 0o077 for path in (state, *state.rglob("*")))


def test_damaged_and_later_records_are_left_alone(world):
    world.ok("init")
    later = json.dumps({"version": 2})
    world.write({f"{STATE}/history/00000002.json": "{", f"{STATE}/history/00000003.json": later})
    assert "change 3 is damaged or from a later memtui" in world.refused("undo")
    assert "`memtui undo 1` takes back" in world.refused("undo")
    assert "change 2 is damaged" in world.refused("undo", "2")
    assert "change 2 is damaged" in world.run("history").err
    world.ok("undo", "1")
    world.ok("rule", "new", "r")
    world.ok("undo")
    assert not world.path("CODEBUDDY.md").exists()
    assert world.read(f"{STATE}/history/00000003.json") == later


def test_without_a_place_for_history_nothing_is_written(world):
    world.monkeypatch.setenv("XDG_STATE_HOME", str(world.write({"file": ""}).path("file")))
    assert "XDG_STATE_HOME" in world.refused("init")
