"""Text that names a path which git once tracked, and which is gone."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, Fix, make_finding
from memtui.checks.fixes.lines import edit_line
from memtui.checks.outdated.gone import Gone, GonePaths, gone_paths_of
from memtui.checks.texts import Text, folders_of, list_texts
from memtui.disk.batch import Batch
from memtui.model import Reason, Source
from memtui.text.words import name_a_few, plural

MAX_PATHS = 2000  # Tried in one text.
_MERGED_FROM = 6  # So many gone paths in one file have one cause: nobody keeps the file up.
_MAX_PATHS_NAMED = 20
# In a block of code, a path counts after a command's name, or as one. Else it may be output.
_COMMAND_SO_FAR = re.compile(r"\s*(?:\$ )?(?:[a-z.][\w./-]* [^#]*)?")

_NAME = r"(?>[A-Za-z0-9_.+-]|\[[\w.-]+\](?=[/.])|(?<=/)\([\w-]+\)(?=/))++"
_PATH = re.compile(
    r"(?<![A-Za-z0-9_.+/\\@~$<{*-])(?<!://)"  # It is no part of an address, an import or a glob.
    rf"(?:[A-Za-z]:)?/?{_NAME}(?>/{_NAME})*+/?+"
    r"(?![<{*$\\\[])"  # A placeholder or a wildcard doesn't go on with it.
)
_SIGN_OF_A_PATH = re.compile(r"(?:/|\.[A-Za-z])\S*")  # With the rest of its word.
_BOLD = re.compile(r"\*\*(?<![\w/*]\*\*)(?!/)([^*\n]+)\*\*(?![*/])")
# Code or a link's target may be one path with any letters, spaces or backslashes.
_WHOLE_PATH = re.compile(r"`(?P<code>[^`\n]{1,200})`|\]\((?P<target>[^()#\n]{1,200})")
_ENDS_AS_A_PATH = re.compile(r"[\w.-](?:/|\.[A-Za-z]\w{0,7})$|^[A-Z][a-z]+file$")
_HAS_ONLY_PLAIN_NAMES = re.compile(r"[!-$&-\[\]-~]*[./][!-$&-\[\]-~]*")  # So `_PATH` finds it.
_FILE_NAME = re.compile(r"[\w.-]*\w\.[A-Za-z]\w{0,7}")


class _Mention(NamedTuple):
    """One place where a text names a path that is gone."""

    written: str
    line: int
    gone: Gone
    new_path: str  # As it is to be written there. Empty unless git shows a rename.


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
        counted = [mention for mention in mentions if mention.gone.old_path in unignored]
        for groups in _divide_into_findings(counted):
            yield _report(source, groups)


# Finding them.


@lru_cache(maxsize=4096)
def _find_written_paths(text: str, start: int) -> list[tuple[str, int]]:
    """Return each word that has a slash or is like a file's name, with its offset."""
    text = _BOLD.sub(r"  \1  ", text)
    paths = []
    for match in _search_likely_words(text, start):
        written = match[0].rstrip(".")
        names_a_folder = written.endswith("/") and written.strip("./") != ""
        names_a_file = "." in written and _FILE_NAME.fullmatch(written.removeprefix("./"))
        if _has_several_names(written) or names_a_folder or names_a_file:
            paths.append((written, match.start()))
    for match in _WHOLE_PATH.finditer(text, start):
        written = match["code"] or match["target"]
        if _ENDS_AS_A_PATH.search(written) and not _HAS_ONLY_PLAIN_NAMES.fullmatch(written):
            paths.append((written, match.start(match.lastindex or 0)))
    return sorted(paths, key=lambda path: path[1])[:MAX_PATHS]


def _has_several_names(written: str) -> bool:
    """Whether a path has a name after a folder's, as `a/b` does and `./a` and `a/` don't."""
    return "/" in written.strip("./")


def _search_likely_words(text: str, start: int) -> Iterator[re.Match[str]]:
    """Yield what is shaped like a path in the words with a slash or an ending, which are few."""
    end = start
    for sign in _SIGN_OF_A_PATH.finditer(text, start):
        word_start = max(end, text.rfind(" ", end, sign.start()))
        end = sign.end()
        yield from _PATH.finditer(text, word_start, end)


def _as_posix(written: str) -> str:
    """Return a written path with slashes, and without the escapes of a link."""
    return unquote(written).replace("\\", "/")


def _find_mentions(analysis: Analysis, text: Text, gone_paths: GonePaths) -> Iterator[_Mention]:
    """Yield the places where a text names a gone path as if it were still there."""
    written_paths = _find_written_paths(text.raw, text.start)
    if not written_paths:
        return
    bases = gone_paths.as_bases(folders_of(analysis, text.source))
    for written, offset in written_paths:
        path = _as_posix(written)
        gone = gone_paths.find(path, bases)
        if not gone or not _is_written_as_a_path(text, written, offset):
            continue
        if analysis.view.exists(text.source.path.parent / written):  # It is another memory.
            continue
        if _may_mean_another(text, path, gone, gone_paths):
            continue
        if not text.claims(offset, offset + len(written)):
            continue
        new_path = _spell_new_path(text, written, offset, gone_paths.respell(path, gone))
        line = text.before_on_line(offset) + text.after_on_line(offset + len(written))
        if not new_path or not _naming(new_path).search(line):  # With both, it tells of the move.
            yield _Mention(written, text.line_number(offset), gone, new_path)


def _spell_new_path(text: Text, written: str, offset: int, new_path: str) -> str:
    """Return a new path as it must be written in the place of the old one."""
    if "\\" in written:
        return new_path.replace("/", "\\")
    if text.before_on_line(offset).endswith("]("):
        return new_path.replace(" ", "%20")
    return new_path


def _naming(path: str) -> re.Pattern[str]:
    """Return an expression that finds a path where it is no part of a longer one."""
    return re.compile(rf"(?<![\w./\\-]){re.escape(path)}(?![\w/\\-]|\.\w)", re.ASCII)


def _is_written_as_a_path(text: Text, written: str, offset: int) -> bool:
    """Whether a word is surely meant as a path of this project, unlike `and/or` or `Node.js`."""
    if re.match(r":\d+:\d", text.after_on_line(offset + len(written))):
        return False  # It is a sample of a compiler's output.
    if text.block_at(offset):
        before = text.before_on_line(offset)
        is_argument_or_program = before.strip() != "" or written.startswith("./")
        if not is_argument_or_program or not _COMMAND_SO_FAR.fullmatch(before):
            return False
        return text.is_in_shell_block(offset) and "/" in written.strip("/")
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
    if not _has_several_names(written) or len(folders) > 1 or gone.is_guessed:
        return bool(folders)
    return any(text.mentions(folder.rpartition("/")[2]) for folder in folders)


# Reporting them.


def _divide_into_findings(mentions: Sequence[_Mention]) -> Iterator[list[list[_Mention]]]:
    """Yield the mentions of each finding, grouped by path. Many paths make just one finding.

    Paths that have moved are kept apart from the others, so that a fix mends all of its finding.
    """
    moved: dict[str, list[_Mention]] = {}
    deleted: dict[str, list[_Mention]] = {}
    for mention in mentions:
        by_path = moved if mention.new_path else deleted
        by_path.setdefault(mention.gone.old_path, []).append(mention)
    for by_path in (moved, deleted):
        if len(by_path) >= _MERGED_FROM:
            yield list(by_path.values())
        else:
            for group in by_path.values():
                yield [group]


def _report(source: Source, groups: Sequence[list[_Mention]]) -> Finding:
    """Make one finding for some gone paths. Each group has the mentions of one."""
    first = groups[0][0]
    text = f"it names {first.written}, which is gone"
    if first.new_path:
        text = f"it names {first.written}, which has moved to {first.new_path}"
    others = [_describe_briefly(group[0]) for group in groups[1:]]
    if others:
        outcome = "moved" if first.new_path else "gone"
        text += f". Also {outcome} are {name_a_few(others, 'more path', most=_MAX_PATHS_NAMED)}"

    mentions = list(chain.from_iterable(groups))
    lines = tuple(mention.line for mention in mentions)
    reason = Reason("stale-path", text, source.path, first.line, lines=lines)
    fix = _offer_new_paths(source, mentions) if first.new_path else None
    return make_finding(reason, source, fix)


def _describe_briefly(mention: _Mention) -> str:
    if mention.new_path:
        return f"{mention.written} (line {mention.line}, now {mention.new_path})"
    return f"{mention.written} (line {mention.line})"


def _offer_new_paths(source: Source, moved: Sequence[_Mention]) -> Fix:
    """Return a fix that writes the new path at each of these mentions."""

    def write_new_paths(batch: Batch) -> None:
        for mention in moved:
            edit_line(batch, source.path, mention.line, partial(_with_new_path, mention))

    title = f"Change {moved[0].written} to {moved[0].new_path}"
    other_count = len({mention.gone.old_path for mention in moved}) - 1
    if other_count:
        title += f", and update {plural(other_count, 'more path')}"
    return Fix(title, write_new_paths)


def _with_new_path(mention: _Mention, line: str) -> str:
    """Return a line with the first of the old paths that are left on it written anew."""
    return _naming(mention.written).sub(lambda _match: mention.new_path, line, count=1)
