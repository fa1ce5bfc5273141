"""Creating and changing rules, switches and first files."""

import os

import pytest

from tests.samples import CLAUDE_RULE, RULE, rule, scoped

SETTINGS = "~/.codebuddy/settings.json"


def test_a_new_rule_has_the_spelling_that_is_right_everywhere(world):
    world.ok("rule", "new", "web/ui", "--paths", "*.tsx", "{a,b}/**", "--text", "Be kind.")
    assert world.read(".codebuddy/rules/web/ui.md") == scoped(
        "*.tsx", "{a,b}/**", body="Be kind.\n"
    )


def test_a_claude_rule_has_only_the_key_that_it_honours(world):
    world.ok("rule", "new", "r", "--agent", "claude", "--paths", "*.ts")
    assert world.read(CLAUDE_RULE) == rule("paths:", '  - "*.ts"', body="# r\n")
    world.ok("rule", "set", "r", "--disable")
    assert world.read(CLAUDE_RULE) == rule("paths:", '  - "*.ts"', body="# r\n")
    world.ok("rule", "set", "r", "--enable")
    world.ok("rule", "set", "r", "--always")
    assert world.rows()["r.md"]["state"] == "loaded"


@pytest.mark.parametrize(
    ("before", "flags", "after"),
    [
        ("text", "--disable", rule("enabled: false", body="text")),
        (
            rule("# why", "x: 1", "enabled: false"),
            "--enable",
            rule("# why", "x: 1", "enabled: true"),
        ),
        (rule("enabled: true # for now"), "--disable", rule("# for now", "enabled: false")),
        (scoped("a/**"), "--always", scoped("a/**").replace("false", "true")),
        (
            rule("paths: a/**", "z: 1"),
            "--paths b/**",
            rule("paths:", '  - "b/**"', "z: 1", "alwaysApply: false"),
        ),
        (
            rule("alwaysApply: false", "paths:", "    # web", "    - 'a/**'", "    - b/**", "z: 1"),
            "--paths a/** c/**",
            rule(
                "alwaysApply: false", "paths:", "    # web", "    - 'a/**'", '    - "c/**"', "z: 1"
            ),
        ),
        ("---\r\nx: 1\r\n---\r\na\nb", "--disable", "---\r\nx: 1\r\nenabled: false\r\n---\r\na\nb"),
    ],
)
def test_only_the_edited_lines_change(world, before, flags, after):
    world.write({RULE: before}).ok("rule", "set", "r", *flags.split())
    assert world.read(RULE) == after


def test_lone_carriage_returns_in_yaml_are_no_lines_of_the_file(world):
    world.write({CLAUDE_RULE: "---\na: 1\r\r\rb: 2\npaths: x\n---\nText"})
    world.ok("rule", "set", "r", "--paths", "y")
    assert world.read(CLAUDE_RULE) == '---\na: 1\r\r\rb: 2\npaths:\n  - "y"\n---\nText'


def test_gbk_and_the_mode_stay(world):
    world.write({RULE: scoped("a/**", body="使用两个空格\n").encode("gbk")}).path(RULE).chmod(0o640)
    mode = world.path(RULE).stat().st_mode
    world.ok("rule", "set", "r", "--paths", "b/**")
    assert world.path(RULE).read_bytes() == scoped("b/**", body="使用两个空格\n").encode("gbk")
    assert world.path(RULE).stat().st_mode == mode
    assert "would not read `paths` back" in world.refused("rule", "set", "r", "--paths", "文档/**")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\ufeff" + scoped("a"), "BOM"),
        (scoped("a").encode("utf-16"), "UTF-16"),
        ("\n" + scoped("a"), "blank line"),
        ("---\npaths: a\nbody", "closes"),
    ],
)
def test_an_edit_that_the_agent_would_not_read_is_refused(world, content, cause):
    assert cause in world.write({RULE: content}).refused("rule", "set", "r", "--disable")


def test_a_save_that_leaves_a_rule_unloadable_warns(world):
    warnings = world.write({RULE: scoped("a")}).json("rule", "set", "r", "--paths")["warnings"]
    assert "the CLI never loads it" in warnings[0]


@pytest.mark.parametrize("flags", ["./src/**", "src/", "!x", "gone/**", "src/** --always"])
def test_a_save_of_patterns_that_do_not_work_warns(world, flags):
    world.write({RULE: scoped("src/*"), "src/a.ts": ""})
    assert len(world.json("rule", "set", "r", "--paths", *flags.split())["warnings"]) == 1


def test_rename_and_move_between_scopes(world):
    world.write({RULE: "text"}).ok("rule", "set", "r", "--name", "a/b", "--scope", "user")
    assert world.read("~/.codebuddy/rules/a/b.md") == "text"
    assert not world.path(RULE).exists()


@pytest.mark.parametrize(
    "name", ["../x", "/tmp/x", "a/../../x", "..", "a\\b", "c:x", "~/x", "out/x", "r", " "]
)
def test_a_name_cannot_leave_its_folder_or_take_anothers_place(world, name):
    world.write({RULE: "", "../out": {}, ".codebuddy/rules/out": {"symlink": "{ROOT}/out"}})
    assert world.refused("rule", "new", name)


def test_saving_through_a_link_keeps_it_and_names_the_real_file(world):
    world.write({"../team/r.md": "text", RULE: {"symlink": "{ROOT}/team/r.md"}})
    assert f"The real file is {world.root}/team/r.md" in world.ok("rule", "set", "r", "--disable")
    assert world.path(RULE).is_symlink()
    assert "enabled: false" in world.read("../team/r.md")


def test_hard_links_are_not_cut(world):
    os.link(world.write({RULE: "text"}).path(RULE), world.path("copy.md"))
    assert "hard links" in world.refused("rule", "set", "r", "--disable")


@pytest.mark.parametrize(
    "words", ["rule new x", "rule set r --disable", "remember a", "auto-memory off", "init"]
)
def test_a_dry_run_shows_the_diff_and_writes_nothing(world, words):
    before = world.write({RULE: "text"}).tree(state=True)
    assert "\n+" in world.ok(*words.split(), "--dry-run")
    assert world.tree(state=True) == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '{"memory": {"autoMemoryEnabled": true /* a */}}',
            '{"memory": {"autoMemoryEnabled": false /* a */}}',
        ),
        (
            '{ // a\r\n\t"x": 1,\r\n}',
            '{ // a\r\n\t"memory": {"autoMemoryEnabled": false},\r\n\t"x": 1,\r\n}',
        ),
        ('{"memory": {"b": "//"}}', '{"memory": {"autoMemoryEnabled": false, "b": "//"}}'),
        ("", '{\n  "memory": {\n    "autoMemoryEnabled": false\n  }\n}\n'),
    ],
)
def test_a_switch_changes_only_its_own_bytes(world, before, after):
    assert "restart" in world.write({SETTINGS: before}).ok("auto-memory", "off")
    assert world.read(SETTINGS) == after
    assert "off, by memory.autoMemoryEnabled in ~/.codebuddy/settings.json" in world.ok(
        "auto-memory"
    )


def test_a_switch_edits_the_file_that_decides(world):
    world.write({".codebuddy/settings.local.json": '{"memory": {"typedMemory": false}}'})
    assert "would still decide" in world.refused("typed-memory", "on", "--scope", "user")
    assert world.json("typed-memory", "on")["tokens"] == 2220
    assert "true" in world.read(".codebuddy/settings.local.json")


def test_a_switch_does_not_seem_to_succeed(world):
    assert "BOM" in world.write({SETTINGS: "\ufeff{}"}).refused("auto-memory", "off")
    assert "isn't valid JSON" in world.write({SETTINGS: "{"}).refused("auto-memory", "off")
    world.monkeypatch.setenv("CODEBUDDY_DISABLE_AUTO_MEMORY", "1")
    assert "CODEBUDDY_DISABLE_AUTO_MEMORY=1" in world.refused("auto-memory", "on")


def test_claudes_switch(world):
    world.ok("auto-memory", "off", "--agent", "claude")
    assert world.read("~/.claude/settings.json") == '{\n  "autoMemoryEnabled": false\n}\n'


def test_init_shows_the_projects_commands_and_never_overwrites(world):
    world.write(
        {"package.json": '{"scripts": {"test": "x"}}', "yarn.lock": "", "Makefile": "lint:"}
    )
    world.ok("init")
    assert "- Test: `yarn run test`\n- Lint: `make lint`" in world.read("CODEBUDDY.md")
    assert "never overwrites" in world.refused("init")


@pytest.mark.parametrize("agent", ["codebuddy", "claude"])
def test_init_does_not_hide_agents_md(world, agent):
    world.write({"AGENTS.md": "MARK_shared"}).ok("init", "--agent", agent)
    assert world.sent() == ["shared"]


def test_the_local_file_is_kept_out_of_git(world):
    world.write({".gitignore": "a\r\nb"}).ok("init", "--local")
    assert world.read(".gitignore") == "a\r\nb\r\nCODEBUDDY.local.md"
    assert world.path("CODEBUDDY.local.md").exists()


def test_the_rename_names_the_agents_that_lose_the_file(world):
    warnings = world.write({"AGENTS.md": "text"}).json("init", "--rename")["warnings"]
    assert warnings == [
        "AtomCode, KodaCode, Claude Code, Codex and Copilot would lose “text” from AGENTS.md "
        "at every start"
    ]
    assert world.read("CODEBUDDY.md") == "text"
