"""The manual says what the code does."""

import re

import pytest

from memtui.cli.commands import COMMANDS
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
