"""Find the memories that several projects have in common."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from memtui.agents.api import ProjectFolder
from memtui.analysis import Analysis
from memtui.formats.markdown.prose import prose_lines
from memtui.model import Refused, Source
from memtui.store.project import Project
from memtui.store.queries.projects import StoredMemory, StoredProject, list_projects, read_memories
from memtui.text.display import first_words, width
from memtui.text.lines import collapse_spaces
from memtui.text.words import did_you_mean

_FILLER = frozenset(("the", "please", "-"))
_PUNCTUATION = ".,;:!。，；：！"
_SHORTEST_TEXT = 8  # Cells. Shorter texts are alike by chance.
_NAME_LENGTH = 60


class CommonMemory(NamedTuple):
    """One thing that the agent has remembered in several projects."""

    name: str
    text: str
    copies: list[StoredMemory]  # The newest first.

    @property
    def projects(self) -> list[StoredProject]:
        by_folder = {copy.project.folder: copy.project for copy in self.copies}
        return list(by_folder.values())


class Survey(NamedTuple):
    """All projects' memories, and those that several have in common."""

    projects: Sequence[StoredProject] = ()
    memories: Mapping[ProjectFolder, Sequence[StoredMemory]] = {}
    common: Sequence[CommonMemory] = ()


def survey_all_projects(project: Project) -> Survey:
    """Read the memories of every project that the agent keeps a folder for."""
    return survey_memories(project, list_projects(project).projects)


def survey_memories(
    project: Project, projects: Sequence[StoredProject], earlier: Survey | None = None
) -> Survey:
    """Read these projects' memories. Those whose size and time are as in `earlier` are reused."""
    unchanged = set(earlier.projects) if earlier else set()
    memories: dict[ProjectFolder, Sequence[StoredMemory]] = {}
    for stored in projects:
        if earlier and stored in unchanged:
            memories[stored.folder] = earlier.memories[stored.folder]
        else:
            memories[stored.folder] = read_memories(project, [stored])
    common = _find_common(project.analysis, chain.from_iterable(memories.values()))
    return Survey(projects, memories, common)


def _find_common(analysis: Analysis, memories: Iterable[StoredMemory]) -> list[CommonMemory]:
    """Return the memories whose text is in several projects, the most widespread first.

    Spacing, punctuation, a first capital and the word "the" don't count. All else may matter.
    """
    copies_by_words: dict[tuple[str, ...], list[StoredMemory]] = {}
    for memory in memories:
        if not memory.source.is_memory:
            continue
        text = _text_of(analysis, memory.source)
        headings = _headings_above(memory)
        is_long_enough = width(text[:_SHORTEST_TEXT]) >= _SHORTEST_TEXT
        if headings is not None and is_long_enough:
            words = headings + _telling_words(text)
            copies_by_words.setdefault(words, []).append(memory)

    common = []
    for copies in copies_by_words.values():
        if not _are_in_several_projects(copies):
            continue
        copies.sort(key=lambda copy: copy.source.modified, reverse=True)
        newest = copies[0].source
        text = _text_of(analysis, newest)
        name = collapse_spaces(newest.name) or first_words(text, _NAME_LENGTH)
        common.append(CommonMemory(name, text, copies))
    return sorted(common, key=lambda memory: (-len(memory.projects), memory.name))


def _text_of(analysis: Analysis, memory: Source) -> str:
    """Return what a memory says: its body, or its description if it has none."""
    if memory.kind == "entry":
        return memory.text.strip()
    return analysis.body(memory.raw).strip() or memory.description


def _headings_above(memory: StoredMemory) -> tuple[str, ...] | None:
    """Return what a fact in an index stands under, or None if it can't be taken out by itself."""
    if memory.source.kind != "entry":
        return ()
    line = prose_lines(memory.store.indexes[0].index.raw).get(memory.source.line)
    if not line or not line.separable:
        return None
    return line.context.path


def _telling_words(text: str) -> tuple[str, ...]:
    """Return a text's words, less fillers, their closing punctuation and the first capital."""
    words = []
    for word in (text[:1].lower() + text[1:]).split():
        if word not in _FILLER:
            words.append(word.rstrip(_PUNCTUATION) or word)
    return tuple(words)


def _are_in_several_projects(copies: Sequence[StoredMemory]) -> bool:
    """Whether copies lie in several folders. Projects that share one by a link count as one."""
    if len(copies) < 2:  # Most memories have no copy, and this spares them a look at the disk.
        return False
    real_folders = {copy.project.folder.memory.resolve() for copy in copies}
    return len(real_folders) > 1


def find_by_name(common: Sequence[CommonMemory], typed: str) -> CommonMemory:
    """Find the common memory with this name or, for one of its copies, with this file."""
    matching = []
    for memory in common:
        files = [copy.source.path for copy in memory.copies if copy.source.kind == "memory"]
        names = [memory.name, *map(str, files), *(file.name for file in files)]
        if typed.casefold() in [name.casefold() for name in names]:
            matching.append(memory)
    if not matching:
        hint = did_you_mean(typed, [memory.name for memory in common])
        raise Refused(f"no memory called {typed} is repeated in several projects.{hint}")
    if len(matching) > 1:
        raise Refused(
            f"{len(matching)} repeated memories are called {typed}. Give the whole path of one "
            "copy, which `memtui projects repeats --json` has"
        )
    return matching[0]
