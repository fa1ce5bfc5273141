"""Where agents keep their memories."""

import pytest

from memtui.agents.claude.auto_memory import project_id as claude_id
from memtui.agents.codebuddy.auto_memory import project_id as codebuddy_id
from tests.samples import memory


def test_long_project_paths_are_shortened_as_the_agents_do():
    # The hashes were worked out with the agents' arithmetic in JavaScript.
    assert codebuddy_id("/" + "项" * 90) == "项" * 60 + "-1pf5s2t"
    assert claude_id("/" + "a" * 200 + "😀") == "-" + "a" * 199 + "-v5ieum"


@pytest.mark.parametrize("folder", [".codebuddy", ".claude"])
def test_a_subagents_memory_is_listed_and_editable(world, folder):
    own = f"{folder}/agent-memory/reviewer/"
    world.write({own + "MEMORY.md": "- [A](user_a.md) — MARK_a\n", own + "user_a.md": memory("A")})
    assert (len(world.json("list")["memories"]), world.sent()) == (2, [])
    world.ok("forget", "about A", "--yes")
    assert world.read(own + "MEMORY.md") == ""
