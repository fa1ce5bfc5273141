"""Set one value in a TOML file, and keep its comments and layout."""

from collections.abc import Sequence
from typing import Any

from memtui.text.splice import normalized, splice


def set_value(text: str, keys: Sequence[str], value: object) -> str:
    """Raises `ValueError` if the text isn't TOML."""
    import tomlkit

    table: Any = (document := tomlkit.parse(normalized(text)))
    for key in keys[:-1]:
        if not isinstance(table := table.setdefault(key, tomlkit.table()), dict):
            raise ValueError(f"{key} is no table")
    table[keys[-1]] = value
    return splice(text, tomlkit.dumps(document))
