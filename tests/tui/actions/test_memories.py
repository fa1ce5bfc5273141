"""Editing, tidying and promoting memories."""

import pytest

from tests.driving import asynchronous, has, using
from tests.projects import SHOP_FILES
from tests.samples import CLAUDE_MEMORIES, ENTRIES, INDEX, MAIN, memory, rule

MEMORIES = {
    "MEM/MEMORY.md": "- [A](user_a.md) — about A\n- [B](user_b.md) — about B\n",
    "MEM/user_a.md": {"text": memory("A", body="Freeze until 2020-03-01"), "mtime": 2e9 // 2},
    "MEM/user_b.md": memory("B", body="See src/gone.ts"),
}


@pytest.mark.parametrize(
    ("choice", "file"), [("j enter", "CLAUDE.md"), ("enter", ".claude/rules/releases.md")]
)
@asynchronous
async def test_a_promoted_memory_keeps_all_that_it_says(world, choice, file):
    keys = ["name: Releases", "description: ship on Friday", "# Ask the team", "metadata:"]
    keys += ["  type: project", "  origin: incident 12", "tags: [ops]"]
    files = {
        "CLAUDE.md": "# P\n",
        CLAUDE_MEMORIES + "a.md": rule(*keys, body='Never say "ship on Friday".\n'),
        CLAUDE_MEMORIES + "MEMORY.md": "- [Release days](a.md) — learnt in March\n",
    }
    async with using(world, files) as user:
        assert "Warning" not in await user(f"w P {choice}")
        await user("enter")
    has(world.read(file), "Releases", "Release days — learnt in March", "origin: incident 12")
    has(world.read(file), "tags: [ops]", "# Ask the team")
    assert world.read(file).count("ship on Friday") == 2
    (part,) = (p for p in world.json("context")["startup"] if p["path"] == str(world.path(file)))
    assert "incident" not in part["text"]


@asynchronous
async def test_a_remembered_line_is_promoted_without_saying_it_again(world):
    world.write({"CLAUDE.md": "- Old\n"}).ok("remember", "Use tabs in each of the project's files")
    async with using(world) as user:
        assert "Warning" not in await user("w P j enter")
        assert "Saved" in await user("enter")
    assert world.read("CLAUDE.md") == "- Old\n- Use tabs in each of the project's files\n"


@asynchronous
async def test_memories_keep_their_index_in_step(world):
    async with using(world, {"MEM/user_a.md": memory("A"), "MEM/MEMORY.md": "# I\n"}) as user:
        assert "not in the index" in await user("2 j")
        await user("f enter n =Prices_are_cents ctrl+s enter")
        assert "1  # I" in await user("K enter :Edit_the_memory_index")
        lines = world.read("MEM/MEMORY.md").splitlines()
        assert [line[:9] for line in lines] == ["# I", "- [Prices", "- [A](use"]
        await user("escape end d enter")
    assert world.read("MEM/MEMORY.md").splitlines() == lines[:2]


@asynchronous
async def test_a_tidying_is_one_change_and_keeps_the_index_right(world):
    async with using(
        world, SHOP_FILES | MEMORIES | {MAIN: "# A\n\n## CodeBuddy Added Memories\n- x\n\n## Z\n"}
    ) as user:
        has(await user("w"), "1 of 2", "a date that has passed, 2020-03-01")
        assert "is gone" not in await user("P enter")  # Git never had that path.
        await user("P j enter enter")
    assert "- x\n- **B:** about B\n\n  See src/gone.ts\n\n## Z" in world.read(MAIN)
    assert "Freeze until" in world.read(".codebuddy/rules/a.md")
    assert (world.read("MEM/MEMORY.md"), len(world.json("history")["changes"])) == ("", 1)


@asynchronous
async def test_an_entry_is_promoted_to_a_new_main_file(world):
    async with using(world, {ENTRIES: "- Use tabs\n"}) as user:
        await user("2 P enter enter")
    assert (world.read(ENTRIES), world.read(".atomcode.md").endswith("- Use tabs\n")) == ("", True)


@asynchronous
async def test_a_new_type_offers_its_file_name(world):
    async with using(world, MEMORIES) as user:
        assert "feedback_a.md" in await user("2 j R tab tab right")
        await user("ctrl+s enter")
    assert "(feedback_a.md)" in world.read("MEM/MEMORY.md")


@pytest.mark.parametrize("choice", ["j enter", "enter"], ids=["main file", "rule"])
@asynchronous
async def test_a_promoted_memory_keeps_its_description(world, choice):
    text = "---\nname: A\ndescription: Never on Fridays\ntype: user\n---\nAsk first.\n"
    async with using(world, {"MEM/user_a.md": text}) as user:
        assert "isn't shared with the project's team" in await user(f"w P {choice}")
        await user("enter")
    (part,) = world.json("context")["startup"]
    has(part["text"], "Never on Fridays", "Ask first.")
    assert "Say in a sentence" not in part["text"]


@asynchronous
async def test_e_in_tidying_edits_that_memory(world):
    async with using(world, {"MEM/user_a.md": memory("A")}) as user:
        await user("w e =New_ ctrl+s enter")
    assert world.read("MEM/user_a.md") == memory("A", body="New Text.\n")


@asynchronous
async def test_a_line_that_is_moved_above_the_cut_warns_only_of_the_line_it_pushes_out(world):
    index = "{LINES:199}- [A](user_a.md)\n- [B](user_b.md)\n"
    files = {INDEX: index, "MEM/user_a.md": memory("A"), "MEM/user_b.md": memory("B")}
    async with using(world, files) as user:
        screen = await user("2 j j K")
    has(screen, "Warning", "would lose “[A]")
    assert screen.count("Warning") == 1
