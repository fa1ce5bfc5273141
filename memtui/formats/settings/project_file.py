"""`.memtui.toml`: a team's agents, budget, ignored codes and expectations."""

import json
import re
from typing import Any, NamedTuple

from memtui.text.lines import line_at
from memtui.text.splice import append_line
from memtui.text.words import did_you_mean

NAME = ".memtui.toml"
VERSION = 1

_TOP_LEVEL_TYPES = {"version": int, "agents": list, "budget": int, "ignore": list, "expect": list}
_EXPECT_TYPES = {"rule": str, "path": str, "triggers": bool, "agent": str}
_TYPE_NAMES = {int: "a whole number", list: "a list", str: "text", bool: "true or false"}

_LONE_CR = r"\r(?!\n)"
_EXPECT_HEADING = r"(?m)^[ \t]*\[\[[ \t]*expect[ \t]*\]\]"
_ANY_HEADING = r"(?m)^[ \t]*\["
_TRIGGERS_SETTING = r"(?m)^(?P<indent>[ \t]*)triggers *= *\w+"


class Expectation(NamedTuple):
    """An `[[expect]]` table, which says that a path must trigger a rule, or must not."""

    rule: str
    path: str
    triggers: bool = True
    agent: str = ""  # Empty for every agent that is checked and knows the rule.
    line: int = 1


class ProjectFile(NamedTuple):
    """The settings in a `.memtui.toml`."""

    agents: tuple[str, ...] = ()
    budget: int | None = None
    ignore: tuple[str, ...] = ()
    expectations: tuple[Expectation, ...] = ()
    error: str = ""  # Why the file was set aside.


def parse(text: str) -> ProjectFile:
    """Read and check the text of a `.memtui.toml`. Raises `ValueError` with the cause."""
    import tomllib

    try:
        values = tomllib.loads(re.sub(_LONE_CR, "\n", text))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    _check_top_level(values)
    return ProjectFile(
        agents=tuple(values.get("agents", ())),
        budget=values.get("budget"),
        ignore=tuple(values.get("ignore", ())),
        expectations=_read_expectations(values.get("expect", []), text),
    )


def _check_top_level(values: dict[str, Any]) -> None:
    """Raise `ValueError` if a top-level setting is unknown or has a value that it can't have."""
    _check_keys_and_types(values, _TOP_LEVEL_TYPES)
    if values.get("version", VERSION) != VERSION:
        raise ValueError(f"it has version {values['version']}, which needs a later memtui")
    if "budget" in values and values["budget"] < 1:
        raise ValueError("`budget` must be above zero")
    for key in ("agents", "ignore"):
        if not all(isinstance(item, str) for item in values.get(key, ())):
            raise ValueError(f"`{key}` must be a list of names")


def _check_keys_and_types(table: dict[str, Any], types: dict[str, type]) -> None:
    """Raise `ValueError` if a table has a key that isn't in `types`, or a value of another type."""
    for key, value in table.items():
        if key not in types:
            raise ValueError(f"`{key}` isn't a known key.{did_you_mean(key, list(types))}")
        wanted_type = types[key]
        if type(value) is not wanted_type:
            raise ValueError(f"`{key}` must be {_TYPE_NAMES[wanted_type]}")


def _read_expectations(tables: list[Any], text: str) -> tuple[Expectation, ...]:
    """Check the parsed `[[expect]]` tables, and give each the line of its heading in the text."""
    heading_lines = (line_at(text, match.start()) for match in re.finditer(_EXPECT_HEADING, text))
    expectations = []
    for table in tables:
        if not isinstance(table, dict) or "rule" not in table or "path" not in table:
            raise ValueError("each [[expect]] needs `rule` and `path`")
        _check_keys_and_types(table, _EXPECT_TYPES)
        line = next(heading_lines, 1)  # An inline table has no heading.
        expectations.append(Expectation(**table, line=line))
    return tuple(expectations)


def pin(text: str, new: Expectation) -> str:
    """Return the file's text with an expectation added.

    If it has one about the same rule, path and agent, only that one's `triggers` is changed.
    Raises `ValueError` if the result doesn't hold the expectation when it is read back.
    """
    earlier = _expectations_like(new, text)
    if not earlier:
        text = _append_expectation(text, new)
    elif earlier[0].triggers != new.triggers:
        text = _set_triggers(text, heading_line=earlier[0].line, triggers=new.triggers)

    read_back = _expectations_like(new, text)
    if not any(expectation.triggers == new.triggers for expectation in read_back):
        raise ValueError("the expectation can't be added in this layout; add it by hand")
    return text


def _expectations_like(wanted: Expectation, text: str) -> list[Expectation]:
    """Return the file's expectations that are about the same rule, path and agent as `wanted`."""
    alike = []
    for other in parse(text).expectations:
        if other.rule == wanted.rule and other.path == wanted.path and other.agent == wanted.agent:
            alike.append(other)
    return alike


def _append_expectation(text: str, expectation: Expectation) -> str:
    """Add an `[[expect]]` table at the end of the text. An empty file gets its version first."""
    lines = []
    if not text:
        lines.append(f"version = {VERSION}")
    lines += [
        "",
        "[[expect]]",
        f"agent = {_toml_value(expectation.agent)}",
        f"rule = {_toml_value(expectation.rule)}",
        f"path = {_toml_value(expectation.path)}",
        f"triggers = {_toml_value(expectation.triggers)}",
    ]
    return append_line(text, "\n".join(lines))


def _set_triggers(text: str, heading_line: int, triggers: bool) -> str:
    """Set `triggers` in the table whose heading is on this line, and return the text.

    A table that lacks the key gets it right under the heading.
    If no heading is there, as for an inline table, the text comes back as it is.
    """
    *up_to_heading, below_heading = text.split("\n", heading_line)
    if not up_to_heading or not re.match(_EXPECT_HEADING, up_to_heading[-1]):
        return text
    next_heading = re.search(_ANY_HEADING, below_heading)
    table_end = next_heading.start() if next_heading else len(below_heading)
    table = below_heading[:table_end]

    setting = f"triggers = {_toml_value(triggers)}"
    if re.search(_TRIGGERS_SETTING, table):
        table = re.sub(_TRIGGERS_SETTING, rf"\g<indent>{setting}", table)
    elif up_to_heading[-1].endswith("\r"):
        table = setting + "\r\n" + table
    else:
        table = setting + "\n" + table
    return "\n".join([*up_to_heading, table + below_heading[table_end:]])


def _toml_value(value: str | bool) -> str:
    """Write a text or a flag for TOML, which spells both as JSON does."""
    return json.dumps(value, ensure_ascii=False)
