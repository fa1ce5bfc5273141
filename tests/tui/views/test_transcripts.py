"""The Transcripts tab."""

from tests.driving import asynchronous, has, using
from tests.samples import RULE
from tests.store.transcripts.talks import needs_linux_paths, talk, written

pytestmark = needs_linux_paths


@asynchronous
async def test_the_tab_follows_a_running_conversation(world):
    async with using(written(world, talk("a.md")), {}) as user:
        await user.sees("0/1")
        await user("5")
        await user.sees("No touched file matched 1 rule")
        written(world, talk("a.md", "src/a.tsx"))
        await user.sees("src/a.tsx (step 2) came")
        has(await user("l G l G"), "Read src/a.tsx", "the extension differs")


@asynchronous
async def test_a_near_miss_is_fixed_where_it_is_shown(world):
    async with using(written(world, talk("src/api/a.ts"))) as user:
        has(await user("5 l j"), "near miss", "Change it to src/**/*.ts")
        await user("f enter")
    assert "src/**/*.ts" in world.read(RULE)
