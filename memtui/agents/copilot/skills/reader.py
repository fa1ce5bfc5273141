"""How Copilot reads one skill or command. It drops any whose frontmatter has the least fault."""

import re
from itertools import islice

from memtui.agents.kit.skills import notes
from memtui.agents.kit.skills.notes import MANUAL_KEY, ValueType, text_of, type_of
from memtui.agents.kit.skills.rows import dropped, manual_only
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header, body_start, unreadable_header
from memtui.model import Listing, Reason, Source
from memtui.text.lines import utf16_length

MAX_DESCRIPTION = 1024
MAX_NAME = 64

_FENCES = re.compile(r"(?ms)\ufeff?---[ \t]*\r?\n(.*?)^---[ \t]*\r?$")
# Before a command's frontmatter there may be blank lines, but no BOM.
_COMMAND_FENCES = re.compile(r"(?ms)\s*+---[ \t]*\r?\n(.*?)^---[ \t]*\r?$")
_VALID_NAME = r"[A-Za-z0-9][A-Za-z0-9._: -]*"
_LINE_OF_PROSE = re.compile(r"(?m)^[ \t]*([^\s#].*)")
_LINES_AS_DESCRIPTION = 3
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"})
_LOCATIONS = {"added": "custom"}  # The agent's word for a scope, where it differs.

# What a key's value may be. The first is what a message asks for.
_ALLOWED_TYPES: dict[str, tuple[ValueType, ...]] = {
    "name": ("text",),
    "description": ("text",),
    "argument-hint": ("text", "empty"),
    "allowed-tools": ("text", "a list", "empty"),
    MANUAL_KEY: ("true or false",),
    "user-invocable": ("true or false",),
}


def read_header(text: str, is_command: bool = False) -> Header | None:
    """Read a skill's frontmatter as YAML, without the line end before its closing fence."""
    fences = _COMMAND_FENCES if is_command else _FENCES
    frontmatter = fences.match(text)
    if not frontmatter:
        return None
    start, end = frontmatter.span(1)
    content = frontmatter[1].removesuffix("\n").removesuffix("\r")
    return yaml_header.read_between(text, start, start + len(content))._replace(end=end)


def read_skill(row: Source) -> Source:
    """Give a skill's row its name, its description and its entry, or skip it with the cause."""
    header = read_header(row.raw, is_command=row.type == "command")
    body = row.raw[body_start(row.raw, header) :]
    if not header and row.type != "command":
        return dropped(row, notes.explain_no_frontmatter(row))
    header = header or unreadable_header(start=0, end=0, error="")  # A command needs none.
    name = text_of(header, "name") if "name" in header.values else row.name
    fault = _find_invalid_key(row, header) or _find_bad_text(header, name)
    if fault:
        return dropped(row, fault)

    name = re.sub(" +", "-", name.strip())
    description = text_of(header, "description")
    if description:
        row = row.with_notes(notes.find_early_end(row.raw, description))
    elif "description" in header.values:
        row = row.with_notes(notes.find_missing_description(row, header, "the model gets none"))
    else:
        stand_in = "the model gets its first three lines instead"
        row = row.with_notes(notes.find_missing_description(row, header, stand_in))
        description = _describe_by_body(body)
    row = row._replace(name=name, description=description)
    if header.values.get(MANUAL_KEY):
        return manual_only(row, MANUAL_KEY, header.lines[MANUAL_KEY])

    row = row.with_notes(notes.find_misspelt_keys(header, [MANUAL_KEY]))
    row = row.with_notes(notes.find_ignored_paths(header, "in Copilot"))
    location = _LOCATIONS.get(row.scope, row.scope)
    before = f"<skill>\n  <name>{name}</name>\n  <description>"
    after = f"</description>\n  <location>{location}</location>\n</skill>"
    return row.with_listing(Listing(before, description.translate(_ESCAPES), after, name))


def _find_invalid_key(row: Source, header: Header) -> Reason | None:
    """Return why Copilot refuses some frontmatter's syntax, or the type of one of its values."""
    if header.error:
        return notes.explain_bad_yaml(row.raw, header, "the skill is dropped")
    if header.repeated:
        return notes.explain_repeated_key(header, header.repeated[0])
    for key, allowed in _ALLOWED_TYPES.items():
        if type_of(header, key) not in ("absent", *allowed):
            return notes.explain_wrong_type(header, key, allowed[0])
    return None


def _find_bad_text(header: Header, name: str) -> Reason | None:
    """Return why Copilot refuses a name or a description, or None if it takes both."""
    if len(name) > MAX_NAME:
        return notes.explain_too_long(header, "name", len(name), MAX_NAME)
    if not re.fullmatch(_VALID_NAME, name):
        text = "its name must start with an ASCII letter or digit, and have only those and ._:-"
        line = header.lines.get("name", 1)
        return Reason("skill-invalid", text, line=line, advice="Give it such a `name`")
    length = utf16_length(text_of(header, "description"))
    if length > MAX_DESCRIPTION:
        return notes.explain_too_long(header, "description", length, MAX_DESCRIPTION)
    return None


def _describe_by_body(body: str) -> str:
    lines = islice(_LINE_OF_PROSE.finditer(body), _LINES_AS_DESCRIPTION)
    return " ".join(line[1].strip() for line in lines)[:MAX_DESCRIPTION]
