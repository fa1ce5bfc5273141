"""A rule's copy gives another agent what was meant, and nothing else in silence."""

import random
from itertools import permutations

import pytest

from tests.driving import has
from tests.samples import CLAUDE_RULE, COPILOT_RULE, GEMINI_TRUST, RULE, rule, scoped

HOMES = {"codebuddy": RULE, "claude": CLAUDE_RULE, "copilot": COPILOT_RULE}
FOLDERS = ["", "src/", "src/api/", "lib/src/", "lib/src/api/", "docs/", "app/[id]/"]
PATHS = [folder + name for folder in FOLDERS for name in ("a.ts", "b.test.ts", "c.py", "Makefile")]
STARTS = [
    "",
    "",
    "**/",
    "src/",
    "src/**/",
    "src/api/",
    "*/",
    "{src,docs}/",
    "**/api/",
    "app/[[]id]/",
]
ENDS = ["**", "*", "*.ts", "*.{ts,py}", "*.test.*", "Makefile", "?.py"]


def triggering(world, agent):
    """The files for which an agent gets the rule: its own copy if it has one, else another's."""
    project = world.project(agent).with_files()
    rules = [row for row in project.analysis.sources if row.kind == "rule"]
    row = next((row for row in rules if row.path == world.path(HOMES[agent])), rules[0])
    if not row.trigger:
        return "always"
    return set(project.files.list_paths(project.analysis.files_matched(row))) & set(PATHS)


@pytest.mark.parametrize(("old", "new"), permutations(HOMES, 2))
def test_a_copy_triggers_for_the_same_files(world, old, new):
    rng, refusals = random.Random(old + new), []
    world.write(dict.fromkeys(PATHS, ""))
    for _ in range(25):
        patterns = [rng.choice(STARTS) + rng.choice(ENDS) for _ in range(rng.randint(1, 3))]
        world.write({HOMES[old]: scoped(*patterns)})
        result = world.run("rule", "copy", HOMES[old], "--to", new, "--yes")
        refusals += [(patterns, result.err)] * bool(result.code)
        if "No copy is needed" in result.out:
            got, wanted = triggering(world, new), triggering(world, old)
            assert got == "always" or got >= wanted, patterns
        elif not result.code:
            assert triggering(world, new) == triggering(world, old), patterns
            world.path(HOMES[new]).unlink()
    assert len(refusals) <= 2, refusals


@pytest.mark.parametrize(
    ("old", "pattern", "new", "written"),
    [
        ("codebuddy", "src/**", "claude", '- "/src/**"'),
        ("claude", "src/**", "codebuddy", '- "**/src/**"'),
        ("codebuddy", "src/**/*.{ts,tsx}", "claude", '- "src/**/*.{ts,tsx}"'),
        ("codebuddy", "src/**", "copilot", "applyTo: src/**"),
    ],
)
def test_it_asks_first_and_states_what_differs(world, old, pattern, new, written):
    command = ("rule", "copy", HOMES[old], "--to", new)
    assert "--yes" in world.write({HOMES[old]: scoped(pattern)}).refused(*command)
    has(world.ok(*command, "--yes"), "same files today", "where a name has a leading dot")
    assert written in world.read(HOMES[new]).replace('"src/**"', "src/**")


def test_copilots_patterns_start_from_the_git_root(world):
    world.write({"../.git": {}, RULE: scoped("src/**")}).ok(
        "rule", "copy", "r", "--to", "copilot", "--yes"
    )
    assert "project/src/**" in world.read(COPILOT_RULE)


@pytest.mark.parametrize(
    ("path", "text", "to", "said"),
    [
        (RULE, rule("enabled: false"), "claude", "Enable"),
        (RULE, scoped("*.@(ts|js)"), "claude", "braces"),
        (RULE, scoped("src/**"), "codex", "AGENTS.md"),
        (RULE, scoped("src/**"), "gemini", "GEMINI.md in the folder"),
        (RULE, scoped("src/**"), "windsurf", "no agent is called"),
        (CLAUDE_RULE, scoped("*.ts", "!*.test.ts"), "codebuddy", "without a !"),
    ],
)
def test_what_cannot_be_carried_is_refused_with_the_nearest_way(world, path, text, to, said):
    assert said in world.write({path: text}).refused("rule", "copy", path, "--to", to, "--yes")


def test_a_copy_replaces_its_namesake_whatever_the_ending(world):
    world.write({CLAUDE_RULE: "New\n", RULE + "c": "Old\n"})
    world.ok("rule", "copy", CLAUDE_RULE, "--to", "codebuddy", "--yes")
    assert (world.read(RULE + "c").endswith("New\n"), world.path(RULE).exists()) == (True, False)


def test_a_nested_rule_is_not_widened_to_the_project(world):
    world.write({"pkg/" + CLAUDE_RULE: scoped("*.py"), "pkg/a.py": ""})
    words = ("rule", "copy", "pkg/" + CLAUDE_RULE, "--to", "copilot", "--agent", "claude", "--yes")
    assert "subfolder" in world.refused(*words)


def test_a_description_is_carried_where_the_target_has_one(world):
    world.write({CLAUDE_RULE: rule("description: About tests\nowner: x")})
    assert "leaves out owner.\n" in world.ok("rule", "copy", "r", "--to", "codebuddy-ide", "--yes")
    assert "description: About tests" in world.read(".codebuddy/rules/r/RULE.mdc")


def test_a_needless_copy_is_not_written_and_check_points_at_one_that_is_there(world):
    text = "Keep every function shorter than a screen, and name it for what it does.\n"
    answer = world.write({CLAUDE_RULE: text}).json("rule", "copy", "r", "--to", "copilot", "--yes")
    assert (answer["written"], answer["notes"][0].startswith("No copy is needed")) == (False, True)
    findings = world.write({COPILOT_RULE: text}).json("check")["findings"]
    assert [row["path"] for row in findings] == [str(world.path(COPILOT_RULE))]


def test_a_copy_that_changes_the_detected_agent_says_so(world):
    answer = world.write({CLAUDE_RULE: "a"}).json("rule", "copy", "r", "--to", "codebuddy", "--yes")
    assert (answer["tokens"], "will now open CodeBuddy" in answer["notes"][-1]) == (0, True)


@pytest.mark.parametrize(
    ("order", "said"),
    [
        (("claude", "copilot"), "No copy is needed"),
        (("copilot", "claude"), "Copilot CLI would get a second copy of “a”"),
    ],
)
def test_a_second_copy_that_an_agent_would_read_too_is_pointed_out(world, order, said):
    world.write({RULE: "a\n"})
    first, second = (world.ok("rule", "copy", RULE, "--to", to, "--yes") for to in order)
    assert (said in first, said in second) == (False, True)


def test_the_rules_that_can_be_copied_are_and_the_others_are_named(world):
    world.write({f".claude/rules/{name}.md": f"MARK_{name}\n" for name in "abcd"})
    world.ok("rule", "set", "b", "d", "--disable")
    answer = world.json("rule", "copy", *"abcd", "--to", "codebuddy", "--yes")
    assert world.sent("--agent", "codebuddy") == ["a", "c"]
    assert [warning.partition(": it doesn't load")[0] for warning in answer["warnings"]] == [
        ".claude/rules/b.md can't be copied",
        ".claude/rules/d.md can't be copied",
    ]


def test_a_rule_whose_copy_fails_half_way_leaves_nothing_behind(world):
    world.write({CLAUDE_RULE: scoped("src/**"), ".claude/rules/s.md": "MARK_s\n"})
    world.write({RULE: "\ufeff" + rule("description: old", body="Old\n")})
    answer = world.json("rule", "copy", CLAUDE_RULE, "s", "--to", "codebuddy", "--yes")
    assert answer["files"] == [str(world.path(".codebuddy/rules/s.md"))]
    assert "BOM" in answer["warnings"][0]


@pytest.mark.parametrize("files", [{}, {"infra/a.tf": ""}])
def test_a_copy_is_needed_where_the_original_does_not_trigger(world, files):
    world.write(files | {CLAUDE_RULE: scoped("infra/")})
    assert "No copy" not in world.ok("rule", "copy", "r", "--to", "copilot", "--yes")
    touch = world.json("context", "--agent", "copilot", "--touch", "infra/a.tf")["touches"][0]
    assert len(touch["injected"]) == 1


@pytest.mark.parametrize("agent", ["codex", "gemini", "atomcode", "kodacode"])
def test_an_always_rule_goes_into_a_main_file_once(world, agent):
    world.write(GEMINI_TRUST | {RULE: "MARK_r [d](../../d.md)\n", "CODEBUDDY.md": "a", "d.md": ""})
    for _ in range(2):
        world.ok("rule", "copy", "r", "--to", agent, "--agent", "codebuddy", "--yes")
    (part,) = world.json("context", "--agent", agent)["startup"]
    assert part["text"].strip() == "## r\n\nMARK_r [d](d.md)"


def test_what_the_copy_would_not_send_is_named(world):
    world.write({RULE: "Text\n\n@../../d.md\n", "d.md": "MARK_d\n"})
    answer = world.json("rule", "copy", "r", "--to", "copilot", "--yes")
    loss, cause = answer["warnings"]
    assert loss == "Copilot CLI wouldn't get “MARK_d” from d.md"
    assert "follows no @path in a rule" in cause
    world.ok("undo")
    assert world.json("rule", "copy", "r", "--to", "claude", "--yes")["warnings"] == []


def copy_to_codex(world, text, main):
    world.write({CLAUDE_RULE: text, "CLAUDE.md": "Own\n", "AGENTS.md": main})
    return world.json("rule", "copy", "r", "--to", "codex", "--yes")


def test_the_same_lines_in_another_order_are_no_copy(world):
    assert copy_to_codex(world, "# Do\nA\n# Don't\nB\n", "# Do\nB\n# Don't\nA\n")["written"]


@pytest.mark.parametrize(
    ("text", "main", "said"),
    [
        ("A[^1]\n\n[^1]: One\n", "B[^1]\n\n[^1]: Two\n", "would define [^1] in two ways"),
        ("Text\n", "Run:\n```sh\nmake\n", "part of the code block at AGENTS.md:2"),
    ],
)
def test_a_copy_that_its_new_file_would_misread_is_warned_of(world, text, main, said):
    (warning,) = copy_to_codex(world, text, main)["warnings"]
    assert said in warning


def test_a_closed_fence_and_a_like_definition_are_no_fault(world):
    main = "[g]\n\n[g]: https://example.com\n\n```sh\nmake\n```\n"
    assert copy_to_codex(world, "See [g]\n\n[g]: https://example.com\n", main)["warnings"] == []


def test_a_rule_that_is_imported_can_be_copied_and_a_refusal_names_the_import(world):
    world.write({CLAUDE_RULE: "MARK_r\n", "CLAUDE.md": f"@{CLAUDE_RULE}\n"})
    assert "the import in CLAUDE.md" in world.refused("rule", "set", "r", "--disable")
    assert world.json("rule", "copy", "r", "--to", "codebuddy", "--yes")["warnings"] == []
    assert world.sent("--agent", "codebuddy") == ["r"]


def test_a_copy_that_another_copys_import_repeats_is_warned_of(world):
    world.write({RULE: "Text @b.md\n", ".codebuddy/rules/b.md": "Twice\n"})
    (warning,) = world.json("rule", "copy", "r", "b", "--to", "claude", "--yes")["warnings"]
    assert "second copy of “Twice”" in warning


def test_a_copy_names_a_project_file_for_which_it_differs(world):
    world.write({RULE: scoped("src/**"), "src/a.ts": "", "src/.env": ""})
    notes = world.json("rule", "copy", "r", "--to", "claude", "--yes")["notes"]
    assert f"{RULE} differs for 1 file of this project, such as src/.env" in notes


def test_a_pattern_for_any_depth_is_spelt_as_a_bare_name_where_that_works(world):
    world.write({CLAUDE_RULE: scoped("Makefile")})
    world.ok("rule", "copy", "r", "--to", "codebuddy", "--yes")
    assert world.rows("--agent", "codebuddy")["r.md"]["patterns"] == ["Makefile", "**/Makefile/**"]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_a_rule_whose_patterns_are_hidden_by_its_encoding_is_not_copied(world, codec):
    world.write({RULE: scoped("src/**").encode(codec)})
    assert "can't be copied" in world.refused("rule", "copy", "r", "--to", "claude", "--yes")
