"""The rows for one rule: what it sends at start-up, and what waits."""

from pathlib import Path

from memtui.agents.cursor import faults, frontmatter
from memtui.agents.cursor.rules import TYPE_BY_MODE, read_rule
from memtui.agents.kit.loading.sources import SENT_ON_MATCH
from memtui.agents.kit.rules.on_request import description_row, mention_row
from memtui.formats.frontmatter.header import Header
from memtui.model import Reason, Source, State, Trigger
from memtui.text.lines import trimmed_span

MAX_DESCRIPTION_UNITS = 1536  # Of UTF-16.


def make_rule_rows(file: Source, base: Path, label: str) -> list[Source]:
    """Return a rule's row. One that the model may ask for has two: its description and its text.

    `base` is the folder that holds `.cursor`, and `label` is the path that the model is told.
    """
    header = frontmatter.read(file.raw)
    if not header:
        reason = faults.explain_no_frontmatter(file.raw)
        if file.encoding_note and "\0" in file.raw:  # As in UTF-16, where no fence is seen.
            reason = file.encoding_note
        return [file.skipped(reason._replace(path=file.path))]
    if header.error:
        return [file.as_unknown(f"memtui doesn't read frontmatter if {header.error}")]

    rule = read_rule(file.raw)
    row = file.with_spans(trimmed_span(file.raw, header.fence_end))
    row = row._replace(type=TYPE_BY_MODE[rule.mode], description=rule.description)
    if not row.text:
        return [row.skipped(Reason("empty", "it has no text besides frontmatter", row.path))]
    why_dead = faults.explain_empty_globs(header, rule)
    if why_dead:
        return [row.skipped(why_dead._replace(path=row.path))]

    noted = row.with_notes(faults.find_faults(row.raw, header, rule))
    if rule.mode == "always":
        return [_always_row(noted, header, base)]
    if rule.mode == "match":
        return [_match_row(noted, header, base)]
    waiting = mention_row(noted, row.path.stem, base, by_model=rule.mode == "request")
    waiting = waiting._replace(reason=waiting.reason._replace(evidence="from the manual"))
    if rule.mode == "mention":
        return [waiting]
    return [_description_row(row, header, label), waiting]


def _always_row(row: Source, header: Header, base: Path) -> Source:
    """Return the row of an Always rule. In a subfolder it waits for a file below that folder."""
    line = header.lines["alwaysApply"]
    if row.scope != "nested":
        return row._replace(reason=Reason("always", "it has `alwaysApply: true`", row.path, line))
    text = "in a subfolder, an Always rule loads only for files below that folder"
    reason = Reason("nested", text, row.path, line, evidence="second-hand")
    return row.waiting(Trigger((), base, within=base), reason)


def _match_row(row: Source, header: Header, base: Path) -> Source:
    """Return the row of a rule that waits for a matching file. Not even its description is sent."""
    patterns = frontmatter.read_patterns(header)
    within = base if row.scope == "nested" else None
    elsewhere = faults.describe_versions(header)
    reason = Reason("conditional", SENT_ON_MATCH, row.path, patterns[0].line, elsewhere=elsewhere)
    return row.waiting(Trigger(patterns, base, within), reason)


def _description_row(row: Source, header: Header, label: str) -> Source:
    """Return the row that sends a rule's path and description at start-up, cut to the limit."""
    units = row.description.encode("utf-16-le", "replace")[: MAX_DESCRIPTION_UNITS * 2]
    told = units.decode("utf-16-le", "ignore")
    listed = description_row(row, f"{label}: {told}", "path", evidence="second-hand")
    if len(told) == len(row.description):
        return listed._replace(notes=())
    text = f"the description is cut at {MAX_DESCRIPTION_UNITS:,} characters"
    advice = "Shorten it, or say first when the rule applies"
    reason = Reason("description-cut", text, row.path, header.lines["description"], advice=advice)
    return listed._replace(state=State.CUT, reason=reason, notes=())
