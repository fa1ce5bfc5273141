"""`.memtui.toml`: a team's agents, budget, ignored codes and expectations."""

import json
import re
from typing import Any, NamedTuple

from memtui.text.lines import line_at
from memtui.text.splice import append_line
from memtui.text.words import did_you_mean

NAME = ".memtui.toml"
VERSION = 1
_TABLE = r"(?m)^[ \t]*\[\[[ \t]*expect[ \t]*\]\]"
_TOP = {"version": int, "agents": list, "budget": int, "ignore": list, "expect": list}
_EXPECT = {"rule": str, "path": str, "triggers": bool, "agent": str}
_KINDS = {int: "a whole number", list: "a list", str: "text", bool: "true or false"}


class Expectation(NamedTuple):
    rule: str
    path: str
    triggers: bool = True
    agent: str = ""  # Empty for every agent that is checked and knows the rule.
    line: int = 1


class ProjectFile(NamedTuple):
    agents: tuple[str, ...] = ()
    budget: int | None = None
    ignore: tuple[str, ...] = ()
    expectations: tuple[Expectation, ...] = ()
    error: str = ""  # Why the file was set aside.


def parse(text: str) -> ProjectFile:
    """Raises `ValueError` with the cause."""
    import tomllib

    try:
        values = tomllib.loads(re.sub(r"\r(?!\n)", "\n", text))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    _check(values, _TOP)
    if values.get("version", VERSION) != VERSION:
        raise ValueError(f"it has version {values['version']}, which needs a later memtui")
    if values.get("budget", 1) < 1:
        raise ValueError("`budget` must be above zero")
    for key in ("agents", "ignore"):
        if not all(isinstance(item, str) for item in values.get(key, ())):
            raise ValueError(f"`{key}` must be a list of names")
    lines = (line_at(text, match.start()) for match in re.finditer(_TABLE, text))
    expectations = []
    for table in values.get("expect", ()):
        if not isinstance(table, dict) or not {"rule", "path"} <= table.keys():
            raise ValueError("each [[expect]] needs `rule` and `path`")
        _check(table, _EXPECT)
        expectations.append(Expectation(**table, line=next(lines, 1)))
    agents, ignore = (tuple(values.get(key, ())) for key in ("agents", "ignore"))
    return ProjectFile(agents, values.get("budget"), ignore, tuple(expectations))


def _check(table: dict[str, Any], kinds: dict[str, type]) -> None:
    for key, value in table.items():
        if key not in kinds:
            raise ValueError(f"`{key}` isn't a known key.{did_you_mean(key, list(kinds))}")
        if type(value) is not kinds[key]:
            raise ValueError(f"`{key}` must be {_KINDS[kinds[key]]}")


def pin(text: str, new: Expectation) -> str:
    """Add an expectation, or turn around one about the same rule, path and agent."""
    verdict = f"triggers = {str(new.triggers).lower()}"
    same = (
        e for e in parse(text).expectations if (e.rule, e.path, e.agent) == (*new[:2], new.agent)
    )
    if not (old := next(same, None)):
        pairs = {"agent": new.agent, "rule": new.rule, "path": new.path}.items()
        table = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in pairs]
        start = [""] if text else [f"version = {VERSION}", ""]
        text = append_line(text, "\n".join([*start, "[[expect]]", *table, verdict]))
    elif old.triggers != new.triggers:
        *before, rest = text.split("\n", old.line)
        table_text, *after = re.split(r"(?m)^(?=[ \t]*\[)", rest, maxsplit=1)
        table_text, count = re.subn(r"(?m)^([ \t]*)triggers *= *\w+", rf"\1{verdict}", table_text)
        added = [] if count else [verdict + "\r" * before[-1].endswith("\r")]
        text = "\n".join([*before, *added, table_text + "".join(after)])
    if new[:4] not in [expectation[:4] for expectation in parse(text).expectations]:
        raise ValueError("the expectation can't be added in this layout; add it by hand")
    return text
