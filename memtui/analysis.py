"""One agent's plan for one project, and every question that shared code asks of that agent."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtui.agents.api import (
    Agent,
    ImportSyntax,
    Index,
    MemoryStore,
    RuleFormat,
    Starter,
    Touches,
)
from memtui.agents.kit.loading.sources import folders_between, read_source, skipped_sources
from memtui.agents.registry import AGENTS
from memtui.formats.frontmatter import flat_header
from memtui.formats.frontmatter.header import Header, body_start
from memtui.formats.globs.explain import explain, hits
from memtui.labels import Labels
from memtui.model import Choice, Reason, Source, State, Trigger, Verdict
from memtui.text.lines import BOM
from memtui.text.tokens import estimate

if TYPE_CHECKING:
    from memtui.agents.transcript_format import TranscriptFormat
    from memtui.formats.globs.search import PathSearch


class Touch(NamedTuple):
    """One use of a tool on a path. A mention is a touch of the path `@name`."""

    path: Path
    tool: str


def _by_id(sources: Iterable[Source]) -> dict[object, Source]:
    return {source.id: source for source in sources}


class Analysis:
    """An agent's plan, with the nested files that the project's file list shows."""

    def __init__(self, agent: Agent, files: "PathSearch | None" = None) -> None:
        """Without the project's files, nested memory shows only once a touch reaches it."""
        self.agent = agent
        self.view = agent.view
        self.files = files
        self.plan = agent.plan
        self.info = agent.info
        self.dialect = agent.rules.dialect if agent.rules else None
        self._labels = Labels(self.view.cwd, self.view.home, self.plan.aliases)

    # The agent's optional parts. Each is None if the agent lacks it.

    @property
    def rules(self) -> RuleFormat | None:
        return self.agent.rules

    @property
    def touches(self) -> Touches | None:
        return self.agent.touches

    @property
    def memory(self) -> MemoryStore | None:
        return self.agent.memory

    @property
    def imports(self) -> ImportSyntax | None:
        return self.agent.imports

    @property
    def transcripts(self) -> "TranscriptFormat | None":
        return self.agent.transcripts

    # What the agent is, and what it can do.

    @property
    def choice(self) -> Choice | None:
        """The option that picks among the agent's variants, if it has any."""
        return self.agent.choice()

    @property
    def version(self) -> str:
        """The version that is modelled: the chosen one, for an agent with several."""
        choice = self.choice
        if choice and choice.is_version:
            return choice.current
        return self.info.version

    @property
    def full_title(self) -> str:
        return f"{self.info.title} {self.version}".strip()

    @property
    def has_triggers(self) -> bool:
        """Whether the agent has files that wait for a path or a mention."""
        return self.touches is not None

    @property
    def can_be_asked(self) -> bool:
        """Whether anything can be typed in the path box: a path, a mention or a question."""
        return self.has_triggers or bool(self.info.question)

    @property
    def needs_file_list(self) -> bool:
        """Whether the project's files must be listed to find all of the agent's sources."""
        return self.has_triggers or bool(self.agent.start_only)

    @property
    def has_rules(self) -> bool:
        return self.rules is not None

    @property
    def has_memory(self) -> bool:
        return self.memory is not None

    @property
    def keeps_transcripts(self) -> bool:
        return self.transcripts is not None

    @property
    def tools(self) -> Mapping[str, bool]:
        """Whether each of the agent's tools triggers anything. The first is the usual one."""
        return self.touches.tools if self.touches else {}

    @property
    def notes_heading(self) -> str:
        """The heading under which the agent itself adds facts to its main file, if any."""
        return self.agent.notes_heading

    @property
    def pattern_base(self) -> Path:
        """The folder that a new rule's patterns start from."""
        if self.rules and self.rules.base:
            return self.rules.base
        return self.view.cwd

    def can_disable(self, source: Source) -> bool:
        return self.rules is not None and "off" in self.rules.types(source)

    def can_disable_for_user_alone(self, source: Source) -> bool:
        return self.rules is not None and self.rules.has_personal_switch(source.path)

    def is_personal(self, source: Source) -> bool:
        """Whether the file is one person's own, and should stay out of the repository."""
        return self.agent.is_personal(source)

    def starters(self) -> Mapping[str, Starter]:
        """Return what `init` can set up, by its flag. `main` is what it makes with no flag."""
        return self.agent.starters()

    def ways_to_read(self, shared: Path) -> Iterable[Starter]:
        """Return the agent's own ways to read a file that other agents read too."""
        return self.agent.ways_to_read(shared)

    def audit(self) -> Iterable[Reason]:
        """Return the faults that belong to no row of the plan. This may be slow."""
        return self.agent.audit()

    # Memory.

    @property
    def memories(self) -> Sequence[Source]:
        return self.memory.sources if self.memory else ()

    @property
    def indexes(self) -> Sequence[Index]:
        return self.memory.indexes if self.memory else ()

    @property
    def memory_places(self) -> Sequence[Path]:
        """Where memories are looked for."""
        return self.memory.places if self.memory else ()

    def is_memory_path(self, path: Path) -> bool:
        """Whether a path lies where the agent keeps what it remembers. No memory is read."""
        places = list(self.memory_places)
        for index in self.indexes:
            places.append(index.index.path)
        return any(path.is_relative_to(self.view.real(place)) for place in places)

    # Paths and mentions.

    @cached_property
    def mentions(self) -> list[str]:
        """The `@name` of each rule that waits for a mention."""
        names = []
        for source in self.plan.sources:
            if source.trigger and source.trigger.mention:
                names.append(f"@{source.trigger.mention}")
        return names

    @cached_property
    def takes_only_mentions(self) -> bool:
        """Whether there are rules to mention, and no path could trigger anything."""
        return bool(self.mentions and self.touches and not self.touches.follows_paths)

    def is_mention(self, path: Path) -> bool:
        """Whether a typed path stands for `@name` in a prompt, and not for a file."""
        if self.takes_only_mentions:
            return True
        if not self.mentions:
            return False
        is_bare_name = path.name.startswith("@") and path.parent == self.view.cwd
        return is_bare_name and not self.view.exists(path)

    def touch(self, path: Path) -> Touch:
        """Return a touch of a path by the agent's usual tool."""
        if not self.touches:
            return Touch(path, "Read")
        if self.is_mention(path):
            return Touch(path, "Mention")
        return Touch(path, self.touches.usual_tool)

    def matched(self, source: Source) -> int:
        """Return the project files that trigger a source, as bits. May raise `TooCostly`."""
        trigger = source.trigger
        if not self.files or not trigger or trigger.mention:
            return 0
        return self.files.by_trigger(self.dialect, trigger)

    # The sources.

    @cached_property
    def sources(self) -> list[Source]:
        """The plan's rows, the nested files, and the main files that are for other agents."""
        rows_by_id = _by_id(self.plan.sources)
        self._add_nested(rows_by_id, self.nested_folders)
        rows = list(rows_by_id.values())
        return rows + self._find_other_agents_files(rows)

    @cached_property
    def _sources_by_id(self) -> dict[object, Source]:
        return _by_id(self.sources)

    @cached_property
    def at_start(self) -> list[Source]:
        """The sources that are sent at start-up, in order."""
        return [source for source in self.plan.sources if source.sent]

    @cached_property
    def everything(self) -> list[Source]:
        """The sources and the stored memories, each once."""
        return list(_by_id([*self.sources, *self.memories]).values())

    @cached_property
    def nested_folders(self) -> list[Path]:
        """The folders below the start folder that have memory files of their own."""
        if not self.files:
            return []
        if self.touches:
            names = self.files.select(self.touches.nested_folders, self.touches.names)
        elif self.agent.start_only:
            names = self.files.select(self._folders_with_start_only_files, self.info.name)
        else:
            return []
        return [self.view.cwd / name for name in names if name]

    def _folders_with_start_only_files(
        self, folders: Iterable[tuple[str, list[str]]]
    ) -> Iterator[str]:
        wanted = set(self.agent.start_only)
        for folder, file_names in folders:
            if not wanted.isdisjoint(file_names):
                yield folder

    def nested(self, folder: Path) -> Sequence[Source]:
        """Return the rows for the memory files of one folder below the start folder."""
        if self.touches:
            return self.touches.nested(folder)
        text = f"it loads only when {self.info.title} is started in its folder, or below it"
        paths = [folder / name for name in self.agent.start_only]
        return skipped_sources(self.view, paths, "nested", "main", Reason("below-start", text))

    def with_nested(self, folders: Iterable[Path]) -> dict[object, Source]:
        """Return the sources by their ids, with the nested files of these folders too."""
        rows = self._sources_by_id.copy()
        self._add_nested(rows, folders)
        return rows

    def _add_nested(self, rows: dict[object, Source], folders: Iterable[Path]) -> None:
        """Add these folders' files to `rows`. One that can trigger replaces an unsent row."""
        for folder in folders:
            for source in self.nested(folder):
                earlier = rows.get(source.id)
                if earlier is None or (source.trigger and not earlier.sent):
                    rows[source.id] = source

    def _find_other_agents_files(self, own_rows: list[Source]) -> list[Source]:
        """Return a skipped row for each other agent's main file that this one has no row for."""
        view = self.view
        rows = []
        for other in AGENTS.values():
            if other is self.info:
                continue
            text = f"it is {other.title}'s, and {self.info.title} doesn't read it"
            paths = [view.cwd / name for name in other.mains]
            rows += skipped_sources(view, paths, "project", "record", Reason("other-agent", text))
        if not rows:
            return []
        listed = {view.real(row.path) for row in own_rows if row.kind != "rule"}
        return [row for row in rows if view.real(row.path) not in listed]

    def file_of(self, path: Path, row: Source | None) -> Source:
        """Return a row for the whole file at a path: the given one, a known one, or a new one."""
        if row and row.path == path and not row.line:
            return row
        for source in self.everything:
            if source.path == path and not source.line and source.raw:
                return source
        return read_source(self.view, path, "", "record")

    def header(self, text: str) -> Header | None:
        """Read a text's frontmatter as the agent would."""
        if self.rules:
            return self.rules.header(text)
        return flat_header.read(text)

    def body(self, text: str) -> str:
        """Return what follows a text's frontmatter."""
        text = text.removeprefix(BOM)
        return text[body_start(text, self.header(text)) :]

    # Costs.

    @cached_property
    def start_tokens(self) -> int:
        """The tokens of the files that every start sends."""
        tokens = 0
        for source in self.plan.sources:
            if source.state in (State.LOADED, State.CUT):
                tokens += estimate(source.text)
        return tokens

    @property
    def fixed_tokens(self) -> int:
        """The tokens of the agent's own text around the files."""
        return sum(self.plan.fixed.values())

    @property
    def start_cost(self) -> int:
        """The tokens of every start: the files, and the agent's own text around them."""
        return self.start_tokens + self.fixed_tokens

    # Names.

    def label(self, path: Path) -> str:
        """Return a path as people would write it."""
        return self._labels.short(path)

    def full_label(self, path: Path, line: int = 0) -> str:
        """Return a label that also gives the line, and the agent's folder that holds the file."""
        return self._labels.full(path, line)

    def alias_for(self, path: Path) -> str:
        """Return what the agent's own folder that holds a path is called, such as "auto memory"."""
        return self._labels.alias_for(path)

    def name_of(self, path: Path) -> str:
        """Return a rule's name within its folder, or any other file's label."""
        name = self._path_in_rule_folder(path)
        if name is None or not self.rules:
            return self.label(path)
        return name.removesuffix(self.rules.endings[0])

    def rule_name(self, path: Path) -> str:
        """Return the name that a rule shares with its copies for other agents, or "" if no rule."""
        name = self._path_in_rule_folder(path)
        if name is None or not self.rules:
            return ""
        return self.rules.stem(name)

    def _path_in_rule_folder(self, path: Path) -> str | None:
        """Return a path from the rules folder that holds it, or None if none does."""
        label = self.label(path)
        for folder in self._rule_folder_labels:
            if label.startswith(folder):
                return label.removeprefix(folder)
        return None

    @cached_property
    def _rule_folder_labels(self) -> list[str]:
        if not self.rules:
            return []
        return [self.label(folder) + "/" for folder in self.rules.folders.values()]


class Turn(NamedTuple):
    """One touch, and what came of it."""

    touch: Touch
    passed_over: Reason | None  # Why the touch triggers nothing at all.
    hits: dict[object, bool | None]  # By the id of each source that the touch reached.
    injected: list[Source]
    is_mention: bool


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
        """Try a touch on each source that it reaches, and send those that trigger and are new."""
        touches = self.analysis.touches
        is_mention = self.analysis.is_mention(touch.path)
        passed_over = None
        if touches and not is_mention:
            passed_over = touches.passes_over(touch.path, touch.tool)
        turn = Turn(touch, passed_over, hits={}, injected=[], is_mention=is_mention)
        if not touches or passed_over:
            return turn

        for source in self._find_reached(touches, turn):
            source_id = source.id
            source = self._replacements.get(source_id, source)
            if not source.trigger or bool(source.trigger.mention) != is_mention:
                continue
            hit = self._fires(source.trigger, touch.path)
            turn.hits[source_id] = hit
            if hit and source.sending_key not in self._sent_by:
                self._sent_by[source.sending_key] = turn
                turn.injected.append(source._replace(state=State.TRIGGERED))
        turn.injected[:] = touches.delivered(touch.path, turn.injected)
        return turn

    def _find_reached(self, touches: Touches, turn: Turn) -> Sequence[Source]:
        """Return the sources that a turn is tried on. A mention can reach any in the plan."""
        if turn.is_mention:
            return self.analysis.plan.sources
        earlier_paths = [past.touch.path for past in self.turns if not past.passed_over]
        return [*touches.remembered(earlier_paths), *touches.reached(turn.touch.path)]

    def _fires(self, trigger: Trigger, path: Path) -> bool | None:
        """Whether a touched path or a mention sets off a trigger. None if memtui can't know."""
        if not trigger.mention:
            return hits(self.analysis.dialect, trigger, self._path_as_matched(trigger, path))
        if path.name == f"@{trigger.mention}":
            return True
        if trigger.by_model:
            return None
        return False

    def _path_as_matched(self, trigger: Trigger, path: Path) -> Path:
        """Return the path that the agent tries a trigger's patterns on, when it touches `path`."""
        touches = self.analysis.touches
        if not touches:
            return path
        return touches.as_matched(path, trigger.base)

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
        """Whether the last touch fired a source's trigger, even if it had been sent before."""
        return self.turns[-1].hits.get(source.id, False)

    def injected_now(self, source: Source) -> bool:
        """Whether the last touch is the one that sent a source."""
        if not self.hit(source):
            return False
        return self._sent_by.get(source.sending_key) is self.turns[-1]

    def is_for_another_folder(self, source: Source) -> bool:
        """Whether it is a nested file that the last path doesn't pass, and so no miss."""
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
            self._verdicts[key] = self._judge(source)
        return self._verdicts[key]

    def _judge(self, source: Source) -> Verdict:
        """Work out whether the last touch sends a source, and the cause if it doesn't."""
        trigger = source.trigger
        if not self.turns or not trigger or self.waits_for_another_kind(source):
            hit = None if source.state is State.UNKNOWN else False
            return Verdict(hit, source.reason)
        turn = self.turns[-1]
        if turn.passed_over:
            return Verdict(False, turn.passed_over)
        if source.id not in turn.hits:
            return self._explain_not_reached(source, trigger)
        if self._was_cut_now(source):
            return Verdict(bool(source.text), source.reason)

        verdict = self._explain_trigger(source, trigger)
        if verdict.hit is False and self._touches_a_folder:
            text = "the path is a folder, and patterns are tried on files"
            reason = Reason("is-folder", text, source.path)
            return Verdict(False, reason, verdict.pattern, verdict.subject)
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
        turn = self.turns[-1]
        if trigger.mention:
            hit = turn.hits[source.id]
            if not hit:
                return Verdict(hit, source.reason)
            return Verdict(True, Reason("match", f"the prompt has @{trigger.mention}", source.path))
        dialect = self.analysis.dialect
        if trigger.patterns and dialect:
            path = self._path_as_matched(trigger, turn.touch.path)
            return explain(dialect, trigger, path, source.path, self.analysis.view.exists)
        return Verdict(True, Reason("match", "the path lies below its folder", source.path))

    def _explain_already_sent(self, source: Source, verdict: Verdict) -> Verdict:
        """Turn a match into a miss that says when the source was sent before."""
        earlier = self._sent_by[source.sending_key]
        when = "at start-up"
        if earlier:
            when = f"for {self.analysis.label(earlier.touch.path)}"
        touches = self.analysis.touches
        once = touches.once if touches else ""
        text = f"it matches, but was already sent {when}, and {once}"
        reason = verdict.reason._replace(code="already-sent", text=text)
        return verdict._replace(hit=False, reason=reason)
