"""Recorded conversations show which skills were offered and used."""

import pytest

from tests.driving import asynchronous, has, using
from tests.layout import lay_out
from tests.store.transcripts.talks import needs_linux_paths
from tests.store.transcripts.test_recorded import CASES, marks, recorded

pytestmark = needs_linux_paths


@pytest.mark.parametrize("agent", ["claude", "codebuddy"])
def test_each_step_has_the_body_that_it_brought(world, agent):
    name = f"skill-transcript-{agent}"
    steps = recorded(world, name)["steps"]
    assert [(step["tool"], marks(step["injected"])) for step in steps] == [
        (step["tool"], step["injected"]) for step in CASES[name]["expect"]["steps"]
    ]


def test_a_skill_that_waits_has_a_fate_and_its_file(world):
    answer = recorded(world, "skill-transcript-claude")
    (fate,) = answer["rules"]
    assert (fate["fate"], fate["path"]) == ("sent", str(world.path(".claude/skills/p/SKILL.md")))
    assert [file["skill"] for file in answer["startup"]] == ["a", "off", "x", "extra"]


@pytest.mark.parametrize(("agent", "denied_uses"), [("claude", 0), ("codebuddy", 1)])
def test_uses_are_counted_and_a_refused_call_is_none(world, agent, denied_uses):
    rows = recorded(world, f"skill-transcript-{agent}", "--rules")["skills"]
    counts = {row["name"]: row["count"] for row in rows}
    assert counts == {"a": 1, "x": 1, "p": 0, "off": denied_uses}


@asynchronous
async def test_the_app_shows_which_skills_are_never_used(world):
    lay_out(CASES["skill-transcript-claude"], world.root)
    async with using(world, agent="claude") as user:
        has(await user(), "1/1", "0/1", "used 1 time, in 1 of 1 conversation")
        has(await user("j"), "never used in 1 conversation")
        has(await user("5"), "Skill a  + a")
