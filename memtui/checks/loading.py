"""Findings that the loaders have already seen, and those about imports and cost."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from memtui.agents import registry
from memtui.analysis import Analysis
from memtui.checks.finding import Finding, Fix, finding
from memtui.checks.fixes import fix_for, fix_for_setting
from memtui.codes import FINDINGS, GROUPS, NEVER_LOADS
from memtui.disk.batch import Batch
from memtui.disk.files import ignored_among
from memtui.model import Reason, Source, State
from memtui.text.tokens import estimate
from memtui.text.words import plural

LARGE_IMPORT_TOKENS = 200
MANY = 3
_NOT_OURS = {"node_modules", "vendor", "third_party", ".venv", "venv", "fixtures", "testdata"}


def from_plan(analysis: Analysis, read_by_others: set[Path]) -> Iterator[Finding]:
    yield from _gathered(_of_rows(analysis, read_by_others))
    for reason in analysis.audit():
        yield finding(reason, None, fix_for_setting(reason))


def _of_rows(analysis: Analysis, read_by_others: set[Path]) -> Iterator[Finding]:
    view = analysis.view
    sent = {source.raw.strip() for source in analysis.sources if source.text}
    for source in analysis.everything:
        for reason in _causes(analysis, source):
            if reason.code == "import-missing" and _is_optional(analysis, source):
                continue
            shared = bool(read_by_others) and view.real(source.path) in read_by_others
            if FINDINGS[reason.code].may_serve_others:
                if source.raw.strip() in sent and reason.code == "hidden":
                    continue  # A copy of what loads, kept for another agent.
                if source.scope == "nested" and source.path.parent.name in _agent_folders():
                    continue  # It stands in another agent's own folder.
                # Nothing is lost if it is there for another agent, or is a copy of what loads.
                meant = shared or source.raw.strip() in sent
                meant |= source.scope == "nested" and not _NOT_OURS.isdisjoint(
                    source.path.parts[len(view.cwd.parts) :]
                )
                reason = reason._replace(minor=reason.minor or meant)
            yield finding(reason, source, fix_for(analysis, source, reason, shared))


def _agent_folders() -> set[str]:
    return {sign.partition("/")[0] for info in registry.AGENTS.values() for sign in info.signs}


def _hides_patterns(analysis: Analysis, reason: Reason) -> bool:
    """Whether a fault keeps the agent from reading a rule's patterns."""
    if reason.code == "paths-unread":
        return True
    return analysis.rules is not None and analysis.rules.is_patterns_key(reason.right_key)


def _causes(analysis: Analysis, source: Source) -> list[Reason]:
    reasons = [reason for reason in (source.reason, *source.faults) if reason.code in FINDINGS]
    if source.state is not State.SKIPPED or source.reason.code not in GROUPS[NEVER_LOADS]:
        return reasons
    if any(_hides_patterns(analysis, reason) for reason in reasons[1:]):
        del reasons[0]  # It lacks patterns only because they are misspelt.
    return [reasons[0]._replace(text=f"never loads: {reasons[0].text}"), *reasons[1:]]


def _is_optional(analysis: Analysis, missing: Source) -> bool:
    """A project may import a file that each person makes for themselves, or doesn't."""
    view, path = analysis.view, missing.path
    if not path.is_relative_to(view.repository):
        return (
            missing.scope == "project"
            and path.is_relative_to(view.home)
            and path.parts[len(view.home.parts)].startswith(".")
        )
    return ".local." in path.name or bool(ignored_among(view.environment, view.repository, [path]))


def _gathered(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Many files that are passed over for one cause are one finding, with one fix."""
    groups: dict[object, list[Finding]] = {}
    for found in findings:
        if FINDINGS[found.code].may_serve_others:
            groups.setdefault((found.severity, found.message), []).append(found)
        else:
            yield found
    for group in groups.values():
        if len(group) < MANY:
            yield from group
            continue
        first, fixes = group[0], [found.fix for found in group if found.fix]
        text = f"{first.reason.text}; the same goes for {plural(len(group) - 1, 'more file')}"
        about = tuple(found.path for found in group)
        fix = None
        if first.fix:
            title = f"{first.fix.title}, and do the same for the others"
            fix = Fix(title, partial(_make_all, fixes), about=about)
        yield finding(first.reason._replace(text=text), first.source, fix)


def _make_all(fixes: list[Fix], batch: Batch) -> None:
    for fix in fixes:
        fix.make(batch)


def imports(analysis: Analysis) -> Iterator[Finding]:
    view, top = analysis.view, analysis.view.repository
    by_path = {source.path: source for source in analysis.sources if source.text}
    for source in analysis.sources:
        importer = by_path.get(source.importer) if source.importer and source.text else None
        if not importer:
            continue
        name = analysis.label(source.path)
        lines = enumerate(importer.raw.split("\n"), 1)
        line = next((n for n, text in lines if "@" in text and source.path.name in text), 1)
        if importer.trigger and source.sent:
            tokens = estimate(source.text)
            text = f"its import {name} (~{tokens:,} tokens) loads at every start, match or not"
            minor = tokens < LARGE_IMPORT_TOKENS
            yield finding(Reason("early-import", text, importer.path, line, minor=minor), importer)
        shared = importer.scope == "project" and view.real(importer.path).is_relative_to(top)
        if shared and not view.real(source.path).is_relative_to(top):
            text = f"it imports {name}, so a file from outside the project goes to the model"
            yield finding(Reason("import-outside", text, importer.path, line), importer)


def budget(analysis: Analysis, allowed: int) -> Iterator[Finding]:
    total = analysis.start_cost
    sent = analysis.at_start
    if total > allowed and sent:
        largest = max(sent, key=lambda source: estimate(source.text))
        text = f"every start costs ~{total:,} tokens, over the budget of {allowed:,}. "
        own = analysis.fixed_tokens
        text += f"The agent's own text takes ~{own:,}, and this" if own else "This"
        text += f" file, the largest, takes ~{estimate(largest.text):,}"
        yield finding(Reason("over-budget", text, largest.path, largest.line), largest)
