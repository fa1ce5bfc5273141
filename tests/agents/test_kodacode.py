"""KodaCode at the edges of its limits."""

import re

import pytest

from memtui.store import forms
from memtui.store.changes import editing

FOLDER = ".kodacode/memories"


def memories(world, **texts):
    """Oldest first."""
    dated = enumerate(texts.items(), 1_700_000_000)
    return world.write({f"{FOLDER}/{n}.md": {"text": t, "mtime": time} for time, (n, t) in dated})


@pytest.mark.parametrize(("extra", "state"), [(0, "loaded"), (1, "skipped")])
def test_4000_bytes(world, extra, state):
    # A header of 16, "- [a] " before each, and one byte between them.
    memories(world, a="x" * (971 + extra), b="字" * 1000)
    assert world.rows()["a.md"]["state"] == state
    assert world.json("list")["limits"][0]["used"] == 4000 + extra


@pytest.mark.parametrize(("extra", "state"), [(0, "loaded"), (1, "cut")])
def test_the_newest_alone(world, extra, state):
    assert memories(world, a="x" * (3978 + extra)).rows()["a.md"]["state"] == state


def test_2000_characters_and_the_offer_for_more(world):
    world.write({FOLDER: {}}).ok("remember", "字" * 2000)
    (saved,) = world.path(FOLDER).iterdir()
    assert re.fullmatch(r"\d{8}-\d{6}\.\d{9}\.md", saved.name)
    long = "Deploy steps\n" + "x" * 1988
    assert "add --file docs/deploy-steps.md" in world.refused("remember", long)
    world.ok("remember", long, "--file", "docs/deploy-steps.md")
    assert world.read("docs/deploy-steps.md") == long + "\n"
    assert (
        world.json("list")["memories"][0]["name"] == "Deploy steps (in full: docs/deploy-steps.md)"
    )


def test_an_edit_warns_of_whom_it_evicts_and_undo_restores_the_order(world):
    memories(world, a="MARK_a {PAD:1500:x}", b="MARK_b {PAD:1500:x}", c="MARK_c {PAD:1500:x}")
    project = world.project()
    target = forms.target_of(project.analysis.memories[-1])
    (warning,) = world.save(
        editing.edit(project, target, {"body": "MARK_a " + "y" * 1500})
    ).warnings
    assert warning.startswith("KodaCode would lose “MARK_b")
    assert world.sent() == ["c", "a"]
    world.ok("undo")
    assert world.sent() == ["b", "c"]


@pytest.mark.parametrize(
    ("items", "padding", "repeat", "lines"),
    [(2, 200, 32, [6]), (1, 200, 32, []), (2, 150, 32, []), (2, 250, 20, [])],
)
def test_compaction_needs_size_structure_and_a_saving(world, items, padding, repeat, lines):
    text = "# T\n- a\n" + "- b\n" * (items - 1) + "p" * padding + f"\n{'r' * repeat}" * 2
    row = world.write({"AGENTS.md": text}).rows("--agent", "kodacode")["AGENTS.md"]
    assert [note["line"] for note in row["notes"]] == lines


def test_init_and_the_pointer(world):
    world.ok("init", "--agent", "kodacode")
    assert not world.path("CLAUDE.md").exists()
    world.ok("init", "--agent", "kodacode", "--pointer")
    assert "AGENTS.md" in world.read("CLAUDE.md")
    assert "already exists" in world.refused("init", "--agent", "kodacode", "--pointer")
