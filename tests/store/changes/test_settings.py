"""Switches and exclusions in the agents' settings files."""

import json

import pytest

from tests.driving import has
from tests.samples import CLAUDE_RULE

SETTINGS = "~/.codebuddy/settings.json"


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


def test_a_switch_names_the_settings_file_that_is_broken(world):
    world.write({"~/.codex/config.toml": "a = "})
    said = world.refused("auto-memory", "on", "--scope", "project", "--agent", "codex")
    has(said, str(world.path("~/.codex/config.toml")), "isn't valid TOML")


def test_a_switch_refuses_a_scope_that_the_agent_lacks(world):
    said = world.refused("auto-memory", "on", "--scope", "local", "--agent", "codex")
    assert "the scope must be one of user, project" in said
