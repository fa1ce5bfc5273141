"""Making, editing, moving and switching skills, and what the gate says of that."""

import json
import random

import pytest
import yaml

from memtui.model import Refused, Target
from memtui.store.changes import deleting, editing
from memtui.store.changes.prepare import prepare
from memtui.store.queries.outline import Part
from tests.fuzzing import SEEDS
from tests.layout import expand, load_cases, write_files
from tests.samples import (
    AWS_KEY,
    CLAUDE_SKILL,
    CODEX_DESCRIBES,
    GEMINI_TRUST,
    SHARED_SKILL,
    SKILL,
    skill,
    skills,
)
from tests.systems import WINDOWS

AGENTS = ("codebuddy", "claude", "codex", "gemini", "copilot")
WRITTEN = [case for agent in AGENTS for case in load_cases(agent) if "commands" in case]


def edited(world, path, agent="", **values):
    return editing.edit(world.project(agent), Target("file", world.path(path)), values)


@pytest.mark.skipif(WINDOWS, reason="Codex's settings have paths as Linux writes them")
@pytest.mark.parametrize("case", WRITTEN, ids=lambda case: case["agent"])
def test_memtui_still_writes_what_the_real_agent_was_seen_to_offer(world, case):
    write_files(world.root, case["before"])
    for name, value in case.get("env", {}).items():
        world.monkeypatch.setenv(name, value)
    for words in case["commands"]:
        world.ok(*words, "--agent", case["agent"])
    for name, text in case["files"].items():
        assert (world.root / name).read_bytes().decode() == expand(text, world.root, case["agent"])
    heard = {"MARK_tickets_end", "MARK_quotes_end", "MARK_back"}
    assert heard <= set(case["expect"]["startup"])
    assert "MARK_off" not in case["expect"]["startup"]


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("seed", SEEDS[:2])
def test_any_description_reaches_the_model_whole(world, agent, seed):
    rng = random.Random(seed)
    world.write(GEMINI_TRUST | CODEX_DESCRIBES)
    words = ["it's", '"a"', "b\\d", "when:", "#1", "[x]", "---", "*z", "中文", "no", "12", "|"]
    for number in range(6):
        description = " ".join(rng.choices(words, k=rng.randint(1, 5)))
        answer = world.json("rule", "new", f"s{number}", f"--skill={description}", "--agent", agent)
        row = world.skills("--agent", agent)[f"s{number}"]
        assert (row["description"], row["state"], answer["warnings"]) == (description, "loaded", [])
        frontmatter = world.read(row["path"]).split("\n---\n")[0]
        assert yaml.safe_load(frontmatter)["description"] == description


@pytest.mark.parametrize("agent", AGENTS)
def test_off_and_on_again_and_undo(world, agent):
    world.write(GEMINI_TRUST | CODEX_DESCRIBES)
    world.ok("rule", "new", "a", "--skill", "MARK_a", "--agent", agent)
    before = world.tree()
    answer = world.json("rule", "set", "a", "--disable", "--agent", agent)
    assert (world.sent("--agent", agent), answer["warnings"]) == ([], [])
    assert answer["summary"][0].endswith("would no longer be offered the skill a.")
    assert world.skills("--agent", agent)["a"]["reason"]["code"] == "turned-off"
    world.ok("undo")
    assert world.tree() == before
    world.ok("rule", "set", "a", "--disable", "--agent", agent)
    world.ok("rule", "set", "a", "--enable", "--agent", agent)
    assert world.sent("--agent", agent) == ["a"]


def test_turning_on_clears_every_file_that_hides_it(world):
    off = '{"skillOverrides": {"a": "off", "b": "off"}}'
    files = ("~/.claude/settings.json", ".claude/settings.local.json")
    world.write({CLAUDE_SKILL: skill("a")} | dict.fromkeys(files, off))
    world.ok("rule", "set", "a", "--enable")
    assert [json.loads(world.read(f)) for f in files] == [{"skillOverrides": {"b": "off"}}] * 2


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({".claude/settings.local.json": '{"skillOverrides": {"a": "on"}}'}, "and wins"),
        ({".claude/settings.json": "{,"}, "mend that first"),
    ],
)
def test_a_switch_that_would_do_nothing_is_refused(world, files, words):
    world.write({CLAUDE_SKILL: skill("a")} | files)
    assert words in world.refused("rule", "set", "a", "--disable")


def test_an_edit_changes_only_its_own_line(world):
    text = skill("a", "# A comment", "allowed-tools: [Read]", body="One\n\nTwo").replace(
        "\n", "\r\n"
    )
    world.write({SKILL: text})
    proposal = world.save(edited(world, SKILL, description="New words"))
    assert world.read(SKILL) == text.replace("Use it for MARK_told.", "New words")
    assert proposal.summary == ["CodeBuddy would get another description of the skill a."]


def test_a_rename_takes_the_whole_folder_and_can_be_undone(world):
    files = {SKILL: skill("a", body="[See](docs/b.md)\n"), ".codebuddy/skills/a/docs/b.md": "B"}
    before = world.write(files | {"CODEBUDDY.md": f"[a]({SKILL})\n"}).tree()
    assert world.json("rule", "set", "a", "--name", "c")["warnings"] == []
    assert world.read(".codebuddy/skills/c/docs/b.md") == "B"
    assert world.read(".codebuddy/skills/c/SKILL.md") == skill("c", body="[See](docs/b.md)\n")
    assert "skills/c/SKILL.md" in world.read("CODEBUDDY.md")
    world.ok("undo")
    assert world.tree() == before


@pytest.mark.parametrize(
    ("name", "description", "words"),
    [
        ("a", "b", "already exists"),
        ("../b", "b", "ASCII letters"),
        ("b", " ", "needs a description"),
    ],
)
def test_a_new_skill_that_could_not_work_is_refused(world, name, description, words):
    world.write({SKILL: skill("a")})
    assert words in world.refused("rule", "new", name, "--skill", description)


def test_an_agent_with_no_known_skills_is_refused(world):
    with pytest.raises(Refused, match="knows no skills of KodaCode"):
        editing.edit(world.project("kodacode"), Target("skill"), {"name": "a"})


def test_the_gate_warns_of_an_agent_that_would_drop_the_skill(world):
    world.write({CLAUDE_SKILL: skill("a"), ".github/skills": {}})
    (warning,) = prepare(edited(world, CLAUDE_SKILL, description="x" * 1025)).warnings
    assert warning.startswith(
        "Copilot CLI would no longer be offered the skill a: its description has"
    )


def test_the_gate_warns_of_a_cut_and_of_others_that_lose_their_room(world):
    world.write(skills(".codebuddy/skills", 36, 200))
    cut = world.json("rule", "set", "s000", "--skill", "x" * 201, "--dry-run")["warnings"]
    assert cut == [
        "CodeBuddy wouldn't get all of the skill s000: the description is cut at 200 characters"
    ]
    for name in "ab":
        warnings = world.json("rule", "new", name, "--skill", "x" * 200)["warnings"]
        if warnings:
            break
    assert len(warnings) == 1
    assert "skills: the list of skills would take" in warnings[0]


def test_the_gate_warns_of_a_new_secret(world):
    world.write({SKILL: skill("a")})
    (warning,) = prepare(edited(world, SKILL, body=AWS_KEY)).warnings
    assert "an AWS access key, on line 5" in warning


def test_the_gate_says_when_the_model_gets_only_a_name(world):
    world.write({SHARED_SKILL: skill("a")})
    proposal = prepare(edited(world, SHARED_SKILL, "codex", description="b"))
    assert "gets only the name of a" in proposal.notes[0]


@pytest.mark.parametrize(
    ("files", "words", "message"),
    [
        ({}, "a --disable --name b", "move it while it is on"),
        ({}, "a --on-mention", "the model decides by its description"),
        ({".claude/commands/c.md": "C"}, "c --name d", "move it by hand"),
        ({}, "a --paths x --agent copilot", "reads no patterns in a"),
        ({}, "a --always --agent copilot", "none to set or clear"),
        ({SHARED_SKILL: skill("a")}, "a --disable --agent gemini", "trusted"),
    ],
)
def test_what_a_skill_can_not_take_is_refused_with_the_cause(world, files, words, message):
    world.write({CLAUDE_SKILL: skill("a")} | files)
    assert message in world.refused("rule", "set", *words.split())


def test_always_takes_a_skills_patterns_away(world):
    world.write({CLAUDE_SKILL: skill("a", "paths: a.ts")}).ok("rule", "set", "a", "--always")
    assert world.read(CLAUDE_SKILL) == skill("a")


def test_a_skill_is_renamed_within_its_own_skills_folder(world):
    world.write({".agents/skills/中文/SKILL.md": skill("中文")})
    world.ok("rule", "set", "中文", "--name", "a", "--agent", "copilot")
    assert world.read(SHARED_SKILL) == skill("a")


def test_a_skill_gets_the_name_that_its_agent_needs(world):
    world.write(GEMINI_TRUST | {SHARED_SKILL: "Steps\n"})
    world.ok("rule", "set", "a", "--skill", "MARK_a", "--agent", "gemini")
    assert world.sent("--agent", "gemini") == ["a"]


def test_a_rename_that_turns_it_on_for_another_agent_is_warned_of(world):
    off = {".claude/settings.json": '{"skillOverrides": {"a": "off"}}', ".github/skills": {}}
    world.write({CLAUDE_SKILL: skill("a")} | off)
    (warning,) = world.json("rule", "set", "a", "--name", "b", "--agent", "copilot")["warnings"]
    assert warning.startswith("Claude Code would be offered the skill b again")


def test_a_command_that_a_new_skill_hides_is_called_one(world):
    world.write({".claude/commands/a.md": "A"})
    (summary,) = world.json("rule", "new", "a", "--skill", "b", "--agent", "claude")["summary"]
    assert summary.endswith("be offered the skill a, and no longer be offered the command a.")


def test_a_deletion_names_what_stays_in_the_folder(world):
    world.write({SKILL: skill("a"), ".codebuddy/skills/a/b.md": "B"})
    project = world.project()
    proposal = world.save(deleting.delete(project, [Part(project.analysis.skill_rows[0], None)]))
    assert proposal.notes == [".codebuddy/skills/a/ keeps b.md"]
    assert (world.sent(), world.read(".codebuddy/skills/a/b.md")) == ([], "B")


def test_compress_gives_no_skill_to_a_command(world):
    before = world.write({SKILL: skill("a", body="A long text.\n")}).tree()
    world.run("compress", "--with", "echo b", "--yes")
    assert world.tree() == before
