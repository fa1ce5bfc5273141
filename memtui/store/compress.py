"""Shrink what loads: take out repeats and expired entries, or have a model command rewrite."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.agents.forms.text import ended, with_body
from memtui.checks.repeats import Passage, Repeat, passages, repeats
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import body_start
from memtui.formats.splice import normalized
from memtui.formats.text import plural
from memtui.formats.tokens import estimate
from memtui.model import Change, Refused, Source
from memtui.store import programs
from memtui.store.changes import remove_rows, require_writable
from memtui.store.project import Project

INSTRUCTION = (
    "Shorten the memory file below. Keep every fact, command, path, number and URL, and keep its "
    "language and Markdown form. Reply with the new text and nothing else.\n\n"
)
_FACT = r"`[^`\n]+`|https?://[^\s)>]*[\w/]|[\w.~-]*(?:/[\w.*-]*[\w*])+|\w[\w-]*\.[a-z]{1,5}\b|\d+(?:[.,]\d+)*"
_HAD_ROOM = ("evicted", "before-tail")


class Tidy(NamedTuple):
    surplus: list[Passage]
    choices: list[Repeat]  # Near copies, and copies that different people read.
    only: set[Path]


def _within(project: Project, only: set[Path], path: Path) -> bool:
    return not only or project.view.real(path) in only


def survey(project: Project, files: Sequence[Source] = ()) -> Tidy:
    only = {project.view.real(source.path) for source in files}
    rows = [s for s in project.analysis.everything if s.kind not in ("record", "index-line")]
    live = [s for s in rows if (s.text or s.reason.code in _HAD_ROOM) and s.scope != "archive"]
    live = [s for s in live if s.kind != "import" or s.path.suffix in (".md", ".mdc")]
    # Of two copies the later goes, so those that are worth more stand first.
    live.sort(key=lambda source: (source.type != "pinned", not source.sent))
    surplus = list(passages(project.view, (s for s in rows if s.reason.code == "expired")))
    choices: list[Repeat] = []
    settled = set()
    others = (project.analysis_of(name) for name in project.in_use if name != project.name)
    shared = {project.view.real(s.path) for other in others for s in other.sources if s.text}
    once = {(project.view.real(s.path), s.key): s for s in live}.values()
    for repeat in repeats(passages(project.view, once)):
        first, again = repeat.first, repeat.again
        alone = first.source is again.source or first.source.sent or (again.whole and first.whole)
        if id(again) in settled or not (alone and again.separable):
            continue
        if _within(project, only, again.source.path):
            settled.add(id(again))
            if repeat.exact and _is_safe(project, repeat, shared):
                surplus.append(again)
            else:
                choices.append(repeat)
    return Tidy([p for p in surplus if _within(project, only, p.source.path)], choices, only)


def _is_safe(project: Project, repeat: Repeat, shared: set[Path]) -> bool:
    """Whether all who read the later copy have the first too, and its heading keeps some text."""
    first, again = repeat.first.source, repeat.again.source
    if repeat.again.alone or repeat.first.context.title != repeat.again.context.title:
        return False
    cwd = project.view.cwd
    same_readers = (first.scope, cwd in first.path.parents) == (
        again.scope,
        cwd in again.path.parents,
    )
    own = again.kind != "import" and project.view.real(again.path) not in shared
    return first.path == again.path or (same_readers and own)


def tidy(project: Project, found: Tidy, chosen: Iterable[Passage] = ()) -> Change:
    batch, dropped = Batch(project.view), [*found.surplus, *chosen]
    rows = [p.source if p.whole else p.source.line_as_entry(p.line, p.text) for p in dropped]
    remove_rows(project, batch, rows)
    for folder in project.replace(batch.view).analysis.indexes:
        if _within(project, found.only, folder.index.path):
            folder.rebuild(batch)
    return _with_saving(batch, "Compress")


def rewrite(project: Project, files: Sequence[Source], command: str, seconds: float) -> Change:
    """Frontmatter isn't shown to the command, and stays as it is."""
    words, batch = programs.words(command, project.environment.env), Batch(project.view)
    analysis = project.analysis
    loaded = (s for s in analysis.sources if s.text and s.path.suffix in (".md", ".mdc"))
    for source in {project.view.real(s.path): s for s in files or loaded}.values():
        path = source.path
        require_writable(source)
        if source.kind == "record" and path.suffix not in (".md", ".mdc"):
            raise Refused(f"{path} holds settings, which are never given to a command")
        text, name = batch.text(path), analysis.label(path)
        start = body_start(text, analysis.header(text))
        old = normalized(text[start:])
        try:
            new = normalized(programs.pipe_through(words, INSTRUCTION + old, seconds)).strip()
        except Refused as error:
            raise Refused(f"{path}: {error}") from None
        if not new or len(new) >= len(old.strip()):
            batch.note(f"{name} stays: the rewrite was {'not shorter' if new else 'empty'}")
            continue
        batch.write(path, with_body(text, start, ended(new) if old.endswith("\n") else new))
        kept = set(re.findall(_FACT, new.replace("`", "")))
        facts = dict.fromkeys(re.findall(_FACT, re.sub(r"(?m)^\s*\d+[.)] ", "", old)))
        lost = [f for f in facts if f not in kept and (f[0] != "`" or f.strip("`") not in new)]
        if lost:
            batch.note(f"Vanished from {name}: {', '.join(lost)}")
    return _with_saving(batch, f"Compress with {Path(words[0]).name}")


def _with_saving(batch: Batch, title: str) -> Change:
    edits = batch.change(title).edits
    before, after = (
        sum(estimate((blob.data or b"").decode("utf-8", "replace")) for blob in blobs)
        for blobs in ([edit.before for edit in edits], [edit.after for edit in edits])
    )
    if before > after:
        batch.note(f"Saves ~{before - after:,} tokens in {plural(len(edits), 'file')}")
    return batch.change(title)
