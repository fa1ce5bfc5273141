"""Each skill's entry is word for word what the real agent was seen to send, and is counted."""

import json
import tempfile
from pathlib import Path

import pytest

from tests.layout import expand, lay_out, load_cases
from tests.samples import CLAUDE_SKILL, MAIN, SHARED_SKILL, SKILL, skill, skills
from tests.systems import WINDOWS

AGENTS = ("codebuddy", "claude", "codex", "gemini", "copilot")
WITH_ENTRIES = [case for agent in AGENTS for case in load_cases(agent) if "entries" in case]
WITH_NAMES = [case for agent in AGENTS for case in load_cases(agent) if "names_only" in case]
BUILT_IN = ("imagegen", "openai-docs", "skill-", "customize-cloud-agent", "github-pr-media")


def place(world, case, root=None):
    """Lay a case out, and return the words that start its agent there, and the paths to touch."""
    cwd, env, touched = lay_out(case, root or world.root)
    for name, value in env.items():
        world.monkeypatch.setenv(name, value)
    return ["-C", str(cwd), "--agent", case["agent"]], touched


@pytest.mark.skipif(WINDOWS, reason="the entries have paths as Linux writes them")
@pytest.mark.parametrize("case", WITH_ENTRIES, ids=lambda case: case["name"])
def test_the_entries_are_as_recorded(world, case):
    words, touched = place(world, case)
    answer = world.json("context", *words, *[word for p in touched for word in ("--touch", p)])
    parts = answer["startup"] + [part for touch in answer["touches"] for part in touch["injected"]]
    entries = [part["text"] for part in parts if part["kind"] == "skill"]
    recorded = [expand(entry, world.root, case["agent"]) for entry in case["entries"]]
    arrange = sorted if case.get("unordered") else list
    assert arrange(entries) == arrange(recorded)


@pytest.mark.parametrize("case", WITH_NAMES, ids=lambda case: case["name"])
def test_the_skills_with_only_a_name_are_as_recorded(world, case):
    # Codex counts its folders' paths, so the root must be as short as it was in the recording.
    with tempfile.TemporaryDirectory() as root:
        rows = world.json("list", *place(world, case, Path(root).resolve())[0])["sources"]
    bare = [r for r in rows if r["tokens"] and r["reason"]["code"] in ("name-only", "skill-budget")]
    assert [row["name"] for row in bare] == [
        name for name in case["names_only"] if not name.startswith(BUILT_IN)
    ]


def test_the_meter_counts_entries_but_no_body_and_no_built_in_skill(world):
    world.write({MAIN: "Text", SKILL: skill("a", body="word " * 500)})
    answer = world.json("context")
    entry, main = answer["startup"]
    assert entry["text"] == "- a: Use it for MARK_told."
    assert answer["tokens"]["skills"] == entry["tokens"]
    assert answer["tokens"]["start"] == entry["tokens"] + main["tokens"]
    assert 450 < world.skills()["a"]["body_tokens"] < 550
    assert f"start {main['tokens']} · skills {entry['tokens']}" in world.ok("list")


def test_built_in_skills_count_against_the_budget(world):
    world.write({CLAUDE_SKILL: skill("a", description="b")})
    budget = world.json("list")["limits"][-1]
    assert (budget["used"], budget["cap"]) == (6450 + len("\n- a: b"), 30_000)


def test_an_agent_with_no_skills_has_no_budget_and_no_row(world):
    answer = world.write({MAIN: "Text"}).json("list")
    assert not [limit for limit in answer["limits"] if "skill" in limit["label"]]
    assert world.skills() == {}


def test_a_skill_for_another_agent_says_who_reads_it(world):
    world.write({MAIN: "a", SHARED_SKILL: skill("a")})
    row = world.skills()["a"]
    assert row["state"] == "skipped"
    assert "is for Codex, Gemini CLI, Copilot CLI and Cursor" in row["reason"]["message"]
    world.write({SKILL: skill("a")})  # Now the agent has its own copy, and the other goes unsaid.
    assert [r["state"] for r in world.json("list")["sources"] if r["kind"] == "skill"] == ["loaded"]


def test_a_subfolders_skill_is_listed_with_what_it_waits_for(world):
    world.write({MAIN: "a", "web/" + SKILL: skill("a"), "web/" + CLAUDE_SKILL: skill("a")})
    assert world.skills()["a"]["reason"]["code"] == "below-start"
    assert world.skills("--agent", "claude")["a"]["state"] == "waiting"


def test_a_skill_with_paths_gets_the_causes_and_the_suggestion_of_a_rule(world):
    world.write({CLAUDE_SKILL: skill("a", "paths: src/**/*.ts"), "src/a.tsx": "", "src/b.ts": ""})
    (miss,) = world.json("why", "src/a.tsx", "--rule", "a")["touches"][0]["verdicts"]
    assert (miss["reason"]["code"], miss["suggestion"]) == ("extension", "src/**/*.{ts,tsx}")
    (hit,) = world.json("why", "src/b.ts", "--rule", "a")["touches"][0]["verdicts"]
    assert hit["triggered"]


def test_search_and_compare_have_skills(world):
    world.write({CLAUDE_SKILL: skill("a", description="Use when: asked"), ".github/skills": {}})
    assert world.json("search", "MARK_body")["results"][0]["path"].endswith("SKILL.md")
    (row,) = world.json("compare")["rows"]
    assert '"loaded"' in json.dumps(row)
    assert "needs quotes" in json.dumps(row)


def test_why_counts_skills_and_lists_none_that_no_path_concerns(world):
    world.write(skills(".codebuddy/skills", 3, 10) | {SHARED_SKILL: skill("a"), MAIN: "a"})
    printed = world.ok("why", "a.ts")
    assert "1 file and 3 skills" in printed
    assert ".agents" not in printed
