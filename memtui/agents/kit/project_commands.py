"""Find a project's build, test and lint commands in its files. They are read, never run."""

from collections.abc import Iterator
from typing import NamedTuple

from memtui.disk.view import DiskView
from memtui.formats.settings import jsonc
from memtui.formats.task_files import read_justfile, read_makefile
from memtui.text.encoding import decode

_JOBS = ("build", "test", "lint")
_PACKAGE_MANAGERS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_STANDARD_COMMANDS = {
    "Cargo.toml": {"build": "cargo build", "test": "cargo test", "lint": "cargo clippy"},
    "go.mod": {"build": "go build ./...", "test": "go test ./...", "lint": "go vet ./..."},
    "pom.xml": {"build": "mvn package", "test": "mvn test"},
    "gradlew": {"build": "./gradlew build", "test": "./gradlew test"},
}


class Command(NamedTuple):
    """A shell command, and what it is for."""

    job: str  # "build", "test" or "lint".
    text: str


def find_commands(view: DiskView) -> list[Command]:
    """Return the project's commands: first those that build, then test, then lint."""
    commands = [
        *_find_task_runner_commands(view),
        *_find_package_scripts(view),
        *_find_python_commands(view),
        *_find_standard_commands(view),
    ]
    return sorted(commands, key=lambda command: _JOBS.index(command.job))


def _find_task_runner_commands(view: DiskView) -> Iterator[Command]:
    """Yield a command for each job that the Makefile or the justfile has a target for."""
    tasks_by_tool = {
        "make": read_makefile(_read_project_file(view, "Makefile")),
        "just": read_justfile(_read_project_file(view, "justfile")),
    }
    for tool, tasks in tasks_by_tool.items():
        for job in _JOBS:
            if job in tasks.names:
                yield Command(job, f"{tool} {job}")


def _find_package_scripts(view: DiskView) -> Iterator[Command]:
    """Yield a command for each job that package.json has a script for."""
    try:
        package = jsonc.loads(_read_project_file(view, "package.json"))
    except ValueError:
        package = {}
    manager = _find_package_manager(view)
    for job in _JOBS:
        if jsonc.lookup(package, ("scripts", job)):
            yield Command(job, f"{manager} run {job}")


def _find_package_manager(view: DiskView) -> str:
    """Return the JavaScript package manager whose lock file the project has, or else npm."""
    for lock_file, manager in _PACKAGE_MANAGERS.items():
        if _has_project_file(view, lock_file):
            return manager
    return "npm"


def _find_python_commands(view: DiskView) -> Iterator[Command]:
    """Yield the commands for pytest and ruff, if the project uses them."""
    pyproject = _read_project_file(view, "pyproject.toml")
    prefix = ""
    if _has_project_file(view, "uv.lock"):
        prefix = "uv run "
    if "pytest" in pyproject or _has_project_file(view, "pytest.ini"):
        yield Command("test", prefix + "pytest")
    if "ruff" in pyproject or _has_project_file(view, "ruff.toml"):
        yield Command("lint", prefix + "ruff check .")


def _find_standard_commands(view: DiskView) -> Iterator[Command]:
    """Yield the usual commands of each build tool whose file the project has, such as Cargo."""
    for file_name, commands in _STANDARD_COMMANDS.items():
        if _has_project_file(view, file_name):
            for job, text in commands.items():
                yield Command(job, text)


def _has_project_file(view: DiskView, name: str) -> bool:
    return view.is_file(view.cwd / name)


def _read_project_file(view: DiskView, name: str) -> str:
    """Return the text of a file in the start folder, or "" if there is none."""
    text, _encoding = decode(view.read(view.cwd / name).data)
    return text
