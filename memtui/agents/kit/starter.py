"""First instruction files, written from what a project shows of itself."""

import re
from pathlib import Path

from memtui.agents.api import Starter
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.settings import jsonc
from memtui.model import Refused
from memtui.text.encoding import decode
from memtui.text.splice import append_line

_JOBS = ("build", "test", "lint")
_BY_FILE = {
    "Cargo.toml": ("cargo build", "cargo test", "cargo clippy"),
    "go.mod": ("go build ./...", "go test ./...", "go vet ./..."),
    "pom.xml": ("mvn package", "mvn test", ""),
    "gradlew": ("./gradlew build", "./gradlew test", ""),
}
_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}


def commands(view: DiskView) -> list[tuple[str, str]]:
    """The project's build, test and lint commands. They are read, never run."""

    def has(name: str) -> bool:
        return view.is_file(view.cwd / name)

    def text(name: str) -> str:
        return decode(view.read(view.cwd / name).data)[0]

    found = []
    for name, tool in (("Makefile", "make"), ("justfile", "just")):
        found += [(j, f"{tool} {j}") for j in _JOBS if re.search(rf"(?m)^{j} *:(?!=)", text(name))]
    try:
        package = jsonc.loads(text("package.json"))
    except ValueError:
        package = {}
    runner = next((tool for lock, tool in _RUNNERS.items() if has(lock)), "npm")
    found += [(j, f"{runner} run {j}") for j in _JOBS if jsonc.lookup(package, ("scripts", j))]
    python, prefix = text("pyproject.toml"), "uv run " if has("uv.lock") else ""
    if "pytest" in python or has("pytest.ini"):
        found.append(("test", prefix + "pytest"))
    if "ruff" in python or has("ruff.toml"):
        found.append(("lint", prefix + "ruff check ."))
    for name, three in _BY_FILE.items():
        found += [pair for pair in zip(_JOBS, three, strict=True) if pair[1] and has(name)]
    return sorted(found, key=lambda pair: _JOBS.index(pair[0]))


def start_main(batch: Batch, path: Path, importing: str = "") -> None:
    """`importing` names a file that the new one would hide, unless it imports it."""
    view = batch.view
    if view.exists(path):
        raise Refused(f"{path} already exists, and init never overwrites")
    listed = [f"- {job.capitalize()}: `{command}`" for job, command in commands(view)]
    parts = [f"# {view.cwd.name}", "Say in a sentence what this project is."]
    if importing and view.is_file(view.cwd / importing):
        parts.append(f"@{importing}")
        batch.note(f"{path.name} would hide {importing}, so it imports it")
    parts += ["## Workflow", "\n".join(listed) or "List the build, test and lint commands."]
    parts += ["## Architecture", "Name the main folders and what belongs in each."]
    batch.create(path, "\n\n".join(parts) + "\n")


def start_local(batch: Batch, path: Path) -> None:
    """A personal file, which must stay out of git."""
    if not batch.view.exists(path):
        batch.create(path, "# My notes for this project\n")
    keep_out_of_git(batch, path)


def user_starter(path: Path, hides: Path | None = None) -> Starter:
    def make(batch: Batch) -> None:
        if found := next(filter(batch.view.exists, filter(None, (path, hides))), None):
            raise Refused(f"{found} already exists, and init never overwrites or hides a file")
        batch.create(path, "# My preferences\n\nWrite here what holds in all of your projects.\n")

    return Starter(f"Start your own {path.name}, for every project", make)


def keep_out_of_git(batch: Batch, path: Path, only_here: bool = False) -> None:
    """Without `only_here`, git ignores the file's namesakes in subfolders too."""
    ignore = path.parent / ".gitignore"
    text = batch.text(ignore)
    pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", path.name)
    if not {pattern, "/" + pattern} & {line.strip() for line in text.split("\n")}:
        batch.write(ignore, append_line(text, "/" + pattern if only_here else pattern))
