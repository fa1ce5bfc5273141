"""Run the user's own programs: an editor, a file manager, a model command. Never in a shell."""

import atexit
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memtui.model import Refused
from memtui.text.encoding import decode

MAX_COMPLAINT_BYTES = 300  # Of what a failed command wrote to its standard error.

# How editors are told to open a file at a line, by their names. Any other editor might take the
# line for a file's name, so it gets the path alone.
_AT_A_LINE = {
    "vi vim nvim gvim mvim nano pico micro emacs emacsclient mg kak joe ne mcedit gedit bbedit": (
        "+{line}",
        "{path}",
    ),
    "code code-insiders codium cursor windsurf": ("--goto", "{path}:{line}"),
    "subl zed hx helix": ("{path}:{line}",),
    "idea pycharm webstorm goland phpstorm clion rider kate mate": ("--line", "{line}", "{path}"),
    "notepad++": ("-n{line}", "{path}"),
}


def resolve_command(
    command: str, env: Mapping[str, str], windows: bool = os.name == "nt"
) -> list[str]:
    """Split a command line into arguments, with the program's full path first.

    Raises `Refused` if the program isn't found.
    """
    arguments = _split_command(command, windows)
    program = None
    if arguments:
        program = shutil.which(os.path.expanduser(arguments[0]), path=env.get("PATH"))
    if not program:
        raise Refused(f"the command `{command}` wasn't found")
    return [program, *arguments[1:]]


def _split_command(command: str, windows: bool) -> list[str]:
    """Split a command line as a shell would, unless all of it is one file's path."""
    if os.path.isfile(command):
        return [command]
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if windows:  # There a backslash is part of a path.
        lexer.escape = ""
        lexer.quotes = '"'
    try:
        return list(lexer)
    except ValueError as error:
        raise Refused(f"can't read the command {command}: {error}") from None


def editor_command(env: Mapping[str, str]) -> list[str]:
    """Return the command of the user's editor, or else of the system's usual one."""
    default = "notepad" if os.name == "nt" else "vi"
    return resolve_command(env.get("VISUAL") or env.get("EDITOR") or default, env)


def file_arguments(command: list[str], path: Path, line: int) -> list[str]:
    """Return the arguments that open a file in an editor, at a line if it is known to take one."""
    name = Path(command[0]).stem.lower()
    for names, arguments in _AT_A_LINE.items():
        if line and name in names.split():
            return [argument.format(path=path, line=line) for argument in arguments]
    return [str(path)]


def _ignore_signal(number: int, frame: object) -> None:
    """Do nothing. Unlike `SIG_IGN`, a handler isn't handed down to the editor."""


def run_editor(command: list[str], path: Path, line: int = 0) -> int:
    """Run an editor on a file, wait for it, and return its exit code.

    Ctrl+C is for the editor meanwhile, so that memtui outlives it and can take the text.
    """
    old_handlers = {}
    for name in ("SIGINT", "SIGQUIT"):
        if hasattr(signal, name):
            number = getattr(signal, name)
            old_handlers[number] = signal.signal(number, _ignore_signal)
    try:
        return subprocess.run([*command, *file_arguments(command, path, line)]).returncode
    except OSError as error:
        raise Refused(f"{command[0]}: {error.strerror}") from None
    finally:
        for number, handler in old_handlers.items():
            signal.signal(number, handler)


def open_folder(folder: Path, env: Mapping[str, str]) -> None:
    """Open a folder in the system's file manager, without waiting for it."""
    opener = {"darwin": "open", "win32": "explorer"}.get(sys.platform, "xdg-open")
    if not folder.is_dir():
        raise Refused(f"{folder} doesn't exist yet")
    if not shutil.which(opener, path=env.get("PATH")):
        raise Refused(f"{opener} wasn't found. The folder is {folder}")
    quiet = subprocess.DEVNULL
    command = [*resolve_command(opener, env), str(folder)]
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


class _Answer(NamedTuple):
    """What a command gave back."""

    output: bytes
    exit_code: int
    timed_out: bool


def pipe_through(command: list[str], text: str, seconds: float) -> str:
    """Run a command on a text, and return its output. Raises `Refused` if it fails or is late.

    Reading stops once the output is far longer than the input.
    """
    data = text.encode("utf-8", "replace")
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(data)
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                command, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, start_new_session=True
            )
        except OSError as error:
            raise Refused(f"{command[0]}: {error.strerror}") from None
        answer = _wait_for_answer(process, seconds, max_bytes=2 * len(data) + 4096)
        stderr.seek(0)
        complaint = stderr.read(MAX_COMPLAINT_BYTES).decode("utf-8", "replace").strip()
    if answer.timed_out:
        raise Refused(f"{command[0]} gave no answer in {seconds:g} s")
    if answer.exit_code:
        raise Refused(f"{command[0]} ended with code {answer.exit_code}. {complaint}".strip())
    output, _ = decode(answer.output)
    return output


def _wait_for_answer(process: "subprocess.Popen[bytes]", seconds: float, max_bytes: int) -> _Answer:
    """Read a process's output, up to a time and a size. It is never left running afterwards.

    A process that reaches the size is killed, and its exit code is given as 0.
    """
    timed_out = threading.Event()

    def kill() -> None:
        _kill_with_children(process)

    def give_up() -> None:
        timed_out.set()
        kill()

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    atexit.register(kill)  # The app can be quit while this waits in a thread.
    try:
        output = process.stdout.read(max_bytes) if process.stdout else b""
        exit_code = 0
        if len(output) < max_bytes:
            exit_code = process.wait()
    finally:
        timer.cancel()
        atexit.unregister(kill)
        if process.poll() is None:
            kill()
        process.communicate()
    return _Answer(output, exit_code, timed_out.is_set())


def _kill_with_children(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
