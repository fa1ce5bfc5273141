"""Keep one AGENTS.md that every agent in use reads exactly once."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from memtui.agents.api import ImportSyntax, Starter
from memtui.analysis import Analysis
from memtui.disk.batch import Batch
from memtui.model import Refused
from memtui.store.changes.gate.subfolders import subfolders
from memtui.store.changes.intent import Aim, Intent
from memtui.store.changes.references import without_import
from memtui.store.project import Project
from memtui.text.splice import append_line, normalized

SHARED = "AGENTS.md"
_PROBE = "memtui-probe-line"

# How often the file is sent, for each agent and each folder that it may be started in.
Counts = dict[tuple[str, Path], int]


def share(project: Project) -> Intent:
    project = project.with_files()
    intent = Intent(project)
    shared = project.view.cwd / SHARED
    if not project.view.is_file(shared):
        _make_from_a_main_file(intent, shared)
    folders = [project.view.cwd, *subfolders(project)]
    counts = _count_readings(project, intent.batch, shared, folders)
    ways_taken = {}
    for name in project.together * 2:  # A step for one agent can open a way for an earlier one.
        best = None
        for way in _ways(project.analysis_of(name), shared):
            if set(counts.values()) == {1}:
                break
            trial = Batch(intent.batch.view)
            try:
                way.make(trial)
            except Refused:
                continue
            tried = _count_readings(project, trial, shared, folders)
            if _is_better(tried, counts):
                best = trial
                counts = tried
                ways_taken[name] = way.label
        if best:
            intent.batch.absorb(best)

    intent.delete_copy(intent.batch.text(shared))
    intent.spare_words.append(SHARED)  # A line that imports it may go.
    for name in project.together:
        intent.aims.append(Aim(name, shared, only_gains=True))
        intent.batch.note(_outcome(project, name, counts, ways_taken.get(name, "")))
    return intent.finish(f"Have every agent read {SHARED} once")


def _make_from_a_main_file(intent: Intent, shared: Path) -> None:
    """The chosen agent's comes first, and one at the top of the project before any other."""
    project = intent.project
    view = project.view
    mains = []
    for name in project.together:
        for row in project.analysis_of(name).at_start:
            is_inside = view.real(row.path).is_relative_to(view.cwd)
            if row.kind == "main" and row.scope == "project" and is_inside:
                mains.append(row.path)
    if not mains:
        raise Refused(f"there is no {SHARED} here, and no main file to make one from")
    main = min(mains, key=lambda path: len(path.parts))
    real = view.real(main)
    if real in mains:
        intent.batch.move(real, shared)
    elif view.exists(shared):
        raise Refused(f"{shared} already exists, and is no file that can be read")
    else:
        intent.batch.link(shared, real)  # A link's target has a job of its own, as a README has.


def _count_readings(
    project: Project, batch: Batch, shared: Path, folders: Sequence[Path]
) -> Counts:
    """How often the file itself is sent, which a line in a draft of it shows."""
    trial = Batch(batch.view)
    trial.rewrite(shared, lambda text: append_line(text, f"\n{_PROBE}"))
    after = project.replace(trial.view)
    counts = {}
    for folder in folders:
        for name in project.together:
            sent = [row.text for row in after.started_in(folder).analysis_of(name).at_start]
            counts[name, folder] = sum(text.count(_PROBE) for text in sent)
            # A copy in another file will drift, so it never counts as the one reading.
            if any(_is_copy(text, batch.text(shared)) for text in sent):
                counts[name, folder] += 2
    return counts


def _is_copy(text: str, original: str) -> bool:
    return bool(text.strip()) and normalized(text).split() == normalized(original).split()


def _is_better(tried: Counts, counts: Counts) -> bool:
    """Whether more starts get the file once, and none that had it is any worse off."""
    for start, count in counts.items():
        if (count == 1 and tried[start] != 1) or (count and not tried[start]):
            return False
    return list(tried.values()).count(1) > list(counts.values()).count(1)


def _outcome(project: Project, name: str, counts: Counts, way: str) -> str:
    analysis = project.analysis_of(name)
    title = analysis.info.title
    count = counts[name, project.view.cwd]
    if count != 1:
        said = f"gets {SHARED} more than once" if count else f"doesn't read {SHARED}"
        return f"{title} {said}: {analysis.plan.distrust or 'memtui found no way to change that'}"
    said = f"{title} reads {SHARED} once" + (f": {way}" if way else "")
    for (agent, folder), count in counts.items():
        if agent == name and not count:
            return f"{said}. It doesn't when it is started in {analysis.label(folder)}/"
    return said


def _ways(analysis: Analysis, shared: Path) -> Iterator[Starter]:
    """The ways to have an agent read the file, the least intrusive first."""
    yield from analysis.ways_to_read(shared)
    mains = [analysis.view.cwd / name for name in analysis.info.mains]
    syntax = analysis.imports
    if syntax:
        for own in mains:
            label = f"{own.relative_to(analysis.view.cwd).as_posix()} imports it"
            make = partial(_import_from, own=own, mains=mains, shared=shared, syntax=syntax)
            yield Starter(label, make)
    if os.name != "nt":  # There, most users may not make links.
        for own in mains:
            label = f"{own.relative_to(analysis.view.cwd).as_posix()} is a link to it"
            yield Starter(label, partial(_link, own=own, shared=shared, syntax=syntax))


def _own_text(batch: Batch, path: Path, shared: Path, syntax: ImportSyntax | None) -> str:
    """What a file says beside the shared file's text."""
    text = batch.text(path)
    if syntax:
        text = without_import(batch.view, text, path, shared, syntax)
    if not text.strip() or _is_copy(text, batch.text(shared)):
        return ""
    return text


def _import_from(
    batch: Batch, own: Path, mains: Sequence[Path], shared: Path, syntax: ImportSyntax
) -> None:
    """Import the file from one of the agent's main files, and from no other."""
    view = batch.view
    for path in filter(view.is_file, mains):
        if view.real(path) == view.real(shared):
            raise Refused(f"{path} is a link to it")
        text = _own_text(batch, path, shared, syntax)
        is_link = view.real(path) != view.location(path)
        if text and is_link:
            raise Refused(f"{path} is a link to a file that others may read")
        if text or (path == own and not is_link):
            batch.write(path, text)
        else:
            batch.delete(path)
    line = syntax.line(Path(os.path.relpath(shared, own.parent)).as_posix())
    batch.rewrite(own, lambda text: append_line(text, "\n" + line if text else line))


def _link(batch: Batch, own: Path, shared: Path, syntax: ImportSyntax | None) -> None:
    if batch.view.real(shared) == batch.view.location(own):
        raise Refused(f"{shared} is a link to {own}")
    if batch.view.exists(own) and _own_text(batch, own, shared, syntax):
        raise Refused(f"{own} has text of its own")
    batch.link(own, shared)
