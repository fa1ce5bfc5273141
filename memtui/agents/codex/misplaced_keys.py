"""Top-level settings that stand below a table's header in config.toml, and so do nothing."""

import re
from collections.abc import Iterator
from typing import Any

from memtui.agents.codex.config import TOP_LEVEL_KEYS, Config
from memtui.model import Reason
from memtui.text.lines import line_at

_KEYS = [key for key in TOP_LEVEL_KEYS if key != "instructions"]  # Other tables have that one too.
_TABLES_WITH_OWN_SETTINGS = ("profiles", "agents")
_MAX_DEPTH = 3


def find_misplaced_keys(config: Config) -> Iterator[Reason]:
    """Yield a fault for each such key, at its last line in the file."""
    for file, layer in config.settings.layers.items():
        file_text = config.view.read(file).text
        for name, table in layer.items():
            if name in _TABLES_WITH_OWN_SETTINGS:
                continue
            for key in dict.fromkeys(_find_keys_in(table)):
                text = f"`{key}` stands below a [{name}] header, where it does nothing"
                line = _find_last_line(file_text, key)
                advice = "Move it to the top of the file, above the first header"
                yield Reason("ignored-key", text, file, line, advice=advice)


def _find_keys_in(table: Any, depth: int = 1) -> Iterator[str]:
    """Yield the top-level keys that a table has, or the tables inside it."""
    if depth > _MAX_DEPTH:
        return
    if isinstance(table, list):
        for item in table:
            yield from _find_keys_in(item, depth + 1)
    elif isinstance(table, dict):
        for key, value in table.items():
            if key in _KEYS:
                yield key
            else:
                yield from _find_keys_in(value, depth + 1)


def _find_last_line(text: str, key: str) -> int:
    """Return the number of the last line that sets a key, or 1 if none starts with it."""
    offsets = [match.start() for match in re.finditer(rf"(?m)^[ \t]*{key}\b", text)]
    return line_at(text, max(offsets, default=0))
