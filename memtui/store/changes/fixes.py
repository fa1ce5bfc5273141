"""Fix what `check` finds. A fix or a piece of advice that would do harm isn't offered."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from memtui.checks.finding import Finding, advice_for
from memtui.checks.fixes import to_utf8
from memtui.codes import CODES
from memtui.disk.batch import Batch
from memtui.model import Refused
from memtui.store.changes.gate.reading import is_cut_or_dropped
from memtui.store.changes.gate.side_effects import SideEffect
from memtui.store.changes.intent import Intent
from memtui.store.changes.prepare import prepare
from memtui.store.project import Project
from memtui.text.words import plural

MAX_ROUNDS = 12


def offered(project: Project, agents: list[str]) -> list[Finding]:
    """The findings, each with its fix or its advice only if that passes the gate."""
    findings = project.findings(agents)
    harms = _harms(project, [found for found in findings if found.fix])
    harms |= _harms(project, [found for found in findings if found.advised])
    return [_with_harm(found, harms.get(_place(found))) for found in findings]


def fix(project: Project, found: Finding) -> Intent:
    """Make one finding's fix. Raises `Refused` unless the new plan shows that it worked."""
    agents = list(found.agents)
    # It may have been found in older text, where its fix would land on the wrong line.
    before = project.findings(agents)
    same = [now for now in before if now.key == found.key]
    if not same:
        raise Refused("that problem is gone")
    current = min(same, key=lambda now: abs(now.line - found.line))
    if not current.fix:
        raise Refused("this needs editing by hand")
    intent = Intent(project)
    current.fix.make(intent.batch)
    _declare(intent, [current])
    _light_up(intent, [current])
    after = project.replace(intent.batch.view).findings(agents)
    name = project.analysis.label(found.path)
    if _unmended([current], before, after):
        raise Refused(f"{name}: the fix was tried and didn't help; it needs editing by hand")
    gone = _counted(before) - _counted(after)
    for agent in current.agents:
        if not gone[current.code, current.path, agent]:
            intent.batch.note(f"This doesn't help {project.analysis_of(agent).info.title}")
    return intent.finish(f"Fix {name}: {current.fix.title}")


def fix_all(project: Project, agents: list[str]) -> tuple[Intent, list[Finding]]:
    """Make every safe fix. Also returns the findings that are mended."""
    intent = Intent(project.with_files())
    mended = _make_safe_fixes(intent, agents)
    return intent.finish(f"Fix {plural(len(mended), 'problem')}"), mended


def convert(project: Project, path: Path, codec: str = "") -> Intent:
    """Save a file as UTF-8. Without a codec, it is read in the encoding that it seems to have."""
    intent = Intent(project)
    to_utf8(intent.batch, path, codec)
    intent.delete(intent.old_text(path))  # As it was read by a guess.
    intent.retarget(path)
    title = f"Convert {project.analysis.label(path)} to UTF-8"
    return intent.finish(f"{title} from {codec}" if codec else title)


# Making fixes.


def _make_safe_fixes(
    intent: Intent, agents: list[str], only: set[Path] | None = None
) -> list[Finding]:
    """In rounds, since one fix can bring the next fault to light, and moves its file's lines."""
    mended: list[Finding] = []
    failed: set[tuple[str, Path]] = set()
    now = intent.project.replace(intent.batch.view.under({}), intent.project.name)
    findings = now.findings(agents)
    for _ in range(MAX_ROUNDS):
        safe = [found for found in findings if found.fix and found.fix.plain]
        safe = [found for found in safe if (found.code, found.path) not in failed]
        if only is not None:
            safe = [found for found in safe if found.path in only]
        chosen = _one_for_each_file(now, safe)
        if not chosen:
            break
        # With `only`, the caller sends the whole result through the gate.
        harms = _harms(now, chosen) if only is None else {}
        bad = [found for found in chosen if _place(found) in harms]
        trial = Batch(now.view)
        bad = bad or _make_each(chosen, trial)
        after = now.replace(trial.view, now.name)
        if not bad:
            left = after.findings(agents)
            bad = _unmended(chosen, findings, left)
        if bad:
            failed |= {(found.code, found.path) for found in bad}
            continue
        intent.batch.absorb(trial)
        _declare(intent, chosen)
        mended += chosen
        now = after
        findings = left
    return mended


def _one_for_each_file(project: Project, findings: Iterable[Finding]) -> list[Finding]:
    """Fixes that can be made together. An index's dead lines are all mended in one pass."""
    chosen: dict[object, Finding] = {}
    for found in findings:
        link = found.source.key if found.source and found.code == "dead-index-line" else ""
        chosen.setdefault((project.view.real(found.path), link), found)
    return list(chosen.values())


def _make_each(findings: Sequence[Finding], batch: Batch) -> list[Finding]:
    """Make each fix, or follow each piece of advice. Returns those that can't be made."""
    groups: dict[object, list[Finding]] = {}
    for found in findings:
        groups.setdefault((found.fix and found.fix.in_bulk) or id(found), []).append(found)
    refused = []
    for group in groups.values():
        remedy = group[0].fix or group[0].advised
        try:
            if remedy and remedy.in_bulk:
                remedy.in_bulk(batch, [found.source for found in group if found.source])
            elif remedy:
                remedy.make(batch)
        except Refused:
            if len(group) == 1:
                refused += group
            else:  # One bad file mustn't hold up the others.
                refused += _make_each(group[::2], batch) + _make_each(group[1::2], batch)
    return refused


def _unmended(
    tried: Sequence[Finding], before: Sequence[Finding], after: Sequence[Finding]
) -> list[Finding]:
    """Those that stand for all their agents. A fix may help only one of them."""
    gone = _counted(before) - _counted(after)
    return [found for found in tried if not any(gone[key] for key in _counted([found]))]


def _counted(findings: Iterable[Finding]) -> Counter[tuple[str, Path, str]]:
    counts: Counter[tuple[str, Path, str]] = Counter()
    for found in findings:
        for agent in found.agents or ("",):
            counts[found.code, found.path, agent] += 1
    return counts


def _declare(intent: Intent, findings: Iterable[Finding]) -> None:
    """Tell the gate what the fixes of these findings mean to change."""
    for found in findings:
        if not found.fix:  # Advice to delete a copy means no difference to any agent.
            for path in _files_of(found):
                intent.delete_copy(intent.old_text(path))
            continue
        if found.code == "encoding":
            intent.delete(intent.old_text(found.path))
        for agent in found.agents:
            memory = intent.project.analysis_of(agent).memory
            if CODES[found.code].is_in_settings:
                intent.agents_reset.add(agent)
            elif found.code == "dead-index-line" and found.source and memory:
                intent.deleted += memory.index_lines(found.source)
            else:
                for path in _files_of(found):
                    intent.edit_frontmatter(path, agent)
                    intent.retarget(path, agent)


def _files_of(found: Finding) -> Sequence[Path]:
    remedy = found.fix or found.advised
    if remedy and remedy.about is not None:
        return remedy.about
    if found.source and found.source.path != found.path:
        return [found.path, found.source.path]
    return [found.path]


def _light_up(intent: Intent, findings: Sequence[Finding]) -> None:
    """Go on with a file's safe fixes, where the first would by itself stop it from loading."""
    loading = {found.path: found for found in findings if found.source and found.source.text}
    agents = sorted({agent for found in loading.values() for agent in found.agents})
    after = intent.project.replace(intent.batch.view.under({}))
    dark = set()
    for agent in agents:
        for row in after.analysis_of(agent).plan.sources:
            if row.path in loading and row.notes and not row.text and is_cut_or_dropped(row):
                dark.add(row.path)
    if dark:
        _make_safe_fixes(intent, agents, only=dark)


# Trying fixes.


def _place(found: Finding) -> object:
    return found.key, found.line


def _harms(project: Project, findings: Sequence[Finding]) -> dict[object, str]:
    """What harm each one's fix or advice would do, for those that would do any."""
    harms: dict[object, str] = {}
    while findings:
        together = _one_for_each_file(project, findings)
        harms |= _harms_together(project, together)
        tried = set(map(id, together))
        findings = [found for found in findings if id(found) not in tried]
    return harms


def _harms_together(project: Project, findings: Sequence[Finding]) -> dict[object, str]:
    """Most fixes are harmless, so many are tried at once, and apart only to find the culprit."""
    effects = _try(project, findings) if findings else []
    if not effects:
        return {}
    if len(findings) == 1:
        return {_place(findings[0]): effects[0].without_quotes or effects[0].text}
    by_file = {effect.path: effect.without_quotes or effect.text for effect in reversed(effects)}
    harms = {}
    for found in findings:
        for path in map(project.view.real, _files_of(found)):
            if path in by_file:
                harms[_place(found)] = by_file[path]
    if harms:
        others = [found for found in findings if _place(found) not in harms]
        return harms | _harms_together(project, others)
    return _harms_together(project, findings[::2]) | _harms_together(project, findings[1::2])


def _try(project: Project, findings: Sequence[Finding]) -> list[SideEffect]:
    intent = Intent(project)
    _make_each(findings, intent.batch)
    _declare(intent, findings)
    try:
        _light_up(intent, [found for found in findings if found.fix])
        return prepare(intent.finish("")).harms
    except Refused as error:
        return [SideEffect(str(error))]


def _with_harm(found: Finding, harm: str | None) -> Finding:
    """A finding that says why its fix or its usual advice is withheld."""
    if not harm:
        return found
    message = found.message.removesuffix(f" {advice_for(found.reason)}").rstrip(".")
    if found.fix:
        message += f". Mend it by hand, as the usual fix would do harm: {harm}"
    else:
        message += f". Keep this copy, and see if the other can go. Without this one, {harm}"
    return found._replace(message=message, fix=None, advised=None)
