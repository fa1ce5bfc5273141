"""Find the form that edits a file or a memory, and check the values that are given to it."""

import re
from collections.abc import Iterator
from pathlib import Path

from memtui.agents.api import Form, MemoryStore
from memtui.agents.kit.loading.sources import folders_between
from memtui.agents.kit.rules.form import RuleForm
from memtui.agents.kit.text_form import TextForm
from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.model import Refused, Source, Target, Values
from memtui.store.project import Project


def target_of(source: Source) -> Target:
    if source.kind in ("memory", "entry", "index-line"):
        return Target("memory", source.path, source.key)
    return Target("file", source.path)


def require_writable(source: Source) -> None:
    if CODES[source.reason.code].read_only:
        raise Refused(f"{source.path} is the agent's own state file, which memtui never changes")


def memory_of(project: Project) -> MemoryStore:
    analysis = project.analysis
    if not analysis.memory:
        facts = "".join(f". {name}: {text}" for name, text in analysis.plan.facts.items())
        raise Refused(f"{analysis.info.title} keeps no memories here{facts}")
    return analysis.memory


def source_for(project: Project, target: Target) -> Source | None:
    """The row that a target stands for. Something new, or a file's plain text, has none."""
    if not target.path or target.kind == "text":
        return None
    for source in _rows_for(project.analysis, target.kind, target.path):
        if target_of(source) == target:
            return source
    raise Refused(f"{target.path} no longer has what was being edited")


def _rows_for(analysis: Analysis, kind: str, path: Path) -> Iterator[Source]:
    """The memories come last, so that a rule's form doesn't wait for all of them to be read."""
    if kind == "file":
        folders = folders_between(path, analysis.view.cwd)
        yield from analysis.with_nested(folders).values()
    yield from analysis.memories


def form_for(project: Project, target: Target) -> Form:
    if target.kind == "text" and target.path:
        return TextForm(project.view, target.path)
    source = source_for(project, target)
    if source:
        return form_of(project, source)
    if target.kind == "memory":
        return memory_of(project).form(None)
    analysis = project.analysis
    if not analysis.rules:
        raise Refused(f"{analysis.info.title} has no rules")
    return RuleForm(project.view, analysis.rules, None)


def form_of(project: Project, source: Source) -> Form:
    require_writable(source)
    if target_of(source).kind == "memory":
        return memory_of(project).form(source)
    rules = project.analysis.rules
    if rules:
        return RuleForm(project.view, rules, source)
    return TextForm(project.view, source.path)


def require_fields(project: Project, form: Form, given: Values) -> None:
    """Refuse a value that the form has no field or no choice for."""
    fields = {field.key: field for field in form.fields}
    who = project.analysis.full_title
    for key, value in given.items():
        field = fields.get(key)
        if not form.path and re.search("[\ud800-\udfff]", str(value)):
            raise Refused(f"the {key} has bytes that aren't text in this terminal's encoding")
        if value == form.values.get(key):
            continue
        if key not in form.values or (not field and key not in ("enabled", "personal")):
            raise Refused(f"{who} has no `{key}` here, so it can't be set to `{value}`")
        if (key, value) == ("scope", "local") and isinstance(form, RuleForm):
            raise Refused(f"{who} has no local rules. {_instead_of_local_rule(project)}")
        if field and field.kind in ("choice", "rule-type") and value not in field.choices:
            known = ", ".join(filter(None, field.choices))
            raise Refused(f"{who} has no {key} `{value}`; it has {known}")


def _instead_of_local_rule(project: Project) -> str:
    user = "`--scope user` makes a rule of your own for every project"
    if "local" not in project.analysis.starters():
        return user
    return f"`memtui init --local` makes a personal file for this project, and {user}"
