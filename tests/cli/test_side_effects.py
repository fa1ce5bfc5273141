"""A command writes and imports nothing that it doesn't need."""

import subprocess
import sys

import pytest

from tests.projects import write_shared_rules
from tests.samples import RULE


def test_browsing_writes_nothing(world):
    write_shared_rules(world)
    before = world.tree(state=True)
    for words in ("list", "why a", "match *", "context", "compare", "search a", "check", "history"):
        assert world.run(*words.split()).code in (0, 1)
    assert world.tree(state=True) == before


def test_commands_do_not_import_textual(world):
    script = (
        "import sys; from memtui.cli.main import main\n"
        "for words in ('list', 'why a', 'match *', 'context', 'check', 'remember a'):\n"
        "    assert main(['--demo', *words.split()]) in (0, 1), words\n"
        "assert not {'textual', 'rich'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    "words", ["rule new x", "rule set r --disable", "remember a", "auto-memory off", "init"]
)
def test_a_dry_run_shows_the_diff_and_writes_nothing(world, words):
    before = world.write({RULE: "text"}).tree(state=True)
    assert "\n+" in world.ok(*words.split(), "--dry-run")
    assert world.tree(state=True) == before
