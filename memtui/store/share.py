"""Keep one AGENTS.md that every agent in use reads exactly once."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from memtui.agents.api import Agent, ImportSyntax, Starter
from memtui.disk.batch import Batch
from memtui.formats.splice import append_line
from memtui.model import Change, Refused
from memtui.store.project import Project
from memtui.store.references import update_references, without_import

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


def _own_text(batch: Batch, path: Path, shared: Path) -> str:
    """What a file says beside the shared file's text."""
    text = without_import(batch.text(path), path.parent, shared)
    return "" if text.strip() in ("", batch.text(shared).strip()) else text


def _import_from(
    batch: Batch, own: Path, others: list[Path], shared: Path, syntax: ImportSyntax
) -> None:
    view = batch.view
    for path in filter(view.is_file, (own, *others)):
        if view.real(path) == view.real(shared):
            raise Refused(f"{path} is a link to it")
        text, is_link = _own_text(batch, path, shared), view.real(path) != view.location(path)
        if text and is_link:
            raise Refused(f"{path} is a link to a file that others may read")
        if text or (path == own and not is_link):
            batch.write(path, text)
        else:
            batch.delete(path)
    line = syntax.line("../" * (len(own.parts) - len(shared.parts)) + shared.name)
    batch.rewrite(own, lambda text: append_line(text, "\n" * bool(text) + line))


def _link(batch: Batch, own: Path, shared: Path) -> None:
    if batch.view.real(shared) == batch.view.location(own):
        raise Refused(f"{shared} is a link to {own}")
    if batch.view.exists(own) and _own_text(batch, own, shared):
        raise Refused(f"{own} has text of its own")
    batch.link(own, shared)


def _ways(agent: Agent, shared: Path) -> Iterator[Starter]:
    yield from agent.ways_to_read(shared)
    mains = [agent.cwd / name for name in agent.info.mains]
    if syntax := agent.imports:
        for own in mains:
            others = [path for path in mains if path != own]
            yield Starter(
                f"{own.relative_to(agent.cwd).as_posix()} imports it",
                partial(_import_from, own=own, others=others, shared=shared, syntax=syntax),
            )
    yield from (
        Starter(f"{own.name} is a link to it", partial(_link, own=own, shared=shared))
        for own in mains
    )


def _make_from_a_main_file(project: Project, batch: Batch, shared: Path) -> None:
    """The chosen agent's comes first, and one at the top of the project before any other."""
    view = project.view
    sent = (row for name in project.together for row in project.analysis_of(name).at_start)
    mains = [view.real(row.path) for row in sent if (row.kind, row.scope) == ("main", "project")]
    if not (inside := [path for path in mains if path.is_relative_to(view.cwd)]):
        raise Refused(f"there is no {SHARED} here, and no main file to make one from")
    main = min(inside, key=lambda path: len(path.parts))
    batch.move(main, shared)
    update_references(project, batch, {main: shared})


def share(project: Project) -> Change:
    """Each step is kept only if the plans show that it brings every agent nearer to one reading."""
    batch, shared = Batch(project.view), project.view.cwd / SHARED
    if not project.view.is_file(shared):
        _make_from_a_main_file(project, batch, shared)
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
            how = analysis.plan.distrust or "memtui found no way to change that"
        batch.note(f"{analysis.info.title} {said}" + (f": {how}" if how else ""))
    return batch.change(f"Have every agent read {SHARED} once")
