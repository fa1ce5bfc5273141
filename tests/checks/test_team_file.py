"""The team's .memtui.toml, and the verdicts that it pins."""

from memtui.store.changes import settings
from tests.checks.planting import SOUND, findings, planted
from tests.samples import ENTRIES, MAIN, RULE, scoped


def test_the_team_file_sets_agents_budget_and_ignored_codes(world):
    config = 'agents = ["codebuddy"]\nbudget = 100\nignore = ["no-match"]'
    planted(world, {MAIN: "a", RULE: scoped("*.rs"), ENTRIES: "\ufeff- a", ".memtui.toml": config})
    assert [f["code"] for f in findings(world)] == ["over-budget"]


def test_a_broken_team_file_hides_nothing(world):
    result = planted(world, {RULE: scoped("*.rs"), ".memtui.toml": "agents = ["}).run("check")
    assert (result.code, "no-match" in result.out, ".memtui.toml" in result.out) == (2, True, True)
    assert ".memtui.toml is set aside" in world.run("list").err


def test_a_pinned_verdict_is_enforced_and_can_be_turned_around(world):
    def pin():
        project = world.project()
        source = project.find_source("r", project.analysis.sources)
        world.save(settings.pin_expectation(project, source, world.path("src/a.ts")))

    planted(world, SOUND | {".memtui.toml": "# ours\r\nbudget = 9000\r\n"})
    pin()
    world.ok("rule", "set", "r", "--paths", "lib/**")
    assert "should trigger for src/a.ts" in findings(world)[0]["message"]
    pinned = world.read(".memtui.toml")
    pin()
    assert findings(world) == []
    assert world.read(".memtui.toml") == pinned.replace("true", "false")
    assert pinned.startswith("# ours\r\nbudget = 9000\r\n\r\n[[expect]]\r\n")
