"""Creating, changing and renaming rules."""

import pytest

from tests.projects import THREE_RULES
from tests.samples import CLAUDE_MAIN, CLAUDE_RULE, RULE, rule, scoped
from tests.systems import WINDOWS, need_links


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


def test_a_local_rule_is_refused_with_what_to_use_instead(world):
    assert "init --local" in world.refused("rule", "new", "a", "--scope", "local")


def test_rule_set_takes_many_files_as_one_change(world):
    world.write(THREE_RULES).ok("rule", "set", "a", "b", "--paths", "src/**")
    assert [row["state"] for row in world.rows().values()] == ["waiting", "waiting", "loaded"]
    assert len(world.json("history")["changes"]) == 1
    assert "one rule" in world.refused("rule", "set", "a", "b", "--name", "x")


@pytest.mark.skipif(not WINDOWS, reason="only Windows reserves these names")
@pytest.mark.parametrize("name", ["con", "NUL.md", "aux/x", "a./x"])
def test_a_name_that_windows_reserves(world, name):
    assert "Windows allows no file" in world.refused("rule", "new", name)


@pytest.mark.parametrize("agent", ["codebuddy", "claude", "copilot"])
def test_a_new_rules_text_may_start_with_a_ruler(world, agent):
    world.ok("rule", "new", "r", "--text=---\nMARK_a\n---\nMARK_b", "--agent", agent)
    assert world.sent("--agent", agent) == ["a", "b"]


@pytest.mark.parametrize("flags", [["--disable"], ["--paths", "lib/**"]])
@pytest.mark.parametrize("names", [["r", "link"], ["link", "r"]])
def test_a_file_with_two_names_is_edited_once(world, names, flags):
    need_links()
    text = rule("description: mine", body="# Title\nMARK_r\n")
    world.write({RULE: text, ".codebuddy/rules/link.md": {"symlink": "r.md"}})
    world.ok("rule", "set", *names, *flags)
    twice = world.read(RULE)
    world.write({RULE: text}).ok("rule", "set", "r", *flags)
    assert twice == world.read(RULE)


def test_a_rename_does_not_take_another_rules_place(world):
    world.write({RULE: "Mine\n", ".codebuddy/rules/s.md": "Theirs\n"})
    assert "already exists" in world.refused("rule", "set", "r", "--name", "s")


def test_an_imported_file_that_is_no_rule_is_not_called_one(world):
    world.write({CLAUDE_MAIN: "@a.md\n", "a.md": "Text\n"})
    assert "has no switch that turns a.md on or off" in world.refused(
        "rule", "set", "a.md", "--disable"
    )
