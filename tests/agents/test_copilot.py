"""Copilot's nested files, which the recorded cases reach only by a touch."""

import pytest


@pytest.mark.parametrize("name", ["a/Agents.md", ".github-old/a/.github/copilot-instructions.md"])
def test_a_nested_file_is_listed_before_any_touch(world, name):
    rows = world.write({name: "Use tabs."}).json("list", "--agent", "copilot")["sources"]
    assert [(row["path"], row["state"]) for row in rows] == [(str(world.path(name)), "waiting")]
