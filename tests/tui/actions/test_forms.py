"""Editing a rule in its form."""

import re

import pytest

from tests.driving import asynchronous, has, using
from tests.projects import NEAR_MISS, SMALL_PROJECT
from tests.samples import MAIN, RULE, scoped


@asynchronous
@pytest.mark.parametrize("others", [0, 60], ids=["small", "large"])
async def test_type_matches_verdict_and_meter_follow_the_draft(world, others):
    more = {f".codebuddy/rules/z{n}.md": scoped("docs/**") for n in range(others)}
    async with using(world, SMALL_PROJECT | more) as user:
        screen = await user("p =src/b.tsx escape e =*")
        has(screen, "Matches 2 files", "✓ Triggered")
        await user.sees("draft +")
        assert "`enabled: false`" in await user("up space")
        assert world.read(RULE) == SMALL_PROJECT[RULE]
        await user("left ctrl+s enter")
    assert world.read(RULE) == scoped("src/*.ts*")


@asynchronous
async def test_create_disable_rename_delete_and_undo_a_rule(world):
    before = world.tree()
    async with using(world) as user:
        assert "memtui looked for" in await user()
        await user("n =web/ui tab tab tab =*.tsx tab =Be_kind ctrl+s enter")
        assert world.read(".codebuddy/rules/web/ui.md") == scoped("*.tsx", body="Be kind\n")
        assert "`enabled: false`" in await user("space")
        await user("R =2 tab right ctrl+s enter")
        assert "enabled: false" in world.read("~/.codebuddy/rules/web/ui2.md")
        assert "memtui looked for" in await user("d enter")
    async with using(world) as user:
        await user("z enter z enter z enter H end enter enter")
    assert world.tree() == before


@asynchronous
async def test_a_form_keeps_the_bytes_that_a_text_field_would_change(world):
    text = "a\r\nb\u2028c\fd\x1b[31m\n[/x]\r"
    async with using(world, {"CODEBUDDY.md": text}) as user:
        assert "\x1b" not in await user("e")
        await user("down end =! ctrl+s enter")
    assert world.read("CODEBUDDY.md") == text.replace("[31m", "[31m!")


@asynchronous
async def test_a_form_opens_with_its_patterns_in_view(world):
    async with using(world, NEAR_MISS, size=(80, 24)) as user:
        assert re.search(r"Patterns +src/\*\.ts +1 file", await user("e"))


@asynchronous
async def test_patterns_and_their_counts_line_up_in_a_small_terminal(world):
    long = "src" + "/folder" * 12 + "/*.ts"
    patterns = {"src/*.ts": "1 file", long: "0 files", "src/**": "2 files"}
    async with using(world, NEAR_MISS | {RULE: scoped(*patterns)}, size=(80, 24)) as user:
        lines = (await user("e home")).split("\n")
    for pattern, count in patterns.items():
        (line,) = (line for line in lines if line[15:].startswith(pattern[:20]))
        assert line.rstrip(" │").endswith(count)


@asynchronous
async def test_undo_says_what_would_be_lost(world):
    async with using(world) as user:
        await user("n =r tab tab tab tab =Be_kind ctrl+s enter")
        has(await user("z"), "This deletes .codebuddy/rules/r.md, and with it “Be kind”")
        await user("escape")
    world.write({RULE: world.read(RULE) + "Be brief\n"})
    has(world.refused("undo"), "nothing was undone", "what was written since: “Be brief”")


@asynchronous
async def test_a_form_asks_whether_the_links_should_follow(world):
    async with using(world, {RULE: "a", "README.md": f"[r]({RULE})"}) as user:
        assert "README.md" in await user("R ctrl+u =s ctrl+s")
        assert "still named by README.md:1" in await user("j enter")
        await user("escape ctrl+s enter enter")
    assert world.read("README.md") == "[r](.codebuddy/rules/s.md)"


@asynchronous
async def test_a_failed_import_is_edited_where_it_is_written(world):
    async with using(world, {MAIN: "a\n\n@docs/gone.md\n"}) as user:
        await user("j e =x ctrl+s enter")
    assert world.read(MAIN) == "a\n\nx@docs/gone.md\n"


@asynchronous
async def test_the_history_of_an_unchanged_project_says_so(world):
    async with using(world) as user:
        assert "has changed nothing in this project" in await user("H")


@asynchronous
async def test_a_form_shows_the_files_that_match_and_a_hint_when_none_does(world):
    async with using(world, {RULE: scoped("./src/**"), "src/a.ts": ""}) as user:
        has(await user("e"), "Matches no file", "try src/**")
