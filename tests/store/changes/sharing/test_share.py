"""A copy or a shared file gives each agent what was meant, and nothing else in silence."""

import pytest

from tests.driving import asynchronous, has, using
from tests.samples import CLAUDE_RULE, RULE, rule, scoped
from tests.systems import need_links

TRUST = {"~/.gemini/trustedFolders.json": '{"{ROOT}": "TRUST_FOLDER"}'}


def test_the_rules_that_can_be_copied_are_and_the_others_are_named(world):
    world.write({f".claude/rules/{name}.md": f"MARK_{name}\n" for name in "abcd"})
    world.ok("rule", "set", "b", "d", "--disable")
    answer = world.json("rule", "copy", *"abcd", "--to", "codebuddy", "--yes")
    assert world.sent("--agent", "codebuddy") == ["a", "c"]
    assert [warning.partition(": it doesn't load")[0] for warning in answer["warnings"]] == [
        ".claude/rules/b.md can't be copied",
        ".claude/rules/d.md can't be copied",
    ]


def test_a_rule_whose_copy_fails_half_way_leaves_nothing_behind(world):
    world.write({CLAUDE_RULE: scoped("src/**"), ".claude/rules/s.md": "MARK_s\n"})
    world.write({RULE: "\ufeff" + rule("description: old", body="Old\n")})
    answer = world.json("rule", "copy", CLAUDE_RULE, "s", "--to", "codebuddy", "--yes")
    assert answer["files"] == [str(world.path(".codebuddy/rules/s.md"))]
    assert "BOM" in answer["warnings"][0]


@pytest.mark.parametrize("files", [{}, {"infra/a.tf": ""}])
def test_a_copy_is_needed_where_the_original_does_not_trigger(world, files):
    world.write(files | {CLAUDE_RULE: scoped("infra/")})
    assert "No copy" not in world.ok("rule", "copy", "r", "--to", "copilot", "--yes")
    touch = world.json("context", "--agent", "copilot", "--touch", "infra/a.tf")["touches"][0]
    assert len(touch["injected"]) == 1


@pytest.mark.parametrize("agent", ["codex", "gemini", "atomcode", "kodacode"])
def test_an_always_rule_goes_into_a_main_file_once(world, agent):
    world.write(TRUST | {RULE: "MARK_r [d](../../d.md)\n", "CODEBUDDY.md": "a", "d.md": ""})
    for _ in range(2):
        world.ok("rule", "copy", "r", "--to", agent, "--agent", "codebuddy", "--yes")
    (part,) = world.json("context", "--agent", agent)["startup"]
    assert part["text"].strip() == "## r\n\nMARK_r [d](d.md)"


@asynchronous
async def test_the_app_offers_an_agent_without_rules_for_an_always_rule(world):
    async with using(world, {RULE: "MARK_r\n", ".codex": {}}) as user:
        assert "CodeBuddy → Codex" in await user("y")
        await user("enter enter")
    assert world.sent("--agent", "codex") == ["r"]


def test_what_the_copy_would_not_send_is_named(world):
    world.write({RULE: "Text\n\n@../../d.md\n", "d.md": "MARK_d\n"})
    answer = world.json("rule", "copy", "r", "--to", "copilot", "--yes")
    assert answer["warnings"] == ["Copilot wouldn't get “MARK_d” from d.md"]
    world.ok("undo")
    assert world.json("rule", "copy", "r", "--to", "claude", "--yes")["warnings"] == []


@pytest.mark.parametrize("agent", ["codebuddy", "claude", "copilot"])
def test_a_new_rules_text_may_start_with_a_ruler(world, agent):
    world.ok("rule", "new", "r", "--text=---\nMARK_a\n---\nMARK_b", "--agent", agent)
    assert world.sent("--agent", agent) == ["a", "b"]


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


def copy_to_codex(world, text, main):
    world.write({CLAUDE_RULE: text, "CLAUDE.md": "Own\n", "AGENTS.md": main})
    return world.json("rule", "copy", "r", "--to", "codex", "--yes")


def test_the_same_lines_in_another_order_are_no_copy(world):
    assert copy_to_codex(world, "# Do\nA\n# Don't\nB\n", "# Do\nB\n# Don't\nA\n")["written"]


@pytest.mark.parametrize(
    ("text", "main", "said"),
    [
        ("A[^1]\n\n[^1]: One\n", "B[^1]\n\n[^1]: Two\n", "would define [^1] in two ways"),
        ("Text\n", "Run:\n```sh\nmake\n", "part of the code block at AGENTS.md:2"),
    ],
)
def test_a_copy_that_its_new_file_would_misread_is_warned_of(world, text, main, said):
    (warning,) = copy_to_codex(world, text, main)["warnings"]
    assert said in warning


def test_a_closed_fence_and_a_like_definition_are_no_fault(world):
    main = "[g]\n\n[g]: https://example.com\n\n```sh\nmake\n```\n"
    assert copy_to_codex(world, "See [g]\n\n[g]: https://example.com\n", main)["warnings"] == []


def test_a_rule_that_is_imported_can_be_copied_and_a_refusal_names_the_import(world):
    world.write({CLAUDE_RULE: "MARK_r\n", "CLAUDE.md": f"@{CLAUDE_RULE}\n"})
    assert "the import in CLAUDE.md" in world.refused("rule", "set", "r", "--disable")
    assert world.json("rule", "copy", "r", "--to", "codebuddy", "--yes")["warnings"] == []
    assert world.sent("--agent", "codebuddy") == ["r"]


def test_a_copy_that_another_copys_import_repeats_is_warned_of(world):
    world.write({RULE: "Text @b.md\n", ".codebuddy/rules/b.md": "Twice\n"})
    (warning,) = world.json("rule", "copy", "r", "b", "--to", "claude", "--yes")["warnings"]
    assert "second copy of “Twice”" in warning


def test_a_line_that_an_import_cuts_in_pieces_is_meant_to_be_shared(world):
    files = {"CLAUDE.md": "Read @a.md first.\n", "a.md": "A\n", "GEMINI.md": "G\n"}
    world.write(files | TRUST | {"src/a.ts": ""}).git()  # From there, only an import reaches it.
    assert world.json("init", "--share", "--yes")["warnings"] == []
    assert world.read("GEMINI.md") == "G\n\n@AGENTS.md\n"
