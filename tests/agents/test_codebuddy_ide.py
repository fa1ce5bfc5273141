import pytest

from tests.driving import asynchronous, using
from tests.samples import rule

IDE = ("--agent", "codebuddy-ide")
RULES = ".codebuddy/rules/{}/RULE.mdc"
PROJECT = {
    RULES.format("style"): rule("alwaysApply: true", body="MARK_style"),
    RULES.format("api"): rule("description: MARK_about", "alwaysApply: false", body="MARK_api"),
    RULES.format("ship"): rule("alwaysApply: false", body="MARK_ship"),
    ".codebuddy/memory/MEMORY.md": "- MARK_lasting\n",
    ".codebuddy/memory/2026-01-05.md": "- MARK_daily\n",
}


def test_a_requested_rule_costs_only_its_name_and_description(world):
    assert sorted(world.write(PROJECT).sent(*IDE)) == ["about", "lasting", "style"]
    assert world.rows(*IDE)["2026-01-05.md"]["state"] == "unknown"


def test_the_command_line_stays_the_default_and_only_informs(world):
    assert world.write(PROJECT).sent() == ["style"]
    assert world.rows()["2026-01-05.md"]["state"] == "skipped"
    assert {found["severity"] for found in world.json("check")["findings"]} == {"info"}
    assert "IDE" in world.ok("compare")


def test_a_mention_sends_a_manual_rule(world):
    (touch,) = world.write(PROJECT).json("context", *IDE, "--touch", "@ship")["touches"]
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
    assert said in world.read(RULES.format("sql"))


def test_its_memory_is_editable(world):
    world.write(PROJECT).ok("remember", "Prices are cents", *IDE)
    world.ok("forget", "MARK_lasting", "--yes", *IDE)
    assert world.read(".codebuddy/memory/MEMORY.md") == "- Prices are cents\n"


@asynchronous
async def test_the_path_box_takes_a_name(world):
    async with using(world, PROJECT | {".memtui.toml": 'agents = ["codebuddy-ide"]'}) as user:
        assert "the prompt has @ship" in (await user("p =@ship escape")).lower()
