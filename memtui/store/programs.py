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

from memtui.model import Refused
from memtui.text.encoding import decode

# Any other editor might take the line for a file's name, so it gets the path alone.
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


def words(command: str, env: Mapping[str, str], windows: bool = os.name == "nt") -> list[str]:
    """A command line as arguments. On Windows a backslash is part of a path."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if windows:
        lexer.escape, lexer.quotes = "", '"'
    try:
        parts = [command] if os.path.isfile(command) else list(lexer)
    except ValueError as error:
        raise Refused(f"can't read the command {command}: {error}") from None
    program = shutil.which(os.path.expanduser(parts[0]), path=env.get("PATH")) if parts else None
    if not program:
        raise Refused(f"the command `{command}` wasn't found")
    return [program, *parts[1:]]


def editor(env: Mapping[str, str]) -> list[str]:
    return words(
        env.get("VISUAL") or env.get("EDITOR") or ("notepad" if os.name == "nt" else "vi"), env
    )


def file_arguments(command: list[str], path: Path, line: int) -> list[str]:
    """What opens a file at a line, for an editor that is known to take one."""
    name = Path(command[0]).stem.lower()
    for names, arguments in _AT_A_LINE.items():
        if line and name in names.split():
            return [argument.format(path=path, line=line) for argument in arguments]
    return [str(path)]


def run_editor(command: list[str], path: Path, line: int = 0) -> int:
    """Its exit code. Ctrl+C is for the editor, so memtui outlives it and can take the text."""
    keys = [getattr(signal, name) for name in ("SIGINT", "SIGQUIT") if hasattr(signal, name)]
    before = {key: signal.signal(key, lambda number, frame: None) for key in keys}
    try:
        return subprocess.run([*command, *file_arguments(command, path, line)]).returncode
    except OSError as error:
        raise Refused(f"{command[0]}: {error.strerror}") from None
    finally:
        for key, handler in before.items():
            signal.signal(key, handler)


def open_folder(folder: Path, env: Mapping[str, str]) -> None:
    opener = {"darwin": "open", "win32": "explorer"}.get(sys.platform, "xdg-open")
    if not folder.is_dir():
        raise Refused(f"{folder} doesn't exist yet")
    if not shutil.which(opener, path=env.get("PATH")):
        raise Refused(f"{opener} wasn't found. The folder is {folder}")
    quiet = subprocess.DEVNULL
    command = [*words(opener, env), str(folder)]
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def pipe_through(command: list[str], text: str, seconds: float) -> str:
    """The command's output. Reading stops once that is far longer than the input."""
    data = text.encode("utf-8", "replace")
    limit = 2 * len(data) + 4096
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(data)
        given.seek(0)
        try:
            process = subprocess.Popen(
                command, stdin=given, stdout=subprocess.PIPE, stderr=errors, start_new_session=True
            )
        except OSError as error:
            raise Refused(f"{command[0]}: {error.strerror}") from None
        late = threading.Event()

        def stop() -> None:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()

        def give_up() -> None:
            late.set()
            stop()

        timer = threading.Timer(seconds, give_up)
        timer.daemon = True
        timer.start()
        atexit.register(stop)  # The app can be quit while this waits in a thread.
        try:
            output = process.stdout.read(limit) if process.stdout else b""
            code = process.wait() if len(output) < limit else 0
        finally:
            timer.cancel()
            atexit.unregister(stop)
            if process.poll() is None:
                stop()
            process.communicate()
        errors.seek(0)
        complaint = errors.read(300).decode("utf-8", "replace").strip()
    if late.is_set():
        raise Refused(f"{command[0]} gave no answer in {seconds:g} s")
    if code:
        raise Refused(f"{command[0]} ended with code {code}. {complaint}".strip())
    return decode(output)[0]
