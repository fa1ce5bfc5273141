"""What the gate does for any change: it refuses a loss, keeps privacy, and says what is sent."""

import subprocess

import pytest

from memtui.model import Refused
from memtui.store.changes.intent import Intent
from memtui.store.changes.prepare import prepare
from tests.driving import asynchronous, has, using
from tests.samples import CLAUDE_RULE, RULE, rule, scoped
from tests.systems import need_links, posix_only

SECTION = "# P\nMARK_top\n\n## API\nMARK_api\n"
SPLIT = ("--section", "API", "--name", "api", "--paths", "src/**")
NEW_RULE = ".claude/rules/api.md"


def careless(world, edits):
    """A change that declares nothing, as a new kind of change might be written."""
    intent = Intent(world.project())
    for name, text in edits.items():
        if text is None:
            intent.batch.delete(world.path(name))
        else:
            intent.batch.write(world.path(name), text)
    return intent.finish("Test")


def mode(world, name):
    return world.path(name).stat().st_mode & 0o777


@pytest.mark.parametrize(
    ("name", "before", "after", "lost"),
    [
        ("CLAUDE.md", "Keep this\nAnd this\n", "Keep this\n", "And this"),
        ("CLAUDE.md", "Twice\n\nTwice\n", "Twice\n", "Twice"),
        ("CLAUDE.md", "Use tabs here\n", "Use tabs\n", "Use tabs here"),
        ("CLAUDE.md", "All of it\n", None, "All of it"),
        (".gemini/settings.json", '{"a": 1 // Why\n}', '{"a": 2}', "// Why"),
    ],
)
def test_text_that_is_lost_by_mistake_is_refused(world, name, before, after, lost):
    with pytest.raises(Refused, match=f"would lose “{lost}”"):
        prepare(careless(world.write({name: before}), {name: after}))


def test_text_may_move_and_take_a_bullet(world):
    world.write({"CLAUDE.md": "One\nTwo\n"})
    proposal = prepare(careless(world, {"CLAUDE.md": "One\n", CLAUDE_RULE: "- Two\n"}))
    assert (proposal.summary, proposal.warnings) == (
        ["Claude Code would get the same lines as now."],
        [],
    )


def test_a_warning_names_the_agent_and_the_file_and_quotes_the_line(world):
    world.write({"AGENTS.md": "One\nTwo\n", ".codex": {}, ".claude": {}})
    proposal = prepare(careless(world, {"AGENTS.md": "One\n", CLAUDE_RULE: "Two\n"}))
    assert proposal.warnings == ["Codex would lose “Two” from AGENTS.md at every start"]


def test_a_loss_from_a_subfolder_is_named_with_its_cause(world):
    world.write({"CODEBUDDY.md": SECTION, "docs/a.md": "", "src/a.ts": "", "top.ts": ""})
    (warning,) = world.json("rule", "split", "CODEBUDDY.md", *SPLIT)["warnings"]
    has(warning, "CodeBuddy, if started in a subfolder such as src/", "“MARK_api”", "a parent's")


def test_another_agent_that_reads_a_new_pattern_otherwise_is_warned_of(world):
    world.write({CLAUDE_RULE: scoped("src/*"), ".github/instructions": {}})
    world.write({"src/a.ts": "", "src/b.ts": "", "top.py": ""})
    quiet = world.json("rule", "set", "r", "--paths", "src/*.ts", "*.py", "--dry-run")
    assert quiet["warnings"] == []
    (warning,) = world.json("rule", "set", "r", "--paths", "src/*.ts", "!src/b.ts")["warnings"]
    assert warning.startswith("Copilot would now get “MARK_r” from .claude/rules/r.md for ")


def test_a_memory_past_the_cut_is_warned_of(world):
    (warning,) = world.write({"MEM/MEMORY.md": "{LINES:201}"}).json("remember", "Late")["warnings"]
    has(warning, "CodeBuddy wouldn't get “[Late]", "cut after line 200")


def test_an_expectation_that_would_fail_is_warned_of(world):
    expect = f'[[expect]]\nrule = "{RULE}"\npath = "src/a.ts"\n'
    world.write({RULE: scoped("src/**"), ".memtui.toml": expect, "src/a.ts": "", "lib/a.ts": ""})
    (warning,) = world.json("rule", "set", "r", "--paths", "lib/**")["warnings"]
    assert "should trigger for src/a.ts" in warning


def test_the_summary_counts_the_new_rules_files_though_another_has_its_heading(world):
    heading = SECTION[SECTION.index("## ") :].partition("\n")[0]
    world.write({"CLAUDE.md": SECTION, "src/a.ts": "", "src/b.ts": ""})
    world.write({"lib/CLAUDE.md": f"{heading}\n", "lib/c.ts": ""})
    (said,) = world.json("rule", "split", "CLAUDE.md", *SPLIT)["summary"]
    assert "only for 2 files" in said


def test_the_summary_stands_above_the_diff(world):
    world.write({"CLAUDE.md": SECTION, "src/a.ts": "", "src/b.ts": ""})
    first, second, *_ = world.ok("rule", "split", "CLAUDE.md", *SPLIT).split("\n")
    said = "Claude Code would get 2 lines only for 2 files, instead of at every start. Start-up: -"
    assert (first.startswith(said), second) == (True, "CLAUDE.md")


@asynchronous
async def test_many_warnings_leave_the_diff_in_view(world):
    rules = {f".codebuddy/rules/r{n}.md": rule("enabled: false") for n in range(9)}
    async with using(world, rules | {RULE: "a"}, size=(80, 24)) as user:
        screen = await user("A ] A y enter")
    has(screen, "would get 1 more line", "below the diff", "+a")


@pytest.mark.parametrize("flags", [["--disable"], ["--paths", "lib/**"]])
@pytest.mark.parametrize("names", [["r", "link"], ["link", "r"]])
def test_a_file_with_two_names_is_edited_once(world, names, flags):
    need_links()
    text = rule("description: mine", body="# Title\nMARK_r\n")
    world.write({RULE: text, ".codebuddy/rules/link.md": {"symlink": "r.md"}})
    world.ok("rule", "set", *names, *flags)
    twice = world.read(RULE)
    world.write({RULE: text}).ok("rule", "set", "r", *flags)
    assert twice == world.read(RULE)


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


def test_a_note_says_why_a_new_memory_is_not_sent(world):
    (note,) = world.json("remember", "Use tabs", "--agent", "codex")["notes"]
    assert "memory is off" in note


def test_the_summary_of_a_rule_that_never_triggered_is_a_gain(world):
    world.write({RULE: scoped("src/"), "src/a.ts": ""})
    (said,) = world.json("rule", "set", "r", "--paths", "src/**")["summary"]
    assert said == "CodeBuddy would get 1 more line for src/a.ts."
