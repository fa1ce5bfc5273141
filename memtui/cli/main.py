"""The entry point. Exit codes: 0 for success, 1 for findings, 2 for a usage or file error."""

import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memtui.store.project import Project

_EXIT_ERROR = 2
_EXIT_INTERRUPTED = 130  # As a shell reports Ctrl+C.


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit code. With no `words`, it is this process's own."""
    is_whole_process = words is None
    if words is None:
        words = sys.argv[1:]
        gc.disable()  # Start-up makes many objects and no garbage. The app turns it on again.
    # These are imported only now, so that the collector is off while they load.
    from memtui.cli.arguments import parse
    from memtui.cli.output import print_error, write
    from memtui.model import Refused

    _prepare_streams()
    try:
        try:
            args = parse(words)
        finally:
            write("", sys.stdout)  # Flush any help that argparse printed by itself.
        exit_code = _run_in_project_or_demo(args)
    except Refused as error:
        print_error(str(error))
        return _EXIT_ERROR
    except OSError as error:
        print_error(f"{error.filename or 'output'}: {error.strerror}")
        return _EXIT_ERROR
    except KeyboardInterrupt:
        return _EXIT_INTERRUPTED
    if is_whole_process:
        gc.freeze()  # There is no point in a collection on the way out.
    return exit_code


def _prepare_streams() -> None:
    """Make sure that the standard streams exist, and that any text can be written to them."""
    # A stream that was closed before the start is None.
    sys.stdin = sys.stdin or io.StringIO()
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets UTF-8 on every system. A terminal has its own encoding.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _run_in_project_or_demo(args: Namespace) -> int:
    """Open the project and run the command. With --demo, a temporary folder holds the project."""
    if not args.demo:
        return _open_and_run(args, demo_root=None)
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="memtui-demo-") as folder:
        return _open_and_run(args, demo_root=Path(folder))


def _open_and_run(args: Namespace, demo_root: Path | None) -> int:
    """Open the project, run the app or a command on it, and return the exit code.

    With no command, a terminal gets the app and anything else gets `list`.
    """
    from memtui.cli.arguments import read_agent_options
    from memtui.store import opening

    options = read_agent_options(args)
    if demo_root:
        environment = opening.demo(demo_root, os.environ)._replace(options=options)
    else:
        environment = opening.locate(args.folder or ".", os.environ, options)
    recovery_notice = opening.recover(environment)
    project = opening.open_project(environment, args.agent or "", args.budget or 0)

    if _wants_app(args):
        from memtui.tui.launch import launch

        return launch(project, args.theme or "", recovery_notice or project.idle_options_notice)
    return _run_command(project, args, recovery_notice)


def _run_command(project: "Project", args: Namespace, recovery_notice: str) -> int:
    """Print any notices, run the command, and return its exit code."""
    from memtui.cli.commands import COMMANDS
    from memtui.cli.output import print_error

    command = COMMANDS[args.command or "list"]
    if recovery_notice:
        print_error(recovery_notice)
    if project.idle_options_notice:
        print_error(project.idle_options_notice)
    if project.config.error and not command.reports_config_error:
        print_error(f"{project.view.cwd / '.memtui.toml'} is set aside: {project.config.error}")
    if command.needs_choice:  # Of the agent's version or folder, where it has several.
        project.require_choice()
        if project.analysis.start_needs_file_list:
            project = project.with_files()
    return command.handler(project, args) or 0


def _wants_app(args: Namespace) -> bool:
    """Whether to open the app: no command or JSON is asked for, and a user is at a terminal."""
    if args.command or args.json:
        return False
    return sys.stdin.isatty() and sys.stdout.isatty()
