"""Links, imports, footnotes and symbolic links follow what moves, or a warning names them."""

import os

import pytest

from tests.driving import has
from tests.samples import CLAUDE_MAIN, CLAUDE_RULE, MAIN, RULE
from tests.systems import need_links

NEW = ".claude/rules/new.md"
SPLIT = ("rule", "split", CLAUDE_MAIN, "--name", "new", "--paths", "src/**", "--section")
FILES = {"src/a.ts": "", "docs/a.md": "MARK_a\n", "docs/p q.png": "p"}


def new_body(world):
    return world.read(NEW).partition('"src/**"\n---\n')[2]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[a](docs/a.md#top 'Title')", "[a](../../docs/a.md#top 'Title')"),
        ("[![p](docs/p%20q.png?raw=1)](docs/)", "[![p](../../docs/p%20q.png?raw=1)](../../docs/)"),
        ("![p](<docs/p q.png>)", "![p](<../../docs/p q.png>)"),
        ("<a href='docs/a.md'>a</a>", "<a href='../../docs/a.md'>a</a>"),
        ("| a |\n|---|\n| [a](docs/a.md) |", "| a |\n|---|\n| [a](../../docs/a.md) |"),
        ("_@docs/a.md_ and (@docs/a.md#top)", "_@../../docs/a.md_ and (@../../docs/a.md#top)"),
        ("[a](/docs/a.md) [b](gone.md) [c](https://x.org/docs/a.md) me@docs/a.md", ""),
        ("``a ` [a](docs/a.md)`` and `two\nlines [a](docs/a.md)`", ""),
        ("- item\n\n  ~~~\n  [a](docs/a.md)\n  ~~~\n\nText\n\n    [a](docs/a.md)", ""),
    ],
)
def test_a_sections_links_lead_where_they_did_and_code_stays(world, before, after):
    answer = world.write(FILES | {CLAUDE_MAIN: f"# P\n\n## A\n\n{before}\n"}).json(*SPLIT, "A")
    assert (new_body(world), answer["warnings"]) == (f"## A\n\n{after or before}\n", [])


def test_links_to_headings_follow_from_every_file(world):
    text = "# P\n[1](#keys) [2](#keys-1)\n\n## A\n### Keys\n[1](#keys) [2](#keys-1)\n\n## Keys\n"
    world.write(FILES | {CLAUDE_MAIN: text, "README.md": "[a](CLAUDE.md#a) [p](CLAUDE.md#p)"})
    assert world.json(*SPLIT, "A")["warnings"] == []
    assert world.read(CLAUDE_MAIN) == f"# P\n[1]({NEW}#keys) [2](#keys)\n\n## Keys\n"
    assert new_body(world) == "## A\n### Keys\n[1](#keys) [2](../../CLAUDE.md#keys)\n\n"
    assert world.read("README.md") == f"[a]({NEW}#a) [p](CLAUDE.md#p)"


def test_a_footnote_goes_wherever_it_is_used(world):
    both = "[^both]: Two\n    lines, and [a][doc]\n"
    text = "# P[^both]\n\n## A\nx[^own] y[^both]\n\n"
    text += f"## Z\n\n[^own]: Mine\n\n{both}\n[doc]: docs/a.md\n"
    world.write(FILES | {CLAUDE_MAIN: text}).ok(*SPLIT, "A")
    assert world.read(CLAUDE_MAIN) == f"# P[^both]\n\n## Z\n\n\n{both}\n[doc]: docs/a.md\n"
    assert new_body(world) == (
        f"## A\nx[^own] y[^both]\n\n[^own]: Mine\n{both}\n[doc]: ../../docs/a.md\n"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Text\n## A\na\n\n## Z\n", "Text\n\n## Z\n"),
        ("Text\n## A\na\n## Z\n", "Text\n## Z\n"),
        ("Text\n## A\n```\na\n```\nZ\n---\n", "Text\n\nZ\n---\n"),
        ("See [it].\n## A\n\n[it]: x.md\n\n## Z\n", "See [it].\n\n[it]: x.md\n\n## Z\n"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_what_stays_keeps_its_structure(world, before, after, end):
    world.write(FILES | {CLAUDE_MAIN: before.replace("\n", end)}).ok(*SPLIT, "A")
    assert world.read(CLAUDE_MAIN) == after.replace("\n", end)


def test_a_section_is_found_in_a_long_file_and_a_longer_one_is_refused_by_its_size(world):
    world.write(FILES | {CLAUDE_MAIN: "# P\n{LINES:12000}\n## A\n[a](docs/a.md)\n"}).ok(*SPLIT, "A")
    assert new_body(world) == "## A\n[a](../../docs/a.md)\n"
    world.write({CLAUDE_MAIN: "## B\n{PAD:1000000:x}"})
    assert "up to 1,000,000" in world.refused(*SPLIT, "B")


def test_an_import_that_a_rule_cannot_have_is_named(world):
    world.write(FILES | {"AGENTS.md": "# P\n\n## A\nText\n@docs/a.md\n"})
    words = ("rule", "split", "AGENTS.md", *SPLIT[3:], "A", "--agent", "copilot")
    loss, cause = world.json(*words)["warnings"]
    assert loss == "Copilot CLI would lose “MARK_a” from docs/a.md at every start"
    assert "follows no @path in a rule" in cause


def test_a_rename_is_followed_from_any_markdown_file_and_any_link(world):
    need_links()
    world.write(
        {
            CLAUDE_RULE: "MARK_r\n",
            ".claude/rules/s.md": f"[near](r.md) [top]({CLAUDE_RULE})",
            "docs/guide.md": f"[r]: ../{CLAUDE_RULE}\n",
            "docs/link.md": {"symlink": f"../{CLAUDE_RULE}"},
        }
    )
    assert world.json("rule", "set", "r", "--name", "a b")["warnings"] == []
    assert world.read(".claude/rules/s.md") == "[near](a%20b.md) [top](.claude/rules/a%20b.md)"
    assert world.read("docs/guide.md") == "[r]: ../.claude/rules/a%20b.md\n"
    assert world.read("docs/link.md") == "MARK_r\n"


def test_what_cannot_follow_is_named(world):
    world.write(
        {CLAUDE_RULE: "a", CLAUDE_MAIN: f"Read `{CLAUDE_RULE}`.", "x.md": f"\n[r]({CLAUDE_RULE})"}
    )
    os.link(world.path("x.md"), world.path("x.txt"))
    first, second = world.json("rule", "set", "r", "--name", "s")["warnings"]
    has(first, "x.md can't follow", "hard links")
    assert second == f"{CLAUDE_RULE} would be gone, but is still named by CLAUDE.md:1 and x.md:2"


def test_references_that_are_kept_on_purpose_are_named(world):
    world.write({CLAUDE_RULE: "a", CLAUDE_MAIN: f"[r]({CLAUDE_RULE})"})
    (warning,) = world.json("rule", "set", "r", "--name", "s", "--keep-references")["warnings"]
    assert "still named by CLAUDE.md:1" in warning


def test_a_definition_stays_apart_from_the_footnote_above_it(world):
    text = "## S\n\nA[^n], [b][g].\n\n## Z\n\n[^n]: Note\n\n[g]: docs/a.md\n"
    assert world.write({**FILES, CLAUDE_MAIN: text}).json(*SPLIT, "S")["warnings"] == []
    assert new_body(world).endswith("[^n]: Note\n\n[g]: ../../docs/a.md\n")
    assert "[g]" not in world.read(CLAUDE_MAIN)


def test_definitions_that_only_the_rest_needs_stay_out_of_the_rule(world):
    defined = "[^n]: See [g].\n\n[g]: docs/a.md\n"
    world.write({**FILES, CLAUDE_MAIN: f"A[^n]\n\n## S\n\nText\n\n{defined}"})
    assert world.json(*SPLIT, "S")["warnings"] == []
    assert (world.read(CLAUDE_MAIN), new_body(world)) == (
        f"A[^n]\n\n{defined}",
        "## S\n\nText\n\n\n",
    )


def test_a_link_with_escaped_brackets_follows(world):
    world.write({**FILES, "a(1.md": "a", CLAUDE_MAIN: "## S\n\n[a](a\\(1.md)\n"}).ok(*SPLIT, "S")
    assert "[a](../../a%281.md)" in new_body(world)


def test_the_projects_files_dont_follow_a_rule_out_of_the_project(world):
    link = f"[r]({CLAUDE_RULE})\n"
    world.write({CLAUDE_RULE: "Text\n", "README.md": link})
    (warning,) = world.json("rule", "set", CLAUDE_RULE, "--scope", "user")["warnings"]
    assert ("still named by README.md:1" in warning, world.read("README.md")) == (True, link)


def test_a_command_that_reads_a_renamed_rule_is_named(world):
    world.write({CLAUDE_RULE: "Text\n", ".claude/commands/c.md": f"Follow @{CLAUDE_RULE}\n"})
    (warning,) = world.json("rule", "set", CLAUDE_RULE, "--name", "new")["warnings"]
    assert "still named by .claude/commands/c.md:1" in warning


def test_an_import_follows_to_a_name_with_a_space(world):
    world.write({CLAUDE_RULE: "Text\n", CLAUDE_MAIN: f"@{CLAUDE_RULE}\n"})
    assert world.json("rule", "set", CLAUDE_RULE, "--name", "a b")["warnings"] == []
    assert world.read(CLAUDE_MAIN) == "@.claude/rules/a\\ b.md\n"


def test_an_import_that_a_move_strands_is_warned_of(world):
    world.write({"~/.claude/rules/r.md": "Mine\n@~/notes.md\n", "~/notes.md": "Noted\n"})
    (warning,) = world.json("rule", "set", "r", "--scope", "project", "--agent", "claude")[
        "warnings"
    ]
    assert "would lose “Noted” from ~/notes.md" in warning


def test_a_rename_updates_what_names_the_file(world):
    expect = f'[[expect]]\nrule = "{RULE}"  # ours\npath = "a"\ntriggers = true\n'
    world.write(
        {
            MAIN: f"@{RULE} and [it](./{RULE}#top)",
            RULE: "[main](../../CODEBUDDY.md)",
            ".memtui.toml": expect,
        }
    )
    world.ok("rule", "set", "r", "--name", "sub/s")
    new = ".codebuddy/rules/sub/s.md"
    assert world.read(MAIN) == f"@{new} and [it](./{new}#top)"
    assert (world.read(new), world.read(".memtui.toml")) == (
        "[main](../../../CODEBUDDY.md)",
        expect.replace(RULE, new),
    )
    world.ok("rule", "set", "s", "--name", "t", "--keep-references")
    assert new in world.read(MAIN)


def test_a_rename_keeps_a_link_to_the_file(world):
    need_links()
    world.write({RULE: "MARK_r", CLAUDE_RULE: {"symlink": f"../../{RULE}"}})
    world.ok("rule", "set", RULE, "--name", "s")
    assert world.sent("--agent", "claude") == ["r"]


def test_a_definition_that_the_section_does_not_use_stays_behind(world):
    rest = "## Z\n\nSee [g].\n\n[g]: docs/a.md\n"
    world.write(FILES | {CLAUDE_MAIN: f"## S\n\nText\n\n{rest}"}).ok(*SPLIT, "S")
    assert new_body(world) == "## S\n\nText\n\n"
    assert world.read(CLAUDE_MAIN) == rest


def test_a_heading_that_inline_code_names_follows_its_section(world):
    mention = "See `CLAUDE.md#api`, not `CLAUDE.md#top`.\n\n```\n`CLAUDE.md#api`\n```\n"
    world.write(FILES | {CLAUDE_MAIN: "# Top\n\nText\n\n## API\n\nMore\n", CLAUDE_RULE: mention})
    world.ok(*SPLIT, "API", "--yes")
    assert world.read(CLAUDE_RULE) == mention.replace("CLAUDE.md#api", f"{NEW}#api", 1)
