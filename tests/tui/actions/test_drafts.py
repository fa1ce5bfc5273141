"""The app's flows, by keys and by mouse, on real files."""

import contextlib

import pytest
from textual import events

from memtui.model import Target
from memtui.store import opening, watch
from memtui.store.workspace import Workspace
from memtui.tui.actions.table import ACTIONS, GROUPS
from memtui.tui.app import Memtui
from tests.driving import asynchronous, demo_app, has, send, until, using
from tests.samples import ENTRIES, RULE, marked, memory, rule, scoped
from tests.systems import need_links, python_command

PROJECT = {RULE: scoped("src/*.ts"), "CODEBUDDY.md": "Main text", "src/a.ts": "", "src/b.tsx": ""}
RARE = [action for group in GROUPS.values() for action in group if not action.key]
RARE = [action for action in RARE if "file manager" not in action.help]


@asynchronous
async def test_verdicts_follow_the_typed_path_and_one_key_takes_the_suggestion(world):
    async with using(world, PROJECT) as user:
        assert "Triggered: src/*.ts matches src/a.ts" in await user("p =src/a.ts")
        assert "the extension differs" in await user("x")
        assert '+  - "src/*.{ts,tsx}"' in await user("escape f")
        screen = await user("enter")
    has(screen, "✓ Triggered", "sees it at once", "Matches 2")
    assert world.read(RULE) == scoped("src/*.{ts,tsx}")


@asynchronous
async def test_completion_and_another_tool(world):
    async with using(world, PROJECT) as user:
        assert "src/b.tsx" in await user("p =sbx")
        await user("tab")
        assert user.main.workspace.typed == "src/b.tsx"
        assert "1 triggers" in await user("escape p =src/a.ts enter")
        has(await user(":tool end enter"), "for Bash", "Nothing triggers")
        assert "Triggered" not in await user("x")


@asynchronous
async def test_find_and_try_a_glob(world):
    async with using(world, PROJECT) as user:
        assert "CODEBUDDY.md:1  Main text" in await user("/ =text_main")
        assert "1 of 4 files match" in await user("escape :Try_a_glob =*.tsx")
        await user("down enter")
        assert user.main.workspace.typed == "src/b.tsx"


@asynchronous
@pytest.mark.parametrize("others", [0, 60], ids=["small", "large"])
async def test_type_matches_verdict_and_meter_follow_the_draft(world, others):
    more = {f".codebuddy/rules/z{n}.md": scoped("docs/**") for n in range(others)}
    async with using(world, PROJECT | more) as user:
        screen = await user("p =src/b.tsx escape e =*")
        has(screen, "Matches 2 files", "✓ Triggered")
        await user.sees("draft +")
        assert "`enabled: false`" in await user("up space")
        assert world.read(RULE) == PROJECT[RULE]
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
async def test_markup_and_escapes_are_shown_as_text(world):
    files = {".codebuddy/rules/[slug].md": scoped("a[/b]c", body="[bold]x\x1b[2J"), "[/x].ts": ""}
    async with using(world, files) as user:
        screen = await user()
        has(screen, "rules/[slug].md", "a[/b]c", "[bold]x␛[2J")
        for keys in ("p =[/", "escape e", "escape d", "escape 3", "1 l", "4", "5"):
            assert "\x1b" not in await user(keys)


@asynchronous
async def test_keys_typed_ahead_go_where_they_were_meant_to(world):
    async with using(world, PROJECT) as user:
        for key in [*"psrc/a.ts", "escape", "e", "tab", *"Zed", "ctrl+s", "enter"]:
            send(user.app, key)
        await user.sees("Saved")
    assert world.read(RULE) == scoped("src/*.ts", body="ZedMARK_r\n")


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
async def test_the_switches(world):
    async with using(world, PROJECT) as user:
        assert "costs ~2,800" in await user("s")
        assert "Auto memory ○ off" in await user("j enter")
    assert "false" in world.read(".codebuddy/settings.json")
    world.monkeypatch.setenv("CODEBUDDY_DISABLE_AUTO_MEMORY", "0")
    async with using(world) as user:
        assert "overrides every setting" in await user("s enter")


@asynchronous
async def test_outside_changes_show_and_keep_the_selection(world):
    async with using(world, PROJECT) as user:
        await user("j")
        world.write({".codebuddy/rules/a.md": "new", RULE: scoped("src/*.ts", body="Changed")})
        await user.sees("Changed")
        assert user.main.selection.source.path == world.path(RULE)
        world.write({"src/CODEBUDDY.md": "nested"})
        await user.sees("src/CODEBUDDY.md")


@asynchronous
async def test_a_file_made_while_the_project_is_being_listed_still_shows(world):
    real = watch.list_project

    def overtaken(place):
        files = real(place)
        if not world.path("src/CODEBUDDY.md").exists():
            world.write({"src/CODEBUDDY.md": "nested"})
        return files

    world.monkeypatch.setattr(watch, "list_project", overtaken)
    async with using(world, PROJECT) as user:
        await user.sees("src/CODEBUDDY.md")


@asynchronous
@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("m enter", scoped("src/*.tsx")),
        ("t", scoped("src/*.ts", body="Theirs\n")),
        ("b enter", scoped("src/*.tsx", body="Theirs\n")),
        ("escape", scoped("src/*.ts", body="Theirs\n")),
    ],
)
async def test_a_file_that_changed_under_a_draft(world, keys, expected):
    async with using(world, PROJECT) as user:
        await user("j e =x")
        world.write({RULE: scoped("src/*.ts", body="Theirs\n")})
        screen = await user("ctrl+s")
        has(screen, "+Theirs", '+  - "src/*.tsx"')
        await user(keys)
    assert world.read(RULE) == expected


@asynchronous
async def test_renaming_a_file_that_has_been_deleted_meanwhile(world):
    async with using(world, PROJECT) as user:
        await user("j R =2")
        world.path(RULE).unlink()
        await user("ctrl+s m enter")
    assert world.read(".codebuddy/rules/r2.md") == PROJECT[RULE]
    assert world.run("list").err == ""


@asynchronous
async def test_quitting_asks_and_a_draft_outlives_a_crash(world):
    async with using(world, PROJECT) as user:
        assert "There is an unsaved draft" in await user("e =New_ ctrl+q")
        assert "Save the draft" in await user("escape escape d")
        await until(user.pilot, lambda: user.main.workspace.draft.slot.load())
    async with using(world) as user:
        await user.sees("from an earlier run")
        await user("ctrl+s enter")
    assert world.read("CODEBUDDY.md") == "New Main text"
    async with using(world) as user:
        assert "Unsaved" not in await user("e =x escape X enter")
    assert not list(world.path("~/.local/state/memtui/drafts").iterdir())


@asynchronous
async def test_the_editor_gets_a_copy_and_the_diff_is_shown(world):
    script = "import sys; open(sys.argv[1], 'a').write(' more')"
    world.monkeypatch.setenv("EDITOR", python_command("raise SystemExit(1)"))
    world.monkeypatch.setenv("VISUAL", python_command(script))
    world.monkeypatch.setattr(Memtui, "suspend", lambda app: contextlib.nullcontext())
    async with using(world, PROJECT) as user:
        assert "+Main text more" in await user("E")
        assert world.read("CODEBUDDY.md") == "Main text"
        await user("enter")
        world.monkeypatch.delenv("VISUAL")
        assert "ended with code 1" in await user("E")
    assert world.read("CODEBUDDY.md") == "Main text more"


@asynchronous
async def test_an_editor_that_does_not_wait_loses_nothing(world):
    world.monkeypatch.setenv("VISUAL", python_command("pass"))
    world.monkeypatch.setattr(Memtui, "suspend", lambda app: contextlib.nullcontext())
    async with using(world, PROJECT) as user:
        assert "returned at once with no change" in await user("E")
    (copy,) = world.home.rglob("CODEBUDDY.md")
    copy.write_text("Saved later")
    async with using(world) as user:
        await user.sees("from an earlier run")
        await user("ctrl+s enter")
    assert (world.read("CODEBUDDY.md"), copy.exists()) == ("Saved later", False)


@asynchronous
async def test_a_running_window_keeps_its_draft(world):
    first = Workspace(world.write(PROJECT).project())
    first.begin(Target("text", world.path("CODEBUDDY.md"))).update({"body": "Mine"})
    first.draft.keep()
    async with using(world) as user:
        assert "earlier run" not in await user()
    first.draft.slot.release()
    async with using(world) as user:
        await user.sees("from an earlier run")
        assert not Workspace(world.project()).restore_draft()


@asynchronous
async def test_converting_shows_the_text_and_takes_another_encoding(world):
    async with using(world, {RULE: "Zażółć gęślą jaźń".encode("iso8859-2")}) as user:
        assert "(a guess) → UTF-8" in await user("f")
        has(await user("o =nope enter"), "called", "nope")
        assert "+Zażółć gęślą jaźń" in await user("o =latin2 enter")
        await user("enter")
    assert world.read(RULE) == "Zażółć gęślą jaźń"


@asynchronous
async def test_every_mistake_of_the_demo_is_mended_from_problems(world):
    need_links()
    async with using(world, app=demo_app(world.root / "demo")) as user:
        assert "Problems (7)" in await user("3")
        for _ in range(8):
            await user("g")
            while "codebuddy" not in user.main.selection.finding.agents:
                await user("j")
            await user("f enter")
        assert "Problems (1)" in await user()  # Copilot's, which has no ready fix.
        assert user.main.snapshot.problems == {}


@asynchronous
async def test_enter_goes_to_a_problems_line_and_a_verdict_is_pinned(world):
    async with using(world, PROJECT | {"CODEBUDDY.md": "a\n\n@gone.md\n"}) as user:
        await user("3 enter =x ctrl+s enter 1 p =src/a.ts enter :Pin enter")
    assert world.read("CODEBUDDY.md") == "a\n\nx@gone.md\n"
    assert 'path = "src/a.ts"\ntriggers = true' in world.read(".memtui.toml")


@asynchronous
async def test_compress_init_and_rewrite(world):
    line = "- Run the tests before each commit.\n"
    async with using(world, {RULE: line + line.replace("each", "every")}) as user:
        assert "nearly the same (1 of 1)" in await user(":Compress")
        assert "Saves ~" in await user("j enter")
        await user("enter")
        assert world.read(RULE) == line.replace("each", "every")
        await user(":Shorten")
        user.app.post_message(events.Paste(python_command("print('Test')")))
        await user("enter enter i enter enter")
    assert world.read(RULE) == "Test\n"
    assert world.path("CODEBUDDY.md").exists()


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
@pytest.mark.parametrize("size", [(120, 36), (80, 24)])
async def test_compare_and_switching_agent(world, size):
    need_links()
    async with using(world, app=demo_app(world.root / "demo"), size=size) as user:
        row = next(line for line in (await user("6 + j")).split("\n") if "testing.md" in line)
        has(row, " 0 ", " 2 ")
        screen = await user("p =tests/a.ts escape")
        has(next(line for line in screen.split("\n") if "testing.md" in line), "○", "✓")
        screen = await user("1 a down down down down enter home e")
    assert ("On match" in screen, "○ Off" in screen, ".claude" in screen) == (True, True, True)


@asynchronous
async def test_the_mouse(world):
    async with using(world, PROJECT) as user:
        assert "◇ On match: src/*.ts" in await user.clicks("src/*.ts")
        assert "No problems" in await user.clicks("Problems")
        assert "Search rules and memories" in await user.clicks("more")
        assert "words in the text" in await user.clicks("Search rules and memories")


@asynchronous
async def test_long_text_scrolls_to_its_end(world):
    async with using(world, {RULE: rule(body="word " * 30 + "\n{LINES:300}The end")}) as user:
        await user("tab end")
        await user.sees("The end")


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
