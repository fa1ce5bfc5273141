"""Cursor, beyond the cases: what each verdict rests on, its forms, copies and skills."""

import pytest

from memtui.agents.cursor.rules import read_rule
from tests.checks.planting import findings
from tests.driving import has
from tests.samples import CLAUDE_RULE, rule, scoped, skill

CURSOR = ("--agent", "cursor")
MDC = ".cursor/rules/r.mdc"
ALWAYS = "---\nalwaysApply: true\n---\nMARK_{}\n"


def injected(world, *paths):
    """The markers that each read brings."""
    flags = [word for path in paths for word in ("--touch", path)]
    touches = world.json("context", *CURSOR, *flags)["touches"]
    return [[part["text"].strip()[5:] for part in touch["injected"]] for touch in touches]


@pytest.mark.parametrize(
    ("lines", "mode", "patterns"),
    [
        (["globs: a/**, b/** # note"], "match", ("a/**", "b/**")),
        (['globs: "a/**", "b/**"'], "match", ('a/**"', '"b/**')),
        (["globs: *.{a,b},*.{c,d"], "match", ("*.{a,b}", "*.{c", "d")),
        (["globs:", "  # note", "  - 'a,b'", "", "  - c"], "match", ("a,b",)),
        (['globs: ""', "description: d"], "request", ()),
        (["globs: a", "  globs: b"], "match", ("b",)),
        (["metadata:", "  alwaysApply: true"], "mention", ()),
        (["Globs: a", "alwaysApply: yes"], "mention", ()),
    ],
)
def test_frontmatter_is_read_line_by_line(lines, mode, patterns):
    for text in (rule(*lines), "\ufeff" + rule(*lines).replace("\n", "\r\n")):
        assert read_rule(text)[:2] == (mode, patterns)


def test_no_verdict_is_called_observed_and_each_says_what_it_rests_on(world):
    world.write({MDC: rule('globs: "src/**"'), "AGENTS.md": "a"})
    verdicts = world.json("why", "src/a.ts")["touches"][0]["verdicts"]
    assert [row["reason"]["evidence"] for row in verdicts] == ["second-hand", "from source"]
    assert "3.17" in verdicts[0]["reason"]["elsewhere"]
    has(world.ok("why", "src/a.ts"), "quotes in `globs` are reported", "Cursor wasn't run")


def test_whether_an_edit_triggers_is_unknown(world):
    world.write({MDC: rule("globs: src/**")})
    (verdict,) = world.json("why", "src/a.ts", "--tool", "edit")["touches"][0]["verdicts"]
    assert verdict["triggered"] is None
    assert "Nothing triggers" not in world.ok("why", "src/a.ts", "--tool", "edit")


def test_a_rule_is_not_sent_once_the_model_has_read_it(world):
    world.write({MDC: rule("globs: **/*", body="MARK_r")})
    assert injected(world, "a.ts") == [["r"]]
    assert injected(world, MDC, "a.ts") == [[], []]


def test_a_subfolders_description_is_sent_at_start_and_its_text_on_a_mention(world):
    world.write({f"web/{MDC}": rule("description: MARK_about", body="MARK_r")}).git()
    assert (world.sent(), injected(world, "web/a.ts", "@r")) == (["about"], [[], ["r"]])


def test_subfolders_are_searched_only_in_git_and_never_where_git_ignores_the_folder(world):
    world.write({".cursor/rules/sub/a.mdc": ALWAYS.format("sub"), MDC: ALWAYS.format("top")})
    world.write({"web/AGENTS.md": "MARK_web"})
    assert "only in a git repository" in world.rows()["AGENTS.md"]["reason"]["message"]
    world.write({".gitignore": ".cursor/\n*.md\n"}).git()
    assert (world.sent(), injected(world, "web/a.ts")) == (["top", "sub"], [["web"]])
    world.write({".gitignore": "sub/\nweb/\n"})
    assert (world.sent(), injected(world, "web/a.ts")) == (["top"], [[]])


def test_parents_follow_the_start_folder_and_the_higher_of_two_copies_wins(world):
    world.write({"../AGENTS.md": "MARK_up", "CLAUDE.md": "MARK_up\n", "AGENTS.md": "MARK_own"})
    assert world.sent(*CURSOR) == ["own", "up"]
    assert "SDK drops them" in world.json("list", *CURSOR)["sources"][-1]["reason"]["elsewhere"]


def test_limits(world):
    world.write({"AGENTS.md": "{PAD:102399:x}é", MDC: rule("description: {PAD:1537:y}")})
    rule_part, main = world.json("context")["startup"]
    assert (rule_part["text"].count("y"), main["text"]) == (1536, "x" * 102_399)
    assert {"file-cut", "description-cut"} <= {found["code"] for found in findings(world)}


def test_an_ignored_path_triggers_nothing(world):
    world.write({MDC: rule("globs: **/*.ts", body="MARK_r"), "src/.cursorignore": "gen/"})
    assert injected(world, "src/gen/a.ts", "src/a.ts") == [[], ["r"]]


@pytest.mark.parametrize(
    ("flags", "frontmatter"),
    [
        (["--paths", "**/*.{ts,tsx}", "a/**"], "globs: **/*.ts,**/*.tsx,a/**\nalwaysApply: false"),
        (["--always"], "alwaysApply: true"),
        (["--on-request", "For SQL"], "description: For SQL\nalwaysApply: false"),
        (["--on-mention"], "alwaysApply: false"),
    ],
)
def test_a_new_rule_is_written_as_every_version_reads_it(world, flags, frontmatter):
    world.ok("rule", "new", "r", *CURSOR, "--text", "Text", *flags)
    assert world.read(MDC) == f"---\n{frontmatter}\n---\nText\n"


def test_a_change_of_type_removes_the_key_that_would_overrule_it(world):
    world.write({MDC: "---\r\ndescription: d\r\nglobs:\r\n  - a\r\nx: y\r\n---\r\nText"})
    world.ok("rule", "set", MDC, "--on-request", "d", "--yes")
    assert world.read(MDC) == "---\r\ndescription: d\r\nx: y\r\nalwaysApply: false\r\n---\r\nText"


def test_a_pattern_with_a_comma_is_refused(world):
    said = world.refused("rule", "new", "r", *CURSOR, "--text", "a", "--paths", "a,b/**")
    assert "would split a,b/** at its comma" in said


def test_a_copy_to_cursor_and_back_triggers_for_the_same_files(world):
    world.write({CLAUDE_RULE: scoped("*.{ts,tsx}", body="MARK_r"), "src/a.ts": "", "b.tsx": ""})
    world.ok("rule", "copy", CLAUDE_RULE, "--to", "cursor", "--yes")
    assert read_rule(world.read(MDC)).patterns == ("**/*.ts", "**/*.tsx")
    assert [injected(world, path) for path in ("src/a.ts", "b.tsx", "c.js")] == [
        [["r"]],
        [["r"]],
        [[]],
    ]
    world.ok("rule", "copy", MDC, *CURSOR, "--to", "codebuddy", "--yes")
    assert world.json("why", "src/a.ts", "--agent", "codebuddy")["touches"][0]["injected"]


def test_a_rule_on_request_stays_one_for_an_agent_that_has_such_rules(world):
    world.write({MDC: rule("description: For SQL", body="MARK_r")})
    world.ok("rule", "copy", MDC, "--to", "codebuddy-ide", "--yes")
    world.path(MDC).unlink()
    world.ok("rule", "copy", "r", "--agent", "codebuddy-ide", "--to", "cursor", "--yes")
    assert read_rule(world.read(MDC)) == ("request", (), True, "For SQL")


def test_a_rule_on_request_becomes_a_skill_for_an_agent_with_no_such_rules(world):
    world.write({MDC: rule("description: For SQL", body="See [it](mdc:db/a.sql).")})
    world.write({"db/a.sql": ""})
    world.ok("rule", "copy", MDC, "--to", "claude", "--yes")
    assert world.skills("--agent", "claude")["r"]["state"] == "loaded"
    skill = world.read(".claude/skills/r/SKILL.md")
    assert "description: For SQL\n" in skill
    assert "See [it](mdc:db/a.sql)." in skill


def test_a_rule_that_waits_for_its_name_needs_a_description_to_become_a_skill(world):
    world.write({MDC: rule("alwaysApply: false")})
    assert "give it a `description`" in world.refused(
        "rule", "copy", MDC, "--to", "claude", "--yes"
    )


def test_a_link_from_the_top_is_checked_and_follows_a_move(world):
    links = "See [a](mdc:.cursor/rules/other.mdc) and [b](mdc:src/gone)."
    world.write({MDC: rule("alwaysApply: true", body=links), "src/a.ts": ""})
    world.write({".cursor/rules/other.mdc": rule("alwaysApply: true")})
    (finding,) = world.json("check")["findings"]
    assert finding["code"] == "dead-link"
    assert "src/gone" in finding["message"]
    world.ok("rule", "set", "other", "--name", "new", "--yes")
    assert "[a](mdc:.cursor/rules/new.mdc)" in world.read(MDC)


def test_a_users_rule_has_no_place_in_cursor(world):
    world.write({f"~/{CLAUDE_RULE}": "Text"})
    said = world.refused("rule", "copy", "r", "--agent", "claude", "--to", "cursor", "--yes")
    assert "keeps no files of user rules" in said


def test_skills(world):
    world.write(
        {
            ".cursor/skills/group/a/SKILL.md": rule("name: other", "description: MARK_a"),
            "~/.codex/skills/b/SKILL.md": rule("description: MARK_b"),
            ".claude/skills/c/SKILL.md": rule("name: c"),
            ".grok/skills/d/SKILL.md": rule("disable-model-invocation: true"),
            ".agents/skills/e/SKILL.md": rule("description: MARK_e", "globs: src/**"),
            "web/.cursor/skills/f/SKILL.md": skill("f"),
        }
    ).git()
    codes = {name: row["reason"]["code"] for name, row in world.skills(*CURSOR).items()}
    assert list(map(codes.get, "cdef")) == ["skill-invalid", "manual-only", "conditional", "nested"]
    assert (world.sent(*CURSOR), world.skills(*CURSOR)["a"]["name"]) == (["a", "b"], "a")
    (touch,) = world.json("context", *CURSOR, "--touch", "src/a.ts")["touches"]
    assert [part["text"].split()[-1] for part in touch["injected"]] == ["MARK_e"]


@pytest.mark.parametrize(
    "written",
    [
        "globs:\n  - src/**\n\n  - lib/**",
        "globs:\n- src/**\n- 'lib/**' # why",
        "globs:\n  src/**, lib/**",
        'globs: ["src/**"],\n  ["lib/**"]',
        'globs: [\n  "src/**",\n  "lib/**"\n]',
        "globs: src/**,\n  lib/**",
        "globs: src/**\nglobs: lib/**",
        'globs: ["{src, lib}/**"]',
        "globs: “src/**”, “lib/**”",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_safe_fix_keeps_every_pattern_that_was_written(world, written, line_end):
    text = f"---\n{written}\n---\nMARK_r\n".replace("\n", line_end)
    world.write({MDC: text.encode(), "src/a.ts": "", "lib/b.ts": ""})
    assert [found["severity"] for found in findings(world)] == ["error"]
    world.ok("check", "--fix", "--yes")
    assert read_rule(world.read(MDC)).patterns == ("src/**", "lib/**")


@pytest.mark.parametrize("written", ["[ab]/*.[ch], app/[id]", '"src/**, lib/**" # why', "*.{a,b"])
def test_patterns_that_are_all_read_are_not_called_unread(world, written):
    world.write({MDC: rule(f"globs: {written}")})
    assert "paths-unread" not in [found["code"] for found in findings(world)]


@pytest.mark.parametrize(
    ("written", "code"),
    [
        ("paths:\n  - src/**", "misspelt-key"),
        ("description:\n  Use for db", "description-ends-early"),
        ("globs：src/**", "frontmatter-invalid"),
        ("alwaysApply true", "frontmatter-invalid"),
        ("alwaysApply: true,", "boolean-spelling"),
    ],
)
def test_a_rule_that_waits_for_its_name_by_mistake_is_found(world, written, code):
    world.write({MDC: rule(written), "src/a.ts": ""})
    assert [found["code"] for found in findings(world)] == [code]


def test_a_new_description_replaces_all_of_one_with_a_hash(world):
    world.write({MDC: rule("description: Fix for #12 and others")})
    world.ok("rule", "set", "r", "--on-request", "New")
    assert "#12" not in world.read(MDC)


def test_a_rule_has_no_switch_and_the_refusal_says_what_would_do(world):
    world.write({MDC: ALWAYS.format("r")})
    assert "--on-mention" in world.refused("rule", "set", "r", "--disable")


def test_the_summary_of_a_mended_list_names_no_path_with_brackets(world):
    world.write({MDC: rule('globs: ["src/**", "lib/**"]'), "src/a.ts": "", "lib/b.ts": ""})
    said = world.run("check", "--fix", "--dry-run").out
    assert "Cursor would get 1 more line for 2 files." in said


def test_an_edit_of_the_patterns_drops_none_that_is_written_and_unread(world):
    world.write({MDC: rule("globs: src/**,\n  lib/**")})
    assert "lib/** isn't read" in world.refused("rule", "set", "r", "--paths", "web/**")


def test_an_agent_with_no_rules_on_request_points_to_a_skill(world):
    said = world.refused("rule", "new", "r", "--on-request", "For SQL", "--agent", "claude")
    assert "has no rules that are sent on request. `--skill DESCRIPTION` comes nearest" in said
