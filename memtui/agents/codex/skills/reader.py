"""How Codex reads one skill: its frontmatter, and the policy in `agents/openai.yaml`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from memtui.agents.kit.skills import notes
from memtui.agents.kit.skills.notes import text_of, type_of
from memtui.agents.kit.skills.rows import dropped
from memtui.disk.view import DiskView
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header
from memtui.model import Reason, Source
from memtui.text.encoding import is_utf8
from memtui.text.lines import collapse_spaces, line_at

MAX_NAME = 64

_FENCES = re.compile(r"(?ms)[ \t]*---[ \t]*\r?\n(.*?)^[ \t]*---[ \t]*\r?$")
# A value that Codex puts in quotes before its second try, and any comment after it.
_LINE_TO_REPAIR = re.compile(
    r"""(?m)^(?P<key>[ \t]*[\w-]+:[ \t]+)(?P<value>[^\s"'|>#].*?)(?P<comment>[ \t]#.*|\r)?$"""
)
_POLICY_KEY = "allow_implicit_invocation"
_HIDING_POLICY = f"policy:\n  {_POLICY_KEY}: false\n"
_HOW_TO_HIDE = f"To hide it, put `policy: {{{_POLICY_KEY}: false}}` into its agents/openai.yaml"


def read_header(text: str) -> Header | None:
    """Read a skill's frontmatter as YAML. If that fails, quote some values and try again."""
    header = notes.read_fenced(text, _FENCES)
    if not header or not header.error:
        return header
    repaired = _LINE_TO_REPAIR.sub(_quote_value, text[header.start : header.end])
    second_try = yaml_header.read_between(
        text[: header.start] + repaired, header.start, header.start + len(repaired)
    )
    if second_try.error:
        return header
    return second_try._replace(end=header.end)


def _quote_value(line: re.Match[str]) -> str:
    """Return a line with its value in quotes, if a colon or its first mark needs that."""
    value = line["value"]
    if ": " not in value and not value.startswith(("[", "{", "@", "`")):
        return line[0]
    is_valid = not yaml_header.read_between(line[0], 0, len(line[0])).error
    if is_valid:
        return line[0]
    return line["key"] + json.dumps(value, ensure_ascii=False) + (line["comment"] or "")


def read_skill(view: DiskView, row: Source) -> Source:
    """Give a skill's row its name and description, or skip it with the cause."""
    if view.is_link(row.path):
        return dropped(row, Reason("skill-linked", "Codex follows no link to a file"))
    file = view.read(row.path)
    if file.is_whole and not is_utf8(file.data):
        encoding = row.encoding_note.encoding if row.encoding_note else ""
        return dropped(row, Reason("encoding", "it isn't UTF-8", line=1, encoding=encoding))
    header = read_header(row.raw)
    if not header:
        return dropped(row, notes.explain_no_frontmatter(row))
    fault = _find_fault(row, header)
    if fault:
        return dropped(row, fault)

    description = collapse_spaces(text_of(header, "description"))
    row = row._replace(name=_name_of(row, header), description=description)
    row = row.with_notes(notes.find_early_end(row.raw, description))
    row = row.with_notes(notes.find_ignored_paths(header, "in Codex"))
    return _apply_policy(view, row, header)


def _name_of(row: Source, header: Header) -> str:
    return collapse_spaces(text_of(header, "name")) or row.name


def _find_fault(row: Source, header: Header) -> Reason | None:
    """Return why Codex refuses a skill's frontmatter, or None if it takes it."""
    if header.error:
        return notes.explain_bad_yaml(row.raw, header, "the skill is dropped")
    for key in ("name", "description", "metadata"):
        if key in header.repeated:
            return notes.explain_repeated_key(header, key)
    for key in ("name", "description"):
        if type_of(header, key) in ("a list", "a mapping"):
            return notes.explain_wrong_type(header, key, "text")
    if type_of(header, "metadata") not in ("absent", "empty", "a mapping"):
        return notes.explain_wrong_type(header, "metadata", "a mapping")
    if not text_of(header, "description").strip():
        return notes.explain_missing_key(row.raw, header, "description")
    name = _name_of(row, header)
    if len(name) > MAX_NAME:
        return notes.explain_too_long(header, "name", len(name), MAX_NAME)
    return None


def _apply_policy(view: DiskView, row: Source, header: Header) -> Source:
    """Hide a skill if its policy file says so. If it seems meant to be hidden, say why it isn't."""
    path = row.path.parent / "agents" / "openai.yaml"
    text = view.read(path).text
    policy = yaml_header.read_between(text, 0, len(text)) if text else None
    if policy and policy.values.get(f"policy.{_POLICY_KEY}") is False:
        cause = f"`{_POLICY_KEY}: false` keeps it from the model, so only you can call it"
        return row.skipped(Reason("manual-only", cause, path, policy.lines["policy"]))
    products = policy.values.get("policy.products") if policy else None
    if policy and isinstance(products, list) and products and "codex" not in str(products).lower():
        cause = "`policy.products` is for other products than Codex"
        return row.skipped(Reason("disabled", cause, path, policy.lines["policy"]))

    faults = list(_find_ignored_policy(view, path, policy))
    if faults:
        return row.with_notes(faults)
    for note in notes.find_ignored_manual_key(header, "Codex", _HOW_TO_HIDE):
        row = row.with_notes([note._replace(right_path=path, missing_text=_HIDING_POLICY)])
    return row


def _find_ignored_policy(view: DiskView, path: Path, policy: Header | None) -> Iterator[Reason]:
    """Yield a note if a policy file is meant to hide its skill, and Codex can't read it so."""
    if not policy:
        path = path.with_suffix(".yml")
    text = view.read(path).text
    meant_to_hide = re.search(rf"{_POLICY_KEY}: *[\"']?false", text)
    if not meant_to_hide:
        return
    line = line_at(text, meant_to_hide.start())
    if not policy:
        cause = "the file must be called openai.yaml"
    elif policy.error:
        cause = "it isn't valid YAML"
        line = policy.error_line
    else:
        cause = f"`{_POLICY_KEY}` must be a bare `false` under `policy:`"
    yield Reason("skill-not-hidden", f"the skill is offered all the same: {cause}", path, line)
