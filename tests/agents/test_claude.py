"""Settings that the recordings can't cover, and what memtui says of settings."""

import json

import pytest

from memtui.agents.claude import config
from tests.samples import ENTRIES, RULE, marked, scoped

CLAUDE = ("--agent", "claude")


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


def test_codebuddys_language_is_shown(world):
    assert "French" in world.write({".codebuddy/settings.json": '{"language": "French"}'}).ok(
        "list"
    )


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["rule", "set", "r", "--paths", "lib/**"], "sees it at once"),
        (["rule", "set", "r", "--always"], "after a restart or a compaction"),
        (["remember", "a", "--agent", "kodacode"], "memtui can't say"),
    ],
)
def test_a_save_says_when_a_running_agent_sees_it(world, words, said):
    assert said in world.write({RULE: scoped("src/**")}).ok(*words)


def test_atomcodes_folder_variable_and_optional_marker_keys(world):
    world.monkeypatch.setenv("ATOMCODE_PROJECT_MEMORY_DIR", str(world.path("notes")))
    entry = '- MARK_a <!-- atomcode-memory:v1 {"id": "m-1"} -->\n'
    world.write({"notes/memory.md": entry, ENTRIES: "- MARK_usual\n"})
    assert world.sent("--agent", "atomcode") == ["a"]


def test_one_id_twice_drops_atomcodes_whole_scope(world):
    assert world.write({ENTRIES: marked("MARK_a") + marked("MARK_b")}).sent() == []
