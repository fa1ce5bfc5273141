"""Links that send the model to a file that isn't there."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, make_finding
from memtui.disk.view import DiskView, normalize_path
from memtui.formats.markdown.fences import find_fences
from memtui.formats.markdown.links import Link, links, possible_links
from memtui.formats.markdown.structure import MAX_PARSED
from memtui.model import Reason, Source
from memtui.text.words import name_a_few, plural

MAX_LINKS = 1000  # Checked in one file.
_MERGED_FROM = 3
_MAX_PLACES_NAMED = 20
_PLACEHOLDER_SIGN = r"[:{$*\\?<>]"
_EXTENSION_OR_SLASH = r"\w(\.\w{1,5}|/)$"
_START_OF_AN_EXAMPLE = r"~|path/to|\.*/?\.\.\."


class _DeadLink(NamedTuple):
    source: Source
    link: Link


def check_links(analysis: Analysis, stale_paths: Sequence[Finding]) -> Iterator[Finding]:
    """Report dead links: each missing file or folder once, and at most one finding in a file.

    A link to one of the `stale_paths` is left to that finding, which knows more.
    """
    explained: set[tuple[Path, int]] = set()
    for finding in stale_paths:
        explained.update((finding.path, line) for line in finding.reason.lines)
    by_first_file: dict[Path, list[_DeadLink]] = {}
    for dead_links in _dead_links_by_missing_path(analysis, explained).values():
        first_file = dead_links[0].source.path
        by_first_file.setdefault(first_file, []).extend(dead_links)
    for dead_links in by_first_file.values():
        yield _report(dead_links)


def merge_dead_links(analysis: Analysis, findings: Sequence[Finding]) -> list[Finding]:
    """Make one finding of the dead links of many files, which most likely follow one tidy-up."""
    dead = [finding for finding in findings if finding.code == "dead-link"]
    line_by_file: dict[Path, int] = {}
    agents: set[str] = set()
    for finding in dead:
        line_by_file.setdefault(finding.path, finding.line)
        agents.update(finding.agents)
    if len(dead) < _MERGED_FROM or len(line_by_file) == 1:
        return list(findings)

    first = dead[0]
    del line_by_file[first.path]
    places = [f"{analysis.label(path)}:{line}" for path, line in line_by_file.items()]
    listed = name_a_few(places, "more place", most=_MAX_PLACES_NAMED)
    merged = first._replace(
        message=f"{first.message}. More dead links are at {listed}",
        agents=tuple(sorted(agents)),
        others=tuple(finding.source for finding in dead[1:] if finding.source),
    )
    return [merged, *(finding for finding in findings if finding.code != "dead-link")]


def _dead_links_by_missing_path(
    analysis: Analysis, explained: set[tuple[Path, int]]
) -> dict[Path, list[_DeadLink]]:
    """Find the dead links in the instructions that can be sent, by the path that is missing.

    The files' lines that are `explained` are passed over.
    """
    groups: dict[Path, list[_DeadLink]] = {}
    for source in analysis.sources:
        if not source.text or source.kind not in ("main", "rule", "import"):
            continue
        text = source.raw[:MAX_PARSED]
        if not _may_have_dead_link(analysis.view, source, text):
            continue
        in_templates = find_fences(text)
        for link in links(text)[:MAX_LINKS]:
            if not _names_a_file(link) or link.line in in_templates:
                continue
            missing = _find_missing_path(analysis.view, source, link)
            if missing and (source.path, link.line) not in explained:
                groups.setdefault(missing, []).append(_DeadLink(source, link))
    return groups


def _may_have_dead_link(view: DiskView, source: Source, text: str) -> bool:
    """Whether anything like a link leads nowhere. If not, the text needn't be parsed."""
    for count, link in enumerate(possible_links(text)):
        if count == MAX_LINKS:
            return True
        if _names_a_file(link) and _find_missing_path(view, source, link):
            return True
    return False


def _names_a_file(link: Link) -> bool:
    """Whether a Markdown link is to a file or a folder, and no address, placeholder or example."""
    if link.style == "html" or link.is_url:
        return False
    if link.style == "plain" and " " in link.target:
        return False
    target_without_anchor = link.target.partition("#")[0]
    if re.search(_PLACEHOLDER_SIGN, target_without_anchor):
        return False
    if re.match(_START_OF_AN_EXAMPLE, link.path):
        return False
    return link.is_from_top or bool(re.search(_EXTENSION_OR_SLASH, link.path))


def _find_missing_path(view: DiskView, source: Source, link: Link) -> Path | None:
    """Return the outermost missing folder or file on a link's path, or None if the link works.

    It works if its path exists from any folder that the model may start from.
    """
    bases = (source.path.parent, view.real(source.path).parent, view.cwd, view.repository)
    targets = [normalize_path(base / link.path.lstrip("/")) for base in bases]
    targets.append(normalize_path(view.cwd / link.path))
    if any(view.exists(target) for target in targets):
        return None
    missing = targets[-1] if link.is_from_top else targets[0]
    while missing != missing.parent and not view.exists(missing.parent):
        missing = missing.parent
    return missing


def _report(dead_links: list[_DeadLink]) -> Finding:
    """Make a finding for the first of some dead links, which counts the others."""
    source, link = dead_links[0]
    more = dead_links[1:]
    text = f"it links to {link.path}, which doesn't exist"
    if more:
        text += f"; the same goes for {plural(len(more), 'more link')}"
    other_files = {dead.source.path for dead in more} - {source.path}
    if other_files:
        text += f" here and in {plural(len(other_files), 'other file')}"
    return make_finding(Reason("dead-link", text, source.path, link.line), source)
