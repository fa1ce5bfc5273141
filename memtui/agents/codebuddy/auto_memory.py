"""Auto memory: its switches, its folder and its index."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from memtui.agents.codebuddy import FOLDER
from memtui.agents.kit.loading.settings import Settings
from memtui.agents.kit.loading.sources import read_source, skipped_sources
from memtui.agents.kit.memory import INDEX_NAME
from memtui.agents.kit.memory.project_ids import base36
from memtui.disk.view import DiskView
from memtui.formats.settings import jsonc
from memtui.model import Limit, Reason, Source, Span, State, Switch
from memtui.text.lines import cut_to_limits, line_at, trimmed_span, utf16_length

# How much of the index is sent.
MAX_LINES = 200
MAX_UNITS = 40_000
# What the agent's own instructions for auto memory cost, with typed memory and without.
TYPED_TOKENS = 2800
UNTYPED_TOKENS = 580

_MAX_ID_BYTES = 255
_SHORTENED_ID_BYTES = 180
_PATH_SEPARATORS = r"[-/\\:]+"
_UNSAFE_IN_FOLDER_NAME = r"[/\\\0]"


def project_id(folder: Path) -> str:
    """Return the name under which the agent keeps a project's data: its path, with dashes.

    A name that is too long for a folder is cut short, and ends in a hash of the whole.
    """
    name = re.sub(_PATH_SEPARATORS, "-", str(folder)).strip("-")
    name_bytes = name.encode("utf-8", "replace")
    if len(name_bytes) <= _MAX_ID_BYTES:
        return name
    short_name = name_bytes[:_SHORTENED_ID_BYTES].decode("utf-8", "ignore")
    return f"{short_name}-{base36(_djb2_hash(name_bytes))}"


def _djb2_hash(data: bytes) -> int:
    """Return the 32-bit djb2 hash of some bytes, in its variant with XOR."""
    digest = 5381
    for byte in data:
        digest = ((33 * digest) ^ byte) & 0xFFFFFFFF
    return digest


class AutoMemory:
    """What CodeBuddy remembers by itself: whether it does, where, and how much of it is sent."""

    def __init__(self, view: DiskView, user_folder: Path) -> None:
        self.view = view
        settings_files = {
            "user": user_folder / "settings.json",
            "project": view.cwd / FOLDER / "settings.json",
            "local": view.cwd / FOLDER / "settings.local.json",
        }
        self.settings = Settings(view, settings_files, _parse_settings)
        self.typed_switch = _read_typed_memory_switch(self.settings)
        self.switch = _read_auto_memory_switch(self.settings, is_typed=self.typed_switch.on)
        self.type_key = "type" if self.typed_switch.on else ""

        name = project_id(view.cwd)
        self.newer_folder = user_folder / "projects" / name / "memory"
        self.older_folder = user_folder / "memories" / name
        self.global_folder = user_folder / "memories" / "global"

    # The folder.

    @cached_property
    def folder(self) -> Path:
        """The memory folder in use: the team's, or the newer one, unless only the older exists."""
        if self._is_team_memory_on():
            # A settings file must not steer writes to another folder.
            user = re.sub(_UNSAFE_IN_FOLDER_NAME, "-", self._find_team_user())
            return self.view.cwd / FOLDER / "memories" / f"@{user}"
        if not self.view.exists(self.newer_folder) and self.view.exists(self.older_folder):
            return self.older_folder
        return self.newer_folder

    def _is_team_memory_on(self) -> bool:
        """Whether memory is kept in the project, for the team. The variable beats the setting."""
        variable = self.settings.variable("CODEBUDDY_TEAM_MEMORY_ENABLED").text
        if variable is not None:
            return _says_true(variable)
        return bool(self.settings.find("memory", "teamMemory", "enabled").value)

    def _find_team_user(self) -> str:
        """Return the user's name in team memory: from the settings, from git, or the login's."""
        from memtui.disk.files import run_git

        view = self.view
        from_variable = self.settings.variable("CODEBUDDY_USER_ID").text
        if from_variable:
            return from_variable
        from_setting = self.settings.find("memory", "teamMemory", "userId").value
        if from_setting:
            return str(from_setting)
        from_git = run_git(view.environment, view.cwd, "config", "user.name") or ""
        return (
            from_git.strip() or view.env.get("USER") or view.env.get("USERNAME") or view.home.name
        )

    # The index.

    @cached_property
    def index(self) -> Source:
        """The row of the project's index. While there is no such file, it is waiting."""
        source = read_source(self.view, self.folder / INDEX_NAME, scope="auto", kind="index")
        if not self.switch.on:
            text = f"auto memory is off, by {self.switch.decider}"
            return source.skipped(Reason("auto-memory-off", text, self.switch.file))
        if not self.view.exists(source.path):
            return source._replace(state=State.WAITING)
        if source.state is State.SKIPPED:
            return source
        return self._cut_to_limits(source)

    def _cut_to_limits(self, index: Source) -> Source:
        """Return the index's row with only the part that is sent, and a reason that says so."""
        start, end = self._counted_span(index.raw)
        sent_text = cut_to_limits(index.raw[start:end], MAX_LINES, MAX_UNITS)
        cut = start + len(sent_text)
        index = index.with_spans((start, cut))

        lost_text = index.raw[cut:end]
        if lost_text.strip():
            last_line = line_at(index.raw, cut)
            limits = f"{MAX_LINES} lines and {MAX_UNITS:,} characters"
            text = f"it is cut after line {last_line}: {limits} are sent"
            reason = Reason("index-cut", text, index.path, last_line + 1)
            return index._replace(state=State.CUT, reason=reason)

        manual_says = ""
        if self.folder == self.newer_folder:
            manual_says = "auto memory is kept in memories/, not projects/"
        reason = Reason("always", "the index loads at every start", index.path, manual=manual_says)
        return index._replace(reason=reason)

    def _counted_span(self, index_text: str) -> Span:
        """Return the part of the index that its limits apply to. Typed memory trims it first."""
        if self.typed_switch.on:
            return trimmed_span(index_text)
        return 0, len(index_text)

    def measure_limits(self) -> list[Limit]:
        """Return how many lines and characters the index has, against what is sent of each."""
        start, end = self._counted_span(self.index.raw)
        text = self.index.raw[start:end].rstrip("\n")
        line_count = 0
        if text:
            line_count = text.count("\n") + 1
        return [
            Limit(INDEX_NAME, line_count, MAX_LINES, "lines"),
            Limit(INDEX_NAME, utf16_length(text), MAX_UNITS, "characters"),
        ]

    def read_global_index(self) -> Source:
        """Return the row of the index for every project, which isn't sent at start-up."""
        source = read_source(
            self.view, self.global_folder / INDEX_NAME, scope="global", kind="index"
        )
        text = "global memories are read only when the agent looks for them"
        return source._replace(state=State.STORED, reason=Reason("global", text, source.path))

    def plan_rows(self) -> list[Source]:
        """Return the rows for the plan: the index if it exists, and any older memory it hides."""
        rows = []
        if self.view.exists(self.index.path):
            rows.append(self.index)
        if self.folder == self.newer_folder:
            rows += self._hidden_older_folder_rows()
        return rows

    def _hidden_older_folder_rows(self) -> list[Source]:
        """Return a skipped row that stands for the older folder: its index, or its first file."""
        files = [path for path in self.view.children(self.older_folder) if path.suffix == ".md"]
        if not files:
            return []
        shown_file = self.older_folder / INDEX_NAME
        if shown_file not in files:
            shown_file = files[0]
        text = f"only the newer folder is read, even if it is empty: {self.newer_folder}"
        reason = Reason("older-folder-hidden", text, manual="this older folder is the one in use")
        return skipped_sources(self.view, [shown_file], scope="auto", kind="index", reason=reason)


# The settings.


def _parse_settings(data: bytes) -> dict[str, Any]:
    return jsonc.loads(data.decode("utf-8", "replace"))


def _read_typed_memory_switch(settings: Settings) -> Switch:
    """Work out whether memories have types, which makes the agent's instructions longer."""
    variables = [("CODEBUDDY_TYPED_MEMORY_ENABLED", _does_not_say_false)]
    setting = ("memory", "typedMemory")
    switch = settings.switch(
        key="typed-memory", label="Typed memory", setting=setting, variables=variables
    )
    return switch._replace(cost=TYPED_TOKENS - UNTYPED_TOKENS)


def _read_auto_memory_switch(settings: Settings, is_typed: bool) -> Switch:
    """Work out whether auto memory is on, and what the agent's instructions for it cost."""
    variables = [
        ("CODEBUDDY_DISABLE_AUTO_MEMORY", _read_disabling_variable),
        ("CODEBUDDY_MEMORY_ENABLED", _says_true),
    ]
    setting = ("memory", "autoMemoryEnabled")
    switch = settings.switch(
        key="auto-memory", label="Auto memory", setting=setting, variables=variables
    )
    cost = TYPED_TOKENS if is_typed else UNTYPED_TOKENS
    return switch._replace(cost=cost)


def _says_true(text: str) -> bool:
    return text.lower() in ("true", "1")


def _does_not_say_false(text: str) -> bool:
    return text.lower() not in ("false", "0")


def _read_disabling_variable(text: str) -> bool | None:
    """Whether a DISABLE variable leaves its switch on. Any text but 1 or 0 is ignored: None."""
    if text == "1":
        return False
    if text == "0":
        return True
    return None
