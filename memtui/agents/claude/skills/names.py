"""What Claude Code calls a skill: by its folder, with its `name` and its place where those help."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from memtui.agents.claude.config import FOLDER
from memtui.agents.claude.skills.budget import BUILT_INS
from memtui.agents.claude.skills.reader import with_line
from memtui.agents.kit.skills.notes import text_of
from memtui.agents.kit.skills.rows import is_known_to_agent
from memtui.formats.frontmatter import yaml_header
from memtui.model import Source


def bare_name(row: Source) -> str:
    """Return a skill's name, without the subfolder that a clash puts before it."""
    return row.path.parent.name if row.scope == "nested" else row.name


def with_aliases(skills: Sequence[Source]) -> list[Source]:
    """Return the skills, each with its `name` key in its line, unless another has that name."""
    taken = _names_of(skills)
    named = []
    for row in skills:
        alias = _claim_alias(row, taken)
        if alias and row.listing and row.listing.description:
            row = with_line(row, row.name, alias)
        named.append(row)
    return named


def name_nested(cwd: Path, nested: Sequence[Source], known: Sequence[Source]) -> list[Source]:
    """Give subfolders' skills their lines. In a clash, a name starts with its subfolder's path."""
    known_names = {row.name for row in known}
    counts = Counter(bare_name(row) for row in nested)
    taken = _names_of([*known, *nested])
    taken.update(_alias_of(row) for row in known)
    named = []
    for row in nested:
        if not row.listing or not row.trigger:
            named.append(row)
            continue
        name = bare_name(row)
        where = row.trigger.base.relative_to(cwd).as_posix()
        remark = _describe_scope(name, where, replaces_another=name in known_names)
        if name in known_names or counts[name] > 1:
            row = with_line(row, f"{where}:{name}", remark=remark)._replace(name=f"{where}:{name}")
        else:
            row = with_line(row, name, _claim_alias(row, taken), remark)
        named.append(row)
    return named


def _describe_scope(name: str, where: str, replaces_another: bool) -> str:
    """Return what the list adds to the description of a subfolder's skill."""
    if replaces_another:
        return (
            f' (scoped to {where}/ — use this instead of the unscoped "{name}" skill '
            f"when the files being changed are under {where}/)"
        )
    return f" (from {where}/{FOLDER}/skills — applies when working on files under {where}/)"


def _names_of(skills: Iterable[Source]) -> set[str]:
    names = {bare_name(row) for row in skills if is_known_to_agent(row)}
    return names | BUILT_INS.keys()


def _claim_alias(row: Source, taken: set[str]) -> str:
    """Return a skill's `name` key and add it to `taken`, or return "" if it is there already."""
    alias = _alias_of(row) if is_known_to_agent(row) else ""
    if alias in taken:
        return ""
    taken.add(alias)
    return alias


def _alias_of(row: Source) -> str:
    """Return a skill's `name` key, if the list may show it beside the folder's name."""
    header = yaml_header.read(row.raw)
    name = text_of(header, "name")
    items = header.values.get("name") if header else None
    if isinstance(items, list):
        name = ",".join(str(item) for item in items)
    if row.type == "command" or not name or re.search(r"\s", name):
        return ""
    if row.scope == "plugin":
        plugin, _, _ = row.name.partition(":")
        return f"{plugin}:{name}"
    return name
