"""The whole program, on a real pseudo-terminal."""

import os
import signal

import pytest

from tests.commands import MEMTUI
from tests.systems import posix_only, python_command
from tests.terminal import Terminal

pytestmark = posix_only("pseudo-terminals")


@pytest.mark.parametrize(("size", "text"), [((120, 36), "Load order"), ((20, 5), "Enlarge")])
def test_the_demo_opens_quits_and_leaves_nothing(world, size, text):
    before = world.tree(state=True)
    env = os.environ | {"TMPDIR": str(world.root), "TERM": "xterm-256color"}
    with Terminal([*MEMTUI, "--demo"], world.cwd, env, size) as terminal:
        terminal.until(text)
        terminal.send("q")
        assert terminal.exit_code() == 0
    assert world.tree(state=True) == before


WAITING_EDITOR = "import sys, time; open(sys.argv[1], 'w').write('Typed'); print('Open'); "


@pytest.mark.parametrize("end", ["exit", "interrupt", "hang-up"])
def test_what_the_editor_saved_is_kept_however_it_ends(world, end):
    script = WAITING_EDITOR + ("sys.exit(1)" if end == "exit" else "time.sleep(60)")
    env = os.environ | {"EDITOR": python_command(script), "TERM": "xterm"}
    with Terminal(MEMTUI, world.write({"CODEBUDDY.md": "old"}).cwd, env) as terminal:
        terminal.until("Load order")
        terminal.send("E")
        terminal.until("Open")
        if end != "exit":
            os.killpg(terminal.process.pid, signal.SIGINT if end == "interrupt" else signal.SIGHUP)
        terminal.exit_code() if end == "hang-up" else terminal.until("kept as a draft")
    with Terminal(MEMTUI, world.cwd, env) as terminal:
        terminal.until("from an earlier run")
        for keys, answer in (("\x13", r"\+Typed"), ("\r", "Saved")):
            terminal.send(keys)
            terminal.until(answer)
    assert world.read("CODEBUDDY.md") == "Typed"


def test_the_terminal_is_handed_to_the_editor_and_back(world):
    script = "import sys; open(sys.argv[1], 'w').write(input('Say: '))"
    env = os.environ | {"EDITOR": python_command(script), "TERM": "xterm"}
    with Terminal(MEMTUI, world.write({"CODEBUDDY.md": "old"}).cwd, env) as terminal:
        terminal.until("Load order")
        for keys, answer in (("E", "Say: "), ("new\n", r"\+new"), ("\r", "Saved")):
            terminal.send(keys)
            terminal.until(answer)
    assert world.read("CODEBUDDY.md") == "new"
