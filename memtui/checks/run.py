"""Run every check for a set of agents."""

from collections.abc import Sequence
from pathlib import Path

from memtui.analysis import Analysis
from memtui.background import start_thread
from memtui.checks.budget import check_budget
from memtui.checks.conflicts import check_conflicts
from memtui.checks.finding import Finding
from memtui.checks.imports import check_imports
from memtui.checks.leaks import check_leaks, check_personal_files
from memtui.checks.links import check_links, merge_dead_links
from memtui.checks.loading import check_loading, is_in_folder_kept_apart, is_third_party
from memtui.checks.one_cause import drop_covered, fault_key, merge_agents
from memtui.checks.outdated.paths import check_stale_paths
from memtui.checks.outdated.scripts import check_stale_scripts
from memtui.checks.patterns import check_folders, check_patterns
from memtui.checks.sent_twice import check_linked_files, check_repeated_text
from memtui.checks.skills import check_skills, is_passed_over_for_place
from memtui.checks.subfolders import check_subfolders
from memtui.checks.team_file import check_team_file
from memtui.codes import SEVERITIES
from memtui.formats.settings.project_file import ProjectFile
from memtui.model import State
from memtui.text.secrets import redacted

# The agent reads such a file once it is trusted, or started in the file's folder.
_READ_IN_TIME = ("untrusted", "below-start")
_MATTERS_ONLY_IN_USE = (
    "file-cut",
    "dead-link",
    "no-match",
    "repeated",
    "nearly-repeated",
    "stale-path",
    "stale-script",
)


def run_checks(
    analyses: Sequence[Analysis], others: Sequence[Analysis], config: ProjectFile, budget: int
) -> list[Finding]:
    """Check these agents, and return each fault once, the worst first.

    `others` are agents in use here that aren't being checked.
    """
    view = analyses[0].view
    by_fault: dict[object, dict[str, Finding]] = {}
    for analysis in analyses:
        read_by_others = _files_read_by_others(analysis, [*analyses, *others])
        for finding in _check_agent(analysis, read_by_others):
            if _is_in_ignored_folder(analysis, finding) or _is_about_a_sample(analysis, finding):
                continue
            by_agent = by_fault.setdefault(fault_key(view, finding), {})
            by_agent.setdefault(analysis.info.name, finding)

    merged = [merge_agents(by_agent) for by_agent in by_fault.values()]
    for_each_agent = drop_covered(view, merge_dead_links(analyses[0], merged))
    for_all_agents = [*check_budget(analyses, budget), *check_team_file(analyses, others, config)]
    reported = []
    for finding in [*for_each_agent, *for_all_agents]:
        if finding.code not in config.ignore:
            reported.append(_without_secrets(finding))
    return sorted(reported, key=_worst_first)


def _check_agent(analysis: Analysis, read_by_others: set[Path]) -> list[Finding]:
    """Run each check for one agent."""
    # Most of this one's time is spent waiting for git's history, so the others run meanwhile.
    search_for_stale_paths = start_thread(lambda: list(check_stale_paths(analysis)))
    findings = [
        *check_loading(analysis, read_by_others),
        *check_skills(analysis, read_by_others),
        *check_patterns(analysis, analysis.sources),
        *check_folders(analysis),
        *check_imports(analysis),
        *check_stale_scripts(analysis),
        *check_repeated_text(analysis, read_by_others),
        *check_linked_files(analysis),
        *check_conflicts(analysis),
        *check_leaks(analysis),
        *check_personal_files(analysis),
    ]
    stale_paths = search_for_stale_paths.result()
    findings += stale_paths
    findings += check_links(analysis, stale_paths)
    findings += check_subfolders(analysis, read_by_others, stale_paths)
    return findings


def _is_in_ignored_folder(analysis: Analysis, finding: Finding) -> bool:
    """Whether a finding is in a subfolder that git ignores, which is no part of the project."""
    files = analysis.files
    if not files or not finding.source or finding.source.scope != "nested":
        return False
    folder = analysis.label(finding.source.path.parent)
    return folder in files.ignored and folder not in files.folders


def _is_about_a_sample(analysis: Analysis, finding: Finding) -> bool:
    """Whether a finding is on the text of a nested file in a template, a tool or a dependency."""
    source = finding.source
    if finding.code not in _MATTERS_ONLY_IN_USE or not source or source.scope != "nested":
        return False
    if is_third_party(source.path, analysis.view.cwd):
        return True
    return is_in_folder_kept_apart(analysis, source)


def _files_read_by_others(analysis: Analysis, in_use: Sequence[Analysis]) -> set[Path]:
    """Return the real paths of the files that the agents in use read, apart from this one."""
    paths = set()
    for other in in_use:
        if other is analysis:
            continue
        for source in other.sources:
            is_read = source.state is not State.SKIPPED or source.reason.code in _READ_IN_TIME
            if source.is_skill:
                is_read = not is_passed_over_for_place(source)
            if is_read:
                paths.add(analysis.view.real(source.path))
    return paths


def _without_secrets(finding: Finding) -> Finding:
    """Return the finding with anything like a secret taken out of its message."""
    source = finding.source
    message = finding.message
    # An entry's name is its beginning, and that may be part of a secret.
    if source and source.name and source.name in message:
        holds_secret = redacted(source.raw) != source.raw
        if holds_secret:
            message = message.replace(f"“{source.name}”", "“…”")
    return finding._replace(message=redacted(message))


def _worst_first(finding: Finding) -> tuple[int, str, int]:
    return SEVERITIES.index(finding.severity), str(finding.path), finding.line
