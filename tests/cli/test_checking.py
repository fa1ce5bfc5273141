"""The exit codes and output formats of `check`."""

import json

import pytest

from tests.checks.planting import planted
from tests.samples import AWS_KEY, ENTRIES, RULE, rule, scoped


@pytest.mark.parametrize(
    "words", ["", "--json", "--format github", "--format sarif", "--fix --yes"]
)
def test_a_secret_is_never_printed(world, words):
    entries = f"- {'x' * 45} {AWS_KEY}\n" + "- {PAD:4000:y}\n" + f"- {'z' * 45} {AWS_KEY}\n"
    planted(world, {RULE: rule("globs: src/**", body=AWS_KEY), ENTRIES: entries})
    result = world.run("check", *words.split())
    assert "secret" in result.out
    assert AWS_KEY[:9] not in result.out + result.err


@pytest.mark.parametrize(
    ("level", "code"), [("warning", 1), ("info", 1), ("error", 0), ("never", 0)]
)
def test_exit_codes(world, level, code):
    planted(world, {RULE: scoped("*.rs")})
    assert (world.run("check").code, world.run("check", "--fail-on", level).code) == (1, code)


def test_github_and_sarif(world):
    planted(world, {".codebuddy/rules/a,b%.md": rule("globs: src/**")})
    line = "::error file=.codebuddy/rules/a%2Cb%25.md,line=2,title=misspelt-key::`globs` does"
    assert world.run("check", "--format", "github").out.startswith(line)
    run = json.loads(world.run("check", "--format", "sarif").out)["runs"][0]
    assert run["tool"]["driver"]["rules"][0]["id"] == run["results"][0]["ruleId"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": ".codebuddy/rules/a%2Cb%25.md"},
        "region": {"startLine": 2},
    }


def test_sarif_doubles_braces_gives_help_and_names_the_real_file(world):
    link = {RULE: {"symlink": "../../docs/r.md"}, "docs/r.md": scoped("src/*.{ts, tsx}")}
    run = json.loads(planted(world, link).run("check", "--format", "sarif").out)["runs"][0]
    (result,), (described,) = run["results"], run["tool"]["driver"]["rules"]
    assert "src/*.{{ts, tsx}}" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "docs/r.md"
    assert described["fullDescription"]["text"]
    assert described["help"]["text"]


def test_check_says_once_what_to_do(world):
    world.write({f".codebuddy/rules/{name}.md": scoped(f"{name}/**/*.zz") for name in "ab"})
    printed = world.write({"src/a.ts": ""}).ok("check", "--fail-on", "never")
    assert (printed.count("no-match"), printed.count("Correct the patterns")) == (2, 1)
