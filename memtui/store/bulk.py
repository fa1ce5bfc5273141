"""One change for many files, memories or sections."""

from collections.abc import Mapping, Sequence

from memtui.disk.batch import Batch
from memtui.formats.sections import Section
from memtui.formats.text import plural
from memtui.model import Change, Refused, Source, Values
from memtui.store import changes
from memtui.store.outline import relocated
from memtui.store.project import Project


def _title(project: Project, verb: str, sources: Sequence[Source]) -> str:
    one = sources[0].name or project.analysis.label(sources[0].path)
    return f"{verb} {one if len(sources) == 1 else plural(len(sources), 'item')}"


def _each_once(project: Project, sources: Sequence[Source]) -> list[Source]:
    return list({(project.view.location(s.path), s.line): s for s in sources}.values())


def are_all_off(project: Project, sources: Sequence[Source]) -> bool:
    forms = (changes.form_for(project, changes.target_of(source)) for source in sources)
    return not any(form.values.get("enabled") for form in forms)


def switch(project: Project, sources: Sequence[Source], on: bool) -> Change:
    batch, sources = Batch(project.view), _each_once(project, sources)
    forms = [changes.form_for(project, changes.target_of(source)) for source in sources]
    switchable = [form for form in forms if "enabled" in form.values]
    for form in switchable:
        form.apply({"enabled": on}, batch)
    if left := len(forms) - len(switchable):
        batch.note(f"{plural(left, 'file')} can't be switched, and stayed as before")
    return batch.change(_title(project, "Enable" if on else "Disable", sources))


def set_values(project: Project, sources: Sequence[Source], values: Values) -> Change:
    """The same values in each one's form."""
    batch, sources = Batch(project.view), _each_once(project, sources)
    for source in sources:
        form = changes.form_for(project, changes.target_of(source))
        given = form.implied(form.values, values) | values
        changes.require_fields(project, form, given)
        form.apply(given, batch)
    return batch.change(_title(project, "Edit", sources))


def move(
    project: Project, sources: Sequence[Source], scope: str = "", folder: str | None = None
) -> Change:
    """To another scope, or to a subfolder of the rules folder."""
    batch, sources = Batch(project.view), _each_once(project, sources)
    for source in sorted(sources, key=lambda source: -source.line):
        now = project.replace(batch.view.under({})) if source.line else project
        form = changes.form_for(now, changes.target_of(source))
        given: Values = {"scope": scope} if scope else {}
        if folder is not None:
            given["name"] = f"{folder}/{str(form.values.get('name')).rpartition('/')[2]}".strip("/")
        if not given.keys() <= {field.key for field in form.fields}:
            raise Refused(f"{source.path} counts only in its own place")
        form.apply(given, batch)
    return batch.change(_title(project, "Move", sources))


def delete(
    project: Project, sources: Sequence[Source], parts: Mapping[Source, Sequence[Section]]
) -> Change:
    """`parts` gives sections to take out of files that stay."""
    batch = Batch(project.view)
    for source in (*sources, *parts):
        changes.require_writable(source)
    for source, sections in parts.items():
        for section in sorted(sections, key=lambda section: -section.start):
            *_, start, end = relocated(project.analysis, batch, source, section)
            batch.write(source.path, (text := batch.text(source.path))[:start] + text[end:])
    changes.remove_rows(project, batch, [s for s in sources if changes.target_of(s).kind != "file"])
    for source in sources:
        if changes.target_of(source).kind == "file":
            batch.delete(source.path)
    if parts:
        return batch.change(
            f"Delete {plural(len(sources) + sum(map(len, parts.values())), 'part')}"
        )
    return batch.change(_title(project, "Delete", sources))
