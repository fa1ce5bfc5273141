"""What the summary and the notes say of a change."""

import pytest

from memtui.model import Target
from memtui.store.changes import editing
from tests.projects import write_shared_rules
from tests.samples import MAIN, RULE, scoped
from tests.store.changes.gate.api_section import SECTION, SPLIT


def test_editing_a_shared_file_shows_the_effect_on_each_agent(world):
    write_shared_rules(world)
    world.write({".codebuddy/rules/same.md": scoped("src/**/*.ts", body="Its own line")})
    assert world.json("rule", "set", "same", "--disable", "--dry-run")["summary"] == [
        "CodeBuddy would lose 1 line now sent for src/a.ts.",
        "Claude Code would get the same lines as now.",
    ]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["rule", "set", "r", "--paths", "lib/**"], "sees it at once"),
        (["rule", "set", "r", "--always"], "after a restart or a compaction"),
        (["remember", "a", "--agent", "kodacode"], "memtui can't say"),
    ],
)
def test_a_save_says_when_a_running_agent_sees_it(world, words, said):
    assert said in world.write({RULE: scoped("src/**")}).ok(*words)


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


def test_a_note_says_why_a_new_memory_is_not_sent(world):
    (note,) = world.json("remember", "Use tabs", "--agent", "codex")["notes"]
    assert "memory is off" in note


def test_the_summary_of_a_rule_that_never_triggered_is_a_gain(world):
    world.write({RULE: scoped("src/"), "src/a.ts": ""})
    (said,) = world.json("rule", "set", "r", "--paths", "src/**")["summary"]
    assert said == "CodeBuddy would get 1 more line for src/a.ts."


def test_the_summary_of_a_rule_that_now_loads_at_every_start(world):
    world.write({RULE: scoped("src/**"), "src/a.ts": ""})
    (said,) = world.json("rule", "set", "r", "--always")["summary"]
    assert said == "CodeBuddy would get 1 line at every start, instead of only for src/a.ts."


def test_the_summary_counts_a_line_that_is_no_longer_sent_twice(world):
    world.write({MAIN: "Both\n", RULE: "Both\n"})
    (said,) = world.json("rule", "set", "r", "--disable")["summary"]
    assert said == "CodeBuddy would no longer get 1 line twice."


def test_beside_a_loss_the_summary_leaves_out_lines_that_were_sent_twice(world):
    world.write({MAIN: "Both\n", RULE: "Both\nOnly here\n"})
    (said,) = world.json("rule", "set", "r", "--disable")["summary"]
    assert said == "CodeBuddy would lose 1 line now sent at every start."


def test_the_summary_counts_the_lines_of_a_nested_file(world):
    world.write({"pkg/" + MAIN: "One\n", "pkg/a.ts": "", "b.ts": ""})
    project = world.project().with_files()
    target = Target("text", world.path("pkg/" + MAIN))
    proposal = world.save(editing.edit(project, target, {"body": "One\nTwo\n"}))
    assert proposal.summary == ["CodeBuddy would get 1 more line for 2 files."]


def test_a_line_that_another_rule_sends_for_some_files_is_summed_up_as_lost(world):
    world.write({RULE: "Both\n", RULE + "c": scoped("src/**", body="Both\n"), "src/a.ts": ""})
    (said,) = world.json("rule", "set", RULE, "--disable")["summary"]
    assert said.startswith("CodeBuddy would lose 1 line now sent at every start")


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("One\nThree\n", "get 1 new line in place of 1 old line at every start"),
        ("Three\n", "lose 2 lines now sent at every start, and get 1 more line at every start"),
    ],
)
def test_the_summary_of_lines_that_are_replaced(world, body, outcome):
    project = world.write({MAIN: "One\nTwo\n"}).project()
    proposal = world.save(editing.edit(project, Target("text", world.path(MAIN)), {"body": body}))
    assert proposal.summary == [f"CodeBuddy would {outcome}."]
