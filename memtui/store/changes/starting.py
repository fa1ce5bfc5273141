"""What `init` can set up."""

from memtui.model import Refused
from memtui.store.changes.intent import Intent
from memtui.store.changes.sharing.share import share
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


def possible_starts(project: Project) -> list[Intent]:
    """Return each change that `init` could make here, less those that are refused or do nothing."""
    keys = list(project.analysis.starters())
    if len(project.chosen_and_in_use) > 1:
        keys.append("share")
    intents = []
    for key in keys:
        try:
            intent = start(project, key)
        except Refused:
            continue
        if intent.change.edits:
            intents.append(intent)
    return intents
