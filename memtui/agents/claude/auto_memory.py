"""Auto memory: its switch, its folder and its index."""

import os
import re
from functools import cached_property
from pathlib import Path

from memtui.agents.claude import document
from memtui.agents.claude.config import Config, as_flag
from memtui.agents.kit.sources import (
    read_source,
)
from memtui.formats.text import base36, first_line, head, line_at, utf16_length
from memtui.model import Limit, Reason, Source, Span, State

INDEX = "MEMORY.md"
MAX_LINES = 200
MAX_UNITS = 25_000
INSTRUCTION_TOKENS = 500  # About 2,000 characters with current models.


def project_id(root: Path) -> str:
    data = str(root).encode("utf-16-le", "replace")
    units = [int.from_bytes(data[at : at + 2], "little") for at in range(0, len(data), 2)]
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= 200:
        return name
    digest = 0
    for unit in units:
        digest = (31 * digest + unit) & 0xFFFFFFFF
    return f"{name[:200]}-{base36(min(digest, 2**32 - digest))}"


def _first(spans: tuple[Span, ...], length: int) -> list[Span]:
    taken = []
    for start, end in spans:
        if length > 0:
            taken.append((start, min(end, start + length)))
        length -= end - start
    return taken


def _enabled(text: str) -> bool | None:
    disabled = as_flag(text)
    return None if disabled is None else not disabled


class AutoMemory:
    def __init__(self, config: Config) -> None:
        self.view, self.config = config.view, config
        variables = [("CLAUDE_CODE_DISABLE_AUTO_MEMORY", _enabled)]
        switch = config.settings.switch(
            "auto-memory", "Auto memory", ("autoMemoryEnabled",), variables
        )
        self.switch = switch._replace(cost=INSTRUCTION_TOKENS)
        chosen = config.settings.find("autoMemoryDirectory")[0] or ""
        self.folder = config.user / "projects" / project_id(config.root) / "memory"
        if chosen.startswith("~/") or os.path.isabs(chosen):
            self.folder = self.view.path(chosen)

    @cached_property
    def _whole(self) -> Source:
        source = read_source(self.view, self.folder / INDEX, "auto", "index")
        return source.with_spans(*document.parse(source.raw).kept)

    @cached_property
    def index(self) -> Source:
        source = self._whole
        if self.config.disabled or not self.switch.on:
            cause = (
                "CLAUDE_CODE_DISABLE_CLAUDE_MDS" if self.config.disabled else self.switch.decider
            )
            reason = Reason("auto-memory-off", f"auto memory is off, by {cause}", self.switch.file)
            return source.skipped(reason)
        if not self.view.exists(source.path):
            return source._replace(state=State.WAITING)
        sent = head(source.text, MAX_LINES, MAX_UNITS)
        if sent == source.text:
            return source
        rest = source.text[len(sent) :]
        source = source.with_spans(*_first(source.kept, len(sent)))
        line = line_at(source.raw, source.kept[-1][1])
        text = (
            f"it is cut after line {line}: {MAX_LINES} lines and {MAX_UNITS:,} characters are sent"
        )
        # The agent's warning about the cut quotes the beginning of the first line that it drops.
        quote = "\n" + first_line(rest, 80) if rest.startswith("\n") else ""
        reason = Reason("index-cut", text, source.path, line + 1)
        return source._replace(state=State.CUT, reason=reason, text=sent + quote)

    def limits(self) -> tuple[Limit, ...]:
        text = self._whole.text
        return (
            Limit(INDEX, text.count("\n") + bool(text), MAX_LINES, "lines"),
            Limit(INDEX, utf16_length(text), MAX_UNITS, "characters"),
        )
