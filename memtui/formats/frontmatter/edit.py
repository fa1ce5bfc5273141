"""Set one key of a file's frontmatter. Only that key's own lines, or its own span, change.

Commands that only read import this module too, so the code that edits is imported on first use.
"""

from memtui.formats.frontmatter.header import Bare, Header, Reader, Value


class CannotEdit(Exception):
    """The file is sound, but memtui has no safe way to make this edit."""


def set_key(text: str, read: Reader, key: str, value: Value) -> str:
    """Return the text with `key` set to a value. An empty list removes the key.

    A key `a.b` is written under `a:`. Each way of writing the value is tried, until one reads back
    rightly both with the agent's own reader and as YAML, which other tools expect. If none does,
    raises `CannotEdit` with the first one's fault.
    """
    from memtui.formats.frontmatter.candidates import candidate_edits

    faults = []
    for edited in candidate_edits(text, read, key, value):
        fault = _fault_for_reader(text, edited, read, key, value)
        if not fault and not isinstance(value, Bare):
            fault = _fault_as_yaml(text, edited, key)
        if not fault:
            return edited
        faults.append(fault)
    raise CannotEdit(faults[0])


def _fault_for_reader(old_text: str, new_text: str, read: Reader, key: str, value: Value) -> str:
    """Say what is wrong with an edit as the agent reads it, or return "" if nothing is.

    The key must have the value, and no other key but its parent may change.
    """
    old_header = read(old_text)
    new_header = read(new_text)
    if _value_of(new_header, key) != value:
        return "it would not be read back as it was typed"
    old_values = old_header.values if old_header else {}
    new_values = new_header.values if new_header else {}
    parent = key.partition(".")[0]
    for other_key, old_value in old_values.items():
        if other_key not in (key, parent) and new_values.get(other_key) != old_value:
            return f"that would change `{other_key}` too"
    return ""


def _value_of(header: Header | None, key: str) -> object:
    """Return a key's value, or an empty list if the key is absent or the header is unreadable.

    An empty list is also the value with which `set_key` is asked to remove a key.
    """
    if header is None or header.error:
        return []
    return header.values.get(key, [])


def _fault_as_yaml(old_text: str, new_text: str, key: str) -> str:
    """Say what is wrong with an edit of `key` when it is read as YAML, or return "" if nothing is.

    Frontmatter that was valid YAML must stay so, and its other keys must keep their values.
    """
    from memtui.formats.frontmatter.yaml_layout import hash_values

    old_hashes = hash_values(old_text)
    if old_hashes is None:
        return ""
    new_hashes = hash_values(new_text)
    if new_hashes is None:
        return "the result would not be valid YAML, as when an alias loses its anchor"
    for other_key, old_hash in old_hashes.items():
        if other_key != key and new_hashes.get(other_key) != old_hash:
            return f"that would change `{other_key}` too"
    return ""
