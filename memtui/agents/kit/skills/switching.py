"""Settings that turn a skill off: editing them, and finding those that do nothing."""

from collections.abc import Callable, Iterable
from pathlib import Path

from memtui.agents.kit.loading.settings import Settings
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.settings import jsonc
from memtui.model import Reason, Refused, Source
from memtui.text.words import did_you_mean


def edit_settings(batch: Batch, settings: Settings, file: Path, edit: Callable[[str], str]) -> None:
    """Edit a settings file. Refuses one that the agent can't read, where it would do nothing."""
    if any(row.path == file for row in settings.ignored):
        raise Refused(f"the agent can't read {file}, so mend that first; `memtui check` says how")
    try:
        batch.rewrite(file, edit)
    except ValueError as error:
        raise Refused(f"{file}: {error}") from None


def names_in(layer: object, *keys: str) -> list[str]:
    """Return the texts in the list that stands under these keys of a settings file."""
    items = jsonc.lookup(layer, keys)
    if not isinstance(items, list):
        return []
    return [item for item in items if isinstance(item, str)]


def turned_off(view: DiskView, row: Source, file: Path, key: str, name: str) -> Source:
    """Return a skill's row, skipped because a JSON file has its name under a key."""
    line = jsonc.line_of(view.read(file).text, *key.split("."), name)
    return row.skipped(Reason("turned-off", f"`{key}` in {file.name} turns it off", file, line))


def explain_dead_name(
    view: DiskView, file: Path, key: str, name: str, skills: Iterable[Source], is_for_project: bool
) -> Reason | None:
    """Return why a name under a key of a JSON file fits no skill.

    The user's own file may name another project's skill. So there it takes a skill that was
    plainly meant, and without one the answer is None.
    """
    skills = list(skills)
    line = jsonc.line_of(view.read(file).text, *key.split("."), name)
    text = f"`{key}` names {name}, but no skill is called that"
    reason = Reason("dead-skill-setting", text, file, line)
    for skill in skills:
        if _is_other_name_of(skill, name):
            text = f"`{key}` names {name}, but the agent knows that skill as {skill.name}"
            return reason._replace(text=text, pattern=name, right_pattern=skill.name)
    if not is_for_project:
        return None
    hint = did_you_mean(name, [skill.name for skill in skills])
    if hint:
        return reason._replace(text=f"{text}.{hint}")
    return reason


def _is_other_name_of(skill: Source, name: str) -> bool:
    """Whether a name is a skill's folder, its `name` key, or its name in another letter case."""
    from memtui.formats.frontmatter.written import find_written

    names = [skill.name, skill.path.parent.name]
    written = find_written(skill.raw, "name")
    if written:
        names.append(written.value.strip("\"'"))
    return name.lower() in [other.lower() for other in names]
