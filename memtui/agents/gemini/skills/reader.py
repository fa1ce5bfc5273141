"""How Gemini reads one skill: as YAML, or line by line if that gives no name and description."""

import re

from memtui.agents.kit.skills import notes
from memtui.agents.kit.skills.rows import dropped
from memtui.disk.view import DiskView
from memtui.formats.frontmatter.header import Header
from memtui.model import Listing, Source
from memtui.text.encoding import decode

_FENCES = re.compile(r"(?s)\ufeff?---[ \t]*\r?\n(.*?\n)---[ \t]*(?:\r?\n|\Z)")
_OWN_KEY = re.compile(r"(?i)(?P<indent>[ \t]*)(?P<key>name|description)[ \t]*:(?P<value>.*)")
_ANY_KEY = re.compile(r"(?P<indent>[ \t]*)[\w-]+[ \t]*:")
_TAGGED_VALUE = r"(?m)^[\w-]+:[ \t]+![^!\s]"
_BLOCK_MARK = r"[>|][-+]?"
_NOT_IN_NAME = r'[:\\/<>*?"|]'


def read_header(text: str) -> Header | None:
    """Read a skill's frontmatter. Read line by line, it has only a name and a description."""
    header = notes.read_fenced(text, _FENCES)
    if not header:
        return None
    has_both = all(notes.type_of(header, key) == "text" for key in ("name", "description"))
    has_unknown_tag = re.search(_TAGGED_VALUE, text[header.start : header.end])
    if has_both and not header.repeated and not has_unknown_tag:
        return header
    return _read_by_lines(text, header)


def _read_by_lines(text: str, as_yaml: Header) -> Header:
    """Take each `name:` and `description:` line, at any indent and in any letter case."""
    first_line = text.count("\n", 0, as_yaml.start) + 1
    rows = text[as_yaml.start : as_yaml.end].split("\n")
    values = {key: value for key, value in as_yaml.values.items() if not _OWN_KEY.match(f"{key}:")}
    lines = dict(as_yaml.lines)
    for number, row in enumerate(rows):
        entry = _OWN_KEY.match(row)
        if not entry:
            continue
        key = entry["key"].lower()
        pieces = [entry["value"].strip()]
        if key == "description":
            if re.fullmatch(_BLOCK_MARK, pieces[0]):
                pieces = []
            pieces += _take_continuation(rows, number + 1, len(entry["indent"]))
        values[key] = _unquote(" ".join(piece for piece in pieces if piece))
        lines[key] = first_line + number
    return as_yaml._replace(values=values, lines=lines, error="")


def _take_continuation(rows: list[str], start: int, indent: int) -> list[str]:
    """Return the rows that go on with a description, up to a blank, a comment or the next key."""
    taken = []
    for number in range(start, len(rows)):
        row = rows[number]
        key = _ANY_KEY.match(row)
        is_next_key = _OWN_KEY.match(row) or (key and len(key["indent"]) <= indent)
        if is_next_key or not row.strip() or row.strip().startswith("#"):
            break
        taken.append(row.strip())
    return taken


def _unquote(value: str) -> str:
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1] if is_quoted else value


def read_skill(view: DiskView, row: Source) -> Source:
    """Give a skill's row its name, its description and its entry, or skip it with the cause."""
    if row.encoding_note:  # It isn't UTF-8, but a BOM tells Gemini how to read it.
        text, encoding = decode(view.read(row.path).data)
        if encoding.bom:
            row = row._replace(raw=text, notes=())
    header = read_header(row.raw)
    if not header:
        return dropped(row, notes.explain_no_frontmatter(row))
    for key in ("name", "description"):
        if key not in header.values:
            return dropped(row, notes.explain_missing_key(row.raw, header, key))

    name = re.sub(_NOT_IN_NAME, "-", notes.text_of(header, "name"))
    description = notes.text_of(header, "description")
    row = row._replace(name=name, description=description)
    if description.strip():
        row = row.with_notes(notes.find_early_end(row.raw, description))
    else:
        row = row.with_notes(notes.find_missing_description(row, header, "the model gets none"))
    row = row.with_notes(notes.find_ignored_paths(header, "in Gemini CLI"))
    advice = "To hide it, name it in `skills.disabled`"
    row = row.with_notes(notes.find_ignored_manual_key(header, "Gemini CLI", advice))

    before = f"  <skill>\n    <name>{name}</name>\n    <description>"
    after = f"</description>\n    <location>{row.path}</location>\n  </skill>"
    return row.with_listing(Listing(before, description, after))
