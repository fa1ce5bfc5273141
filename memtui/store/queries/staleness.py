"""Signs that a memory is out of date."""

import re
from contextlib import suppress
from datetime import date

from memtui.analysis import Analysis
from memtui.disk.view import normal
from memtui.model import Source

_DATE = re.compile(r"(?<![\d/_-])(20\d\d)[-/年](\d\d?)[-/月](\d\d?)(?![\d_-])")
_PATH = re.compile(
    r"(?<![\w/.:@~$-])(?:\./)?([\w.-]+(?:/[\w.-]+)*/(?:[\w.-]*\.[A-Za-z]\w{0,5}\b)?)(?![\w/*])",
    re.ASCII,
)


def staleness(analysis: Analysis, memory: Source) -> str:
    """What a memory names that may put it out of date: a day now past, or a path now gone."""
    if not memory.is_memory:
        return ""
    view, text = analysis.view, analysis.body(memory.raw).partition("<!-- ")[0]
    text = f"{memory.description}\n{text[:5000]}"
    for written in _PATH.findall(text):
        path, top = normal(view.cwd / written), written.partition("/")[0]
        # An address such as example.org/a.html looks the same, but starts with no folder of ours.
        is_ours = "." not in top.lstrip(".") or view.exists(view.cwd / top)
        if (
            is_ours
            and not view.exists(path)
            and not view.exists(normal(memory.path.parent / written))
        ):
            return f"a path that is gone, {written}"
    days = []
    for parts in _DATE.findall(text):
        with suppress(ValueError):
            days.append(date(*map(int, parts)))
    return f"a past date, {max(days)}" if days and max(days) < view.now.date() else ""
