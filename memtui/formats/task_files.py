"""The names that a package.json, a Makefile or the like offers to run. Nothing is ever run."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from memtui.formats.settings import jsonc

_MAKE_RULE = re.compile(r"(?m)^(?P<targets>[^\s#=:][^#=:\n]*(?:\\:[^#=:\n]*)*)::?(?!=|:=)")
_MAKE_INCLUDE = re.compile(r"(?m)^ *-?s?include +(?P<files>.*)")
_MAKE_CAN_MAKE_ANY = re.compile(r"\$[({](?:eval|call)\b|(?m:^\.DEFAULT\s*:)")
_JUST_RECIPE = re.compile(r"(?m)^(?:alias +(?=[\w-]+ *:=)|@?(?=[\w-]+[^\n:]*:(?!=)))([\w-]+)")
_JUST_INCLUDE = re.compile(r"(?m)^(?:import|mod|!include|set +fallback)\b")
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "optionalDependencies")


class Tasks(NamedTuple):
    """What one file offers to run."""

    names: frozenset[str] = frozenset()
    is_complete: bool = True  # False if it is faulty, or if other names may work too.
    dependencies: frozenset[str] = frozenset()  # Of a package.


def read_json_tasks(text: str, key: str) -> Tasks:
    """Read the names under one key of a JSON file, such as `scripts` in a package.json."""
    try:
        values = jsonc.loads(text)
    except ValueError:
        return Tasks(is_complete=False)
    dependencies: set[str] = set()
    for dependency_key in _DEPENDENCY_KEYS:
        dependencies |= _keys_of(values.get(dependency_key))
    return Tasks(_keys_of(values.get(key)), dependencies=frozenset(dependencies))


def _keys_of(value: object) -> frozenset[str]:
    if not isinstance(value, Mapping):
        return frozenset()
    return frozenset(str(key) for key in value)


def read_makefile(text: str) -> Tasks:
    """Read a Makefile's targets. An include, a variable or a bare `%` may stand for more."""
    text = re.sub(r"\\\r?\n", " ", text)
    names = set()
    is_complete = not _MAKE_CAN_MAKE_ANY.search(text)
    for rule in _MAKE_RULE.finditer(text):
        for target in rule["targets"].replace("\\:", ":").split():
            names.add(target)
            if "$" in target or ("%" in target and "." not in target and "/" not in target):
                is_complete = False
    for include in _MAKE_INCLUDE.finditer(text):
        if ".env" not in include["files"]:
            is_complete = False
    return Tasks(frozenset(names), is_complete)


def read_justfile(text: str) -> Tasks:
    """Read a justfile's recipes and aliases."""
    return Tasks(frozenset(_JUST_RECIPE.findall(text)), not _JUST_INCLUDE.search(text))


def read_taskfile(text: str) -> Tasks:
    """Read the tasks of a Taskfile.yml, with their aliases."""
    import yaml

    try:
        values = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        return Tasks(is_complete=False)
    if not isinstance(values, dict) or not isinstance(values.get("tasks"), dict):
        return Tasks(is_complete=False)
    names = set(_keys_of(values["tasks"]))
    for task in values["tasks"].values():
        if isinstance(task, dict) and isinstance(task.get("aliases"), list):
            names.update(str(alias) for alias in task["aliases"] if isinstance(alias, str))
    has_wildcard = any("*" in name for name in names)
    return Tasks(frozenset(names), is_complete="includes" not in values and not has_wildcard)
