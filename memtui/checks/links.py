"""Links that send the model to a file that isn't there."""

import re
from collections.abc import Iterator
from pathlib import Path

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, finding
from memtui.disk.view import DiskView, normal
from memtui.formats.markdown.links import Link, links
from memtui.formats.markdown.structure import MAX_PARSED
from memtui.model import Reason, Source
from memtui.text.words import plural


def _names_a_file(link: Link) -> bool:
    """Whether it is a Markdown link whose target is neither an address nor a placeholder."""
    if link.style == "html" or link.is_address:
        return False
    if link.style == "plain" and " " in link.target:
        return False
    return not re.search(r"[:{$*\\?<>]", link.target.partition("#")[0])


def _missing(view: DiskView, source: Source, link: Link) -> Path | None:
    """The first part of the link's path that doesn't exist, from wherever the model may start."""
    if not re.search(r"\w(\.\w{1,5}|/)$", link.path) or re.match(
        r"~|path/to|\.*/?\.\.\.", link.path
    ):
        return None
    bases = (source.path.parent, view.real(source.path).parent, view.cwd, view.repository)
    targets = [normal(base / link.path.lstrip("/")) for base in bases]
    if any(map(view.exists, [*targets, normal(view.cwd / link.path)])):
        return None
    return next(path for path in (targets[0], *targets[0].parents) if view.exists(path.parent))


def dead_links(analysis: Analysis) -> Iterator[Finding]:
    """One finding for each missing file or folder, and no more than one in a file."""
    groups: dict[Path, list[tuple[Source, Link]]] = {}
    for source in analysis.sources:
        if source.text and source.kind in ("main", "rule", "import"):
            for link in filter(_names_a_file, links(source.raw[:MAX_PARSED])[:1000]):
                if gone := _missing(analysis.view, source, link):
                    groups.setdefault(gone, []).append((source, link))
    by_file: dict[Path, list[tuple[Source, Link]]] = {}
    for group in groups.values():
        by_file.setdefault(group[0][0].path, []).extend(group)
    for (source, link), *more in by_file.values():
        text = f"it links to {link.path}, which doesn't exist"
        if more:
            others = len({other.path for other, _ in more} - {source.path})
            where = f" here and in {plural(others, 'other file')}" if others else ""
            text += f"; the same goes for {plural(len(more), 'more link')}{where}"
        yield finding(Reason("dead-link", text, source.path, link.line), source)
