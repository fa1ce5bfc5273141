"""Which agent a project opens with."""

import pytest


@pytest.mark.parametrize(
    ("files", "agent"),
    [
        ({}, "codebuddy"),
        ({"AGENTS.md": ""}, "codebuddy"),
        ({"CLAUDE.md": ""}, "claude"),
        ({"CLAUDE.md": "", "CODEBUDDY.md": ""}, "codebuddy"),
        ({".atomcode/memory.md": ""}, "atomcode"),
        ({".kodacode/memories": {}, "CLAUDE.md": ""}, "kodacode"),
        ({"backend/mindlink.json": "{}"}, "cadau"),
        ({"CODEBUDDY.md": "", ".memtui.toml": 'agents = ["claude"]'}, "claude"),
    ],
)
def test_the_agent_is_detected(world, files, agent):
    assert world.write(files).json("list")["agent"] == agent


def test_a_bare_agents_md_chooses_no_new_agent(world):
    answer = world.write({"AGENTS.md": "a"}).json("check")
    assert (answer["agents"], answer["findings"]) == (["codebuddy"], [])


@pytest.mark.parametrize(
    ("files", "agent"),
    [
        ({"web/GEMINI.md": "a"}, "gemini"),
        ({"apps/web/.claude/rules/r.md": "a", "apps/web/AGENTS.md": "a"}, "claude"),
        ({"AGENTS.md": "a", "backend/AGENTS.md": "b"}, "codex"),
        ({"node_modules/x/CLAUDE.md": "a"}, "codebuddy"),
        ({".cursorrules": "a"}, "cursor"),
        ({".claude/settings.local.json": "{}", ".cursor/rules/r.mdc": "a"}, "cursor"),
        ({".codebuddy/rules/a/RULE.mdc": "a"}, "codebuddy-ide"),
        ({".codebuddy/rules/a/RULE.mdc": "a", ".codebuddy/rules/b.md": "b"}, "codebuddy"),
        ({"../CLAUDE.md": "a", "../.git/HEAD": ""}, "claude"),
    ],
)
def test_the_default_is_the_agent_whose_files_the_project_really_has(world, files, agent):
    assert world.write(files).json("list")["agent"] == agent
    assert world.json("check")["agents"][0] == agent


def test_an_option_chooses_the_agent_in_use_that_takes_it(world):
    world.write({"GEMINI.md": "a", "../lib/a": ""})
    result = world.run("list", "--add-dir", "../lib")
    assert (result.out.split()[0], result.err) == ("Gemini", "")


def test_an_option_that_the_agent_lacks_gets_a_warning(world):
    result = world.run("list", "--agent", "codex", "--add-dir", "..")
    assert (result.code, "--add-dir changes nothing that Codex loads" in result.err) == (0, True)
