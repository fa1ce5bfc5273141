"""Why a rule was or wasn't sent in a conversation."""

import pytest

from tests.samples import RULE, scoped
from tests.store.transcripts.talks import needs_linux_paths, talk, written

pytestmark = needs_linux_paths


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (talk("src/a.ts"), "memtui predicts it for src/a.ts (step 1), but the record has none"),
        (talk("src/a.ts", time=1e12), "changed afterwards"),
        (talk("a.md", "src/a.tsx"), "src/a.tsx (step 2) came nearest, but the extension differs"),
    ],
)
def test_a_rule_that_was_not_sent(world, text, said):
    assert said in written(world, text).ok("transcripts", "talk")


def test_a_broken_pattern_is_named_as_the_cause(world):
    written(world, talk("a.md")).write({RULE: scoped("./src/*.ts")})
    assert [rule["fate"] for rule in world.json("transcripts", "talk")["rules"]] == ["broken"]


def test_rules_with_one_fate_stand_together(world):
    written(world, talk("a.md")).write({".codebuddy/rules/s.md": scoped("src/*.ts")})
    assert "r, s\n  No touched file matched" in world.ok("transcripts", "talk")
