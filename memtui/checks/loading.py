"""Findings that the loaders have already seen, and those about imports and cost."""

from collections.abc import Iterator
from pathlib import Path

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, finding
from memtui.checks.fixes import fix_for
from memtui.codes import FINDINGS, GROUPS, NEVER_LOADS
from memtui.formats.tokens import estimate
from memtui.model import Reason, State

LARGE_IMPORT_TOKENS = 200
_NOT_OURS = {"node_modules", "vendor", "third_party", ".venv", "venv", "fixtures", "testdata"}


def from_plan(analysis: Analysis, read_by_others: set[Path]) -> Iterator[Finding]:
    view = analysis.view
    sent = {source.raw.strip() for source in analysis.sources if source.text}
    for source in analysis.everything:
        for reason in (source.reason, *source.faults):
            if reason.code not in FINDINGS:
                continue
            if FINDINGS[reason.code].may_serve_others:
                # Nothing is lost if it is there for another agent, or is a copy of what loads.
                meant = view.real(source.path) in read_by_others or source.raw.strip() in sent
                meant |= source.scope == "nested" and not _NOT_OURS.isdisjoint(
                    source.path.parts[len(view.cwd.parts) :]
                )
                reason = reason._replace(minor=reason.minor or meant)
            if source.state is State.SKIPPED and reason.code in GROUPS[NEVER_LOADS]:
                reason = reason._replace(text=f"never loads: {reason.text}")
            yield finding(reason, source, fix_for(analysis, source, reason))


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
    total = analysis.start_tokens + analysis.fixed_tokens
    sent = analysis.at_start
    if total > allowed and sent:
        largest = max(sent, key=lambda source: estimate(source.text))
        text = (
            f"every start costs ~{total:,} tokens, over the budget of {allowed:,}. The agent's own "
            f"text takes ~{analysis.fixed_tokens:,}, and this file, the largest, "
            f"~{estimate(largest.text):,}"
        )
        yield finding(Reason("over-budget", text, largest.path, largest.line), largest)
