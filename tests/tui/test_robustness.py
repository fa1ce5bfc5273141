"""What the screen shows first, and that nothing can crash or stall it."""

import random
import threading

import pytest

from memtui.store import opening
from memtui.store.changes import fixes
from memtui.store.project import Project
from memtui.tui.actions.table import ACTIONS
from memtui.tui.app import Memtui
from tests.driving import asynchronous, demo_app, has, screen_text, send, until, using
from tests.samples import ENTRIES, RULE, memory, rule, scoped

SIZES = [(120, 36), (80, 24)]
MANY = {f".codebuddy/rules/always{n:02}.md": f"Rule number {n}" for n in range(31)}
MANY |= {f".codebuddy/rules/php{n}.md": scoped("**/*.php", body=f"PHP {n}") for n in range(10)}
MANY |= {f".codebuddy/rules/py{n}.md": scoped("**/*.py", body=f"Python {n}") for n in range(5)}
MANY |= {".codebuddy/rules/off.md": rule("enabled: false"), "a.php": "", "web/app/app.html": ""}


@asynchronous
@pytest.mark.parametrize("size", SIZES)
async def test_the_border_counts_every_group_and_a_path_shows_what_triggers(world, size):
    async with using(world, MANY, size=size) as user:
        counts = "start 31 · on match 15 · never 1"
        has(await user(), counts, "1 of 48")
        has(await user("G"), counts, "48 of 48")
        screen = await user("p =scripts/a.py enter")
        has(screen, "5 trigger", "10 do not", "Not triggered  10", *(f"py{n} " for n in range(5)))
        has(screen, "✓ Triggered: **/*.py matches scripts/a.py", "No such file", "of 10,000")
        screen = await user("]")
        has(screen, "the extension differs")
        assert "Change it to" not in screen
        assert "no ready fix" in await user("f")


@asynchronous
async def test_the_nearest_miss_comes_first_and_a_chosen_rule_stays(world):
    async with using(world, MANY | {".codebuddy/rules/z.md": scoped("src/*.ts")}) as user:
        has(await user("p =src/a.tsx"), "rules/z.md", "Change it to src/*.{ts,tsx}")
        has(await user("escape j p =a.py"), "rules/php0.md", "5 trigger")


@asynchronous
async def test_enter_takes_the_completion_and_escape_keeps_the_path_as_typed(world):
    async with using(world, MANY) as user:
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
async def test_search_is_exact_spans_both_tabs_and_jumps(world):
    files = {RULE: "{LINES:80}Keep 80% covered\n", "CODEBUDDY.md": "80 columns"}
    async with using(world, files | {"MEM/user_a.md": memory("A", body="Cut 80% of it")}) as user:
        screen = await user("/ =80%")
        has(screen, "In the text  2", "r:81  Keep 80% covered", "user_a.md:6  Cut 80% of it")
        has(await user("enter"), "81 │Keep 80% covered")
        has(await user("/ =cut_80% enter"), "─ Memories", "Cut 80% of it")


@asynchronous
async def test_each_tab_keeps_its_own_place(world):
    memories = {f"MEM/user_{n}.md": memory(f"Note{n}") for n in range(3)}
    async with using(world, MANY | memories, size=(80, 24)) as user:
        has(await user("j j j 2"), "1 of 3")
        has(await user("j 1"), "rules/always03.md", "4 of ")
        has(await user("2"), "2 of 3")


@asynchronous
async def test_a_question_stays_with_its_agent(world):
    files = {"backend/tmp/runtime/a/memory/entries/fact-1.md": "# Tea\ngreen", "CLAUDE.md": "x"}
    async with using(world, files) as user:
        has(await user("p =tea escape"), "For this question  1")
        assert "For this question" not in await user("a j enter a k enter")


@asynchronous
async def test_what_a_key_says_fits_what_the_screen_shows(world):
    files = {
        RULE: rule("alwaysApply: false"),
        "CODEBUDDY.md": "a",
        ".gitignore": "CODEBUDDY.local.md",
    }
    async with using(world, files) as user:
        has(await user("3 F"), "1 fix", "No fix here is safe to make unseen")
        screen = await user("i")
        assert ("Start CODEBUDDY.local.md" in screen, "Start CODEBUDDY.md" in screen) == (
            True,
            False,
        )
        has(await user("escape 1 e"), "● Always: ", "● Always  ○ On match")
        has(await user("up =*.md"), "◇ On match: *.md", "● On match")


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


@asynchronous
async def test_a_refusal_in_the_background_becomes_a_message(world):
    world.write({"CLAUDE.md": "a", ENTRIES: "- a"})
    async with using(world, app=Memtui(world.project("claude", **{"agent-version": "9"}))) as user:
        await user.sees("not 9")
        for keys in ("6", "3", "1 l a k enter"):
            has(await user(keys), "not 9")


@asynchronous
async def test_a_check_ends_though_the_disk_keeps_changing(world):
    real, turns = Project.findings, iter(range(10**6))

    def overtaken(project, names):
        found = real(project, names)
        world.write({f"churn{next(turns)}.txt": ""})
        threading.Event().wait(1)
        return found

    world.write({RULE: rule("globs: *.md")}).monkeypatch.setattr(Project, "findings", overtaken)
    app = Memtui(world.project())
    async with app.run_test(size=(120, 36)) as pilot:
        await until(pilot, lambda: "Problems (1)" in screen_text(app))


@asynchronous
@pytest.mark.parametrize("key", ["escape", "q"])
async def test_no_wait_blocks_esc_or_quit(world, key):
    never = threading.Event()
    world.monkeypatch.setattr(fixes, "fix", lambda *arguments: never.wait())
    async with using(world, {RULE: rule("globs: *.md")}) as user:
        for each in ("f", key):
            send(user.app, each)
        if key == "q":
            await until(user.pilot, lambda: user.app.return_code == 0)
        else:
            has(await user("?"), "Search rules and memories")
    never.set()


@asynchronous
@pytest.mark.parametrize("size", SIZES)
async def test_a_pane_zooms(world, size):
    async with using(world, MANY, size=size) as user:
        assert "Load order" not in await user("tab +")
        has(await user("escape"), "Load order")


@asynchronous
async def test_a_field_that_is_drawn_after_its_form_has_closed(world):
    async with using(world, {"CODEBUDDY.md": "Text"}, size=(80, 24)) as user:
        await user("e")
        field = user.app.focused
        region = field.size.region
        await user("a escape")
        assert not "".join(strip.text for strip in field.render_lines(region)).strip()


@asynchronous
@pytest.mark.parametrize(("seed", "agent"), list(enumerate(opening.AGENTS)))
async def test_random_keys_over_every_tab_and_form(world, seed, agent):
    rng = random.Random(seed)
    keys = [key for key in ACTIONS if key not in "qE"] + [*"jk[]/*", "down", "up", "end"]
    keys += ["escape", "e", "enter", "tab"] * 5
    app = demo_app(world.root / "demo", agent)
    async with using(world, app=app, size=rng.choice(SIZES)) as user:
        for _ in range(12):
            for key in [*rng.choices(keys, k=12), "escape", "escape"]:
                send(app, key)
            await user.pilot.resize_terminal(*rng.choice([*SIZES, (200, 55), (30, 8)]))
            await user()
        assert app.is_running


@asynchronous
async def test_a_full_line_loses_no_letter_to_the_scroll_bar(world):
    text = "".join(f"{'x' * length} end of it {'word ' * 20}\n" for length in range(1, 30))
    async with using(world, {"CODEBUDDY.md": text}, size=(80, 24)) as user:
        for keys in ("tab +", "pagedown", "pagedown"):
            assert "…" not in await user(keys)


@asynchronous
async def test_completion_puts_a_name_that_starts_so_first(world):
    async with using(world, {"a/e2e-runner.md": "", "scripts/lib/runner.js": ""}) as user:
        await user("p =runn tab")
        assert user.main.workspace.typed == "scripts/lib/runner.js"


@asynchronous
@pytest.mark.parametrize("agent", ["codebuddy", "claude"])
async def test_a_narrow_header_keeps_its_titles_and_the_switch(world, agent):
    async with using(world, agent=agent, size=(80, 24)) as user:
        first, second, *_ = (await user()).split("\n")
    has(first, "Auto memory ● on")
    has(second, "1 Rules", "2 Memories", "3 Problems", "4 Files", "5 Transcripts")
