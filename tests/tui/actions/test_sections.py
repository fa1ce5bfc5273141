"""Moving and deleting a file's sections."""

from tests.driving import asynchronous, has, using
from tests.projects import DATABASE_SECTION, MIXED_FILES, SHOP_FILES, SHOP_INTRO, STYLE_SECTION
from tests.samples import CLAUDE_MAIN, MAIN, RULE


@asynchronous
async def test_the_costliest_section_moves_with_suggested_patterns(world):
    async with using(
        world, SHOP_FILES | {MAIN: SHOP_INTRO + DATABASE_SECTION + STYLE_SECTION}
    ) as user:
        has(await user("S l j M"), "db/**", "db/1.sql")
        assert "Start-up: -" in await user("enter enter")
        await user("enter")
    assert world.read(MAIN) == SHOP_INTRO + STYLE_SECTION
    assert "db/**" in world.read(".codebuddy/rules/database.md")


@asynchronous
async def test_marked_sections_are_deleted_in_one_change(world):
    async with using(world, {MAIN: SHOP_INTRO + DATABASE_SECTION + STYLE_SECTION}) as user:
        await user("l j V l j V d enter")
    assert world.read(MAIN) == SHOP_INTRO + "## Style\n\n"


@asynchronous
async def test_a_section_that_is_sent_twice_is_deleted_once(world):
    files = {"AGENTS.md": "## A\n\na\n\n## B\n\nb\n", "CLAUDE.md": "@AGENTS.md\n"}
    async with using(world, files, "copilot") as user:
        assert "2 marked" in await user("l j V j l j j l j V")
        await user("d enter")
    assert world.read("AGENTS.md") == "## B\n\nb\n"


@asynchronous
async def test_with_no_evidence_the_field_is_empty_and_says_so(world):
    async with using(world, MIXED_FILES | {RULE: "Run `scripts/build.sh` first."}) as user:
        has(await user("M"), "doesn't say that it is only for certain files")
        assert user.app.focused.value == ""


@asynchronous
async def test_deleting_a_section_keeps_the_structure_too(world):
    async with using(world, {CLAUDE_MAIN: "- item\n## A\na\n\nZ\n---\nz\n"}) as user:
        await user("l j d enter")
    assert world.read(CLAUDE_MAIN) == "- item\n\nZ\n---\nz\n"


@asynchronous
async def test_enter_on_an_empty_prompt_waits_for_an_answer(world):
    async with using(world, {RULE: "Text\n"}) as user:
        has(await user("M enter"), "only for which files?")
        has(await user("escape T enter"), "When should the skill be used?")


@asynchronous
async def test_a_skills_description_is_suggested_from_an_opening_occasion(world):
    text = "# Reviews\n\nWhen asked to review, address, or answer comments, follow these steps.\n"
    async with using(world, {RULE: text}) as user:
        has(await user("T"), "Use when asked to review, address, or answer comments.")


@asynchronous
async def test_the_folders_that_a_text_mentions_are_named_but_not_filled_in(world):
    files = {RULE: "Routers lie in `api/routers/`, not `gone/x.py`.\n", "api/routers/a.py": ""}
    async with using(world, files) as user:
        has(await user("M"), "It mentions", "api/routers/.", "such as src/**/*.ts")
