"""Turn a rule or a section into a skill, whose text is sent only when the model asks for it."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from memtui.agents.api import RuleFormat
from memtui.agents.kit.file_names import slug
from memtui.agents.kit.rules.header_keys import set_keys
from memtui.agents.kit.skills.notes import text_of
from memtui.agents.skill_format import Skills
from memtui.analysis import Analysis
from memtui.formats.frontmatter.header import Header, Value, body_start
from memtui.formats.markdown.sections import Section
from memtui.model import Refused, Source, Target, Values
from memtui.store.changes.intent import Aim, Intent
from memtui.store.changes.placing import scope_for
from memtui.store.changes.split import Destination, move_sections
from memtui.store.forms import form_for, require_writable, skills_of
from memtui.store.project import Project
from memtui.text.encoding import Encoding
from memtui.text.lines import collapse_spaces

# After any headings, a first sentence that says when the text holds, up to its comma or colon.
_OPENING_OCCASION = r"(?>\s|#.*)*+When (?P<words>(?:[^,:.\n]|, (?=\w+,|or |and )){10,200})[,:]"


class NewSkill(NamedTuple):
    """A request to make a skill of a section, or of a whole rule."""

    source: Source
    section: Section | None
    name: str
    description: str
    scope: str = ""  # By default, that of its source.


def suggest_name(analysis: Analysis, source: Source, section: Section | None) -> str:
    """Make a skill's name from a section's heading, or else from a rule's name.

    Some agents take only ASCII names, so the result is empty for a title in another script.
    """
    title = section.title if section else analysis.rule_name(source.path)
    if not title and source.kind == "rule":  # It lies in a subfolder's rules.
        title = source.path.stem
    accents_apart = unicodedata.normalize("NFKD", title)
    ascii_title = accents_apart.encode("ascii", "ignore").decode()
    if not any(character.isalnum() for character in ascii_title):
        return ""
    return slug(ascii_title, "-")


def suggest_description(analysis: Analysis, source: Source, section: Section | None) -> str:
    """Return a whole rule's `description`, or else an opening sentence such as "When asked to…"."""
    if section:
        text = source.raw[section.start : section.end]
    else:
        description = text_of(analysis.header(source.raw), "description")
        if description:
            return collapse_spaces(description)
        text = analysis.body(source.raw)
    occasion = re.match(_OPENING_OCCASION, text)
    if not occasion:
        return ""
    return f"Use when {collapse_spaces(occasion['words'])}."


def find_name_fault(project: Project, request: NewSkill) -> str:
    """Say why no skill can be created under the requested name, or return "" if one can."""
    try:
        _create_empty_skill(Intent(project), request)
    except Refused as error:
        return str(error)
    return ""


def make_skill(project: Project, request: NewSkill) -> Intent:
    """Move a section or a rule into a new skill. The gate warns of any agent that would lose it."""
    skills = skills_of(project)
    source = request.source
    require_writable(source)
    if source.is_skill:
        raise Refused(f"{source.name} is a skill already")
    intent = Intent(project)
    if not request.section:
        _move_rule(intent, skills, request)
        return intent.finish(f"Make a skill of {project.analysis.name_of(source.path)}")

    def create(section_text: str, newline: str) -> Path:
        path = _create_empty_skill(intent, request)
        body = intent.carry(section_text, source, path, is_section=True)
        intent.batch.write(path, intent.batch.text(path).replace("\n", newline) + body)
        intent.aims.append(Aim(project.agent_name, path, section_text, mode="skill"))
        return path

    move_sections(intent, source, [Destination(request.section, create)])
    return intent.finish(f"Move “{request.section.title}” into a skill")


def _create_empty_skill(intent: Intent, request: NewSkill) -> Path:
    """Create the skill with its name and description, and return its file."""
    values: Values = {
        "name": request.name,
        "scope": request.scope or scope_for(request.source),
        "description": request.description,
    }
    return form_for(intent.project, Target("skill")).apply(values, intent.batch)


def _swap_keys(
    rules: RuleFormat, rule_header: Header | None, skill_header: Header | None
) -> dict[str, Value]:
    """Return the edits that take a rule's patterns and type away, and give it a skill's keys."""
    keys: dict[str, Value] = {}
    for key in (rules.patterns_key, *rules.type_keys):
        if rule_header and key in rule_header.values:
            keys[key] = []  # This removes the key.
    if skill_header:
        for key, value in skill_header.values.items():
            keys[key] = str(value)
    return keys


def _move_rule(intent: Intent, skills: Skills, request: NewSkill) -> None:
    """Move a rule's file into a new skill's folder, and swap its keys for a skill's."""
    analysis = intent.project.analysis
    source = request.source
    rules = analysis.rules
    if not rules or source.kind != "rule":
        raise Refused(f"{source.path.name} can't be a skill as a whole: choose one of its sections")
    if analysis.view.is_link(source.path):
        raise Refused(f"{source.path} is a link; make a skill of the file that it leads to")
    text = intent.batch.text_to_carry(source.path)
    if not rules.is_enabled(source, text):
        raise Refused(f"{analysis.name_of(source.path)} is off; turn it on first")

    # A trial checks the name and the description, and shows where the skill belongs.
    trial = Intent(intent.project)
    path = _create_empty_skill(trial, request)
    header = rules.header(text)
    keys = _swap_keys(rules, header, skills.header(trial.batch.text(path)))

    intent.batch.move(source.path, path)
    intent.batch.write(path, text, Encoding())  # Some agents miss frontmatter after a BOM.
    set_keys(skills.header, intent.batch, path, keys)
    intent.allow_frontmatter_change(source.path)
    body = text[body_start(text, header) :]
    intent.aims.append(Aim(intent.project.agent_name, path, body, mode="skill"))
    if source.trigger and source.trigger.patterns:
        intent.batch.note(
            "Its patterns go, and the model decides by the description when to use it"
        )
