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
