"""list, match, context, compare and search, and what all commands share."""

import os
import subprocess
import sys

import pytest

from memtui import __version__
from tests.samples import RULE, memory, rule, scoped
from tests.systems import need_letter_case

NEVER = {
    "hidden": {"CODEBUDDY.md": "a", "AGENTS.md": "b"},
    "disabled": {RULE: rule("enabled: false")},
    "unsupported": {RULE: rule("alwaysApply: false")},
    "too-long": {RULE: "{PAD:40001:x}"},
    "wrong-extension": {".codebuddy/rules/r.txt": "a"},
    "wrong-case": {".codebuddy/Rules/r.md": "a"},
    "parent-rules": {"../.codebuddy/rules/r.md": "a"},
    "parent-local": {"../CODEBUDDY.local.md": "a"},
    "nested-not-read": {"pkg/AGENTS.md": "a"},
    "broken-link": {RULE: {"symlink": "gone.md"}},
    "import-missing": {"CODEBUDDY.md": "@docs/gone.md"},
    "import-too-deep": {"CODEBUDDY.md": "@1.md"} | {f"{n}.md": f"@{n + 1}.md" for n in range(1, 6)},
    "import-backtick": {"CODEBUDDY.md": "it`s\n\n@a.md", "a.md": "a"},
    "import-in-code": {"CODEBUDDY.md": "`see @a.md`", "a.md": "a"},
    "settings-ignored": {".codebuddy/settings.json": "{"},
}


@pytest.mark.parametrize("code", NEVER)
def test_what_never_loads_is_listed_with_its_reason(world, code):
    if code == "wrong-case":
        need_letter_case(world)
    rows = world.write(NEVER[code]).json("list")["sources"]
    assert [row["reason"]["code"] for row in rows if row["state"] == "skipped"] == [code]


def test_list_gives_position_scope_type_and_importer(world):
    world.write({"CODEBUDDY.md": "@a.md", "a.md": "a", "~/.codebuddy/CODEBUDDY.md": "u"})
    rows = world.write({RULE: scoped("*.ts")}).json("list")["sources"]
    assert [(row["position"], row["scope"], row["type"]) for row in rows] == [
        (1, "user", "ALWAYS"),
        (2, "project", "ALWAYS"),
        (3, "project", "ALWAYS"),
        (None, "project", "MANUAL"),
    ]
    assert rows[2]["importer"] == str(world.path("CODEBUDDY.md"))


def test_with_no_terminal_bare_memtui_lists_and_says_where_it_looked(world):
    assert "~/.codebuddy/CODEBUDDY.md" in world.ok()
    assert world.ok() == world.ok("list")


@pytest.mark.parametrize(
    ("files", "agent"),
    [
        ({}, "codebuddy"),
        ({"AGENTS.md": ""}, "codebuddy"),
        ({"CLAUDE.md": ""}, "claude"),
        ({"CLAUDE.md": "", "CODEBUDDY.md": ""}, "codebuddy"),
        ({".atomcode/memory.md": ""}, "atomcode"),
        ({".kodacode/memories": {}, "CLAUDE.md": ""}, "kodacode"),
        ({"backend/mindlink.json": "{}"}, "cadau"),
        ({"CODEBUDDY.md": "", ".memtui.toml": 'agents = ["claude"]'}, "claude"),
    ],
)
def test_the_agent_is_detected(world, files, agent):
    assert world.write(files).json("list")["agent"] == agent


def test_mistakes_get_a_suggestion(world):
    world.write({".codebuddy/rules/security.md": "a"})
    assert "Did you mean codebuddy?" in world.refused("list", "--agent", "codebudy")
    assert "Did you mean security.md?" in world.refused("why", "a", "--rule", "securty")
    assert "Did you mean Grep?" in world.refused("why", "a", "--tool", "grap")
    assert "Did you mean list?" in world.refused("lisst")
    assert "nowhere: no such file" in world.refused("list", "-C", "nowhere")
    assert "above zero" in world.refused("--budget", "0")


def test_options_stand_before_or_after_the_command(world):
    assert world.json("--agent", "claude", "--budget", "5,000", "list")["tokens"]["budget"] == 5000
    assert world.json("--agent", "claude", "list")["agent"] == "claude"


def test_version(world, capsys):
    with pytest.raises(SystemExit):
        world.run("--version")
    assert capsys.readouterr().out == f"memtui {__version__}\n"


def test_the_meter_has_fixed_and_triggered_costs(world):
    world.write({"CODEBUDDY.md": "one two three", RULE: scoped("*.ts", body="four five")})
    tokens = world.json("context", "--touch", "a.ts")["tokens"]
    assert tokens == {"start": 3, "triggered": 2, "fixed": 3007, "total": 3012, "budget": 10_000}


@pytest.mark.parametrize("git", [True, False])
def test_match_honours_gitignore_with_git_and_without(world, git):
    ignores = {".gitignore": "dist/\n*.log\n!keep.log\n", "src/.gitignore": "gen.ts\n"}
    names = ["src/a.ts", "src/gen.ts", "dist/b.ts", "x.log", "keep.log", "文档/说明.ts"]
    world.write(ignores | dict.fromkeys(names, ""))
    world.git() if git else world.monkeypatch.setenv("PATH", "")
    assert world.json("match", "*.{ts,log}")["files"] == ["keep.log", "src/a.ts", "文档/说明.ts"]


def test_match_leaves_out_deleted_files_and_enters_inner_repositories(world):
    world.write({"a.ts": "", "b.ts": "", "inner/c.ts": ""}).git()
    world.git("init", "-q", "inner")
    world.git("add", "a.ts", "b.ts")
    world.path("a.ts").unlink()
    assert world.json("match", "*.ts")["files"] == ["b.ts", "inner/c.ts"]


def test_a_repositorys_configuration_runs_nothing(world):
    world.write({"a.ts": ""}).git()
    world.git("add", ".")
    world.git("config", "core.fsmonitor", "touch ran; echo")
    assert world.json("match", "*")["files"] == ["a.ts"]
    assert not world.path("ran").exists()


def test_a_glob_that_matches_nothing_gets_a_hint(world):
    assert world.write({"src/a.ts": ""}).json("match", "./src/**")["hint"].endswith("try src/**")


def shared_rules(world):
    world.write({"src/a.ts": "", "b.md": "", ".claude/rules": {"symlink": "../.codebuddy/rules"}})
    rules = {"same": scoped("src/**/*.ts"), "inline": rule('paths: ["src/**"]')}
    rules |= {"off": rule("enabled: false"), "not": scoped("*.ts", "!x.ts")}
    world.write({f".codebuddy/rules/{name}.md": text for name, text in rules.items()})


def differing(world, *paths):
    rows = world.json("compare", *paths)["rows"]
    assert [row["differs"] for row in rows] == sorted((r["differs"] for r in rows), reverse=True)
    return {os.path.basename(row["path"]): row["reason"] for row in rows if row["differs"]}


def test_compare_puts_differences_first_with_their_reason(world):
    shared_rules(world)
    reasons = differing(world)
    assert reasons.keys() == {"inline.md", "off.md", "not.md"}
    assert "inline list" in reasons["inline.md"]
    assert "does nothing in Claude Code" in reasons["off.md"]


def test_compare_with_a_path_compares_what_triggers(world):
    shared_rules(world)
    assert differing(world, "src/a.ts").keys() == {"inline.md", "off.md"}
    assert differing(world, "b.md").keys() == {"not.md", "off.md"}


def test_editing_a_shared_file_shows_the_effect_on_each_agent(world):
    shared_rules(world)
    world.write({".codebuddy/rules/same.md": scoped("src/**/*.ts", body="Its own line")})
    assert world.json("rule", "set", "same", "--disable", "--dry-run")["summary"] == [
        "CodeBuddy would lose 1 line now sent for src/a.ts.",
        "Claude Code would get the same lines as now.",
    ]


def test_search_finds_names_content_slips_and_chinese(world):
    world.write({RULE: "Validate input.\n提交前运行测试\n", "MEM/user_a.md": memory("Postgres")})

    def found(*words):
        return [
            (os.path.basename(r["path"]), r["line"])
            for r in world.json("search", *words)["results"]
        ]

    assert found("input", "validate") == [("r.md", 1)]
    assert found("运行测试") == [("r.md", 2)]
    assert found("postgers")[0][0] == "user_a.md"
    assert found("kubernetes") == []


def test_browsing_writes_nothing(world):
    shared_rules(world)
    before = world.tree(state=True)
    for words in ("list", "why a", "match *", "context", "compare", "search a", "check", "history"):
        assert world.run(*words.split()).code in (0, 1)
    assert world.tree(state=True) == before


def test_commands_do_not_import_textual(world):
    script = (
        "import sys; from memtui.cli.main import main\n"
        "for words in ('list', 'why a', 'match *', 'context', 'check', 'remember a'):\n"
        "    main(['--demo', *words.split()])\n"
        "assert not {'textual', 'rich'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_swapped_letters_lead_to_the_right_command(world):
    assert "Did you mean list?" in world.refused("lsit")


def test_check_says_once_what_to_do(world):
    world.write({f".codebuddy/rules/{name}.md": scoped(f"{name}/**/*.zz") for name in "ab"})
    printed = world.write({"src/a.ts": ""}).ok("check", "--fail-on", "never")
    assert (printed.count("no-match"), printed.count("Correct the patterns")) == (2, 1)
