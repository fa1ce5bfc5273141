"""Turn the faults that the loader has seen in skills into findings, one for each cause."""

from collections.abc import Iterator
from pathlib import Path

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, make_finding, merge_findings
from memtui.checks.fixes import fix_for
from memtui.codes import FINDINGS
from memtui.model import Reason, Source, State
from memtui.text.words import name_a_few

MERGE_FROM = 3  # So many skills with one and the same fault make one finding.
# If another agent offers the skill, these are most likely there for that one.
_FOR_OTHER_AGENTS = ("skill-folder", "skill-depth", "skill-shadowed", "ignored-key")


def check_skills(analysis: Analysis, read_by_others: set[Path]) -> Iterator[Finding]:
    """Report the skills' faults. Of a plugin's, only a loss to the budget is the user's to mend."""
    groups: dict[object, list[Finding]] = {}
    users_first = sorted(analysis.skill_rows, key=_users_first)
    seen = set()  # Links may bring the agent to one file by several ways.
    for skill in users_first:
        real_path = analysis.view.real(skill.path)
        is_shared = real_path in read_by_others
        for reason in _faults_of(analysis, skill, is_shared):
            if (real_path, reason.text) in seen:
                continue
            seen.add((real_path, reason.text))
            finding = make_finding(reason, skill, fix_for(analysis, skill, reason, is_shared))
            groups.setdefault(_cause_of(finding), []).append(finding)

    for group in groups.values():
        is_one_cause = FINDINGS[group[0].code].is_one_for_all and len(group) > 1
        if is_one_cause or len(group) >= MERGE_FROM:
            yield merge_findings(group, _name_the_others(group))
        else:
            yield from group


def _users_first(skill: Source) -> tuple[bool, Path]:
    """Return a sort key by which every agent puts a shared cause on the same skill."""
    return skill.scope == "plugin", skill.path


def is_passed_over_for_place(skill: Source) -> bool:
    """Whether the agent ignores a skill for where it lies, and not for what its file says."""
    return skill.reason.code in (*_FOR_OTHER_AGENTS, "other-agent", "below-start")


def _faults_of(analysis: Analysis, skill: Source, is_shared: bool) -> Iterator[Reason]:
    """Yield a skill's reasons that are worth a finding. One that keeps it out says so."""
    for reason in (skill.reason, *skill.faults):
        if reason.code not in FINDINGS:
            continue
        if skill.scope == "plugin" and reason.code != "skill-budget":
            continue
        if _is_meant(analysis, skill, reason, is_shared):
            continue
        if reason is skill.reason and skill.state is State.SKIPPED:
            reason = reason._replace(text=f"never offered: {reason.text}")
        yield reason


def _is_meant(analysis: Analysis, skill: Source, reason: Reason, is_shared: bool) -> bool:
    """Whether a fault is most likely by design, so that the skill's row says enough of it."""
    if reason.minor and reason.code in ("skill-depth", "skill-shadowed"):
        return True  # It is a part of another skill, or is meant to give way to its namesake.
    if skill.scope == "parent":  # Another agent reads them, but this one's are meant for it.
        return False
    top_folder = analysis.label(skill.path).partition("/")[0]
    if reason.code == "skill-depth" and top_folder in analysis.info.signs:
        return False  # It lies in this agent's own folder, whoever else looks there.
    return is_shared and reason.code in _FOR_OTHER_AGENTS


def _cause_of(finding: Finding) -> object:
    """Return what is equal for the findings of one cause."""
    if finding.code == "skill-budget":  # Its words differ with what each skill loses.
        return finding.code
    return finding.code, finding.severity, finding.reason.text, finding.fix is None


def _name_the_others(group: list[Finding]) -> str:
    """Name the skills of a group after the first, as in "a, b and 3 more skills"."""
    names: list[str] = []
    for finding in group:
        if finding.source and finding.source.name in names:
            names.append(f"another {finding.source.name}")
        elif finding.source:
            names.append(finding.source.name)
    return name_a_few(names[1:], "more skill")
