"""What the app shows so that a user can decide: costs, use, problems, counts and losses."""

import contextlib
import json
import random
import re
from pathlib import Path

import pytest

from memtui.analysis import Conversation
from memtui.report import costs
from memtui.report.rows import total_tokens
from memtui.store import programs
from memtui.store.project import Meter
from memtui.store.queries.coverage import Coverage
from memtui.tui.app import Memtui
from tests.driving import asynchronous, has, using
from tests.samples import CLAUDE_RULE, RULE, rule, scoped
from tests.systems import posix_only

MAIN = "CODEBUDDY.md"
NEAR_MISS = {RULE: scoped("src/*.ts"), "src/a.ts": "", "src/b.tsx": ""}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("agent", ["codebuddy", "claude"])
def test_the_costliest_files_are_those_whose_read_sends_the_most(world, agent, seed):
    rng = random.Random(seed)
    folders = ["a/", "a/b/", "c/", ""]
    files = {f"{folder}f.{end}": "" for folder in folders for end in ("ts", "py", "md")}
    for number in range(12):
        pattern = rng.choice(folders) + rng.choice(["**", "**/*.ts", "*.py", "**/*.{md,py}"])
        body = "word " * rng.randint(1, 400)
        files[f".{agent}/rules/r{number}.md"] = scoped(pattern, body=body)
    files[f"a/{agent.upper()}.md"] = "nested " * rng.randint(1, 400)
    analysis = world.write(files).project(agent).with_files().analysis

    paths = analysis.files.paths
    sent = []
    for path in paths:
        conversation = Conversation(analysis, [analysis.touch(world.cwd / path)])
        sent.append(total_tokens(conversation.turns[0].injected))
    costliest = Coverage(analysis, analysis.files).costliest
    highest = sorted(set(sent) - {0}, reverse=True)
    assert [each.tokens for each in costliest] == highest[: max(1, len(costliest))]
    for each in costliest:
        assert (sent[each.place], sent.count(each.tokens)) == (each.tokens, each.files)


@asynchronous
async def test_the_app_and_why_count_alike(world):
    files = NEAR_MISS | {"web/" + MAIN: "a", "src/" + MAIN: "b", "docs/x/" + MAIN: "c"}
    files |= {".codebuddy/rules/s.md": scoped("docs/**")}
    counts = r"1 triggers \(\+\d+\) · 2 do not"
    said = re.search(counts, world.write(files).ok("why", "src/b.tsx"))
    async with using(world) as user:
        assert said[0] in await user("p =src/b.tsx enter")


@asynchronous
@pytest.mark.parametrize("keys", ["p =src/b.tsx enter", "p =src enter j j"], ids=["rules", "files"])
async def test_f_takes_the_suggestion_that_is_shown(world, keys):
    async with using(world, NEAR_MISS) as user:
        has(await user(keys), "Change it to src/*.{ts,tsx}", "1\xa0→\xa02\xa0files")
        has(await user("f"), "It would also match", "+ src/b.tsx")
        await user("enter")
    assert world.read(RULE) == scoped("src/*.{ts,tsx}")


@asynchronous
async def test_problems_has_what_check_has_for_every_agent(world):
    world.write({RULE: rule("globs: src/**"), ".claude/rules/s.md": scoped("gone/**")})
    async with using(world, {"src/a.ts": ""}) as user:
        has(await user("3"), "CodeBuddy", "Claude Code", "gone/**")
        shown = [found.code for group in user.main.view.rows.groups for found in group.items]
    assert shown == [row["code"] for row in world.json("check")["findings"]]
    assert len(set(shown)) > 1


@asynchronous
async def test_a_fix_that_helps_one_of_two_agents_is_made_and_says_so(world):
    agents = 'agents = ["codebuddy", "codebuddy-ide"]'
    async with using(world, {MAIN: "a\n", "AGENTS.md": "b", ".memtui.toml": agents}) as user:
        assert "This doesn't help CodeBuddy IDE" in await user("3 f")
        await user("enter")
    assert "@AGENTS.md" in world.read(MAIN)


@asynchronous
async def test_another_agent_gets_a_line_only_where_it_differs(world):
    files = {"AGENTS.md": "Shared", ".codebuddy": {}, ".codex": {}}
    async with using(world, files, "codebuddy") as user:
        assert "Codex" not in await user()
        world.write({"AGENTS.override.md": "Mine"})
        await user.sees("Codex")


@asynchronous
async def test_a_form_opens_with_its_patterns_in_view(world):
    async with using(world, NEAR_MISS, size=(80, 24)) as user:
        assert re.search(r"Patterns +src/\*\.ts +1 file", await user("e"))


@asynchronous
async def test_patterns_and_their_counts_line_up_in_a_small_terminal(world):
    long = "src" + "/folder" * 12 + "/*.ts"
    patterns = {"src/*.ts": "1 file", long: "0 files", "src/**": "2 files"}
    async with using(world, NEAR_MISS | {RULE: scoped(*patterns)}, size=(80, 24)) as user:
        lines = (await user("e home")).split("\n")
    for pattern, count in patterns.items():
        (line,) = (line for line in lines if line[15:].startswith(pattern[:20]))
        assert line.rstrip(" │").endswith(count)


@pytest.mark.parametrize(
    ("editor", "arguments"),
    [
        ("/usr/bin/vim", ["+7", "a.md"]),
        ("code.cmd", ["--goto", "a.md:7"]),
        ("hx", ["a.md:7"]),
        ("my-editor", ["a.md"]),
    ],
)
def test_only_a_known_editor_is_given_a_line(editor, arguments):
    assert programs.file_arguments([editor], Path("a.md"), 7) == arguments
    assert programs.file_arguments([editor], Path("a.md"), 0) == ["a.md"]


@posix_only("shell scripts")
@asynchronous
async def test_the_editor_opens_at_the_line_of_a_problem(world):
    editor = world.root / "vim"
    editor.write_text('#!/bin/sh\necho "$1" >> "$2"\n')
    editor.chmod(0o755)
    world.monkeypatch.setenv("VISUAL", str(editor))
    world.monkeypatch.setattr(Memtui, "suspend", lambda app: contextlib.nullcontext())
    async with using(world, {MAIN: "a\n\n@gone.md\n"}) as user:
        await user("3 E enter")
    assert world.read(MAIN).endswith("\n+3\n")


@asynchronous
@pytest.mark.parametrize(
    ("keys", "settings"), [("enter", "settings.local.json"), ("j enter", "settings.json")]
)
async def test_a_switch_that_can_be_personal_asks_whose_it_is(world, keys, settings):
    world.git()
    world.write({".gitignore": "settings.local.json\n", CLAUDE_RULE: "MARK_r"})
    async with using(world) as user:
        has(await user("space"), "For you alone", "For the team")
        assert f"is off in .claude/{settings}, and z undoes that" in await user(keys)
        assert json.loads(world.read(f".claude/{settings}"))["claudeMdExcludes"]
        assert not user.main.snapshot.analysis.at_start
        assert "“”" not in await user("z")
        await user("escape")
        assert "is on" in await user("space")
    assert world.sent() == ["r"]


@asynchronous
async def test_undo_says_what_would_be_lost(world):
    async with using(world) as user:
        await user("n =r tab tab tab tab =Be_kind ctrl+s enter")
        has(await user("z"), "This deletes .codebuddy/rules/r.md, and with it “Be kind”")
        await user("escape")
    world.write({RULE: world.read(RULE) + "Be brief\n"})
    has(world.refused("undo"), "nothing was undone", "what was written since: “Be brief”")


@pytest.mark.parametrize(
    ("start", "is_own_budget", "is_red"),
    [(900, True, False), (2000, False, False), (2000, True, True)],
)
def test_the_meter_is_red_only_past_a_budget_that_the_user_set(start, is_own_budget, is_red):
    line = costs.meter_line(Meter(start, 0, 0, 1000, is_own_budget), (), 120, False)
    assert any(role == "bad" for _, role in line) == is_red
