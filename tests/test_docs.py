"""The manual says what the code does."""

import re
import sys
import types

import pytest

from memtui.agents.registry import AGENTS
from memtui.cli.commands import COMMANDS
from memtui.formats.globs import dialects
from memtui.formats.settings import project_file
from tests.reference import DOCS, pages
from tests.samples import RULE, scoped


@pytest.mark.parametrize("name", pages())
def test_generated_pages_are_current(name):
    assert (DOCS / name).read_text("utf-8") == pages()[name], "run python -m tests.reference"


def test_every_command_is_documented():
    text = (DOCS / "commands.md").read_text("utf-8")
    assert [name for name in COMMANDS if f"`{name}" not in text] == []


def test_links_lead_somewhere():
    for path in (DOCS.parent / "README.md", *DOCS.rglob("*.md")):
        for target in re.findall(r"\]\(([^)]+)\)", path.read_text("utf-8")):
            assert (path.parent / target.partition("#")[0]).exists(), (path, target)


def test_the_sample_team_file_is_valid():
    sample = re.search(r"```toml\n(.*?)```", (DOCS / "checking.md").read_text("utf-8"), re.S)[1]
    assert [e.triggers for e in project_file.parse(sample).expectations] == [True, False]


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


@pytest.mark.parametrize("page", ["code.md", "adding-an-agent.md"])
def test_the_files_that_the_guides_name_exist(page):
    top = DOCS.parent
    folders = (top, top / "memtui", top / "memtui" / "agents")
    names = re.findall(r"`([\w.]+/[\w./]*)`", (DOCS / page).read_text("utf-8"))
    assert len(names) > 10
    assert [name for name in names if not any((each / name).exists() for each in folders)] == []


def test_the_examples_of_near_misses_are_what_memtui_suggests(world):
    text = (DOCS / "causes.md").read_text("utf-8")
    examples = re.findall(r"\| `([^`]+)` \| `([^`]+)` \| `([^`]+)` \|", text)
    assert len(examples) == 8
    for pattern, path, suggestion in examples:
        answer = world.write({RULE: scoped(pattern)}).json("why", path)
        assert answer["touches"][0]["verdicts"][0]["suggestion"] == suggestion
