"""Auto memory: its switch, its folder and its index."""

import os
import re
from functools import cached_property
from pathlib import Path

from memtui.agents.claude import document
from memtui.agents.claude.config import Config, as_flag
from memtui.agents.kit.loading.sources import read_source
from memtui.agents.kit.memory.project_ids import base36
from memtui.model import Limit, Reason, Source, Span, State
from memtui.text.display import first_line
from memtui.text.lines import head, line_at, utf16_length

INDEX = "MEMORY.md"
MAX_LINES = 200
MAX_UNITS = 25_000
INSTRUCTION_TOKENS = 500  # About 2,000 characters with current models.
_REMOTE = "CLAUDE_CODE_REMOTE"
_BLOCK = "blockReadsOutsideWorkingDirectories"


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


def _is_usable(folder: str) -> bool:
    """The home folder itself, what lies above it, and a relative path are passed over."""
    if folder.startswith("~/"):
        return Path(os.path.normpath(folder[2:] or ".")).parts[:1] not in ((), ("..",))
    return os.path.isabs(folder) and len(os.path.normpath(folder)) > 2


class AutoMemory:
    def __init__(self, config: Config) -> None:
        self.view, self.config = config.view, config
        variables = [("CLAUDE_CODE_DISABLE_AUTO_MEMORY", _enabled)]
        switch = config.settings.switch(
            "auto-memory", "Auto memory", ("autoMemoryEnabled",), variables
        )
        self.switch = switch._replace(cost=INSTRUCTION_TOKENS)
        env = self.view.env
        if as_flag(env.get(_REMOTE, "")) and not (
            switch.variable or env.get(_REMOTE + "_MEMORY_DIR")
        ):
            decider = f"{_REMOTE}={env[_REMOTE]}"
            self.switch = self.switch._replace(
                on=False, decider=decider, file=None, variable=_REMOTE
            )
        if variable := config.disabled_by:
            self.switch = self.switch._replace(
                on=False, decider=variable, file=None, variable=variable
            )
        named = env.get("CLAUDE_CODE_PROJECT_DIR_NAME", "") if env.get("CLAUDE_CONFIG_DIR") else ""
        name = named if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", named) else project_id(config.root)
        self.folder = config.user / "projects" / name / "memory"
        chosen, file = config.settings.find("autoMemoryDirectory")
        if chosen and _is_usable(chosen):
            self.folder = self.view.path(chosen)
            blocks, blocker = config.settings.find("permissions", _BLOCK)
            if blocks and file not in (config.user / "settings.json", *config.managed):
                decider = f"permissions.{_BLOCK} beside a project's autoMemoryDirectory"
                self.switch = self.switch._replace(on=False, decider=decider, file=blocker)

    @cached_property
    def _whole(self) -> Source:
        source = read_source(self.view, self.folder / INDEX, "auto", "index")
        return source.with_spans(*document.parse(source.raw).kept)

    @cached_property
    def index(self) -> Source:
        source = self._whole
        if not self.switch.on:
            text = f"auto memory is off, by {self.switch.decider}"
            reason = Reason("auto-memory-off", text, self.switch.file)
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
