"""Each command's name, help, example, flags and handler. Names and flags are a public interface.

Every start loads this module, so a handler imports the code that does its work only when it runs.
"""

import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from memtui.store.opening import AGENTS, Option
from memtui.store.project import Project

Flag = dict[str, Any]  # The keywords for argparse's `add_argument`.
Flags = Mapping[str, Flag]  # By the name of the flag or of the positional argument.
Handler = Callable[[Project, Namespace], int | None]  # It returns the exit code, or None for 0.


class Command(NamedTuple):
    """One command of the command line."""

    name: str
    help: str
    example: str  # What follows the name in the example at the end of its help.
    flags: Flags
    handler: Handler
    needs_choice: bool  # If the agent has variants, one must be chosen before it runs.
    reports_config_error: bool  # It tells of a broken `.memtui.toml` by itself.

    @property
    def first_word(self) -> str:
        return self.name.partition(" ")[0]


COMMANDS: dict[str, Command] = {}  # In the order of declaring, which is that of the help.


def command(
    name: str,
    *,
    help: str,
    example: str,
    flags: Flags,
    needs_choice: bool = True,
    reports_config_error: bool = False,
) -> Callable[[Handler], Handler]:
    """Return a decorator that adds a command to `COMMANDS`, with the function as its handler."""

    def register(handler: Handler) -> Handler:
        COMMANDS[name] = Command(
            name, help, example, flags, handler, needs_choice, reports_config_error
        )
        return handler

    return register


# Flags that several commands share, or that depend on the agents.


def _list_agent_options() -> dict[Option, list[str]]:
    """Return the names of the agents that take each of the agents' own options."""
    agents_by_option: dict[Option, list[str]] = {}
    for info in AGENTS.values():
        for option in info.options:
            agents_by_option.setdefault(option, []).append(info.name)
    return agents_by_option


AGENT_OPTIONS = _list_agent_options()
_NUMBER_LIMIT = 10**9
_MAX_DIGITS_CHECKED = 12  # Enough to see that a number is too big. `int` refuses a huge one.


def parse_positive(text: str) -> int:
    """Read a whole number above zero. Commas or underscores may part its digits."""
    digits = text.replace(",", "").replace("_", "")
    if not digits.isdecimal() or not 0 < int(digits[:_MAX_DIGITS_CHECKED]) < _NUMBER_LIMIT:
        raise ArgumentTypeError(f"{text} isn't a whole number above zero")
    return int(digits)


def on_off_flag(help: str) -> Flag:
    """Return a flag that takes no value, and is true when it is given."""
    return {"action": "store_true", "help": help}


def _constant_flag(dest: str, value: str, help: str) -> Flag:
    """Return a flag that takes no value, and sets the argument `dest` to `value`."""
    return {"action": "store_const", "dest": dest, "const": value, "help": help}


def agent_flags(*, questions: bool) -> Flags:
    """Return flags for the agents' own options: those that take a question, or all the others.

    A question is a user's prompt, for an agent that picks the memories to send by its words.
    """
    flags = {}
    for option, agents in AGENT_OPTIONS.items():
        if option.is_question == questions:
            action = "append" if option.repeats else "store"
            text = f"{option.help} ({', '.join(agents)})"
            flags[f"--{option.name}"] = {"metavar": option.metavar, "help": text, "action": action}
    return flags


def _starter_flags() -> Flags:
    """Return a flag for each thing that `init` can set up, for all agents or for one."""
    helps = {
        "local": "make the personal file, and add it to .gitignore",
        "user": "make your own main file, for every project",
        "share": "have every agent in use read one AGENTS.md exactly once",
    }
    for info in AGENTS.values():
        for starter, text in info.starters.items():
            helps[starter] = f"{text} ({info.name})"
    flags = {}
    for name, text in helps.items():
        flags[f"--{name}"] = _constant_flag(dest="starter", value=name, help=text)
    return flags


def _help_for_memory_file() -> str:
    """Return the help of `remember --file`, with what it means to agents that differ."""
    text = "the name of the memory's file"
    for info in AGENTS.values():
        if info.memory_file:
            text += f"; for {info.name}, {info.memory_file}"
    return text


def _scope_flag(scope: str, help: str) -> Flag:
    """Return the flag for a scope of memory. Its help names the agents and versions with it."""
    agents = []
    for info in AGENTS.values():
        if scope in info.memory_scopes:
            versions = info.memory_scopes[scope]  # Empty if every version has it.
            agents.append(f"{info.name} {versions}".strip())
    return _constant_flag(dest="scope", value=scope, help=f"{help} ({', '.join(agents)})")


_WRITING_FLAGS: Flags = {
    "--dry-run": on_off_flag("show the diff and write nothing"),
    "--yes": on_off_flag("don't ask before removing or rewriting text"),
}
_RULE_FLAGS: Flags = {
    "--paths": {
        "nargs": "*",
        "action": "extend",
        "metavar": "GLOB",
        "help": "send it only for files that match these patterns",
    },
    "--always": on_off_flag("send it at every start"),
    "--on-request": {
        "metavar": "DESCRIPTION",
        "help": "send this description, and the text when the model asks (not for every agent)",
    },
    "--on-mention": on_off_flag("send it only when a prompt has @NAME (not for every agent)"),
    "--skill": {"metavar": "DESCRIPTION", "help": "make it a skill with this description"},
    "--enable": on_off_flag("turn it on"),
    "--disable": on_off_flag("turn it off"),
    "--scope": {"help": "project, or user for all of your projects"},
    **_WRITING_FLAGS,
}
_SWITCH_FLAGS: Flags = {
    "state": {"nargs": "?", "choices": ["on", "off"], "help": "leave it out to see the state"},
    "--scope": {"help": "user, project or local settings (default: those that decide now)"},
    **_WRITING_FLAGS,
}
_PROJECT_FOLDER_FLAGS: Flags = {
    "project_folder": {"metavar": "FOLDER", "help": "its memory folder, or the project's path"},
    **_WRITING_FLAGS,
}
_RULE_FILES: Flag = {"nargs": "+", "metavar": "FILE", "help": "a rule's path or name"}
_CHANGE_ID: Flag = {
    "nargs": "?",
    "type": parse_positive,
    "metavar": "ID",
    "help": "a change's number, as `memtui history` lists it",
}


# Commands that read.


@command(
    "list",
    help="show what loads, in what order, and what never does",
    example="--agent claude",
    flags={},
)
def _run_list(project: Project, args: Namespace) -> None:
    from memtui.cli.reading.listing import print_load_order

    print_load_order(project, as_json=args.json)


@command(
    "why",
    help="show which rules each path triggers, and why the others don't",
    example="src/api/user.tsx --rule api",
    flags={
        "paths": {"nargs": "+", "metavar": "PATH", "help": "a file, which needn't exist, or @NAME"},
        "--rule": {"metavar": "NAME", "help": "explain only this rule or skill"},
        "--tool": {
            "metavar": "NAME",
            "default": "",
            "help": "the agent's tool, such as Edit or Grep (default: a read)",
        },
    },
)
def _run_why(project: Project, args: Namespace) -> None:
    from memtui.cli.reading.why import print_verdicts

    print_verdicts(project, args.paths, tool=args.tool, rule_name=args.rule, as_json=args.json)


@command(
    "match",
    help="list the project files that a pattern matches",
    example="'src/**/*.ts'",
    flags={"glob": {"metavar": "GLOB", "help": "the pattern, in quotes"}},
)
def _run_match(project: Project, args: Namespace) -> None:
    from memtui.cli.reading.searching import print_glob_matches

    print_glob_matches(project, args.glob, as_json=args.json)


@command(
    "coverage",
    help="show the rules that each folder triggers, and the files with none",
    example="src",
    flags={"start": {"nargs": "?", "metavar": "FOLDER", "help": "show only this folder"}},
)
def _run_coverage(project: Project, args: Namespace) -> None:
    from memtui.cli.reading.coverage import print_coverage

    print_coverage(project, args.start, as_json=args.json)


@command(
    "context",
    help="print the text that the model gets",
    example="--touch src/api/user.ts",
    flags={
        "--touch": {
            "action": "append",
            "default": [],
            "metavar": "PATH",
            "help": "add what a read of this file sends; may be repeated",
        },
        **agent_flags(questions=True),
    },
)
def _run_context(project: Project, args: Namespace) -> None:
    from memtui.cli.reading.listing import print_context

    questions = [option.name for option in AGENT_OPTIONS if option.is_question]
    has_question = any(name in project.environment.options for name in questions)
    print_context(project, args.touch, has_question=has_question, as_json=args.json)


@command(
    "compare",
    help="show where agents read this project differently",
    example="src/api/user.ts",
    flags={"paths": {"nargs": "*", "metavar": "PATH", "help": "compare what it triggers"}},
    needs_choice=False,
)
def _run_compare(project: Project, args: Namespace) -> None:
    from memtui.cli.reading.compare import print_comparison

    print_comparison(project, args.paths, as_json=args.json)


@command(
    "transcripts",
    help="list past conversations, or show what became of each rule in one",
    example="--rules",
    flags={
        "id": {"nargs": "?", "metavar": "ID", "help": "a conversation's id, or the start of it"},
        "--rules": on_off_flag("count each On match rule's triggers and each skill's uses"),
    },
)
def _run_transcripts(project: Project, args: Namespace) -> None:
    from memtui.cli.reading.transcripts import print_transcripts

    print_transcripts(project, args.id, by_rule=args.rules, as_json=args.json)


@command(
    "search",
    help="search rules, skills and memories",
    example="database migration",
    flags={
        "words": {"nargs": "+", "metavar": "WORDS", "help": "the text must hold all of them"},
        "--all-projects": on_off_flag("search every other project's memory too"),
    },
)
def _run_search(project: Project, args: Namespace) -> None:
    from memtui.cli.reading.searching import print_results_of_all_projects, print_search_results

    query = " ".join(args.words)
    if args.all_projects:
        print_results_of_all_projects(project, query, as_json=args.json)
    else:
        print_search_results(project, query, as_json=args.json)


@command(
    "projects",
    help="list every project that the agent keeps memory for",
    example="--agent claude",
    flags={},
)
def _run_projects(project: Project, args: Namespace) -> None:
    from memtui.cli.reading.projects import print_projects

    print_projects(project, as_json=args.json)


@command(
    "projects repeats",
    help="list the memories that are repeated in several projects",
    example="--agent claude",
    flags={},
)
def _run_projects_repeats(project: Project, args: Namespace) -> None:
    from memtui.cli.reading.projects import print_common_memories

    print_common_memories(project, as_json=args.json)


# Commands that may write.


@command(
    "check",
    help="find broken rules, skills and memories; exit 1 if there are any",
    example="--fix",
    flags={
        "--format": {
            "choices": ["text", "json", "github", "sarif"],
            "default": "text",
            "help": "how to print the findings (default: text)",
        },
        "--fail-on": {
            "choices": ["error", "warning", "info", "never"],
            "default": "warning",
            "help": "the lowest severity that makes it exit 1 (default: warning)",
        },
        "--fix": on_off_flag("apply the safe fixes, then report what is left"),
        **_WRITING_FLAGS,
    },
    reports_config_error=True,
)
def _run_check(project: Project, args: Namespace) -> int:
    from memtui.cli.checking import check_project

    return check_project(project, args)


@command(
    "rule new",
    help="create a rule or a skill",
    example="api --paths 'src/api/**' --text 'Validate every body.'",
    flags={
        "name": {"metavar": "NAME", "help": "its name; a rule's may have subfolders"},
        "--text": {"help": "its text (default: a heading with its name)"},
        **_RULE_FLAGS,
    },
)
def _run_rule_new(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.rules import create_rule

    create_rule(project, args)


@command(
    "rule set",
    help="change one or more rules or skills",
    example="api --disable",
    flags={
        "files": _RULE_FILES | {"help": "a rule's or skill's path or name"},
        "--name": {"help": "rename it"},
        "--keep-references": on_off_flag("leave the imports and links that name it as they are"),
        **_RULE_FLAGS,
    },
)
def _run_rule_set(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.rules import change_rules

    change_rules(project, args)


@command(
    "rule copy",
    help="copy rules to another agent, to trigger for the same paths",
    example="api --to claude",
    flags={
        "files": _RULE_FILES,
        "--to": {"required": True, "metavar": "AGENT", "help": "the agent that gets the copies"},
        **_WRITING_FLAGS,
    },
)
def _run_rule_copy(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.rules import copy_rules

    copy_rules(project, args)


@command(
    "rule split",
    help="move a section into an On match rule or a skill",
    example="CLAUDE.md --section Migrations --name sql --paths 'db/**'",
    flags={
        "file": {"metavar": "FILE", "help": "the file that has the section"},
        "--section": {
            "required": True,
            "metavar": "HEADING",
            "help": "its heading; if several match, 'PARENT > HEADING' or HEADING:LINE",
        },
        "--name": {"required": True, "help": "the new rule's or skill's name"},
        "--paths": _RULE_FLAGS["--paths"] | {"nargs": "+"},
        "--skill": _RULE_FLAGS["--skill"],
        **_WRITING_FLAGS,
    },
)
def _run_rule_split(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.rules import split_off_section

    split_off_section(project, args)


@command(
    "remember",
    help="save a memory",
    example="'Prices are whole cents'",
    flags={
        "text": {"nargs": "+", "metavar": "TEXT", "help": "what to remember"},
        "--type": {"metavar": "TYPE", "help": "user, feedback, project (default) or reference"},
        "--name": {"metavar": "NAME", "help": "its name (default: its first words)"},
        "--file": {"help": _help_for_memory_file()},
        "--global": _constant_flag(dest="scope", value="global", help="save it for every project"),
        "--local": _scope_flag("local", "save it for this checkout only"),
        "--daily": _scope_flag("daily", "add it to today's note"),
        **_WRITING_FLAGS,
    },
)
def _run_remember(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.memories import save_memory

    save_memory(project, args)


@command(
    "forget",
    help="remove every memory that contains a keyword",
    example="staging",
    flags={"keyword": {"metavar": "KEYWORD", "help": "in any letter case"}, **_WRITING_FLAGS},
)
def _run_forget(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.memories import forget_memories

    forget_memories(project, args)


@command(
    "projects adopt",
    help="move another project's memory into this one, or copy it if that project exists",
    example="~/.claude/projects/-home-me-old-shop",
    flags=_PROJECT_FOLDER_FLAGS,
)
def _run_projects_adopt(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.projects import adopt_memory

    adopt_memory(project, args)


@command(
    "projects delete",
    help="delete the memory of a project that is gone",
    example="~/.claude/projects/-home-me-old-shop",
    flags=_PROJECT_FOLDER_FLAGS,
)
def _run_projects_delete(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.projects import delete_stranded_memory

    delete_stranded_memory(project, args)


@command(
    "projects promote",
    help="move a repeated memory into your own main file, for every project",
    example="'Short answers'",
    flags={
        "name": {"metavar": "NAME", "help": "its name, as `memtui projects repeats` lists it"},
        **_WRITING_FLAGS,
    },
)
def _run_projects_promote(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.projects import promote_common_memory

    promote_common_memory(project, args)


@command(
    "auto-memory",
    help="show whether auto memory is on, or turn it on or off",
    example="off --scope project",
    flags=_SWITCH_FLAGS,
)
def _run_auto_memory(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.memories import show_or_set_switch

    show_or_set_switch(project, "auto-memory", args)


@command(
    "typed-memory",
    help="show whether typed memory is on, or turn it on or off",
    example="off",
    flags=_SWITCH_FLAGS,
)
def _run_typed_memory(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.memories import show_or_set_switch

    show_or_set_switch(project, "typed-memory", args)


@command(
    "init",
    help="write a first instructions file, without overwriting any",
    example="--local",
    flags={**_starter_flags(), **_WRITING_FLAGS},
)
def _run_init(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.files import write_starter

    write_starter(project, args)


@command(
    "convert",
    help="save a file as UTF-8 and mend lone CR line ends, after showing its text",
    example="CODEBUDDY.md --from gbk",
    flags={
        "file": {"metavar": "FILE", "help": "the file to convert"},
        "--from": {
            "dest": "encoding",
            "help": "its encoding, such as cp1252 or big5 (default: a guess)",
        },
        **_WRITING_FLAGS,
    },
)
def _run_convert(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.files import convert_to_utf8

    convert_to_utf8(project, args)


@command(
    "reindex",
    help="add the lines that the memory index lacks, and remove dead ones",
    example="--dry-run",
    flags=_WRITING_FLAGS,
)
def _run_reindex(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.memories import mend_index

    mend_index(project, args)


@command(
    "compress",
    help="remove repeats and expired entries, and mend the index",
    example="--dry-run",
    flags={
        "files": {"nargs": "*", "metavar": "FILE", "help": "compress only these files"},
        "--with": {
            "dest": "command_line",
            "metavar": "COMMAND",
            "help": "have this model command shorten each file instead",
        },
        "--timeout": {
            "type": parse_positive,
            "default": 120,
            "metavar": "SECONDS",
            "help": "how long that command may take for each file (default: 120)",
        },
        **_WRITING_FLAGS,
    },
)
def _run_compress(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.files import compress_files

    compress_files(project, args)


@command(
    "history",
    help="list past changes, or show the diff of one",
    example="3",
    flags={"id": _CHANGE_ID},
    needs_choice=False,
)
def _run_history(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.history import print_history

    print_history(project, args.id, as_json=args.json)


@command(
    "undo",
    help="take back the last change, or a given one",
    example="3",
    flags={"id": _CHANGE_ID, **_WRITING_FLAGS},
    needs_choice=False,
)
def _run_undo(project: Project, args: Namespace) -> None:
    from memtui.cli.writing.history import undo_change

    undo_change(project, args)


# Commands about memtui itself.


@command(
    "completion",
    help="print a script that completes commands and flags",
    example="bash > ~/.local/share/bash-completion/completions/memtui",
    flags={"shell": {"choices": ["bash", "zsh", "tcsh"], "help": "your shell"}},
)
def _run_completion(project: Project, args: Namespace) -> None:
    import shtab

    from memtui.cli.output import write

    write(shtab.complete(args.build_full_parser(), args.shell), sys.stdout)
