"""The command line that starts the user's editor."""

import os
import sys
from pathlib import Path

import pytest

from memtui.store import programs
from memtui.store.programs import resolve_command


def test_an_editor_command_on_windows_keeps_its_backslashes():
    command = f'"{sys.executable}" --opt="a b" C:\\Jo\'s\\a.md'
    expected = [sys.executable, "--opt=a b", "C:\\Jo's\\a.md"]
    assert resolve_command(command, os.environ, windows=True) == expected


@pytest.mark.parametrize(
    ("editor", "arguments"),
    [
        ("/usr/bin/vim", ["+7", "a.md"]),
        ("code.cmd", ["--goto", "a.md:7"]),
        ("hx", ["a.md:7"]),
        ("my-editor", ["a.md"]),
    ],
)
def test_only_a_known_editor_is_given_a_line(editor, arguments):
    assert programs.file_arguments([editor], Path("a.md"), 7) == arguments
    assert programs.file_arguments([editor], Path("a.md"), 0) == ["a.md"]
