"""Codex's memory: one summary for every project, which is off by default."""

from collections.abc import Iterator
from pathlib import Path

from memtui.agents.codex.config import FILE, Config
from memtui.agents.kit.loading.sources import read_whole
from memtui.model import Reason, Source, State, Switch
from memtui.text.encoding import is_utf8
from memtui.text.lines import trimmed

SUMMARY = "memory_summary.md"
HALF_BYTES = 5000
INSTRUCTION_TOKENS = 1500  # About 6,500 characters.


def folder(config: Config) -> Path:
    is_second = config.settings.find("memories", "version")[0] == "v2"
    return config.home / ("memories_v2" if is_second else "memories")


def switch(config: Config) -> Switch:
    setting, find = ("features", "memories"), config.settings.find
    (on, file), decider = find(*setting), "features.memories"
    if not file and (alias := find("features", "memory_tool"))[1]:
        (on, file), decider = alias, "features.memory_tool"
    if on and (use := find("memories", "use_memories"))[0] is False:
        (on, file), setting, decider = use, ("memories", "use_memories"), "memories.use_memories"
    scopes = {"user": config.home / FILE, "project": config.view.cwd / ".codex" / FILE}
    decider = decider if file else "the default"
    return Switch(
        "auto-memory",
        "Auto memory",
        bool(on),
        decider,
        file,
        "",
        INSTRUCTION_TOKENS,
        setting,
        scopes,
    )


def rows(config: Config, switch: Switch) -> list[Source]:
    view, path = config.view, folder(config) / SUMMARY
    if not view.is_file(path):
        return []
    row = read_whole(view, path, "global", "index")
    if not switch.on:
        return [row.skipped(Reason("auto-memory-off", f"memory is off, by {switch.decider}", path))]
    if not row.sent or not is_utf8(view.read(path).data):
        return [
            row.skipped(row.notes[0] if row.notes else Reason("unreadable", "it can't be read"))
        ]
    start, end = trimmed(row.raw, space=None)
    data = row.raw[start:end].encode()
    if len(data) <= 2 * HALF_BYTES:
        return [row.with_spans((start, end))]
    head, tail = (
        half.decode("utf-8", "ignore") for half in (data[:HALF_BYTES], data[-HALF_BYTES:])
    )
    text = f"over {2 * HALF_BYTES:,} bytes it loses its middle, here {len(data) - 2 * HALF_BYTES:,}"
    reason = Reason("index-cut", text, path, row.raw.count("\n", 0, start + len(head)) + 1)
    kept = ((start, start + len(head)), (end - len(tail), end))
    return [row._replace(state=State.CUT, reason=reason, text=f"{head}…{tail}", kept=kept)]


def unsent(config: Config) -> Iterator[Source]:
    reason = Reason("global", "only the summary is sent; the agent reads this when it needs it")
    for path in config.view.walk(folder(config)):
        if path.suffix == ".md" and path.name != SUMMARY:
            row = read_whole(config.view, path, "global", "main")
            yield row._replace(state=State.STORED, reason=reason)
