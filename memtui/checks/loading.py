"""Turn the faults that an agent's loader has seen into findings."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from memtui.agents import registry
from memtui.analysis import Analysis
from memtui.checks.finding import Finding, make_finding, merge_findings
from memtui.checks.fixes import fix_for
from memtui.checks.fixes.settings import fix_setting
from memtui.codes import FINDINGS, GROUPS, NEVER_LOADS
from memtui.disk.files import ignored_among
from memtui.model import Reason, Source, State
from memtui.text.words import plural

MERGE_FROM = 3  # So many files that are passed over for one cause make one finding.
_THIRD_PARTY_FOLDERS = {
    "node_modules",
    "vendor",
    "third_party",
    ".venv",
    "venv",
    "fixtures",
    "testdata",
}


def check_loading(analysis: Analysis, read_by_others: set[Path]) -> Iterator[Finding]:
    """Report the faults of each source, and then those that the agent finds in its settings."""
    yield from _merge_alike(_check_sources(analysis, read_by_others))
    for reason in analysis.audit():
        yield make_finding(reason, None, fix_setting(reason))


def _check_sources(analysis: Analysis, read_by_others: set[Path]) -> Iterator[Finding]:
    """Report each source's faults with their fixes. What is likely meant is lowered or left out."""
    view = analysis.view
    sent_texts = {source.raw.strip() for source in analysis.sources if source.text}
    for source in analysis.sources_and_memories:
        if source.is_skill:
            continue  # They have a check of their own.
        for reason in _faults_of(analysis, source):
            if reason.code == "import-missing" and _is_optional_import(analysis, source):
                continue
            is_shared = bool(read_by_others) and view.real(source.path) in read_by_others
            if FINDINGS[reason.code].may_serve_others:
                is_copy = source.raw.strip() in sent_texts
                if _is_kept_for_another_agent(source, reason, is_copy):
                    continue
                # Nothing is lost if it is there for another agent, or is a copy of what loads.
                if is_shared or is_copy or _is_third_party(source, view.cwd):
                    reason = reason._replace(minor=True)
            yield make_finding(reason, source, fix_for(analysis, source, reason, is_shared))


def _faults_of(analysis: Analysis, source: Source) -> list[Reason]:
    """Return a source's reasons that are findings. If it never loads, the first one says so."""
    reasons = [reason for reason in (source.reason, *source.faults) if reason.code in FINDINGS]
    never_loads = source.state is State.SKIPPED and source.reason.code in GROUPS[NEVER_LOADS]
    if not never_loads:
        return reasons
    # Here `reasons[0]` is `source.reason`, which says why it is skipped.
    if any(_hides_patterns(analysis, reason) for reason in reasons[1:]):
        del reasons[0]  # It lacks patterns only because they are misspelt.
    reasons[0] = reasons[0]._replace(text=f"never loads: {reasons[0].text}")
    return reasons


def _hides_patterns(analysis: Analysis, reason: Reason) -> bool:
    """Whether a fault keeps the agent from reading a rule's patterns."""
    if reason.code == "paths-unread":
        return True
    return analysis.rules is not None and analysis.rules.is_patterns_key(reason.right_key)


def _is_kept_for_another_agent(source: Source, reason: Reason, is_copy: bool) -> bool:
    """Whether a file is a hidden copy of what loads, or stands in some agent's own folder."""
    if is_copy and reason.code == "hidden":
        return True
    if source.scope != "nested":
        return False
    for info in registry.AGENTS.values():
        for sign in info.signs:
            if source.path.parent.name == sign.partition("/")[0]:
                return True
    return False


def _is_third_party(source: Source, cwd: Path) -> bool:
    """Whether a nested file lies among dependencies or test data."""
    if source.scope != "nested":
        return False
    names_below_cwd = source.path.parts[len(cwd.parts) :]
    return not _THIRD_PARTY_FOLDERS.isdisjoint(names_below_cwd)


def _is_optional_import(analysis: Analysis, missing: Source) -> bool:
    """Whether a missing import is of a file that each person makes for themselves, or doesn't."""
    view = analysis.view
    path = missing.path
    if path.is_relative_to(view.repository):
        if ".local." in path.name:
            return True
        return bool(ignored_among(view.environment, view.repository, [path]))
    if missing.scope != "project" or not path.is_relative_to(view.home):
        return False
    name_in_home = path.parts[len(view.home.parts)]
    return name_in_home.startswith(".")


def _merge_alike(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Pass findings on, but make one of many files that are passed over for the same cause."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        if FINDINGS[finding.code].may_serve_others:
            groups.setdefault((finding.severity, finding.message), []).append(finding)
        else:
            yield finding
    for group in groups.values():
        if len(group) < MERGE_FROM:
            yield from group
        else:
            yield merge_findings(group, plural(len(group) - 1, "more file"))
