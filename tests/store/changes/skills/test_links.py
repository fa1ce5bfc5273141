"""Skills that agents and projects share by a link to their folder."""

import pytest

from memtui.store.changes import deleting
from memtui.store.queries.outline import Part
from tests.samples import CODEX_DESCRIBES, SHARED_SKILL, skill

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
