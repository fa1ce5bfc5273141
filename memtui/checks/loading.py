"""Turn the faults that an agent's loader has seen into findings."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, advice_for, make_finding, merge_findings
from memtui.checks.fixes import fix_for
from memtui.checks.fixes.index import offer_adoption
from memtui.checks.fixes.settings import fix_setting
from memtui.codes import FINDINGS, GROUPS, NEVER_LOADS
from memtui.disk.files import ignored_among
from memtui.labels import is_kept_apart, is_under
from memtui.model import Reason, Source, State
from memtui.text.lines import distinct_lines
from memtui.text.words import plural

# With the same words, these come of one habit in many files or lines.
_ONE_HABIT = (
    "sent-twice",
    "always-with-paths",
    "description-ends-early",
    "ignored-key",
    "misspelt-key",
)
_LINES_OF_A_COPY = 12
_THIRD_PARTY_FOLDERS = {
    "node_modules",
    "vendor",
    "third_party",
    ".venv",
    "venv",
    "fixtures",
    "testdata",
    "template",
    "templates",
}


def check_loading(analysis: Analysis, read_by_others: set[Path]) -> Iterator[Finding]:
    """Report the faults of each source, and then those that the agent finds in its settings."""
    yield from _merge_alike(_check_sources(analysis, read_by_others))
    for reason in analysis.audit():
        yield make_finding(reason, None, fix_setting(reason) or offer_adoption(analysis, reason))


def _check_sources(analysis: Analysis, read_by_others: set[Path]) -> Iterator[Finding]:
    """Report each source's faults with their fixes. What is likely meant is lowered or left out."""
    view = analysis.view
    sent_texts = {source.raw.strip() for source in analysis.sources if source.text}
    for source in analysis.sources_and_memories:
        if source.is_skill:
            continue  # They have a check of their own.
        for reason in _faults_of(analysis, source):
            is_shared = bool(read_by_others) and view.real(source.path) in read_by_others
            is_copy = source.raw.strip() in sent_texts
            if _is_no_fault(analysis, source, reason, is_copy, is_shared):
                continue
            # Nothing is lost if it is there for another agent, or is a copy of what loads.
            if FINDINGS[reason.code].may_serve_others and (is_shared or is_copy):
                reason = reason._replace(minor=True)
            reason = _lower_if_harmless(analysis, source, reason)
            yield make_finding(reason, source, fix_for(analysis, source, reason, is_shared))


def _is_no_fault(
    analysis: Analysis, source: Source, reason: Reason, is_copy: bool, is_shared: bool
) -> bool:
    """Whether a file is passed over just as its author most likely wants."""
    if reason.code == "import-missing":
        return _is_optional_import(analysis, source)
    if reason.code == "left-behind":  # The variable may be what stops the agent.
        return any(row.reason.code == "agent-stops" for row in analysis.plan.sources)
    if reason.code == "wrong-extension" and reason.minor:
        return True  # It is a README, a script or the like.
    if not FINDINGS[reason.code].may_serve_others:
        return False
    if is_copy and reason.code in ("hidden", "wrong-name", "above-root"):
        return True
    if reason.code == "hidden" and _is_beside_own_main_file(analysis, source):
        return is_shared or _is_hand_kept_copy(source, analysis)
    return is_in_folder_kept_apart(analysis, source)


def is_in_folder_kept_apart(analysis: Analysis, source: Source) -> bool:
    """Whether a nested file is for a tool's hidden folder, or is a part of a skill."""
    if source.scope != "nested":
        return False
    return is_kept_apart(_holder_of(source, analysis), analysis.view.cwd)


def _lower_if_harmless(analysis: Analysis, source: Source, reason: Reason) -> Reason:
    """Return a fault's reason, as a minor one if nothing that is meant for this agent is lost."""
    view = analysis.view
    if reason.code == "import-missing" and reason.right_path:
        is_sent_anyway = any(row.path == reason.right_path for row in analysis.at_start)
        if is_sent_anyway:
            name = analysis.label(reason.right_path)
            text = f"this import finds no file, but {name} loads by itself, so the line can go"
            return reason._replace(text=text, minor=True)
    if reason.code == "hidden" and _is_beside_own_main_file(analysis, source):
        return reason._replace(minor=True)
    if FINDINGS[reason.code].may_serve_others and is_third_party(source.path, view.cwd):
        return reason._replace(minor=True)
    return reason


def _is_beside_own_main_file(analysis: Analysis, hidden: Source) -> bool:
    """Whether a hidden file at the top is there for other agents, as this one has its own."""
    info = analysis.info
    own_names = {Path(name).stem for name in info.mains}
    if hidden.scope != "project" or hidden.path.stem in own_names:
        return False
    return any(row.path.stem in own_names for row in analysis.at_start)


def _faults_of(analysis: Analysis, source: Source) -> list[Reason]:
    """Return a source's reasons that are findings. If it never loads, the first one says so."""
    reasons = [reason for reason in (source.reason, *source.faults) if reason.code in FINDINGS]
    never_loads = source.state is State.SKIPPED and source.reason.code in GROUPS[NEVER_LOADS]
    if not never_loads or source.reason.code == "agent-stops":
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


def _holder_of(source: Source, analysis: Analysis) -> Path:
    """Return the folder that a nested file is for: its own, or the one with the agent's folder."""
    own_names = {sign.partition("/")[0] for sign in analysis.info.signs}
    for folder in source.path.parents:
        holds_rules = source.kind == "rule" and folder.name.startswith(".")
        if (holds_rules or folder.name in own_names) and folder.parent != analysis.view.cwd:
            return folder.parent
    return source.path.parent


def _is_hand_kept_copy(source: Source, analysis: Analysis) -> bool:
    """Whether many of a file's lines are sent at start-up, as those of a hand-kept copy are."""
    sent_lines = distinct_lines("\n".join(row.text for row in analysis.at_start))
    lines = distinct_lines(source.raw)
    return len(lines & sent_lines) > min(len(lines) / 2, _LINES_OF_A_COPY)


def is_third_party(path: Path, cwd: Path) -> bool:
    """Whether a path below the start folder lies among dependencies, templates or test data."""
    return is_under(path, cwd) and not _THIRD_PARTY_FOLDERS.isdisjoint(path.parts[len(cwd.parts) :])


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
    """Make one finding of those that have one and the same cause."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(_cause_of(finding), []).append(finding)
    for group in groups.values():
        if len(group) == 1:
            yield from group
            continue
        group.sort(key=lambda finding: finding.severity == "info")
        first = group[0]
        files = {finding.path for finding in group} - {first.path}
        others = plural(len(files), "more file")
        if not files:
            others = plural(len(group) - 1, "more line")
        yield merge_findings(group, others)


def _cause_of(finding: Finding) -> object:
    """Return what is equal for the findings of one cause."""
    code = FINDINGS[finding.code]
    if code.is_one_for_all:
        return finding.code
    if finding.code == "import-by-mistake":
        return finding.code, finding.path
    if finding.code == "import-ignored":  # Its words name each file, but its advice doesn't.
        return finding.code, finding.severity, advice_for(finding.reason)
    if finding.code == "hidden":  # The file at the top may be the less grave one.
        return finding.reason.text, finding.fix is None
    is_about_a_file = finding.code in GROUPS[NEVER_LOADS] or finding.code in _ONE_HABIT
    if is_about_a_file and finding.code != "agent-stops":
        return finding.severity, finding.reason.text, finding.fix is None
    return id(finding)
