"""Text is drawn whole and harmless, at any size."""

import pytest

from tests.driving import asynchronous, has, using
from tests.projects import MANY_RULES
from tests.samples import RULE, rule, scoped
from tests.tui.sizes import SIZES


@asynchronous
async def test_markup_and_escapes_are_shown_as_text(world):
    files = {".codebuddy/rules/[slug].md": scoped("a[/b]c", body="[bold]x\x1b[2J"), "[/x].ts": ""}
    async with using(world, files) as user:
        screen = await user()
        has(screen, "rules/[slug].md", "a[/b]c", "[bold]x␛[2J")
        for keys in ("p =[/", "escape e", "escape d", "escape 3", "1 l", "4", "5"):
            assert "\x1b" not in await user(keys)


@asynchronous
async def test_long_text_scrolls_to_its_end(world):
    async with using(world, {RULE: rule(body="word " * 30 + "\n{LINES:300}The end")}) as user:
        await user("tab end")
        await user.sees("The end")


@asynchronous
@pytest.mark.parametrize("size", SIZES)
async def test_a_pane_zooms(world, size):
    async with using(world, MANY_RULES, size=size) as user:
        assert "Load order" not in await user("tab +")
        has(await user("escape"), "Load order")


@asynchronous
async def test_a_full_line_loses_no_letter_to_the_scroll_bar(world):
    text = "".join(f"{'x' * length} end of it {'word ' * 20}\n" for length in range(1, 30))
    async with using(world, {"CODEBUDDY.md": text}, size=(80, 24)) as user:
        for keys in ("tab +", "pagedown", "pagedown"):
            assert "…" not in await user(keys)


@asynchronous
@pytest.mark.parametrize("agent", ["codebuddy", "claude"])
async def test_a_narrow_header_keeps_its_titles_and_the_switch(world, agent):
    async with using(world, agent=agent, size=(80, 24)) as user:
        first, second, *_ = (await user()).split("\n")
    has(first, "Auto memory ● on")
    has(second, "1 Rules", "2 Memories", "3 Problems", "4 Files", "5 Transcripts")
