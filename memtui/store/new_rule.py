"""Steps that splitting, promoting and copying share."""

from collections.abc import Sequence
from pathlib import Path

from memtui.agents.kit.file_names import slug, unused
from memtui.analysis import Analysis
from memtui.disk.batch import Batch
from memtui.model import Refused, Source
from memtui.store.project import Project


def free_name(analysis: Analysis, title: str, taken: Sequence[str] = ()) -> str:
    """A name that no rule has yet, in any scope."""
    if not (rules := analysis.agent.rules):
        raise Refused(f"{analysis.info.title} has no rules")
    used = {*taken, *(analysis.rule_name(source.path) for source in analysis.sources)}
    folder, ending = rules.folders["project"], rules.endings[0]
    return analysis.rule_name(unused(analysis.view, folder, slug(title, "-"), ending, used))


def scope_for(batch: Batch, source: Source) -> str:
    """Where a source's text belongs, with a note if others would then get to see it."""
    if source.scope in ("user", "global"):
        return "user"
    if source.scope in ("local", "auto") or not source.path.is_relative_to(batch.view.repository):
        batch.note(f"{source.path.name} isn't shared with the project's team, but its text will be")
    return "project"


def verified(project: Project, batch: Batch, agent: str, waits: dict[Path, bool]) -> Analysis:
    """The agent's plan after the edits. It must show each rule waiting, or not, as was meant."""
    after = project.replace(batch.view.under({})).analysis_of(agent)
    rows = {row.path: row for row in after.sources if row.kind == "rule"}
    for path, should_wait in waits.items():
        row = rows.get(path)
        if not (row and row.text) or bool(row.trigger) != should_wait:
            cause = row.reason.text if row else "it is not found"
            cause = "it would load at every start" if row and row.sent and row.text else cause
            name, who = after.label(path), after.info.title
            raise Refused(f"{name} wouldn't work as meant in {who}: {cause}")
    return after
