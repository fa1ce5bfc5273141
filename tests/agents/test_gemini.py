"""Gemini CLI's memory."""

from tests.samples import COPILOT_RULE, GEMINI_TRUST, rule


def test_geminis_memory_and_copilots_form(world):
    world.write(GEMINI_TRUST).ok("remember", "MARK_a", "--agent", "gemini")
    assert "a" in world.sent("--agent", "gemini")
    world.write({COPILOT_RULE: rule("applyTo: **/*.ts")}).ok(
        "rule", "set", "r", "--paths", "a/**", "b/**"
    )
    assert "a/**,b/**" in world.read(COPILOT_RULE)


def test_a_file_with_two_names_is_sent_once_and_listed_twice(world):
    files = {"~/.gemini/GEMINI.md": "MARK_a", "GEMINI.md": {"symlink": "../home/.gemini/GEMINI.md"}}
    rows = world.write(GEMINI_TRUST | files).json("list")["sources"]
    assert [row["state"] for row in rows] == ["loaded", "skipped"]
    assert rows[1]["reason"]["code"] == "duplicate"


def test_a_nested_file_is_listed_as_waiting(world):
    world.write(GEMINI_TRUST | {"web/GEMINI.md": "a"})
    assert world.rows("--agent", "gemini")["GEMINI.md"]["state"] == "waiting"
