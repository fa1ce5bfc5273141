"""Typing a path: its completions, its verdicts and their suggestions."""

import re

import pytest

from tests.driving import asynchronous, has, using
from tests.projects import MANY_RULES, NEAR_MISS, SMALL_PROJECT
from tests.samples import MAIN, RULE, scoped
from tests.tui.sizes import SIZES


@asynchronous
async def test_verdicts_follow_the_typed_path_and_one_key_takes_the_suggestion(world):
    async with using(world, SMALL_PROJECT) as user:
        assert "Triggered: src/*.ts matches src/a.ts" in await user("p =src/a.ts")
        assert "the extension differs" in await user("x")
        assert '+  - "src/*.{ts,tsx}"' in await user("escape f")
        screen = await user("enter")
    has(screen, "✓ Triggered", "sees it at once", "Matches 2")
    assert world.read(RULE) == scoped("src/*.{ts,tsx}")


@asynchronous
async def test_completion_and_another_tool(world):
    async with using(world, SMALL_PROJECT) as user:
        assert "src/b.tsx" in await user("p =sbx")
        await user("tab")
        assert user.main.workspace.typed == "src/b.tsx"
        assert "1 triggers" in await user("escape p =src/a.ts enter")
        has(await user(":tool end enter"), "for Bash", "Nothing triggers")
        screen = await user("x")
        assert "Nothing triggers" not in screen
        assert "Press p, and type" in screen


@asynchronous
async def test_the_app_and_why_count_alike(world):
    files = NEAR_MISS | {"web/" + MAIN: "a", "src/" + MAIN: "b", "docs/x/" + MAIN: "c"}
    files |= {".codebuddy/rules/s.md": scoped("docs/**")}
    counts = r"1 triggers \(\+\d+\) · 2 do not"
    said = re.search(counts, world.write(files).ok("why", "src/b.tsx"))
    async with using(world) as user:
        assert said[0] in await user("p =src/b.tsx enter")


@asynchronous
@pytest.mark.parametrize("keys", ["p =src/b.tsx enter", "p =src enter j j"], ids=["rules", "files"])
async def test_f_takes_the_suggestion_that_is_shown(world, keys):
    async with using(world, NEAR_MISS) as user:
        has(await user(keys), "Change it to src/*.{ts,tsx}", "1\xa0→\xa02\xa0files")
        has(await user("f"), "It would also match", "+ src/b.tsx")
        await user("enter")
    assert world.read(RULE) == scoped("src/*.{ts,tsx}")


@asynchronous
async def test_p_leads_to_a_tab_that_shows_the_answer(world):
    async with using(world, {RULE: scoped("src/**")}) as user:
        assert "✓ Triggered" in await user("5 p =src/a.ts")


@asynchronous
@pytest.mark.parametrize("size", SIZES)
async def test_the_border_counts_every_group_and_a_path_shows_what_triggers(world, size):
    async with using(world, MANY_RULES, size=size) as user:
        counts = "start 31 · on match 15 · never 1"
        has(await user(), counts, "1 of 48")
        has(await user("G"), counts, "48 of 48")
        screen = await user("p =scripts/a.py enter")
        has(screen, "5 trigger", "10 do not", "Not triggered  10", *(f"py{n} " for n in range(5)))
        has(screen, "Triggered  5")
        has(screen, "✓ Triggered: **/*.py matches scripts/a.py", "No such file", "of 10,000")
        screen = await user("]")
        has(screen, "the extension differs")
        assert "Change it to" not in screen
        assert "no ready fix" in await user("f")


@asynchronous
async def test_the_nearest_miss_comes_first_and_a_chosen_rule_stays(world):
    async with using(world, MANY_RULES | {".codebuddy/rules/z.md": scoped("src/*.ts")}) as user:
        has(await user("p =src/a.tsx"), "rules/z.md", "Change it to src/*.{ts,tsx}")
        has(await user("escape j p =a.py"), "rules/php0.md", "5 trigger")


@asynchronous
async def test_enter_takes_the_completion_and_escape_keeps_the_path_as_typed(world):
    async with using(world, MANY_RULES) as user:
        has(await user("p =app.html"), "▌web/app/app.html", "as typed: no such file")
        has(await user("escape"), "No such file", "path     app.html")
        screen = await user("p =app.html enter")
        has(screen, "path     web/app/app.html")
        assert ("No such file" in screen, user.app.focused) == (False, user.main.view.rows)


@asynchronous
async def test_carets_stay_under_the_failed_part_of_a_long_path(world):
    async with using(world, {RULE: scoped("**/*.ts")}) as user:
        lines = (await user("p =" + "folder/" * 12 + "a.tsx")).split("\n")
    at = next(n for n, line in enumerate(lines) if "^^^" in line)
    assert lines[at - 1][lines[at].index("^^^") :].startswith("tsx")


@asynchronous
async def test_completion_puts_a_name_that_starts_so_first(world):
    async with using(world, {"a/e2e-runner.md": "", "scripts/lib/runner.js": ""}) as user:
        await user("p =runn tab")
        assert user.main.workspace.typed == "scripts/lib/runner.js"


@asynchronous
async def test_spaces_in_the_path_box_are_no_path_to_pin(world):
    async with using(world, {RULE: scoped("src/**")}) as user:
        assert "Pin this verdict" not in await user("p space escape ?")
        assert "Pin this verdict" in await user("escape p =src/a escape ? / =pin")


@asynchronous
async def test_the_empty_box_says_what_to_type(world):
    async with using(world, SMALL_PROJECT) as user:
        assert "Press p, and type a file's path" in await user()


@asynchronous
async def test_a_click_takes_a_completion(world):
    async with using(world, SMALL_PROJECT) as user:
        await user("p =sbx")
        await user.clicks("src/b.tsx")
        assert user.main.workspace.typed == "src/b.tsx"


@asynchronous
async def test_a_dead_pattern_is_corrected_and_not_added_to(world):
    async with using(world, {RULE: scoped("src/feature/*.go"), "src/features/a.go": ""}) as user:
        has(await user("p =src/features/a.go enter"), "Write src/features/*.go")
        await user("f enter")
    assert world.read(RULE) == scoped("src/features/*.go")
