"""Run every check for a set of agents."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.analysis import Analysis, Conversation
from memtui.checks import conflicts, leaks, links, loading, patterns, repeats
from memtui.checks.finding import Finding, finding
from memtui.codes import FINDINGS, SEVERITIES
from memtui.disk.view import normal
from memtui.formats.settings import project_file
from memtui.formats.settings.project_file import Expectation, ProjectFile
from memtui.model import Reason, State
from memtui.text.secrets import redacted
from memtui.text.words import did_you_mean


def findings(
    analyses: Sequence[Analysis], others: Sequence[Analysis], config: ProjectFile, budget: int
) -> list[Finding]:
    """Worst first. `others` are agents in use here that aren't being checked."""
    view = analyses[0].view
    merged: dict[object, Finding] = {}
    for analysis in analyses:
        elsewhere = {
            view.real(source.path)
            for other in (*analyses, *others)
            for source in other.sources
            if other is not analysis and source.state is not State.SKIPPED
        }
        for found in _of_one(analysis, elsewhere, budget):
            key = (found.code, view.real(found.path), found.line, found.message)
            if FINDINGS[found.code].once_a_line:
                key = (*key[:3], "")
            elif found.code == "repeated":  # Agents may load the two copies in either order.
                key = (found.code, view.cwd, 0, found.repeat_key)
            found = merged.get(key, found)
            merged[key] = found._replace(agents=tuple({*found.agents, analysis.info.name}))
    rows = [*merged.values(), *_of_config(analyses, others, config)]
    rows = [_discreet(row) for row in rows if row.code not in config.ignore]
    return sorted(rows, key=lambda row: (SEVERITIES.index(row.severity), str(row.path), row.line))


def _discreet(row: Finding) -> Finding:
    """A message may quote an entry's beginning, and that may be part of a secret."""
    source, message = row.source, row.message
    if source and source.name and source.name in message and redacted(source.raw) != source.raw:
        message = message.replace(f"“{source.name}”", "“…”")
    return row._replace(message=redacted(message), agents=tuple(sorted(row.agents)))


def _of_one(analysis: Analysis, read_by_others: set[Path], budget: int) -> Iterator[Finding]:
    yield from loading.from_plan(analysis, read_by_others)
    yield from patterns.patterns(analysis, analysis.sources)
    yield from loading.imports(analysis)
    yield from links.dead_links(analysis)
    yield from loading.budget(analysis, budget)
    yield from repeats.repeated(analysis, read_by_others)
    yield from repeats.linked_twice(analysis)
    yield from conflicts.conflicts(analysis)
    yield from leaks.leaks(analysis)
    yield from leaks.local_files(analysis)


def _of_config(
    analyses: Sequence[Analysis], others: Sequence[Analysis], config: ProjectFile
) -> Iterator[Finding]:
    path = analyses[0].view.cwd / project_file.NAME
    if config.error:
        yield finding(Reason("config-invalid", f"it is set aside: {config.error}", path), None)
    for code in config.ignore:
        if code not in FINDINGS:
            text = f"`ignore` names {code}, which is no code.{did_you_mean(code, list(FINDINGS))}"
            yield finding(Reason("config-invalid", text, path), None)
    yield from failed_expectations(analyses, others, config)


def failed_expectations(
    analyses: Sequence[Analysis], others: Sequence[Analysis], config: ProjectFile
) -> Iterator[Finding]:
    path = analyses[0].view.cwd / project_file.NAME
    for expected in config.expectations:
        chosen = [r for r in analyses if expected.agent in ("", r.info.name)]
        outcomes = [outcome for r in chosen if (outcome := _outcome(r, expected))]
        elsewhere = not expected.agent and any(_outcome(r, expected) for r in others)
        failures = [text for held, text in outcomes if not held]
        if chosen and not outcomes and not elsewhere:
            failures = [f"there is no rule {expected.rule}"]
        yield from (finding(Reason("expectation", t, path, expected.line), None) for t in failures)


def _outcome(analysis: Analysis, expected: Expectation) -> tuple[bool, str] | None:
    """None if the agent has no such rule. A rule that always loads counts as triggering."""
    view = analysis.view
    conversation = Conversation(analysis, [analysis.touch(normal(view.cwd / expected.path))])
    real = view.real(view.path(expected.rule))
    rule = next((s for s in conversation.sources if view.real(s.path) == real), None)
    if not rule:
        return None
    wanted = "trigger" if expected.triggers else "not trigger"
    cause = conversation.verdict(rule).reason.text
    where = f"{expected.path} in {analysis.info.title}"
    text = f"{expected.rule} should {wanted} for {where}, but {cause}"
    return rule.sent == expected.triggers, text
