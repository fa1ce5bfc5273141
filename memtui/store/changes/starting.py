"""What `init` can set up."""

from contextlib import suppress

from memtui.model import Refused
from memtui.store.changes.intent import Intent
from memtui.store.changes.sharing.share import share
from memtui.store.project import Project


def start(project: Project, key: str) -> Intent:
    """Run one of the agent's starters, or `share`."""
    if key == "share":
        return share(project)
    analysis = project.analysis
    starter = analysis.starters().get(key)
    if not starter:
        what = "no instructions file to start" if key == "main" else f"nothing for --{key} to do"
        raise Refused(f"{analysis.info.title} has {what} here")
    intent = Intent(project)
    starter.make(intent.batch)
    return intent.finish(starter.label)


def possible_starts(project: Project) -> list[Intent]:
    keys = list(project.analysis.starters())
    if len(project.together) > 1:
        keys.append("share")
    found = []
    for key in keys:
        with suppress(Refused):
            found.append(start(project, key))
    return [intent for intent in found if intent.change.edits]
