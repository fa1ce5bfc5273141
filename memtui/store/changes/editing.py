"""Change files and memories through their forms: one at a time, or many in the same way."""

from collections.abc import Sequence
from pathlib import Path

from memtui.agents.api import Form
from memtui.model import Refused, Source, Target, Values
from memtui.store.changes.intent import Carry, Intent
from memtui.store.forms import form_for, form_of, require_fields, source_for
from memtui.store.project import Project
from memtui.text.secrets import redacted_excerpt
from memtui.text.splice import normalize_line_ends
from memtui.text.words import plural


def edit(project: Project, target: Target, values: Values) -> Intent:
    """Give some values to the form of a file or a memory, which may be a new one."""
    form = form_for(project, target)
    intent, _path = edit_in_form(project, target, form, _with_implied_values(form, values))
    return intent


def edit_in_form(
    project: Project, target: Target, form: Form, given: Values
) -> tuple[Intent, Path]:
    """Return the change that an open form makes with these values, and the file that results."""
    intent = Intent(project)
    path = apply_form(intent, source_for(project, target), form, given)
    is_new_rule = target == Target("file", path=None)
    if is_new_rule or target.kind == "skill":
        intent.allow_sending_change(path)
    intent.finish(_title_for_form(project, form, path))
    return intent, path


def set_values(project: Project, sources: Sequence[Source], values: Values) -> Intent:
    """Give the same values to the form of each source, all in one change.

    If the values only enable or disable, a source that has no such switch is left as it is, with
    a warning. But if none of them has one, the change is refused.
    """
    intent = Intent(project)
    sources = _without_duplicates(project, sources)
    forms = [form_of(project, source) for source in sources]
    is_only_switching = set(values) in ({"enabled"}, {"enabled", "personal"})
    can_switch_some = any("enabled" in form.values for form in forms)
    with intent.batch.postponing_bulk_steps():
        for source, form in zip(sources, forms, strict=True):
            if is_only_switching and can_switch_some and "enabled" not in form.values:
                label = project.analysis.label(source.path)
                intent.warnings.append(f"{label} can't be switched, and stays as it is")
                continue
            path = apply_form(intent, source, form, _with_implied_values(form, values))

    if is_only_switching:
        verb = "Enable" if values["enabled"] else "Disable"
        return intent.finish(title_for(project, verb, sources))
    if len(sources) == 1:  # Then the loop has set `path` to that source's file.
        return intent.finish(_title_for_form(project, forms[0], path))
    return intent.finish(title_for(project, "Edit", sources))


def are_all_off(project: Project, sources: Sequence[Source]) -> bool:
    """Whether none of these sources is enabled. One that has no switch counts as off."""
    return not any(form_of(project, source).values.get("enabled") for source in sources)


def move(
    project: Project, sources: Sequence[Source], scope: str = "", folder: str | None = None
) -> Intent:
    """Move rules or memories to another scope, or to a subfolder of the rules folder."""
    intent = Intent(project)
    sources = _without_duplicates(project, sources)
    # From a file's end backwards, so that the line numbers of its other entries still hold.
    last_line_first = sorted(sources, key=lambda source: source.line, reverse=True)
    with intent.batch.postponing_bulk_steps():
        for source in last_line_first:
            form = form_of(project, source)
            given = _values_for_move(form, scope, folder)
            field_keys = {field.key for field in form.fields}
            if not field_keys.issuperset(given):
                raise Refused(f"{source.path} counts only in its own place")
            apply_form(intent, source, form, given)
    return intent.finish(title_for(project, "Move", sources))


def _values_for_move(form: Form, scope: str, folder: str | None) -> Values:
    """Return the form values that put its file into another scope, another subfolder, or both."""
    values: Values = {}
    if scope:
        values["scope"] = scope
    if folder is not None:
        old_name = str(form.values.get("name"))
        _old_folder, _, base_name = old_name.rpartition("/")
        values["name"] = f"{folder}/{base_name}".strip("/")
    return values


def _with_implied_values(form: Form, values: Values) -> Values:
    """Return the values, together with those that the form infers from them."""
    return form.implied(form.values, values) | values


def apply_form(intent: Intent, source: Source | None, form: Form, given: Values) -> Path:
    """Make a form's edits, declare what they mean, and return the file that results.

    `source` is the row that the form edits. Something new, or a file's plain text, has none.
    """
    has_unknown_keys = any(key not in form.values for key in given)
    if source and has_unknown_keys:
        _refuse_if_imported_rule(intent.project, source)
    require_fields(intent.project, form, given)
    given = _with_line_feeds(form, given)
    changed_keys = {key for key, value in given.items() if value != form.values.get(key)}

    if source:
        _allow_memory_lines_to_change(intent, source)
    _allow_file_to_change(intent, form, given, changed_keys)
    if source and source.scope == "plugin" and changed_keys - {"enabled", "personal"}:
        intent.batch.note("It came with a plugin, so an update of that will undo this edit")
    path = form.apply(given, intent.batch)
    if source and source.is_memory and "scope" in changed_keys:
        _declare_memory_move(intent, source, path)
    return path


def _with_line_feeds(form: Form, given: Values) -> Values:
    """Return the values with only line feeds in a new body, which may have been pasted with CRs."""
    body = given.get("body")
    if not isinstance(body, str) or body == form.values.get("body"):
        return given
    return given | {"body": normalize_line_ends(body)}


def _refuse_if_imported_rule(project: Project, source: Source) -> None:
    """Refuse a rule that is imported: it loads as an import, and lacks some of a rule's fields."""
    analysis = project.analysis
    if source.importer and analysis.rule_name(source.path):
        raise Refused(
            f"{analysis.label(source.path)} loads through the import in "
            f"{analysis.label(source.importer)}. Remove that import to have it work as a rule"
        )


def _allow_memory_lines_to_change(intent: Intent, source: Source) -> None:
    """Declare that an entry's own lines, or a memory's lines in an index, may be replaced."""
    store = intent.project.analysis.memory
    if source.kind == "entry":
        intent.allow_row_deletion([source])
    elif store:
        intent.deleted += store.index_lines(source)


def _allow_file_to_change(
    intent: Intent, form: Form, given: Values, changed_keys: set[str]
) -> None:
    """Declare what the given values may change in the form's file, if it has one yet."""
    if not form.path:
        return
    intent.allow_frontmatter_change(form.path)
    if "body" in changed_keys:
        intent.allow_deletion(str(form.values["body"]))
    if "name" in changed_keys:
        intent.droppable_words.append(str(form.values["name"]))  # It may stand in a heading.
    may_change_what_is_sent = any(key not in ("name", "description") for key in given)
    if may_change_what_is_sent:
        intent.allow_sending_change(form.path)


def _declare_memory_move(intent: Intent, memory: Source, new_path: Path) -> None:
    """Declare that a memory has gone to another scope, and that the indexes follow it."""
    destination = intent.batch.view.real(new_path)
    intent.carries.append(Carry(memory, destination, shares=True))
    intent.allow_sending_change(new_path)
    for index in intent.project.analysis.indexes:
        intent.allow_sending_change(index.index.path)


def _without_duplicates(project: Project, sources: Sequence[Source]) -> list[Source]:
    """Return one source for each file or entry, even if linked folders give it several paths."""
    by_place = {(project.view.location(source.path), source.line): source for source in sources}
    return list(by_place.values())


def _title_for_form(project: Project, form: Form, path: Path) -> str:
    """Return the title of the change that one form makes. `path` is the file that results."""
    label = project.analysis.label(path)
    if not form.path:
        if project.view.exists(path):
            return f"Add to {label}"
        return f"Create {label}"
    if str(form.path) != str(path):  # On Windows, paths are equal in any letter case.
        return f"Move to {label}"
    return f"Edit {label}"


def title_for(project: Project, verb: str, sources: Sequence[Source]) -> str:
    """Return a change's title: the verb, and then the one source's name or else their number."""
    if len(sources) != 1:
        return f"{verb} {plural(len(sources), 'item')}"
    source = sources[0]
    name = redacted_excerpt(source.name, source.raw) or project.analysis.label(source.path)
    return f"{verb} {name}"
