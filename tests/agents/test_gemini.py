"""Gemini CLI's memory."""

from tests.samples import COPILOT_RULE, GEMINI_TRUST, rule


def test_geminis_memory_and_copilots_form(world):
    world.write(GEMINI_TRUST).ok("remember", "MARK_a", "--agent", "gemini")
    assert "a" in world.sent("--agent", "gemini")
    world.write({COPILOT_RULE: rule("applyTo: **/*.ts")}).ok(
        "rule", "set", "r", "--paths", "a/**", "b/**"
    )
    assert "a/**,b/**" in world.read(COPILOT_RULE)
