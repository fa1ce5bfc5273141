"""All projects' memory, from the Memories tab."""

import json

from memtui.store.queries.projects import list_projects
from tests.driving import asynchronous, has, using
from tests.samples import INDEX_LINE, memory, stored

SHORT = memory("Short", body="Keep answers short.\n")


def lay_out(world):
    world.write({"CLAUDE.md": "Here", "../web/CLAUDE.md": "See @gone.md", "../web/only-web.ts": ""})
    world.write(stored("claude", "project", {"short.md": SHORT}))
    world.write(stored("claude", "web", {"short.md": SHORT, "w.md": memory("Web", body="Hugo\n")}))
    talk = json.dumps({"cwd": str(world.root / "old")})
    files = {"MEMORY.md": INDEX_LINE, "user_a.md": memory("A", body="[b]Cents[/b]\n")}
    return world.write(stored("claude", "old", files | {"../a.jsonl": talk}))


def counts(world):
    projects = list_projects(world.project()).projects
    return {stored.path.name: stored.memories for stored in projects}


@asynchronous
async def test_a_stranded_project_is_read_adopted_or_deleted(world):
    async with using(lay_out(world)) as user:
        has(await user("2 o j"), "Its project is gone", "A  about A")
        has(await user("l j j"), "[b]Cents[/b]")
        has(await user("h b"), "Adopt the memory of")
        assert "The project is gone" not in await user("enter")
        assert counts(world) == {"project": 2, "web": 2}
        await user("z enter g j d enter")
        assert counts(world) == {"project": 1, "web": 2}
        assert "Select a project that is gone" in await user("d")
        assert "all projects ─" not in await user("escape")


@asynchronous
async def test_a_search_leads_to_a_memory_and_on_into_its_project(world):
    async with using(lay_out(world)) as user:
        has(await user("2 o / =hugo"), "w.md:6")
        has(await user("enter"), "Hugo", "In ")
        has(await user("enter"), "memtui  web", "w.md (auto memory)")
        assert "gone.md" in await user("3")
        assert "only-web.ts" in await user("1 p =only")
        screen = await user("escape :was_started 3")
        assert ("memtui  project" in screen, "gone.md" in screen) == (True, False)


@asynchronous
async def test_one_memory_of_another_project_is_deleted_with_its_line(world):
    async with using(lay_out(world)) as user:
        await user("o j l j j d enter")
    assert world.read("~/.claude/projects/{ID:old}/memory/MEMORY.md") == ""


@asynchronous
async def test_a_repeated_memory_is_made_the_users_own(world):
    async with using(lay_out(world)) as user:
        has(await user("o G"), "remembered in 2 projects")
        assert "Repeated in" not in await user("P enter")
    assert "Keep answers short." in world.read("~/.claude/CLAUDE.md")
    assert counts(world) == {"web": 1, "old": 1}


@asynchronous
async def test_a_copy_that_has_changed_since_it_was_listed_is_not_deleted(world):
    async with using(lay_out(world)) as user:
        await user("o G")
        before = world.write(stored("claude", "web", {"short.md": SHORT + "But not here."})).tree()
        assert "changed on disk" in " ".join((await user("P")).split())
    assert world.tree() == before


@asynchronous
async def test_adopting_is_the_fix_for_memory_that_a_rename_left(world):
    files = {"CLAUDE.md": "a"} | stored("claude", "old", {"MEMORY.md": "- MARK_a\n"})
    async with using(world, files) as user:
        assert "Adopt it into this project" in await user("3")
        assert "No problems" in await user("f enter ctrl+r")
    assert world.sent() == ["a"]
