"""Every agent reads one shared AGENTS.md."""

import json

import pytest

from tests.driving import has
from tests.samples import CLAUDE_MAIN, COPILOT_RULE, GEMINI_TRUST, MAIN, RULE
from tests.systems import need_links


def test_sharing_keeps_the_text_for_a_start_in_any_subfolder(world):
    need_links()
    world.write({"CLAUDE.md": "MARK_a\n", "AGENTS.md": "MARK_a\n", "src/a.ts": ""})
    assert world.json("init", "--share", "--yes")["warnings"] == []
    world.write({"AGENTS.md": "MARK_b\n"})
    assert world.sent("-C", "src", "--agent", "claude") == ["b"]


def test_sharing_warns_of_lines_that_two_files_have(world):
    world.write({"CLAUDE.md": "Both\nMine\n", "AGENTS.md": "Both\nOne\nTwo\nThree\n"})
    assert world.json("init", "--share", "--yes")["warnings"] == [
        "Claude Code would get a second copy of “Both” from AGENTS.md at every start"
    ]


def test_a_links_target_is_shared_by_another_link(world):
    need_links()
    world.write({"README.md": "MARK_a\n", "CLAUDE.md": {"symlink": "README.md"}, ".codex": {}})
    has(world.ok("init", "--share", "--yes"), "a link to README.md")
    assert not world.path("README.md").is_symlink()
    assert world.sent("--agent", "claude") == world.sent("--agent", "codex") == ["a"]


def test_a_line_that_an_import_cuts_in_pieces_is_meant_to_be_shared(world):
    files = {"CLAUDE.md": "Read @a.md first.\n", "a.md": "A\n", "GEMINI.md": "G\n"}
    world.write(
        files | GEMINI_TRUST | {"src/a.ts": ""}
    ).git()  # From there, only an import reaches it.
    assert world.json("init", "--share", "--yes")["warnings"] == []
    assert world.read("GEMINI.md") == "G\n\n@AGENTS.md\n"


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "MARK_a\n", "CLAUDE.md": "Own\n", "CODEBUDDY.md": "Own\n"},
        {"AGENTS.md": "MARK_a\n", "CLAUDE.md": "@AGENTS.md\n\nOwn\n"},
        {"AGENTS.md": "MARK_a\n", "CLAUDE.md": "MARK_a\n", "GEMINI.md": "MARK_a\n"},
        {"CODEBUDDY.md": "MARK_a\n"},
    ],
)
def test_every_agent_reads_one_agents_md_once(world, files):
    need_links()
    agents = ["codebuddy", "claude", "codex", "gemini", "copilot"]
    world.write(files | GEMINI_TRUST | {".memtui.toml": f"agents = {json.dumps(agents)}"}).ok(
        "init", "--share", "--yes"
    )
    world.path("AGENTS.md").write_text("MARK_b\n")
    assert [world.sent("--agent", agent) for agent in agents] == [["b"]] * 5


def test_sharing_never_writes_through_a_link(world):
    need_links()
    link = {"symlink": "../home/guide.md"}
    world.write({"AGENTS.md": "MARK_a\n", "~/guide.md": "MARK_a\n", "CLAUDE.md": link})
    world.ok("init", "--share", "--agent", "claude", "--yes")
    assert (world.read("~/guide.md"), world.sent("--agent", "claude")) == ("MARK_a\n", ["a"])


def test_sharing_spares_other_imports_and_examples(world):
    own = "@../AGENTS.md\n\n```\n@AGENTS.md\n```\n"
    world.write({"../AGENTS.md": "Top\n", "AGENTS.md": "MARK_a\n", "CLAUDE.md": own})
    world.ok("init", "--share", "--agent", "claude", "--yes")
    assert world.read("CLAUDE.md").startswith(own)


def test_sharing_starts_from_any_agents_main_file_and_keeps_what_names_it(world):
    need_links()
    world.write({"CLAUDE.md": "MARK_a\n", ".cursorrules": {"symlink": "CLAUDE.md"}})
    world.write({RULE: "[main](../../CLAUDE.md)", COPILOT_RULE: "b"})
    world.write({".ruleset": {"symlink": "CLAUDE.md"}})
    assert world.json("init", "--share", "--yes")["warnings"] == []
    assert (world.read(".ruleset"), world.read(RULE)) == ("MARK_a\n", "[main](../../AGENTS.md)")
    assert world.sent("--agent", "cursor") == ["a"]


def test_a_change_names_a_file_that_only_now_loads(world):
    world.write({"CLAUDE.md": "a\n", ".claude/AGENTS.md": "b\n"})
    assert "would now get “b” from .claude/AGENTS.md" in world.ok("init", "--share", "--dry-run")


def test_sharing_keeps_a_sentence_that_holds_the_import(world):
    own = "Obey @AGENTS.md above all.\n"
    world.write({"AGENTS.md": "MARK_a\n", CLAUDE_MAIN: own, "src/a.ts": ""}).git()
    world.ok("init", "--share", "--agent", "claude", "--yes")
    assert world.read(CLAUDE_MAIN) == own
    assert world.sent("--agent", "claude", "-C", "src") == ["a"]


def test_sharing_says_how_each_agent_reads_the_file(world):
    need_links()
    world.write({"AGENTS.md": "MARK_a\n", CLAUDE_MAIN: "MARK_a\n", ".codex": {}})
    assert world.json("init", "--share", "--yes")["notes"] == [
        "Claude Code reads AGENTS.md once: CLAUDE.md imports it",
        "Codex reads AGENTS.md once",
    ]


def test_a_spare_link_is_removed_and_an_agent_left_without_a_file_is_named(world):
    world.write({MAIN: "MARK_a\n", ".cursorrules": {"symlink": MAIN}})
    said = world.ok("init", "--share", "--yes")
    assert "second copy" not in said
    assert "CodeBuddy would have no file of its own here" in said
    assert world.sent("--agent", "cursor") == world.sent("--agent", "codebuddy") == ["a"]
