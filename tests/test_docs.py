"""The manual says what the code does."""

import argparse
import re

import pytest

from memtui.cli.arguments import parse
from memtui.cli.commands import COMMANDS
from memtui.formats.settings import project_file
from tests.reference import DOCS, pages
from tests.samples import RULE, scoped


@pytest.mark.parametrize("name", pages())
def test_generated_pages_are_current(name):
    assert (DOCS / name).read_text("utf-8") == pages()[name], "run python -m tests.reference"


def walk(parser, command=""):
    """Yield each command's name with its parser. The name of memtui itself is ""."""
    yield command, parser
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, subparser in action.choices.items():
                yield from walk(subparser, f"{command} {word}".strip())


PARSERS = dict(walk(parse([]).build_full_parser()))


def flags_of(command):
    return {flag for action in PARSERS[command]._actions for flag in action.option_strings}


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", " ".join(re.findall(r"`[^`]+`", text))))


def rows_about(command):
    """Return the table rows of commands.md whose first cell names a command."""
    text = (DOCS / "commands.md").read_text("utf-8")
    rows = []
    for row in re.findall(r"(?m)^\| `.*", text):
        first_cell = row.split(" | ")[0]
        if command in re.findall(r"`([a-z][a-z-]*(?: [a-z]+)?)", first_cell):
            rows.append(row)
    return rows


def section_of_commands(heading):
    text = (DOCS / "commands.md").read_text("utf-8")
    return text.split(f"\n## {heading}\n")[1].split("\n#")[0]


def test_the_walk_reaches_every_command():
    assert set(PARSERS) == {"", "rule", *COMMANDS}


def test_every_command_is_documented():
    assert [command for command in COMMANDS if not rows_about(command)] == []


@pytest.mark.parametrize("command", PARSERS, ids=lambda command: command or "memtui")
def test_every_flag_is_documented_with_its_command(command):
    documented = flags_in(section_of_commands("Common flags"))
    documented |= flags_in("\n".join(rows_about(command)))
    if command in ("rule new", "rule set"):
        documented |= flags_in(section_of_commands("Flags for a rule"))
    assert flags_of(command) - documented == set()


def test_every_documented_flag_exists():
    real = set().union(*map(flags_of, PARSERS))
    assert flags_in((DOCS / "commands.md").read_text("utf-8")) - real == set()


def test_every_flag_and_argument_has_help():
    without_help = [
        (command, action.option_strings or action.dest)
        for command, parser in PARSERS.items()
        for action in parser._actions
        if not action.help and not isinstance(action, argparse._SubParsersAction)
    ]
    assert without_help == []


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
