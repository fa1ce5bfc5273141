"""A memory with the evidence for and against keeping it, as tidying shows it."""

from memtui.analysis import Analysis
from memtui.model import Source, Values
from memtui.report import BLANK, Line, as_sentence, make_line, rows
from memtui.report.memories import format_age
from memtui.store.changes.tidying import Tidying
from memtui.store.queries.doubts import Doubt, Weight
from memtui.store.queries.named_paths import list_absent_files
from memtui.text.encoding import decode
from memtui.text.tokens import estimate_tokens
from memtui.text.words import plural

MAX_SHOWN_LENGTH = 20_000
_NO_DOUBT = "Nothing was found against it. Versions, names in the code and plans aren't checked."
_DECIDED = {
    "keep": "You have kept it.",
    "edit": "You have edited it.",
    "delete": "It is to be deleted.",
    "rule": "It is to become a rule.",
    "main": "It is to move into the main file.",
}


def describe_memory(tidying: Tidying, memory: Source) -> list[Line]:
    """Return a memory's title, its age and cost, the evidence against it, and then its text."""
    analysis = tidying.project.analysis
    step = tidying.step_for(memory)
    doubts = tidying.doubts_about(memory)
    remarks = []
    for doubt in doubts:
        remarks += _describe_doubt(doubt)
    for copy in tidying.deleted_copies_of(memory):
        name = rows.source_title(analysis, copy)
        remarks.append(make_line(f"{name} said the same, and is to be deleted.", "accent"))
    if step:
        remarks.append(make_line(_DECIDED[step.verb], "accent"))
    if not any(doubt.weight is Weight.GONE for doubt in doubts):
        remarks += _describe_absent_files(analysis, memory)
    if not remarks:
        remarks.append(make_line(_NO_DOUBT, "dim"))
    title = make_line(rows.source_title(analysis, memory), "bold")
    facts = make_line(_join_facts(analysis, memory), "dim")
    text = _quote_memory(analysis, memory, step.values if step else {})
    return [title, facts, BLANK, *remarks, BLANK, *text]


def _describe_absent_files(analysis: Analysis, memory: Source) -> list[Line]:
    """Name a memory's files that aren't there. With no word from git, they may be yet to come."""
    lines = []
    for path, namesake in list_absent_files(analysis, memory.raw).items():
        text = f"There is no {path} here"
        if namesake:
            text += f", but there is {namesake}"
        lines.append(make_line(as_sentence(text), "accent"))
    return lines


def _describe_doubt(doubt: Doubt) -> list[Line]:
    """Return a piece of evidence, with the text that it rests on and the key for its fix."""
    lines = [make_line(f"! {as_sentence(doubt.text)}", "warn")]
    if doubt.quote:
        lines.append(make_line(f"  “{doubt.quote}”", "dim"))
    if doubt.fix:
        lines.append([("  ", ""), (" f ", "chosen"), (f" {doubt.fix.title}", "")])
    return lines


def _quote_memory(analysis: Analysis, memory: Source, values: Values) -> list[Line]:
    """Return a memory's text, as edited if it is, below its description if that says more."""
    description = str(values.get("description", memory.description))
    text = memory.text
    if memory.kind == "memory":  # As its author sees it, whatever it is saved in.
        whole_text, _encoding = decode(analysis.view.read(memory.path).data)
        text = analysis.body(whole_text)
    body = str(values.get("body", text or memory.raw)).strip()[:MAX_SHOWN_LENGTH]
    lines = []
    if description.rstrip("…") not in body:
        lines += [make_line(description, "accent"), BLANK]
    return lines + [make_line(line.rstrip("\r")) for line in body.split("\n")]


def _join_facts(analysis: Analysis, memory: Source) -> str:
    """Return a memory's place and type, its age if it has a file of its own, and its cost."""
    facts = [analysis.label(memory.path), memory.type]
    if memory.kind == "memory":
        age = format_age(analysis.view.now.timestamp() - memory.modified)
        facts.append("new" if age == "now" else f"{age} old")
    facts.append(_describe_cost(analysis, memory))
    return " · ".join(fact for fact in facts if fact)


def _describe_cost(analysis: Analysis, memory: Source) -> str:
    """Say what a memory costs at every start, by itself or by its index line, and when read."""
    own_tokens = plural(estimate_tokens(memory.text), "token")
    if memory.is_sent:
        return f"{own_tokens} at every start"
    if not memory.text:
        return "not sent"
    sent_scopes = {index.scope for index in analysis.indexes if index.index.is_sent}
    is_listed = memory.reason.code == "indexed" and memory.scope in sent_scopes
    if not analysis.memory or not is_listed:
        return f"{own_tokens} when read"
    line_tokens = estimate_tokens("".join(analysis.memory.index_lines(memory)))
    return f"{own_tokens} when read, {line_tokens:,} at every start"
