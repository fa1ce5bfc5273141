"""First instruction files, written from what a project shows of itself."""

from pathlib import Path

from memtui.agents.api import Starter
from memtui.agents.kit.gitignore import keep_out_of_git
from memtui.agents.kit.project_commands import find_commands
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Refused


def start_main(batch: Batch, path: Path, importing: str = "") -> None:
    """Create the project's main instructions file: an outline with the project's commands.

    `importing` names a file that the new one would hide. If that exists, the new one imports it.
    """
    view = batch.view
    if view.exists(path):
        raise Refused(f"{path} already exists, and init never overwrites")
    paragraphs = [f"# {view.cwd.name}", "Say in a sentence what this project is."]
    if importing and view.is_file(view.cwd / importing):
        paragraphs.append(f"@{importing}")
        batch.note(f"{path.name} would hide {importing}, so it imports it")
    paragraphs += ["## Workflow", _describe_workflow(view)]
    paragraphs += ["## Architecture", "Name the main folders and what belongs in each."]
    batch.create(path, "\n\n".join(paragraphs) + "\n")


def _describe_workflow(view: DiskView) -> str:
    """Return a Markdown list of the project's commands, or a prompt to write one."""
    commands = find_commands(view)
    if not commands:
        return "List the build, test and lint commands."
    items = [f"- {command.job.capitalize()}: `{command.text}`" for command in commands]
    return "\n".join(items)


def start_local(batch: Batch, path: Path) -> None:
    """Create a personal instructions file if it doesn't exist, and keep it out of git."""
    if not batch.view.exists(path):
        batch.create(path, "# My notes for this project\n")
    keep_out_of_git(batch, path)


def user_starter(path: Path, hides: Path | None = None) -> Starter:
    """Return the starter that creates the user's own instructions file, for every project.

    It refuses if the file exists, or if `hides` does: a file that the new one would hide.
    """

    def create_file(batch: Batch) -> None:
        for obstacle in (path, hides):
            if obstacle and batch.view.exists(obstacle):
                raise Refused(
                    f"{obstacle} already exists, and init never overwrites or hides a file"
                )
        batch.create(path, "# My preferences\n\nWrite here what holds in all of your projects.\n")

    return Starter(f"Start your own {path.name}, for every project", create_file)
