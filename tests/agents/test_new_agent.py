"""A new agent works in every command and tab with no change to shared code."""

from pathlib import Path

import pytest

from memtui.agents.registry import AGENTS
from memtui.tui.views.tabs import KEYS, VIEWS
from tests import sample_agent
from tests.driving import asynchronous, has, using
from tests.samples import rule

FILES = {
    "SAMPLE.md": "MARK_main",
    "src/SAMPLE.md": "MARK_nested",
    ".sample/web.md": rule("applyTo: web", body="MARK_web"),
    ".sample/old.md": rule("globs: src", body="MARK_old"),
    "src/a.ts": "",
    "web/a": "",
    "CLAUDE.md": "x",
    ".memtui.toml": 'agents = ["sample", "claude"]',
}


@pytest.fixture
def sample(world):
    world.monkeypatch.setitem(AGENTS, "sample", sample_agent.INFO)
    return world.write(FILES)


def test_commands(sample):
    sample.monkeypatch.setattr(sample_agent.Format, "dialect", None)  # Folders need none.
    assert sample.sent() == ["main", "old"]
    assert sample.rows()["SAMPLE.md"]["scope"] == "nested"
    has(sample.ok("why", "src/a.ts"), "read_file src/a.ts: 1 triggers")
    has(sample.ok("why", "src/a.ts", "--rule", "web"), "only for files under web/")
    has(sample.ok("why", "src/a.ts", "--tool", "grep"), "grep triggers nothing")
    for words in ("list", "context --touch web/a", "compare web/a", "search MARK", "history"):
        assert sample.ok(*words.split())
    for words in ("match *", "remember a", "forget a", "reindex", "init", "auto-memory"):
        assert "Sample" in sample.refused(*words.split())
    sample.ok("check", "--fix", "--yes")
    assert sample.read(".sample/old.md") == rule("applyTo: src", body="MARK_old")
    sample.ok("rule", "new", "lib", "--paths", "lib", "--text", "Text")
    assert sample.read(".sample/lib.md") == rule("applyTo: lib", body="Text\n")
    sample.ok("rule", "set", "lib", "--always")
    sample.ok("compress", "--yes")
    assert sample.rows()["lib.md"]["state"] == "loaded"
    sample.ok("undo")
    assert sample.rows()["lib.md"]["state"] == "waiting"


@asynchronous
async def test_tabs_and_forms(sample):
    async with using(sample) as user:
        has(await user("p =src/a.ts escape"), "✓ Triggered", "MARK_nested", "Matches 2")
        has(await user(":tool j enter g"), "for grep", "grep triggers nothing")
        for view in VIEWS[:-1]:
            has(await user(KEYS[view] + " j"), f"─ {view.LIST_TITLE} ")
        has(await user("1 x n =lib tab tab tab =lib tab =Text"), "● On match")
        await user("ctrl+s enter")
    assert sample.read(".sample/lib.md") == rule("applyTo: lib", body="Text\n")


ALL_TRIGGERS = {
    ".sample/old.md": rule("applyTo: '**/*'", body="MARK_any"),
    ".sample/types.md": rule("applyTo: '**/*.ts'", body="MARK_types"),
    ".sample/review.md": rule("manual: true", body="MARK_review"),
    "src/@review": "",
    "@scope/b.ts": "",
}


def triggered(world, path):
    verdicts = world.json("why", path)["touches"][0]["verdicts"]
    return sorted(Path(row["path"]).stem for row in verdicts if row["triggered"])


def test_sources_with_no_identity_are_each_sent_once(sample):
    sample.write(ALL_TRIGGERS)
    assert triggered(sample, "src/a.ts") == ["SAMPLE", "old", "types"]
    has(sample.ok("why", "src/a.ts", "src/b.ts", "--rule", "types"), "already sent for src/a.ts")
    rules_of_src = sample.json("coverage", "src")["folders"][0]["rules"]
    assert sorted(Path(path).stem for path in rules_of_src) == ["SAMPLE", "old", "types"]


def test_a_mention_and_a_path_each_trigger_only_their_own_rules(sample):
    sample.write(ALL_TRIGGERS)
    assert triggered(sample, "@review") == ["review"]
    assert triggered(sample, "src/@review") == ["SAMPLE", "old"]
    assert triggered(sample, "@scope/b.ts") == ["old", "types"]
    assert sample.ok("why", "@review").startswith("Mention @review: 1 triggers")
    assert sample.ok("why", "@review", "--tool", "grep").startswith("Mention @review: 1 triggers")
    has(sample.ok("why", "gone.ts"), "(no such file)")
    assert "review" not in sample.ok("why", "src/a.ts")


@asynchronous
async def test_one_rule_on_mention_leaves_paths_and_patterns_as_they_were(sample):
    async with using(sample.write(ALL_TRIGGERS)) as user:
        screen = await user("")
        order = ["On match", " types ", "On request, or on @name", " review "]
        assert sorted(order, key=screen.index) == order
        has(await user("p =src/a enter"), "src/a.ts", "3 trigger", "On request, or on @name")
        has(await user("x p =@rev enter"), "@review", "1 triggers", "MARK_review", "On match")
        has(await user("x p =@scope/b enter"), "@scope/b.ts", "2 trigger")
