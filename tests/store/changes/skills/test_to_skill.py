"""A rule or a section becomes a skill, and an agent that would lose its text is warned of."""

import random
import re

import pytest

from tests.fuzzing import SEEDS
from tests.layout import MARKER
from tests.samples import CLAUDE_RULE, CODEX_DESCRIBES, GEMINI_TRUST, MAIN, RULE, rule, scoped

LONG = "".join(f"- Step {number} of filing a ticket.\n" for number in range(30))
TITLES = {
    "codebuddy": "CodeBuddy",
    "claude": "Claude Code",
    "codex": "Codex",
    "copilot": "Copilot CLI",
}


def test_a_rule_becomes_a_skill_and_saves_its_tokens(world):
    before = world.write({RULE: rule("alwaysApply: true", "owner: us", body=LONG)}).tree()
    total = world.json("list")["tokens"]["total"]
    answer = world.json("rule", "set", "r", "--skill", "File a ticket")
    assert world.read(".codebuddy/skills/r/SKILL.md") == rule(
        "owner: us", "name: r", "description: File a ticket", body=LONG
    )
    assert not world.path(RULE).exists()
    assert answer["tokens"] == world.json("list")["tokens"]["total"] - total < -200
    assert answer["summary"] == [
        "CodeBuddy would be offered the skill r, "
        "and get 30 lines only when that is used, instead of at every start."
    ]
    assert answer["warnings"] == []
    world.ok("undo")
    assert world.tree() == before


def test_links_to_and_from_it_follow(world):
    world.write({RULE: "See [a](../../a.md).\n", "a.md": f"See [r]({RULE}).\n"})
    world.ok("rule", "set", "r", "--skill", "b", "--name", "c")
    assert "[a](../../../a.md)" in world.read(".codebuddy/skills/c/SKILL.md")
    assert world.read("a.md") == "See [r](.codebuddy/skills/c/SKILL.md).\n"


@pytest.mark.parametrize(("name", "folder"), [("Créer_Ticket", "creer-ticket"), ("API工单", "api")])
def test_the_skill_is_named_after_the_rule(world, name, folder):
    world.write({f".codebuddy/rules/{name}.md": "a"}).ok("rule", "set", name, "--skill", "b")
    assert f"name: {folder}\n" in world.read(f".codebuddy/skills/{folder}/SKILL.md")


def test_patterns_go_with_a_note(world):
    answer = world.write({RULE: scoped("*.ts")}).json("rule", "set", "r", "--skill", "b")
    assert "paths" not in world.read(".codebuddy/skills/r/SKILL.md")
    assert "Its patterns go" in answer["notes"][0]


def test_an_import_that_a_skill_would_not_follow_is_warned_of(world):
    world.write({CLAUDE_RULE: "@../../a.md\n", "a.md": "Imported words\n"})
    warning = world.json("rule", "set", "r", "--skill", "b")["warnings"][0]
    assert warning.startswith("Claude Code would lose “Imported words”")


def test_a_personal_section_stays_out_of_git(world):
    world.write({"CODEBUDDY.local.md": "# A\nMine\n", ".gitignore": "*.local.md\n"}).git()
    world.ok("rule", "split", "CODEBUDDY.local.md", "--section", "A", "--name", "a", "--skill", "b")
    assert world.read(".codebuddy/skills/a/.gitignore") == "/SKILL.md\n"


@pytest.mark.parametrize(
    ("files", "words", "message"),
    [
        ({MAIN: "a"}, f"set {MAIN} --skill b", "choose one of its sections"),
        ({RULE: rule("enabled: false")}, "set r --skill b", "turn it on first"),
        ({RULE: "a"}, "set r --skill b --always", "can't both be given"),
        ({RULE: "a", RULE + "c": "b"}, f"set {RULE} {RULE}c --skill b", "one rule at a time"),
        ({MAIN: "# A\nb"}, f"split {MAIN} --section A --name a", "either --paths"),
        (
            {MAIN: "# A\nb"},
            f"split {MAIN} --section A --name a --skill b --paths c",
            "either --paths",
        ),
        ({".codebuddy/rules/工单.md": "a"}, "set 工单 --skill b", "choose one with --name"),
        ({RULE: "a", ".codebuddy/skills/r/SKILL.md": "b"}, "set r --skill b", "already exists"),
        (
            {RULE: "a", ".codebuddy/settings.json": '{"permissions": {"deny": ["Skill"]}}'},
            "set r --skill b",
            "wouldn't be offered in CodeBuddy: `permissions.deny` has Skill",
        ),
    ],
)
def test_what_would_not_work_is_refused(world, files, words, message):
    assert message in world.write(files).refused("rule", *words.split())


def within_reach(world, agent):
    """The markers that an agent is sent at start-up, or finds in a skill that it is offered."""
    markers = set()
    for part in world.json("context", "--agent", agent)["startup"]:
        text = world.read(part["path"]) if part["kind"] == "skill" else part["text"]
        markers.update(MARKER.findall(text))
    return markers


@pytest.mark.parametrize("seed", range(len(SEEDS) * 3))
def test_just_the_agents_that_lose_the_text_are_warned_of(world, seed):
    rng = random.Random(seed)
    agents = rng.sample(list(TITLES), 3)
    text = "# Top\nMARK_top\n\n## Tickets\nMARK_a\n### Deeper\nMARK_b\n\n## End\nMARK_end\n"
    world.write(GEMINI_TRUST | CODEX_DESCRIBES | {".memtui.toml": f"agents = {agents}"})
    world.write({"AGENTS.md": text.replace("\n", rng.choice(["\n", "\r\n"])), ".agents/skills": {}})
    for folder in (".claude", ".codebuddy"):
        if rng.random() < 0.4:
            world.write({f"{folder}/skills": {"symlink": "../.agents/skills"}})
    before = {agent: within_reach(world, agent) for agent in agents}

    words = "rule split AGENTS.md --section Tickets --name t --skill File".split()
    warnings = world.json(*words, "--agent", agents[0])["warnings"]
    warned = set()
    for warning in warnings:
        warned.update(re.split(", | and ", warning.partition(" would lose")[0]))
    losing = {TITLES[agent] for agent in agents if before[agent] - within_reach(world, agent)}
    assert warned == losing
    assert TITLES[agents[0]] not in losing
