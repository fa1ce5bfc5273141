"""Make text that is always sent wait for matching files: a section, or a whole rule."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memtui.agents.kit.rules.form import set_rule
from memtui.formats.markdown.links import Anchor, anchors
from memtui.formats.markdown.sections import Section, take_out_sections
from memtui.model import Refused, Source, State, Target, Values
from memtui.store.changes.intent import Aim, Intent
from memtui.store.changes.placing import SHARED, scope_for
from memtui.store.changes.references import Place
from memtui.store.forms import form_for
from memtui.store.project import Project
from memtui.store.queries.outline import find_section_again
from memtui.text.lines import usual_line_end
from memtui.text.words import plural


class Split(NamedTuple):
    """A request to have a section, or a whole rule, sent only for files that match patterns."""

    source: Source
    section: Section | None  # None makes a whole rule conditional, where it is.
    name: str  # Of the new rule.
    patterns: Sequence[str]


class Destination(NamedTuple):
    """A section, and how to make the file that it moves to."""

    section: Section
    create: Callable[[str, str], Path]  # It takes the section's text and its line end.


def split(project: Project, requests: Sequence[Split]) -> Intent:
    """Move each section into a new On match rule, and make each whole rule On match where it is.

    No section may lie within another of them.
    """
    analysis = project.analysis
    if not analysis.dialect:
        raise Refused(f"{analysis.info.title} has no rules that wait for matching files")
    intent = Intent(project)
    sources: dict[Path, Source] = {}  # Both are by the real path of the sections' file.
    destinations: dict[Path, list[Destination]] = {}
    for request in requests:
        if not any(pattern.strip() for pattern in request.patterns):
            raise Refused("an On match rule needs at least one pattern")
        if request.section:
            real_path = project.view.real(request.source.path)
            sources.setdefault(real_path, request.source)
            destination = Destination(request.section, partial(_create_rule, intent, request))
            destinations.setdefault(real_path, []).append(destination)
        else:
            _make_rule_conditional(intent, request)
    for real_path, source in sources.items():
        move_sections(intent, source, destinations[real_path])

    if len(requests) == 1 and requests[0].section:
        return intent.finish(f"Move “{requests[0].section.title}” into a rule")
    return intent.finish(f"Make {plural(len(requests), 'On match rule')}")


def _make_rule_conditional(intent: Intent, request: Split) -> None:
    """Give an existing rule the request's patterns, so that it waits for a matching file."""
    source = request.source
    rules = intent.project.analysis.rules
    if not rules or source.kind != "rule" or "match" not in rules.types(source):
        raise Refused(f"{source.path.name} can't wait as a whole: choose one of its sections")
    patterns = tuple(pattern.strip() for pattern in request.patterns if pattern.strip())
    set_rule(rules, intent.batch, source, source.path, mode="match", patterns=patterns)
    intent.allow_frontmatter_change(source.path)
    intent.aims.append(Aim(intent.project.agent_name, source.path, mode="match"))


def move_sections(intent: Intent, source: Source, destinations: Sequence[Destination]) -> None:
    """Move some sections of one file, each into a new file of its own. Links to headings follow."""
    analysis = intent.project.analysis
    path = analysis.view.real(source.path)
    text = intent.batch.text_to_carry(path)
    sections = [find_section_again(analysis, path, text, place.section) for place in destinations]
    remaining_text, section_texts = take_out_sections(text, sections)
    intent.batch.write(path, remaining_text)
    _note_change_of_readers(intent, source, path)

    staying = anchors(text)
    for place, section, section_text in zip(destinations, sections, section_texts, strict=True):
        new_path = place.create(section_text, usual_line_end(text))
        moving = [anchor for anchor in staying if section.start <= anchor.start < section.end]
        staying = [anchor for anchor in staying if anchor not in moving]
        _record_anchor_moves(intent, path, moving, intent.batch.view.real(new_path), section_text)
    # Headings of one name are numbered, so those that stay may get other anchors too.
    _record_anchor_moves(intent, path, staying, path, remaining_text)


def _note_change_of_readers(intent: Intent, source: Source, real_path: Path) -> None:
    """Add a note if sections leave a file that isn't sent now, or one that other tools read."""
    if source.state is State.SKIPPED:
        cause = source.reason.text
        intent.batch.note(f"The rule will be sent, though {source.path.name} isn't: {cause}")
    if real_path.name == SHARED:
        intent.batch.note(f"Any other tool that reads {SHARED} gets only what stays in it")


def _create_rule(intent: Intent, request: Split, section_text: str, newline: str) -> Path:
    """Create an On match rule with a section's text as its body, and return its path."""
    project = intent.project
    values: Values = {
        "name": request.name,
        "scope": scope_for(request.source),
        "mode": "match",
        "paths": "\n".join(request.patterns),
    }
    new_rule_form = form_for(project, Target("file"))
    path = new_rule_form.apply(values, intent.batch)
    body = intent.carry(section_text, request.source, path, is_section=True)
    frontmatter = intent.batch.text(path).replace("\n", newline)
    intent.batch.write(path, frontmatter + body)
    intent.aims.append(Aim(project.agent_name, path, section_text, mode="match"))
    return path


def _record_anchor_moves(
    intent: Intent, old_file: Path, old_anchors: Sequence[Anchor], new_file: Path, new_text: str
) -> None:
    """Record where each anchor has gone, by pairing them in order with the new text's."""
    for old_anchor, new_anchor in zip(old_anchors, anchors(new_text), strict=False):
        old_place = Place(old_file, old_anchor.name)
        new_place = Place(new_file, new_anchor.name)
        if old_place != new_place:
            intent.moved_places[old_place] = new_place
