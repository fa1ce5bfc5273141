"""CodeBuddy IDE's kinds of rule, and its memory."""

import pytest

from tests.projects import IDE_PROJECT, IDE_RULE

IDE = ("--agent", "codebuddy-ide")


def test_a_requested_rule_costs_only_its_name_and_description(world):
    assert sorted(world.write(IDE_PROJECT).sent(*IDE)) == ["about", "lasting", "style"]
    assert world.rows(*IDE)["2026-01-05.md"]["state"] == "unknown"


def test_the_ide_is_the_default_for_its_own_rules_and_the_command_line_only_informs(world):
    assert world.write(IDE_PROJECT).json("list")["agent"] == "codebuddy-ide"
    assert world.sent("--agent", "codebuddy") == ["style"]
    assert world.rows("--agent", "codebuddy")["2026-01-05.md"]["state"] == "skipped"
    assert {found["severity"] for found in world.json("check")["findings"]} == {"info"}
    assert "IDE" in world.ok("compare")


def test_a_mention_sends_a_manual_rule(world):
    (touch,) = world.write(IDE_PROJECT).json("context", *IDE, "--touch", "@ship")["touches"]
    assert [part["text"] for part in touch["injected"]] == ["MARK_ship"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--on-request", "For SQL"], "description: For SQL"),
        (["--on-mention"], "alwaysApply: false"),
    ],
)
def test_a_new_rule_has_a_folder_of_its_own(world, flags, said):
    world.ok("rule", "new", "sql", *IDE, *flags)
    assert said in world.read(IDE_RULE.format("sql"))


def test_its_memory_is_editable(world):
    world.write(IDE_PROJECT).ok("remember", "Prices are cents", *IDE)
    world.ok("forget", "MARK_lasting", "--yes", *IDE)
    assert world.read(".codebuddy/memory/MEMORY.md") == "- Prices are cents\n"


def test_that_its_lasting_memory_is_sent_is_labelled_as_assumed(world):
    reason = world.write(IDE_PROJECT).rows(*IDE)["MEMORY.md"]["reason"]
    assert reason["evidence"] == "assumed"
