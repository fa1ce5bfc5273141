"""The gate refuses to lose text, and warns of what an agent would lose or gain."""

import pytest

from memtui.model import Refused
from memtui.store.changes.intent import Intent
from memtui.store.changes.prepare import prepare
from tests.driving import has
from tests.samples import CLAUDE_MAIN, CLAUDE_RULE, RULE, scoped
from tests.store.changes.gate.api_section import SECTION, SPLIT


def careless(world, edits):
    """A change that declares nothing, as a new kind of change might be written."""
    intent = Intent(world.project())
    for name, text in edits.items():
        if text is None:
            intent.batch.delete(world.path(name))
        else:
            intent.batch.write(world.path(name), text)
    return intent.finish("Test")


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
    assert warning.startswith("Copilot CLI would now get “MARK_r” from .claude/rules/r.md for ")


def test_a_memory_past_the_cut_is_warned_of(world):
    (warning,) = world.write({"MEM/MEMORY.md": "{LINES:201}"}).json("remember", "Late")["warnings"]
    has(warning, "CodeBuddy wouldn't get “[Late]", "cut after line 200")


def test_an_expectation_that_would_fail_is_warned_of(world):
    expect = f'[[expect]]\nrule = "{RULE}"\npath = "src/a.ts"\n'
    world.write({RULE: scoped("src/**"), ".memtui.toml": expect, "src/a.ts": "", "lib/a.ts": ""})
    (warning,) = world.json("rule", "set", "r", "--paths", "lib/**")["warnings"]
    assert "should trigger for src/a.ts" in warning


def test_a_warning_masks_a_line_of_a_secret_that_spans_several(world):
    line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
    border = "-----{} PRIVATE KEY-----\n"
    before = border.format("BEGIN") + line + "\n" + border.format("END")
    intent = careless(world.write({CLAUDE_MAIN: before}), {CLAUDE_MAIN: before.replace(line, "")})
    with pytest.raises(Refused, match="would lose “•••"):
        prepare(intent)


def test_a_new_rule_that_is_too_long_to_be_sent_is_warned_of(world):
    (warning,) = world.json("rule", "new", "r", "--text", "word " * 9000)["warnings"]
    has(warning, "r.md would not be sent in CodeBuddy", "over 40,000")
