"""Codex's memory: one summary for every project, which is off by default."""

from pathlib import Path

from memtui.agents.codex.config import CONFIG_FILE, FOLDER, Config
from memtui.agents.kit.loading.sources import read_whole
from memtui.model import Reason, Source, State, Switch
from memtui.text.encoding import is_utf8
from memtui.text.lines import line_at, trimmed_span

SUMMARY = "memory_summary.md"
MAX_SUMMARY_BYTES = 10_000
INSTRUCTION_TOKENS = 1500  # About 6,500 characters.


def find_folder(config: Config) -> Path:
    """Return the folder that holds the memories, which depends on their version."""
    version, _ = config.settings.find("memories", "version")
    if version == "v2":
        return config.home / "memories_v2"
    return config.home / "memories"


def read_switch(config: Config) -> Switch:
    """Work out whether memory is on, and which setting decides that.

    `features.memories` turns it on, unless its older name `memory_tool` is set, which wins.
    `memories.use_memories` can turn it off again.
    """
    setting = ("features", "memory_tool")
    is_on, file = config.settings.find(*setting)
    if not file:
        setting = ("features", "memories")
        is_on, file = config.settings.find(*setting)
    decider = ".".join(setting)
    if not file:
        decider = "the default"

    is_used, use_file = config.settings.find("memories", "use_memories")
    if is_on and is_used is False:
        setting = ("memories", "use_memories")
        decider = "memories.use_memories"
        is_on = False
        file = use_file

    return Switch(
        key="auto-memory",
        label="Auto memory",
        on=bool(is_on),
        decider=decider,
        file=file,
        cost=INSTRUCTION_TOKENS,
        setting=setting,
        scopes={"user": config.user_file, "project": config.view.cwd / FOLDER / CONFIG_FILE},
    )


def load_summary(config: Config, switch: Switch) -> Source | None:
    """Return the row for the memory summary, or None if there is no such file."""
    view = config.view
    path = find_folder(config) / SUMMARY
    if not view.is_file(path):
        return None
    row = read_whole(view, path, scope="global", kind="index")
    if not switch.on:
        return row.skipped(Reason("auto-memory-off", f"memory is off, by {switch.decider}", path))
    if row.is_sent and is_utf8(view.read(path).data):
        return _trim_and_cut(row)
    if row.encoding_note:
        return row.skipped(row.encoding_note)
    return row.skipped(Reason("unreadable", "it can't be read"))


def _trim_and_cut(summary: Source) -> Source:
    """Return the summary without white space at its ends, and without its middle if too long."""
    start, end = trimmed_span(summary.raw, space=None)
    data = summary.raw[start:end].encode()
    if len(data) <= MAX_SUMMARY_BYTES:
        return summary.with_spans((start, end))

    half = MAX_SUMMARY_BYTES // 2
    head = data[:half].decode("utf-8", "ignore")
    tail = data[-half:].decode("utf-8", "ignore")
    head_end = start + len(head)
    tail_start = end - len(tail)

    lost_bytes = len(data) - MAX_SUMMARY_BYTES
    text = f"over {MAX_SUMMARY_BYTES:,} bytes it loses its middle, here {lost_bytes:,}"
    return summary._replace(
        state=State.CUT,
        reason=Reason("index-cut", text, summary.path, line_at(summary.raw, head_end)),
        text=f"{head}…{tail}",
        kept=((start, head_end), (tail_start, end)),
    )


def read_stored_notes(config: Config) -> list[Source]:
    """Return a row for each Markdown file of the memory folder, other than the summary."""
    reason = Reason("global", "only the summary is sent; the agent reads this when it needs it")
    rows = []
    for path in config.view.walk(find_folder(config)):
        if path.suffix == ".md" and path.name != SUMMARY:
            row = read_whole(config.view, path, scope="global", kind="main")
            rows.append(row._replace(state=State.STORED, reason=reason))
    return rows
