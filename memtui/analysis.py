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
    ProjectFolders,
    RuleFormat,
    Starter,
    Touches,
)
from memtui.agents.kit.loading.sources import read_source, skipped_sources
from memtui.agents.kit.loading.strays import Strays
from memtui.agents.registry import AGENTS
from memtui.formats.frontmatter import flat_header
from memtui.formats.frontmatter.header import Header, body_start
from memtui.labels import Labels
from memtui.model import Choice, Limit, Plan, Reason, Source, State
from memtui.text.lines import BOM
from memtui.text.tokens import estimate_tokens

if TYPE_CHECKING:
    from memtui.agents.skill_format import Skills
    from memtui.agents.transcript_format import TranscriptFormat
    from memtui.formats.globs.search import PathSearch


class Touch(NamedTuple):
    """One use of a tool on a path. A mention is a touch of the path `@name`."""

    path: Path
    tool: str


def _by_id(sources: Iterable[Source]) -> dict[object, Source]:
    return {source.id: source for source in sources}


def _with_skills(plan: Plan, skills: "Skills | None") -> Plan:
    """Return a plan with the skills' rows where the agent sends their list, and their budget."""
    if not skills or not skills.at_start.rows:
        return plan
    position = 0
    for index, row in enumerate(plan.sources):
        if skills.comes_after(row):
            position = index + 1
    rows = (*plan.sources[:position], *skills.at_start.rows, *plan.sources[position:])
    limits = plan.limits
    if skills.at_start.budget:
        limits += (skills.at_start.budget,)
    return plan._replace(sources=rows, limits=limits)


def _list_skill_readers() -> dict[str, list[str]]:
    """Return the titles of the agents that read each folder of skills, by the folder's name."""
    titles_by_folder: dict[str, list[str]] = {}
    for info in AGENTS.values():
        for folder in info.skill_folders:
            titles_by_folder.setdefault(folder, []).append(info.title)
    return titles_by_folder


class Analysis:
    """An agent's plan, with the nested files that the project's file list shows."""

    def __init__(
        self, agent: Agent, files: "PathSearch | None" = None, has_skills: bool = True
    ) -> None:
        """Without the project's files, nested memory shows only once a touch reaches it.

        Without `has_skills` no skill is read, for a caller that can't wait for them.
        """
        self._agent = agent
        self.view = agent.view
        self.files = files
        self.skills: Skills | None = agent.skills if has_skills else None
        self.plan = _with_skills(agent.plan, self.skills)
        self.info = agent.info
        self.dialect = agent.rules.dialect if agent.rules else None
        self._labels = Labels(self.view.cwd, self.view.home, self.plan.aliases)
        self._strays = Strays(self.view, self.info, agent.places) if agent.places else None
        if agent.searches_subfolders_at_start:
            self.plan = self.plan._replace(sources=(*self.plan.sources, *self._known_at_start()))

    def _known_at_start(self) -> Iterator[Source]:
        """Yield the subfolders' rows that need no path: they are sent, or wait for a mention."""
        for folder in self.nested_folders:
            for row in self._nested_files(folder):
                if row.is_sent or (row.trigger and row.trigger.mention):
                    yield row

    def started_in(self, folder: Path) -> "Analysis":
        """Return the agent's analysis for a start in a subfolder, with the same labels."""
        view = self.view.with_drafts({}, self.view.environment._replace(cwd=folder))
        other = Analysis(type(self._agent)(view), has_skills=False)
        other._labels = self._labels
        return other

    # The agent's optional parts. Each is None if the agent lacks it.

    @property
    def rules(self) -> RuleFormat | None:
        return self._agent.rules

    @property
    def touches(self) -> Touches | None:
        return self._agent.touches

    @property
    def memory(self) -> MemoryStore | None:
        return self._agent.memory

    @property
    def imports(self) -> ImportSyntax | None:
        return self._agent.imports

    @property
    def transcripts(self) -> "TranscriptFormat | None":
        return self._agent.transcripts

    def project_folders(self) -> ProjectFolders | None:
        return self._agent.project_folders()

    # What the agent is, and what it can do.

    @property
    def choice(self) -> Choice | None:
        """The option that picks among the agent's variants, if it has any."""
        return self._agent.choice()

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
        return self.has_triggers or bool(self.info.question_option)

    @property
    def needs_file_list(self) -> bool:
        """Whether the project's files must be listed to find all of the agent's sources."""
        return self.has_triggers or bool(self._agent.start_only())

    @property
    def start_needs_file_list(self) -> bool:
        """Whether they must be listed even to know what is sent at start-up."""
        return self._agent.searches_subfolders_at_start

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
        return self._agent.notes_heading

    @property
    def pattern_base(self) -> Path:
        """The folder that a new rule's patterns start from."""
        if self.rules and self.rules.base:
            return self.rules.base
        return self.view.cwd

    def can_disable(self, source: Source) -> bool:
        if source.is_skill:
            return self.skills is not None and self.skills.can_switch(source)
        return self.rules is not None and "off" in self.rules.types(source)

    def can_disable_for_user_alone(self, source: Source) -> bool:
        if source.is_skill:
            return self.skills is not None and self.skills.has_personal_switch(source)
        return self.rules is not None and self.rules.has_personal_switch(source.path)

    def is_personal(self, source: Source) -> bool:
        """Whether the file is one person's own, and should stay out of the repository."""
        return self._agent.is_personal(source)

    def starters(self) -> Mapping[str, Starter]:
        """Return what `init` can set up, by its flag. `main` is what it makes with no flag."""
        return self._agent.starters()

    def ways_to_read(self, shared: Path) -> Iterable[Starter]:
        """Return the agent's own ways to read a file that other agents read too."""
        return self._agent.ways_to_read(shared)

    def audit(self) -> Iterable[Reason]:
        """Return the faults that belong to no row of the plan. This may be slow."""
        yield from self._agent.audit()
        if self.skills:
            yield from self.skills.audit(self.skill_rows)

    # Skills.

    @cached_property
    def skill_rows(self) -> list[Source]:
        return [source for source in self.sources if source.is_skill]

    @property
    def skill_budget(self) -> Limit | None:
        """How much of the agent's own budget its list of skills takes, if it has a budget."""
        return self.skills.at_start.budget if self.skills else None

    @cached_property
    def _skill_names(self) -> dict[Path, str]:
        return {row.path: row.name for row in self.skill_rows}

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
        """Return a touch of a path: a mention if it stands for one, or else by the usual tool."""
        if not self.touches:
            return Touch(path, "Read")
        if self.is_mention(path):
            return Touch(path, "Mention")
        return Touch(path, self.touches.usual_tool)

    def files_matched(self, source: Source) -> int:
        """Return the project files that trigger a source, as a mask with one bit for each file.

        It is 0 for a source that waits for no path. Raises `TooCostly` for patterns past a limit.
        """
        trigger = source.trigger
        if not self.files or not trigger or trigger.mention:
            return 0
        return self.files.by_trigger(self.dialect, trigger)

    # The sources.

    @cached_property
    def sources(self) -> list[Source]:
        """The plan's rows, the nested files, and the files that the agent never looks at."""
        rows_by_id = _by_id(self.plan.sources)
        self._add_nested(rows_by_id, self.nested_folders)
        rows = list(rows_by_id.values())
        if self.skills:
            rows += self.skills.find_foreign(_list_skill_readers())
        unseen = self._find_other_agents_files()
        if self._strays:
            rules_folder = self.rules.folders.get("project") if self.rules else None
            unseen += self._strays.find_all(rules_folder)
            for folder in self.nested_folders:
                unseen += self._strays.nested(folder)
        return rows + self._drop_listed(unseen, rows)

    @cached_property
    def _sources_by_id(self) -> dict[object, Source]:
        return _by_id(self.sources)

    @cached_property
    def at_start(self) -> list[Source]:
        """The sources that are sent at start-up, in order."""
        return [source for source in self.plan.sources if source.is_sent]

    @cached_property
    def sources_and_memories(self) -> list[Source]:
        """The sources and the stored memories, each once."""
        return list(_by_id([*self.sources, *self.memories]).values())

    @cached_property
    def nested_folders(self) -> list[Path]:
        """The folders below the start folder that have memory files or skills of their own."""
        if not self.files:
            return []
        names = []
        if self.touches:
            names = self.files.select_folders(
                self.touches.nested_folders, self.touches.nested_names_key
            )
        elif self._agent.start_only():
            names = self.files.find_folders_with(self._agent.start_only())
        if self._strays:
            names = names + self.files.select_folders(
                self._strays.folders_with_near_names, self.info.name
            )
        if self.skills:
            names = names + self.files.select_folders(self._folders_with_skills, self.info.name)
        return [self.view.cwd / name for name in sorted(set(names)) if name]

    def _folders_with_skills(self, folders: Iterable[tuple[str, list[str]]]) -> Iterator[str]:
        """Yield the folders that have one of the agent's folders of skills."""
        for folder, _file_names in folders:
            if "/skills" not in folder:
                continue
            for name in self.info.skill_folders:
                holder, found, _inside = f"/{folder}/".partition(f"/{name}/")
                if found:
                    yield holder.strip("/")

    def nested(self, folder: Path) -> Sequence[Source]:
        """Return the rows for the memory files and skills of one folder below the start folder."""
        if self.skills:
            return [*self._nested_files(folder), *self.skills.nested(folder)]
        return self._nested_files(folder)

    def _nested_files(self, folder: Path) -> Sequence[Source]:
        if self.touches:
            return self.touches.nested(folder)
        text = f"it loads only when {self.info.title} is started in its folder"
        paths = [folder / name for name in self._agent.start_only()]
        return skipped_sources(
            self.view, paths, scope="nested", kind="main", reason=Reason("below-start", text)
        )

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
                if earlier is None or (source.trigger and not earlier.is_sent):
                    rows[source.id] = source

    def _find_other_agents_files(self) -> list[Source]:
        """Return a skipped row for each of the other agents' main files in the start folder."""
        view = self.view
        places = self._agent.places
        advice = places.other_name_advice if places else ""
        rows = []
        for other in AGENTS.values():
            if other is self.info:
                continue
            text = f"it is {other.title}'s, and {self.info.title} doesn't read it"
            reason = Reason("other-agent", text, advice=advice)
            paths = [view.cwd / name for name in other.mains]
            rows += skipped_sources(view, paths, scope="project", kind="record", reason=reason)
        return rows

    def _drop_listed(self, unseen: list[Source], own_rows: list[Source]) -> list[Source]:
        """Return the first of the unseen rows for each file that has no row of its own yet."""
        if not unseen:
            return []
        names = {self.view.real(row.path).name for row in unseen}
        listed = set()
        for row in own_rows:
            if row.kind != "rule" or row.path.name in names:  # Resolving every rule is slow.
                listed.add(self.view.real(row.path))
        new_rows = []
        for row in unseen:
            real = self.view.real(row.path)
            if real not in listed:
                listed.add(real)
                new_rows.append(row)
        return new_rows

    def file_of(self, path: Path, row: Source | None) -> Source:
        """Return a row for the whole file at a path: the given one, a known one, or a new one.

        A row with a `line` is only one entry of its file, so it won't do.
        """
        if row and row.path == path and not row.line:
            return row
        for source in self.sources_and_memories:
            if source.path == path and not source.line and source.raw:
                return source
        return read_source(self.view, path, scope="", kind="record")

    def header(self, text: str, is_skill: bool = False) -> Header | None:
        """Read a text's frontmatter as the agent would."""
        if is_skill and self.skills:
            return self.skills.header(text)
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
        """The tokens of the files and the list of skills that every start sends."""
        tokens = 0
        for source in self.plan.sources:
            if source.state in (State.LOADED, State.CUT):
                tokens += estimate_tokens(source.text)
        return tokens

    @cached_property
    def skill_tokens(self) -> int:
        """How much of `start_tokens` the user's skills take. The agent's own aren't counted."""
        return sum(estimate_tokens(row.text) for row in self.at_start if row.is_skill)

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
        """Return a skill's name, a rule's name within its folder, or any other file's label."""
        if path in self._skill_names:
            return self._skill_names[path]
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
        """Return a path relative to the rules folder that holds it, or None if none does."""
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
