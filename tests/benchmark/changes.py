"""Measure the gate: what it adds to an ordinary save, and how a change grows with its files.

With a job's name and a project's folder as arguments, it does that job once and prints the seconds.
"""

import os
import sys
import time
from pathlib import Path

from memtui.model import Target
from memtui.store import opening
from memtui.store.changes import deleting, editing, promote, split
from memtui.store.changes.prepare import prepare
from memtui.store.changes.sharing.copy import copy
from memtui.store.queries.outline import Part

RULE = ".codebuddy/rules/rule007.md"


def rules_of(project):
    return [source for source in project.analysis.sources if source.kind == "rule"]


def memories_of(project):
    return [source for source in project.analysis.memories if source.is_memory]


def edit_rule(project, **values):
    return editing.edit(project, Target("file", project.view.path(RULE)), values)


def make_conditional(project):
    splits = [split.Split(rule, None, "", ["packages/pkg1/**"]) for rule in rules_of(project)]
    return split.split(project, splits)


ORDINARY = {
    "a rule's text": lambda project: edit_rule(project, body="- Keep it short.\n"),
    "a rule's patterns": lambda project: edit_rule(project, paths="packages/pkg3/**/*.ts"),
    "a new memory": lambda project: editing.edit(project, Target("memory"), {"body": "Use tabs"}),
}
IN_BULK = {
    "disable rules": lambda p: editing.set_values(p, rules_of(p), {"enabled": False}),
    "aim rules anew": make_conditional,
    "move rules": lambda p: editing.move(p, rules_of(p), folder="sub"),
    "copy rules": lambda p: copy(p, rules_of(p), "claude"),
    "delete rules": lambda p: deleting.delete(p, [Part(rule) for rule in rules_of(p)]),
    "move memories": lambda p: editing.move(p, memories_of(p), scope="global"),
    "promote memories": lambda p: promote.apply_decisions(p, dict.fromkeys(memories_of(p), "rule")),
}


def seconds_for(job, folder, agent=""):
    """In a project that is open and checked, as in the app. An ordinary save times the gate."""
    project = opening.open_project(opening.locate(str(folder), os.environ, {}), agent).with_files()
    project.findings([project.agent_name])
    start = time.perf_counter()
    intent = (ORDINARY | IN_BULK)[job](project)
    if job in ORDINARY:
        start = time.perf_counter()
    assert prepare(intent).change.edits
    return time.perf_counter() - start


if __name__ == "__main__":
    print(seconds_for(sys.argv[1], Path(sys.argv[2]), *sys.argv[3:]))
