"""Find a date in a memory that has passed."""

import re
from contextlib import suppress
from datetime import date

from memtui.analysis import Analysis
from memtui.model import Source

MAX_SEARCHED = 5000  # Characters of one memory.
_DATE = re.compile(r"(?<![\d/_-])(20\d\d)[-/年](\d\d?)[-/月](\d\d?)(?![\d_-])")


def find_past_date(analysis: Analysis, memory: Source) -> date | None:
    """Return the latest date that a memory names, if it has passed."""
    if not memory.is_memory:
        return None
    without_marker = analysis.body(memory.raw).partition("<!-- ")[0]
    text = f"{memory.description}\n{without_marker[:MAX_SEARCHED]}"
    dates = []
    for year, month, day in _DATE.findall(text):
        with suppress(ValueError):
            dates.append(date(int(year), int(month), int(day)))
    if dates and max(dates) < analysis.view.now.date():
        return max(dates)
    return None
