"""What the app does for particular agents."""

import pytest
from textual import events

from tests.driving import asynchronous, has, using
from tests.projects import IDE_PROJECT
from tests.samples import ENTRIES, marked


@asynchronous
async def test_atomcode(world):
    async with using(world, {ENTRIES: marked("one") + "- two\n"}) as user:
        assert "no rules that wait for a path" in await user("p")
        await user("2 j K enter e up up up space ctrl+s enter")
        assert world.read(ENTRIES).startswith("- two <!-- atomcode-memory:v1 ")
        assert '"pinned":true' in world.read(ENTRIES)
        screen = await user("a enter k enter")
        has(screen, "AtomCode 4.24", "/4,000 chars")


@asynchronous
async def test_kodacode_counts_and_offers_a_file(world):
    async with using(world, {".kodacode": {}}) as user:
        assert "4 of 2,000 characters" in await user("n =Long")
        user.app.post_message(events.Paste("\n" + "x" * 2000))
        assert "Keep it in docs/long.md" in await user("ctrl+s")
        await user("enter enter")
    assert world.read("docs/long.md") == "Long\n" + "x" * 2000 + "\n"


@asynchronous
async def test_cadau_picks_a_folder_and_previews_a_round(world):
    files = {f"backend/tmp/runtime/{n}/memory/entries/fact-1.md": f"# Tea\n绿茶 {n}" for n in "ab"}
    async with using(world, files) as user:
        assert "Cadau b" in await user("enter j enter")
        assert "For this question" not in await user()
        screen = await user("p =tea enter")
    has(screen, "For this question  1", "绿茶 b", "approximate")


@asynchronous
async def test_the_path_box_takes_a_name(world):
    async with using(world, IDE_PROJECT | {".memtui.toml": 'agents = ["codebuddy-ide"]'}) as user:
        assert "the prompt has @ship" in (await user("p =@ship escape")).lower()


@asynchronous
async def test_another_agent_gets_a_line_only_where_it_differs(world):
    files = {"AGENTS.md": "Shared", ".codebuddy": {}, ".codex": {}}
    async with using(world, files, "codebuddy") as user:
        assert "Codex" not in await user()
        world.write({"AGENTS.override.md": "Mine"})
        await user.sees("Codex")


@asynchronous
async def test_a_question_stays_with_its_agent(world):
    files = {"backend/tmp/runtime/a/memory/entries/fact-1.md": "# Tea\ngreen", "CLAUDE.md": "x"}
    async with using(world, files) as user:
        has(await user("p =tea escape"), "For this question  1")
        assert "For this question" not in await user("a j enter a k enter")


@asynchronous
@pytest.mark.parametrize(
    ("agent", "places"),
    [("kodacode", [".kodacode/memories"]), ("atomcode", [ENTRIES, "~/" + ENTRIES])],
)
async def test_an_empty_memories_tab_names_the_agents_own_places(world, agent, places):
    async with using(world, agent=agent, size=(200, 30)) as user:
        screen = await user("2")
    has(screen, *(str(world.path(place)) for place in places))
    assert "AGENTS.md" not in screen
