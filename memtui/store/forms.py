"""Find the form that edits a file or a memory, and check the values that are given to it."""

import re
from collections.abc import Iterator
from pathlib import Path

from memtui.agents.api import Form, MemoryStore
from memtui.agents.kit.loading.sources import folders_between
from memtui.agents.kit.rules.form import RuleForm
from memtui.agents.kit.skills.form import SkillForm
from memtui.agents.kit.text_form import TextForm
from memtui.agents.skill_format import Skills
from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.model import Refused, Source, Target, Values
from memtui.store.project import Project

_SET_WITHOUT_A_FIELD = ("enabled", "personal")
_UNDECODED_BYTE = "[\ud800-\udfff]"


def target_of(source: Source) -> Target:
    """Return what a form edits when it is opened on this row."""
    if source.kind in ("memory", "entry", "index-line"):
        return Target("memory", source.path, source.key)
    return Target("file", source.path)


def require_writable(source: Source) -> None:
    if CODES[source.reason.code].read_only:
        raise Refused(f"{source.path} is the agent's own state file, which memtui never changes")


def memory_of(project: Project) -> MemoryStore:
    """Return the agent's memory. If it has none here, refuse, with the facts that may say why."""
    analysis = project.analysis
    if analysis.memory:
        return analysis.memory
    message = f"{analysis.info.title} keeps no memories here"
    for name, fact in analysis.plan.facts.items():
        message += f". {name}: {fact}"
    raise Refused(message)


def skills_of(project: Project) -> Skills:
    """Return the agent's skills. Refuses for an agent whose skills memtui doesn't know."""
    skills = project.analysis.skills
    if not skills:
        raise Refused(f"memtui knows no skills of {project.analysis.info.title}")
    return skills


def source_for(project: Project, target: Target) -> Source | None:
    """Find the row that a target stands for. Something new, or a file's plain text, has none."""
    if not target.path or target.kind == "text":
        return None
    for source in _candidate_rows(project.analysis, target.kind, target.path):
        if target_of(source) == target:
            return source
    raise Refused(f"{target.path} no longer has what was being edited")


def _candidate_rows(analysis: Analysis, kind: str, path: Path) -> Iterator[Source]:
    """Yield the rows among which a target of this kind and path may be.

    The memories come last, so that a rule's form doesn't wait for all of them to be read.
    """
    if kind == "file":
        folders = folders_between(path, analysis.view.cwd)
        yield from analysis.with_nested(folders).values()
    yield from analysis.memories


def form_for(project: Project, target: Target) -> Form:
    """Return the form for a target: a file's text, an existing row, or something new."""
    if target.kind == "text" and target.path:
        return TextForm(project.view, target.path)
    source = source_for(project, target)
    if source:
        return form_of(project, source)
    if target.kind == "memory":
        return memory_of(project).form(None)
    if target.kind == "skill":
        return SkillForm(project.view, skills_of(project), source=None)
    analysis = project.analysis
    if not analysis.rules:
        raise Refused(f"{analysis.info.title} has no rules")
    return RuleForm(project.view, analysis.rules, source=None)


def form_of(project: Project, source: Source) -> Form:
    """Return the form for an existing row. An agent with no rules gets the plain text form."""
    require_writable(source)
    if target_of(source).kind == "memory":
        return memory_of(project).form(source)
    if source.is_skill:
        return SkillForm(project.view, skills_of(project), source)
    rules = project.analysis.rules
    if rules:
        return RuleForm(project.view, rules, source)
    return TextForm(project.view, source.path)


def require_fields(project: Project, form: Form, given: Values) -> None:
    """Refuse a value that isn't text, or that the form has no field or no choice for."""
    is_new = form.path is None
    for key, value in given.items():
        if is_new and re.search(_UNDECODED_BYTE, str(value)):
            raise Refused(f"the {key} has bytes that aren't text in this terminal's encoding")
        if value != form.values.get(key):
            _require_key(project, form, key, value)
            _require_choice(project, form, key, value)


def _require_key(project: Project, form: Form, key: str, value: str | bool) -> None:
    """Refuse to set a key that a form doesn't have."""
    has_field = any(field.key == key for field in form.fields)
    is_settable = has_field or key in _SET_WITHOUT_A_FIELD
    if key not in form.values or not is_settable:
        agent = project.analysis.full_title
        usual = f"{agent} has no `{key}` here, so it can't be set to `{value}`"
        raise Refused(form.explain_missing(key) or usual)


def _require_choice(project: Project, form: Form, key: str, value: str | bool) -> None:
    """Refuse a value that isn't among its field's choices, if the field is one of choices."""
    agent = project.analysis.full_title
    if key == "scope" and value == "local" and isinstance(form, RuleForm):
        raise Refused(f"{agent} has no local rules. {_suggest_instead_of_local_rule(project)}")
    fields = {field.key: field for field in form.fields}
    field = fields.get(key)
    if not field or field.kind not in ("choice", "rule-type") or value in field.choices:
        return
    if key == "mode" and value in ("request", "mention"):
        raise Refused(_explain_missing_mode(project, str(value)))
    choices = ", ".join(choice for choice in field.choices if choice)
    raise Refused(f"{agent} has no {key} `{value}`; it has {choices}")


def _explain_missing_mode(project: Project, mode: str) -> str:
    """Say that the agent has no rules that wait to be asked for, and what comes nearest."""
    text = f"{project.analysis.full_title} has no rules that are sent on {mode}"
    if project.analysis.skills:
        text += ". `--skill DESCRIPTION` comes nearest"
    return text


def _suggest_instead_of_local_rule(project: Project) -> str:
    """Say what comes nearest to a rule that is one user's own in one project."""
    user_rule = "`--scope user` makes a rule of your own for every project"
    if "local" not in project.analysis.starters():
        return user_rule
    return f"`memtui init --local` makes a personal file for this project, and {user_rule}"
