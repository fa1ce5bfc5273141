"""Make one finding of a fault that several agents, or several starts, each report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from memtui.agents.registry import AGENTS
from memtui.checks.finding import Finding, make_finding
from memtui.codes import FINDINGS, SEVERITIES
from memtui.disk.view import DiskView
from memtui.text.words import join_with_and

# In a skill, agents word these differently, since each has another effect. One edit mends all.
_FAULTS_OF_THE_FILE = (
    "frontmatter-bom",
    "frontmatter-invalid",
    "frontmatter-misplaced",
    "frontmatter-unclosed",
    "encoding",
    "no-description",
    "ignored-key",
)

# Codes that say one thing about a whole file, each in the words of one agent or one start.
_SAME_NEWS = {
    "wrong-name": "unread",
    "wrong-place": "unread",
    "nested-not-read": "unread",
    "no-description": "undescribed",
    "skill-invalid": "undescribed",
}


def fault_key(view: DiskView, finding: Finding) -> object:
    """Return a key that is equal for findings of one and the same fault."""
    if finding.code == "repeated":  # Agents may load the two copies in either order.
        return finding.code, finding.repeat_key
    path = view.real(finding.path)
    is_skill = finding.source is not None and finding.source.is_skill
    if is_skill and finding.line == 1 and finding.code in ("no-description", "skill-invalid"):
        return "no-description", path  # One agent drops such a skill, and another makes do.
    if finding.code == "hidden" and finding.severity == "info":
        return finding.code, path  # Each agent that has a file of its own hides it.
    if FINDINGS[finding.code].once_a_line or (is_skill and finding.code in _FAULTS_OF_THE_FILE):
        return finding.code, path, finding.line
    return finding.code, path, finding.line, finding.message


def merge_agents(by_agent: Mapping[str, Finding]) -> Finding:
    """Make one finding of what several agents report of one fault.

    A skill's fault may have another effect on each. Then the worst counts, and each is told.
    """
    agents = tuple(sorted(by_agent))
    first = next(iter(by_agent.values()))._replace(agents=agents)
    if not first.source or not first.source.is_skill:
        return first
    titles_by_effect: dict[str, list[str]] = {}
    worst_first = sorted(agents, key=lambda agent: SEVERITIES.index(by_agent[agent].severity))
    for agent in worst_first:
        titles_by_effect.setdefault(by_agent[agent].reason.text, []).append(AGENTS[agent].title)
    if len(titles_by_effect) == 1:
        return first

    sentences = []
    for effect, titles in titles_by_effect.items():
        sentences.append(f"In {join_with_and(titles)}, {effect}")
    worst = by_agent[worst_first[0]]
    told = make_finding(worst.reason._replace(text=". ".join(sentences)), first.source, first.fix)
    return told._replace(agents=agents, others=first.others)


def drop_covered(view: DiskView, findings: Sequence[Finding]) -> list[Finding]:
    """Leave out each finding whose files are all named by others that tell the same news."""
    kept = []
    covered: set[tuple[str, Path]] = set()
    for finding in sorted(findings, key=_worst_and_widest_first):
        news = _SAME_NEWS.get(finding.code)
        if not news or not finding.source or finding.line != 1:
            kept.append(finding)
            continue
        files = {(news, view.real(row.path)) for row in (finding.source, *finding.others)}
        if not files <= covered:
            kept.append(finding)
        covered |= files
    return kept


def _worst_and_widest_first(finding: Finding) -> tuple[int, int]:
    """Return a sort key. Of two that are alike, the one that was found first stays first."""
    return SEVERITIES.index(finding.severity), -len(finding.others)
