"""`memtui remember`, `forget` and `reindex`, and the commands that turn memory on and off."""

from argparse import Namespace

from memtui.cli.output import print_json, print_lines, source_json, switch_json
from memtui.cli.writing.submit import read_given_flags, submit, submit_and_report
from memtui.model import Refused, Target
from memtui.report import costs, make_line, rows
from memtui.store.changes import editing, memories, settings
from memtui.store.project import Project
from memtui.text.secrets import redacted_excerpt


def save_memory(project: Project, args: Namespace) -> None:
    """Save the given text as a new memory. If a refusal offers a way out, name its flags."""
    values = read_given_flags(args, "type", "name", "file", "scope")
    values["body"] = " ".join(args.text)
    try:
        intent = editing.edit(project, Target("memory"), values)
    except Refused as error:
        if not error.offer:
            raise
        wording, offered_values = error.offer
        flags = " ".join(f"--{key} {value}" for key, value in offered_values.items())
        raise Refused(f"{error}. {wording}: add {flags}") from None
    submit_and_report(intent, args)


def forget_memories(project: Project, args: Namespace) -> None:
    """List the memories that contain the keyword, and remove them if the user agrees."""
    analysis = project.analysis
    matching = memories.find_memories_containing(project, args.keyword)
    if not args.json:
        lines = []
        for memory in matching:
            title = redacted_excerpt(rows.source_title(analysis, memory), memory.raw)
            lines.append(make_line(f"[{memory.scope}] {title}"))
        print_lines(lines)

    intent = memories.forget(project, matching, args.keyword)
    outcome = submit(intent, args, confirm=True)
    if args.json:
        memories_json = [source_json(analysis, memory) for memory in matching]
        print_json(intent.project.agent_name, **outcome, memories=memories_json)


def mend_index(project: Project, args: Namespace) -> None:
    """Add the memory index's missing lines and remove its dead ones, if the user agrees."""
    submit_and_report(memories.reindex(project), args, confirm=True)


def show_or_set_switch(project: Project, key: str, args: Namespace) -> None:
    """Turn the switch with this key on or off, or print its state if no new one is given.

    If the agent has read-only switches, those are printed instead, or the first is tried.
    """
    analysis = project.analysis
    # A switch's scopes are the settings files that can set it.
    read_only = [switch for switch in analysis.plan.switches if not switch.scopes]
    switches = read_only or [settings.switch_named(project, key)]
    if args.state:
        turn_on = args.state == "on"
        intent = settings.set_switch(project, switches[0], turn_on, args.scope or "")
        submit_and_report(intent, args)
    elif args.json:
        print_json(project.agent_name, switches=[switch_json(switch) for switch in switches])
    else:
        print_lines(costs.switch_line(analysis, switch) for switch in switches)
