"""Signs that a memory is out of date."""

import re
from contextlib import suppress
from datetime import date

from memtui.analysis import Analysis
from memtui.disk.view import DiskView, normalize_path
from memtui.model import Source

MAX_SEARCHED = 5000  # Characters of one memory.
_DATE = re.compile(r"(?<![\d/_-])(20\d\d)[-/年](\d\d?)[-/月](\d\d?)(?![\d_-])")
# A relative path with a folder in it, which ends in a slash or in a file's extension.
_PATH = re.compile(
    r"(?<![\w/.:@~$-])(?:\./)?([\w.-]+(?:/[\w.-]+)*/(?:[\w.-]*\.[A-Za-z]\w{0,5}\b)?)(?![\w/*])",
    re.ASCII,
)


def staleness(analysis: Analysis, memory: Source) -> str:
    """Name a sign that a memory is out of date, or return "" if there is none.

    The signs are that it names a path that is gone, or that its latest date is past.
    """
    if not memory.is_memory:
        return ""
    without_marker = analysis.body(memory.raw).partition("<!-- ")[0]
    text = f"{memory.description}\n{without_marker[:MAX_SEARCHED]}"
    for written in _PATH.findall(text):
        if _is_gone(analysis.view, memory, written):
            return f"a path that is gone, {written}"
    latest = _latest_date(text)
    if latest and latest < analysis.view.now.date():
        return f"a past date, {latest}"
    return ""


def _is_gone(view: DiskView, memory: Source, written: str) -> bool:
    """Whether a path in a memory exists neither in the project nor beside the memory."""
    first_name = written.partition("/")[0]
    # An address such as example.org/a.html looks the same, but starts with no folder of ours.
    if "." in first_name.lstrip(".") and not view.exists(view.cwd / first_name):
        return False
    if view.exists(normalize_path(view.cwd / written)):
        return False
    return not view.exists(normalize_path(memory.path.parent / written))


def _latest_date(text: str) -> date | None:
    """Return the latest of the valid dates in a text."""
    dates = []
    for year, month, day in _DATE.findall(text):
        with suppress(ValueError):
            dates.append(date(int(year), int(month), int(day)))
    return max(dates, default=None)
