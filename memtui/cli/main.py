"""The entry point. Exit codes: 0 for success, 1 for findings, 2 for a usage or file error."""

import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path


def main(words: Sequence[str] | None = None) -> int:
    if words is None:
        gc.disable()  # Start-up makes many objects and no garbage. The app turns it on again.
    from memtui.cli import arguments
    from memtui.cli.output import complain, write
    from memtui.model import Refused

    # A stream that was closed before the start is None.
    sys.stdin, sys.stdout = sys.stdin or io.StringIO(), sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets UTF-8 on every system. A terminal has its own encoding.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        try:
            args = arguments.parse(sys.argv[1:] if words is None else words)
        finally:
            write("", sys.stdout)  # argparse prints help by itself.
        code = _open_and_run(args)
        if words is None:
            gc.freeze()  # Nor is there any point in a collection on the way out.
        return code
    except Refused as error:
        complain(str(error))
    except OSError as error:
        complain(f"{error.filename or 'output'}: {error.strerror}")
    except KeyboardInterrupt:
        return 130
    return 2


def _open_and_run(args: Namespace, demo_root: Path | None = None) -> int:
    from memtui.cli.arguments import AGENT_OPTIONS
    from memtui.cli.output import complain
    from memtui.store import opening

    if args.demo and not demo_root:
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="memtui-demo-") as folder:
            return _open_and_run(args, Path(folder))
    given = {o.name: vars(args).get(o.name.replace("-", "_")) for o in AGENT_OPTIONS}
    options = {k: os.pathsep.join(v) if isinstance(v, list) else v for k, v in given.items() if v}
    if demo_root:
        environment = opening.demo(demo_root, os.environ)._replace(options=options)
    else:
        environment = opening.locate(args.folder or ".", os.environ, options)
    recovered = opening.recover(environment)
    project = opening.open_project(environment, args.agent or "", args.budget or 0)
    if not args.run and not args.json and sys.stdin.isatty() and sys.stdout.isatty():
        from memtui.tui.launch import launch

        return launch(project, args.theme or "", recovered)
    if recovered:
        complain(recovered)
    if project.config.error and args.command != "check":
        complain(f"{environment.cwd / '.memtui.toml'} is set aside: {project.config.error}")
    if args.command not in ("history", "undo", "compare"):
        project.require_choice()
    module, _, function = (args.run or "showing.list_").partition(".")
    return int(getattr(import_module(f"memtui.cli.{module}"), function)(project, args) or 0)
