"""Change files and memories through their forms: one at a time, or many in the same way."""

from collections.abc import Sequence
from pathlib import Path

from memtui.agents.api import Form
from memtui.model import Refused, Source, Target, Values
from memtui.store.changes.intent import Carry, Intent
from memtui.store.forms import form_for, form_of, require_fields, source_for
from memtui.store.project import Project
from memtui.text.secrets import redacted_part
from memtui.text.words import plural


def edit(project: Project, target: Target, values: Values) -> Intent:
    """Give some values to the form of a file or a memory, which may be a new one."""
    form = form_for(project, target)
    given = form.implied(form.values, values) | values
    intent, _ = edit_in_form(project, target, form, given)
    return intent


def edit_in_form(
    project: Project, target: Target, form: Form, given: Values
) -> tuple[Intent, Path]:
    """The change that an open form makes, and the file that holds the result."""
    intent = Intent(project)
    path = _apply(intent, source_for(project, target), form, given)
    if target == Target("file"):
        intent.retarget(path)
    return intent.finish(_title_for_one(project, form, path)), path


def set_values(project: Project, sources: Sequence[Source], values: Values) -> Intent:
    """Give the same values to each one's form."""
    intent = Intent(project)
    sources = _each_once(project, sources)
    forms = [form_of(project, source) for source in sources]
    only_switches = values.keys() - {"personal"} == {"enabled"}
    can_switch_some = any("enabled" in form.values for form in forms)
    with intent.batch.gathering():
        for source, form in zip(sources, forms, strict=True):
            if only_switches and can_switch_some and "enabled" not in form.values:
                name = project.analysis.label(source.path)
                intent.warnings.append(f"{name} can't be switched, and stays as it is")
            else:
                path = _apply(intent, source, form, form.implied(form.values, values) | values)
    if only_switches:
        return intent.finish(
            title_for(project, "Enable" if values["enabled"] else "Disable", sources)
        )
    if len(sources) == 1:
        return intent.finish(_title_for_one(project, forms[0], path))
    return intent.finish(title_for(project, "Edit", sources))


def are_all_off(project: Project, sources: Sequence[Source]) -> bool:
    return not any(form_of(project, source).values.get("enabled") for source in sources)


def move(
    project: Project, sources: Sequence[Source], scope: str = "", folder: str | None = None
) -> Intent:
    """Move each to another scope, or to a subfolder of the rules folder."""
    intent = Intent(project)
    sources = _each_once(project, sources)
    with intent.batch.gathering():
        # From a file's end backwards, so that the lines of its other entries still hold.
        for source in sorted(sources, key=lambda source: -source.line):
            form = form_of(project, source)
            given = _new_place(form, scope, folder)
            if not given.keys() <= {field.key for field in form.fields}:
                raise Refused(f"{source.path} counts only in its own place")
            _apply(intent, source, form, given)
    return intent.finish(title_for(project, "Move", sources))


def _new_place(form: Form, scope: str, folder: str | None) -> Values:
    given: Values = {}
    if scope:
        given["scope"] = scope
    if folder is not None:
        name = str(form.values.get("name")).rpartition("/")[2]
        given["name"] = f"{folder}/{name}".strip("/")
    return given


def _apply(intent: Intent, source: Source | None, form: Form, given: Values) -> Path:
    """Make a form's edits, and say what they mean."""
    project = intent.project
    if source and not given.keys() <= form.values.keys():
        _refuse_if_imported(project, source)
    require_fields(project, form, given)
    changed = {key for key, value in given.items() if value != form.values.get(key)}
    memory = project.analysis.memory
    if source and source.kind == "entry":
        intent.delete_rows([source])
    elif source and memory:
        intent.deleted += memory.index_lines(source)
    if form.path:
        intent.edit_frontmatter(form.path)
        if "body" in changed:
            intent.delete(str(form.values["body"]))
        if "name" in changed:
            intent.spare_words.append(str(form.values["name"]))  # It may stand in a heading.
        if given.keys() - {"name", "description"}:
            intent.retarget(form.path)
    path = form.apply(given, intent.batch)
    if source and source.is_memory and "scope" in changed:
        intent.carries.append(Carry(source, intent.batch.view.real(path), shares=True))
        intent.retarget(path)
        for index in project.analysis.indexes:
            intent.retarget(index.index.path)
    return path


def _refuse_if_imported(project: Project, source: Source) -> None:
    """A rule that is imported loads as an import, and lacks some of a rule's settings."""
    analysis = project.analysis
    if source.importer and analysis.rule_name(source.path):
        raise Refused(
            f"{analysis.label(source.path)} loads through the import in "
            f"{analysis.label(source.importer)}. Remove that import to have it work as a rule"
        )


def _each_once(project: Project, sources: Sequence[Source]) -> list[Source]:
    return list({(project.view.location(s.path), s.line): s for s in sources}.values())


def _title_for_one(project: Project, form: Form, path: Path) -> str:
    if not form.path:
        verb = "Add to" if project.view.exists(path) else "Create"
    elif str(form.path) != str(path):  # On Windows, paths are equal in any letter case.
        verb = "Move to"
    else:
        verb = "Edit"
    return f"{verb} {project.analysis.label(path)}"


def title_for(project: Project, verb: str, sources: Sequence[Source]) -> str:
    if len(sources) != 1:
        return f"{verb} {plural(len(sources), 'item')}"
    source = sources[0]
    return f"{verb} {redacted_part(source.name, source.raw) or project.analysis.label(source.path)}"
