"""Make a memory a rule or a part of the main file, or else delete it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from memtui.agents.api import MemoryStore
from memtui.agents.kit.memory import NESTED_KEYS_LINE, USUAL_MEMORY_KEYS
from memtui.agents.kit.text_form import guard_leading_ruler
from memtui.analysis import Analysis
from memtui.formats.markdown.links import links
from memtui.formats.markdown.sections import sections
from memtui.formats.markdown.structure import classify_lines, without_frontmatter
from memtui.model import Source, Target, Values
from memtui.store.changes.deleting import remove_rows
from memtui.store.changes.gate.lines import words_in
from memtui.store.changes.intent import Aim, Intent
from memtui.store.changes.placing import RuleNames, ensure_main_file, scope_for
from memtui.store.changes.references import Place
from memtui.store.forms import form_for, memory_of, require_writable
from memtui.store.project import Project
from memtui.text.lines import collapse_spaces, split_lines, usual_line_end
from memtui.text.splice import append_line, normalize_line_ends, replace_spans
from memtui.text.words import plural

Decision = Literal["delete", "rule", "main"]
Edits = Mapping[Source, Values]  # What the user has typed in the place of a memory's own values.

_OWN_HEADING = "Remembered"
_LONGEST_UNCUT_DESCRIPTION = 100  # A longer one may have been cut short, even without a "…".
_BREAK_BEFORE_TEXT = r"\n(?=.)"  # A line end that no empty line follows.
_LIST_ITEM_AT_END = r"(?m)^- .*\s*\Z"


class _Content(NamedTuple):
    """All that a memory says."""

    name: str  # Empty where it only repeats the start of the text.
    text: str  # Its description, its body, and what its index line adds.
    other_keys: str  # The rest of its frontmatter, as a comment.


class _Frontmatter(NamedTuple):
    """The lines of a memory's frontmatter, sorted into two texts."""

    usual_keys: str = ""  # Its name, description and type.
    other_keys: str = ""  # All other keys, and comments.


def apply_decisions(project: Project, decisions: Mapping[Source, Decision]) -> Intent:
    """Delete each memory, or move its text into a new rule or the main file, as was decided."""
    intent = Intent(project)
    carry_out_decisions(intent, decisions, edits={})
    deleted = list(decisions.values()).count("delete")
    return intent.finish(_make_title(promoted=len(decisions) - deleted, deleted=deleted))


def carry_out_decisions(intent: Intent, decisions: Mapping[Source, Decision], edits: Edits) -> None:
    """Make the edits that delete or promote each memory, and declare what they mean."""
    project = intent.project
    rule_names = RuleNames(project.analysis)
    for_main_file: dict[str, list[Source]] = {}  # By scope.
    deleted = []
    for memory, decision in decisions.items():
        require_writable(memory)
        if decision == "rule":
            _write_as_rule(intent, memory, rule_names.reserve(memory.name), edits)
        elif decision == "main":
            for_main_file.setdefault(scope_for(memory), []).append(memory)
        else:
            deleted.append(memory)
    for scope, memories in for_main_file.items():
        path = ensure_main_file(intent, project.agent_name, scope)
        add_to_main_file(intent, memories, path, memory_of(project), edits)

    # Every memory is removed, but only the text of the deleted ones may be lost.
    intent.allow_row_deletion(deleted)
    remove_rows(intent, list(decisions))


def _make_title(promoted: int, deleted: int) -> str:
    """Return a title such as "Promote 2 memories and delete 1 memory"."""
    clauses = []
    if promoted:
        clauses.append(f"promote {plural(promoted, 'memory', 'memories')}")
    if deleted:
        clauses.append(f"delete {plural(deleted, 'memory', 'memories')}")
    return " and ".join(clauses).capitalize()


# Writing a memory's text in its new place.


def _write_as_rule(intent: Intent, memory: Source, rule_name: str, edits: Edits) -> None:
    """Create a rule that always loads, with all that a memory says as its body."""
    new_rule_form = form_for(intent.project, Target("file"))
    values: Values = {"name": rule_name, "scope": scope_for(memory), "mode": "always"}
    path = new_rule_form.apply(values, intent.batch)

    content = _carry_content(intent, memory, path, memory_of(intent.project), edits)
    heading = ""
    if content.name:
        heading = f"# {content.name}"
    body = _join_paragraphs([heading, content.text, content.other_keys])
    frontmatter = intent.batch.text(path)
    intent.batch.write(path, frontmatter + guard_leading_ruler(body) + "\n")


def add_to_main_file(
    intent: Intent, memories: Sequence[Source], path: Path, store: MemoryStore, edits: Edits
) -> None:
    """Add a list item to a main file for each of a store's memories. The caller removes those."""
    items = []
    for memory in memories:
        content = _carry_content(intent, memory, path, store, edits)
        items.append(_as_list_item(content))
        if content.other_keys:
            items.append(f"\n{content.other_keys}\n")
    list_text = "\n".join(items).rstrip()
    heading = intent.project.analysis.notes_heading
    intent.batch.require_separate_lines(path)
    intent.batch.rewrite(path, lambda text: _insert_list_items(text, list_text, heading))


def _as_list_item(content: _Content) -> str:
    """Write a memory as one Markdown list item. If it has a name, that comes first, in bold."""
    text = content.text.removeprefix("- ")
    if content.name:
        starts_with_word = re.match(r"\w", text)
        if starts_with_word:
            text = f"**{content.name}:** {text}"
        else:  # A heading or a fence must start its own line.
            text = f"**{content.name}:**\n\n{text}"
        text = text.rstrip()
    indented = re.sub(_BREAK_BEFORE_TEXT, "\n  ", text)
    return f"- {indented}"


def _insert_list_items(text: str, items: str, heading: str) -> str:
    """Return the text with the items under the heading where the agent adds its own.

    A heading that is missing is added at the end. If `heading` is empty, the items go at the end
    without one, unless they would then stand under a heading about something else.
    """
    if not heading and _ends_in_a_section(text):
        heading = _OWN_HEADING
    for section in sections(text):
        if section.title == heading:
            end_of_last_line = len(text[: section.end].rstrip())
            addition = f"\n{items}".replace("\n", usual_line_end(text))
            return text[:end_of_last_line] + addition + text[end_of_last_line:]

    if heading:
        items = f"## {heading}\n{items}"
    continues_a_list = not heading and re.search(_LIST_ITEM_AT_END, text)
    if text and not continues_a_list:
        items = "\n" + items
    return append_line(text, items)


def _ends_in_a_section(text: str) -> bool:
    """Whether a text has any heading beside its title."""
    ranks = list(classify_lines(without_frontmatter(text)).heading_ranks.values())
    return ranks not in ([], [1])


def _join_paragraphs(paragraphs: Sequence[str]) -> str:
    """Join the paragraphs that aren't empty, with a blank line between each two."""
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)


# Gathering what a memory says.


def _carry_content(
    intent: Intent, memory: Source, destination: Path, store: MemoryStore, edits: Edits
) -> _Content:
    """Return what a memory says, as it must read in another file. Declare where it goes."""
    if memory in edits:
        intent.allow_row_deletion([memory], store)
    content = _gather_content(intent, memory, store, edits.get(memory, {}))
    text_there = intent.carry(content.text, memory, destination, shares=True)
    text_to_send = f"{content.text}\n{content.other_keys}"
    intent.aims.append(Aim(intent.project.agent_name, destination, text_to_send, mode="always"))
    if memory.kind == "memory":  # Links to its own file are to lead to the new one.
        old_place = Place(intent.project.view.location(memory.path))
        intent.moved_places[old_place] = Place(intent.batch.view.real(destination))
    return content._replace(text=text_there)


def _gather_content(intent: Intent, memory: Source, store: MemoryStore, typed: Values) -> _Content:
    """Gather what a memory says, each thing once. Declare which words are left out."""
    project = intent.project
    raw = intent.batch.text_to_carry(memory.path)
    if memory.kind == "entry":
        return _gather_entry(intent, memory, store, typed)

    saved = store.form(memory).values
    values = saved | typed
    body = str(values["body"]).strip("\n").rstrip()
    name = str(values.get("name", ""))
    description = str(values.get("description", ""))
    has_frontmatter = normalize_line_ends(raw) != saved["body"]
    frontmatter = _split_frontmatter(project.analysis, raw if has_frontmatter else "")
    # Keys, the type and the file's name are a memory's machinery, of no use to an instruction.
    summary_words = words_in(f"{name} {description}")
    machinery_words = words_in(f"{frontmatter.usual_keys} {memory.path.name}") - summary_words
    intent.droppable_words += machinery_words

    if _repeats_first_line(description, body):
        intent.droppable_words.append(description)
        paragraphs = [body]
    else:
        paragraphs = [description, body]
    index_lines = store.index_lines(memory)
    paragraphs += _gather_index_remarks(intent, index_lines, summary_words | machinery_words)
    text = _join_paragraphs(paragraphs)

    if _starts_with_phrase(text, name):
        intent.droppable_words.append(name)
        name = ""
    return _Content(name, text, _as_comment(frontmatter.other_keys))


def _gather_entry(intent: Intent, entry: Source, store: MemoryStore, typed: Values) -> _Content:
    """Gather an entry's text, and declare that its bullet and its marker are left out."""
    body = entry.text
    if not store.indexes:  # A fact that stands in an index has no form of its own.
        body = str(store.form(entry).values["body"])
    body = str(typed.get("body", body)).strip("\n").rstrip()
    intent.droppable_words.append(entry.raw.replace(body, ""))
    return _Content(name="", text=body, other_keys="")


def _gather_index_remarks(intent: Intent, lines: Sequence[str], known_words: set[str]) -> list[str]:
    """Return the text of each of a memory's index lines that has a word beyond the known ones."""
    remarks = []
    for index_line in lines:
        remark = _unlink_index_line(intent, index_line)
        new_words = words_in(remark) - known_words
        if new_words:
            remarks.append(remark)
    return remarks


def _unlink_index_line(intent: Intent, index_line: str) -> str:
    """Return an index line as plain text: no bullet, and its link's title in place of the link.

    What is left out is declared in the intent. A line with several links gives no text.
    """
    line_links = links(index_line)
    if len(line_links) > 1:
        # It is about other memories too, and loses only this link.
        intent.allow_deletion(index_line)
        return ""
    intent.droppable_words += [link.target for link in line_links]
    replacements = [(link.whole, link.title) for link in line_links if link.whole]
    text = replace_spans(index_line, replacements)
    return text.strip().lstrip("-*+ ")


def _repeats_first_line(description: str, body: str) -> bool:
    """Whether the description is just the body's first line, or as much of it as fitted."""
    first_line, _, _ = body.partition("\n")
    first_line = collapse_spaces(first_line)
    may_be_cut = len(description) > _LONGEST_UNCUT_DESCRIPTION or description.endswith("…")
    if may_be_cut:
        return _starts_with_phrase(first_line, description.rstrip("…"))
    return description.rstrip(".") == first_line.rstrip(".")


def _starts_with_phrase(text: str, phrase: str) -> bool:
    """Whether a text starts with a phrase, as whole words, after any heading marks or bullet."""
    return bool(re.match(rf"[#\s-]*{re.escape(phrase)}(?!\w)", text))


def _split_frontmatter(analysis: Analysis, raw: str) -> _Frontmatter:
    """Sort a memory's frontmatter lines into those of the usual keys, and all others with words."""
    header = analysis.header(raw)
    if not header:
        return _Frontmatter()
    usual_line_numbers: set[int] = set()
    for key in USUAL_MEMORY_KEYS:
        if key in header.lines:
            usual_line_numbers.update(range(header.lines[key], header.last_lines[key] + 1))

    usual_keys = ""
    other_keys = ""
    for number, line in enumerate(split_lines(raw[: header.end]), start=1):
        if number in usual_line_numbers or line.strip() == NESTED_KEYS_LINE:
            usual_keys += line
        elif words_in(line):
            other_keys += line
    return _Frontmatter(usual_keys, other_keys)


def _as_comment(frontmatter_lines: str) -> str:
    """Wrap frontmatter lines in an HTML comment, to keep them where there can be no frontmatter.

    Some agents don't send a comment.
    """
    if not frontmatter_lines:
        return ""
    text = normalize_line_ends(frontmatter_lines).rstrip()
    text = text.replace("-->", "-- >")  # It would end the comment.
    return f"<!--\n{text}\n-->"
