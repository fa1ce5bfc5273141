"""The command line. Its commands and flags are a public interface."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NoReturn

from memtui import __version__
from memtui.cli.examples import EXAMPLES
from memtui.model import Refused
from memtui.store.opening import AGENTS
from memtui.text.words import did_you_mean

AGENT_OPTIONS = {option: info.name for info in AGENTS.values() for option in info.options}
Flags = dict[str, dict[str, Any]]


def _positive(text: str) -> int:
    digits = text.replace(",", "").replace("_", "")
    if not digits.isdecimal() or not 0 < int(digits[:12]) < 10**9:
        raise argparse.ArgumentTypeError(f"{text} isn't a whole number above zero")
    return int(digits)


def _flag(text: str) -> dict[str, Any]:
    return {"action": "store_true", "help": text}


def _help_for_memory_file() -> str:
    """Return the help of `remember --file`, with what it means to agents that differ."""
    text = "its file"
    for info in AGENTS.values():
        if info.memory_file:
            text += f"; for {info.name}, {info.memory_file}"
    return text


def _agents_with_scope(scope: str) -> str:
    """List the agents that have a scope of memory, each with the version that it needs."""
    names = []
    for info in AGENTS.values():
        if scope in info.memory_scopes:
            names.append(f"{info.name} {info.memory_scopes[scope]}".strip())
    return ", ".join(names)


def _scope(name: str, text: str) -> dict[str, Any]:
    return {"action": "store_const", "dest": "scope", "const": name, "help": text}


def _agent_options(questions: bool) -> Flags:
    return {
        f"--{option.name}": {
            "metavar": option.metavar,
            "help": f"{option.help} ({agent})",
            "action": "append" if option.repeats else "store",
        }
        for option, agent in AGENT_OPTIONS.items()
        if option.is_question == questions
    }


_COMMON: Flags = {
    "-C": {"dest": "folder", "metavar": "DIR", "help": "start in this folder"},
    "--agent": {"metavar": "NAME", "help": f"{', '.join(AGENTS)} (default: detected)"},
    "--json": _flag("print JSON"),
    "--budget": {"type": _positive, "metavar": "TOKENS", "help": "the budget (default 10,000)"},
    "--demo": _flag("use a sample project in a temporary folder"),
    **_agent_options(questions=False),
}
_WRITING: Flags = {
    "--dry-run": _flag("show the diff and write nothing"),
    "--yes": _flag("don't ask before removing or rewriting text"),
}
_RULE: Flags = {
    "--paths": {"nargs": "*", "action": "extend", "metavar": "GLOB", "help": "load on a match"},
    "--always": _flag("load at every start"),
    "--on-request": {"metavar": "DESCRIPTION", "help": "load when the model asks for it"},
    "--on-mention": _flag("load only on @NAME"),
    "--enable": _flag("enable it"),
    "--disable": _flag("disable it"),
    "--scope": {"help": "whose rules folder it is in: project or user"},
    **_WRITING,
}
_SWITCH: Flags = {
    "state": {"nargs": "?", "choices": ["on", "off"]},
    "--scope": {"help": "user, project or local (default: the one that decides now)"},
    **_WRITING,
}
_STARTERS = {
    "local": "make the personal file, and add it to .gitignore",
    "user": "make your own main file, for every project",
    "share": "have every agent in use read one AGENTS.md exactly once",
    **{k: f"{v} ({info.name})" for info in AGENTS.values() for k, v in info.starters.items()},
}

# Each command's function, as module.name within this package, its summary and its arguments.
COMMANDS: dict[str, tuple[str, str, Flags]] = {
    "list": ("showing.list_", "what loads, in what order, and what never does", {}),
    "why": (
        "why.why",
        "which rules a touch of each path triggers, and why not",
        {
            "paths": {"nargs": "+", "metavar": "PATH"},
            "--rule": {"metavar": "NAME", "help": "only this rule"},
            "--tool": {"metavar": "NAME", "default": "", "help": "Read, Write, Edit, Grep…"},
        },
    ),
    "match": (
        "showing.match",
        "the project files that a glob matches",
        {"glob": {"metavar": "GLOB"}},
    ),
    "coverage": (
        "coverage.coverage",
        "the rules that each folder triggers, and the folders with none",
        {"start": {"nargs": "?", "metavar": "FOLDER"}},
    ),
    "context": (
        "showing.context",
        "the text that the model gets",
        {
            "--touch": {"action": "append", "default": [], "metavar": "PATH", "help": "read it"},
            **_agent_options(questions=True),
        },
    ),
    "compare": (
        "showing.compare",
        "where agents read this project differently",
        {"paths": {"nargs": "*", "metavar": "PATH"}},
    ),
    "transcripts": (
        "transcripts.run",
        "past conversations, and what became of each rule in one",
        {
            "id": {"nargs": "?", "metavar": "ID", "help": "a conversation's id, or its start"},
            "--rules": _flag("how often each On match rule triggered, over all of them"),
        },
    ),
    "search": (
        "showing.search",
        "find rules and memories",
        {"words": {"nargs": "+", "metavar": "WORDS"}},
    ),
    "check": (
        "checking.check",
        "find broken rules and memories; exit 1 if there are any",
        {
            "--format": {"choices": ["text", "json", "github", "sarif"], "default": "text"},
            "--fail-on": {"choices": ["error", "warning", "info", "never"], "default": "warning"},
            "--fix": _flag("fix all safe problems"),
            **_WRITING,
        },
    ),
    "rule new": (
        "writing.rule_new",
        "create a rule",
        {"name": {"metavar": "NAME"}, "--text": {"help": "its body"}, **_RULE},
    ),
    "rule set": (
        "writing.rule_set",
        "change one or more rules",
        {
            "files": {"nargs": "+", "metavar": "FILE"},
            "--name": {"help": "rename it"},
            "--keep-references": _flag("leave the imports and links that name it as they are"),
            **_RULE,
        },
    ),
    "rule copy": (
        "writing.rule_copy",
        "copy rules to another agent, to trigger for the same paths",
        {
            "files": {"nargs": "+", "metavar": "FILE"},
            "--to": {"required": True, "metavar": "AGENT"},
            **_WRITING,
        },
    ),
    "rule split": (
        "writing.rule_split",
        "move a section into an On match rule",
        {
            "file": {"metavar": "FILE"},
            "--section": {"required": True, "metavar": "HEADING", "help": "or PARENT > HEADING"},
            "--name": {"required": True, "help": "the new rule's name"},
            "--paths": _RULE["--paths"] | {"nargs": "+", "required": True},
            **_WRITING,
        },
    ),
    "remember": (
        "writing.remember",
        "save a memory",
        {
            "text": {"nargs": "+", "metavar": "TEXT"},
            "--type": {"metavar": "T", "help": "user, feedback, project (default) or reference"},
            "--name": {"metavar": "N", "help": "its name (default: its first words)"},
            "--file": {"help": _help_for_memory_file()},
            "--global": _scope("global", "for every project"),
            "--local": _scope("local", f"for this checkout only ({_agents_with_scope('local')})"),
            "--daily": _scope("daily", f"append to today's note ({_agents_with_scope('daily')})"),
            **_WRITING,
        },
    ),
    "forget": (
        "writing.forget",
        "remove every memory that contains a keyword",
        {"keyword": {"metavar": "KEYWORD"}, **_WRITING},
    ),
    "auto-memory": ("writing.switch", "show or set auto memory", _SWITCH),
    "typed-memory": ("writing.switch", "show or set typed memory", _SWITCH),
    "init": (
        "writing.init",
        "write a first instructions file; never overwrites",
        {
            f"--{k}": {"action": "store_const", "dest": "starter", "const": k, "help": v}
            for k, v in _STARTERS.items()
        }
        | _WRITING,
    ),
    "convert": (
        "writing.convert",
        "save a file as UTF-8, after showing its text",
        {
            "file": {"metavar": "FILE"},
            "--from": {"dest": "encoding", "help": "such as cp1252 or big5 (default: a guess)"},
            **_WRITING,
        },
    ),
    "reindex": ("writing.reindex", "add missing index lines and remove dead ones", _WRITING),
    "compress": (
        "writing.compress",
        "remove repeats and expired entries, and mend the index",
        {
            "files": {"nargs": "*", "metavar": "FILE"},
            "--with": {
                "dest": "command_line",
                "metavar": "COMMAND",
                "help": "have it rewrite them",
            },
            "--timeout": {
                "type": _positive,
                "default": 120,
                "metavar": "SECONDS",
                "help": "for each file",
            },
            **_WRITING,
        },
    ),
    "history": (
        "writing.history",
        "past changes, or one's diff",
        {"id": {"nargs": "?", "type": _positive, "metavar": "ID"}},
    ),
    "undo": (
        "writing.undo",
        "take back the last change, or a given one",
        {"id": {"nargs": "?", "type": _positive, "metavar": "ID"}, **_WRITING},
    ),
    "completion": (
        "completion.run",
        "print a script that completes commands and flags",
        {"shell": {"choices": ["bash", "zsh", "tcsh"]}},
    ),
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # A fixed width spares argparse a slow import.
        layout = partial(argparse.HelpFormatter, width=80)
        super().__init__(**options, allow_abbrev=False, formatter_class=layout)

    def error(self, message: str) -> NoReturn:
        if "invalid choice: '" in message and "COMMAND" in message:
            word = message.split("'")[1]
            message = f"no command is called {word}.{did_you_mean(word, list(COMMANDS))}"
        raise Refused(f"{message}\nSee `{self.prog} --help`.")


def _add(add_argument: Callable[..., object], flags: Flags, **defaults: Any) -> None:
    for name, settings in flags.items():
        add_argument(name, **defaults, **settings)


def parse(words: Sequence[str]) -> argparse.Namespace:
    # Building every command's parser takes longer than most commands do.
    named = [name for name in COMMANDS if name.partition(" ")[0] in words]
    return parser_for(COMMANDS if {"-h", "--help"} & {*words} else named).parse_args(words)


def parser_for(commands: Iterable[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="memtui",
        description="See what your coding agent loads from its memory files, and why. "
        "With no command, it opens the app.",
    )
    parser.add_argument("--version", action="version", version=f"memtui {__version__}")
    parser.add_argument("--theme", metavar="NAME", help="the app's colours, such as memtui-light")
    _add(parser.add_argument, _COMMON)
    parser.set_defaults(run="", command="")
    groups = {"": parser.add_subparsers(metavar="COMMAND")}
    for name in commands:
        function, summary, flags = COMMANDS[name]
        group, _, last = name.rpartition(" ")
        if group not in groups:
            outer = groups[""].add_parser(group, help=f"create or change a {group}")
            groups[group] = outer.add_subparsers(metavar="COMMAND", required=True)
        command = groups[group].add_parser(
            last,
            help=summary,
            description=summary,
            epilog=f"Example: memtui {name} {EXAMPLES[name]}",
        )
        command.set_defaults(run=function, command=name)
        _add(command.add_argument, flags)
        # Common flags may stand before the command or after it.
        _add(
            command.add_argument_group("common options").add_argument,
            _COMMON,
            default=argparse.SUPPRESS,
        )
    return parser
