"""Regular expressions match alike on every Python that is supported."""

import importlib
import pkgutil
import re
from re import _parser

import memtui

ONE_STEP = ("LITERAL", "NOT_LITERAL", "IN", "ANY", "ATOMIC_GROUP")


def has_bare_possessive_group(node):
    """Before 3.11.5, Python keeps what the last, failed turn of such a group has passed over."""
    if not isinstance(node, tuple | list | _parser.SubPattern):
        return False
    if len(node) == 2 and node[0] is _parser.POSSESSIVE_REPEAT:
        _least, _most, body = node[1]
        if len(body) > 1 or str(body[0][0]) not in ONE_STEP:
            return True
    return any(has_bare_possessive_group(child) for child in node)


def test_a_bare_possessive_group_is_told_from_an_atomic_one():
    assert has_bare_possessive_group(_parser.parse("x((?:ab)*+)"))
    assert not has_bare_possessive_group(_parser.parse("x((?>ab)*+)[ab]++"))


def test_each_possessive_group_is_atomic():
    for found in pkgutil.walk_packages(memtui.__path__, "memtui."):
        if found.name == "memtui.__main__":
            continue
        for name, value in vars(importlib.import_module(found.name)).items():
            pattern = value.pattern if isinstance(value, re.Pattern) else value
            if isinstance(pattern, str) and re.search(r"\)[*+?]\+", pattern):
                assert not has_bare_possessive_group(_parser.parse(pattern)), (found.name, name)
