"""Past one of memtui's limits there is a clear verdict, and everything else still works."""

import json
import os
import subprocess
import sys

import pytest

from tests.commands import MEMTUI
from tests.samples import CLAUDE_RULE, ENTRIES, RULE, rule, scoped
from tests.systems import WINDOWS


def capped(*command):
    def cap():
        import resource

        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    return subprocess.run(
        [*MEMTUI, *command],
        capture_output=True,
        text=True,
        preexec_fn=None if WINDOWS else cap,
        input="",
    )


@pytest.mark.parametrize(
    ("agent", "name", "code"),
    [
        ("codebuddy", RULE, "too-long"),
        ("claude", CLAUDE_RULE, "too-long"),
        ("atomcode", ENTRIES, "too-big-to-read"),
        ("kodacode", "AGENTS.md", "too-big-to-read"),
    ],
)
def test_a_file_of_4_gib_under_a_memory_cap(world, agent, name, code):
    os.truncate(world.write({name: "- text\n"}).path(name), 2**32)
    found = json.loads(capped("check", "--json", "--agent", agent).stdout)["findings"]
    assert code in [row["code"] for row in found]


@pytest.mark.parametrize(
    "pattern",
    [
        "{a,b}" * 40,
        "{" * 3000 + "a,b" + "}" * 3000,
        "{1..999999999}",
        "+(*).x",
        "!(a)" * 30,
        "a" * 5000,
    ],
    ids=["pairs", "nested", "range", "backtracking", "groups", "long"],
)
def test_a_costly_pattern_has_no_verdict_and_spares_the_others(world, pattern):
    name = "a_perfectly_ordinary_component_name_of_some_length.x.ts"
    world.write(
        {
            RULE: scoped(pattern),
            RULE + "c": scoped(pattern, "*.ts"),
            name + ".x.y": "",
            name + "a.x.x": "",
        }
    )
    verdicts = world.json("why", name)["touches"][0]["verdicts"]
    assert {v["path"][-4:]: v["triggered"] for v in verdicts} == {"r.md": None, ".mdc": True}
    assert world.run("check").code == 1


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        (RULE, rule("a: {PAD:70000:x}"), "too-big-to-read"),
        (RULE, scoped(*map(str, range(501))), "pattern-too-costly"),
        (RULE, rule("a " * 30_000 + ":", "globs: *.ts"), "misspelt-key"),
        (CLAUDE_RULE, rule("a: " + "[" * 30_000), "too-big-to-read"),
        (CLAUDE_RULE, "{PAD:100001:x} @a.md", "too-big-to-read"),
        (ENTRIES, "{LINES:50000}", "before-tail"),
        (".codebuddy/settings.json", "[" * 200_000, "settings-ignored"),
    ],
    ids=lambda value: value[:16],
)
def test_past_a_limit_the_finding_says_so(world, name, text, code):
    assert code in [row["code"] for row in world.write({name: text}).json("check")["findings"]]
