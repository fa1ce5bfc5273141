"""Text that reaches the model twice: repeated lines, copied folders and linked files."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memtui.agents.api import remove_entries
from memtui.analysis import Analysis
from memtui.checks.finding import Finding, Fix, make_finding
from memtui.checks.repeats import (
    Passage,
    Repeat,
    find_copied_files,
    find_repeats,
    in_sending_order,
    is_instruction,
    list_own_words,
    load_together,
    split_into_passages,
)
from memtui.disk.view import DiskView
from memtui.labels import is_under
from memtui.model import Reason, Source
from memtui.text.words import plural


class _CopiedFolder(NamedTuple):
    """Two folders with the same files. The one whose path sorts first is taken as the original."""

    original: Path
    copy: Path


def check_repeated_text(analysis: Analysis, read_by_others: set[Path]) -> Iterator[Finding]:
    """Report repeated lines: one finding for each file that has some, or for a copied folder."""
    groups: dict[object, list[Repeat]] = {}
    for source_id, by_line in _find_repeats_by_source(analysis, read_by_others).items():
        group_key = _likeliest_copied_folder(by_line.values()) or source_id
        groups.setdefault(group_key, []).extend(by_line.values())
    for group_key, group in groups.items():
        files = {repeat.again.source.path for repeat in group}
        if len(files) > 1 and isinstance(group_key, _CopiedFolder):
            yield _report_copied_folder(analysis, group, group_key, len(files))
        else:
            yield _report_repeated_lines(analysis, group, read_by_others)


def _find_repeats_by_source(
    analysis: Analysis, read_by_others: set[Path]
) -> dict[object, dict[int, Repeat]]:
    """Find the repeats that waste tokens, by the id of the copy's source and then by its line."""
    view = analysis.view
    all_passages = split_into_passages(view, in_sending_order(analysis))
    passages = [passage for passage in all_passages if _says_something(passage)]
    by_source: dict[object, dict[int, Repeat]] = {}
    for repeat in find_repeats(passages, find_copied_files(passages)):
        first_file = view.real(repeat.first.source.path)
        again_file = view.real(repeat.again.source.path)
        if first_file == again_file and repeat.first.line == repeat.again.line:
            continue  # One file that is sent twice has a finding of its own.
        if not repeat.exact and not _differs_only_in_filler(repeat):
            continue
        if not load_together(analysis, repeat.first.source, repeat.again.source):
            continue
        if again_file in read_by_others and first_file not in read_by_others:
            # The finding stands at the copy that can go.
            repeat = Repeat(first=repeat.again, again=repeat.first, exact=repeat.exact)
        by_line = by_source.setdefault(repeat.again.source.id, {})
        by_line.setdefault(repeat.again.line, repeat)
    return by_source


def _says_something(passage: Passage) -> bool:
    return passage.is_whole_memory or is_instruction(passage.text)


def _differs_only_in_filler(repeat: Repeat) -> bool:
    """Whether two passages have the same words, apart from those such as "the" and "please".

    One other word, such as PASS for FAIL, can make lines that look alike say different things.
    """
    return not any(list_own_words(repeat))


def _likeliest_copied_folder(file_repeats: Iterable[Repeat]) -> _CopiedFolder | None:
    """Return the copied folder that explains the most of a file's repeats, if one explains any."""
    counts: Counter[_CopiedFolder] = Counter()
    for repeat in file_repeats:
        folders = _find_copied_folder(repeat.first.source.path, repeat.again.source.path)
        if folders:
            counts[folders] += 1
    if not counts:
        return None
    return max(counts, key=lambda folders: counts[folders])


@lru_cache(maxsize=1024)
def _find_copied_folder(one_file: Path, other_file: Path) -> _CopiedFolder | None:
    """If two files of one name lie in different folders, return the folders that may be copies.

    For `a/x/api.md` and `b/x/api.mdc`, those are `a` and `b`. The files' endings don't count.
    """
    one = one_file.parent
    other = other_file.parent
    have_one_stem = one_file.name.partition(".")[0] == other_file.name.partition(".")[0]
    if one == other or not have_one_stem:
        return None
    while one.name == other.name and one not in other.parents and other not in one.parents:
        one = one.parent
        other = other.parent
    original, copy = sorted((one, other), key=str)
    return _CopiedFolder(original, copy)


def _clearest(group: list[Repeat]) -> Repeat:
    """Pick the repeat to report for a group: an exact one, and then one between two sources."""

    def clarity(repeat: Repeat) -> tuple[bool, bool]:
        return repeat.exact, repeat.first.source is not repeat.again.source

    return max(group, key=clarity)


def _report_repeated_lines(
    analysis: Analysis, group: list[Repeat], read_by_others: set[Path]
) -> Finding:
    """Make one finding for the repeated lines of a file."""
    repeat = _clearest(group)
    verb = "repeats" if repeat.exact else "nearly repeats"
    where = f"{analysis.label(repeat.first.source.path)}:{repeat.first.line}"
    text = f"this {verb} {where}, which loads with it"
    if len(group) > 1:
        text += f"; the same goes for {plural(len(group) - 1, 'more line')}"
    copies = [member.again for member in group if _can_delete_a_line(member)]
    first_is_shared = analysis.view.real(repeat.first.source.path) in read_by_others
    again_is_shared = analysis.view.real(repeat.again.source.path) in read_by_others
    advice = ""
    if repeat.exact and first_is_shared and not again_is_shared:
        advice = "Delete this copy, since another agent needs that one"
    return _report(repeat, text, str(repeat.again.source.id), copies, advice)


def _report_copied_folder(
    analysis: Analysis, group: list[Repeat], folders: _CopiedFolder, file_count: int
) -> Finding:
    """Make one finding for a folder whose files repeat those of another."""
    original = analysis.label(folders.original)
    copied = analysis.label(folders.copy)
    text = f"{file_count} files in {copied}/ repeat those in {original}/, and all load"
    copies = []
    for repeat in group:
        copy = _only_passage_in(folders.copy, repeat)
        if copy and _can_delete_a_line(repeat):
            copies.append(copy)
    return _report(_clearest(group), text, str(folders), copies)


def _can_delete_a_line(repeat: Repeat) -> bool:
    """Whether a repeat is an exact copy of one line, which the advice may delete."""
    return repeat.exact and not repeat.again.is_whole_memory


def _only_passage_in(folder: Path, repeat: Repeat) -> Passage | None:
    """Return the one of a repeat's two passages that lies in a folder, if only one does."""
    inside = []
    for passage in (repeat.first, repeat.again):
        if is_under(passage.source.path, folder):
            inside.append(passage)
    return inside[0] if len(inside) == 1 else None


def _report(
    repeat: Repeat, text: str, repeat_key: str, copies: list[Passage], advice: str = ""
) -> Finding:
    """Make the finding for a repeat. `copies` are the lines that its advice would delete."""
    source = repeat.again.source
    code = "repeated" if repeat.exact else "nearly-repeated"
    is_within_one_source = repeat.first.source is source
    reason = Reason(
        code, text, source.path, repeat.again.line, minor=is_within_one_source, advice=advice
    )
    finding = make_finding(reason, source)._replace(repeat_key=repeat_key)
    if finding.severity == "info" or not copies:
        return finding

    entries = [copy.source.line_as_entry(copy.line, copy.text) for copy in copies]
    files = tuple({entry.path for entry in entries})
    deletion = Fix("Delete this copy", lambda batch: remove_entries(batch, entries), about=files)
    return finding._replace(advised=deletion)


def check_linked_files(analysis: Analysis) -> Iterator[Finding]:
    """Report each file that the agent sends under its own name, and again under a link's."""
    view = analysis.view
    first_by_real_path: dict[Path, Source] = {}
    for source in in_sending_order(analysis):
        if not source.text or source.kind not in ("main", "rule"):
            continue
        first = first_by_real_path.setdefault(view.real(source.path), source)
        is_known_as_sent = first.sending_key == source.sending_key and not source.is_sent
        is_sent_once = first.path == source.path or is_known_as_sent
        if is_sent_once or not load_together(analysis, first, source):
            continue
        if _is_link(view, source):
            yield _report_link(analysis, link=source, other=first)
        elif _is_link(view, first):
            yield _report_link(analysis, link=first, other=source)


def _is_link(view: DiskView, source: Source) -> bool:
    return bool(view.blob(view.location(source.path)).link)


def _report_link(analysis: Analysis, link: Source, other: Source) -> Finding:
    text = f"it is a link to the same file as {analysis.label(other.path)}, and both are sent"
    # `about` is empty because the fix means no agent to lose the file's text.
    fix = Fix("Remove the link", lambda batch: batch.delete(link.path), about=())
    return make_finding(Reason("sent-twice", text, link.path), link, fix)
