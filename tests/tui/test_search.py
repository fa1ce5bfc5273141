"""Searching the text, and trying a glob."""

from tests.driving import asynchronous, has, using
from tests.projects import SMALL_PROJECT
from tests.samples import RULE, memory


@asynchronous
async def test_find_and_try_a_glob(world):
    async with using(world, SMALL_PROJECT) as user:
        assert "CODEBUDDY.md:1  Main text" in await user("/ =text_main")
        assert "1 of 4 files match" in await user("escape :Try_a_glob =*.tsx")
        await user("down enter")
        assert user.main.workspace.typed == "src/b.tsx"


@asynchronous
async def test_search_is_exact_spans_both_tabs_and_jumps(world):
    files = {RULE: "{LINES:80}Keep 80% covered\n", "CODEBUDDY.md": "80 columns"}
    async with using(world, files | {"MEM/user_a.md": memory("A", body="Cut 80% of it")}) as user:
        screen = await user("/ =80%")
        has(screen, "In the text  2", "r:81  Keep 80% covered", "user_a.md:6  Cut 80% of it")
        has(await user("enter"), "81 │Keep 80% covered")
        has(await user("/ =cut_80% enter"), "─ Memories", "Cut 80% of it")
