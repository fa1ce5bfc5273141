"""The whole program, on a real pseudo-terminal."""

import os
import shlex
import sys

import pytest

from tests.terminal import Terminal

MEMTUI = [sys.executable, "-m", "memtui"]


@pytest.mark.parametrize(("size", "text"), [((120, 36), "Load order"), ((20, 5), "Enlarge")])
def test_the_demo_opens_quits_and_leaves_nothing(world, size, text):
    before = world.tree(state=True)
    env = os.environ | {"TMPDIR": str(world.root), "TERM": "xterm-256color"}
    with Terminal([*MEMTUI, "--demo"], world.cwd, env, size) as terminal:
        terminal.until(text)
        terminal.send("q")
        assert terminal.exit_code() == 0
    assert world.tree(state=True) == before


def test_the_terminal_is_handed_to_the_editor_and_back(world):
    script = "import sys; open(sys.argv[1], 'w').write(input('Say: '))"
    env = os.environ | {"EDITOR": shlex.join([sys.executable, "-c", script]), "TERM": "xterm"}
    with Terminal(MEMTUI, world.write({"CODEBUDDY.md": "old"}).cwd, env) as terminal:
        terminal.until("Load order")
        for keys, answer in (("E", "Say: "), ("new\n", r"\+new"), ("\r", "Saved")):
            terminal.send(keys)
            terminal.until(answer)
    assert world.read("CODEBUDDY.md") == "new"
