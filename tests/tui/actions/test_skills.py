"""Skills in the app: their group, their preview, their form and their keys."""

import json

from memtui.store.workspace import Workspace
from tests.driving import asynchronous, has, using
from tests.samples import CLAUDE_SKILL, MAIN, RULE, SKILL, rule, skill, skills

LONG = "".join(f"- Step {number} of filing a ticket.\n" for number in range(80))


def test_the_first_frame_reads_no_skill(world):
    project = world.write({MAIN: "a", SKILL: skill("a")}).project()
    workspace = Workspace(project, defers_skills=True)
    assert workspace.snapshot().meter.skills == 0
    world.write(
        {SKILL: skill("renamed")}
    )  # A view keeps what it has read, so this would be missed.
    workspace.adopt(workspace.saved_project.replace())
    assert [row.name for row in workspace.analysis.skill_rows] == ["renamed"]


@asynchronous
async def test_one_key_folds_the_skills_away_from_anywhere(world):
    async with using(world, {MAIN: "a"} | skills(".codebuddy/skills", 3, 9)) as user:
        has(await user(), "Skills  3", "s002", "· skills ")
        screen = await user("c")
        assert ("Skills  3" in screen, "s002" in screen) == (True, False)
        has(await user("c j j c"), "3 rows, folded")
        has(await user("c"), "s002")


@asynchronous
async def test_the_preview_shows_where_the_cut_falls(world):
    text = skill("a", description="word " * 39 + "last lost words", body=LONG)
    async with using(world, {SKILL: text}) as user:
        screen = await user()
        has(screen, "◐ Offered in part", "- a: word", "when used", "of 8,000 characters")
        assert screen.index("last…") < screen.index("It isn't told") < screen.index(" lost words")


@asynchronous
async def test_the_agents_row_names_what_the_budget_costs(world):
    async with using(world, skills(".github/skills", 15, 1000)) as user:
        has(await user("G"), "no room: name only", "Name only: s013, s014", "/15,000 chars")


@asynchronous
async def test_a_new_skill_has_a_live_count(world):
    async with using(world, {MAIN: "a"}) as user:
        has(await user("N =ship tab tab"), "It needs a description")
        has(await user("=Ship:_now"), "● Offered", " 9 of 200", "draft +")
        has(await user("tab =Steps ctrl+s"), "would be offered the skill ship")
        has(await user("enter"), "- ship: Ship: now")
    saved = world.read(".codebuddy/skills/ship/SKILL.md")
    assert saved == '---\nname: ship\ndescription: "Ship: now"\n---\nSteps\n'


@asynchronous
async def test_a_long_verdict_leaves_room_for_the_count(world):
    async with using(world, skills(".github/skills", 15, 1000), size=(80, 24)) as user:
        has(await user("G k k e"), "gets only its name", "1,000 of 1,024")


@asynchronous
async def test_a_rules_own_description_is_suggested_for_its_skill(world):
    async with using(world, {RULE: rule("description: File a ticket", body=LONG)}) as user:
        has(await user("T enter enter enter"), "- r: File a ticket")


@asynchronous
async def test_a_long_description_shows_its_end_where_the_cursor_is(world):
    description = "File a ticket. " * 10 + "The end"
    files = {RULE: rule(f"description: {description}", body=LONG)}
    async with using(world, files, size=(80, 24)) as user:
        await user("T")
        await user.sees("The end")


@asynchronous
async def test_a_click_in_a_long_field_puts_the_cursor_where_it_fell(world):
    name = "my-long-name" + "-and-more" * 5
    files = {f".codebuddy/skills/{name}/SKILL.md": rule("description: File a ticket")}
    async with using(world, files, size=(60, 24)) as user:
        await user("e")
        await user.pilot.click("#name", offset=(3, 0))
        has(await user("=very-"), "Name         my-very-long-name")


@asynchronous
async def test_a_bad_name_is_asked_for_again_and_the_description_stays(world):
    async with using(world, {".codebuddy/rules/工单.md": LONG}) as user:
        has(await user("T =File_one enter =a! enter"), "may have up to 64 ASCII")
        has(await user("ctrl+u =b enter enter"), "- b: File one")


@asynchronous
async def test_broken_frontmatter_is_edited_as_text(world):
    async with using(world, {SKILL: "\n" + skill("a")}) as user:
        screen = await user("e")
        assert ("name: a" in screen, "Scope" in screen) == (True, False)


@asynchronous
async def test_space_turns_a_skill_off_and_z_takes_that_back(world):
    before = world.write({SKILL: skill("a")}).tree()
    async with using(world) as user:
        has(await user("space enter"), "○ Off", "The skill a is off in .codebuddy/settings.local")
        settings = json.loads(world.read(".codebuddy/settings.local.json"))
        assert settings == {"skillOverrides": {"a": "off"}}
        has(await user("z enter"), "● Offered")
    assert world.tree() == before


@asynchronous
async def test_a_near_miss_of_a_skill_is_fixed_as_a_rules_is(world):
    files = {CLAUDE_SKILL: skill("a", "paths: src/*.ts"), "src/a.tsx": ""}
    async with using(world, files) as user:
        has(await user("p =src/a.tsx enter"), "Not triggered", "Change it to src/*.{ts,tsx}")
        has(await user("f enter"), "✓ Triggered", "1 triggers")


@asynchronous
async def test_a_long_rule_is_offered_as_a_skill_with_its_saving(world):
    async with using(world, {RULE: LONG}) as user:
        has(await user(), "Send it only for matching files", "Make it a skill, which saves about")
        has(await user("T =File_a_ticket enter enter"), "only when that is used", "Start-up: -")
        has(await user("enter"), "Skills  1")
    assert world.read(".codebuddy/skills/r/SKILL.md").endswith(LONG)


@asynchronous
async def test_a_heading_becomes_a_skill_for_an_agent_with_no_rules(world):
    files = {"AGENTS.md": f"# Style\nTabs\n# Filing tickets\n{LONG}"}
    async with using(world, files, agent="codex") as user:
        has(await user("l j j"), "Make it a skill")
        await user("T =File_one enter enter enter")
    assert world.read("AGENTS.md") == "# Style\nTabs\n"
    assert world.read(".agents/skills/filing-tickets/SKILL.md").endswith(LONG)
