"""`@path` in a file whose agent has no imports, and so sends it as plain text."""

import re
from itertools import islice

from memtui.agents.kit.loading import mentions
from memtui.disk.view import DiskView
from memtui.model import Source
from memtui.text.lines import line_at

_CODE_OR_MENTION = re.compile(
    r"(?m)^ {0,3}(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)"  # A block of code.
    r"|`[^`\n]*+`"  # Code within a line.
    r"|(?<!\S)@(?P<path>\S+)"
)
_TEXT_SUFFIXES = (".md", ".mdc", ".txt")


def find_unfollowed_imports(view: DiskView, files: list[Source], why: str) -> list[Source]:
    """Return a row for each text file that these files name with an `@`.

    `why` says that the agent follows none. In the midst of a sentence the `@path` may be meant as
    a pointer for the model, and is then minor.
    """
    rows = []
    for file in files:
        if "@" not in file.text or file.kind not in ("main", "rule"):
            continue
        for match in islice(_CODE_OR_MENTION.finditer(file.raw), mentions.MAX_IMPORTS):
            path = match["path"] and mentions.find_meant_file(view, file.path, match["path"])
            if not path or path.suffix not in _TEXT_SUFFIXES:
                continue
            line = line_at(file.raw, match.start())
            text = f"{why}, so {view.describe(path)} is never sent"
            row = mentions.failed_import(file, path, line, "import-ignored", text)
            reason = row.reason._replace(
                minor=not _stands_alone(file.raw, match),
                advice="Move that text into this file, or ask in words for it to be read",
            )
            rows.append(row._replace(reason=reason))
    return rows


def _stands_alone(text: str, mention: re.Match[str]) -> bool:
    """Whether a mention has its line to itself, but for a bullet."""
    line_start = text.rfind("\n", 0, mention.start()) + 1
    rest_of_line = re.compile(r"[^\n]*").match(text, mention.end())
    before = text[line_start : mention.start()]
    return not before.strip("-*+ \t") and not (rest_of_line and rest_of_line[0].strip())
