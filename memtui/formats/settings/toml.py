"""Set one value in a TOML file, and keep its comments and layout."""

from collections.abc import Sequence
from typing import Any

from memtui.text.splice import normalize_line_ends, restore_line_ends


def set_value(text: str, keys: Sequence[str], value: object) -> str:
    """Return the TOML text with a value set at a path of keys. Missing tables are made.

    Raises `ValueError` if the text isn't TOML, or if a key on the way holds no table.
    """
    import tomlkit

    document = tomlkit.parse(normalize_line_ends(text))
    table: Any = document
    for key in keys[:-1]:
        table = table.setdefault(key, tomlkit.table())
        if not isinstance(table, dict):
            raise ValueError(f"{key} is no table")
    table[keys[-1]] = value
    return restore_line_ends(text, tomlkit.dumps(document))
