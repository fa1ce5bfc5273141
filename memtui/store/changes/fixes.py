"""Fix what `check` finds. A fix or a piece of advice that would do harm isn't offered.

A finding's remedy is its fix, or else the edit that its advice comes to.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.checks.finding import Finding, advice_for
from memtui.checks.fixes.files import to_utf8
from memtui.checks.fixes.lines import line_of
from memtui.codes import CODES
from memtui.disk.batch import Batch
from memtui.model import Refused
from memtui.store.changes.adopting import adopt
from memtui.store.changes.gate.replaying.reading import is_cut_or_dropped
from memtui.store.changes.gate.side_effects import SideEffect
from memtui.store.changes.intent import Intent
from memtui.store.changes.prepare import prepare
from memtui.store.project import Project
from memtui.text.lone_cr import convert_lone_crs
from memtui.text.words import plural

MAX_ROUNDS = 12

# The harm that each finding's remedy would do, in words, by the finding's `_id_of`.
_Harms = dict[object, str]


class _Problem(NamedTuple):
    """One kind of fault that one agent has in one file, on whichever line."""

    code: str
    path: Path
    agent: str


def findings_to_offer(project: Project, agents: list[str]) -> list[Finding]:
    """Return the findings. Each keeps its fix or its advice only if that would do no harm."""
    findings = project.findings(agents)
    with_fix = [finding for finding in findings if finding.fix and not finding.reason.stranded]
    with_advice = [finding for finding in findings if finding.advised]
    harms = _find_harms(project, with_fix) | _find_harms(project, with_advice)
    checked = []
    for finding in findings:
        harm = harms.get(_id_of(finding))
        if harm:
            checked.append(_withhold_remedy(finding, harm))
        else:
            checked.append(finding)
    return checked


def fix(project: Project, finding: Finding) -> Intent:
    """Make one finding's fix. Raises `Refused` unless the new plan shows that it worked."""
    agents = list(finding.agents)
    findings_before = project.findings(agents)
    current = _find_again(finding, findings_before)
    if current.reason.stranded:
        return adopt(project.replace(agent=current.agents[0]), str(current.reason.stranded))
    if not current.fix:
        raise Refused("this needs editing by hand")

    intent = Intent(project)
    current.fix.make(intent.batch)
    _declare_remedies(intent, [current])
    _keep_files_loading(intent, [current])

    findings_after = project.replace(intent.batch.view).findings(agents)
    solved = _count_problems(findings_before) - _count_problems(findings_after)
    if _is_brought_up_to_date(current, findings_after):
        solved.update(_problems_of(current))
    label = project.analysis.label(finding.path)
    if not _is_mended(current, solved):
        raise Refused(f"{label}: the fix was tried and didn't help; it needs editing by hand")
    for agent in current.agents:
        if _Problem(current.code, current.path, agent) not in solved:
            intent.batch.note(f"This doesn't help {project.analysis_of(agent).info.title}")
    return intent.finish(f"Fix {label}: {current.fix.title}")


def _find_again(old: Finding, findings: Sequence[Finding]) -> Finding:
    """Return the finding for the same fault as an old one, on the line that is nearest to it.

    The old one may come from older text, and then its fix would land on the wrong line.
    """
    same_fault = [finding for finding in findings if finding.key == old.key]
    if not same_fault:
        raise Refused("that problem is gone")
    return min(same_fault, key=lambda finding: abs(finding.line - old.line))


def fix_all(project: Project, agents: list[str]) -> tuple[Intent, list[Finding]]:
    """Make every safe fix. Return the change, and the findings that it mends."""
    intent = Intent(project.with_files())
    mended = _make_safe_fixes(intent, agents)
    intent.finish(f"Fix {plural(len(mended), 'problem')}")
    return intent, mended


def convert(project: Project, path: Path, codec: str = "") -> Intent:
    """Save a file as UTF-8, with a line end in the place of each lone CR.

    Without a codec, it is read in the encoding that it seems to have.
    """
    intent = Intent(project)
    to_utf8(intent.batch, path, codec)
    # The old text was read by a guess, and may be garbled.
    intent.allow_deletion(intent.old_text(path))
    intent.allow_sending_change(path)
    label = project.analysis.label(path)
    title = f"Convert {label} to UTF-8"
    if codec:
        title += f" from {codec}"

    as_utf8 = intent.batch.data(path)
    intent.batch.rewrite(path, convert_lone_crs)
    if intent.batch.data(path) == as_utf8:
        return intent.finish(title)
    if as_utf8 == project.view.read(path).data:
        return intent.finish(f"Convert the line ends of {label}")
    return intent.finish(f"{title}, and convert its line ends")


# Making fixes.


def _make_safe_fixes(
    intent: Intent, agents: list[str], only_in: set[Path] | None = None
) -> list[Finding]:
    """Add each safe fix that works to the intent, and return the findings that are mended.

    It goes in rounds, since one fix can bring the next fault to light, and moves its file's lines.
    If any fix of a round fails, it is given up, and the next round tries the others again.
    With `only_in`, just those files are fixed, and the fixes aren't tried for harm: the caller
    must have `prepare` check the whole change.
    """
    mended: list[Finding] = []
    given_up: set[tuple[str, Path]] = set()  # The code and the file of each fix that has failed.
    project = intent.project_so_far(intent.project.agent_name)
    findings = project.findings(agents)
    for _ in range(MAX_ROUNDS):
        chosen = _choose_safe_fixes(project, findings, given_up, only_in)
        if not chosen:
            break

        if only_in is None:
            harms = _find_harms(project, chosen)
            harmful = [finding for finding in chosen if _id_of(finding) in harms]
            if harmful:
                given_up |= _codes_and_files(harmful)
                continue

        trial = Batch(project.view)
        refused = _apply_remedies(chosen, trial)
        if refused:
            given_up |= _codes_and_files(refused)
            continue

        project_after = project.replace(trial.view, project.agent_name)
        findings_after = project_after.findings(agents)
        solved = _count_problems(findings) - _count_problems(findings_after)
        unmended = [finding for finding in chosen if not _is_mended(finding, solved)]
        if unmended:
            given_up |= _codes_and_files(unmended)
            continue

        intent.batch.absorb(trial)
        _declare_remedies(intent, chosen)
        mended += chosen
        project = project_after
        findings = findings_after
    return mended


def _codes_and_files(findings: Iterable[Finding]) -> set[tuple[str, Path]]:
    return {(finding.code, finding.path) for finding in findings}


def _choose_safe_fixes(
    project: Project,
    findings: Sequence[Finding],
    given_up: set[tuple[str, Path]],
    only_in: set[Path] | None,
) -> list[Finding]:
    """Choose the findings for one round: those whose fix is beyond doubt, and hasn't failed yet."""
    candidates = []
    for finding in findings:
        if not finding.fix or not finding.fix.plain:
            continue
        if (finding.code, finding.path) in given_up:
            continue
        if only_in is None or finding.path in only_in:
            candidates.append(finding)
    # Until its lines are apart, a file's other faults may be misjudged, and can't be mended.
    conversions = [finding for finding in candidates if finding.reason.blames_line_ends]
    return _first_of_each_file(project, conversions or candidates)


def _first_of_each_file(project: Project, findings: Iterable[Finding]) -> list[Finding]:
    """Return the first finding of each file, so that all their remedies can be applied together.

    An index's dead lines are the exception. They are mended in one pass, so all are returned.
    """
    chosen: dict[tuple[Path, str], Finding] = {}
    for finding in findings:
        dead_link = ""
        if finding.code == "dead-index-line" and finding.source:
            dead_link = finding.source.key
        real_path = project.view.real(finding.path)
        chosen.setdefault((real_path, dead_link), finding)
    return list(chosen.values())


def _apply_remedies(findings: Sequence[Finding], batch: Batch) -> list[Finding]:
    """Make each finding's fix, or follow its advice. Return those for which that is refused."""
    refused = []
    for group in _group_by_bulk_fix(findings):
        try:
            _apply_group_remedy(group, batch)
        except Refused:
            if len(group) == 1:
                refused += group
                continue
            for half in _split_in_two(group):  # One bad file mustn't hold up the others.
                refused += _apply_remedies(half, batch)
    return refused


def _group_by_bulk_fix(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Group the findings that one bulk fix mends in one pass. Each other is a group of its own."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        group_key: object = id(finding)
        if finding.fix and finding.fix.in_bulk:
            group_key = finding.fix.in_bulk
        groups.setdefault(group_key, []).append(finding)
    return list(groups.values())


def _apply_group_remedy(group: Sequence[Finding], batch: Batch) -> None:
    """Apply the fix or the advice that a group of findings shares, in bulk if it can be."""
    remedy = group[0].fix or group[0].advised
    if not remedy:
        return
    if remedy.in_bulk:
        sources = [finding.source for finding in group if finding.source]
        remedy.in_bulk(batch, sources)
    else:
        remedy.make(batch)


def _split_in_two(findings: Sequence[Finding]) -> tuple[Sequence[Finding], Sequence[Finding]]:
    """Split the findings into two halves: those at even positions, and those at odd ones."""
    return findings[::2], findings[1::2]


def _keep_files_loading(intent: Intent, fixed: Sequence[Finding]) -> None:
    """If these findings' fixes have stopped a file from loading, make its other safe fixes too."""
    in_loaded_files = {}  # One finding for each file that loaded before its fix.
    for finding in fixed:
        if finding.source and finding.source.text:
            in_loaded_files[finding.path] = finding
    agents: set[str] = set()
    for finding in in_loaded_files.values():
        agents.update(finding.agents)

    project_after = intent.project_so_far()
    no_longer_loaded = set()
    for agent in sorted(agents):
        for row in project_after.analysis_of(agent).plan.sources:
            if row.path not in in_loaded_files or row.text:
                continue
            if row.notes and is_cut_or_dropped(row):  # Its notes are the faults left to fix.
                no_longer_loaded.add(row.path)
    if no_longer_loaded:
        _make_safe_fixes(intent, sorted(agents), only_in=no_longer_loaded)


# Telling whether a fix has worked.


def _problems_of(finding: Finding) -> list[_Problem]:
    """Return a finding as one problem for each of its agents, or as just one if it names none."""
    agents = finding.agents or ("",)
    return [_Problem(finding.code, finding.path, agent) for agent in agents]


def _count_problems(findings: Iterable[Finding]) -> Counter[_Problem]:
    """Count the findings by their code, file and agent."""
    counts: Counter[_Problem] = Counter()
    for finding in findings:
        for problem in _problems_of(finding):
            counts[problem] += 1
    return counts


def _is_mended(finding: Finding, solved: Counter[_Problem]) -> bool:
    """Whether a finding is solved for at least one of its agents. A fix may help only one."""
    return any(problem in solved for problem in _problems_of(finding))


def _is_brought_up_to_date(finding: Finding, findings_after: Sequence[Finding]) -> bool:
    """Whether a finding about outdated text is gone.

    A count can't tell, since the new words may bring another such finding to light.
    """
    if not CODES[finding.code].is_out_of_date:
        return False
    return all(after.key != finding.key for after in findings_after)


# Declaring what a fix means, so that `prepare` doesn't warn of it.


def _declare_remedies(intent: Intent, findings: Iterable[Finding]) -> None:
    """Declare in the intent what the fixes or the advice of these findings mean to change."""
    for finding in findings:
        if not finding.fix:  # Advice to delete a copy means no difference to any agent.
            for path in _files_affected(finding):
                intent.allow_copy_deletion(intent.old_text(path))
            continue
        if finding.code == "encoding":
            intent.allow_deletion(intent.old_text(finding.path))
        for number in finding.reason.lines:  # Their paths are written anew.
            intent.allow_deletion(line_of(intent.old_text(finding.path), number))
        for agent in finding.agents:
            _declare_fix_for_agent(intent, finding, agent)


def _declare_fix_for_agent(intent: Intent, finding: Finding, agent: str) -> None:
    """Declare in the intent how a finding's fix may change what one agent is sent."""
    store = intent.project.analysis_of(agent).memory
    if _is_in_settings(finding):
        # Mended settings may change all that the agent loads.
        intent.unchecked_agents.add(agent)
    elif finding.code == "dead-index-line" and finding.source and store:
        intent.deleted += store.index_lines(finding.source)
    else:
        for path in _files_affected(finding):
            intent.allow_frontmatter_change(path, agent)
            intent.allow_sending_change(path, agent)


def _is_in_settings(finding: Finding) -> bool:
    """Whether a finding is a fault of a settings file, which may stop the agent altogether."""
    return CODES[finding.code].is_in_settings or bool(finding.reason.settings_fault)


def _files_affected(finding: Finding) -> Sequence[Path]:
    """Return the files whose sending a finding's fix or advice means to change."""
    remedy = finding.fix or finding.advised
    if remedy and remedy.about is not None:
        return remedy.about
    if finding.source and finding.source.path != finding.path:
        return [finding.path, finding.source.path]
    return [finding.path]


# Trying fixes, to see whether they do harm.


def _id_of(finding: Finding) -> object:
    """Return what tells a finding from the others of one check: its fault and its line."""
    return finding.key, finding.line


def _find_harms(project: Project, findings: Sequence[Finding]) -> _Harms:
    """Try each finding's fix or advice, and return the harm of those that would do any.

    A fix of settings may change all that its agent loads. Those are tried apart, or they would
    hide the harm of the others.
    """
    in_settings = [finding for finding in findings if _is_in_settings(finding)]
    others = [finding for finding in findings if not _is_in_settings(finding)]
    return _find_harms_in_rounds(project, in_settings) | _find_harms_in_rounds(project, others)


def _find_harms_in_rounds(project: Project, findings: Sequence[Finding]) -> _Harms:
    """Return the harm that each remedy would do. Each round tries one for each file."""
    harms: _Harms = {}
    untried = findings
    while untried:
        group = _first_of_each_file(project, untried)
        harms |= _find_harms_in_group(project, group)
        tried_ids = {id(finding) for finding in group}
        untried = [finding for finding in untried if id(finding) not in tried_ids]
    return harms


def _find_harms_in_group(project: Project, findings: Sequence[Finding]) -> _Harms:
    """Return the harm that each remedy would do, for remedies that can be applied together.

    Most are harmless, so all are tried at once, and apart only to find the culprit.
    """
    if not findings:
        return {}
    effects = _try_remedies(project, findings)
    if not effects:
        return {}
    if len(findings) == 1:
        return {_id_of(findings[0]): _describe_briefly(effects[0])}

    harms = _blame_by_file(project, findings, effects)
    if harms:
        not_blamed = [finding for finding in findings if _id_of(finding) not in harms]
        return harms | _find_harms_in_group(project, not_blamed)
    for half in _split_in_two(findings):
        harms |= _find_harms_in_group(project, half)
    return harms


def _blame_by_file(
    project: Project, findings: Sequence[Finding], effects: Sequence[SideEffect]
) -> _Harms:
    """Blame the first harmful effect in each file on the findings whose remedies affect it."""
    first_effect_by_file: dict[Path | None, SideEffect] = {}
    for effect in effects:
        first_effect_by_file.setdefault(effect.path, effect)
    harms: _Harms = {}
    for finding in findings:
        for path in _files_affected(finding):
            real_path = project.view.real(path)
            if real_path in first_effect_by_file:
                harms[_id_of(finding)] = _describe_briefly(first_effect_by_file[real_path])
    return harms


def _describe_briefly(effect: SideEffect) -> str:
    """Return a side effect's wording, without the lines that it quotes."""
    return effect.without_quotes or effect.text


def _try_remedies(project: Project, findings: Sequence[Finding]) -> list[SideEffect]:
    """Make these findings' fixes or advice on trial, and return the harm that `prepare` sees.

    If it refuses the change, that counts as a harm too.
    """
    intent = Intent(project)
    _apply_remedies(findings, intent.batch)
    _declare_remedies(intent, findings)
    with_fix = [finding for finding in findings if finding.fix]
    try:
        _keep_files_loading(intent, with_fix)
        return prepare(intent.finish(title="")).harms
    except Refused as error:
        return [SideEffect(str(error))]


def _withhold_remedy(finding: Finding, harm: str) -> Finding:
    """Return the finding without its fix or its usual advice, and with a message that says why."""
    usual_advice = advice_for(finding.reason)
    message = finding.message.removesuffix(f" {usual_advice}").rstrip(".")
    if finding.fix and finding.reason.blames_line_ends:
        message += f". `memtui convert` mends that, but then {harm}"
    elif finding.fix:
        message += f". Mend it by hand, as the usual fix would do harm: {harm}"
    else:
        message += f". Keep this copy, and see if the other can go. Without this one, {harm}"
    return finding._replace(message=message, fix=None, advised=None)
