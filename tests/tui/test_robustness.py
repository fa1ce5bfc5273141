"""No key, refusal or wait can crash or stall the app."""

import random
import threading

import pytest

from memtui.store import opening
from memtui.store.changes import fixes
from memtui.store.project import Project
from memtui.tui.actions.table import ACTIONS, GROUPS
from memtui.tui.app import Memtui
from tests.driving import asynchronous, demo_app, has, screen_text, send, until, using
from tests.projects import SMALL_PROJECT
from tests.samples import ENTRIES, RULE, rule, scoped
from tests.tui.sizes import SIZES

RARE = [action for group in GROUPS.values() for action in group if not action.key]
RARE = [action for action in RARE if "file manager" not in action.help]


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
            has(await user("?"), "Search rules, skills and memories")
    never.set()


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
async def test_keys_typed_ahead_go_where_they_were_meant_to(world):
    async with using(world, SMALL_PROJECT) as user:
        for key in [*"psrc/a.ts", "escape", "e", "tab", *"Zed", "ctrl+s", "enter"]:
            send(user.app, key)
        await user.sees("Saved")
    assert world.read(RULE) == scoped("src/*.ts", body="ZedMARK_r\n")


@asynchronous
@pytest.mark.parametrize("size", [(80, 24), (20, 5)])
@pytest.mark.parametrize("agent", opening.AGENTS)
async def test_every_key_is_safe_and_writes_nothing_unasked(world, agent, size):
    app = demo_app(world.root / "demo", agent)
    before = world.tree(state=True)
    keys = [key for key in ACTIONS if key != "q"]
    async with using(world, app=app, size=size) as user:
        for key in keys:
            for each in (key, "escape"):
                send(app, each)
            await user()
        await user("1")
        for action in RARE:
            await user(":" + action.help[:30].replace(" ", "_") + " escape")
        assert app.is_running
    assert world.tree(state=True) == before
