"""Files as people type, paste and save them: each message names the true cause."""

import pytest

from tests.samples import (
    CLAUDE_MEMORIES,
    CLAUDE_RULE,
    CLAUDE_SKILL,
    COPILOT_RULE,
    ENTRIES,
    INDEX,
    INDEX_LINE,
    RULE,
    SHARED_SKILL,
    marked,
    memory,
    rule,
)

MEMORY = "MEM/user_a.md"
CLAUDE_MEMORY = CLAUDE_MEMORIES + "user_a.md"
INDEXES = {MEMORY: {INDEX: INDEX_LINE}, CLAUDE_MEMORY: {CLAUDE_MEMORIES + "MEMORY.md": INDEX_LINE}}
CONFIG = "~/.codex/config.toml"
CAUSES = [
    ("codebuddy", RULE, "—\npaths: src/**\n—\nText\n", 1, "its fence has a long dash"),
    ("copilot", COPILOT_RULE, "---\xa0\napplyTo: a\n---\nText\n", 1, "a no-break space follows its first ---"),
    ("copilot", COPILOT_RULE, rule("applyTo:\xa0src/**"), 2, "a no-break space follows `applyTo`"),
    ("copilot", COPILOT_RULE, rule("applyTo：src/**"), 2, "a full-width colon follows `applyTo`"),
    ("codebuddy-ide", ".codebuddy/rules/r/RULE.mdc", rule("description：a"), 2, "a full-width colon follows `description`"),
    ("claude", CLAUDE_RULE, rule("paths:", '\xa0\xa0- "a"'), 3, "with a no-break space in this line"),
    ("claude", CLAUDE_SKILL, rule("description：a"), 2, "a full-width colon follows `description`"),
    ("cursor", SHARED_SKILL, rule("description:\xa0a"), 2, "a no-break space follows `description`"),
    ("codebuddy", MEMORY, "\n" + memory("A"), 2, "a blank line precedes the frontmatter, so its type isn't read"),
    ("codebuddy", MEMORY, rule("type：user"), 2, "a full-width colon follows `type`"),
    ("codebuddy", MEMORY, memory("A").encode("utf-16"), 1, "it is saved in UTF-16"),
    ("claude", CLAUDE_MEMORY, "\ufeff" + rule("name: A"), 1, "it has no type; the types are"),
    ("claude", ".claude/settings.json", "{\n“model”: 1}", 2, "a curly quote stands where a plain one must"),
    ("codex", CONFIG, 'model =\xa0"x"\n', 1, "a no-break space stands where a plain one must"),
    ("codex", CONFIG, 'model = "x"\r\n'.encode("utf-16"), 1, "it is saved in UTF-16. Save it as UTF-8"),
    ("cursor", "AGENTS.md", "Some text\n".encode("utf-16"), 1, "it is saved in UTF-16, so Cursor"),
    ("atomcode", ENTRIES, "- a\n  and more\n", 2, "this indented line isn't sent"),
    ("atomcode", ENTRIES, "# T\n* a\n-\xa0b\n---\n**c**\n", 2, "AtomCode ignores 2 list items"),
]  # fmt: skip


@pytest.mark.parametrize(("agent", "name", "content", "line", "cause"), CAUSES)
def test_the_one_finding_names_the_cause(world, agent, name, content, line, cause):
    world.write(INDEXES.get(name, {}) | {name: content})
    (finding,) = world.json("check", "--agent", agent)["findings"]
    assert cause in finding["message"]
    assert finding["line"] == line


@pytest.mark.parametrize(("name", "text"), [(MEMORY, memory("A")), (ENTRIES, marked("a"))])
def test_a_bom_that_is_the_cause_is_removed(world, name, text):
    world.write(INDEXES.get(name, {}) | {name: "\ufeff" + text}).ok("check", "--fix", "--yes")
    assert world.read(name) == text


def test_a_stray_nul_is_no_other_encoding(world):
    world.write({ENTRIES: "# Notes\n\n- Likes oolong\n- Prices are cents\0\n"})
    assert [row["state"] for row in world.rows().values()] == ["loaded", "loaded"]


def test_forget_does_not_pass_over_entries_in_utf16(world):
    world.write({ENTRIES: "- tea\n".encode("utf-16")})
    assert "saved in UTF-16" in world.refused("forget", "tea", "--yes")


def test_the_indented_line_below_a_forgotten_entry_stays_and_is_quoted(world):
    world.write({ENTRIES: "- jam\n- tea\n  with milk\n  - oil\n"})
    (note,) = world.json("forget", "tea", "--yes")["notes"]
    assert note.startswith("memory.md keeps 1 indented line") and "“with milk”" in note
    assert world.read(ENTRIES) == "- jam\n  with milk\n  - oil\n"
