"""The project's folders and files, with the rules that they trigger."""

from memtui.analysis import Analysis
from memtui.report import BLANK, Line, align_left_and_right, make_line
from memtui.report.rows import total_tokens
from memtui.store.queries.coverage import Coverage, Folder
from memtui.text.tokens import estimate_tokens
from memtui.text.words import plural

_MAX_OVERLAPS = 8
_TOKENS_WIDTH = 7  # Columns.


def summarize_rules(coverage: Coverage, folder: Folder) -> Line:
    """Return the end of a folder's row: its files with no rule, its rules and their tokens."""
    rules = coverage.rules_of(folder)
    if not rules:
        return make_line("no rule" + " " * _TOKENS_WIDTH, "warn")
    uncovered = ""
    if folder.uncovered:
        uncovered = f"{folder.uncovered:,} without  "
    return [
        (uncovered, "warn"),
        (f"{plural(len(rules), 'rule'):>8}", "waiting"),
        (f"{total_tokens(rules):>{_TOKENS_WIDTH},}", "dim"),
    ]


def coverage_headline(name: str, folder: Folder) -> Line:
    """Say how many of a folder's files some rule covers. With no name, it is the whole project."""
    where = "the project"
    if name:
        where = f"{name}/"
    files = plural(folder.files, "file")
    if not folder.rules:
        return make_line(f"No On match or nested rule covers {where} ({files})")
    covered = f"Rules cover {folder.files - folder.uncovered:,} of {files} in {where}"
    uncovered = ""
    if folder.uncovered:
        uncovered = f"; {folder.uncovered:,} have none"
    return [(covered, "good"), (uncovered, "")]


def list_folder_rules(analysis: Analysis, coverage: Coverage, name: str, width: int) -> list[Line]:
    """List the rules that cover the named folder, where they overlap, and any left uncounted."""
    lines: list[Line] = []
    for rule, file_count in coverage.shares(name):
        counts = f"{plural(file_count, 'file'):>12}{estimate_tokens(rule.text):>7,} tokens"
        lines.append(
            align_left_and_right(
                make_line(analysis.name_of(rule.path)), make_line(counts, "dim"), width
            )
        )
    lines += _list_overlaps(analysis, coverage, name, width)
    for rule in coverage.unknown:
        rule_name = analysis.name_of(rule.path)
        lines.append(make_line(f"{rule_name} is left out: its patterns are too costly.", "warn"))
    return lines


def _list_overlaps(analysis: Analysis, coverage: Coverage, folder: str, width: int) -> list[Line]:
    """List, under a heading, the pairs of rules that share the most files in a folder."""
    pairs = coverage.overlaps(folder)
    if not pairs:
        return []
    lines = [BLANK, make_line("Where they overlap", "head")]
    for one, other, file_count in pairs[:_MAX_OVERLAPS]:
        names = f"{analysis.name_of(one.path)} + {analysis.name_of(other.path)}"
        files = " " + plural(file_count, "file")
        lines.append(align_left_and_right(make_line(names), make_line(files, "dim"), width))
    unlisted = len(pairs) - _MAX_OVERLAPS
    if unlisted > 0:
        lines.append(make_line(f"… and {plural(unlisted, 'more pair')}", "dim"))
    return lines
