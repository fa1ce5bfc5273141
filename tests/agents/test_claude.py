"""Claude Code's settings, where the recordings can't cover them."""

import json

from memtui.agents.claude import config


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
