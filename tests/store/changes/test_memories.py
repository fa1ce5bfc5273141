"""Remembering, editing and forgetting memories, with their index."""

import pytest

from memtui.store import forms
from memtui.store.changes import editing, memories
from tests.samples import ENTRIES, PASSWORD, marked, memory

INDEX = "# Mine\r\n- [A](user_a.md) — my own hook\r\n<!-- note -->\r\n- [B](user_b.md) — about B"


@pytest.fixture
def shelf(world):
    files = {"MEMORY.md": INDEX, "user_a.md": memory("A"), "user_b.md": memory("B", body="Tabs.")}
    return world.write({f"MEM/{name}": text for name, text in files.items()})


def named(project, name):
    return next(source for source in project.analysis.memories if source.name == name)


def edit(world, which, **values):
    project = world.project()
    target = forms.target_of(named(project, which))
    world.save(editing.edit(project, target, values))


def test_remember_makes_a_typed_memory_and_its_line(shelf):
    shelf.ok("remember", "Use: real databases", "--type", "feedback", "--name", "Testing")
    assert shelf.read("MEM/feedback_testing.md") == (
        '---\nname: Testing\ndescription: "Use: real databases"\ntype: feedback\n---\n'
        "Use: real databases\n"
    )
    line = "\r\n- [Testing](feedback_testing.md) — Use: real databases"
    assert shelf.read("MEM/MEMORY.md") == INDEX + line


@pytest.mark.parametrize("agent", ["codebuddy", "claude"])
@pytest.mark.parametrize(
    "name", ["true", "12", "a: b # c", "[x](y.md)", '"it\'s"', "../../x", "中文", "a]b", "C:\\d"]
)
def test_awkward_names_read_back(world, agent, name):
    world.ok("remember", "text", "--name", name, "--agent", agent)
    found = world.json("list", "--agent", agent)["memories"]
    assert [(m["name"], m["reason"]["code"]) for m in found[1:]] == [(name, "indexed")]


def test_a_name_that_is_taken_overwrites_nothing(shelf):
    shelf.ok("remember", "other", "--type", "user", "--name", "A")
    assert shelf.read("MEM/user_a.md") == memory("A")
    assert "other" in shelf.read("MEM/user_a-2.md")
    assert "index's own name" in shelf.refused("remember", "x", "--file", "memory")


def test_global_memories_say_that_they_are_not_sent(world):
    assert "isn't sent at start-up" in world.ok("remember", "MARK_g", "--global")
    assert "MARK_g" in world.read("~/.codebuddy/memories/global/MEMORY.md")
    assert world.sent() == []


def test_remember_writes_to_the_older_folder_while_that_is_in_use(world):
    world.write({"~/.codebuddy/memories/{ID:project}/MEMORY.md": "- MARK_old\n"})
    world.ok("remember", "new")
    assert world.sent() == ["old"]


def test_untyped_mode_gets_plain_files(world):
    world.monkeypatch.setenv("CODEBUDDY_TYPED_MEMORY_ENABLED", "0")
    world.ok("remember", "Plain text", "--name", "Topic")
    assert world.read("MEM/topic.md") == "Plain text\n"
    assert world.read("MEM/MEMORY.md") == "- [Topic](topic.md) — Plain text\n"


def test_claude_keeps_the_type_under_metadata(world):
    world.write({"CLAUDE.md": ""}).ok("remember", "Text", "--name", "A", "--type", "user")
    edit(world, "A", type="feedback")
    text = world.read("~/.claude/projects/{ID:project}/memory/user_a.md")
    assert text == "---\nname: A\ndescription: Text\nmetadata:\n  type: feedback\n---\nText\n"


def test_bad_requests_are_refused(world):
    assert "user, feedback, project, reference" in world.refused("remember", "a", "--type", "x")
    assert "needs some text" in world.refused("remember", " ")
    assert "empty" in world.refused("forget", "", "--yes")


@pytest.mark.parametrize(
    ("values", "line"),
    [
        ({"body": "New."}, "- [A](user_a.md) — my own hook"),
        ({"name": "Z"}, "- [Z](user_a.md) — my own hook"),
        ({"description": "new"}, "- [A](user_a.md) — new"),
        ({"file": "my notes"}, "- [A](my%20notes.md) — my own hook"),
    ],
)
def test_an_edit_changes_only_its_own_part_of_the_index(shelf, values, line):
    edit(shelf, "A", **values)
    assert shelf.read("MEM/MEMORY.md") == INDEX.replace("- [A](user_a.md) — my own hook", line)


def test_moving_to_the_global_folder_moves_the_line(shelf):
    edit(shelf, "A", scope="global")
    assert "user_a" not in shelf.read("MEM/MEMORY.md")
    assert shelf.read("~/.codebuddy/memories/global/MEMORY.md") == "- [A](user_a.md) — about A\n"


def test_forget_asks_first_and_can_be_undone(shelf):
    before = shelf.tree()
    assert "--yes" in shelf.refused("forget", "TABS")
    assert "[auto] B" in shelf.ok("forget", "TABS", "--yes")
    assert shelf.read("MEM/MEMORY.md") == INDEX.rpartition("\r\n")[0]
    assert not shelf.path("MEM/user_b.md").exists()
    shelf.ok("undo")
    assert shelf.tree() == before


def test_forget_takes_facts_that_stand_in_the_index_and_names_what_is_left(world):
    world.write({"MEM/MEMORY.md": "- Prefers pnpm\n- Likes tea\n", "CODEBUDDY.md": "Run pnpm"})
    assert world.json("forget", "pnpm", "--yes")["notes"] == ["CODEBUDDY.md still contains it"]
    assert world.read("MEM/MEMORY.md") == "- Likes tea\n"


def test_forget_does_not_match_frontmatter_keys(shelf):
    assert shelf.json("forget", "description", "--yes")["memories"] == []


def test_a_line_past_the_cut_can_be_moved_up(shelf):
    shelf.write({"MEM/MEMORY.md": "# I\n{LINES:198}- [A](user_a.md)\n- [B](user_b.md)\n"})
    project = shelf.project()
    assert [named(project, n).reason.code for n in "AB"] == ["indexed", "past-cut"]
    shelf.save(memories.reorder(project, named(project, "B"), -1000))
    assert shelf.read("MEM/MEMORY.md").startswith("# I\n- [B](user_b.md)\n- filler")
    assert [named(shelf.project(), n).reason.code for n in "AB"] == ["past-cut", "indexed"]


def test_reindex(shelf):
    shelf.write({"MEM/user_c.md": memory("C")}).path("MEM/user_b.md").unlink()
    shelf.ok("reindex", "--yes")
    assert shelf.read("MEM/MEMORY.md") == INDEX.replace("B", "C").replace("_b", "_c")


@pytest.mark.parametrize("way", ["home", "link"])
@pytest.mark.parametrize("words", ["forget vpn", "compress"])
def test_a_file_that_is_seen_twice_is_edited_once(world, way, words):
    gone = marked("old VPN host", expires_at="2020-01-01T00:00:00Z")
    world.write({"~/" + ENTRIES: gone + "- never push to main\n"})
    if way == "link":
        world.write({ENTRIES: {"symlink": "{ROOT}/home/" + ENTRIES}})
    folder = str(world.home if way == "home" else world.cwd)
    answer = world.json(*words.split(), "--yes", "--agent", "atomcode", "-C", folder)
    assert world.read("~/" + ENTRIES) == "- never push to main\n"
    assert len(answer.get("memories", [0])) == 1


def test_forget_lists_all_that_it_removes(world):
    world.write({"MEM/MEMORY.md": "- Prefers pnpm\n- Likes tea\n"})
    assert [m["name"] for m in world.json("forget", "pnpm", "--yes")["memories"]] == [
        "Prefers pnpm"
    ]


@pytest.mark.parametrize("value", [PASSWORD, "hunter2"])
@pytest.mark.parametrize("flags", [[], ["--name", "db password: VALUE"]])
def test_a_secret_stays_out_of_a_memorys_file_name(world, value, flags):
    flags = [flag.replace("VALUE", value) for flag in flags]
    answer = world.json("remember", f"staging password: {value}", *flags)
    assert value not in " ".join([*answer["files"], answer["title"]])
    assert flags or value not in world.read("MEM/MEMORY.md")
