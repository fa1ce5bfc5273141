"""What agents make of the same files, and how copies have drifted."""

import os

from tests.driving import has
from tests.projects import write_shared_rules
from tests.samples import CLAUDE_MAIN, CLAUDE_RULE, MAIN, RULE, scoped


def differing(world, *paths):
    rows = world.json("compare", *paths)["rows"]
    assert [row["differs"] for row in rows] == sorted((r["differs"] for r in rows), reverse=True)
    return {os.path.basename(row["path"]): row["reason"] for row in rows if row["differs"]}


def test_compare_puts_differences_first_with_their_reason(world):
    write_shared_rules(world)
    reasons = differing(world)
    assert reasons.keys() == {"inline.md", "off.md", "not.md"}
    assert "inline list" in reasons["inline.md"]
    assert "does nothing in Claude Code" in reasons["off.md"]


def test_compare_with_a_path_compares_what_triggers(world):
    write_shared_rules(world)
    assert differing(world, "src/a.ts").keys() == {"inline.md", "off.md"}
    assert differing(world, "b.md").keys() == {"not.md", "off.md"}


def test_compare_pairs_copies_by_name_or_text(world):
    world.write({RULE: scoped("src/**", body="a"), CLAUDE_RULE: scoped("src/**", body="b")})
    world.write({".codebuddy/rules/x.md": "Same", ".claude/rules/y.md": "Same\n"})
    assert [row["drift"] for row in world.json("compare")["rows"]] == [["text", "matches"], []]


def test_drift_in_matches_has_an_example_though_no_project_file_shows_it(world):
    world.write({RULE: scoped("src/**", "docs/**"), CLAUDE_RULE: scoped("src/**", "docs/**")})
    has(
        world.ok("compare"), "Could differ for new files", "CodeBuddy: doesn't trigger for ", "/src"
    )


def test_a_pattern_that_differs_alone_is_no_drift_where_another_covers_it(world):
    both = scoped("src/**", "**/src/**")
    assert not world.write({RULE: both, CLAUDE_RULE: both}).json("compare")["rows"][0]["drift"]


def test_an_import_that_is_missing_gets_no_row(world):
    rows = world.write({MAIN: "@docs/gone.md", CLAUDE_MAIN: "a"}).json("compare")["rows"]
    assert sorted(os.path.basename(row["path"]) for row in rows) == [CLAUDE_MAIN, MAIN]


def test_a_file_that_only_one_agent_sees_needs_no_reason(world):
    lines = world.write({RULE: "a", CLAUDE_MAIN: "b"}).ok("compare").splitlines()
    assert [line.split()[0] for line in lines] == ["Only", RULE, CLAUDE_MAIN]


def test_the_groups_say_what_differs_and_other_text_is_quoted_first(world):
    def cursor_rule(body):
        return f"---\nglobs: web/**\n---\n{body}"

    def claude_rule(body):
        return f"---\npaths: web/**\n---\n{body}"

    world.write({"web/a.ts": "", "CLAUDE.md": "Text", ".codebuddy": {}})
    world.write({".claude/rules/a.md": claude_rule("A"), ".cursor/rules/a.mdc": cursor_rule("A")})
    world.write(
        {".claude/rules/b.md": claude_rule("Old"), ".cursor/rules/b.mdc": cursor_rule("New")}
    )
    said = world.ok("compare")
    parts = ["Drifted in text", "-Old", "+New", "Could differ for new files", "Only some read"]
    assert sorted(parts, key=said.index) == parts
    assert "They agree" not in said
