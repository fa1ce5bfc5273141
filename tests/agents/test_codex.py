"""Codex's nested files, its settings and its memory."""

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


def test_a_missing_codex_home_is_named_as_the_cause(world):
    world.monkeypatch.setenv("CODEX_HOME", str(world.path("~/gone")))
    said = world.write({"AGENTS.md": "a"}).run("check", "--agent", "codex").out
    has(said, "The agent won't start: CODEX_HOME names no folder")


def test_a_key_below_a_projects_header_is_to_be_moved(world):
    config = '[projects."/a"]\nproject_doc_max_bytes = 100\n'
    said = world.write({"~/.codex/config.toml": config}).run("check", "--agent", "codex").out
    has(said, "where it does nothing. Move it to the top of the file")
