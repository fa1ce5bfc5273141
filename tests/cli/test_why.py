"""What `why` prints: verdicts, their causes and their suggestions."""

import pytest

from tests.driving import has
from tests.samples import CLAUDE_RULE, RULE, SKILL, rule, scoped, skill

# The pattern as written, the path, then the cause, the part that failed and the suggestion.
MISSES = [
    ("src/api/**/*.ts", "src/api/user.tsx", "extension", "tsx", "src/api/**/*.{ts,tsx}"),
    ("src/*.{ts,js}", "src/a.py", "extension", "py", None),
    ("src/api/**", "src/web/a.ts", "folder", "web", None),
    ("**/api/*.ts", "src/web/a.ts", "folder", "src/web", None),
    ("src/*.ts", "src/a/b/c.ts", "depth", "a/b", "src/**/*.ts"),
    ("src/**", "pkg/src/a.ts", "depth", "pkg", "**/src/**"),
    ("src/**/*.ts", "Src/a.ts", "letter-case", "Src", "{src,Src}/**/*.ts"),
    ("**/*.yml", ".github/ci.yml", "dot-folder", ".github", "{**,.github/**}/*.yml"),
    ("src/**", "src/.env", "dot-file", ".env", "src/**/{*,.*}"),
    ("src/**/*.test.ts", "src/a.ts", "name", "a.ts", None),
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
    ("**/*.test.ts", "src/a.spec.ts", "name", "spec", "**/*.{test,spec}.ts"),
    ("src/**，lib/**", "lib/a.ts", "full-width-comma", None, "lib/**"),
    ("src/*.{ts, tsx}", "src/a.tsx", "braces", None, "src/*.{ts,tsx}"),
    ("src/api/**", "src/a.ts", "folder", None, None),
    ("./docs/**", "src/a.ts", "folder", "src", None),
    ("/docs/**", "src/a.ts", "folder", "src", None),
    ("./src/*.ts", "src/a.tsx", "dot-slash", "tsx", "src/*.{ts,tsx}"),
    ("src/*.py", "src/a/b.ts", "extension", "ts", None),
    ("**/*.php", ".a/.b/c.md", "extension", "md", None),
    ("**/odh/index.ts", "odh/a/b/c.ts", "name", "c.ts", None),
    ("templates/**", ".tools/a/templates/b.md", "depth", ".tools/a", None),
    ("src/*.ts", "src/a/b.tsx", "depth", "a", "src/**/*.{ts,tsx}"),
    ("src/*/*.ts", "src/a.ts", "depth", None, "src/**/*.ts"),
    ("**/*.test.ts", "a.spec.tsx", "name", "spec.tsx", "**/*.{test,spec}.{ts,tsx}"),
    ("**/*.md", "README.MD", "letter-case", "README.MD", "**/*.{md,MD}"),
    ("**/*.json", ".eslintrc.json", "dot-file", ".eslintrc.json", "**/{*,.*}.json"),
    ("src/models/**", "src/modals/a.ts", "folder", "modals", None),
    ("api/v1/**", "api/v2/a.ts", "folder", "v2", None),
    ("packages/r/**", "packages/b/a.ts", "folder", "b", None),  # The rule is named after it.
    ("frontend/src/**", "backend/src/a.ts", "folder", "backend", None),
    ("{src/api,lib}/*.ts", "src/apis/a.ts", "folder", "apis", "{src/{api,apis},lib}/*.ts"),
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
    assert found["near"] == bool(suggestion)
    if suggestion:
        world.ok("rule", "set", "r", "--paths", suggestion)
        assert verdict(world, path)["triggered"]


def test_a_suggestion_shows_the_files_before_and_after(world):
    world.write({RULE: scoped("src/*.ts"), "src/a.ts": "", "src/b.tsx": "", "src/c.tsx": ""})
    assert verdict(world, "src/b.tsx")["matches"] == {"before": 1, "after": 3}
    text = world.ok("why", "src/b.tsx", "--rule", "r").replace("\u00a0", " ")
    assert "src/*.{ts,tsx}   1 → 3 files\n    + src/b.tsx\n    + src/c.tsx\n" in text


def test_a_nested_files_pattern_is_explained_and_edited_as_it_is_written(world):
    world.write({"pkg/CODEBUDDY.md": scoped("*.ts")})
    (found,) = world.json("why", "pkg/a/b.ts")["touches"][0]["verdicts"]
    assert (found["pattern"], found["failed_at"], found["suggestion"]) == ("*.ts", "a", "**/*.ts")


def test_many_braces_with_slashes_are_explained_at_once(world):
    world.write({CLAUDE_RULE: scoped("{a/,b/}" * 40 + "*.ts")})
    assert verdict(world, "a/x.ts")["triggered"] is False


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
    assert (
        text.count("Change it to") == text.count(f"Change it to {suggestion}\n") == bool(suggestion)
    )


@pytest.mark.parametrize(
    ("patterns", "path", "cause"),
    [
        (["*.ts", "!*.test.ts"], "a.test.ts", "excluded"),
        (["src/*.ts", "!*.test.ts"], "lib/a.test.ts", "folder"),
        (["distributions/**"], "frontend/a.ts", "folder"),
        (["docs"], "frontend/a.ts", "folder"),
        (["Makefile"], "frontend/a.ts", "name"),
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


@pytest.mark.parametrize(
    ("patterns", "path", "nearest"),
    [
        (["**/config/modules.js", "**/config/webpack.*.js"], "config/rspack.dev.js", 1),
        (["backend/**", "**/routes/**"], "web/routes.ts", 1),
        (["src/**/*theme*", "src/**/*Theme*"], "lib/ThemeBox.tsx", 1),
        (["packages/gone/src/**", "packages/a/src/**"], "packages/b/src/c.ts", 1),
        (["docs/**", "lib/**"], "src/a.ts", 0),
    ],
)
def test_of_equally_near_patterns_the_likest_is_explained(world, patterns, path, nearest):
    world.write({RULE: scoped(*patterns), "packages/a/src/a.ts": ""})
    said = world.ok("why", path, "--rule", "r")
    has(
        said,
        f"pattern  {patterns[nearest]}",
        f"nearest of 2 patterns; also {patterns[1 - nearest]}",
    )


def test_a_claude_patterns_line_is_counted_past_other_keys(world):
    world.write({CLAUDE_RULE: rule("description: a", "paths:", '  - "lib/**"', '  - "src/**"')})
    assert verdict(world, "src/a.ts")["reason"]["line"] == 5


def test_a_rule_that_was_sent_earlier_names_the_path_that_sent_it(world):
    world.write({RULE: scoped("*.ts")})
    assert "was sent earlier: a.ts triggered it" in world.ok("why", "a.ts", "b.py")
    assert "it matches, but was already sent for a.ts" in world.ok("why", "a.ts", "b.ts")


def test_a_skills_name_in_place_of_a_path_gets_a_hint(world):
    world.write({SKILL: skill("a")})
    assert "a is a skill's name. Ask with `memtui why PATH --rule a`" in world.ok("why", "a")


def test_many_files_that_never_load_for_one_cause_are_counted(world):
    world.write({f".codebuddy/memory/2026-01-0{day}.md": "Note" for day in range(1, 10)})
    said = world.ok("why", "a.ts", "--agent", "codebuddy")
    assert (said.count("never loads"), "The same goes for 6 more files" in said) == (3, True)
