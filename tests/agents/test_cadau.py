"""Cadau's folders, rounds and entries."""

import sys
from datetime import date, timedelta

import pytest

from memtui.store import forms
from memtui.store.changes import editing
from tests.samples import CADAU_TEA

AGENT = "backend/tmp/runtime/a1/"
ENTRIES = AGENT + "memory/entries/"


def note(days_ago):
    return f"{AGENT}memory/{date.today() - timedelta(days=days_ago)}.md"


def test_a_round_has_the_index_five_related_entries_and_two_notes(world):
    world.write(
        {f"{ENTRIES}fact-{n}.md": f"MARK_e{n} 退款" + " policy" * (n > 3) for n in range(6)}
    )
    world.write({ENTRIES + "x.md": "MARK_other", AGENT + "MEMORY.md": "MARK_index"})
    world.write({note(days): f"MARK_n{days}" for days in range(3)})
    assert world.sent() == ["index", "n0", "n1"]
    related = ["e4", "e5", "e0", "e1", "e2"]
    assert world.sent("--question", "What is the 退款流程 policy?") == [
        "index",
        *related,
        "n0",
        "n1",
    ]
    assert world.json("context")["approximate"]
    assert world.json("search", "n2")["results"][0]["path"] == str(world.path(note(2)))


def test_where_the_runtime_folder_is(world):
    world.write({f"{top}/a1/USER.md": f"MARK_{top[-1]}" for top in ("backend/a", "backend/b", "c")})
    assert world.write({"backend/mindlink.json": '{"paths": {"runtime_dir": "a"}}'}).sent() == ["a"]
    world.monkeypatch.setenv("RUNTIME_DIR", "b")
    assert world.sent() == ["b"]
    assert world.sent("--runtime-dir", "c") == ["c"]


def test_choosing_among_agent_folders(world):
    world.write({AGENT + "USER.md": "MARK_1", "backend/tmp/runtime/a2/USER.md": "MARK_2"})
    assert "--agent-id: a1, a2" in world.refused("list")
    assert world.sent("--agent-id", "a2") == ["2"]
    assert "saved nothing yet, or the backend ran in another" in world.ok("list", "--agent-id", "b")
    assert "isn't the name" in world.refused("remember", "x", "--agent-id", "../x")


def test_memory_bytes_and_read_only_switches(world):
    world.write({AGENT + "MEMORY.md": "12345", ENTRIES + "a.md": "中", note(0): "not counted"})
    assert world.json("list")["facts"]["memory_bytes"] == "8"
    assert "database" in world.ok("auto-memory")
    assert "can't be changed here" in world.refused("auto-memory", "off")


SHAPES = [
    (
        "",
        "",
        "---\nname: New\ndescription: Fresh\ntype: user\n---\nFresh\n",
        "- [New](memory/entries/user-new.md) — Fresh\n",
    ),
    (
        "---\ntitle: Tea\ntype: preference\ndescription: green\n---\nx\n",
        "- **Tea** (preference): green\n",
        "---\ntitle: New\ndescription: Fresh\ntype: user\n---\nFresh\n",
        "- **New** (user): Fresh\n",
    ),
    (
        "# Tea\n\nx\n",
        "* [preference] [Tea](entries/preference-1.md) - likes green\n",
        "# New\n\nFresh\n",
        "* [user] [New](entries/user-new.md) - Fresh\n",
    ),
]


@pytest.mark.parametrize(("entry", "line", "new_entry", "new_line"), SHAPES)
def test_entries_are_written_in_the_shape_of_those_there(world, entry, line, new_entry, new_line):
    world.write(
        {AGENT + "MEMORY.md": line} | ({ENTRIES + "preference-1.md": entry} if entry else {})
    )
    world.ok("remember", "Fresh", "--name", "New", "--type", "user")
    assert world.read(ENTRIES + "user-new.md") == new_entry
    assert world.read(AGENT + "MEMORY.md") == line + new_line
    assert world.json("check")["findings"] == []

    project = world.project()
    target = forms.target_of(next(m for m in project.analysis.memories if m.name == "New"))
    world.save(editing.edit(project, target, {"name": "Newer"}))
    assert world.read(AGENT + "MEMORY.md") == line + new_line.replace("New", "Newer")
    world.ok("forget", "fresh", "--yes")
    assert world.read(AGENT + "MEMORY.md") == line


def test_a_daily_note_is_appended_to(world):
    world.write({note(0): "- a\n"}).ok("remember", "b", "--daily")
    assert world.read(note(0)) == "- a\n- b\n"


def test_cadaus_own_files_are_shown_and_never_written(world):
    surfaced = AGENT + "memory/.session-surfaced/c.json"
    world.write({surfaced: '["a.md"]', "backend/tmp/runtime/.memory_maintain_status.json": "{}"})
    assert [m["scope"] for m in world.json("list")["memories"]] == ["surfaced", "tidy"]
    assert "never changes" in world.refused("compress", surfaced, "--with", sys.executable, "--yes")


def test_a_daily_note_is_forgotten_too(world):
    world.write(CADAU_TEA)
    for text in ("one", "two\n- zq9\nthree", "four"):
        world.ok("remember", text, "--daily")
    (note,) = world.json("forget", "zq9", "--yes")["files"]
    assert world.read(note) == "- one\n- four\n"
