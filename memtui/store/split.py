"""Move a section that is always sent into a rule that waits for matching files."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.agents.forms.rule import set_rule
from memtui.disk.batch import Batch
from memtui.formats.sections import Section, sections
from memtui.formats.text import line_end, plural
from memtui.model import Change, Refused, Source, State, Target
from memtui.store import changes
from memtui.store.new_rule import scope_for, verified
from memtui.store.outline import relocated
from memtui.store.project import Project
from memtui.store.references import repointed

_DEFINITION = re.compile(r"(?m)^ {0,3}(\[[^\]^]+\]):[ \t]+\S.*\n?")


class Split(NamedTuple):
    source: Source
    section: Section | None  # None makes a whole rule conditional, where it is.
    name: str
    patterns: Sequence[str]


def split(project: Project, splits: Sequence[Split]) -> Change:
    analysis, batch, paths = project.analysis, Batch(project.view), list[Path]()
    if not ((rules := analysis.agent.rules) and analysis.dialect):
        raise Refused(f"{analysis.info.title} has no rules that wait for matching files")
    # From a file's end backwards, so that the lines of its other sections still hold.
    for each in sorted(splits, key=lambda each: -each.section.start if each.section else 1):
        source, patterns = each.source, tuple(filter(None, map(str.strip, each.patterns)))
        if not patterns:
            raise Refused("a conditional rule needs at least one pattern")
        if each.section:
            paths.append(_move_section(project, batch, each, each.section))
            _note_other_readers(project, batch, source)
        elif "match" in rules.types(source) and source.kind == "rule":
            set_rule(rules, batch, source, source.path, mode="match", patterns=patterns)
            paths.append(source.path)
        else:
            raise Refused(f"{source.path.name} can't wait as a whole: choose one of its sections")
    after = verified(project, batch, project.name, dict.fromkeys(paths, True))
    if any(row.importer in paths for row in after.at_start):
        batch.note("The imports in the new rule still load at every start, match or not")
    first = splits[0].section
    title = f"Move “{first.title}” into a rule" if first and len(splits) == 1 else ""
    return batch.change(title or f"Make {plural(len(splits), 'conditional rule')}")


def _move_section(project: Project, batch: Batch, each: Split, section: Section) -> Path:
    analysis, view, source = project.analysis, project.view, each.source
    text, syntax = batch.text_to_carry(source.path), analysis.agent.imports
    *_, start, end = relocated(analysis, batch, source, section)
    moved, rest = text[start:end], text[:start] + text[end:]
    imported = (row.path.name for row in analysis.sources if row.importer == source.path)
    if syntax and not syntax.in_rules and any(name in moved for name in imported):
        raise Refused(f"the section has an import, and {analysis.info.title}'s rules have none")
    if source.state is State.SKIPPED:
        batch.note(f"The rule will be sent, though {source.path.name} isn't: {source.reason.text}")
    # A link of the form [text][label] needs its definition in the same file.
    kept = "".join(d[0] for d in _DEFINITION.finditer(moved) if d[1].lower() in rest.lower())
    needed = "".join(d[0] for d in _DEFINITION.finditer(rest) if d[1].lower() in moved.lower())
    batch.write(source.path, text[:start] + kept + text[end:])
    place = {"name": each.name, "scope": scope_for(batch, source)}
    form = changes.form_for(project, Target("file"))
    path = form.apply({**place, "mode": "match", "paths": "\n".join(each.patterns)}, batch)
    old, new = view.real(source.path), view.real(path)
    body = moved + (line_end(text) + needed if needed else "")
    body = _with_anchors(repointed(view, syntax, body, (old.parent, new.parent), {}), old, new)
    batch.rewrite(path, lambda header: header.replace("\n", line_end(text)) + body)
    return path


def _with_anchors(body: str, old: Path, new: Path) -> str:
    """A link to a heading that stays behind must now name its file."""
    anchors = {re.sub(r"[^\w -]", "", s.title.lower()).replace(" ", "-") for s in sections(body)}
    back = os.path.relpath(old, new.parent).replace(os.sep, "/").replace(" ", "%20")
    return re.sub(
        r"\]\(#([^)\s]+)\)", lambda m: m[0] if m[1] in anchors else f"]({back}#{m[1]})", body
    )


def _note_other_readers(project: Project, batch: Batch, source: Source) -> None:
    real = project.view.real
    for other in map(project.analysis_of, project.together[1:]):
        if any(real(row.path) == real(source.path) for row in other.at_start):
            batch.note(
                f"{other.info.title} reads {source.path.name} too, and may lose this section"
            )
