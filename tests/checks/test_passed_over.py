"""A file that a user could take for an agent's instructions is always named, with the cause."""

import pytest

from tests.checks.planting import findings
from tests.driving import has
from tests.layout import lay_out, load_cases
from tests.samples import SAYING, rule

TRUSTED = {"~/.gemini/trustedFolders.json": '{"{ROOT}": "TRUST_FOLDER"}'}
# Each agent's file for every project, and the variable that moves it.
USER_FILES = {
    "codebuddy": (".codebuddy/CODEBUDDY.md", "CODEBUDDY_CONFIG_DIR"),
    "claude": (".claude/CLAUDE.md", "CLAUDE_CONFIG_DIR"),
    "codex": (".codex/AGENTS.md", "CODEX_HOME"),
    "gemini": (".gemini/GEMINI.md", "GEMINI_CLI_HOME"),
    "copilot": (".copilot/copilot-instructions.md", "COPILOT_HOME"),
    "atomcode": (".atomcode/ATOMCODE.md", "ATOMCODE_HOME"),
    "kodacode": (".config/kodacode/AGENTS.md", "XDG_CONFIG_HOME"),
}


def reason_for(world, name, agent):
    """Why `list` says that a file isn't sent."""
    rows = world.json("list", "--agent", agent)["sources"]
    (row,) = (row for row in rows if row["path"] == str(world.path(name).resolve()))
    assert row["state"] == "skipped"
    return row["reason"]


@pytest.mark.parametrize("case", load_cases("reports"), ids=lambda case: case["name"])
def test_cases_from_public_reports(world, case):
    cwd, env, _ = lay_out(case, world.root)
    for name, value in env.items():
        world.monkeypatch.setenv(name, value)
    said = world.run(*case["run"], "-C", str(cwd)).out
    has(said, *case["says"])
    assert [text for text in case["never_says"] if text in said] == [], case["want"]


@pytest.mark.parametrize("agent", USER_FILES)
def test_a_file_that_a_variable_leaves_behind(world, agent):
    name, variable = USER_FILES[agent]
    world.write({f"~/{name}": "a", "../moved": {}})
    world.monkeypatch.setenv(variable, str(world.root / "moved"))
    reason = reason_for(world, f"~/{name}", agent)
    assert (reason["code"], reason["message"].split()[0]) == ("left-behind", variable)
    assert "Unset it" in reason["advice"]


@pytest.mark.parametrize("agent", USER_FILES)
def test_a_file_in_the_home_folder_itself(world, agent):
    name = "GEMINI.md" if agent == "gemini" else "AGENTS.md"
    reason = reason_for(world.write({f"~/{name}": "a"}), f"~/{name}", agent)
    assert reason["message"].endswith(f"~/{USER_FILES[agent][0]}")


@pytest.mark.parametrize("agent", ["codex", "gemini", "copilot", "atomcode", "kodacode"])
def test_a_file_above_a_nested_git_root(world, agent):
    name = "../GEMINI.md" if agent == "gemini" else "../AGENTS.md"
    world.write(TRUSTED | {name: "a", "../.git/HEAD": "", ".git": "gitdir: ../.git/modules/a"})
    assert reason_for(world, name, agent)["code"] == "above-root"
    (found,) = findings(world, "--agent", agent)
    assert found["severity"] == "warning"


@pytest.mark.parametrize(
    ("agent", "name", "right_name"),
    [
        ("codex", "AGENT.md", "AGENTS.md"),
        ("codex", "codex.md", "AGENTS.md"),
        ("claude", "CLAUDE.md.txt", "CLAUDE.md"),
        ("claude", "CLAUDE-local.md", "CLAUDE.local.md"),
        ("gemini", ".gemini.md", "GEMINI.md"),
        ("copilot", "copilot-instructions.md", ".github/copilot-instructions.md"),
        ("copilot", ".github/copilot_instruction.md", ".github/copilot-instructions.md"),
        ("cursor", ".cursorrule", ".cursorrules"),
        ("kodacode", "AGENTS.markdown", "AGENTS.md"),
    ],
)
def test_a_nearly_right_name(world, agent, name, right_name):
    reason = reason_for(world.write({name: "a"}), name, agent)
    assert reason["message"].endswith(f"it reads {right_name}")


@pytest.mark.parametrize("agent", ["codex", "atomcode", "kodacode"])
def test_a_subfolders_file_is_named_and_checked_as_for_a_start_there(world, agent):
    world.write({"backend/AGENTS.md": "Use tabs.\n", "docs/a.md": "a"}).git()
    said = world.ok("check", "--agent", agent)
    has(said, "backend/AGENTS.md isn't sent", "no findings, but 1 file isn't sent")
    (row,) = world.json("check", "--agent", agent)["passed_over"]
    assert row["reason"]["code"] == "below-start"

    (found,) = findings(world.write({"backend/AGENTS.md": "@../docs/a.md\n"}), "--agent", agent)
    assert found["message"].startswith("for a start in backend/, ")


def test_a_subfolders_rules_are_checked_as_for_a_start_there(world):
    world.write({"CODEBUDDY.md": "a", "web/.codebuddy/rules/r.md": rule("globs: src/**")})
    assert [found["code"] for found in findings(world)] == ["misspelt-key", "nested-not-read"]


def test_a_nested_file_that_repeats_the_roots_under_another_title(world):
    lines = "".join(f"- {SAYING.strip()} Case {name}.\n" for name in "abcd")
    world.write({"AGENTS.md": f"# All\n\n{lines}", "api/AGENTS.md": f"# API\n\n{lines}"}).git()
    for agent in ("codex", "copilot", "cursor"):
        assert [found["code"] for found in findings(world, "--agent", agent)] == ["repeated"]


def test_a_file_that_git_ignores_is_listed_but_an_ignored_folder_is_not_checked(world):
    world.write({"CLAUDE.md": "a", ".gitignore": "*.local.md\ntmp/\n", "web/a.ts": ""})
    world.write({"web/CLAUDE.local.md": "b", "tmp/x/CLAUDE.md": "@gone.md"}).git()
    has(world.ok("list"), "web/CLAUDE.local.md", "tmp/x/CLAUDE.md")
    assert findings(world) == []


def test_another_agents_file_is_not_passed_over_while_that_agent_is_checked(world):
    world.write({"CLAUDE.md": "a", "CODEBUDDY.md": "b"})
    assert world.ok("check").endswith("no problems.\n")
    has(world.ok("check", "--agent", "claude"), "CODEBUDDY.md isn't sent", "import it from there")


@pytest.mark.parametrize(
    ("agent", "lacks"), [("kodacode", ["skill", "On match"]), ("codex", ["On match"])]
)
def test_advice_names_no_feature_that_the_agent_lacks(world, agent, lacks):
    world.write({"AGENTS.md": "Use tabs, and say why."})
    (found,) = findings(world, "--agent", agent, "--budget", "1")
    assert [word for word in lacks if word in found["message"]] == []


def test_many_rules_that_match_nothing_are_one_finding_that_names_them(world):
    rules = {f".claude/rules/{name}.md": rule(f"paths: '*.{name}'") for name in ("go", "rs", "php")}
    (found,) = findings(world.write(rules))
    assert found["message"].startswith("3 rules match no file here: go, php and rs.")


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("copilot", ".github/a.instructions.md"),
        ("copilot", ".github/instruction/a.instructions.md"),
        ("copilot", ".vscode/copilot-instructions.md"),
        ("codex", ".codex/instructions.md"),
        ("codex", "AGENTS.local.md"),
        ("codex", ".codex/rules/a.md"),
        ("codex", ".agents/AGENTS.md"),
        ("gemini", "GEMINI.local.md"),
        ("gemini", ".gemini/rules/a.md"),
        ("claude", ".claude/rules.md"),
        ("claude", ".clauderules"),
        ("claude", "claude/rules/a.md"),
        ("codebuddy", ".codebuddyrules"),
        ("cursor", "CURSOR.md"),
        ("cursor", "cursor/rules/a.mdc"),
    ],
)
def test_a_file_in_a_place_that_people_guess_is_named(world, agent, name):
    said = world.write({name: SAYING}).run("check", "--agent", agent).out
    assert name in said
    assert "no problems" not in said


def test_a_file_in_a_guessed_place_is_not_passed_over_if_it_is_imported(world):
    world.write({"CLAUDE.md": "@.claude/rules.md", ".claude/rules.md": SAYING})
    assert "no problems" in world.run("check").out
