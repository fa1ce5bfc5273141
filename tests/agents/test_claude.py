"""Claude Code's settings, where the recordings can't cover them."""

import json

from memtui.agents.claude import config
from tests.samples import CLAUDE_MAIN, rule
from tests.systems import need_letter_case


def test_managed_settings_rank_highest(world):
    world.monkeypatch.setattr(config, "MANAGED", world.root / "managed")
    managed = {"claudeMd": "MARK_policy", "claudeMdExcludes": ["**/old.md"]}
    files = {"../managed/managed-settings.json": json.dumps(managed), "CLAUDE.md": "MARK_main"}
    assert world.write(files | {".claude/rules/old.md": "MARK_old"}).sent() == ["policy", "main"]


def test_an_added_folder_loads_only_with_its_variable(world):
    added = ("--add-dir", str(world.write({"../lib/CLAUDE.md": "MARK_lib"}).root / "lib"))
    assert world.sent(*added) == []
    world.monkeypatch.setenv("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1")
    assert world.sent(*added) == ["lib"]


def test_the_key_that_voids_a_settings_file_is_named(world):
    world.write({".claude/settings.json": '{\n"cleanupPeriodDays": "30"}'})
    (found,) = world.json("check")["findings"]
    assert ("cleanupPeriodDays" in found["message"], found["line"]) == (True, 2)


def test_blank_managed_text_is_not_listed(world):
    world.monkeypatch.setattr(config, "MANAGED", world.root / "managed")
    world.write({"../managed/managed-settings.json": '{"claudeMd": " "}', CLAUDE_MAIN: "a"})
    assert list(world.rows()) == [CLAUDE_MAIN]


def test_a_users_main_file_in_the_wrong_letter_case_is_listed(world):
    need_letter_case(world)
    rows = world.write({"~/.claude/claude.md": "a"}).rows("--agent", "claude")
    assert rows["claude.md"]["reason"]["code"] == "wrong-case"


def test_paths_in_a_main_file_are_reported_as_ignored(world):
    world.write({CLAUDE_MAIN: rule("paths: src/**"), "src/a.ts": ""})
    (found,) = world.json("check")["findings"]
    assert (found["code"], found["line"]) == ("ignored-key", 2)


def test_two_agents_md_files_with_one_text_are_sent_once(world):
    world.write({"AGENTS.md": "MARK_a", ".claude/AGENTS.md": "MARK_a"})
    assert world.sent("--agent", "claude") == ["a"]
