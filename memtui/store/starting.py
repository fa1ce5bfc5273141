"""What `init` can set up."""

from contextlib import suppress

from memtui.model import Change, Refused
from memtui.store.changes import build
from memtui.store.project import Project
from memtui.store.share import share


def start(project: Project, key: str) -> Change:
    analysis = project.analysis
    if not (starter := analysis.agent.starters().get(key)):
        what = "no instructions file to start" if key == "main" else f"nothing for --{key} to do"
        raise Refused(f"{analysis.info.title} has {what} here")
    return build(project, starter.label, starter.make)


def possible_starts(project: Project) -> list[Change]:
    found = []
    for key in project.analysis.agent.starters():
        with suppress(Refused):
            found.append(start(project, key))
    with suppress(Refused):
        found += [share(project)] if project.together[1:] else []
    return [change for change in found if change.edits]
