"""Touches played in turn over an analysis, and the verdict on each source."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.agents.api import Touches
from memtui.agents.kit.loading.sources import folders_between
from memtui.analysis import Analysis, Touch
from memtui.model import Reason, Source, State, Trigger, Verdict


class Turn(NamedTuple):
    """One touch, and what came of it."""

    touch: Touch
    passed_over: Reason | None  # Why the touch triggers nothing at all.
    # By the id of each source that was tried: whether its trigger fired, or None if unknown.
    hits: dict[object, bool | None]
    injected: list[Source]  # The sources that this touch sent.
    is_mention: bool

    @property
    def is_unknown(self) -> bool:
        """Whether memtui can't know if this kind of touch triggers anything."""
        return self.passed_over is not None and self.passed_over.code == "unknown"


def _is_mentioned(trigger: Trigger, typed: Path) -> bool | None:
    """Whether a typed `@name` is the trigger's. If not, None where the model may ask for it."""
    if typed.name == f"@{trigger.mention}":
        return True
    if trigger.by_model:
        return None
    return False


class Conversation:
    """Touches played in turn over an analysis. Verdicts are about the last one."""

    def __init__(
        self, analysis: Analysis, touches: Sequence[Touch] = (), instead: Source | None = None
    ) -> None:
        """Play the touches. `instead` takes the place of the row with its id."""
        self.analysis = analysis
        self.turns: list[Turn] = []
        self._replacements: dict[object, Source] = {}
        if instead:
            self._replacements[instead.id] = instead
        self._verdicts: dict[object, Verdict] = {}
        # The turn that sent each source, by its sending key. None stands for start-up.
        self._sent_by: dict[object, Turn | None] = {}
        for source in analysis.at_start:
            self._sent_by[source.sending_key] = None
        for touch in touches:
            self.turns.append(self._play(touch))

    def _play(self, touch: Touch) -> Turn:
        """Play one touch, unless the agent passes it over, and return its turn."""
        agent_touches = self.analysis.touches
        is_mention = self.analysis.is_mention(touch.path)
        passed_over = None
        if agent_touches and not is_mention:
            passed_over = agent_touches.passes_over(touch.path, touch.tool)
        turn = Turn(touch, passed_over, hits={}, injected=[], is_mention=is_mention)
        if not agent_touches or passed_over:
            return turn

        if agent_touches.skips_files_it_has_read and not is_mention:
            # A copy of the turn, since this one doesn't count as having sent the file.
            self._sent_by.setdefault(self.analysis.view.real(touch.path), turn._replace())
        self._send_triggered(agent_touches, turn)
        earlier = [source for past in self.turns for source in past.injected]
        turn.injected[:] = agent_touches.delivered(touch.path, turn.injected, earlier)
        return turn

    def _send_triggered(self, touches: Touches, turn: Turn) -> None:
        """Try a turn on each source that it reaches, and send those that trigger and are new."""
        from memtui.formats.globs.explain import trigger_matches  # No first frame needs it.

        path = turn.touch.path
        for source in self._find_reached(touches, turn):
            source_id = source.id
            if source_id in self._replacements:
                source = self._replacements[source_id]
            trigger = source.trigger
            if not trigger or bool(trigger.mention) != turn.is_mention:
                continue  # A mention fires only triggers that wait for one, and a path the others.
            if turn.is_mention:
                hit = _is_mentioned(trigger, path)
            else:
                matched_path = touches.as_matched(path, trigger.base)
                hit = trigger_matches(self.analysis.dialect, trigger, matched_path)
            turn.hits[source_id] = hit
            if hit and source.sending_key not in self._sent_by:
                self._sent_by[source.sending_key] = turn
                turn.injected.append(source._replace(state=State.TRIGGERED))

    def _find_reached(self, touches: Touches, turn: Turn) -> Sequence[Source]:
        """Return the sources that a turn is tried on. A mention can reach any in the plan."""
        if turn.is_mention:
            return self.analysis.plan.sources
        earlier_paths = [past.touch.path for past in self.turns if not past.passed_over]
        return [*touches.remembered(earlier_paths), *touches.reached(turn.touch.path)]

    @cached_property
    def sent(self) -> list[Source]:
        """Everything that the model has by now, in order."""
        sent = list(self.analysis.at_start)
        for turn in self.turns:
            sent += turn.injected
        return sent

    @cached_property
    def sources(self) -> list[Source]:
        """Every row in its present state, with the nested files on the way to each touched path."""
        folders: list[Path] = []
        for turn in self.turns:
            folders += folders_between(turn.touch.path, self.analysis.view.cwd)
        rows = self.analysis.with_nested(folders)
        rows.update(self._replacements)
        for turn in self.turns:
            for source in turn.injected:
                rows[source.id] = source
        return list(rows.values())

    def hit(self, source: Source) -> bool | None:
        """Whether the last touch fired a source's trigger, even if it had been sent before.

        None means that memtui can't know.
        """
        return self.turns[-1].hits.get(source.id, False)

    def injected_now(self, source: Source) -> bool:
        """Whether the last touch is the one that sent a source."""
        if not self.hit(source):
            return False
        return self._sent_by.get(source.sending_key) is self.turns[-1]

    def is_for_another_folder(self, source: Source) -> bool:
        """Whether a source waits for a folder that the last path isn't in, and wasn't tried."""
        if not source.trigger or not source.trigger.within:
            return False
        turn = self.turns[-1]
        if source.id in turn.hits:
            return False
        return not turn.touch.path.is_relative_to(source.trigger.within)

    def waits_for_another_kind(self, source: Source) -> bool:
        """Whether it waits for a mention and the last touch was of a path, or the reverse."""
        if not source.trigger:
            return False
        return bool(source.trigger.mention) != self.turns[-1].is_mention

    def could_trigger(self, source: Source) -> bool:
        """Whether a user might expect the last touch to trigger a source that has a trigger."""
        trigger = source.trigger
        if trigger and not trigger.mention and not trigger.within:  # Most rules, on each key.
            return not self.turns[-1].is_mention
        return not (self.waits_for_another_kind(source) or self.is_for_another_folder(source))

    @cached_property
    def misses(self) -> list[Source]:
        """The waiting sources that the last touch could have triggered, and didn't."""
        waiting = [source for source in self.sources if source.state is State.WAITING]
        return [source for source in waiting if self.could_trigger(source)]

    def nearest_first(self, misses: Iterable[Source]) -> list[Source]:
        return sorted(misses, key=lambda source: self.verdict(source).closeness, reverse=True)

    def verdict(self, source: Source) -> Verdict:
        """Return whether the last touch sends a source, and why. The answer is cached."""
        key = (source.id, source.trigger)
        if key not in self._verdicts:
            self._verdicts[key] = self._with_evidence(source, self._judge(source))
        return self._verdicts[key]

    def _with_evidence(self, source: Source, verdict: Verdict) -> Verdict:
        """Return a verdict on a touch with the evidence for touches, unless it has its own."""
        touches = self.analysis.touches
        if not touches or not touches.evidence or verdict.reason.evidence:
            return verdict
        if not self.turns or not source.trigger:
            return verdict
        return verdict._replace(reason=verdict.reason._replace(evidence=touches.evidence))

    def _judge(self, source: Source) -> Verdict:
        """Work out whether the last touch sends a source, and the cause if it doesn't.

        A verdict's first value says whether it is sent, and is None if memtui can't know.
        """
        trigger = source.trigger
        if not self.turns or not trigger or self.waits_for_another_kind(source):
            hit = None if source.state is State.UNKNOWN else False
            return Verdict(hit, source.reason)
        turn = self.turns[-1]
        if turn.passed_over:
            return Verdict(None if turn.is_unknown else False, turn.passed_over)
        if source.id not in turn.hits:
            return self._explain_not_reached(source, trigger)
        if self._was_cut_now(source):
            return Verdict(bool(source.text), source.reason)

        verdict = self._explain_trigger(source, trigger)
        if verdict.hit is False and self._touches_a_folder:
            text = "the path is a folder, and patterns are tried on files"
            reason = Reason("is-folder", text, source.path)
            return Verdict(False, reason, verdict.pattern, verdict.shown_path)
        if verdict.hit and source.sending_key in self._sent_by and not self.injected_now(source):
            return self._explain_already_sent(source, verdict)
        return verdict

    def _was_cut_now(self, source: Source) -> bool:
        """Whether the last touch sent a source, but the agent cut it on the way."""
        touches = self.analysis.touches
        return touches is not None and touches.was_cut(source) and self.injected_now(source)

    @cached_property
    def _touches_a_folder(self) -> bool:
        return self.analysis.view.kind(self.turns[-1].touch.path) == "folder"

    def _explain_not_reached(self, source: Source, trigger: Trigger) -> Verdict:
        """Return the verdict for a source that the agent doesn't even try on the last path."""
        folder = "the start folder"
        if trigger.within:
            folder = self.analysis.label(trigger.within) + "/"
        text = f"it is looked at only for files under {folder}"
        return Verdict(False, Reason("outside", text, source.path))

    def _explain_trigger(self, source: Source, trigger: Trigger) -> Verdict:
        """Say whether the last touch fits a trigger's mention, patterns or folder."""
        from memtui.formats.globs.explain import explain

        turn = self.turns[-1]
        if trigger.mention:
            hit = turn.hits[source.id]
            if not hit:
                return Verdict(hit, source.reason)
            return Verdict(True, Reason("match", f"the prompt has @{trigger.mention}", source.path))
        dialect = self.analysis.dialect
        touches = self.analysis.touches
        if trigger.patterns and dialect and touches:
            path = touches.as_matched(turn.touch.path, trigger.base)
            return explain(dialect, trigger, path, source.path, self.analysis.view.exists)
        return Verdict(True, Reason("match", "the path lies below its folder", source.path))

    def _explain_already_sent(self, source: Source, verdict: Verdict) -> Verdict:
        """Turn a match into a miss that says when the source was sent before."""
        sending_turn = self._sent_by[source.sending_key]
        when = "at start-up"
        if sending_turn:
            when = f"for {self.analysis.label(sending_turn.touch.path)}"
        touches = self.analysis.touches
        once = touches.once_phrase if touches else ""
        text = f"it matches, but was already sent {when}, and {once}"
        reason = verdict.reason._replace(code="already-sent", text=text)
        return verdict._replace(hit=False, reason=reason)
