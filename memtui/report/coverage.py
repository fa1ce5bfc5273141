"""The project's folders and files, with the rules that they trigger."""

from memtui.analysis import Analysis
from memtui.report import Line, say, spread
from memtui.report.rows import total_tokens
from memtui.store.queries.coverage import Coverage, Folder
from memtui.text.tokens import estimate
from memtui.text.words import plural

MAX_OVERLAPS = 8


def in_brief(coverage: Coverage, folder: Folder) -> Line:
    """For the end of a row."""
    rules = coverage.rules_of(folder)
    if not rules:
        return say("no rule" + " " * 7, "warn")
    bare = f"{folder.uncovered:,} without  " if folder.uncovered else ""
    return [
        (f"{bare}", "warn"),
        (f"{plural(len(rules), 'rule'):>8}", "waiting"),
        (f"{total_tokens(rules):>7,}", "dim"),
    ]


def headline(name: str, folder: Folder) -> Line:
    where, files = f"{name}/" if name else "the project", plural(folder.files, "file")
    if not folder.rules:
        return say(f"No On match or nested rule covers {where} ({files})")
    bare = f"; {folder.uncovered:,} have none" if folder.uncovered else ""
    covered = f"Rules cover {folder.files - folder.uncovered:,} of {files} in {where}"
    return [(covered, "good"), (bare, "")]


def of_folder(analysis: Analysis, coverage: Coverage, name: str, width: int) -> list[Line]:
    """Its rules, and where they overlap."""
    lines, pairs = list[Line](), coverage.overlaps(name)
    for rule, count in coverage.shares(name):
        counts = f"{plural(count, 'file'):>12}{estimate(rule.text):>7,} tokens"
        lines.append(spread(say(analysis.name_of(rule.path)), say(counts, "dim"), width))
    lines += [[], say("Where they overlap", "head")] if pairs else []
    for one, other, count in pairs[:MAX_OVERLAPS]:
        names = f"{analysis.name_of(one.path)} + {analysis.name_of(other.path)}"
        lines.append(spread(say(names), say(" " + plural(count, "file"), "dim"), width))
    if len(pairs) > MAX_OVERLAPS:
        lines.append(say(f"… and {plural(len(pairs) - MAX_OVERLAPS, 'more pair')}", "dim"))
    unknown = (analysis.name_of(rule.path) for rule in coverage.unknown)
    return lines + [
        say(f"{rule} is left out: its patterns are too costly.", "warn") for rule in unknown
    ]
