"""Text that says to run a script or a target which the project doesn't have."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, make_finding
from memtui.checks.outdated.commands import MAKE, PACKAGE, Command, Runner, find_commands
from memtui.checks.texts import Text, folders_of, list_texts
from memtui.disk.view import normalize_path
from memtui.formats.task_files import Tasks
from memtui.labels import is_kept_apart
from memtui.model import Reason, Source
from memtui.text.encoding import decode
from memtui.text.words import name_a_few

MAX_TASK_FILES = 500  # Of one kind, that are read in a project's other folders.
_MAX_NAMED = 12
_COMMAND_STARTS = re.compile(r"(?:^\s*(?:\$ )?|`|&& |; |\|\| )(?:[A-Z_]+=\S* +)*$")
_CHANGE_OF_FOLDER = re.compile(r"\bcd +([^\s;&`)]+)")
# Programs whose packages have other names.
_PROGRAMS = frozenset("tsc tsserver ng sv run-p run-s lhci commitlint rw".split())


class _TaskFile(NamedTuple):
    path: Path
    tasks: Tasks


class _Missing(NamedTuple):
    """A command, and the nearest file that lacks what it asks for."""

    command: Command
    file: Path
    offered_by: Path | None = None  # A file in another folder that has it.


class _TaskFiles:
    """A project's package.json files, Makefiles and the like. Each is read only once."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._by_folder: dict[tuple[Runner, Path], _TaskFile | None] = {}
        self._all_by_runner: dict[Runner, list[_TaskFile]] = {}

    def read_in(self, runner: Runner, folders: Iterable[Path]) -> list[_TaskFile]:
        """Return the runner's file in each of these folders that has one."""
        files = []
        for folder in folders:
            if (runner, folder) not in self._by_folder:
                self._by_folder[runner, folder] = self._read(runner, folder)
            file = self._by_folder[runner, folder]
            if file:
                files.append(file)
        return files

    def _read(self, runner: Runner, folder: Path) -> _TaskFile | None:
        view = self._analysis.view
        for child in view.children(folder):
            if child.name in runner.files:
                file = view.read(child)
                if file.error or not file.is_whole:
                    return _TaskFile(child, Tasks(is_complete=False))
                text, _encoding = decode(file.data)
                return _TaskFile(child, runner.read(text))
        return None

    def read_all(self, runner: Runner) -> list[_TaskFile]:
        """Return the runner's files in all of the project's folders."""
        if runner not in self._all_by_runner:
            files = self._analysis.files
            names = files.find_folders_with(runner.files) if files else []
            folders = [self._analysis.view.cwd / name for name in names[:MAX_TASK_FILES]]
            self._all_by_runner[runner] = self.read_in(runner, folders)
        return self._all_by_runner[runner]


def check_stale_scripts(analysis: Analysis) -> Iterator[Finding]:
    """Report the commands that can't work: one finding for a text and a file that lacks them."""
    task_files = _TaskFiles(analysis)
    for text in list_texts(analysis):
        missing_by_file: dict[Path, dict[str, _Missing]] = {}
        commands = find_commands(text.raw, text.start)
        if not commands:
            continue
        folders = _list_working_folders(analysis, text.source)
        for command in commands:
            missing = _find_missing(analysis, text, command, folders, task_files)
            if missing:
                missing_by_file.setdefault(missing.file, {}).setdefault(command.name, missing)
        for missing_by_name in missing_by_file.values():
            yield _report(analysis, text, list(missing_by_name.values()))


def _find_missing(
    analysis: Analysis, text: Text, command: Command, folders: list[Path], task_files: _TaskFiles
) -> _Missing | None:
    """Say which file lacks what a command asks for, or return None if it may work in a folder."""
    above = task_files.read_in(command.runner, folders)
    if above and _may_offer(analysis, above[0], command):
        return None
    if not _is_meant_to_be_run(text, command):
        return None

    changed_folder = _find_changed_folder(text, command)
    if changed_folder:
        entered = [normalize_path(folder / changed_folder) for folder in folders]
        files = task_files.read_in(command.runner, entered)
        if not files or _select_offering(analysis, files + above, command):
            return None
        return _Missing(command, files[0].path)
    if not above:
        return None
    return _blame_nearest(analysis, text, command, above, task_files)


def _blame_nearest(
    analysis: Analysis, text: Text, command: Command, above: list[_TaskFile], task_files: _TaskFiles
) -> _Missing | None:
    """Blame the first of the files above a text, unless the text may mean another that will do."""
    nearest = above[0].path
    offering = _select_offering(analysis, above, command)
    may_mean_the_top = text.source.is_skill or text.mentions("root") or "根" in text.raw
    if offering and (command.may_be_a_program or may_mean_the_top):
        return None
    for file in task_files.read_all(command.runner):
        if command.name in file.tasks.names:
            offering.append(file.path)
    for path in offering:
        is_in_a_part = nearest.parent in path.parent.parents
        if is_in_a_part or text.mentions(path.parent.name):
            return None
    return _Missing(command, nearest, offered_by=offering[0] if offering else None)


def _select_offering(analysis: Analysis, files: list[_TaskFile], command: Command) -> list[Path]:
    return [file.path for file in files if _may_offer(analysis, file, command)]


def _list_working_folders(analysis: Analysis, source: Source) -> list[Path]:
    """Return the folders that a source's commands may be run in. An agent's own is none."""
    folders = []
    for folder in folders_of(analysis, source):
        is_skills_own = source.is_skill and folder == source.path.parent
        if is_skills_own or not is_kept_apart(folder, analysis.view.repository):
            folders.append(folder)
    return folders


def _may_offer(analysis: Analysis, file: _TaskFile, command: Command) -> bool:
    """Whether a command may work with this file: by a script, a program or a file of its name."""
    name = command.name
    folder = file.path.parent
    if name in file.tasks.names or not file.tasks.is_complete:
        return True
    if command.runner is not PACKAGE:
        return command.runner is MAKE and analysis.view.exists(folder / name)
    if name == "start" and analysis.view.exists(folder / "server.js"):
        return True
    if not command.may_be_a_program:
        return name == "env"  # npm has a script of that name built in.
    if name in _PROGRAMS or analysis.view.exists(folder / "node_modules" / ".bin" / name):
        return True
    return any(_may_have_program(dependency, name) for dependency in file.tasks.dependencies)


def _may_have_program(package: str, program: str) -> bool:
    """Whether a package's name suggests a program, as `@playwright/test` does `playwright`."""
    scope, _, name = package.removeprefix("@").rpartition("/")
    if scope and (scope.startswith(program) or program.startswith(scope)):
        return True
    return program == name.removesuffix("-cli") and name != "test"


def _is_meant_to_be_run(text: Text, command: Command) -> bool:
    """Whether a command stands as one, and isn't ordinary words, an example or history."""
    before = text.before_on_line(command.start)
    if text.block_at(command.start):
        is_command = text.is_in_shell_block(command.start) and "#" not in before
    else:
        is_command = text.is_in_code_span(command.start) or command.is_unmistakable
    if not is_command or not (command.is_unmistakable or _COMMAND_STARTS.search(before)):
        return False
    return text.claims(command.start, command.start + len(command.written))


def _find_changed_folder(text: Text, command: Command) -> str:
    """Return the folder of the last `cd` before a command, on its line or in its block. Else ""."""
    before = text.before_on_line(command.start)
    fence = text.block_at(command.start)
    if fence:
        lines = text.raw[: command.start].split("\n")
        before = "\n".join(lines[fence.line :])
    folders = _CHANGE_OF_FOLDER.findall(before)
    return str(folders[-1]) if folders else ""


def _report(analysis: Analysis, text: Text, missing: list[_Missing]) -> Finding:
    """Make one finding for a text's commands that one file can't run."""
    first, *others = missing
    command = first.command
    message = (
        f"it says to run `{command.written}`, but {analysis.label(first.file)} has no "
        f"{command.runner.noun} {command.name}"
    )
    if first.offered_by:
        message += f" ({analysis.label(first.offered_by)} has one)"
    places = []
    for other in others:
        places.append(f"{other.command.name} (line {text.line_number(other.command.start)})")
    if places:
        rest = f"more {command.runner.noun}"
        message += f". It also lacks {name_a_few(places, rest, most=_MAX_NAMED)}"
    reason = Reason("stale-script", message, text.source.path, text.line_number(command.start))
    return make_finding(reason, text.source)
