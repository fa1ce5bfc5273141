import json
import os
from pathlib import Path

import pytest

from tests.driving import asynchronous, has, using
from tests.layout import MARKER, lay_out, load_cases
from tests.samples import RULE, scoped
from tests.systems import WINDOWS

CASES = {case["name"]: case for case in load_cases("transcripts")}
pytestmark = pytest.mark.skipif(WINDOWS, reason="the recordings have paths from Linux")
TALK = "MEM/../talk.jsonl"
KEY = "AKIA" + "Q7R2MZ4W9T1BXK5D"


def marks(parts):
    return [
        m for part in parts for m in MARKER.findall(part if isinstance(part, str) else part["text"])
    ]


def outline(case, talk):
    def triggered(steps):
        return sorted(m for step in steps for m in marks(step["injected"]) if "_on_" in m)

    touches = [step for step in talk["steps"] if step["tool"] in ("Read", "Write", "Edit")]
    return (
        case["agent"] == "claude" and marks(talk["startup"]),
        [
            (s["tool"], Path(s["path"]).name, case.get("unordered") or triggered([s]))
            for s in touches
        ],
        triggered(talk["steps"]),
        [step["tool"] for step in talk["steps"]].count("Compact"),
        [outline(case, step["subagent"]) for step in talk["steps"] if step.get("subagent")],
    )


def recorded(world, name, *words):
    case = CASES[name]
    cwd = lay_out(case, world.root)[0]
    return world.json(
        "transcripts", *(words or [case["id"]]), "-C", str(cwd), "--agent", case["agent"]
    )


@pytest.mark.parametrize("name", CASES)
def test_case(world, name):
    answer = recorded(world, name)
    assert outline(CASES[name], answer) == outline(CASES[name], CASES[name]["expect"])
    assert (answer["notes"], "differs" in [rule["fate"] for rule in answer["rules"]]) == ([], False)


@pytest.mark.parametrize(
    ("name", "rule", "fate"),
    [
        ("codebuddy-compact-auto", "api.md", "lost"),
        ("claude-compact-auto", "api.md", "sent"),
        ("codebuddy-search-and-shell", "api.md", "wrong-tool"),
        ("claude-read-once", "tests.md", "no-match"),
    ],
)
def test_what_became_of_a_rule(world, name, rule, fate):
    assert {Path(r["path"]).name: r["fate"] for r in recorded(world, name)["rules"]}[rule] == fate


@pytest.mark.parametrize("agent", ["claude", "codebuddy"])
def test_a_forks_copied_records_count_once(world, agent):
    answer = recorded(world, f"{agent}-fork", "--rules")
    counts = {Path(rule["path"]).name: rule["count"] for rule in answer["rules"]}
    assert (answer["conversations"], counts["api.md"], counts["tests.md"]) == (2, 1, 1)


def talk(*paths, prompt="Hello", time=4e12):
    records = [{"type": "message", "role": "user", "content": [{"text": prompt}]}]
    for path in paths:
        arguments = json.dumps({"file_path": path})
        records.append(
            {"type": "function_call", "callId": path, "name": "Read", "arguments": arguments}
        )
    return "".join(json.dumps(record | {"timestamp": time}) + "\n" for record in records)


def written(world, text):
    path = Path(os.path.normpath(world.path(TALK)))
    return world.write({RULE: scoped("src/*.ts"), str(path): text})


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (talk("src/a.ts"), "memtui predicts it for src/a.ts (step 1), but the record has none"),
        (talk("src/a.ts", time=1e12), "changed afterwards"),
        (talk("a.md", "src/a.tsx"), "src/a.tsx (step 2) came nearest, but the extension differs"),
    ],
)
def test_a_rule_that_was_not_sent(world, text, said):
    assert said in written(world, text).ok("transcripts", "talk")


def test_damage_hides_nothing_and_is_counted(world):
    text = (
        talk("a")
        + '{"type": "new"}\n[1]\n{"type": "function_call"}\n'
        + talk("b")
        + '{"type": "mess'
    )
    answer = written(world, text).json("transcripts", "ta")
    assert [step["tool"] for step in answer["steps"]] == ["Read", "Prompt", "Read"]
    has(answer["notes"][0], "1 unknown record", "3 damaged lines")


def test_a_prompt_is_masked_and_inert_and_nothing_is_stored(world):
    before = written(world, talk(prompt=f"Use {KEY} \x1b[2J")).tree(state=True)
    for words in ([], ["talk"], ["--json"], ["talk", "--json"]):
        assert not {KEY, "\x1b[2J"} & {*world.ok("transcripts", *words).split()}
    assert world.tree(state=True) == before


def test_an_older_claude_transcript_is_replayed_and_labelled(world):
    read = {"type": "tool_use", "id": "1", "name": "Read", "input": {"file_path": "src/a.ts"}}
    record = json.dumps({"type": "assistant", "message": {"content": [read]}})
    world.write(
        {
            ".claude/rules/r.md": scoped("src/**"),
            "~/.claude/projects/{ID:project}/old.jsonl": record,
        }
    )
    answer = world.json("transcripts", "old")
    assert (answer["steps_inferred"], len(answer["steps"][0]["injected"])) == (True, 1)
    said = world.ok("transcripts", "--rules")
    assert ("never" in said, "1 conversation with no record" in said) == (False, True)


def test_a_broken_pattern_is_named_as_the_cause(world):
    written(world, talk("a.md")).write({RULE: scoped("./src/*.ts")})
    assert [rule["fate"] for rule in world.json("transcripts", "talk")["rules"]] == ["broken"]


def test_other_agents_and_live_verdicts(world):
    assert "can't read" in world.refused("transcripts", "--agent", "codex")
    world.write({".claude/rules/r.md": scoped("src/**")})
    assert world.json("why", "src/a.ts", "--tool", "head")["touches"][0]["injected"]
    assert "until a compaction" in world.ok("why", "src/a.ts", "src/b.ts")


@asynchronous
async def test_the_tab_follows_a_running_conversation(world):
    async with using(written(world, talk("a.md")), {}) as user:
        await user.sees("0/1")
        await user("5")
        await user.sees("No touched file matched 1 rule")
        written(world, talk("a.md", "src/a.tsx"))
        await user.sees("src/a.tsx (step 2) came")
        has(await user("l G l G"), "Read src/a.tsx", "the extension differs")


@asynchronous
async def test_a_near_miss_is_fixed_where_it_is_shown(world):
    async with using(written(world, talk("src/api/a.ts"))) as user:
        has(await user("5 l j"), "near miss", "Change it to src/**/*.ts")
        await user("f enter")
    assert "src/**/*.ts" in world.read(RULE)


def test_rules_with_one_fate_stand_together(world):
    written(world, talk("a.md")).write({".codebuddy/rules/s.md": scoped("src/*.ts")})
    assert "r, s\n  No touched file matched" in world.ok("transcripts", "talk")
