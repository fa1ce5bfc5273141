"""What `init` can set up."""

from memtui.model import Refused
from memtui.store.changes.intent import Intent
from memtui.store.changes.sharing.share import SHARE_TITLE, share
from memtui.store.project import Project


def start(project: Project, key: str) -> Intent:
    """Set up what an `init` flag asks for: one of the agent's starters, or a shared AGENTS.md."""
    if key == "share":
        return share(project)
    analysis = project.analysis
    starter = analysis.starters().get(key)
    if not starter:
        if key == "main":
            raise Refused(f"{analysis.info.title} has no instructions file to start here")
        raise Refused(f"{analysis.info.title} has nothing for --{key} to do here")
    intent = Intent(project)
    starter.make(intent.batch)
    return intent.finish(starter.label)


def possible_starts(project: Project) -> dict[str, str]:
    """Return the title of each change that `init` could make here, by its key.

    A starter that is refused or does nothing is left out. Sharing is too slow to be tried first.
    """
    titles = {}
    for key in project.analysis.starters():
        try:
            change = start(project, key).change
        except Refused:
            continue
        if change.edits:
            titles[key] = change.title
    if len(project.chosen_and_in_use) > 1:
        titles["share"] = SHARE_TITLE
    return titles
