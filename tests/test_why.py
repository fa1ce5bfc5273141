"""Verdicts, their causes and their suggestions."""

import pytest

from tests.samples import CLAUDE_RULE, RULE, rule, scoped

# The pattern as written, the path, then the cause, the part that failed and the suggestion.
MISSES = [
    ("src/api/**/*.ts", "src/api/user.tsx", "extension", "tsx", "src/api/**/*.{ts,tsx}"),
    ("src/*.{ts,js}", "src/a.py", "extension", "py", "src/*.{ts,js,py}"),
    ("src/api/**", "src/web/a.ts", "folder", "web", "src/web/**/*.ts"),
    ("**/api/*.ts", "src/web/a.ts", "folder", "src/web", "src/web/**/*.ts"),
    ("src/*.ts", "src/a/b/c.ts", "depth", "a/b", "src/**/*.ts"),
    ("src/**", "pkg/src/a.ts", "depth", "pkg", "**/src/**"),
    ("src/**/*.ts", "Src/a.ts", "letter-case", "Src", "Src/**/*.ts"),
    ("**/*.yml", ".github/ci.yml", "dot-folder", ".github", ".github/**/*.yml"),
    ("src/**", "src/.env", "dot-file", ".env", "src/.env"),
    ("src/**/*.test.ts", "src/a.ts", "name", "a.ts", "src/**/*.ts"),
    ("./src/**", "src/a.ts", "dot-slash", None, "src/**"),
    ("/src/**", "src/a.ts", "leading-slash", None, "src/**"),
    ("src/", "src/a.ts", "trailing-slash", None, "src/**"),
    ("src", "src/a.ts", "bare-folder", None, "src/**"),
    ("src/**.ts", "src/a/b.ts", "depth", None, "src/**/*.ts"),
    ("app/[id]/*.tsx", "app/[id]/p.tsx", "brackets", "[id]", "app/[[]id]/*.tsx"),
    (r"app/\[id\]/*.tsx", "app/[id]/p.tsx", "brackets", "[id]", "app/[[]id]/*.tsx"),
    ('["src/**", "lib/**"]', "lib/a.ts", "inline-list", None, "lib/**"),
    ("src/** # code", "src/a.ts", "trailing-comment", None, "src/**"),
    ("src/(a|b)/**", "src/a/x.ts", "braces", None, "src/{a,b}/**"),
    ("**/*.test.ts", "src/a.spec.ts", "name", "a.spec.ts", "src/**/*.spec.ts"),
    ("src/**，lib/**", "lib/a.ts", "full-width-comma", None, "lib/**"),
    ("src/*.{ts, tsx}", "src/a.tsx", "braces", None, "src/*.{ts,tsx}"),
]


def verdict(world, *words):
    return world.json("why", *words, "--rule", "r")["touches"][-1]["verdicts"][0]


@pytest.mark.parametrize(("pattern", "path", "cause", "part", "suggestion"), MISSES)
def test_a_miss_has_its_cause_and_a_pattern_that_works(
    world, pattern, path, cause, part, suggestion
):
    world.write({RULE: rule(f"paths: {pattern}")})
    found = verdict(world, path)
    assert (found["triggered"], found["reason"]["code"]) == (False, cause)
    assert (found["failed_at"], found["suggestion"]) == (part, suggestion)
    world.ok("rule", "set", "r", "--paths", suggestion)
    assert verdict(world, path)["triggered"]


def test_a_hit_names_the_pattern_and_its_line(world):
    world.write({RULE: scoped("lib/**", "src/**")})
    found = verdict(world, "src/new.ts")
    assert (found["pattern"], found["reason"]["line"]) == ("src/**", 5)
    assert found["reason"]["evidence"] == "observed"


def test_the_closest_pattern_explains_the_miss(world):
    world.write({RULE: scoped("docs/**", "src/api/*.ts", "*.py")})
    assert verdict(world, "src/api/a.tsx")["pattern"] == "src/api/*.ts"


def test_a_path_outside_the_project(world):
    world.write({RULE: scoped("*.ts")})
    assert verdict(world, "../other/a.ts")["reason"]["code"] == "outside"


def test_a_folder_is_named_as_such(world):
    world.write({RULE: scoped("src/**"), "src": {}})
    assert verdict(world, "src")["reason"]["code"] == "is-folder"


def test_an_exclusion_that_has_no_effect_is_named(world):
    world.write({CLAUDE_RULE: scoped("src/**", "!src/gen/**")})
    assert "!src/gen/** doesn't exclude it" in verdict(world, "src/gen/a.ts")["reason"]["message"]


def test_a_rule_is_injected_once(world):
    world.write({RULE: scoped("*.ts")})
    assert "already sent for a.ts" in verdict(world, "a.ts", "b.ts")["reason"]["message"]


def test_grep_triggers_nothing_though_the_manual_says_so(world):
    world.write({RULE: scoped("*.ts")})
    found = verdict(world, "a.ts", "--tool", "grep")
    assert (found["triggered"], found["reason"]["manual"]) == (
        False,
        "Glob and Grep trigger rules too",
    )
    assert verdict(world, "a.ts", "--tool", "Edit")["triggered"]


def test_the_manuals_table_is_given_where_it_differs(world):
    world.write({RULE: rule("paths: *.ts")})
    assert "The manual says instead: a rule with `paths`" in world.ok("why", "a.ts", "--rule", "r")


def test_a_nested_file_that_the_touch_does_not_reach(world):
    world.write({"pkg/CODEBUDDY.md": "x"})
    assert "only for files under pkg/" in world.ok("why", "a.ts", "--rule", "pkg/CODEBUDDY.md")


def test_carets_stand_under_the_failed_part_with_chinese_names(world):
    world.write({RULE: scoped("文档/*.md")})
    assert "  path     文档/a.txt\n" + " " * 18 + "^^^\n" in world.ok("why", "文档/a.txt")


def test_many_misses_get_a_line_each(world):
    world.write({f".codebuddy/rules/r{n}.md": scoped(f"p{n}/**") for n in range(50)})
    text = world.ok("why", "p7/a.ts")
    assert (text.count("did not trigger"), text.count("triggered: p7/** matches")) == (49, 1)
    assert text.startswith("Read p7/a.ts (no such file): 1 triggers (+3) · 49 do not\n")


@pytest.mark.parametrize("others", [0, 50])
@pytest.mark.parametrize(("pattern", "path", "cause", "part", "suggestion"), MISSES)
def test_a_new_pattern_is_printed_only_for_a_near_miss(
    world, others, pattern, path, cause, part, suggestion
):
    world.write({f".codebuddy/rules/{n}.md": scoped("**/*.php") for n in range(others)})
    text = world.write({RULE: rule(f"paths: {pattern}")}).ok("why", path)
    is_near = cause not in ("folder", "name") and part != "py"
    assert text.count("would match") == text.count(f"{suggestion} would match") == is_near


@pytest.mark.parametrize(
    ("patterns", "path", "cause"),
    [
        (["*.ts", "!*.test.ts"], "a.test.ts", "excluded"),
        (["./src/**"], "src/a.ts", "dot-slash"),
        (["src/**/*.ts"], "src/a.tsx", "extension"),
        (["app/[id]/*"], "app/[id]/a.ts", "brackets"),
    ],
)
def test_claude_misses(world, patterns, path, cause):
    world.write({CLAUDE_RULE: scoped(*patterns)})
    assert verdict(world, path)["reason"]["code"] == cause


def test_the_nearest_pattern_is_the_one_that_got_furthest(world):
    world.write({RULE: scoped("pkg/qwik/src/**/*.ts", "pkg/react/src/**/*.ts")})
    (verdict,) = world.json("why", "pkg/react/a.ts")["touches"][0]["verdicts"]
    assert verdict["pattern"] == "pkg/react/src/**/*.ts"


def test_a_pattern_whose_only_files_are_in_dot_folders_says_so(world):
    world.write({RULE: scoped("**/*.yml"), ".github/ci.yml": ""})
    assert "as in .github/ci.yml" in world.json("check")["findings"][0]["message"]


def test_a_rules_name_is_told_from_a_path(world):
    assert "--rule r`" in world.write({RULE: scoped("src/**")}).ok("why", "r")
    assert "--rule r`" not in world.write({"r": ""}).ok("why", "r")
