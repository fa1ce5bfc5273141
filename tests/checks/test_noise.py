"""One cause is one finding, and what is there by design is none."""

import subprocess

import pytest

from tests.checks.planting import finding, findings, planted
from tests.commands import MEMTUI
from tests.samples import COPILOT_MAIN, MAIN, RULE, SAYING, rule, scoped

OTHER_LINES = "\n\n".join(
    f"Keep the {word} short and plain." for word in ("names", "notes", "logs")
)


def codes(world, *words):
    return [found["code"] for found in findings(world, *words)]


def test_dead_links_in_many_files_are_one_finding_that_names_each(world):
    files = {f".claude/rules/{name}.md": f"See [it]({name}-gone.md)." for name in "abc"}
    (found,) = findings(planted(world, files))
    assert found["path"] == str(world.path(".claude/rules/a.md"))
    assert ".claude/rules/b.md:1 and .claude/rules/c.md:1" in found["message"]


@pytest.mark.parametrize(
    ("folder", "expected"), [("web", ["no-match"]), ("templates/app", []), (".tool/x", [])]
)
def test_a_nested_rule_is_checked_unless_it_is_a_sample(world, folder, expected):
    path = f"{folder}/.github/instructions/a.instructions.md"
    planted(world, {COPILOT_MAIN: "Use tabs.", path: rule('applyTo: "**/*.rb"')})
    assert codes(world) == expected


def test_a_secret_in_a_template_is_still_found(world):
    planted(world, {"CLAUDE.md": "a", "templates/CLAUDE.md": "password: Welcome2025!x"})
    assert codes(world) == ["secret"]


def test_two_main_files_are_no_finding_if_each_has_its_reader(world):
    planted(world, {"CLAUDE.md": SAYING, "AGENTS.md": "Use tabs."})
    assert finding(world, "hidden")["severity"] == "info"
    world.write({".codex/config.toml": ""})
    assert findings(world) == []
    assert "AGENTS.md isn't sent" in world.run("check", "--agent", "claude").out


def test_hidden_files_at_the_top_and_below_are_one_warning(world):
    planted(world, {"CLAUDE.md": SAYING, "AGENTS.md": "Use tabs.", "src/AGENTS.md": "Use types."})
    (found,) = findings(world)
    assert found["severity"] == "warning"
    assert "1 more file" in found["message"]


def test_a_wrong_name_is_one_finding_for_all_agents(world):
    planted(world, {"CLAUDE.md": SAYING, COPILOT_MAIN: "Use types.", "AGENT.md": "Use tabs."})
    assert codes(world) == ["wrong-name"]


def test_a_nested_file_is_one_finding_for_every_start(world):
    files = {"web/.cursorrules": "Use tabs.", "web/.cursor/rules/a.mdc": rule("alwaysApply: true")}
    assert codes(planted(world, files), "--agent", "cursor") == ["nested-not-read"]


def test_one_dead_pattern_in_two_rules_is_one_finding(world):
    head = 'paths: ["src/**", "old/api/**"]'
    files = {f".claude/rules/{name}.md": rule(head, body=name) for name in "ab"}
    (found,) = findings(planted(world, files))
    assert "1 more rule" in found["message"]


@pytest.mark.parametrize(("password", "expected"), [("postgres", []), ("Zq81mvkw", ["secret"])])
def test_a_password_that_is_the_users_name_is_no_secret(world, password, expected):
    planted(world, {MAIN: f"Use postgres://postgres:{password}@db:5432/shop"})
    assert codes(world) == expected


def test_a_lone_tag_is_no_repeated_instruction(world):
    tags = "<safeguards_for_unstable_runs>\n\na\n\n</safeguards_for_unstable_runs>"
    assert findings(planted(world, {MAIN: tags})) == []


def test_a_rule_is_mended_although_it_shares_a_line_with_another_file(world):
    path = ".cursor/rules/a.mdc"
    text = rule('globs: ["src/**", "lib/**"]', body=f"{SAYING}\n\n{OTHER_LINES}")
    planted(world, {"AGENTS.md": SAYING, path: text})
    found = finding(world, "inline-list")
    assert found["message"].startswith('["src/**", "lib/**"] doesn\'t match')
    said = world.run("check", "--fix", "--yes")
    assert "globs: src/**,lib/**\n" in world.read(path)
    assert "second copy" in said.out + said.err


def test_a_rule_is_narrowed_although_it_shares_a_heading_with_another(world):
    files = {
        ".claude/rules/a.md": rule("globs: src/**", body="## Names\n\nUse tabs."),
        ".github/instructions/b.instructions.md": "## Names\n\nUse types.",
    }
    planted(world, files)
    assert all(found["fix"] for found in findings(world) if found["code"] == "misspelt-key")
    world.run("check", "--fix", "--yes")
    assert "misspelt-key" not in codes(world)


def test_a_tie_between_folders_is_settled_alike_in_every_run(world):
    files = {f"{name}/api/a.ts": "" for name in ("www", "xxx", "yyy", "zzz")}
    world.write(files | {RULE: scoped("old/api/**")})
    for seed in "123":
        world.monkeypatch.setenv("PYTHONHASHSEED", seed)
        assert b"www/api" in subprocess.run([*MEMTUI, "check"], capture_output=True).stdout
