"""Output suits its reader: a terminal, a pipe or a closed stream."""

import os
import subprocess
import sys

import pytest

from tests.commands import MEMTUI, READING_COMMANDS
from tests.samples import AWS_KEY, ENTRIES, MAIN, PASSWORD, RULE, rule, scoped
from tests.systems import WINDOWS, posix_only


@posix_only("sh to close a stream with")
@pytest.mark.parametrize("redirect", ["| true", ">&-", "<&-"])
def test_a_closed_stream(world, redirect):
    world.write({f".codebuddy/rules/{n}.md": "word\n" * 7000 for n in range(9)})
    done = subprocess.run(
        ["sh", "-c", f'"$@" context {redirect}', "-", *MEMTUI], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_users_text_cannot_act_on_the_terminal(world):
    nasty = "\x1b]0;x\x07\x9b2J\u202e[/b]"
    in_name = "\u202e" + ("" if WINDOWS else nasty[:3])  # Windows allows no escape in a name.
    world.write(
        {f".codebuddy/rules/[slug]{in_name}.md": scoped(nasty, body=nasty), "CODEBUDDY.md": nasty}
    )
    for command in (
        *READING_COMMANDS,
        ["why", nasty],
        ["check", "--format", "github"],
        ["remember", nasty],
    ):
        for extra in ([], ["--json"]):
            assert not set("".join(world.run(*command, *extra)[1:])) & set("\x1b\x07\x9b\u202e")
    assert ("[slug]<U+202E>.md" if WINDOWS else "[slug]<U+202E>␛]0.md") in world.ok("list")


@pytest.mark.parametrize("words", [["list"], ["search", "deploy"], ["context"]])
def test_a_secret_is_masked_on_a_terminal_and_exact_in_a_pipe(world, words):
    world.write({ENTRIES: f"- deploy {'x' * 40} {AWS_KEY}\n"})
    assert AWS_KEY[:9] in world.ok(*words)
    world.monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert AWS_KEY[:9] not in world.ok(*words)


def unread(*words):
    """The exit code of a command whose output nobody reads."""
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "memtui", *words]
    code = subprocess.run(command, stdin=subprocess.PIPE, stdout=writer, stderr=writer).returncode
    os.close(writer)
    return code


def test_neither_the_change_nor_the_exit_code_depends_on_the_reader(world):
    world.write({ENTRIES: "- old\n" * 900 + "- kept\n", RULE: rule("globs: a")})
    assert [unread("check"), unread("check", "--format", "sarif"), unread("--help")] == [1, 1, 0]
    assert [unread("nope"), unread("forget", "old", "--yes", "--agent", "atomcode")] == [2, 0]
    assert world.read(ENTRIES) == "- kept\n"


def test_piped_output_is_utf8_whatever_the_locale(world):
    world.write({MAIN: "中文"}).monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = subprocess.run(
        [sys.executable, "-m", "memtui", "context"], input=b"", capture_output=True
    )
    assert "中文".encode() in done.stdout


@pytest.mark.parametrize("files", [{}, {ENTRIES: ""}, {".kodacode": {}}])
def test_no_command_prints_a_secret_on_a_terminal(world, files):
    world.write(files).monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    commands = [
        ("remember", f"For the whole of the staging area, the password: {PASSWORD}"),
        ("forget", "staging", "--yes"),
        ("history",),
        ("history", "1"),
        ("history", "2"),
        ("undo",),
    ]
    printed = "".join(world.ok(*words) for words in commands)
    assert ("staging" in printed, PASSWORD[:6] in printed) == (True, False)
