"""Text that names a path which git once tracked, and which is gone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, Fix, make_finding
from memtui.checks.fixes.lines import edit_line
from memtui.checks.outdated.gone import Gone, GonePaths, gone_paths_of
from memtui.checks.outdated.texts import Text, folders_of, list_texts
from memtui.disk.batch import Batch
from memtui.model import Reason, Source
from memtui.text.words import name_a_few, plural

MAX_PATHS = 2000  # Tried in one text.
_MERGED_FROM = 6  # So many gone paths in one file have one cause: nobody keeps the file up.
_MAX_PATHS_NAMED = 20
# In a block of code, a path counts after a command's name, or as one. Else it may be output.
_COMMAND_SO_FAR = re.compile(r"\s*(?:\$ )?(?:[a-z.][\w./-]* [^#]*)?")

_NAME = r"(?:[A-Za-z0-9_.+-]|\[[\w.-]+\](?=[/.])|(?<=/)\([\w-]+\)(?=/))++"
_PATH = re.compile(
    r"(?<![A-Za-z0-9_.+/\\@~$<{*-])(?<!://)"  # It is no part of an address, an import or a glob.
    rf"(?:[A-Za-z]:)?/?{_NAME}(?:/{_NAME})*+/?+"
    r"(?![<{*$\\\[])"  # A placeholder or a wildcard doesn't go on with it.
)
_FILE_NAME = re.compile(r"[\w.-]*\w\.[A-Za-z]\w{0,7}")


class _Mention(NamedTuple):
    """One place where a text names a path that is gone."""

    written: str
    line: int
    gone: Gone


def check_stale_paths(analysis: Analysis) -> Iterator[Finding]:
    """Report each gone path once for a file, with the fix if git shows where it has moved."""
    view = analysis.view
    if not analysis.files or not view.exists(view.repository / ".git"):
        return
    gone_paths = gone_paths_of(view, analysis.files)
    mentions_by_source = {}
    old_paths: set[str] = set()
    for text in list_texts(analysis):
        mentions = list(_find_mentions(analysis, text, gone_paths))
        if mentions:
            mentions_by_source[text.source] = mentions
            old_paths.update(mention.gone.old_path for mention in mentions)

    unignored = gone_paths.drop_ignored(old_paths)
    for source, mentions in mentions_by_source.items():
        by_path: dict[str, list[_Mention]] = {}
        for mention in mentions:
            if mention.gone.old_path in unignored:
                by_path.setdefault(mention.gone.old_path, []).append(mention)
        if len(by_path) >= _MERGED_FROM:
            yield _report(source, list(by_path.values()), gone_paths)
            continue
        for group in by_path.values():
            yield _report(source, [group], gone_paths)


# Finding them.


@lru_cache(maxsize=4096)
def _find_written_paths(text: str, start: int) -> list[tuple[str, int]]:
    """Return each word that has a slash or is like a file's name, with its offset."""
    paths = []
    for match in _PATH.finditer(text, start):
        written = match[0].rstrip(".")
        has_folder = "/" in written.strip("./") or (written.endswith("/") and written.strip("./"))
        if has_folder or ("." in written and _FILE_NAME.fullmatch(written.removeprefix("./"))):
            paths.append((written, match.start()))
    return paths[:MAX_PATHS]


def _find_mentions(analysis: Analysis, text: Text, gone_paths: GonePaths) -> Iterator[_Mention]:
    """Yield the places where a text names a gone path as if it were still there."""
    written_paths = _find_written_paths(text.raw, text.start)
    if not written_paths:
        return
    folders = folders_of(analysis, text.source)
    for written, offset in written_paths:
        gone = gone_paths.find(written, folders)
        if not gone or not _is_written_as_a_path(text, written, offset):
            continue
        if analysis.view.exists(text.source.path.parent / written):  # It is another memory.
            continue
        if _may_mean_another(text, written, gone, gone_paths):
            continue
        if text.claims(offset, offset + len(written)):
            yield _Mention(written, text.line_number(offset), gone)


def _is_written_as_a_path(text: Text, written: str, offset: int) -> bool:
    """Whether a word is surely meant as a path of this project, unlike `and/or` or `Node.js`."""
    if re.match(r":\d+:\d", text.after_on_line(offset + len(written))):
        return False  # It is a sample of a compiler's output.
    if text.block_at(offset):
        before = text.before_on_line(offset)
        is_run = _COMMAND_SO_FAR.fullmatch(before) and (before.strip() or written.startswith("./"))
        return bool(is_run) and text.is_in_shell_block(offset) and "/" in written.strip("/")
    if text.is_in_code_span(offset) or text.before_on_line(offset).endswith("]("):
        return True
    has_ending = written.endswith("/") or _FILE_NAME.fullmatch(written.rpartition("/")[2])
    return written.count("/") > 1 or ("/" in written.strip("/") and bool(has_ending))


def _may_mean_another(text: Text, written: str, gone: Gone, gone_paths: GonePaths) -> bool:
    """Whether the text may mean a path to start from another folder than the gone one did."""
    if gone.is_guessed:
        base_name = gone.base.rpartition("/")[2]
        if base_name != "src" and not text.mentions(gone.base):
            return True
    folders = gone_paths.find_folders_with(written)  # From these, it does lead somewhere.
    if "/" not in written.strip("./") or len(folders) > 1 or gone.is_guessed:
        return bool(folders)
    return any(text.mentions(folder.rpartition("/")[2]) for folder in folders)


# Reporting them.


def _report(source: Source, groups: Sequence[list[_Mention]], gone_paths: GonePaths) -> Finding:
    """Make one finding for some gone paths. Each group has the mentions of one."""
    mentions = list(chain.from_iterable(groups))
    new_paths = {}
    for mention in mentions:
        new_paths[mention.written] = gone_paths.respell(mention.written, mention.gone)
    first = groups[0][0]
    text = f"it names {first.written}, which is gone"
    if new_paths[first.written]:
        text = f"it names {first.written}, which has moved to {new_paths[first.written]}"
    others = [f"{group[0].written} (line {group[0].line})" for group in groups[1:]]
    if others:
        text += f". Also gone are {name_a_few(others, 'more path', most=_MAX_PATHS_NAMED)}"

    reason = Reason(
        "stale-path",
        text,
        source.path,
        first.line,
        lines=tuple(mention.line for mention in mentions),
    )
    moved = [mention for mention in mentions if new_paths[mention.written]]
    return make_finding(reason, source, _offer_new_paths(source, moved, new_paths))


def _offer_new_paths(
    source: Source, moved: Sequence[_Mention], new_paths: Mapping[str, str]
) -> Fix | None:
    """Return a fix that writes the new path at each of these mentions, if there are any."""
    if not moved:
        return None
    renames = {mention.written: new_paths[mention.written] for mention in moved}

    def with_new_path(match: re.Match[str]) -> str:
        written = match[0].rstrip(".")
        return renames.get(written, written) + match[0].removeprefix(written)

    def write_new_paths(batch: Batch) -> None:
        for line in {mention.line for mention in moved}:
            edit_line(batch, source.path, line, lambda text: _PATH.sub(with_new_path, text))

    first = moved[0]
    title = f"Change {first.written} to {renames[first.written]}"
    other_count = len({mention.gone.old_path for mention in moved}) - 1
    if other_count:
        title += f", and update {plural(other_count, 'more path')}"
    return Fix(title, write_new_paths)
