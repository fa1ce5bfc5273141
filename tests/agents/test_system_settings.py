"""Settings for the whole machine, and variables from a `.env` file."""

import json

import pytest

from memtui.agents.codex import config as codex_config
from memtui.agents.gemini import config as gemini_config
from tests.checks.planting import finding
from tests.driving import has
from tests.systems import WINDOWS

GEMINI = ("--agent", "gemini")
PROJECT = {
    "~/.gemini/trustedFolders.json": '{"{ROOT}": "TRUST_FOLDER"}',
    "A.md": "MARK_a",
    "B.md": "MARK_b",
}


def naming(name):
    return json.dumps({"context": {"fileName": name}})


def test_codexs_system_config_is_weakest(world):
    world.monkeypatch.setattr(codex_config, "SYSTEM_FOLDER", world.root / "etc")
    system = 'developer_instructions = "MARK_system"\nproject_doc_fallback_filenames = ["A.md"]\n'
    world.write(PROJECT | {"../etc/config.toml": system})
    assert world.sent("--agent", "codex") == ["system", "a"]
    world.write({"~/.codex/config.toml": 'developer_instructions = "MARK_user"'})
    assert world.sent("--agent", "codex") == ["user", "a"]


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ('model_instructions_file = "gone.md"', "missing or blank"),
        ('[projects."/a"]\ntrust_level = "Trusted"', '`trust_level` must be "trusted"'),
    ],
)
def test_what_stops_codex_is_named(world, config, said):
    world.write({"~/.codex/config.toml": config})
    assert said in finding(world, "agent-stops", "--agent", "codex")["message"]


def test_a_codex_config_in_newer_toml_can_be_edited(world):
    config = '[mcp_servers.a]\nenv = {\n  A = "1",\n}\n'
    world.write({"~/.codex/config.toml": config})
    world.ok("auto-memory", "on", "--agent", "codex", "--scope", "user")
    assert world.read("~/.codex/config.toml").startswith(config)


@pytest.mark.parametrize(("name", "sent"), [("settings.json", "a"), ("system-defaults.json", "b")])
def test_geminis_system_settings_are_strongest_and_its_defaults_weakest(world, name, sent):
    world.monkeypatch.setattr(gemini_config, "SYSTEM_FOLDER", world.root / "etc")
    world.monkeypatch.setattr(gemini_config, "find_unprotected", lambda path: None)
    world.write(PROJECT | {f"../etc/{name}": naming("A.md")})
    assert world.sent(*GEMINI) == ["a"]
    assert world.write({".gemini/settings.json": naming("B.md")}).sent(*GEMINI) == [sent]


@pytest.mark.skipif(WINDOWS, reason="Windows has other permissions")
def test_gemini_ignores_system_settings_that_others_may_change(world):
    world.write(PROJECT | {"../s.json": naming("A.md")}).path("../s.json").chmod(0o666)
    world.monkeypatch.setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", str(world.root / "s.json"))
    assert world.sent(*GEMINI) == []
    assert "others than root" in finding(world, "settings-ignored", *GEMINI)["message"]


def test_no_other_value_of_an_env_file_is_ever_shown(world):
    dotenv = "TOKEN=hunter2\nnot a line hunter2\nGEMINI_SYSTEM_MD=gone.md\n"
    settings = '{"mcpServers": {"a": {"env": {"T": "$TOKEN"}}}, oops}'
    world.write(PROJECT | {".env": dotenv, ".gemini/settings.json": settings})
    for command in (["list"], ["check"], ["context"], ["why", ".env"], ["compare"]):
        for flags in ([], ["--json"]):
            result = world.run(*command, *flags, *GEMINI)
            assert ("hunter2" in result.out, result.err) == (False, "")
    has(world.run("check", *GEMINI).out, "GEMINI_SYSTEM_MD in .env asks for gone.md")


def test_an_untrusted_projects_env_file_counts_for_nothing(world):
    world.write({".env": "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI.md": "MARK_a"})
    assert world.sent(*GEMINI) == []
