"""Each silent trap for skills is one finding that names its cause, and its fix works."""

import json
import random

import pytest
import yaml

from memtui.store.changes import fixes
from tests.checks.planting import findings
from tests.fuzzing import SEEDS
from tests.samples import (
    CLAUDE_SKILL,
    CODEX_DESCRIBES,
    COPILOT_SKILL,
    GEMINI_TRUST,
    SHARED_SKILL,
    SKILL,
    rule,
    skill,
    skills,
)

MANUAL = "disable-model-invocation: true"
GOOD = {SHARED_SKILL: skill("a")}
POLICY = ".agents/skills/a/agents/openai.yaml"
PLUGIN = "~/.claude/plugins/cache/kit"
WITH_PLUGIN = {
    "~/.claude/settings.json": '{"enabledPlugins": {"kit@shop": true}}',
    "~/.claude/plugins/installed_plugins.json": json.dumps(
        {"plugins": {"kit@shop": [{"installPath": "{ROOT}/home/.claude/plugins/cache/kit"}]}}
    ),
}


def codex_config(text):
    return GOOD | {"~/.codex/config.toml": CODEX_DESCRIBES["~/.codex/config.toml"] + text}


# The agent, the files, the one finding's code, words of its message, and whether its fix mends it.
TRAPS = [
    ("claude", {".claude/skills/a.md": skill("a")}, "skill-file-name", "a loose file", True),
    ("claude", {".claude/skills/a/README.md": skill("a")}, "skill-file-name", "this is README.md", True),
    ("claude", {".claude/skills/SKILL.md": skill("a")}, "skill-depth", "a folder of its own", False),
    ("claude", {".claude/skills/synced/SKILL.md": skill("a")}, "skill-folder", "called synced", False),
    ("claude", {".claude/skills/a": {"symlink": "gone"}}, "broken-link", "leads nowhere", False),
    ("claude", {CLAUDE_SKILL: skill("a", body="{PAD:1000000:x}")}, "too-long", "the most is 1,000,000", False),
    ("claude", {CLAUDE_SKILL: "\n" + skill("a", MANUAL)}, "frontmatter-misplaced", "may use the skill in spite", True),
    ("claude", {CLAUDE_SKILL: skill("a", description='"Fix" or "mend"')}, "frontmatter-invalid", "`description` needs quotes", True),
    ("claude", {CLAUDE_SKILL: "---\ndescription: a\nText\n"}, "frontmatter-unclosed", "no --- closes", True),
    ("claude", {CLAUDE_SKILL: skill("a").encode("utf-16")}, "encoding", "UTF-16", True),
    ("claude", {CLAUDE_SKILL: skill("a", description="One --- two")}, "description-ends-early", "--- ends", False),
    ("claude", {CLAUDE_SKILL: skill("a", "disable_model_invocation: true")}, "misspelt-key", "the key is `disable-model", True),
    ("claude", {CLAUDE_SKILL: rule("Description: a")}, "misspelt-key", "the key is `description`", True),
    ("claude", {CLAUDE_SKILL: skill("a", "paths: ./src/*.ts"), "src/a.ts": ""}, "dot-slash", "./", True),
    ("claude", {CLAUDE_SKILL: skill("a", "paths: gone/*.ts")}, "no-match", "gone/", False),
    ("claude", {"web/" + CLAUDE_SKILL: skill("a", "paths: a.ts")}, "ignored-key", "in a subfolder's", False),
    ("claude", {CLAUDE_SKILL: skill("a"), ".claude/settings.json": '{"skillOverrides": {"a": "no"}}'}, "settings-ignored", "must be one of", False),
    ("claude", {CLAUDE_SKILL: skill("a"), ".claude/settings.json": '{"skillOverrides": {"zz": "off"}}'}, "dead-skill-setting", "no skill is called that", False),
    ("claude", skills(".claude/skills", 20, 1500), "skill-budget", "gets only its name; the same goes for", False),
    ("codebuddy", {SKILL: "\ufeff" + skill("a", MANUAL)}, "frontmatter-bom", "may use the skill in spite", True),
    ("codebuddy", {SKILL: skill("a", "disable-model-invocation: no")}, "boolean-spelling", "never offered", True),
    ("codebuddy", {SKILL: skill("a", description="One\n  two")}, "description-ends-early", "only its first line", True),
    ("codebuddy", {SKILL: skill("a", description="\n  One\n  two")}, "description-ends-early", "only its first line", True),
    ("codebuddy", {SKILL: skill("a", "paths: a.ts")}, "ignored-key", "`paths` does nothing", False),
    ("codebuddy", {"../.git": {}} | skills("../.codebuddy/skills", 2, 9), "skill-folder", "only the start folder's", False),
    ("codebuddy", {SKILL: skill("b"), ".codebuddy/settings.json": '{"skillOverrides": {"a": "off"}}'}, "dead-skill-setting", "knows that skill as b", True),
    ("codebuddy", skills(".codebuddy/skills", 9, 300), "description-cut", "s003 and 5 more skills", False),
    ("codex", CODEX_DESCRIBES | {SHARED_SKILL: "\ufeff" + skill("a")}, "frontmatter-bom", "never offered", True),
    ("codex", CODEX_DESCRIBES | GOOD | {POLICY: "allow_implicit_invocation: false\n"}, "skill-not-hidden", "under `policy:`", False),
    ("codex", CODEX_DESCRIBES | GOOD | {POLICY: "policy:\n  allow_implicit_invocation: false\na: [\n"}, "skill-not-hidden", "isn't valid YAML", False),
    ("codex", codex_config("[[skills.config]]\npath = '{ROOT}/project/.agents/skills/a'\nenabled = false"), "dead-skill-setting", "not its folder", False),
    ("codex", codex_config("[[skills.config]]\npath = 'a'\nname = 'a'\nenabled = false"), "dead-skill-setting", "not both", False),
    ("codex", codex_config("[projects.'{PATH:project}']\ntrust_level = 'trusted'") | {".codex/config.toml": "[[skills.config]]\nname = 'a'\nenabled = false"}, "dead-skill-setting", "no project's", False),
    ("codex", codex_config("[[skills.config]]\nname = 'a'"), "agent-stops", "needs `enabled", False),
    ("gemini", skills(".gemini/skills", 3, 9), "untrusted", "haven't trusted", False),
    ("gemini", GEMINI_TRUST | {SHARED_SKILL: rule("description: a")}, "skill-invalid", "no `name`", False),
    ("gemini", GEMINI_TRUST | {SHARED_SKILL: skill("a", MANUAL)}, "skill-not-hidden", "`skills.disabled`", False),
    ("gemini", GEMINI_TRUST | {SHARED_SKILL: skill("x:y"), ".gemini/settings.json": '{"skills": {"disabled": ["x:y"]}}'}, "dead-skill-setting", "as x-y", True),
    ("copilot", {COPILOT_SKILL: skill("a", description="Use when: asked")}, "frontmatter-invalid", "the skill is dropped", True),
    ("copilot", {COPILOT_SKILL: skill("a", description="x" * 1025)}, "skill-invalid", "1,025 characters", False),
    ("copilot", {"~/" + CLAUDE_SKILL: skill("a")}, "skill-folder", "your home folder", False),
    ("copilot", {COPILOT_SKILL: skill("a"), ".github/skills/SKILL.md": skill("top")}, "skill-depth", "stands above it", False),
    ("copilot", GOOD | {COPILOT_SKILL: skill("a", body="b")}, "skill-shadowed", COPILOT_SKILL, False),
    ("copilot", GOOD | {".github/copilot/settings.json": '{"disabledSkills": ["a"]}'}, "dead-skill-setting", "Move it to ~/.copilot", False),
]  # fmt: skip


@pytest.mark.parametrize(
    ("agent", "files", "code", "words", "is_fixed"), TRAPS, ids=[f"{t[0]}-{t[2]}" for t in TRAPS]
)
def test_a_trap(world, agent, files, code, words, is_fixed):
    before = world.write(files).tree()
    (found,) = findings(world, "--agent", agent)
    assert (found["code"], bool(found["fix"])) == (code, is_fixed)
    assert words in found["message"]
    if is_fixed:
        project = world.project(agent).with_files()
        proposal = world.save(fixes.fix(project, project.findings([agent])[0]))
        assert (findings(world, "--agent", agent), proposal.warnings) == ([], [])
        world.ok("undo")
        assert world.tree() == before


def test_a_good_skill_that_every_agent_shares_gets_no_finding(world):
    link = {"symlink": "../.agents/skills"}
    world.write(GOOD | GEMINI_TRUST | CODEX_DESCRIBES | {".gemini": {}, ".codex": {}})
    world.write({".claude/skills": link, ".codebuddy/skills": link, ".github/skills": link})
    assert findings(world) == []


def test_one_fault_that_two_agents_meet_is_one_finding(world):
    world.write({CLAUDE_SKILL: skill("a", description='"A" or "B"'), ".github/skills": {}})
    assert [found["agents"] for found in findings(world)] == [["claude", "copilot"]]


def test_a_key_that_another_agent_in_use_needs_is_no_fault(world):
    world.write({CLAUDE_SKILL: skill("a", "paths: a.ts"), "a.ts": "", ".github/skills": {}})
    assert findings(world) == []


def test_a_skill_that_matches_no_file_is_not_called_a_rule(world):
    world.write({CLAUDE_SKILL: skill("a", "paths: gone/*.ts")})
    assert "remove them to offer it always" in findings(world)[0]["message"]


def test_a_plugins_skill_gets_a_verdict_but_no_advice(world):
    world.write(
        WITH_PLUGIN | {".claude": {}, f"{PLUGIN}/skills/a/SKILL.md": "No\u200b description"}
    )
    assert world.skills()["a"]["reason"]["code"] == "no-description"
    assert findings(world) == []


def test_plugins_that_overflow_the_budget_get_advice_that_can_be_followed(world):
    world.write(WITH_PLUGIN | {".claude": {}} | skills(f"{PLUGIN}/skills", 20, 1500))
    (found,) = findings(world)
    assert "Turn off the skills or plugins that you don't use" in found["message"]


def test_one_fix_mends_every_skill_with_that_fault(world):
    names = "abcd"
    world.write({f".github/skills/{n}/SKILL.md": skill(n, "argument-hint: [x]") for n in names})
    assert len(findings(world)) == 1
    world.ok("check", "--fix", "--yes")
    assert [row["state"] for row in world.skills().values()] == ["loaded"] * len(names)


@pytest.mark.parametrize("seed", SEEDS)
def test_quoting_keeps_the_words_as_another_parser_reads_them(world, seed):
    rng = random.Random(seed)
    words = ["it's", '"a"', "b\\d", "when:", "[x]", "{y}", "*z", "中文", "@me", "50%", "`c`", "&"]
    meant = {}
    for number in range(12):
        lines = [" ".join(rng.choices(words, k=4)) for _ in range(rng.randint(1, 3))]
        lines[0] = "Use when: " + lines[0]
        text = skill(f"s{number}", "license: MIT # ours", description="\n  ".join(lines))
        path = f".github/skills/s{number}/SKILL.md"
        world.write({path: text.replace("\n", rng.choice(["\n", "\r\n"])).encode()})
        meant[path] = {"name": f"s{number}", "description": " ".join(lines), "license": "MIT"}
    world.ok("check", "--fix", "--yes")
    for path, keys in meant.items():
        _, frontmatter, body = world.read(path).split("---")
        assert (yaml.safe_load(frontmatter), body.strip()) == (keys, "MARK_body")
        assert "# ours" in frontmatter
    assert findings(world) == []


@pytest.mark.parametrize("agent", [[], ["--agent", "cursor"]])
def test_the_worst_effect_of_a_fault_counts_whichever_agent_comes_first(world, agent):
    world.write({CLAUDE_SKILL: "Just text.\n", ".cursor": {}})
    (found,) = world.json("check", *agent)["findings"]
    assert (found["code"], found["severity"]) == ("skill-invalid", "error")
    if not agent:
        assert found["message"].startswith("In Cursor, never offered")
        assert "In Claude Code, it has no description" in found["message"]


def test_a_skill_too_deep_in_its_agents_own_folder_counts_though_another_finds_it(world):
    world.write({".claude/skills/ops/a/SKILL.md": skill("a"), ".cursor": {}})
    (found,) = world.json("check")["findings"]
    assert (found["code"], found["agents"]) == ("skill-depth", ["claude"])


def test_a_skill_that_links_lead_to_is_one_finding_with_a_fix_that_works(world):
    link = {"symlink": "../.claude/skills"}
    world.write({".claude/skills/a/skill.md": skill("a")})
    world.write({".cursor/skills": link, ".agents/skills": link})
    project = world.project().with_files()
    (finding,) = fixes.findings_to_offer(project, project.chosen_and_in_use)
    world.save(fixes.fix(project, finding))
    assert world.read(CLAUDE_SKILL) == skill("a")
