"""Text that is sent twice, and which copy should go."""

import pytest

from tests.checks.planting import finding, findings, planted
from tests.driving import has
from tests.samples import COPILOT_RULE, MAIN, RULE, SAYING, scoped
from tests.systems import need_links


def test_a_repeat_is_reported_on_the_later_copy(world):
    found = findings(planted(world, {MAIN: SAYING, RULE: "# T\n" + SAYING}))
    assert [(f["path"], f["line"]) for f in found] == [(str(world.path(RULE)), 2)]


def test_a_link_to_a_rule_is_no_copy_of_it(world):
    need_links()
    world.write({COPILOT_RULE: SAYING, "AGENTS.md": {"symlink": COPILOT_RULE}})
    (found,) = world.json("check")["findings"]
    assert (found["code"], found["path"]) == ("sent-twice", str(world.path("AGENTS.md")))
    assert found["message"].startswith(f"it is a link to the same file as {COPILOT_RULE}")
    assert "Delete" not in found["message"]


def test_a_copy_that_is_needed_is_not_advised_away(world):
    world.write({"src/a.ts": "", "lib/a.ts": "", RULE: scoped("src/**", body=SAYING)})
    world.write({RULE + "c": scoped("**/*.ts", body=SAYING)})
    has(finding(world, "repeated")["message"], "Keep this copy", "for lib/a.ts")
    world.write({RULE + "c": scoped("src/*.ts", body=SAYING)})
    assert finding(world, "repeated")["message"].endswith("Delete one copy")


@pytest.mark.parametrize(
    ("word", "said"), [("every", "this repeats"), ("each", "this nearly repeats")]
)
def test_a_repeat_says_whether_it_is_exact(world, word, said):
    (found,) = findings(planted(world, {MAIN: SAYING, RULE: SAYING.replace("every", word)}))
    assert found["message"].startswith(f"{said} CODEBUDDY.md:1")


def test_the_advice_names_the_copy_that_no_other_agent_needs(world):
    cursor_rule = "---\nalwaysApply: true\n---\n" + SAYING
    world.write({"CLAUDE.md": SAYING, ".cursor/rules/r.mdc": cursor_rule})
    (found,) = world.json("check")["findings"]
    assert found["path"] == str(world.path(".cursor/rules/r.mdc"))
    has(found["message"], "Delete this copy, since another agent needs that one")


def test_a_link_that_is_sent_at_the_start_beside_its_target(world):
    world.write({"AGENTS.md": SAYING, ".cursorrules": {"symlink": "AGENTS.md"}})
    assert [found["code"] for found in world.json("check")["findings"]] == ["sent-twice"]
