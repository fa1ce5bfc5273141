"""Make text that is always sent wait for matching files: a section, or a whole rule."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.agents.kit.rules.form import set_rule
from memtui.formats.markdown.links import anchors
from memtui.formats.markdown.sections import Section, take_out
from memtui.model import Refused, Source, State, Target
from memtui.store.changes.intent import Aim, Intent
from memtui.store.changes.placing import scope_for
from memtui.store.changes.references import Place
from memtui.store.changes.sharing.share import SHARED
from memtui.store.forms import form_for
from memtui.store.project import Project
from memtui.store.queries.outline import relocated
from memtui.text.lines import line_end
from memtui.text.words import plural


class Split(NamedTuple):
    source: Source
    section: Section | None  # None makes a whole rule conditional, where it is.
    name: str
    patterns: Sequence[str]


def split(project: Project, splits: Sequence[Split]) -> Intent:
    """No section may lie within another of them."""
    analysis = project.analysis
    if not analysis.dialect:
        raise Refused(f"{analysis.info.title} has no rules that wait for matching files")
    intent = Intent(project)
    by_file: dict[Path, list[Split]] = {}
    for each in splits:
        if not any(pattern.strip() for pattern in each.patterns):
            raise Refused("an On match rule needs at least one pattern")
        if each.section:
            by_file.setdefault(project.view.real(each.source.path), []).append(each)
        else:
            _make_conditional(intent, each)
    for path, of_file in by_file.items():
        _move_sections(intent, path, of_file)
    if len(splits) == 1 and splits[0].section:
        return intent.finish(f"Move “{splits[0].section.title}” into a rule")
    return intent.finish(f"Make {plural(len(splits), 'On match rule')}")


def _make_conditional(intent: Intent, each: Split) -> None:
    source = each.source
    rules = intent.project.analysis.rules
    if not rules or source.kind != "rule" or "match" not in rules.types(source):
        raise Refused(f"{source.path.name} can't wait as a whole: choose one of its sections")
    patterns = tuple(pattern.strip() for pattern in each.patterns if pattern.strip())
    set_rule(rules, intent.batch, source, source.path, mode="match", patterns=patterns)
    intent.edit_frontmatter(source.path)
    intent.aims.append(Aim(intent.project.name, source.path, mode="match"))


def _move_sections(intent: Intent, path: Path, splits: Sequence[Split]) -> None:
    """Move some sections of one file, each into a rule of its own."""
    analysis = intent.project.analysis
    source = splits[0].source
    text = intent.batch.text_to_carry(path)
    sections = [relocated(analysis, path, text, each.section) for each in splits if each.section]
    rest, parts = take_out(text, sections)
    intent.batch.write(path, rest)
    if source.state is State.SKIPPED:
        cause = source.reason.text
        intent.batch.note(f"The rule will be sent, though {source.path.name} isn't: {cause}")
    if path.name == SHARED:
        intent.batch.note(f"Any other tool that reads {SHARED} gets only what stays in it")

    staying = anchors(text)
    for each, section, part in zip(splits, sections, parts, strict=True):
        rule = _write_rule(intent, each, part, line_end(text))
        moving = [anchor for anchor in staying if section.start <= anchor[0] < section.end]
        staying = [anchor for anchor in staying if anchor not in moving]
        _move_anchors(intent, path, moving, intent.batch.view.real(rule), part)
    # Headings of one name are numbered, so those that stay may get other anchors too.
    _move_anchors(intent, path, staying, path, rest)


def _write_rule(intent: Intent, each: Split, part: str, newline: str) -> Path:
    project = intent.project
    values = {
        "name": each.name,
        "scope": scope_for(each.source),
        "mode": "match",
        "paths": "\n".join(each.patterns),
    }
    path = form_for(project, Target("file")).apply(dict(values), intent.batch)
    body = intent.carry(part, each.source, path, is_section=True)
    intent.batch.rewrite(path, lambda header: header.replace("\n", newline) + body)
    intent.aims.append(Aim(project.name, path, part, mode="match"))
    return path


def _move_anchors(
    intent: Intent, old: Path, old_anchors: Sequence[tuple[int, str]], new: Path, new_text: str
) -> None:
    for (_, was), (_, now) in zip(old_anchors, anchors(new_text), strict=False):
        if Place(old, was) != Place(new, now):
            intent.places[Place(old, was)] = Place(new, now)
