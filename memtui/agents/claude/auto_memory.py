"""Auto memory: its switch, its folder and its index."""

import os
import re
from functools import cached_property
from pathlib import Path

from memtui.agents.claude import document
from memtui.agents.claude.config import Config, parse_flag
from memtui.agents.kit.loading.sources import read_source
from memtui.agents.kit.memory import INDEX_NAME
from memtui.agents.kit.memory.project_ids import base36
from memtui.model import Limit, Reason, Source, Span, State, Switch
from memtui.text.display import first_line
from memtui.text.lines import cut_to_limits, line_at, utf16_length

MAX_LINES = 200
MAX_UNITS = 25_000  # Of UTF-16.
INSTRUCTION_TOKENS = 500  # About 2,000 characters with current models.
TYPE_KEY = "metadata.type"

_MAX_ID_LENGTH = 200
_VALID_PROJECT_NAME = r"[A-Za-z0-9_-]{1,64}"
_QUOTED_LENGTH = 80
_BLOCK_READS_KEY = "blockReadsOutsideWorkingDirectories"


def project_id(root: Path) -> str:
    """Return the name of a project's folder under `projects/`, which is made from its path.

    Each UTF-16 unit but a letter or digit becomes a dash. A long name is cut, and gets a hash.
    """
    data = str(root).encode("utf-16-le", "replace")
    units = [int.from_bytes(data[at : at + 2], "little") for at in range(0, len(data), 2)]
    characters = "".join(chr(unit) for unit in units)
    name = re.sub(r"[^A-Za-z0-9]", "-", characters)
    if len(name) <= _MAX_ID_LENGTH:
        return name
    return f"{name[:_MAX_ID_LENGTH]}-{base36(_hash_units(units))}"


def _hash_units(units: list[int]) -> int:
    """Return the absolute value of a text's signed 32-bit hash, as Java's `hashCode` has it."""
    unsigned = 0
    for unit in units:
        unsigned = (31 * unsigned + unit) & 0xFFFFFFFF
    return min(unsigned, 2**32 - unsigned)


class AutoMemory:
    """Whether auto memory is on, where its folder is, and how much of its index is sent."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._view = config.view
        self.switch = self._read_switch()

        chosen_folder, chosen_in = config.settings.find("autoMemoryDirectory")
        if chosen_folder and _is_usable_folder(chosen_folder):
            self.folder = self._view.path(chosen_folder)
            is_project_setting = chosen_in not in (config.user_file, *config.managed_files)
            if is_project_setting:
                self._turn_off_if_reads_are_blocked()
        else:
            self.folder = self._find_default_folder()

    def _read_switch(self) -> Switch:
        """Work out whether auto memory is on, from its setting and the variables that beat it."""
        config = self._config
        setting = ("autoMemoryEnabled",)
        variables = [("CLAUDE_CODE_DISABLE_AUTO_MEMORY", _parse_disabling_flag)]
        switch = config.settings.switch(
            key="auto-memory", label="Auto memory", setting=setting, variables=variables
        )
        switch = switch._replace(cost=INSTRUCTION_TOKENS)

        if config.disabling_variable:
            variable = config.disabling_variable
            return switch._replace(on=False, decider=variable, file=None, variable=variable)

        # A remote run has no memory, unless a variable decides the switch or gives it a folder.
        remote = self._view.env.get("CLAUDE_CODE_REMOTE", "")
        has_remote_folder = self._view.env.get("CLAUDE_CODE_REMOTE_MEMORY_DIR")
        if parse_flag(remote) and not switch.variable and not has_remote_folder:
            decider = f"CLAUDE_CODE_REMOTE={remote}"
            return switch._replace(
                on=False, decider=decider, file=None, variable="CLAUDE_CODE_REMOTE"
            )
        return switch

    def _turn_off_if_reads_are_blocked(self) -> None:
        """Turn the switch off if the settings block reads outside the working folders."""
        is_blocked, file = self._config.settings.find("permissions", _BLOCK_READS_KEY)
        if is_blocked:
            decider = f"permissions.{_BLOCK_READS_KEY} beside a project's autoMemoryDirectory"
            self.switch = self.switch._replace(on=False, decider=decider, file=file)

    def _find_default_folder(self) -> Path:
        """Return `projects/ID/memory` in the user's folder.

        A variable can choose the ID, but only if CLAUDE_CONFIG_DIR is set too.
        """
        env = self._view.env
        name = env.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
        is_named = env.get("CLAUDE_CONFIG_DIR") and re.fullmatch(_VALID_PROJECT_NAME, name)
        if not is_named:
            name = project_id(self._config.main_checkout)
        return self._config.user_folder / "projects" / name / "memory"

    @cached_property
    def _uncut_index(self) -> Source:
        """The index without its frontmatter and comments, before any limit cuts it."""
        source = read_source(self._view, self.folder / INDEX_NAME, scope="auto", kind="index")
        return source.with_spans(*document.parse(source.raw).kept)

    @cached_property
    def index(self) -> Source:
        """The index's row: skipped if memory is off, waiting if it is absent, and cut if long."""
        source = self._uncut_index
        if not self.switch.on:
            text = f"auto memory is off, by {self.switch.decider}"
            return source.skipped(Reason("auto-memory-off", text, self.switch.file))
        if not self._view.exists(source.path):
            return source._replace(state=State.WAITING)
        return _cut_index(source)

    def limits(self) -> tuple[Limit, ...]:
        """Return how much of its two limits the index uses, in lines and in characters."""
        text = self._uncut_index.text
        line_count = 0
        if text:
            line_count = text.count("\n") + 1
        return (
            Limit(INDEX_NAME, line_count, MAX_LINES, "lines"),
            Limit(INDEX_NAME, utf16_length(text), MAX_UNITS, "characters"),
        )


def _parse_disabling_flag(text: str) -> bool | None:
    """Return whether a feature is on, given the variable that disables it. None means no say."""
    is_disabled = parse_flag(text)
    if is_disabled is None:
        return None
    return not is_disabled


def _is_usable_folder(written: str) -> bool:
    """Whether Claude Code accepts this value of `autoMemoryDirectory`.

    It passes over a relative path, one of at most two characters such as the disk's root, and a
    `~/` that doesn't lead below home.
    """
    if written.startswith("~/"):
        names = Path(os.path.normpath(written.removeprefix("~/"))).parts
        return bool(names) and names[0] != ".."
    return os.path.isabs(written) and len(os.path.normpath(written)) > 2


def _cut_index(index: Source) -> Source:
    """Return the index cut to its limits on lines and characters, or unchanged if it fits."""
    sent = cut_to_limits(index.text, MAX_LINES, MAX_UNITS)
    if sent == index.text:
        return index
    dropped = index.text[len(sent) :]
    kept = _shorten_spans(index.kept, len(sent))
    _, cut_offset = kept[-1]
    last_line = line_at(index.raw, cut_offset)

    # The agent's warning about the cut quotes the beginning of the first line that it drops.
    if dropped.startswith("\n"):
        sent += "\n" + first_line(dropped, _QUOTED_LENGTH)

    limits = f"{MAX_LINES} lines and {MAX_UNITS:,} characters"
    text = f"it is cut after line {last_line}: {limits} are sent"
    reason = Reason("index-cut", text, index.path, last_line + 1)
    return index._replace(state=State.CUT, reason=reason, text=sent, kept=kept)


def _shorten_spans(spans: tuple[Span, ...], length: int) -> tuple[Span, ...]:
    """Return the spans that cover just the first `length` characters of these spans."""
    shortened = []
    remaining = length
    for start, end in spans:
        if remaining <= 0:
            break
        shortened.append((start, min(end, start + remaining)))
        remaining -= end - start
    return tuple(shortened)
