"""Tell the differences that a change means from those that it doesn't.

An intent's aims are of two sorts. One with no text retargets a file: it changes when the file and
its imports are sent. One with a text has put that text into a file, to be sent when the file is.
"""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.model import Source
from memtui.store.changes.gate.lines import LineCounts
from memtui.store.changes.gate.replaying.occasions import AT_START, NEVER, OccasionSet
from memtui.store.changes.gate.replaying.reading import Holders, Reading
from memtui.store.changes.gate.replaying.replay import Replay
from memtui.store.changes.gate.replaying.scenario import Difference, Scenario
from memtui.store.changes.intent import Aim, Intent

_IMPORT_PATTERN = r"@\S+"


class Unintended(NamedTuple):
    """The occasions on which a line would be lost, gained or repeated without that being meant."""

    lost: OccasionSet = NEVER
    gained: OccasionSet = NEVER
    repeated: OccasionSet = NEVER
    may_repeat_by_chance: bool = False  # The line is meant to arrive, and other files may have it.


class IntentFilter:
    """The lines that a change means to delete, write or aim, for telling which effects it means."""

    def __init__(self, replay: Replay, intent: Intent) -> None:
        self._replay = replay
        self._intent = intent
        self._top = replay.before.view.cwd

        old_lines = Counter[str]()
        new_lines = Counter[str]()
        for edit in replay.change.edits:
            old_lines.update(self._count_lines_in_bytes(edit.before.data))
            new_lines.update(self._count_lines_in_bytes(edit.after.data))
        deleted_copies = self._count_lines_in_texts(intent.deleted_copies)
        # Each text that moves to another file is among `respelt`. Lines are compared in their old
        # spelling, so its old form is the one that stands among the new lines.
        carried_lines = self._count_lines_in_texts([old_text for old_text, _ in intent.respelt])
        # The gate has made sure by now that a line leaves the files only if that is meant.
        self._deleted_lines = (old_lines - new_lines).keys() - deleted_copies.keys()
        # These are new, and not carried over from another file.
        self.written_lines = (new_lines - old_lines).keys() - carried_lines.keys()

        self._occasions_by_file: dict[tuple[str, Path], OccasionSet] = {}
        self._occasions_by_holders: dict[Holders, OccasionSet] = {}

    def _count_lines_in_bytes(self, data: bytes | None) -> LineCounts:
        """Count a file's lines as an agent reads them: as UTF-8, whatever its real encoding."""
        text = (data or b"").decode("utf-8", "replace")
        return self._replay.same_lines.count_lines(text)

    def _count_lines_in_texts(self, texts: list[str]) -> LineCounts:
        return self._replay.same_lines.count_lines("\n".join(texts))

    def find_unintended(self, scenario: Scenario, difference: Difference) -> Unintended:
        """Return the part of one line's difference that the change doesn't mean to make."""
        is_anything_meant = self._intent.undoes or scenario.agent in self._intent.unchecked_agents
        if is_anything_meant:
            return Unintended()
        line = difference.line
        lost = difference.lost
        if line in self._deleted_lines:
            lost = NEVER
        repeated = difference.repeated

        all_aims = self._aims_by_line.get(line, [])
        new_skill = _find_new_skill(all_aims)
        if new_skill:
            if scenario.after.offers_skill(new_skill):  # The agent can still get at the line.
                lost = NEVER
            return Unintended(lost, difference.gained, repeated)
        if line in self.written_lines and not all_aims:
            return Unintended(lost, NEVER, repeated, may_repeat_by_chance=True)
        aims = [aim for aim in all_aims if aim.agent == scenario.agent or aim.others_follow]
        if not aims:
            return Unintended(lost, difference.gained, repeated)
        if any(aim.only_gains for aim in aims):
            return Unintended(lost, NEVER, repeated)
        return self._find_off_target(scenario, difference, aims, lost)

    def _find_off_target(
        self, scenario: Scenario, difference: Difference, aims: list[Aim], lost: OccasionSet
    ) -> Unintended:
        """Find where a line that is aimed at some occasions would miss those, or arrive on others.

        Sets of occasions are bit masks. `lost` is the line's loss, less what its deletion explains.
        A file is retargeted for an agent if the change means to alter when that agent sends it.
        That agent is meant to gain its lines anywhere. Started in the project's top folder, it is
        meant to lose them too, except where another file still imports them.
        """
        wanted = self._wanted_occasions(aims, difference.line)
        retargeted_agents = _retargeted_agents(aims)
        is_retargeted_for_agent = scenario.agent in retargeted_agents

        gained = difference.gained & ~wanted
        if is_retargeted_for_agent or self._covers_start_subfolder(scenario, wanted):
            gained = NEVER

        is_carried_into_unsent_file = not wanted and not retargeted_agents
        if is_retargeted_for_agent and scenario.folder == self._top:
            lost &= self._when_still_imported(scenario, difference.old_source, aims)
        elif not is_carried_into_unsent_file:
            lost &= wanted
        return Unintended(lost, gained, difference.repeated, may_repeat_by_chance=True)

    def _when_still_imported(
        self, scenario: Scenario, source: Source | None, aims: list[Aim]
    ) -> OccasionSet:
        """Return the occasions on which, after the change, a file that imports `source` is sent.

        There are none if the source wasn't an import, or if an aim is at its own file.
        """
        if not source or not source.importer:
            return NEVER
        if any(aim.file == source.path for aim in aims):
            return NEVER
        occasions = NEVER
        for row in scenario.after.rows_of(source.path):
            if row.importer:
                occasions |= self._when_file_is_sent(scenario.agent, row.importer)
        return occasions

    def _covers_start_subfolder(self, scenario: Scenario, wanted: OccasionSet) -> bool:
        """Whether the agent is started in a subfolder that has paths, all of them in `wanted`.

        What holds for a whole subfolder may load at a start in that folder.
        """
        if scenario.folder == self._top:
            return False
        paths_in_folder = self._replay.occasions.for_start_in(scenario.folder) & ~AT_START
        if not paths_in_folder:
            return False
        unwanted_paths = paths_in_folder & ~wanted
        return not unwanted_paths

    def _wanted_occasions(self, aims: list[Aim], line: str) -> OccasionSet:
        """Return the occasions on which these aims mean a line to be sent.

        An aim with no text wants it whenever the aim's agent would get it after the change. An aim
        with a text wants it whenever that agent would send the file that the text was put into.
        """
        wanted = NEVER
        for agent in _retargeted_agents(aims):
            wanted |= self._when_line_is_sent(agent, line)
        for aim in aims:
            if aim.text is not None:
                wanted |= self._when_file_is_sent(aim.agent, aim.file)
        return wanted

    def _when_line_is_sent(self, agent: str, line: str) -> OccasionSet:
        """Return the occasions on which an agent started at the top would get a line."""
        reading = self._replay.top_scenarios[agent].after
        holders = reading.holders_of(line)
        if holders not in self._occasions_by_holders:
            self._occasions_by_holders[holders] = reading.when_sent(self._replay.occasions, holders)
        return self._occasions_by_holders[holders]

    def _when_file_is_sent(self, agent: str, file: Path) -> OccasionSet:
        """Return the occasions on which an agent started at the top would send a file."""
        if (agent, file) not in self._occasions_by_file:
            reading = self._replay.top_scenarios[agent].after
            occasions = NEVER
            for row in reading.rows_of(file):
                if row.is_sent or (row.text and row.trigger):
                    occasions |= self._replay.occasions.for_trigger(
                        reading.analysis.dialect, row.trigger
                    )
            self._occasions_by_file[agent, file] = occasions
        return self._occasions_by_file[agent, file]

    @cached_property
    def _aims_by_line(self) -> dict[str, list[Aim]]:
        """The intent's aims that cover each line."""
        aims_by_line: dict[str, list[Aim]] = {}
        for aim in dict.fromkeys(self._intent.aims):
            for line in self._lines_covered_by(aim):
                aims_by_line.setdefault(line, []).append(aim)
        return aims_by_line

    def _lines_covered_by(self, aim: Aim) -> set[str]:
        """Return the lines of an aim's text, or else those of its file before and after the change.

        Lines newly typed into a file that exists are left out: they are for all who read the file.
        """
        replay = self._replay
        if aim.text is not None:
            return set(replay.same_lines.count_lines(aim.text))
        scenario = replay.top_scenarios[aim.agent]
        view = replay.before.view
        new_path = replay.moves.get(view.location(aim.file), aim.file)
        lines = self._lines_with_imports(scenario.before, aim.file)
        lines |= self._lines_with_imports(scenario.after, new_path)
        if view.exists(aim.file):
            lines -= self.written_lines
        return lines

    def _lines_with_imports(self, reading: Reading, path: Path) -> set[str]:
        """Return the lines of a file and of all that it imports, both as sent and as written."""
        same_lines = self._replay.same_lines
        lines: set[str] = set()
        for row in reading.rows_with_imports(path):
            lines.update(reading.lines_of(row))
            lines.update(same_lines.count_lines(row.raw))
            if "@" in row.raw:
                # An import that is expanded in place cuts its line in pieces.
                cut_at_imports = re.sub(_IMPORT_PATTERN, "\n", row.raw)
                lines.update(same_lines.count_lines(cut_at_imports))
        return lines


def _find_new_skill(aims: list[Aim]) -> Path | None:
    """Return the file of the skill that one of these aims makes, if one does."""
    for aim in aims:
        if aim.mode == "skill":
            return aim.file
    return None


def _retargeted_agents(aims: list[Aim]) -> set[str]:
    """Return the agents for which one of these aims changes when a whole file is sent."""
    return {aim.agent for aim in aims if aim.text is None}
