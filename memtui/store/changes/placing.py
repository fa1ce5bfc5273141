"""Find the place for text that moves: a scope, a new rule's name, or an agent's main file."""

from pathlib import Path

from memtui.agents.kit.file_names import slug, unused
from memtui.analysis import Analysis
from memtui.model import Refused, Source
from memtui.store.changes.intent import Intent
from memtui.text.lines import split_lines


class RuleNames:
    """Hands out names that no rule has yet, in any scope."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._taken = {analysis.rule_name(source.path) for source in analysis.sources}

    def take(self, title: str) -> str:
        analysis = self._analysis
        rules = analysis.rules
        if not rules:
            raise Refused(f"{analysis.info.title} has no rules; use its main file instead")
        folder = rules.folders["project"]
        path = unused(analysis.view, folder, slug(title, "-"), rules.endings[0], self._taken)
        name = analysis.rule_name(path)
        self._taken.add(name)
        return name


def scope_for(source: Source) -> str:
    """The scope in which a source's text belongs."""
    return "user" if source.is_for_every_project else "project"


def main_file(intent: Intent, agent: str, scope: str) -> Path:
    """The main file that an agent loads in a scope. If it has none, one is started."""
    path = _loaded_main(intent, agent, scope)
    if path:
        return path
    analysis = intent.project.analysis_of(agent)
    if analysis.plan.distrust and scope != "user":
        raise Refused(f"{analysis.info.title} reads no file here, as {analysis.plan.distrust}")
    starter = analysis.starters().get("user" if scope == "user" else "main")
    if starter:
        starter.make(intent.batch)
    path = _loaded_main(intent, agent, scope)
    if not path:
        raise Refused(f"{analysis.info.title} has no main file here")
    # A starter's prompts to the user would be sent at every start, so only its imports stay.
    imports = [line for line in split_lines(intent.batch.text(path)) if line.startswith("@")]
    intent.batch.write(path, "".join(imports))
    return path


def _loaded_main(intent: Intent, agent: str, scope: str) -> Path | None:
    view = intent.batch.view.under({})
    for row in intent.project.replace(view).analysis_of(agent).at_start:
        if row.kind != "main":
            continue
        if scope == "user" and row.is_for_every_project:
            return row.path
        if row.scope == scope and row.path.is_relative_to(view.cwd):
            return row.path
    return None
