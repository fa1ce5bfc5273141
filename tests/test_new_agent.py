"""A new agent works in every command and tab with no change to shared code."""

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
    "CLAUDE.md": "x",
    ".memtui.toml": 'agents = ["sample", "claude"]',
}


@pytest.fixture
def sample(world):
    world.monkeypatch.setitem(AGENTS, "sample", sample_agent.INFO)
    return world.write(FILES)


def test_commands(sample):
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
