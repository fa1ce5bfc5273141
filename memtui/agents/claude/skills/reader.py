"""How Claude Code reads one skill or command, and words its line in the list."""

import re
from collections.abc import Iterator

from memtui.agents.claude.document import parse
from memtui.agents.kit.skills import notes
from memtui.agents.kit.skills.notes import MANUAL_KEY, text_of
from memtui.agents.kit.skills.rows import dropped, manual_only
from memtui.disk.view import DiskView
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header, body_start
from memtui.model import Listing, Reason, Source, Trigger

MAX_BYTES = 1_000_000
WHEN_KEY = "when_to_use"

_MAX_FIRST_LINE = 100
_TRUE_WORDS = ("true", "yes", "on", "1")
_CONTROL_CHARACTERS = r"[\x00-\x1f]+"
_FIRST_LINE = r"\S.*"
_HEADING_MARKS = r"^#+\s+"


def read_skill(view: DiskView, row: Source, plugin: str) -> Source:
    """Give a skill's row its description, its line and any patterns, or skip it with the cause."""
    size = view.read(row.path).size
    if size > MAX_BYTES:
        text = f"it has {size:,} bytes, and the most is {MAX_BYTES:,}"
        advice = "Move most of it into other files of its folder"
        return dropped(row, Reason("too-long", text, advice=advice))

    header = yaml_header.read(row.raw)
    description = text_of(header, "description").strip()
    if plugin:
        row = row._replace(name=f"{plugin}:{row.name}")
        if not description and not text_of(header, WHEN_KEY):
            return dropped(row, Reason("no-description", "a plugin's skill needs a description"))
    if description:
        row = row.with_notes(notes.find_early_end(row.raw, description))
    else:
        stand_in = "the model gets its first line instead"
        row = row.with_notes(notes.find_missing_description(row, header, stand_in))
        description = _describe_by_first_line(row, header)
    row = row._replace(description=description)

    if header and text_of(header, MANUAL_KEY).lower() in _TRUE_WORDS:
        return manual_only(row, MANUAL_KEY, header.lines[MANUAL_KEY])
    if header:
        row = row.with_notes(_find_idle_keys(row, header))
    return _wait_for_paths(view, with_line(row, row.name))


def _describe_by_first_line(row: Source, header: Header | None) -> str:
    first_line = re.compile(_FIRST_LINE).search(row.raw, body_start(row.raw, header))
    if not first_line:
        return "Custom command" if row.type == "command" else "Skill"
    text = re.sub(_HEADING_MARKS, "", first_line[0].strip())
    if len(text) > _MAX_FIRST_LINE:
        return text[: _MAX_FIRST_LINE - len("...")] + "..."
    return text


def can_wait(row: Source) -> bool:
    """Whether `paths` counts in this skill."""
    return row.type != "command" and row.scope not in ("plugin", "nested")


def _find_idle_keys(row: Source, header: Header) -> Iterator[Reason]:
    """Yield a note for each key that is misspelt, or does nothing in this kind of skill."""
    honoured = [MANUAL_KEY, WHEN_KEY]
    if can_wait(row):
        honoured.append("paths")
    elif row.type == "command":
        yield from notes.find_ignored_paths(header, "in a command")
    else:
        yield from notes.find_ignored_paths(header, "in a subfolder's or a plugin's skill")
    yield from notes.find_misspelt_keys(header, honoured)


def _wait_for_paths(view: DiskView, row: Source) -> Source:
    """Make a skill wait if it has patterns. They start from the start folder, wherever it lies."""
    if not can_wait(row) or "paths" not in row.raw:
        return row
    header = yaml_header.read(row.raw)
    if not header or "paths" not in header.values:
        return row
    patterns = parse(row.raw[: header.fence_end]).patterns
    if not patterns:
        return row
    text = "it is offered once the agent touches a matching file"
    reason = Reason("conditional", text, row.path, header.lines["paths"])
    return row.waiting(Trigger(patterns, view.cwd), reason)


def with_line(row: Source, name: str, alias: str = "", remark: str = "") -> Source:
    """Give a skill's row its line. `alias` follows the name in brackets, and `remark` the text."""
    title = f"{name} ({alias})" if alias else name
    description = describe(row.description + remark, row.raw)
    return row.with_listing(Listing(f"- {title}: ", description, name_only=f"- {title}"))


def describe(description: str, raw: str) -> str:
    """Return what follows a skill's name: its description and `when_to_use`, on one line."""
    when = text_of(yaml_header.read(raw), WHEN_KEY).strip()
    if when:
        description += f" - {when}"
    one_line = re.sub(_CONTROL_CHARACTERS, " ", description)
    return one_line.replace("<", "&lt;").replace(">", "&gt;")
