"""Run every check for a set of agents, and try fixes out before they are offered."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from memtui.analysis import Analysis, Conversation
from memtui.checks import conflicts, leaks, links, loading, patterns, repeats
from memtui.checks.finding import Finding, Fix, finding
from memtui.codes import FINDINGS, SEVERITIES
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView, normal
from memtui.formats import project_file
from memtui.formats.project_file import Expectation, ProjectFile
from memtui.formats.secrets import redacted
from memtui.formats.text import did_you_mean
from memtui.model import Reason, Refused, State

MAX_FIX_ROUNDS = 12

Check = Callable[[DiskView], list[Finding]]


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
            if found.code in ("inline-list", "bad-marker"):  # One fault, seen several times.
                key = (*key[:3], "")
            elif found.code == "repeated":  # Agents may load the two copies in either order.
                key = (found.code, view.cwd, 0, found.reason.subject)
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


def _tally(rows: Sequence[Finding]) -> Counter[tuple[str, Path]]:
    return Counter((row.code, row.path) for row in rows)


def apply_fix(batch: Batch, check: Check, found: Finding, fix: Fix) -> None:
    """Raises `Refused` unless the new plan shows that the fix worked."""
    before = _tally(check(batch.view))[found.code, found.path]
    fix.make(batch)
    if _tally(check(batch.view))[found.code, found.path] >= before:
        raise Refused(f"{found.path}: the fix was tried and didn't help; it needs editing by hand")


def apply_plain_fixes(batch: Batch, check: Check) -> list[Finding]:
    """In rounds, since one fix can bring the next fault to light, and moves its file's lines."""
    done: list[Finding] = []
    failed: set[tuple[str, Path]] = set()
    rows = check(batch.view)
    for _ in range(MAX_FIX_ROUNDS):
        chosen: dict[object, Finding] = {}
        for row in rows:
            if row.fix and row.fix.plain and (row.code, row.path) not in failed:
                by_link = row.source.key if row.source and row.code == "dead-index-line" else ""
                chosen.setdefault((batch.view.real(row.path), by_link), row)
        if not chosen:
            break
        trial = Batch(batch.view)
        refused = {(row.code, row.path) for row in _refused(chosen.values(), trial)}
        after = rows if refused else check(trial.view)
        was, now = _tally(rows), _tally(after)
        keys = {(row.code, row.path) for row in chosen.values()}
        if bad := refused or {key for key in keys if now[key] >= was[key]}:
            failed |= bad
            continue
        batch.absorb(trial)
        done += chosen.values()
        rows = after
    return done


def _refused(rows: Iterable[Finding], trial: Batch) -> Iterator[Finding]:
    """Make each fix, and give back the findings whose fix can't be made."""
    groups: dict[object, list[Finding]] = {}
    for row in rows:
        groups.setdefault((row.fix and row.fix.in_bulk) or id(row), []).append(row)
    for group in groups.values():
        try:
            if (fix := group[0].fix) and fix.in_bulk:
                fix.in_bulk(trial, [row.source for row in group if row.source])
            elif fix:
                fix.make(trial)
        except Refused:
            # One bad file mustn't hold up the others, so a group is tried again in halves.
            halves = (group[::2], group[1::2]) if len(group) > 1 else ()
            yield from (
                (row for half in halves for row in _refused(half, trial)) if halves else group
            )
