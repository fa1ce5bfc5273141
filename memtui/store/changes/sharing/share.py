"""Keep one AGENTS.md that every agent in use reads exactly once."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memtui.agents.api import ImportSyntax, Starter
from memtui.analysis import Analysis
from memtui.disk.batch import Batch
from memtui.model import Refused
from memtui.store.changes.gate.replaying.subfolders import choose_subfolders
from memtui.store.changes.intent import Aim, Intent
from memtui.store.changes.placing import SHARED
from memtui.store.changes.references import without_import
from memtui.store.project import Project
from memtui.text.splice import append_line, normalize_line_ends

SHARE_TITLE = f"Have every agent read {SHARED} once"

_PROBE = "memtui-probe-line"
_ROUNDS = 2  # A step for one agent can open a way for an earlier one.
# A copy in another file will drift, so it counts for too much ever to be the one reading.
_READINGS_FOR_A_COPY = 2


class _Start(NamedTuple):
    """One agent, started in one folder."""

    agent: str
    folder: Path


_Counts = dict[_Start, int]  # How often the shared file is sent at each start.


class _Improvement(NamedTuple):
    """A way to have an agent read the shared file, which has been tried and helps."""

    label: str
    batch: Batch  # The edits that it takes.
    counts: _Counts  # After those edits.


def share(project: Project) -> Intent:
    """Have each agent in use read AGENTS.md just once. If it is missing, a main file becomes it."""
    project = project.with_files()
    intent = Intent(project)
    shared = project.view.cwd / SHARED
    if not project.view.is_file(shared):
        _create_from_main_file(intent, shared)

    folders = [project.view.cwd, *choose_subfolders(project)]
    counts = _count_readings(project, intent.batch, shared, folders)
    ways_taken = {}  # The label of each, by agent.
    for _ in range(_ROUNDS):
        for agent in project.chosen_and_in_use:
            improvement = _find_best_way(intent, agent, shared, folders, counts)
            if improvement:
                intent.batch.absorb(improvement.batch)
                counts = improvement.counts
                ways_taken[agent] = improvement.label

    intent.allow_copy_deletion(intent.batch.text(shared))
    intent.droppable_words.append(SHARED)  # A line that imports it may go.
    for agent in project.chosen_and_in_use:
        intent.aims.append(Aim(agent, shared, only_gains=True))
        intent.batch.note(_describe_outcome(project, agent, counts, ways_taken.get(agent, "")))
    return intent.finish(SHARE_TITLE)


def _create_from_main_file(intent: Intent, shared: Path) -> None:
    """Make the shared file by moving one of the project's main files there, or by a link to one.

    The file that is nearest the project's top is taken, and of equals the chosen agent's.
    """
    view = intent.project.view
    mains = _find_project_main_files(intent.project)
    if not mains:
        raise Refused(f"there is no {SHARED} here, and no main file to make one from")
    topmost = min(mains, key=lambda path: len(path.parts))
    real_path = view.real(topmost)
    if real_path in mains:
        intent.batch.move(real_path, shared)
        # The gate would make these follow too, but the readings are counted before that.
        for link in dict.fromkeys(mains):
            if view.is_link(link) and view.real(link) == real_path:
                intent.batch.link(link, shared)
    elif view.exists(shared):
        raise Refused(f"{shared} already exists, and is no file that can be read")
    else:  # The main file is a link, whose target has a job of its own, as a README has.
        intent.batch.link(shared, real_path)


def _find_project_main_files(project: Project) -> list[Path]:
    """Return the main files within the project that agents in use load, the chosen one's first."""
    view = project.view
    paths = []
    for agent in project.chosen_and_in_use:
        for row in project.analysis_of(agent).at_start:
            is_in_project = view.real(row.path).is_relative_to(view.cwd)
            if row.kind == "main" and row.scope == "project" and is_in_project:
                paths.append(row.path)
    return paths


# Trying the ways, and counting what comes of them.


def _find_best_way(
    intent: Intent, agent: str, shared: Path, folders: Sequence[Path], counts: _Counts
) -> _Improvement | None:
    """Try each way to have an agent read the shared file, and return the one that helps most.

    `counts` are the readings so far. If no way improves on them, return None.
    """
    project = intent.project
    best = None
    best_counts = counts
    for way in _ways_to_read(project.analysis_of(agent), shared):
        if all(count == 1 for count in best_counts.values()):
            break
        trial = Batch(intent.batch.view)
        try:
            way.make(trial)
        except Refused:
            continue
        trial_counts = _count_readings(project, trial, shared, folders)
        if _is_better(trial_counts, best_counts):
            best = _Improvement(way.label, trial, trial_counts)
            best_counts = trial_counts
    return best


def _count_readings(
    project: Project, batch: Batch, shared: Path, folders: Sequence[Path]
) -> _Counts:
    """Count how often each agent, started in each folder, gets the shared file after the batch.

    A probe line is added to a draft of the file, and looked for in all that is sent. A copy of
    the file's text adds to the count too, so much that the count can't be 1.
    """
    trial = Batch(batch.view)
    trial.rewrite(shared, lambda text: append_line(text, f"\n{_PROBE}"))
    probed_project = project.replace(trial.view).without_skills()
    shared_text = batch.text(shared)
    counts = {}
    for folder in folders:
        for agent in project.chosen_and_in_use:
            analysis = probed_project.started_in(folder).analysis_of(agent)
            sent_texts = [row.text for row in analysis.at_start]
            count = sum(text.count(_PROBE) for text in sent_texts)
            if any(_is_copy(text, shared_text) for text in sent_texts):
                count += _READINGS_FOR_A_COPY
            counts[_Start(agent, folder)] = count
    return counts


def _is_copy(text: str, original: str) -> bool:
    """Whether a text that isn't blank has the same words as the original, whatever its spacing."""
    if not text.strip():
        return False
    return normalize_line_ends(text).split() == normalize_line_ends(original).split()


def _is_better(new_counts: _Counts, old_counts: _Counts) -> bool:
    """Whether more starts get the file exactly once, and none that had it is any worse off."""
    for start, old_count in old_counts.items():
        new_count = new_counts[start]
        if old_count == 1 and new_count != 1:
            return False
        if old_count > 0 and new_count == 0:
            return False
    return _count_single_readings(new_counts) > _count_single_readings(old_counts)


def _count_single_readings(counts: _Counts) -> int:
    """Count the starts at which the shared file is sent exactly once."""
    return list(counts.values()).count(1)


def _describe_outcome(project: Project, agent: str, counts: _Counts, way_taken: str) -> str:
    """Say whether an agent now reads the shared file once, and by what way or else why not."""
    analysis = project.analysis_of(agent)
    title = analysis.info.title
    count_at_top = counts[_Start(agent, project.view.cwd)]
    obstacle = analysis.plan.distrust or "memtui found no way to change that"
    if count_at_top == 0:
        return f"{title} doesn't read {SHARED}: {obstacle}"
    if count_at_top > 1:
        return f"{title} gets {SHARED} more than once: {obstacle}"

    outcome = f"{title} reads {SHARED} once"
    if way_taken:
        outcome += f": {way_taken}"
    for start, count in counts.items():
        if start.agent == agent and count == 0:
            return f"{outcome}. It doesn't when it is started in {analysis.label(start.folder)}/"
    return outcome


# The ways to have an agent read the file.


def _ways_to_read(analysis: Analysis, shared: Path) -> Iterator[Starter]:
    """Yield the ways to have an agent read the shared file, the least intrusive first.

    The agent's own ways come first, then an import in a main file, then the removal of a spare
    link, and last a main file as a link.
    """
    yield from analysis.ways_to_read(shared)
    cwd = analysis.view.cwd
    mains = [cwd / name for name in analysis.info.mains]
    syntax = analysis.imports
    if syntax:
        for main in mains:
            name = main.relative_to(cwd).as_posix()
            make = partial(_import_shared, importer=main, mains=mains, shared=shared, syntax=syntax)
            yield Starter(f"{name} imports it", make)
    for row in analysis.at_start:
        if row.kind == "main" and row.path.parent == cwd and analysis.view.is_link(row.path):
            make = partial(_remove_link, link=row.path, shared=shared)
            yield Starter(f"{row.path.name}, a second way to it, is removed", make)
    if os.name != "nt":  # On Windows, most users may not make links.
        for main in mains:
            name = main.relative_to(cwd).as_posix()
            make = partial(_link_to_shared, main=main, shared=shared, syntax=syntax)
            yield Starter(f"{name} is a link to it", make)


def _import_shared(
    batch: Batch, importer: Path, mains: Sequence[Path], shared: Path, syntax: ImportSyntax
) -> None:
    """Have `importer`, and none of the agent's other main files, import the shared file.

    Each main file loses its old import or copy of the shared text. One that has nothing left is
    deleted, unless it is `importer`.
    """
    view = batch.view
    for main in mains:
        if not view.is_file(main):
            continue
        if view.real(main) == view.real(shared):
            raise Refused(f"{main} is a link to it")
        own_text = _text_beyond_shared(batch, main, shared, syntax)
        is_link = view.is_link(main)
        if own_text and is_link:
            raise Refused(f"{main} is a link to a file that others may read")
        is_needed = bool(own_text) or main == importer
        if is_needed and not is_link:
            batch.write(main, own_text)
        else:
            batch.delete(main)

    relative_path = Path(os.path.relpath(shared, importer.parent))
    import_line = syntax.line(relative_path.as_posix())
    text = batch.text(importer)
    if text:
        import_line = "\n" + import_line
    batch.write(importer, append_line(text, import_line))


def _remove_link(batch: Batch, link: Path, shared: Path) -> None:
    """Remove a symbolic link, if it leads to the shared file."""
    if link == shared or batch.view.real(link) != batch.view.real(shared):
        raise Refused(f"{link} is no link to {shared}")
    batch.delete(link)


def _link_to_shared(batch: Batch, main: Path, shared: Path, syntax: ImportSyntax | None) -> None:
    """Make a main file a symbolic link to the shared file, unless that would lose any text."""
    if batch.view.real(shared) == batch.view.location(main):
        raise Refused(f"{shared} is a link to {main}")
    if batch.view.exists(main) and _text_beyond_shared(batch, main, shared, syntax):
        raise Refused(f"{main} has text of its own")
    batch.link(main, shared)


def _text_beyond_shared(batch: Batch, path: Path, shared: Path, syntax: ImportSyntax | None) -> str:
    """Return a file's text less its import of the shared file, or "" if the rest is just a copy."""
    text = batch.text(path)
    if syntax:
        text = without_import(batch.view, text, path, shared, syntax)
    if not text.strip() or _is_copy(text, batch.text(shared)):
        return ""
    return text
