"""`memtui completion`."""

import sys
from argparse import Namespace

from memtui.cli.arguments import COMMANDS, parser_for
from memtui.cli.output import write
from memtui.store.project import Project


def run(project: Project, args: Namespace) -> None:
    import shtab

    write(shtab.complete(parser_for(COMMANDS), args.shell), sys.stdout)
