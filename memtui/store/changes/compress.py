"""Shrink what loads: take out repeats and expired entries, or have a model command rewrite."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.agents.kit.text_form import ended, with_body
from memtui.checks.repeats import Passage, Repeat, passages, repeats
from memtui.codes import CODES
from memtui.formats.frontmatter.header import body_start
from memtui.model import Blob, Refused, Source
from memtui.store import programs
from memtui.store.changes.deleting import remove_rows
from memtui.store.changes.intent import Intent
from memtui.store.changes.memories import rebuild
from memtui.store.forms import require_writable
from memtui.store.project import Project
from memtui.text.splice import normalized
from memtui.text.tokens import estimate
from memtui.text.words import plural

INSTRUCTION = (
    "Shorten the memory file below. Keep every fact, command, path, number and URL, and keep its "
    "language and Markdown form. Reply with the new text and nothing else.\n\n"
)
_FACT = r"`[^`\n]+`|https?://[^\s)>]*[\w/]|[\w.~-]*(?:/[\w.*-]*[\w*])+|\w[\w-]*\.[a-z]{1,5}\b|\d+(?:[.,]\d+)*"


class Tidy:
    """What can go without asking, and the near copies between which the user may choose."""

    def __init__(self, only: set[Path]) -> None:
        self.surplus: list[Passage] = []
        self.choices: list[Repeat] = []  # Near copies, and copies that different people read.
        self.only = only
        self.dropped: list[Passage] = []
        self._kept_for: dict[int, Passage] = {}  # By the id of a passage that goes.

    def questions(self) -> Iterator[tuple[Passage, Passage]]:
        """Each pair in turn. In the place of one that an answer dropped stands the one kept."""
        asked = set()
        for choice in self.choices:
            first = self._survivor(choice.first)
            again = self._survivor(choice.again)
            pair = frozenset((id(first), id(again)))
            if first is not again and pair not in asked:
                asked.add(pair)
                yield first, again

    def keep(self, kept: Passage, instead_of: Passage) -> None:
        self.dropped.append(instead_of)
        self._kept_for[id(instead_of)] = kept

    def keep_first(self, repeat: Repeat) -> None:
        """Let an exact copy go without asking."""
        self.surplus.append(repeat.again)
        self._kept_for[id(repeat.again)] = repeat.first

    def _survivor(self, passage: Passage) -> Passage:
        while id(passage) in self._kept_for:
            passage = self._kept_for[id(passage)]
        return passage


def words_of(project: Project, passage: Passage) -> str:
    """What a passage says, on one line. For a memory, that is its description and its text."""
    if passage.source.kind != "memory":
        return passage.text
    description = passage.source.description
    body = " ".join(project.analysis.body(passage.source.raw).split())
    return body if description in body else f"{description}: {body}"


def _within(project: Project, only: set[Path], path: Path) -> bool:
    return not only or project.view.real(path) in only


def survey(project: Project, files: Sequence[Source] = ()) -> Tidy:
    only = {project.view.real(source.path) for source in files}
    rows = [row for row in project.analysis.everything if row.kind not in ("record", "index-line")]
    found = Tidy(only)
    for passage in passages(project.view, (row for row in rows if row.reason.code == "expired")):
        if _within(project, only, passage.source.path):
            found.surplus.append(passage)

    shared = _read_by_others(project)
    settled = set()
    for repeat in repeats(passages(project.view, _to_compare(project, rows))):
        again = repeat.again
        if id(again) in settled or not _can_go(repeat):
            continue
        if not _within(project, only, again.source.path):
            continue
        settled.add(id(again))
        if repeat.exact and _is_safe(project, repeat, shared):
            found.keep_first(repeat)
        else:
            found.choices.append(repeat)
    return found


def _to_compare(project: Project, rows: Sequence[Source]) -> list[Source]:
    """The rows in which repeats are looked for, each once."""
    live = []
    for row in rows:
        code = CODES[row.reason.code]
        is_live = (row.text or code.is_pushed_out) and not code.is_history
        if is_live and (row.kind != "import" or row.path.suffix in (".md", ".mdc")):
            live.append(row)
    # Of two copies the later goes, so those that are worth more stand first.
    live.sort(key=lambda row: (row.type != "pinned", not row.sent))
    return list({(project.view.real(row.path), row.key): row for row in live}.values())


def _read_by_others(project: Project) -> set[Path]:
    """The real paths of the files that another agent in use is sent."""
    found = set()
    for name in project.in_use:
        if name == project.name:
            continue
        for source in project.analysis_of(name).sources:
            if source.text:
                found.add(project.view.real(source.path))
    return found


def _can_go(repeat: Repeat) -> bool:
    """Whether the later copy can be taken out, and the first then stands in for it."""
    first = repeat.first
    again = repeat.again
    is_covered = first.source is again.source or first.source.sent or (again.whole and first.whole)
    return bool(is_covered and again.separable)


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


def tidy(project: Project, found: Tidy) -> Intent:
    intent = Intent(project)
    rows = []
    for passage in found.surplus:
        rows.append(_as_row(passage))
        if not passage.whole:
            intent.delete_copy(passage.text)  # Every agent is to get the line all the same.
    rows += map(_as_row, found.dropped)
    intent.delete_rows(rows)
    remove_rows(intent, rows)
    indexes = project.replace(intent.batch.view.under({})).analysis.indexes
    rebuild(intent, [each for each in indexes if _within(project, found.only, each.index.path)])
    return _with_saving(intent, "Compress")


def _as_row(passage: Passage) -> Source:
    if passage.whole:
        return passage.source
    return passage.source.line_as_entry(passage.line, passage.text)


def rewrite(project: Project, files: Sequence[Source], command: str, seconds: float) -> Intent:
    """Have a command shorten each file. Frontmatter isn't shown to it, and stays as it is."""
    words = programs.words(command, project.environment.env)
    intent = Intent(project)
    batch = intent.batch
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
        intent.delete(old)
        kept = set(re.findall(_FACT, new.replace("`", "")))
        facts = dict.fromkeys(re.findall(_FACT, re.sub(r"(?m)^\s*\d+[.)] ", "", old)))
        lost = [f for f in facts if f not in kept and (f[0] != "`" or f.strip("`") not in new)]
        if lost:
            batch.note(f"Vanished from {name}: {', '.join(lost)}")
    return _with_saving(intent, f"Compress with {Path(words[0]).name}")


def _with_saving(intent: Intent, title: str) -> Intent:
    edits = intent.batch.change(title).edits
    saved = sum(_tokens(edit.before) - _tokens(edit.after) for edit in edits)
    if saved > 0:
        intent.batch.note(f"Saves ~{saved:,} tokens in {plural(len(edits), 'file')}")
    return intent.finish(title)


def _tokens(blob: Blob) -> int:
    return estimate((blob.data or b"").decode("utf-8", "replace"))
