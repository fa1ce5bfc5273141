"""Coverage, moving sections, many at once, reviewing memories, conflicts and renames."""

import json

import pytest

from tests.driving import asynchronous, has, using
from tests.samples import CLAUDE_RULE, ENTRIES, RULE, memory, scoped
from tests.systems import need_links, python_command

MAIN, NEW = "CODEBUDDY.md", ".codebuddy/rules/sql.md"
FILES = {"src/a.ts": "", "src/api/b.ts": "", "src/api/c.py": "", "db/1.sql": "", "docs/a b.md": "A"}
BEFORE = "# Shop\n\nBe brief.\n\n"
SECTION = "## Database\n\nThis applies to `db/`. See [this](docs/a%20b.md).\n\n"
SECTION += "```\n# no heading\n```\n\n### Keys\n\nUse ids.\n\n"
AFTER = "## Style\n\n### Keys\n\nUse tabs.\n"
SPLIT = ("rule", "split", MAIN, "--name", "sql", "--paths", "db/**", "--section")
RULES = {
    f".codebuddy/rules/{name}.md": f"Rule {name} " + "old " * size
    for name, size in zip("abc", (1, 9, 0), strict=True)
}
MEMORIES = {
    "MEM/MEMORY.md": "- [A](user_a.md) — about A\n- [B](user_b.md) — about B\n",
    "MEM/user_a.md": {"text": memory("A", body="Freeze until 2020-03-01"), "mtime": 2e9 // 2},
    "MEM/user_b.md": memory("B", body="See src/gone.ts"),
}


def test_coverage_counts_every_folder(world):
    world.write(FILES | {RULE: scoped("src/**/*.ts"), "src/api/" + MAIN: "a"})
    folders = {row["path"]: row for row in world.json("coverage")["folders"]}
    source, nested = folders[str(world.path("src"))], str(world.path("src/api/" + MAIN))
    assert (source["files"], source["uncovered"]) == (4, 0)
    assert source["rules"] == [str(world.path(RULE)), nested]
    assert folders[str(world.path("db"))] | {"path": ""} == {
        "path": "",
        "files": 1,
        "uncovered": 1,
        "rules": [],
    }
    assert len(world.json("coverage", "src")["folders"]) == 2
    has(world.ok("coverage", "src"), "Rules cover 4 of 4", "overlap")
    assert "Did you mean" in world.refused("coverage", "scr/api")


@asynchronous
async def test_the_files_tab_finds_a_gap_and_starts_a_rule_there(world):
    async with using(world, FILES | {RULE: scoped("src/**")}) as user:
        await user("4")
        await user.sees("No rule covers")
        assert "Rules cover 2 of 2 files in src/api/" in await user("p =src/api enter")
        has(await user("j"), "─ src/api/b.ts ─", "1 triggers", "r  src/**")
        await user("p =db enter n =sql ctrl+s enter")
    assert 'paths:\n  - "db/**"' in world.read(NEW)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_section_moves_whole_and_nothing_else_changes(world, start, end):
    before = world.write(
        FILES | {MAIN: start + (BEFORE + SECTION + AFTER).replace("\n", end)}
    ).tree()
    assert world.json(*SPLIT, "Database")["tokens"] < 0
    assert world.read(MAIN) == start + (BEFORE + AFTER).replace("\n", end)
    assert world.read(NEW).endswith(SECTION.replace("docs/", "../../docs/").replace("\n", end))
    assert world.json("why", "db/1.sql")["touches"][0]["injected"] == [str(world.path(NEW))]
    world.ok("undo")
    assert world.tree() == before


def test_imports_definitions_and_anchors_still_lead_where_they_did(world):
    text = "# A\n\n## B\n\n@docs/x.md and `@docs/x.md`, [y][why], [up](#a), @nobody\n\n"
    text += "## C\n\n[why]: docs/x.md\n"
    world.write({MAIN: text, "docs/x.md": "MARK_x", "db/1.sql": ""})
    assert "still load at every start" in world.ok(*SPLIT, "## b")
    has(
        world.read(NEW),
        "@../../docs/x.md and `@docs/x.md`",
        "[why]: ../../docs/x.md",
        "(../../CODEBUDDY.md#a), @nobody",
    )
    assert world.sent() == ["x"]


def test_an_unknown_or_ambiguous_heading_is_refused_with_the_choices(world):
    world.write({MAIN: BEFORE + SECTION + AFTER})
    has(world.refused(*SPLIT, "Keys"), "2 headings", "Database > Keys", "Style > Keys")
    has(world.refused(*SPLIT, "no heading"), "Database", "Style")
    world.ok(*SPLIT, "Style > Keys")
    assert world.read(MAIN).endswith("## Style\n\n")


@asynchronous
async def test_the_costliest_section_moves_with_suggested_patterns(world):
    async with using(world, FILES | {MAIN: BEFORE + SECTION + AFTER}) as user:
        has(await user("S l j M"), "db/**", "db/1.sql")
        assert "Start-up: -" in await user("enter enter")
        await user("enter")
    assert world.read(MAIN) == BEFORE + AFTER
    assert "db/**" in world.read(".codebuddy/rules/database.md")


@asynchronous
async def test_marked_sections_are_deleted_in_one_change(world):
    async with using(world, {MAIN: BEFORE + SECTION + AFTER}) as user:
        await user("l j V l j V d enter")
    assert world.read(MAIN) == BEFORE + "## Style\n\n"


@asynchronous
async def test_all_that_a_search_finds_is_switched_moved_and_deleted(world):
    async with using(world, RULES) as user:
        assert "2 marked" in await user("/ =old ctrl+a")
        await user("space")
        assert ["enabled: false" in world.read(name) for name in RULES] == [True, True, False]
        await user("/ =old ctrl+a space / =old ctrl+a R enter =sub enter enter")
        assert "enabled: true" in world.read(".codebuddy/rules/sub/a.md")
        await user("home A d enter")
    assert (world.rows(), len(world.json("history")["changes"])) == ({}, 4)


@asynchronous
async def test_sorting(world):
    async with using(world, RULES) as user:
        has(await user("S"), "by cost", "Rule b")
        has(await user("S"), "by name", "Rule a")


@asynchronous
async def test_a_review_is_one_change_and_keeps_the_index_right(world):
    async with using(
        world, FILES | MEMORIES | {MAIN: "# A\n\n## CodeBuddy Added Memories\n- x\n\n## Z\n"}
    ) as user:
        has(await user("w"), "1 of 2", "a path that is gone, src/gone.ts")
        assert "a past date, 2020-03-01" in await user("P j enter")
        await user("P enter enter")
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


@pytest.mark.parametrize("folder", [".codebuddy", ".claude"])
def test_a_subagents_memory_is_listed_and_editable(world, folder):
    own = f"{folder}/agent-memory/reviewer/"
    world.write({own + "MEMORY.md": "- [A](user_a.md) — MARK_a\n", own + "user_a.md": memory("A")})
    assert (len(world.json("list")["memories"]), world.sent()) == (2, [])
    world.ok("forget", "about A", "--yes")
    assert world.read(own + "MEMORY.md") == ""


@pytest.mark.parametrize(
    ("first", "second", "codes"),
    [
        ("Always use tabs", "Never use tabs", ["conflict"]),
        ("# Style\n\n- Use enums.", "# Code\n\n- Don't use enums", ["conflict"]),
        ("Enable strict mode", "Disable strict mode", ["conflict"]),
        ("必须使用制表符缩进", "禁止使用制表符缩进", ["conflict"]),
        ("- [ ] 涉及核心功能", "- [ ] 不涉及核心功能", []),
        ("Always use tabs", "Never use spaces", []),
        ("# Go\n\nAlways use tabs", "# Python\n\nNever use tabs", []),
        ("In a hurry:\n- Skip the tests", "Never skip the tests", []),
        ("## Don't\n\n- Use tabs", "Never use tabs", []),
    ],
)  # fmt: skip
def test_conflicts(world, first, second, codes):
    found = world.write({MAIN: first, RULE: second}).json("check")["findings"]
    assert [(row["code"], row["path"]) for row in found] == [
        (code, str(world.path(RULE))) for code in codes
    ]


def test_a_rename_updates_what_names_the_file(world):
    expect = f'[[expect]]\nrule = "{RULE}"  # ours\npath = "a"\ntriggers = true\n'
    world.write(
        {
            MAIN: f"@{RULE} and [it](./{RULE}#top)",
            RULE: "[main](../../CODEBUDDY.md)",
            ".memtui.toml": expect,
        }
    )
    world.ok("rule", "set", "r", "--name", "sub/s")
    new = ".codebuddy/rules/sub/s.md"
    assert world.read(MAIN) == f"@{new} and [it](./{new}#top)"
    assert (world.read(new), world.read(".memtui.toml")) == (
        "[main](../../../CODEBUDDY.md)",
        expect.replace(RULE, new),
    )
    world.ok("rule", "set", "s", "--name", "t", "--keep-references")
    assert new in world.read(MAIN)


def test_claude_rules_are_disabled_through_the_settings(world):
    world.write({CLAUDE_RULE: "MARK_r", ".claude/settings.json": '{"model": "x"}'})
    world.ok("rule", "set", "r", "--disable")
    world.ok("rule", "set", "r", "--name", "[s]")
    assert (world.sent(), world.read(".claude/rules/[s].md")) == ([], "MARK_r")
    world.ok("rule", "set", "[s]", "--enable")
    assert world.sent() == ["r"]
    assert json.loads(world.read(".claude/settings.json")) == {"model": "x", "claudeMdExcludes": []}


def test_disabling_spares_a_namesake_and_a_wider_exclusion(world):
    world.write({CLAUDE_RULE: "MARK_r", "~/" + CLAUDE_RULE: "MARK_mine"}).ok(
        "rule", "set", CLAUDE_RULE, "--disable"
    )
    assert world.sent() == ["mine"]
    world.write({".claude/settings.json": '{"claudeMdExcludes": ["**/*.md"]}'})
    assert "by hand" in world.refused("rule", "set", CLAUDE_RULE, "--enable")


@pytest.mark.parametrize("agent", ["codebuddy", "claude", "atomcode", "kodacode"])
def test_init_starts_the_users_own_file(world, agent):
    world.ok("init", "--user", "--agent", agent)
    (part,) = world.json("context", "--agent", agent)["startup"]
    assert part["path"].startswith(str(world.home))


def test_a_local_rule_is_refused_with_what_to_use_instead(world):
    assert "init --local" in world.refused("rule", "new", "a", "--scope", "local")


def test_another_agents_main_file_is_listed_as_never_loaded(world):
    assert (
        world.write({MAIN: "a", "CLAUDE.md": "b"}).rows()["CLAUDE.md"]["reason"]["code"]
        == "other-agent"
    )
    assert world.json("check")["findings"] == []


def test_a_split_names_the_other_agents_that_read_the_file(world):
    world.write({"AGENTS.md": BEFORE + SECTION, ".codebuddy": {}, ".codex": {}})
    said = world.ok("rule", "split", "AGENTS.md", *SPLIT[3:], "Database")
    assert "Codex would lose “This applies to" in said


@asynchronous
async def test_a_section_that_is_sent_twice_is_deleted_once(world):
    files = {"AGENTS.md": "## A\n\na\n\n## B\n\nb\n", "CLAUDE.md": "@AGENTS.md\n"}
    async with using(world, files, "copilot") as user:
        assert "2 marked" in await user("l j V j l j j l j V")
        await user("d enter")
    assert world.read("AGENTS.md") == "## B\n\nb\n"


@asynchronous
async def test_a_mark_never_passes_to_other_text(world):
    async with using(world, {ENTRIES: "- alpha\n- bravo\n"}) as user:
        assert "1 marked" in await user("2 j V")
        world.write({ENTRIES: "- first\n- alpha\n- bravo\n"})
        await user.sees("first")
        assert "1 marked" not in await user()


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


@pytest.mark.parametrize(
    "command", [(*SPLIT, "Style"), ("rule", "copy", "r", "--to", "claude", "--yes")]
)
def test_text_in_a_guessed_encoding_is_not_carried_elsewhere(world, command):
    data = "## Style\n\nUse a configuração padrão, não a antiga.\n".encode("cp1252")
    assert "memtui convert" in world.write({MAIN: data, RULE: data}).refused(*command)


@pytest.mark.parametrize(
    ("agent", "pattern", "said"),
    [("codebuddy", " ", "needs"), ("claude", "", "needs"), ("copilot", "**", "at every start")],
)
def test_a_split_whose_rule_would_not_wait_is_refused(world, agent, pattern, said):
    words = ("rule", "split", "AGENTS.md", "--section", "Style", "--name", "s", "--agent", agent)
    assert said in world.write({"AGENTS.md": BEFORE + AFTER}).refused(*words, "--paths", pattern)


def test_a_split_says_that_disabled_text_will_be_sent(world):
    world.write({RULE: "---\nenabled: false\n---\n" + AFTER})
    assert "will be sent" in world.ok("rule", "split", "r", *SPLIT[3:], "Style")


def test_rule_set_takes_many_files_as_one_change(world):
    world.write(RULES).ok("rule", "set", "a", "b", "--paths", "src/**")
    assert [row["state"] for row in world.rows().values()] == ["waiting", "waiting", "loaded"]
    assert len(world.json("history")["changes"]) == 1
    assert "one rule" in world.refused("rule", "set", "a", "b", "--name", "x")


def test_a_rename_keeps_a_link_to_the_file(world):
    need_links()
    world.write({RULE: "MARK_r", CLAUDE_RULE: {"symlink": f"../../{RULE}"}})
    world.ok("rule", "set", RULE, "--name", "s")
    assert world.sent("--agent", "claude") == ["r"]


def test_settings_are_never_given_to_a_model_command(world):
    world.write({".codebuddy/settings.json": '{"key": '})
    model = python_command("print(input())")
    assert "holds settings" in world.refused("compress", "settings.json", "--with", model, "--yes")


@asynchronous
async def test_p_leads_to_a_tab_that_shows_the_answer(world):
    async with using(world, {RULE: scoped("src/**")}) as user:
        assert "✓ Triggered" in await user("5 p =src/a.ts")


@asynchronous
async def test_the_rules_that_a_search_names_become_conditional_with_one_answer(world):
    rules = {f".codebuddy/rules/zeta-{name}.md": f"MARK_{name}\n" for name in "ab"}
    async with using(world, rules | {MAIN: "MARK_main zeta-\n"}) as user:
        assert "Send these 2 only" in await user("/ =zeta- ctrl+g M")
        screen = await user("=web/** enter")
        assert (screen.count("Warning"), "In zeta-a, zeta-b: web/**" in screen) == (1, True)
        await user("enter")
    assert world.sent() == ["main"]
