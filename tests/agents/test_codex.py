"""Codex's nested files and its memory."""

from tests.driving import has


def test_codex_lists_the_nested_files_that_it_never_reads(world):
    world.write({"AGENTS.md": "MARK_a", "web/AGENTS.md": "MARK_b", ".codex": {}})
    rows = world.json("list")["sources"]
    assert [row["reason"]["code"] for row in rows if row["state"] == "skipped"] == ["below-start"]
    has(world.ok("why", "web/a.ts"), "web/AGENTS.md", "only when Codex is started in its folder")
    assert (world.sent(), world.json("check")["findings"]) == (["a"], [])


def test_codexs_memory_switch_keeps_the_configs_comments(world):
    config = '# mine\nmodel = "x"\n'
    world.write({"~/.codex/config.toml": config}).ok("auto-memory", "on", "--agent", "codex")
    world.ok("remember", "MARK_a", "--agent", "codex")
    assert world.sent("--agent", "codex") == ["a"]
    assert world.read("~/.codex/config.toml").startswith(config)
