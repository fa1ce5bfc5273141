"""Go through what the agent remembered: drop it, or make it a rule or a standing instruction."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from memtui.agents.kit.text_form import as_body
from memtui.analysis import Analysis
from memtui.formats.markdown.links import links
from memtui.formats.markdown.sections import sections
from memtui.model import Source, Target, Values
from memtui.store.changes.deleting import remove_rows
from memtui.store.changes.gate.lines import words_in
from memtui.store.changes.intent import Aim, Intent
from memtui.store.changes.placing import RuleNames, main_file, scope_for
from memtui.store.changes.references import Place
from memtui.store.forms import form_for, form_of, memory_of, require_writable
from memtui.store.project import Project
from memtui.text.lines import line_end, split_lines
from memtui.text.splice import append_line, normalized, with_replaced
from memtui.text.words import plural

Decision = Literal["delete", "rule", "main"]
_USUAL_KEYS = ("name", "description", "type", "metadata.type")


class _Content(NamedTuple):
    """All that a memory says."""

    name: str  # Empty where it only repeats the start of the text.
    text: str  # Its description, its body, and what its index line adds.
    other_keys: str  # The rest of its frontmatter, as a comment.


def newest_first(analysis: Analysis) -> list[Source]:
    found = (source for source in analysis.memories if source.is_memory)
    return sorted(found, key=lambda source: (-source.modified, -source.line))


def decide(project: Project, decisions: Mapping[Source, Decision]) -> Intent:
    intent = Intent(project)
    names = RuleNames(project.analysis)
    for_main: dict[str, list[Source]] = {}  # By scope.
    deleted = []
    for memory, decision in decisions.items():
        require_writable(memory)
        if decision == "rule":
            _to_rule(intent, memory, names.take(memory.name))
        elif decision == "main":
            for_main.setdefault(scope_for(memory), []).append(memory)
        else:
            deleted.append(memory)
    for scope, memories in for_main.items():
        _to_main(intent, memories, main_file(intent, project.name, scope))
    intent.delete_rows(deleted)
    remove_rows(intent, list(decisions))

    counts = {"promote": len(decisions) - len(deleted), "delete": len(deleted)}
    said = [f"{verb} {plural(n, 'memory', 'memories')}" for verb, n in counts.items() if n]
    return intent.finish(" and ".join(said).capitalize())


def _to_rule(intent: Intent, memory: Source, name: str) -> None:
    project = intent.project
    values: Values = {"name": name, "scope": scope_for(memory), "mode": "always"}
    path = form_for(project, Target("file")).apply(values, intent.batch)
    content = _carried(intent, memory, path)
    heading = f"# {content.name}" if content.name else ""
    body = "\n\n".join(filter(None, [heading, content.text, content.other_keys]))
    intent.batch.rewrite(path, lambda header: header + as_body(body) + "\n")


def _to_main(intent: Intent, memories: Sequence[Source], path: Path) -> None:
    items = []
    for memory in memories:
        content = _carried(intent, memory, path)
        said = content.text.removeprefix("- ")
        if content.name:
            # A heading or a fence must start its own line.
            gap = " " if re.match(r"\w", said) else "\n\n"
            said = f"**{content.name}:**{gap}{said}".rstrip()
        items.append("- " + re.sub(r"\n(?=.)", "\n  ", said))
        if content.other_keys:
            items.append(f"\n{content.other_keys}\n")
    heading = intent.project.analysis.notes_heading
    intent.batch.rewrite(path, lambda text: _with_items(text, "\n".join(items).rstrip(), heading))


def _with_items(text: str, items: str, heading: str) -> str:
    """Add list items under the heading where the agent adds its own, or else at the end."""
    for section in sections(text):
        if section.title == heading:
            end = len(text[: section.end].rstrip())
            return text[:end] + f"\n{items}".replace("\n", line_end(text)) + text[end:]
    if heading:
        items = f"## {heading}\n{items}"
    continues_a_list = not heading and re.search(r"(?m)^- .*\s*\Z", text)
    if text and not continues_a_list:
        items = "\n" + items
    return append_line(text, items)


def _carried(intent: Intent, memory: Source, path: Path) -> _Content:
    """What a memory says, as it must read in another file. The gate is told where it goes."""
    content = _content(intent, memory)
    text = intent.carry(content.text, memory, path, shares=True)
    agent = intent.project.name
    intent.aims.append(Aim(agent, path, f"{content.text}\n{content.other_keys}", mode="always"))
    if memory.kind == "memory":
        old = intent.project.view.location(memory.path)
        intent.places[Place(old)] = Place(intent.batch.view.real(path))
    return content._replace(text=text)


def _content(intent: Intent, memory: Source) -> _Content:
    """Gather what a memory says. The gate is told which words are left out on purpose."""
    project = intent.project
    raw = intent.batch.text_to_carry(memory.path)
    values = form_of(project, memory).values
    body = str(values["body"]).strip("\n").rstrip()
    if memory.kind == "entry":
        intent.spare_words.append(memory.raw.replace(body, ""))  # Its marker.
        return _Content("", body, "")

    name = str(values.get("name", ""))
    description = str(values.get("description", ""))
    said = words_in(f"{name} {description}")
    has_header = normalized(raw) != values["body"]
    usual_keys, other_keys = _frontmatter_parts(project.analysis, raw if has_header else "")
    # Keys, the type and the file's name are a memory's machinery, of no use to an instruction.
    machinery = words_in(f"{usual_keys} {memory.path.name}") - said
    intent.spare_words += machinery

    paragraphs = [body]
    if _opens(body, description):
        intent.spare_words.append(description)
    else:
        paragraphs.insert(0, description)
    for line in memory_of(project).index_lines(memory):
        words = _own_words(intent, line)
        if not words_in(words) <= said | machinery:
            paragraphs.append(words)
    text = "\n\n".join(filter(None, paragraphs))
    if _starts_with(text, name):
        intent.spare_words.append(name)
        name = ""
    return _Content(name, text, _as_comment(other_keys))


def _own_words(intent: Intent, index_line: str) -> str:
    """What an index line says of its memory, without the link."""
    found = links(index_line)
    if len(found) > 1:
        intent.delete(index_line)  # It is about other memories too, and loses only this link.
        return ""
    intent.spare_words += [link.target for link in found]
    words = with_replaced(index_line, [(link.whole, link.title) for link in found if link.whole])
    return words.strip().lstrip("-*+ ")


def _opens(body: str, description: str) -> bool:
    """Whether the description is just the body's first line, or as much of it as fitted."""
    first_line = " ".join(body.partition("\n")[0].split())
    if len(description) > 100 or description.endswith("…"):
        return _starts_with(first_line, description.rstrip("…"))
    return description.rstrip(".") == first_line.rstrip(".")


def _starts_with(text: str, words: str) -> bool:
    return bool(re.match(rf"[#\s-]*{re.escape(words)}(?!\w)", text))


def _frontmatter_parts(analysis: Analysis, raw: str) -> tuple[str, str]:
    """The lines of the usual keys, and those of all other keys and of comments."""
    header = analysis.header(raw)
    if not header:
        return "", ""
    numbers: set[int] = set()
    for key in _USUAL_KEYS:
        if key in header.lines:
            numbers.update(range(header.lines[key], header.last_lines[key] + 1))
    usual = ""
    others = ""
    for number, line in enumerate(split_lines(raw[: header.end]), 1):
        if number in numbers or line.strip() == "metadata:":
            usual += line
        elif words_in(line):
            others += line
    return usual, others


def _as_comment(keys: str) -> str:
    """Keep frontmatter on record where there can be none. Some agents don't send a comment."""
    if not keys:
        return ""
    return "<!--\n" + normalized(keys).replace("-->", "-- >").rstrip() + "\n-->"
