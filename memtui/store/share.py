"""Keep one AGENTS.md that every agent in use reads exactly once."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from memtui.agents.api import Agent, ImportSyntax, Starter
from memtui.disk.batch import Batch
from memtui.formats.splice import append_line
from memtui.model import Change, Refused
from memtui.store.project import Project

SHARED = "AGENTS.md"
_PROBE = "memtui-probe-line"


def _readings(project: Project, batch: Batch, shared: Path) -> dict[str, int]:
    """How often each agent is sent the file itself, which a line in a draft of it shows."""
    trial = Batch(batch.view)
    trial.rewrite(shared, lambda text: append_line(text, f"\n{_PROBE}"))
    after, text = project.replace(trial.view), batch.text(shared).strip()
    sent = {name: [s.text for s in after.analysis_of(name).at_start] for name in project.together}
    # A copy in another file will drift, so it never counts as the one reading.
    return {
        name: sum(t.count(_PROBE) + 2 * (t.strip() == text != "") for t in texts)
        for name, texts in sent.items()
    }


def _import_from(
    batch: Batch, own: Path, others: list[Path], shared: Path, syntax: ImportSyntax
) -> None:
    line = syntax.line("../" * (len(own.parts) - len(shared.parts)) + shared.name)
    for path in (path for path in (own, *others) if batch.view.is_file(path)):
        if batch.view.real(path) == batch.view.real(shared):
            raise Refused(f"{path} is a link to it")
        text = re.sub(
            rf"(?m)^@(\./|\.\./)?{re.escape(shared.name)}[ \t]*(\r?\n|\Z)", "", batch.text(path)
        )
        is_copy = text.strip() == batch.text(shared).strip()
        batch.write(path, "" if is_copy else text)
        if path != own and not batch.text(path).strip():
            batch.delete(path)
    batch.rewrite(own, lambda text: append_line(text, "\n" * bool(text) + line))


def _link(batch: Batch, own: Path, shared: Path) -> None:
    if batch.view.exists(own) and batch.text(own).strip() not in (
        batch.text(shared).strip(),
        f"@{SHARED}",
    ):
        raise Refused(f"{own} has text of its own")
    batch.link(own, shared)


def _ways(agent: Agent, shared: Path) -> Iterator[Starter]:
    yield from agent.ways_to_read(shared)
    mains = [agent.cwd / name for name in agent.info.mains]
    for own in mains if agent.imports else ():
        if agent.imports:
            others = [path for path in mains if path != own]
            yield Starter(
                f"{own.relative_to(agent.cwd).as_posix()} imports it",
                partial(_import_from, own=own, others=others, shared=shared, syntax=agent.imports),
            )
    yield from (
        Starter(f"{own.name} is a link to it", partial(_link, own=own, shared=shared))
        for own in mains
    )


def share(project: Project) -> Change:
    """Each step is kept only if the plans show that it brings every agent nearer to one reading."""
    batch, shared = Batch(project.view), project.view.cwd / SHARED
    if not project.view.is_file(shared):
        mains = [
            s.path
            for s in project.analysis.at_start
            if s.kind == "main" and s.path.parent == shared.parent
        ]
        if not mains:
            raise Refused(f"there is no {SHARED} here, and no main file to make one from")
        batch.move(mains[0], shared)
    counts, steps = _readings(project, batch, shared), dict[str, str]()
    for name in project.together * 2:
        for way in _ways(project.analysis_of(name).agent, shared):
            trial = Batch(batch.view)
            with suppress(Refused):
                way.make(trial)
                now = _readings(project, trial, shared)
                harms = any(counts[each] == 1 != now[each] for each in now)
                if not harms and sum(n != 1 for n in now.values()) < sum(
                    n != 1 for n in counts.values()
                ):
                    batch.absorb(trial)
                    counts, steps[name] = now, way.label
    for name, count in counts.items():
        analysis = project.analysis_of(name)
        said, how = f"reads {SHARED} once", steps.get(name)
        if count != 1:
            said = f"gets {SHARED} more than once" if count else f"doesn't read {SHARED}"
            how = analysis.plan.facts.get("Untrusted", "memtui found no way to change that")
        batch.note(f"{analysis.info.title} {said}" + (f": {how}" if how else ""))
    return batch.change(f"Have every agent read {SHARED} once")
