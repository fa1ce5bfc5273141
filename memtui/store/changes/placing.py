"""Find the place for text that moves: a scope, a new rule's name, or an agent's main file."""

from pathlib import Path

from memtui.agents.kit.file_names import find_unused_path, slug
from memtui.analysis import Analysis
from memtui.model import Refused, Source
from memtui.store.changes.intent import Intent
from memtui.text.lines import split_lines

SHARED = "AGENTS.md"  # The main file that many agents read.


class RuleNames:
    """Hands out names that no rule has yet, in any scope."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._taken = {analysis.rule_name(source.path) for source in analysis.sources}

    def reserve(self, title: str) -> str:
        """Make a free rule name from a title, and reserve it so that it isn't handed out again."""
        analysis = self._analysis
        rules = analysis.rules
        if not rules:
            raise Refused(f"{analysis.info.title} has no rules; use its main file instead")
        folder = rules.folders["project"]
        stem = slug(title, "-")
        usual_ending = rules.endings[0]
        path = find_unused_path(analysis.view, folder, stem, usual_ending, self._taken)
        name = analysis.rule_name(path)
        self._taken.add(name)
        return name


def scope_for(source: Source) -> str:
    """Return the scope in which a source's text belongs."""
    if source.is_for_every_project:
        return "user"
    return "project"


def ensure_main_file(intent: Intent, agent: str, scope: str) -> Path:
    """Return the main file that an agent loads in a scope. If it has none, the intent makes one."""
    path = _find_loaded_main_file(intent, agent, scope)
    if path:
        return path
    return _create_main_file(intent, agent, scope)


def _create_main_file(intent: Intent, agent: str, scope: str) -> Path:
    """Have the agent's starter make a main file in a scope, and empty it of all but its imports."""
    analysis = intent.project.analysis_of(agent)
    if analysis.plan.distrust and scope != "user":
        raise Refused(f"{analysis.info.title} reads no file here, as {analysis.plan.distrust}")
    starter_key = "user" if scope == "user" else "main"
    starter = analysis.starters().get(starter_key)
    if starter:
        starter.make(intent.batch)
    path = _find_loaded_main_file(intent, agent, scope)
    if not path:
        raise Refused(f"{analysis.info.title} has no main file here")

    # A starter's prompts to the user would be sent at every start, so only its imports stay.
    lines = split_lines(intent.batch.text(path))
    imports = [line for line in lines if line.startswith("@")]
    intent.batch.write(path, "".join(imports))
    return path


def _find_loaded_main_file(intent: Intent, agent: str, scope: str) -> Path | None:
    """Return the first main file of a scope that the agent would load, after the edits so far."""
    project = intent.project_so_far()
    for row in project.analysis_of(agent).at_start:
        if row.kind != "main":
            continue
        if scope == "user" and row.is_for_every_project:
            return row.path
        if row.scope == scope and row.path.is_relative_to(project.view.cwd):
            return row.path
    return None
