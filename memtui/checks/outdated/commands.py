"""Find the commands in a text that run a project's own script or target."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from memtui.formats import task_files
from memtui.formats.task_files import Tasks


class Runner(NamedTuple):
    """A kind of file that names what can be run."""

    files: tuple[str, ...]  # Its possible names.
    noun: str  # What it calls one such thing.
    read: Callable[[str], Tasks]


class Command(NamedTuple):
    """A command that asks a runner for one name."""

    runner: Runner
    written: str
    name: str
    start: int
    may_be_a_program: bool  # The tool would run a dependency's program of that name too.
    is_unmistakable: bool  # Unlike `make sure`, it can't be ordinary words.


PACKAGE = Runner(("package.json",), "script", partial(task_files.read_json_tasks, key="scripts"))
MAKE = Runner(("GNUmakefile", "makefile", "Makefile"), "target", task_files.read_makefile)
_RUNNERS = {
    "npm": PACKAGE,
    "pnpm": PACKAGE,
    "yarn": PACKAGE,
    "bun": PACKAGE,
    "make": MAKE,
    "just": Runner(("justfile", "Justfile", ".justfile"), "recipe", task_files.read_justfile),
    "task": Runner(("Taskfile.yml", "Taskfile.yaml"), "task", task_files.read_taskfile),
    "composer": Runner(("composer.json",), "script", PACKAGE.read),
    "deno": Runner(
        ("deno.json", "deno.jsonc"), "task", partial(task_files.read_json_tasks, key="tasks")
    ),
}
_COMMAND = re.compile(
    rf"(?P<tool>{'|'.join(_RUNNERS)}) +(?:(?P<verb>run-script|run|task) +)?"
    r"(?:(?:-s|--silent|-j[0-9]*) +)?"
    r"(?P<name>[A-Za-z][\w:-]*+)(?![.]\w|[/=<{*$\[@])",
    re.ASCII,
)
_GLUED_TO_A_NAME = re.compile(r"(?<=[\w./@-])", re.ASCII)  # Apart, as it would slow the search.
_TAKE_A_BARE_NAME = ("make", "just", "task")
# With these, a command is for other packages or another file, or is allowed to find nothing.
_FLAG_FOR_ELSEWHERE = re.compile(
    r" (?:-[wCfFr]|-ws"
    r"|--(?:workspaces?|filter|prefix|cwd|dir|directory|file|if-present|recursive))\b"
)
_PLACEHOLDER = re.compile(
    r"[A-Z_]+|x+|xyz|foo|bar|(?:my|your|some)[-_].*"
    r"|(?:script|target|task|recipe|command)(?:[-_]?[nN]ame)?"
)
_OWN_COMMANDS = frozenset(
    """access add approve-builds audit autoclean bin cache cat-file cat-index catalog check ci clean
    completion config constraints create dedupe deploy dlx doctor env exec explain fetch
    find-hash global help i ignored-builds import info init install install-test it licenses link
    list ll ln login logout ls node npm outdated owner pack patch patch-commit patch-remove plugin
    policies prune publish rb rebuild recursive remove rm root run search self-update server set
    setup stage store tag team un uninstall unlink unplug up update upgrade upgrade-interactive
    version versions view whoami why workspace workspaces""".split()
)


@lru_cache(maxsize=4096)
def find_commands(text: str, start: int) -> list[Command]:
    """Return each command, from an offset on, that would ask a runner for a name."""
    commands = []
    for match in _COMMAND.finditer(text, start):
        if _GLUED_TO_A_NAME.match(text, match.start()):
            continue
        rest = re.split(r"[`\n;&|]| -- ", text[match.end() : match.end() + 200])[0]
        tool = match["tool"]
        name = match["name"].rstrip(":")
        if not _asks_for_a_name(tool, match["verb"], name) or _FLAG_FOR_ELSEWHERE.search(rest):
            continue
        written = match[0].rstrip(":")
        if tool in _TAKE_A_BARE_NAME and match["verb"]:
            name = match["verb"]  # It is a target that happens to be called so.
        may_be_a_program = tool in ("yarn", "bun") or (tool == "pnpm" and not match["verb"])
        is_unmistakable = _RUNNERS[tool] is PACKAGE and bool(match["verb"])
        command = Command(
            _RUNNERS[tool], written, name, match.start(), may_be_a_program, is_unmistakable
        )
        commands.append(command)
    return commands


def _asks_for_a_name(tool: str, verb: str | None, name: str) -> bool:
    """Whether a tool takes this word for the name of a script, and not for a command of its own."""
    if _PLACEHOLDER.fullmatch(name):
        return False
    if tool in _TAKE_A_BARE_NAME:
        return True
    if tool == "deno":
        return verb == "task"
    if verb:
        return verb != "task"
    if tool == "npm":
        return name in ("test", "start")
    return tool in ("pnpm", "yarn") and name not in _OWN_COMMANDS
