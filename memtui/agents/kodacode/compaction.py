"""The lines that KodaCode drops from a fragment on its way to the model."""

import re

from memtui.model import Reason, Source
from memtui.text.lines import line_at, split_lines

MIN_BYTES = 256
MIN_STRUCTURE = 3
MIN_SAVING = 32


def marked(fragment: list[Source], leads: list[str], header_bytes: int = 0) -> list[Source]:
    """The parts of one fragment, with a note on each repeated line. Their text stays the source's.

    `leads` has what the agent puts before each part's first line.
    """
    size, saved, structure = header_bytes - 1, 0, 0
    seen: set[str] = set()
    repeats: list[list[tuple[int, int]]] = []
    for source, lead in zip(fragment, leads, strict=True):
        repeats.append([])
        at = source.kept[0][0]
        for line in split_lines(source.text):
            written = (lead + line).removesuffix("\n")
            short = re.sub(r"^\d+[.)] +", "- ", written.strip())
            structure += bool(re.match(r"#{1,3} |[-*+] |.*:$", short))
            # Lines are compared without their list marker, and with white space folded.
            compared = " ".join(re.sub(r"^[-*+] ", "", short).split())
            if not short or short.startswith("```"):
                short = ""
            elif compared in seen:
                repeats[-1].append((at, at + len(line)))
                short = ""
            seen.add(compared)
            size += len(written.encode()) + 1
            saved += len(written.encode()) - len(short.encode()) + (not short)
            at, lead = at + len(line), ""
    if size < MIN_BYTES or structure < MIN_STRUCTURE or saved < MIN_SAVING:
        return fragment
    return [_without(source, spans) for source, spans in zip(fragment, repeats, strict=True)]


def _without(source: Source, spans: list[tuple[int, int]]) -> Source:
    text = "this line repeats an earlier one, so compaction drops it, even inside code"
    notes = [Reason("compacted-line", text, line=line_at(source.raw, s)) for s, _ in spans[:200]]
    edges = [source.kept[0][0], *(edge for span in spans for edge in span), source.kept[0][1]]
    return source.with_notes(notes)._replace(kept=tuple(zip(edges[::2], edges[1::2], strict=True)))
