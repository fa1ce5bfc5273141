"""What a finding says, where it points, and how severe it is."""

import subprocess

import pytest

from memtui.codes import FINDINGS
from tests.checks.planting import findings, planted
from tests.layout import lay_out, load_cases
from tests.samples import AWS_KEY, CLAUDE_RULE, COPILOT_MAIN, MAIN, RULE, SAYING, rule, scoped
from tests.systems import need_git


def test_other_peoples_nested_files_are_only_information(world):
    found = findings(planted(world, {"vendor/x/AGENTS.md": "a", MAIN: "b"}))
    assert [row["severity"] for row in found] == ["info"]


def test_a_file_for_another_agent_is_at_most_information(world):
    planted(world, {MAIN: "a", "AGENTS.md": "b"})
    assert [f["severity"] for f in findings(world)] == ["info"]
    assert findings(world.write({".kodacode": {}})) == []


def test_every_warning_and_error_says_what_to_do(world):
    for name, code in FINDINGS.items():
        assert bool(code.advice) == (code.severity != "info"), name
    (found,) = findings(planted(world, {RULE: scoped("*.rs")}))
    assert found["message"].endswith(FINDINGS["no-match"].advice)


@pytest.mark.parametrize("case", load_cases("findings"), ids=lambda case: case["name"])
def test_small_inputs_from_real_projects(world, case):
    cwd = lay_out(case, world.root)[0]
    found = findings(world, "-C", str(cwd), "--agent", case["agent"])
    assert [row["code"] for row in found] == case["codes"], case["want"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({RULE: rule("globs: src/**", "alwaysApply: false")}, "never loads: `globs` does nothing"),
        ({RULE: scoped(*(f"*.{ending}" for ending in "vwxyz"))}, "none of its 5 patterns"),
        ({RULE: scoped("./src/**", "./lib/**")}, "1 more pattern"),
        ({f".codebuddy/rules/{copy}{n}.md": f"# {n}\n{SAYING}".replace("whole", n * 9) for copy in ("", "old/") for n in "abc"}, "3 files in"),
        ({f".codebuddy/rules/{n}.md": f"[{n}](../common/{n}.md)" for n in "abc"}, "in 2 other files"),
        ({name.format(n): SAYING.replace("whole", n * 9) for name in (".claude/rules/{}.md", ".github/instructions/{}.instructions.md") for n in "abc"}, "3 files in"),
        ({COPILOT_MAIN: "@../AGENTS.md", "AGENTS.md": SAYING}, "sent twice"),
    ],
)  # fmt: skip
def test_one_cause_is_one_finding(world, files, said):
    (found,) = findings(planted(world, files))
    assert said in found["message"]


def test_an_unquoted_pattern_is_found_on_its_own_line(world):
    (found,) = findings(planted(world, {CLAUDE_RULE: rule("paths:", "  - lib/**", "  - **/*.ts")}))
    assert (found["line"], found["message"].startswith("**/*.ts needs quotes")) == (4, True)


def test_the_variables_of_a_hook_in_a_worktree_mislead_nothing(world):
    need_git()
    planted(world, {".gitignore": "*.local.md", "src/CLAUDE.local.md": "a", "CLAUDE.md": "b"})
    subprocess.run(["git", "-C", world.path(""), "add", "-A"], check=True)
    world.monkeypatch.setenv("GIT_DIR", str(world.path(".git")))
    assert findings(world) == []
    assert findings(world, "-C", "src") == []


def test_a_file_in_another_agents_own_folder_is_no_finding(world):
    planted(world, {MAIN: "a", ".claude/AGENTS.md": "b", "src/AGENTS.md": "c"})
    paths = [found["path"] for found in findings(world, "--agent", "codebuddy")]
    assert paths == [str(world.path("src/AGENTS.md"))]


def test_a_secret_is_found_in_a_file_of_another_encoding(world):
    planted(world, {RULE: f"Use {AWS_KEY} na configuração padrão".encode("cp1252")})
    assert {found["code"] for found in findings(world)} == {"encoding", "secret"}


def test_a_budget_that_two_agents_pass_is_one_finding(world):
    planted(world, {"CLAUDE.md": SAYING, COPILOT_MAIN: "Use tabs."})
    (found,) = findings(world, "--budget", "1")
    assert found["agents"] == ["claude", "copilot"]
    assert "That is in Claude Code, and it costs ~" in found["message"]


def test_many_passwords_in_skills_are_one_finding_and_hide_no_vendors_key(world):
    body = "password: Welcome2025!x"
    files = {
        f".claude/skills/{name}/SKILL.md": rule("description: d", body=body) for name in "abcd"
    }
    files[".claude/skills/e/SKILL.md"] = rule("description: d", body=AWS_KEY)
    passwords, key = findings(planted(world, files))
    assert "the same goes for b:4, c:4 and d:4" in passwords["message"]
    assert "AWS" in key["message"]


def test_an_untrusted_codex_config_is_noted_only_if_it_bears_on_loading(world):
    assert findings(planted(world, {".codex/config.toml": 'model = "a"'})) == []
    (found,) = findings(world.write({".codex/config.toml": "project_doc_max_bytes = 9"}))
    assert 'trust_level = "trusted"' in found["message"]


@pytest.mark.parametrize("path", [RULE, CLAUDE_RULE])
@pytest.mark.parametrize("paths", ["paths:\n  - “src/**”", "paths: [‘src/**’]"])
def test_curly_quotes_around_a_pattern_are_taken_off(world, path, paths):
    world.write({path: rule("alwaysApply: false", paths), "src/a.ts": ""})
    assert "quotes" in world.json("check")["findings"][0]["message"]
    world.ok("check", "--fix", "--yes")
    assert world.read(path) == scoped("src/**")
