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


def test_the_sample_agent_works(world):
    sample = re.search(
        r"```python\n(.*?)```", (DOCS / "adding-an-agent.md").read_text("utf-8"), re.S
    )
    exec(sample[1], names := {})
    plan = names["Example"](world.write({"EXAMPLE.md": "{PAD:9000:x}"}).project().view).plan
    assert [(source.state, len(source.text)) for source in plan.sources] == [("cut", 8000)]


def test_the_examples_of_near_misses_are_what_memtui_suggests(world):
    text = (DOCS / "causes.md").read_text("utf-8")
    examples = re.findall(r"\| `([^`]+)` \| `([^`]+)` \| `([^`]+)` \|", text)
    assert len(examples) == 8
    for pattern, path, suggestion in examples:
        answer = world.write({RULE: scoped(pattern)}).json("why", path)
        assert answer["touches"][0]["verdicts"][0]["suggestion"] == suggestion
