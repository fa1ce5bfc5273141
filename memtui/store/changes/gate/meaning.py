"""Tell the differences that a change means from those that it doesn't."""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.model import Source
from memtui.store.changes.gate.lines import Lines
from memtui.store.changes.gate.occasions import AT_START
from memtui.store.changes.gate.reading import Holders
from memtui.store.changes.gate.replay import Difference, Replay, Scene
from memtui.store.changes.intent import Aim, Intent


class Unmeant(NamedTuple):
    """The occasions on which a line would fare otherwise than was meant."""

    lost: int = 0
    new: int = 0
    repeated: int = 0
    may_be_chance: bool = False  # The line is meant to arrive, and other files may have it too.


class Meaning:
    def __init__(self, replay: Replay, intent: Intent) -> None:
        self._replay = replay
        self._intent = intent
        self._top = replay.before.view.cwd
        before = Counter[str]()
        after = Counter[str]()
        for edit in replay.change.edits:
            before.update(self._lines_in(edit.before.data))
            after.update(self._lines_in(edit.after.data))
        copies = self._lines_of_texts(intent.deleted_copies)
        carried = self._lines_of_texts([text for text, _ in intent.respelt])
        # The gate has made sure by now that no other line leaves the files.
        self._deleted = (before - after).keys() - copies.keys()
        self.written = (after - before).keys() - carried.keys()
        self._wanted_for_file: dict[tuple[str, Path], int] = {}
        self._wanted_for_holders: dict[Holders, int] = {}

    def _lines_in(self, data: bytes | None) -> Lines:
        """As an agent reads the bytes."""
        return self._replay.same_lines.in_text((data or b"").decode("utf-8", "replace"))

    def _lines_of_texts(self, texts: list[str]) -> Lines:
        return self._replay.same_lines.in_text("\n".join(texts))

    def unmeant(self, scene: Scene, difference: Difference) -> Unmeant:
        if self._intent.undoes or scene.agent in self._intent.agents_reset:
            return Unmeant()
        line = difference.line
        lost = 0 if line in self._deleted else difference.lost
        all_aims = self._aims_by_line.get(line, [])
        if line in self.written and not all_aims:
            return Unmeant(lost, 0, difference.repeated, may_be_chance=True)
        aims = [aim for aim in all_aims if aim.agent == scene.agent or aim.others_follow]
        if not aims:
            return Unmeant(lost, difference.new, difference.repeated)
        if any(aim.only_gains for aim in aims):
            return Unmeant(lost, 0, difference.repeated)
        return self._off_target(scene, difference, aims, lost)

    def _off_target(
        self, scene: Scene, difference: Difference, aims: list[Aim], lost: int
    ) -> Unmeant:
        """Where a line that is aimed at some occasions would arrive on others, or miss those."""
        wanted = self._wanted(aims, difference.line)
        retargeted_for = {aim.agent for aim in aims if aim.text is None}
        is_own_file = scene.agent in retargeted_for
        new = difference.new & ~wanted
        if is_own_file or self._is_wanted_throughout(scene, wanted):
            new = 0
        if is_own_file and scene.folder == self._top:
            lost &= self._still_imported(scene, difference.old_source, aims)
        elif wanted or retargeted_for:
            lost &= wanted  # Otherwise it was carried into a file that is never sent.
        return Unmeant(lost, new, difference.repeated, may_be_chance=True)

    def _still_imported(self, scene: Scene, source: Source | None, aims: list[Aim]) -> int:
        """When the agent sends a file that imports this one, unless this one is aimed anew."""
        if not (source and source.importer) or any(aim.file == source.path for aim in aims):
            return 0
        occasions = 0
        for row in scene.after.rows_of(source.path):
            if row.importer:
                occasions |= self._occasions_of_file(scene.agent, row.importer)
        return occasions

    def _is_wanted_throughout(self, scene: Scene, wanted: int) -> bool:
        """What holds for a whole subfolder may load at a start in that folder."""
        if scene.folder == self._top:
            return False
        files_here = self._replay.occasions.within(scene.folder) & ~AT_START
        return bool(files_here) and not files_here & ~wanted

    def _wanted(self, aims: list[Aim], line: str) -> int:
        """The occasions on which a line is meant to be sent."""
        wanted = 0
        for agent in {aim.agent for aim in aims if aim.text is None}:
            reading = self._replay.from_top[agent].after
            holders = reading.holders(line)
            if holders not in self._wanted_for_holders:
                at_least_once = reading.copies(self._replay.occasions, holders)[0]
                self._wanted_for_holders[holders] = at_least_once
            wanted |= self._wanted_for_holders[holders]
        for aim in aims:
            if aim.text is not None:
                wanted |= self._occasions_of_file(aim.agent, aim.file)
        return wanted

    def _occasions_of_file(self, agent: str, file: Path) -> int:
        """When the agent sends a file, after the change."""
        if (agent, file) not in self._wanted_for_file:
            reading = self._replay.from_top[agent].after
            occasions = 0
            for row in reading.rows_of(file):
                if row.sent or (row.text and row.trigger):
                    occasions |= self._replay.occasions.of(reading.analysis.dialect, row.trigger)
            self._wanted_for_file[agent, file] = occasions
        return self._wanted_for_file[agent, file]

    @cached_property
    def _aims_by_line(self) -> dict[str, list[Aim]]:
        found: dict[str, list[Aim]] = {}
        for aim in dict.fromkeys(self._intent.aims):
            for line in self._lines_of(aim):
                found.setdefault(line, []).append(aim)
        return found

    def _lines_of(self, aim: Aim) -> set[str]:
        replay = self._replay
        if aim.text is not None:
            return set(replay.same_lines.in_text(aim.text))
        scene = replay.from_top[aim.agent]
        view = replay.before.view
        new_path = replay.moves.get(view.location(aim.file), aim.file)
        lines: set[str] = set()
        for reading, path in ((scene.before, aim.file), (scene.after, new_path)):
            for row in reading.with_imports(path):
                lines.update(reading.lines_of(row), replay.same_lines.in_text(row.raw))
                if "@" in row.raw:  # An import that is expanded in place cuts its line in pieces.
                    lines.update(replay.same_lines.in_text(re.sub(r"@\S+", "\n", row.raw)))
        if view.exists(aim.file):
            lines -= self.written  # What is typed into a file is for all who read that file.
        return lines
