"""The agent in docs/adding-an-agent.md works, and what the page says is true."""

import re
import sys
import types

import pytest

from memtui.agents.kit.rules.rule_notes import find_misspelt_keys
from memtui.agents.registry import AGENTS
from memtui.formats.frontmatter import yaml_header
from memtui.formats.globs import dialects
from tests.reference import DOCS


def add_example_agent(world, version):
    """Install the page's package, with the first or the second version of its agent.py."""
    page = (DOCS / "adding-an-agent.md").read_text("utf-8")
    info, *versions = re.findall(r"```python\n(.*?)```", page, re.S)
    for name, code in (("example", info), ("example.agent", versions[version])):
        module = types.ModuleType(f"memtui.agents.{name}")
        world.monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(code, vars(module))
    world.monkeypatch.setitem(AGENTS, "example", sys.modules["memtui.agents.example"].INFO)


def scoped_by(value):
    return f"---\nfiles: {value}\n---\nUse types.\n"


def test_the_sample_agent_works(world):
    add_example_agent(world, version=0)
    plan = world.write({"EXAMPLE.md": "{PAD:9000:x}"}).project().analysis.plan
    assert [(source.state, len(source.text)) for source in plan.sources] == [("cut", 8000)]


def test_the_sample_agent_with_rules_works(world):
    add_example_agent(world, version=1)
    world.write({".example/all.md": "MARK_all", "src/a.ts": ""})
    world.ok("rule", "new", "types", "--paths", "src/*.ts", "--text", "MARK_types")
    world.ok("rule", "new", "review", "--on-mention", "--text", "MARK_review")
    assert world.sent() == ["all"]
    assert "types.md triggered" in world.ok("why", "src/a.ts")
    assert "review.md triggered" in world.ok("why", "@review")
    assert "Change it to src/**/*.ts" in world.ok("why", "src/deep/a.ts")
    world.ok("rule", "set", "review", "--always")
    assert world.sent() == ["all", "review"]


def test_the_sample_agents_folder_rule_survives_edits_and_is_checked(world):
    add_example_agent(world, version=1)
    text = "---\nfolder: db\n---\nUse ids.\n"
    world.write({".example/db.md": text, "db/.env": "", "src/a.ts": ""})
    assert re.search(r"db.md .* db/\n", world.ok("list"))
    world.ok("rule", "set", "db", "--disable")
    assert world.rows()["db.md"]["state"] == "skipped"
    world.ok("rule", "set", "db", "--enable")
    assert world.read(".example/db.md") == text
    assert "db.md triggered" in world.ok("why", "db/.env")
    assert world.json("check")["findings"] == []

    world.write({".example/db.md": text.replace("db", "gone"), ".example/b.md": scoped_by("*.ts")})
    codes = sorted(finding["code"] for finding in world.json("check")["findings"])
    assert codes == ["frontmatter-invalid", "no-match"]


def test_the_sample_agents_patterns_are_plain_minimatch(world):
    add_example_agent(world, version=1)
    world.write({".example/types.md": scoped_by('"*.ts"'), "a.ts": "", "src/a.ts": ""})
    assert "types.md triggered" in world.ok("why", "a.ts")
    assert "only files right in the top folder" in world.ok("why", "src/a.ts")
    assert world.ok("match", "*.ts").split()[:2] == ["a.ts", "1"]

    world.write({".claude/rules/any.md": '---\npaths: ["*.ts"]\n---\nUse tabs.\n'})
    world.ok("rule", "copy", ".claude/rules/any.md", "--to", "example", "--yes")
    assert '"**/*.ts"' in world.read(".example/any.md")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('---\npaths: ["*.ts"]\n---\nText\n', "misspelt-key"),
        ('---\nfile: ["*.ts"]\n---\nText\n', "misspelt-key"),
        ('---\nfiles: ["*.ts"]\nText\n', "frontmatter-unclosed"),
        ("\n---\nmanual: true\n---\nText\n", "frontmatter-misplaced"),
    ],
)
def test_the_sample_agents_own_keys_are_checked(world, text, code):
    add_example_agent(world, version=1)
    findings = world.write({".example/a.md": text, "a.ts": ""}).json("check")["findings"]
    assert [finding["code"] for finding in findings] == [code]


@pytest.mark.parametrize(
    ("written", "honoured", "meant"),
    [
        ("disable", "disabled", ["disabled"]),
        ("disabled", "enabled", []),
        ("enabled", "disabled", []),
    ],
)
def test_a_key_is_never_taken_for_its_opposite(written, honoured, meant):
    header = yaml_header.read(f"---\n{written}: true\n---\n")
    assert [note.right_key for note in find_misspelt_keys(header, (honoured,))] == meant


def test_the_table_of_dialects_is_true():
    page = (DOCS / "adding-an-agent.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| `([^`]+)`[^|]*\| ([^|]+) \| (yes|no) \| ([^|]+) \|$", page)
    assert len(rows) == 4
    for code, depth, dots, negation in rows:
        dialect = eval(code, vars(dialects))
        assert dialect.decide(["*.ts"], DOCS / "a.ts", DOCS).hit
        assert dialect.decide(["*.ts"], DOCS / "b/a.ts", DOCS).hit == (depth == "at any depth")
        assert dialect.decide(["*"], DOCS / ".env", DOCS).hit == (dots == "yes")
        assert dialect.negation_excludes == (negation == "excludes")
