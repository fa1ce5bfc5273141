"""Help, completion, and what a terminal is shown."""

import shlex
import sys

import pytest

from memtui.cli.arguments import COMMANDS, parse
from memtui.cli.examples import EXAMPLES
from tests.samples import ENTRIES

KEY = "AKIA" + "Q7R2MZ4W9T1BXK5D"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_example_is_valid(name):
    assert parse(shlex.split(f"{name} {EXAMPLES[name].partition(' >')[0]}")).command == name


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_completion_knows_commands_and_flags(world, shell):
    script = world.ok("completion", shell)
    assert ("transcripts" in script, "--fail-on" in script) == (True, True)


@pytest.mark.parametrize("words", [["list"], ["search", "deploy"], ["context"]])
def test_a_secret_is_masked_on_a_terminal_and_exact_in_a_pipe(world, words):
    world.write({ENTRIES: f"- deploy {'x' * 40} {KEY}\n"})
    assert KEY[:9] in world.ok(*words)
    world.monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert KEY[:9] not in world.ok(*words)


def test_the_home_folder_is_not_searched_deeply_and_that_is_said(world):
    world.write({"~/a/CODEBUDDY.md": "a", "~/x/y/z/CODEBUDDY.md": "b"})
    shown = world.ok("list", "-C", str(world.home))
    assert ("a/CODEBUDDY.md" in shown, "z/" in shown, "left out" in shown) == (True, False, True)
