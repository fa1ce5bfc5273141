"""Report patterns that never trigger, or trigger nearly everywhere, with fixes for them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.agents.api import RuleFormat
from memtui.agents.kit.rules.form import set_rule
from memtui.analysis import Analysis
from memtui.checks.finding import Finding, Fix, make_finding, merge_findings
from memtui.checks.pattern_faults import Fault, FaultFinder
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import split_commas
from memtui.formats.globs import spelling
from memtui.formats.globs.dialects import Dialect, check_pattern_count
from memtui.formats.globs.names import TooCostly
from memtui.model import Pattern, Reason, Source, Trigger
from memtui.text.words import name_a_few, plural

# Slips whose meaning is beyond doubt, so that `check --fix` mends them.
_PLAIN_SLIPS = (
    "inline-list",
    "trailing-comment",
    "dot-slash",
    "trailing-slash",
    "full-width-comma",
)

_IDLE_RULES_MERGED_FROM = 3

_Faults = dict[Pattern, Fault]


class _Rule(NamedTuple):
    """A rule with patterns, and how its agent reads and matches them."""

    source: Source
    trigger: Trigger
    format: RuleFormat
    dialect: Dialect


def check_patterns(analysis: Analysis, sources: Sequence[Source]) -> Iterator[Finding]:
    """Report the faulty patterns of these sources. The project's files must have been listed."""
    by_missing_folder: dict[str, list[Finding]] = {}
    for finding in check_each_rule(analysis, sources):
        by_missing_folder.setdefault(finding.reason.missing_folder, []).append(finding)

    idle_rules = []
    others = []
    for folder, group in by_missing_folder.items():
        if folder and len(group) > 1:
            yield _report_missing_folder(folder, group)
            continue
        for finding in group:
            if _matches_nothing_for_no_cause(analysis, finding):
                idle_rules.append(finding)
            else:
                others.append(finding)
    yield from _merge_same_dead_patterns(others)
    yield from _report_idle_rules(analysis, idle_rules)


def _merge_same_dead_patterns(findings: list[Finding]) -> Iterator[Finding]:
    """Make one finding of the rules that have one and the same pattern for files that are gone."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        cause: object = id(finding)
        if finding.code == "no-match" and finding.fix:
            cause = finding.reason.text
        groups.setdefault(cause, []).append(finding)
    for group in groups.values():
        if len(group) == 1:
            yield from group
        else:
            yield merge_findings(group, plural(len(group) - 1, "more rule"))


def _matches_nothing_for_no_cause(analysis: Analysis, finding: Finding) -> bool:
    """Whether a rule matches no file, and nothing suggests what it was meant to match."""
    if finding.code != "no-match" or finding.fix or not finding.source:
        return False
    return not finding.source.is_skill and not analysis.files_matched(finding.source)


def _report_idle_rules(analysis: Analysis, group: list[Finding]) -> list[Finding]:
    """Make one finding of many such rules, which most likely came as a set for any project."""
    if len(group) < _IDLE_RULES_MERGED_FROM:
        return group
    names = [analysis.name_of(finding.path) for finding in group]
    text = f"{len(group)} rules match no file here: {name_a_few(names, 'more rule', most=8)}"
    return [_report_as_one(group, text, "Remove those that aren't for this project")]


def _report_as_one(group: list[Finding], text: str, advice: str) -> Finding:
    """Make one finding with no fix for a group, on its first file."""
    first = group[0]
    finding = make_finding(first.reason._replace(text=text, advice=advice), first.source)
    return finding._replace(others=tuple(other.source for other in group[1:] if other.source))


def _report_missing_folder(folder: str, group: list[Finding]) -> Finding:
    """Make one finding for the rules that name one absent folder.

    It has a fix only if each of them has. Otherwise they most likely came from another project,
    and a pattern that happens to fit would turn on wrong advice.
    """
    if all(finding.fix for finding in group):
        return merge_findings(group, f"{plural(len(group) - 1, 'more rule')} for {folder}/")
    text = f"{len(group)} rules name {folder}/, which this project doesn't have"
    advice = "Remove them if they came from another project, or else correct their patterns"
    return _report_as_one(group, text, advice)


def check_each_rule(analysis: Analysis, sources: Sequence[Source]) -> Iterator[Finding]:
    """Report the faulty patterns of each source by itself, with no merging of like findings."""
    if not analysis.rules or not analysis.dialect or not analysis.files:
        return
    for source in sources:
        trigger = source.trigger
        # Patterns that aren't read come first, since a fix of the others would drop them.
        if not trigger or any(_hides_patterns(note) for note in source.notes):
            continue
        rule = _Rule(source, trigger, analysis.rules, analysis.dialect)
        finder = FaultFinder(analysis, rule.dialect, analysis.files, source, trigger)
        try:
            check_pattern_count(trigger.patterns)
            yield from _check_rule(rule, finder)
        except TooCostly as error:
            yield make_finding(
                Reason("pattern-too-costly", str(error), line=source.reason.line), source
            )


def _hides_patterns(note: Reason) -> bool:
    return note.code == "paths-unread" or note.blames_line_ends


def check_folders(analysis: Analysis) -> Iterator[Finding]:
    """Report each project rule that waits for files in a folder which doesn't exist."""
    for source in analysis.plan.sources:
        folder = source.trigger.within if source.trigger else None
        if not folder or source.is_for_every_project or analysis.view.exists(folder):
            continue
        text = f"it waits for files under {analysis.label(folder)}/, and there is no such folder"
        advice = "Correct the folder, or remove the rule if its files are gone"
        yield make_finding(Reason("no-match", text, advice=advice), source)


def _check_rule(rule: _Rule, finder: FaultFinder) -> Iterator[Finding]:
    """Report one finding for each kind of fault in a rule, however many patterns have it."""
    faults_by_code: dict[str, _Faults] = {}
    for pattern in rule.trigger.patterns:
        fault = finder.find_fault(pattern)
        if fault:
            faults_by_code.setdefault(fault.code, {})[pattern] = fault
    matches_nothing = not finder.matched_by_rule
    if matches_nothing and len(faults_by_code) > 1:
        faults_by_code.pop("no-match", None)  # They may be spare, once the slip is mended.
    for code, faults in faults_by_code.items():
        finding = _report(rule, code, faults, matches_nothing)
        if code == "no-match":
            reason = finding.reason._replace(missing_folder=finder.find_missing_top_folder(faults))
            finding = finding._replace(reason=reason)
        yield finding


def _report(rule: _Rule, code: str, faults: _Faults, matches_nothing: bool) -> Finding:
    """Make one finding for a rule's faults of one code. It names one that can be fixed, if any."""
    fixable = [pattern for pattern, fault in faults.items() if fault.replacements is not None]
    pattern = fixable[0] if fixable else next(iter(faults))
    fault = faults[pattern]

    cause = fault.cause
    more = len(faults) - 1
    if more and code == "no-match" and matches_nothing and not fault.replacements:
        cause = f"none of its {len(faults)} patterns matches a file in the project"
    elif code == "inline-list":
        cause = cause.replace(pattern.text, _whole_list(rule, pattern), 1)
    elif more:
        cause += f"; the same goes for {plural(more, 'more pattern')}"

    fix = _make_fix(rule, code, faults) if fixable else None
    reason = Reason(code, cause, line=pattern.line)
    if code == "no-match" and rule.source.is_skill:
        reason = reason._replace(advice="Correct the patterns, or remove them to offer it always")
    return make_finding(reason, rule.source, fix)


def _whole_list(rule: _Rule, pattern: Pattern) -> str:
    """Return an inline list as it is written, of which the agent may have made several patterns."""
    if pattern.text.count("[") == pattern.text.count("]"):
        return pattern.text
    return ", ".join(each.text for each in rule.trigger.patterns)


def _make_fix(rule: _Rule, code: str, faults: _Faults) -> Fix | None:
    """Return a fix that replaces or removes the faulty patterns whose remedy is known.

    There is none if no pattern would be left, or if the patterns can't be written back.
    """
    replacements: dict[Pattern, Sequence[str]] = {}
    substitutes: list[str] = []
    for pattern, fault in faults.items():
        if fault.replacements is not None:
            replacements[pattern] = fault.replacements
            substitutes += fault.replacements

    new_patterns = _corrected_patterns(rule, code, replacements)
    if not new_patterns or rule.trigger.is_derived:
        return None

    def rewrite(batch: Batch) -> None:
        set_rule(rule.format, batch, rule.source, rule.source.path, patterns=new_patterns)

    title = _fix_title(rule, code, substitutes, replaced=list(replacements))
    # Without a slash, what was meant for the top folder alone matches in every folder.
    if code == "dot-slash" and not all("/" in text for text in substitutes):
        return Fix(f"{title}, which matches in every folder", rewrite)
    return Fix(title, rewrite, plain=code in _PLAIN_SLIPS, patterns=new_patterns)


def _fix_title(rule: _Rule, code: str, substitutes: list[str], replaced: list[Pattern]) -> str:
    has_curly_quotes = replaced[0].text.startswith(("“", "‘"))
    if code == "inline-list" and not has_curly_quotes:
        return f"Write it {rule.format.list_form}"
    if substitutes:
        return f"Write {', '.join(substitutes)}"
    return f"Remove {', '.join(pattern.text for pattern in replaced)}"


def _corrected_patterns(
    rule: _Rule, code: str, replacements: dict[Pattern, Sequence[str]]
) -> tuple[str, ...]:
    """Return a rule's whole list with these replacements, its plain slips mended, and no twins."""
    if code == "inline-list":
        from_yaml = _read_as_yaml(rule)
        has_slips = any(spelling.find_slip(text, rule.dialect) for text in from_yaml)
        if from_yaml and not has_slips:
            return tuple(dict.fromkeys(from_yaml))
    corrected: list[str] = []
    for pattern in rule.trigger.patterns:
        if pattern in replacements:
            corrected += replacements[pattern]
            continue
        slip = spelling.find_slip(pattern.text, rule.dialect)
        if slip and slip.meant and slip.code in (code, *_PLAIN_SLIPS):
            corrected += slip.meant
        else:
            corrected.append(pattern.text)
    return tuple(dict.fromkeys(corrected))


def _read_as_yaml(rule: _Rule) -> list[str]:
    """Return the patterns of a rule's inline list as YAML reads them, even over several lines."""
    header = yaml_header.read(rule.source.raw)
    if not header:
        return []
    items = header.values.get(rule.format.patterns_key)
    if not isinstance(items, list):
        return []
    texts = []
    for item in items:
        if isinstance(item, str):
            texts += [piece.strip() for piece in split_commas(item) if piece.strip()]
    return texts
