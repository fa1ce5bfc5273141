"""The example at the end of each command's help, by the command's name."""

from memtui.cli.commands import COMMANDS

EXAMPLES = {name: command.example for name, command in COMMANDS.items()}
