"""Transcripts that the real agents wrote are read as they happened."""

from pathlib import Path

import pytest

from tests.layout import MARKER, lay_out, load_cases
from tests.store.transcripts.talks import needs_linux_paths

CASES = {case["name"]: case for case in load_cases("transcripts")}
pytestmark = needs_linux_paths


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
