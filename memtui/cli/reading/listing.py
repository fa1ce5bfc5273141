"""`memtui list` and `memtui context`: the files that an agent loads, and their text."""

from memtui.analysis import Analysis
from memtui.cli.output import (
    Json,
    mask_on_terminal,
    print_json,
    print_lines,
    source_json,
    switch_json,
)
from memtui.conversation import Conversation
from memtui.model import Refused, Source
from memtui.report import BLANK, Group, Line, costs, indented, make_line, rows, why
from memtui.report.load_order import LoadOrder
from memtui.report.memories import memory_groups
from memtui.report.skills import describe_budget
from memtui.report.text import list_sent_text
from memtui.store.project import Project
from memtui.text.display import first_line, fit, width
from memtui.text.tokens import estimate_tokens

# Widths, in columns.
_METER_WIDTH = 100
_MAX_NAME_WIDTH = 56  # A longer name isn't cut, but pushes the rest of its row to the right.
_IMPORT_INDENT = 2
_NOTE_INDENT = 6


def print_load_order(project: Project, *, as_json: bool) -> None:
    """Print every source and memory with its state, and then the agent's settings and the meter."""
    if project.analysis.needs_file_list:
        project = project.with_files()
    analysis = project.analysis
    conversation = Conversation(analysis)
    if as_json:
        print_json(project.agent_name, **_load_order_json(project, conversation))
        return

    lines = [make_line(f"{analysis.full_title} in {project.environment.cwd}", "head"), BLANK]
    lines += _list_sources_and_memories(conversation)
    for folder, alias in analysis.plan.aliases.items():
        if analysis.view.exists(folder):
            lines.append(make_line(f"{alias.capitalize()}: {folder}", "dim"))
    lines.append(BLANK)
    if project.files and project.depth_notice:
        lines.append(make_line(project.depth_notice, "warn"))
    if conversation.sources:
        lines += costs.list_plan_facts(analysis)
    lines += describe_budget(analysis)
    lines.append(_draw_meter(project, conversation))
    print_lines(lines)


def _load_order_json(project: Project, conversation: Conversation) -> Json:
    """Return the plan as JSON. A source that is sent has its position in the order of sending."""
    analysis = conversation.analysis
    plan = analysis.plan
    positions = rows.number_sources(conversation.sent)
    sources = []
    for source in conversation.sources:
        sources.append(source_json(analysis, source) | {"position": positions.get(source.id)})
    facts = dict(plan.facts)
    if plan.order_note:
        facts["Order"] = plan.order_note
    return {
        "version": analysis.version,
        "folder": project.environment.cwd,
        "sources": sources,
        "memories": [source_json(analysis, memory) for memory in analysis.memories],
        "tokens": _meter_json(project, conversation),
        "limits": [limit._asdict() for limit in plan.limits],
        "switches": [switch_json(switch) for switch in plan.switches],
        "facts": facts,
        "searched": plan.searched,
    }


def _list_sources_and_memories(conversation: Conversation) -> list[Line]:
    """List the sources in load order, and then the memories that aren't among them."""
    analysis = conversation.analysis
    name_width = _name_column_width(analysis)
    lines = _list_groups(analysis, LoadOrder(conversation).groups(), name_width)
    if not lines:
        lines = why.describe_nothing_found(analysis)

    listed_ids = {source.id for source in conversation.sources}
    unlisted = [memory for memory in analysis.memories if memory.id not in listed_ids]
    if unlisted:
        lines += [BLANK, make_line("Memories", "head")]
        lines += _list_groups(analysis, memory_groups(analysis, unlisted, problems={}), name_width)
    return lines


def _name_column_width(analysis: Analysis) -> int:
    """Return the width of the longest name with its indent, up to a limit."""
    widest = 0
    for source in analysis.sources_and_memories:
        name_width = _IMPORT_INDENT * source.depth + width(rows.source_title(analysis, source))
        widest = max(widest, name_width)
    return min(widest, _MAX_NAME_WIDTH)


def _list_groups(analysis: Analysis, groups: list[Group], name_width: int) -> list[Line]:
    """List groups of sources: a title with a count, and a row for each source with its faults."""
    positions = rows.number_sources(row for row in analysis.at_start if not row.is_skill)
    lines: list[Line] = []
    for group in groups:
        lines.append([(group.title, group.role), (f"  {len(group.items)}", "dim")])
        for source in group.items:
            position = positions.get(source.id, "")
            name = _pad_name(analysis, source, name_width)
            columns = f"{position:>3} {name} {rows.format_tokens(source):>8}  "
            detail = mask_on_terminal(_choose_detail(analysis, source), source.raw)
            lines.append([(columns, ""), (detail, "dim")])
            lines += [indented(note, _NOTE_INDENT) for note in why.list_faults(source)]
    return lines


def _pad_name(analysis: Analysis, source: Source, name_width: int) -> str:
    """Return a source's name, padded to its column. An import that is sent is indented."""
    name = mask_on_terminal(rows.source_title(analysis, source), source.raw)
    if source.is_sent:
        name = " " * (_IMPORT_INDENT * source.depth) + name
    return fit(name, max(name_width, width(name)))


def _choose_detail(analysis: Analysis, source: Source) -> str:
    """Return a rule's patterns or folder, else an unusual state's cause, or its description."""
    if source.trigger:
        patterns = [pattern.text[: rows.MAX_PATTERN_LENGTH] for pattern in source.trigger.patterns]
        joined = ", ".join(patterns)
        if joined:
            return joined
        if source.trigger.within and source.scope != "nested":
            return analysis.label(source.trigger.within) + "/"
    unusual_state, _role = rows.describe_state(source)
    if source.reason.code == "name-only":  # It may go for every skill, so it is kept short.
        return unusual_state
    if unusual_state:
        return source.reason.with_advice
    return first_line(source.description, _METER_WIDTH) if source.is_skill else source.description


def print_context(project: Project, paths: list[str], *, has_question: bool, as_json: bool) -> None:
    """Print the text that the model gets at start-up, and after a touch of each path.

    `has_question` says that a prompt was given, by which some agents pick the memories to send.
    """
    analysis = project.analysis
    if has_question and not analysis.info.question_option:
        raise Refused(f"{analysis.info.title} sends the same memory for every question")
    conversation = Conversation(analysis, [project.touch(path) for path in paths])
    if as_json:
        print_json(project.agent_name, **_context_json(project, conversation))
        return
    lines = list_sent_text(conversation, conceal=mask_on_terminal)
    lines.append(_draw_meter(project, conversation))
    print_lines(lines)


def _context_json(project: Project, conversation: Conversation) -> Json:
    """Return as JSON the text that is sent at start-up and at each touch, and its cost."""
    analysis = conversation.analysis
    touches = []
    for turn in conversation.turns:
        injected = [_sent_text_json(source) for source in turn.injected]
        touches.append({"path": turn.touch.path, "injected": injected})
    return {
        "startup": [_sent_text_json(source) for source in analysis.at_start],
        "touches": touches,
        "tokens": _meter_json(project, conversation),
        "approximate": bool(analysis.plan.caveat),
    }


def _sent_text_json(source: Source) -> Json:
    return {
        "path": source.path,
        "kind": source.kind,
        "text": source.text,
        "tokens": estimate_tokens(source.text),
    }


def _draw_meter(project: Project, conversation: Conversation) -> Line:
    """Draw the token meter. For an agent with no triggers, even an unexceeded limit is shown."""
    analysis = conversation.analysis
    meter = project.meter(conversation)
    limits = analysis.plan.limits
    return costs.meter_line(meter, limits, _METER_WIDTH, always_limit=not analysis.has_triggers)


def _meter_json(project: Project, conversation: Conversation) -> Json:
    """Return a conversation's token counts and the budget as JSON."""
    meter = project.meter(conversation)
    return {
        "start": meter.start,
        "skills": meter.skills,
        "triggered": meter.triggered,
        "fixed": meter.fixed,
        "total": meter.total,
        "budget": meter.budget,
    }
