"""What `list`, `context` and `match` print."""

import pytest

from tests.samples import MAIN, RULE, rule, scoped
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
    "nested-not-read": {".codebuddy": {}, "pkg/AGENTS.md": "a"},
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


def test_the_meter_has_fixed_and_triggered_costs(world):
    world.write({"CODEBUDDY.md": "one two three", RULE: scoped("*.ts", body="four five")})
    tokens = world.json("context", "--touch", "a.ts")["tokens"]
    assert tokens == {
        "start": 3,
        "skills": 0,
        "triggered": 2,
        "fixed": 3007,
        "total": 3012,
        "budget": 10_000,
    }


def test_a_glob_that_matches_nothing_gets_a_hint(world):
    assert world.write({"src/a.ts": ""}).json("match", "./src/**")["hint"].endswith("try src/**")


def test_another_agents_main_file_is_listed_as_never_loaded(world):
    assert (
        world.write({MAIN: "a", "CLAUDE.md": "b"}).rows()["CLAUDE.md"]["reason"]["code"]
        == "other-agent"
    )
    assert world.json("check")["findings"] == []


@pytest.mark.parametrize("name", ["AGENTS.md", "pkg/AGENTS.md"])
def test_an_unread_file_that_is_imported_is_listed_only_as_loaded(world, name):
    rows = world.write({MAIN: f"@{name}", name: "a"}).json("list")["sources"]
    assert [row["state"] for row in rows] == ["loaded", "loaded"]
