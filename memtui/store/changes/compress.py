"""Shrink what loads: take out repeats and expired entries, or have a model command rewrite."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.agents.kit.text_form import with_body, with_final_newline
from memtui.checks.repeats import Passage, Repeat, find_repeats, split_into_passages
from memtui.codes import CODES
from memtui.formats.frontmatter.header import body_start
from memtui.model import Blob, Refused, Source
from memtui.store import programs
from memtui.store.changes.deleting import remove_rows
from memtui.store.changes.intent import Intent
from memtui.store.changes.memories import rebuild_indexes
from memtui.store.forms import require_writable
from memtui.store.project import Project
from memtui.text.lines import collapse_spaces
from memtui.text.splice import normalize_line_ends
from memtui.text.tokens import estimate_tokens
from memtui.text.words import plural

INSTRUCTION = (
    "Shorten the memory file below. Keep every fact, command, path, number and URL, and keep its "
    "language and Markdown form. Reply with the new text and nothing else.\n\n"
)
_MARKDOWN_SUFFIXES = (".md", ".mdc")
# What a rewrite should keep word for word.
_FACT = (
    r"`[^`\n]+`"  # Inline code,
    r"|https?://[^\s)>]*[\w/]"  # a URL,
    r"|[\w.~-]*(?:/[\w.*-]*[\w*])+"  # a path or a glob,
    r"|\w[\w-]*\.[a-z]{1,5}\b"  # a file's name,
    r"|\d+(?:[.,]\d+)*"  # or a number.
)
_LIST_ITEM_NUMBER = r"(?m)^\s*\d+[.)] "


# Taking out repeats and expired entries.


class RemovalPlan:
    """What a compression takes out: what can go without asking, and what the user must choose.

    Passages are told apart by identity, so give back the very objects that `questions` yields.
    """

    def __init__(self, chosen_files: set[Path]) -> None:
        self.chosen_files = chosen_files  # By their real paths. An empty set stands for all files.
        self.surplus: list[Passage] = []  # These go without asking.
        self.choices: list[Repeat] = []  # Near copies, and copies that different people read.
        self.dropped: list[Passage] = []  # These go because the user chose their other copy.
        self._kept_instead: dict[int, Passage] = {}  # By the id of a passage that goes.

    def questions(self) -> Iterator[tuple[Passage, Passage]]:
        """Yield each pair of passages that the user is to choose between, and no pair twice.

        A passage that an earlier answer dropped is replaced by the one that was kept instead.
        """
        asked = set()
        for choice in self.choices:
            first = self.surviving_copy(choice.first)
            again = self.surviving_copy(choice.again)
            pair = frozenset((id(first), id(again)))
            if first is not again and pair not in asked:
                asked.add(pair)
                yield first, again

    def keep(self, kept: Passage, instead_of: Passage) -> None:
        """Record the user's choice to keep one passage and drop the other."""
        self.dropped.append(instead_of)
        self._kept_instead[id(instead_of)] = kept

    def keep_first(self, repeat: Repeat) -> None:
        """Let the later of two exact copies go, without asking."""
        self.surplus.append(repeat.again)
        self._kept_instead[id(repeat.again)] = repeat.first

    def surviving_copy(self, passage: Passage) -> Passage:
        """Return the passage itself or, if it goes, the copy that stays in its place."""
        while id(passage) in self._kept_instead:
            passage = self._kept_instead[id(passage)]
        return passage


def passage_text(project: Project, passage: Passage) -> str:
    """Return what a passage says, on one line. For a memory, that is its description and text."""
    memory = passage.source
    if memory.kind != "memory":
        return passage.text
    body = project.analysis.body(memory.raw)
    body = collapse_spaces(body)
    if memory.description in body:
        return body
    return f"{memory.description}: {body}"


def plan_removals(project: Project, files: Sequence[Source] = ()) -> RemovalPlan:
    """Find the expired entries and the repeats that could go from these files, or else from all."""
    chosen_files = {project.view.real(source.path) for source in files}
    plan = RemovalPlan(chosen_files)
    rows = [
        row
        for row in project.analysis.sources_and_memories
        if row.kind not in ("record", "index-line")
    ]

    expired_rows = [row for row in rows if row.reason.code == "expired"]
    for passage in split_into_passages(project.view, expired_rows):
        if _is_chosen(project, passage.source.path, chosen_files):
            plan.surplus.append(passage)
    _add_repeats(project, rows, plan)
    return plan


def _add_repeats(project: Project, rows: Sequence[Source], plan: RemovalPlan) -> None:
    """Add each repeat among the rows to the plan: to go without asking, or as a user's choice."""
    read_by_others = _files_read_by_other_agents(project)
    all_passages = split_into_passages(project.view, _rows_to_compare(project, rows))
    handled_ids = set()  # A passage may repeat several others, and is dealt with only once.
    for repeat in find_repeats(all_passages):
        later_copy = repeat.again
        if id(later_copy) in handled_ids or not _can_drop_later_copy(repeat):
            continue
        if not _is_chosen(project, later_copy.source.path, plan.chosen_files):
            continue
        handled_ids.add(id(later_copy))
        if repeat.exact and _can_drop_without_asking(project, repeat, read_by_others):
            plan.keep_first(repeat)
        else:
            plan.choices.append(repeat)


def _is_chosen(project: Project, path: Path, chosen_files: set[Path]) -> bool:
    """Whether a file is one of those to compress. If the user has chosen none, every file is."""
    return not chosen_files or project.view.real(path) in chosen_files


def _rows_to_compare(project: Project, rows: Sequence[Source]) -> list[Source]:
    """Return the rows in which to look for repeats, each once.

    Of two copies the later goes, so pinned rows stand first, and then those that are sent.
    """
    compared = [row for row in rows if _is_worth_comparing(row)]
    compared.sort(key=lambda row: (not row.pinned, not row.is_sent))
    rows_by_place = {(project.view.real(row.path), row.key): row for row in compared}
    return list(rows_by_place.values())


def _is_worth_comparing(row: Source) -> bool:
    """Whether a row holds current prose that the model gets, or would get if there were room."""
    code = CODES[row.reason.code]
    if code.is_history:
        return False
    if row.kind == "import" and row.path.suffix not in _MARKDOWN_SUFFIXES:
        return False
    return bool(row.text) or code.is_pushed_out


def _files_read_by_other_agents(project: Project) -> set[Path]:
    """Return the real paths of the files that the other agents in use are sent."""
    paths = set()
    for agent in project.in_use:
        if agent == project.agent_name:
            continue
        for source in project.analysis_of(agent).sources:
            if source.text:
                paths.add(project.view.real(source.path))
    return paths


def _can_drop_later_copy(repeat: Repeat) -> bool:
    """Whether the later copy can be taken out cleanly, and the first then stands in for it."""
    first = repeat.first
    again = repeat.again
    if not again.separable:
        return False
    are_in_one_source = first.source is again.source
    are_both_memories = first.is_whole_memory and again.is_whole_memory
    return are_in_one_source or first.source.is_sent or are_both_memories


def _can_drop_without_asking(project: Project, repeat: Repeat, read_by_others: set[Path]) -> bool:
    """Whether all who read the later copy have the first too, and its heading keeps some text.

    `read_by_others` has the real paths of the files that other agents are sent.
    """
    if repeat.again.alone:
        return False
    if repeat.first.context.title != repeat.again.context.title:
        return False
    first = repeat.first.source
    again = repeat.again.source
    if first.path == again.path:
        return True
    if again.kind == "import" or project.view.real(again.path) in read_by_others:
        return False
    first_is_in_project = project.view.cwd in first.path.parents
    again_is_in_project = project.view.cwd in again.path.parents
    return first.scope == again.scope and first_is_in_project == again_is_in_project


def compress(project: Project, plan: RemovalPlan) -> Intent:
    """Take out the passages that the plan lets go, and bring the memory indexes up to date."""
    intent = Intent(project)
    for passage in plan.surplus:
        if not passage.is_whole_memory:
            intent.allow_copy_deletion(passage.text)  # Every agent is to get the line all the same.
    rows = [as_row(passage) for passage in plan.surplus + plan.dropped]
    intent.allow_row_deletion(rows)
    remove_rows(intent, rows)

    indexes = []
    for index in intent.project_so_far().analysis.indexes:
        if _is_chosen(project, index.index.path, plan.chosen_files):
            indexes.append(index)
    rebuild_indexes(intent, indexes)
    _note_unsearched_files(intent, plan)
    return finish_with_savings_note(intent, "Compress")


def _note_unsearched_files(intent: Intent, plan: RemovalPlan) -> None:
    """Add a note for each chosen file whose encoding or line ends would hide its repeats."""
    project = intent.project
    for row in project.analysis.sources_and_memories:
        if row.is_skill or not _is_chosen(project, row.path, plan.chosen_files):
            continue
        for fault in (row.reason, *row.faults):
            if fault.code == "encoding" or fault.blames_line_ends:
                label = project.analysis.label(row.path)
                intent.batch.note(f"Repeats in {label} may be missed: {fault.text}")


def as_row(passage: Passage) -> Source:
    """Return a row by which to delete a passage: its memory, or an entry made of its line."""
    if passage.is_whole_memory:
        return passage.source
    return passage.source.line_as_entry(passage.line, passage.text)


# Rewriting with a model.


def rewrite_with_command(
    project: Project, files: Sequence[Source], command: str, seconds: float
) -> Intent:
    """Have a command shorten each of these files, or else each Markdown file that loads."""
    command_words = programs.resolve_command(command, project.environment.env)
    intent = Intent(project)
    if not files:
        loaded = [
            source for source in project.analysis.sources if source.text and not source.is_skill
        ]
        files = [source for source in loaded if source.path.suffix in _MARKDOWN_SUFFIXES]
    files_by_real_path = {project.view.real(source.path): source for source in files}
    for source in files_by_real_path.values():
        require_writable(source)
        if source.kind == "record" and source.path.suffix not in _MARKDOWN_SUFFIXES:
            raise Refused(f"{source.path} holds settings, which are never given to a command")
        _shorten_file(intent, source.path, command_words, seconds)
    program_name = Path(command_words[0]).name
    return finish_with_savings_note(intent, f"Compress with {program_name}")


def _shorten_file(intent: Intent, path: Path, command_words: list[str], seconds: float) -> None:
    """Replace a file's body with the command's rewrite, unless that is empty or no shorter.

    Frontmatter isn't shown to the command, and stays as it is.
    """
    analysis = intent.project.analysis
    batch = intent.batch
    text = batch.text(path)
    label = analysis.label(path)
    start = body_start(text, analysis.header(text))
    old_body = normalize_line_ends(text[start:])
    try:
        reply = programs.pipe_through(command_words, INSTRUCTION + old_body, seconds)
    except Refused as error:
        raise Refused(f"{path}: {error}") from None

    new_body = normalize_line_ends(reply).strip()
    if not new_body:
        batch.note(f"{label} stays: the rewrite was empty")
        return
    if len(new_body) >= len(old_body.strip()):
        batch.note(f"{label} stays: the rewrite was not shorter")
        return

    lost_facts = _find_lost_facts(old_body, new_body)
    if old_body.endswith("\n"):
        new_body = with_final_newline(new_body)
    batch.write(path, with_body(text, start, new_body))
    intent.allow_deletion(old_body)
    if lost_facts:
        batch.note(f"Vanished from {label}: {', '.join(lost_facts)}")


def _find_lost_facts(old_text: str, new_text: str) -> list[str]:
    """Return the inline code, URLs, paths and numbers of the old text that the new one lacks."""
    without_list_numbers = re.sub(_LIST_ITEM_NUMBER, "", old_text)
    old_facts = re.findall(_FACT, without_list_numbers)
    new_facts = set(re.findall(_FACT, new_text.replace("`", "")))
    lost = []
    for fact in dict.fromkeys(old_facts):
        is_kept_code = fact.startswith("`") and fact.strip("`") in new_text
        if fact not in new_facts and not is_kept_code:
            lost.append(fact)
    return lost


# Counting what is saved.


def finish_with_savings_note(intent: Intent, title: str) -> Intent:
    """Finish the change, with a note on how many tokens it saves, if it saves any."""
    edits = intent.batch.change(title).edits
    saved = sum(_tokens_in(edit.before) - _tokens_in(edit.after) for edit in edits)
    if saved > 0:
        intent.batch.note(f"Saves ~{saved:,} tokens in {plural(len(edits), 'file')}")
    return intent.finish(title)


def _tokens_in(blob: Blob) -> int:
    data = blob.data or b""
    return estimate_tokens(data.decode("utf-8", "replace"))
