"""The parser of the command line, with the flags that every command takes."""

import argparse
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from memtui import __version__
from memtui.cli.commands import (
    AGENT_OPTIONS,
    COMMANDS,
    Command,
    Flags,
    agent_flags,
    on_off_flag,
    parse_positive,
)
from memtui.model import Refused
from memtui.store.opening import AGENTS
from memtui.text.words import did_you_mean

_COMMON_FLAGS: Flags = {
    "-C": {"dest": "folder", "metavar": "DIR", "help": "the folder that the agent starts in"},
    "--agent": {"metavar": "NAME", "help": f"{', '.join(AGENTS)} (default: detected)"},
    "--json": on_off_flag("print JSON"),
    "--budget": {
        "type": parse_positive,
        "metavar": "TOKENS",
        "help": "how many tokens a start may cost (default: from .memtui.toml, else 10,000)",
    },
    "--demo": on_off_flag("use a sample project in a temporary folder"),
    **agent_flags(questions=False),
}
_DASH_OF_A_FOLDER_NAME = r"^-(?=[A-Za-z0-9]+-[\w-]*$)"


class _Parser(argparse.ArgumentParser):
    """A parser that takes no abbreviated flags, and raises `Refused` for a mistake."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, allow_abbrev=False, formatter_class=_make_help_formatter)

    def error(self, message: str) -> NoReturn:
        """Refuse the command line. For an unknown command, suggest the nearest known one."""
        is_unknown_command = "invalid choice: '" in message and "COMMAND" in message
        if is_unknown_command:
            typed = message.split("'")[1]  # The first word in quotes.
            message = f"no command is called {typed}.{did_you_mean(typed, list(COMMANDS))}"
        raise Refused(f"{message}\nSee `{self.prog} --help`.")


def _make_help_formatter(prog: str) -> argparse.HelpFormatter:
    """Return a formatter with a fixed width, which spares argparse a slow import."""
    return argparse.HelpFormatter(prog, width=80)


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Parse a command line. The result's `command` is the command's name, or "" for none.

    Unless help is asked for, the parser knows only the commands whose first word is on the line.
    Building every command's parser takes longer than most commands do.
    """
    if "-h" in words or "--help" in words:
        return _build_full_parser().parse_args(words)
    named = [command for command in COMMANDS.values() if command.first_word in words]
    for command in named:
        if "project_folder" in command.flags:
            words = _without_dash_of_folder_name(command, words)
    return _build_parser(named).parse_args(words)


def _without_dash_of_folder_name(command: Command, words: Sequence[str]) -> Sequence[str]:
    """If the line has this command, take the first dash off a name like `-home-me` after it.

    Agents name a project's folder so, and argparse would take that for a flag, unless after `--`.
    """
    last_word = command.name.split()[-1]
    if last_word not in words or "--" in words:
        return words
    end = words.index(last_word) + 1
    arguments = [re.sub(_DASH_OF_A_FOLDER_NAME, "", word) for word in words[end:]]
    return [*words[:end], *arguments]


def _build_full_parser() -> argparse.ArgumentParser:
    return _build_parser(COMMANDS.values())


def _build_parser(commands: Iterable[Command]) -> argparse.ArgumentParser:
    """Build a parser for these commands. One like `rule new` goes into a group, here `rule`.

    A group may be a command itself, as `projects` is. That one must be declared first.
    """
    parser = _Parser(
        prog="memtui",
        description="See what your coding agent loads from its memory files, and why. "
        "With no command, it opens the app.",
    )
    parser.add_argument("--version", action="version", version=f"memtui {__version__}")
    parser.add_argument("--theme", metavar="NAME", help="the app's colours, such as memtui-light")
    for flag, settings in _COMMON_FLAGS.items():
        parser.add_argument(flag, **settings)
    # `completion` needs the whole parser, and its module can't import this one without a circle.
    parser.set_defaults(command="", build_full_parser=_build_full_parser)

    top_level = parser.add_subparsers(metavar="COMMAND")
    subparsers_by_group = {"": top_level}
    parsers_by_name: dict[str, _Parser] = {}
    for command in commands:
        group, _, last_word = command.name.rpartition(" ")
        if group in parsers_by_name and group not in subparsers_by_group:
            subparsers_by_group[group] = parsers_by_name[group].add_subparsers(metavar="COMMAND")
        elif group not in subparsers_by_group:
            outer = top_level.add_parser(group, help=f"create, change or copy a {group}")
            subparsers_by_group[group] = outer.add_subparsers(metavar="COMMAND", required=True)
        subparser = subparsers_by_group[group].add_parser(
            last_word,
            help=command.help,
            description=command.help,
            epilog=f"Example: memtui {command.name} {command.example}",
        )
        subparser.set_defaults(command=command.name)
        _add_flags(subparser, command.flags)
        parsers_by_name[command.name] = subparser
    return parser


def _add_flags(subparser: argparse.ArgumentParser, flags: Flags) -> None:
    """Give a command's parser its own flags, and then the common ones."""
    for flag, settings in flags.items():
        subparser.add_argument(flag, **settings)
    # A common flag may stand before the command or after it. A default here would overwrite a
    # value that was given before.
    common = subparser.add_argument_group("common options")
    for flag, settings in _COMMON_FLAGS.items():
        common.add_argument(flag, default=argparse.SUPPRESS, **settings)


def read_agent_options(args: argparse.Namespace) -> dict[str, str]:
    """Return the agents' own options that were given. A repeated one is joined as in PATH."""
    options = {}
    for option in AGENT_OPTIONS:
        value = getattr(args, option.name.replace("-", "_"), None)
        if not value:
            continue
        if isinstance(value, list):
            value = os.pathsep.join(value)
        options[option.name] = value
    return options
