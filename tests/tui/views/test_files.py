"""The Files tab."""

from tests.driving import asynchronous, has, using
from tests.projects import SHOP_FILES, SQL_RULE
from tests.samples import RULE, scoped


@asynchronous
async def test_the_files_tab_finds_a_gap_and_starts_a_rule_there(world):
    async with using(world, SHOP_FILES | {RULE: scoped("src/**")}) as user:
        await user("4")
        await user.sees("No rule covers")
        assert "Rules cover 2 of 2 files in src/api/" in await user("p =src/api enter")
        has(await user("j"), "─ src/api/b.ts ─", "1 triggers", "r  src/**")
        await user("p =db enter n =sql ctrl+s enter")
    assert 'paths:\n  - "db/**"' in world.read(SQL_RULE)
