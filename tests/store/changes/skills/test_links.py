"""Skills that agents and projects share by a link to their folder."""

import os
import random

import pytest

from memtui.model import Refused
from memtui.store.changes import deleting, editing
from memtui.store.queries.outline import Part
from tests.fuzzing import SEEDS
from tests.samples import CODEX_DESCRIBES, GEMINI_TRUST, SHARED_SKILL, SKILL_FOLDERS, skill

LINK = ".claude/skills/a"
SHARED = {SHARED_SKILL: skill("a"), LINK: {"symlink": "../../.agents/skills/a"}}
OUTSIDE = {"../all/a/SKILL.md": skill("a"), LINK: {"symlink": "../../../all/a"}}


def delete_first_skill(world):
    project = world.project("claude")
    return world.save(deleting.delete(project, [Part(project.analysis.skill_rows[0], None)]))


@pytest.mark.parametrize("files", [SHARED, OUTSIDE])
@pytest.mark.parametrize(
    ("words", "place", "name"),
    [("--name b", ".claude/skills/b", "b"), ("--scope user", "~/.claude/skills/a", "a")],
)
def test_of_a_linked_skill_the_link_moves(world, files, words, place, name):
    before = world.write(files).tree()
    original = world.path(LINK).resolve()
    answer = world.json("rule", "set", "a", *words.split(), "--agent", "claude")
    assert answer["warnings"] == []
    assert (world.path(place).resolve(), world.path(LINK).is_symlink()) == (original, False)
    offered = world.json("context", "--agent", "claude")["startup"]
    assert [part["text"].strip() for part in offered] == [f"- {name}: Use it for MARK_told."]
    world.ok("undo")
    assert world.tree() == before


@pytest.mark.parametrize("agent", ["codex", "copilot"])
def test_another_agents_link_follows_the_folder(world, agent):
    before = world.write(SHARED | CODEX_DESCRIBES).tree()
    assert world.json("rule", "set", "a", "--name", "b", "--agent", agent)["warnings"] == []
    assert world.read(f"{LINK}/SKILL.md") == skill("b")
    world.ok("undo")
    assert world.tree() == before


@pytest.mark.parametrize("files", [SHARED, OUTSIDE])
def test_deleting_a_linked_skill_spares_the_original(world, files):
    before = world.write(files).tree()
    original = world.path(LINK).resolve()
    proposal = delete_first_skill(world)
    assert (proposal.warnings, proposal.notes[0][:18]) == ([], "Only the link goes")
    assert (original / "SKILL.md").read_text() == skill("a")
    assert world.sent("--agent", "claude") == []
    world.ok("undo")
    assert world.tree() == before


def test_deleting_through_a_link_out_of_the_project_says_so(world):
    world.write({"../all/a/SKILL.md": skill("a"), ".claude/skills": {"symlink": "../../all"}})
    assert "leads out of the project" in delete_first_skill(world).notes[0]


def test_a_skill_that_is_found_twice_has_one_name(world):
    world.write(SHARED).ok("rule", "set", "a", "--disable", "--agent", "copilot")
    assert world.sent("--agent", "copilot") == []


def test_a_copy_that_takes_a_skills_place_is_no_loss(world):
    copy = ".gemini/skills/a/SKILL.md"
    world.write(GEMINI_TRUST | {SHARED_SKILL: skill("a"), copy: skill("a")})
    project = world.project("codex")
    intent = deleting.delete(project, [Part(project.analysis.skill_rows[0], None)])
    assert world.save(intent).warnings == []


def share_at_random(world, rng):
    """Write one skill, and link other agents to it, to its folder, or to all the skills."""
    home = rng.choice([*SKILL_FOLDERS.values(), "../all/skills", "~/.agents/skills"])
    world.write(GEMINI_TRUST | {f"{home}/a/SKILL.md": skill("a"), f"{home}/a/b.md": "B"})
    for folder in SKILL_FOLDERS.values():
        below = rng.choice(["", "/a", "/a", "/a/SKILL.md"])
        if folder != home:
            target = os.path.relpath(world.path(home + below), world.path(folder + below).parent)
            world.write({folder + below: {"symlink": target}})


def is_offered_to(world, agent):
    return any(row.text for row in world.project(agent).analysis.skill_rows)


@pytest.mark.parametrize("seed", range(len(SEEDS) * 5))
def test_the_gate_warns_of_just_the_agents_that_lose_a_shared_skill(world, seed):
    rng = random.Random(seed)
    share_at_random(world, rng)
    before = world.tree()
    project = world.project(rng.choice(list(SKILL_FOLDERS)))
    row = project.analysis.skill_rows[0]
    others = [agent for agent in project.chosen_and_in_use if agent != project.agent_name]
    had_it = [agent for agent in others if is_offered_to(world, agent)]
    values = rng.choice([{"name": "b"}, {"scope": "user"}, None])
    try:
        if values:
            intent = editing.set_values(project, [row], values)
        else:
            intent = deleting.delete(project, [Part(row, None)])
    except Refused:
        assert world.tree() == before
        return

    warnings = "\n".join(world.save(intent).warnings)
    for agent in had_it:
        title = project.analysis_of(agent).info.title
        is_warned = f"{title} would no longer be offered" in warnings
        assert is_warned != is_offered_to(world, agent)
    world.ok("undo")
    assert world.tree() == before
