"""A file that goes while an agent's file still names it in prose gets a warning."""

import pytest

from tests.samples import RULE, memory


@pytest.mark.parametrize("main", ["CODEBUDDY.md", "~/.codex/AGENTS.md"])
def test_a_path_in_prose_counts_whether_or_not_its_agent_has_imports(world, main):
    world.write({RULE: "Use tabs.\n", main: f"Read {RULE} first.\n", ".codex/config.toml": ""})
    said = world.ok("rule", "set", RULE, "--name", "other", "--agent", "codebuddy", "--dry-run")
    assert f"{RULE} would be gone, but is still named by {main}:1" in " ".join(said.split())


def test_a_memory_that_another_names_in_double_brackets(world):
    world.write({"MEM/a.md": memory("a", body="Doomed."), "MEM/b.md": memory("b", body="[[a]]")})
    said = world.ok("forget", "Doomed", "--dry-run")
    assert "a.md would be gone, but is still named by b.md:6" in " ".join(said.split())
