"""Private text stays private wherever it goes."""

import subprocess

import pytest

from tests.driving import has
from tests.samples import CLAUDE_RULE, RULE
from tests.store.changes.gate.api_section import SECTION, SPLIT
from tests.systems import posix_only

NEW_RULE = ".claude/rules/api.md"


def mode(world, name):
    return world.path(name).stat().st_mode & 0o777


@posix_only("modes")
def test_a_copy_of_a_private_rule_is_private(world):
    world.write({CLAUDE_RULE: "MARK_r\n"}).path(CLAUDE_RULE).chmod(0o600)
    world.ok("rule", "copy", "r", "--to", "codebuddy", "--yes")
    assert mode(world, RULE) == 0o600


@posix_only("modes")
def test_a_file_that_gets_private_text_is_closed_until_the_undo(world):
    world.write({CLAUDE_RULE: "MARK_r\n", "AGENTS.md": "a\n"}).path(CLAUDE_RULE).chmod(0o640)
    world.path("AGENTS.md").chmod(0o664)
    has(world.ok("rule", "copy", "r", "--to", "codex", "--yes"), "(mode 664 → 640)", "private")
    assert mode(world, "AGENTS.md") == 0o640
    world.ok("undo")
    assert mode(world, "AGENTS.md") == 0o664


def test_a_section_of_a_personal_file_stays_out_of_git(world):
    world.write({"CLAUDE.local.md": SECTION, "CLAUDE.md": SECTION, "src/a.ts": ""}).git()
    world.ok("rule", "split", "CLAUDE.local.md", *SPLIT)
    world.git("check-ignore", "-q", NEW_RULE)
    world.ok("undo")
    assert len(world.json("rule", "split", "CLAUDE.md", *SPLIT)["files"]) == 2


@pytest.mark.parametrize(
    ("old", "words", "new"),
    [
        (CLAUDE_RULE, ("rule", "set", "r", "--name", "a[1]"), ".claude/rules/a[1].md"),
        ("AGENTS.md", ("init", "--rename", "--agent", "codebuddy"), "CODEBUDDY.md"),
        ("CLAUDE.md", ("init", "--share", "--yes"), "AGENTS.md"),
    ],
)
def test_an_ignored_file_stays_out_of_git_under_its_new_name(world, old, words, new):
    world.write({old: "Mine\n", ".gitignore": f"{old}\n", f"lib/{new}": "Ours\n"}).git()
    world.ok(*words)
    offered = subprocess.check_output(
        ["git", "ls-files", "-o", "--exclude-standard"], cwd=world.path(".")
    )
    assert [name for name in offered.decode().split() if name.endswith(".md")] == [f"lib/{new}"]


def test_a_note_says_when_shared_text_goes_into_an_ignored_file(world):
    world.write({"CLAUDE.md": SECTION, ".gitignore": ".claude/\n", "src/a.ts": ""}).git()
    (note,) = world.json("rule", "split", "CLAUDE.md", *SPLIT)["notes"]
    has(note, NEW_RULE, "team won't get it")


def test_a_note_says_that_a_personal_files_section_is_ignored_too(world):
    world.write({"CLAUDE.local.md": SECTION, "src/a.ts": ""}).git()
    notes = world.json("rule", "split", "CLAUDE.local.md", *SPLIT)["notes"]
    assert "CLAUDE.local.md is personal, so git will ignore api.md too" in notes
