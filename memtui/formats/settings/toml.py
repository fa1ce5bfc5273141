"""Set one value in a TOML file or add a table to a list, and keep its comments and layout."""

from collections.abc import Sequence
from typing import Any

from memtui.text.splice import normalize_line_ends, restore_line_ends


def set_value(text: str, keys: Sequence[str], value: object) -> str:
    """Return the TOML text with a value set at a path of keys. Missing tables are made.

    Raises `ValueError` if the text isn't TOML, or if a key on the way holds no table.
    """
    import tomlkit

    document = tomlkit.parse(normalize_line_ends(text))
    table = _enter_tables(document, keys[:-1])
    table[keys[-1]] = value
    return restore_line_ends(text, tomlkit.dumps(document))


def put_in_list(text: str, keys: Sequence[str], index: int | None, values: dict[str, Any]) -> str:
    """Set values in one table of a list of tables. With no index, they make a new last table.

    Raises `ValueError` as `set_value` does.
    """
    import tomlkit

    document = tomlkit.parse(normalize_line_ends(text))
    tables = _enter_tables(document, keys[:-1]).setdefault(keys[-1], tomlkit.aot())
    if index is None:
        tables.append(values)
    else:
        tables[index].update(values)
    return restore_line_ends(text, tomlkit.dumps(document))


def _enter_tables(table: Any, keys: Sequence[str]) -> Any:
    """Return the table at a path of keys. Missing tables are made."""
    for key in keys:
        table = table.setdefault(key, {})
        if not isinstance(table, dict):
            raise ValueError(f"{key} is no table")
    return table
