"""`memtui rule new`, `rule set`, `rule copy` and `rule split`."""

from argparse import Namespace
from pathlib import Path

from memtui.cli.writing.submit import read_given_flags, submit_and_report
from memtui.model import Refused, Source, Target, Values
from memtui.store.changes import editing
from memtui.store.changes.intent import Intent
from memtui.store.project import Project


def _read_rule_flags(args: Namespace) -> Values:
    """Turn a rule's flags into the values of its form.

    If several set the mode, --on-mention wins, then --on-request, --always and --paths.
    """
    if args.enable and args.disable:
        raise Refused("--enable and --disable can't both be given")
    values = read_given_flags(args, "name", "scope")
    if args.skill is not None:
        _refuse_other_types(args)
        values["description"] = args.skill
    if args.paths is not None:
        values["paths"] = "\n".join(args.paths)
    if args.paths:
        values["mode"] = "match"
    if args.always:
        values["mode"] = "always"
    if args.on_request:
        values["mode"] = "request"
        values["description"] = args.on_request
    if args.on_mention:
        values["mode"] = "mention"
    if args.enable or args.disable:
        values["enabled"] = args.enable
    return values


def _refuse_other_types(args: Namespace) -> None:
    """Refuse a flag that says when a rule loads, since the model decides that for a skill."""
    for flag in ("paths", "always", "on_request", "on_mention", "enable", "disable"):
        if getattr(args, flag):
            raise Refused(f"--skill and --{flag.replace('_', '-')} can't both be given")


def create_rule(project: Project, args: Namespace) -> None:
    """Create a rule from the flags. With no --text, its body is a heading with its name."""
    values = _read_rule_flags(args)
    _folder, _, file_name = args.name.rpartition("/")
    bare_name = file_name.removesuffix(".md")
    values["body"] = args.text or f"# {bare_name}"
    target = Target("file") if args.skill is None else Target("skill")
    intent = editing.edit(project.with_files(), target, values)
    submit_and_report(intent, args)


def change_rules(project: Project, args: Namespace) -> None:
    """Set what the flags give on each of the named rules."""
    project = project.with_files()
    rules = project.find_sources(args.files, project.analysis.sources)
    values = _read_rule_flags(args)
    if not values:
        raise Refused(
            "say what to set: --paths, --always, --skill, --enable, --disable, --name or --scope"
        )
    if len(rules) > 1 and args.name is not None:
        raise Refused("--name renames one rule at a time")
    are_skills = all(rule.is_skill for rule in rules)
    if are_skills and (args.paths or args.always):
        del values["mode"]  # A skill has no type. Its patterns alone make it wait.
        if args.always:
            values["paths"] = ""
    if args.skill is None or are_skills:
        intent = editing.set_values(project, rules, values)
    else:
        intent = _make_skill_of_rule(project, rules, args)
    intent.follows_references = not args.keep_references
    submit_and_report(intent, args)


def _make_skill_of_rule(project: Project, rules: list[Source], args: Namespace) -> Intent:
    from memtui.store.changes.to_skill import NewSkill, make_skill, suggest_name

    if len(rules) > 1:
        raise Refused("--skill takes one rule at a time, since each needs its own description")
    name = args.name or suggest_name(project.analysis, rules[0], section=None)
    if not name and rules[0].kind == "rule":
        raise Refused("a skill's name must be in ASCII letters, so choose one with --name")
    return make_skill(project, NewSkill(rules[0], None, name, args.skill, args.scope or ""))


def copy_rules(project: Project, args: Namespace) -> None:
    """Copy the named rules to another agent. Without --agent, their folder says whose they are."""
    from memtui.store.changes.sharing.copy import copy

    project = project.with_files()
    first_path = project.view.path(args.files[0])
    owner = project.asked_agent or _find_owner(project, first_path, other_than=args.to)
    project = project.replace(agent=owner)
    rules = project.find_sources(args.files, project.analysis.sources)
    submit_and_report(copy(project, rules, args.to), args, confirm=True)


def _find_owner(project: Project, path: Path, other_than: str) -> str:
    """Return the first agent, apart from one, whose rules folder holds a path, or else ""."""
    for agent in project.known_agents:
        if agent != other_than and project.analysis_of(agent).rule_name(path):
            return agent
    return ""


def split_off_section(project: Project, args: Namespace) -> None:
    """Move one section of a file into a new rule that loads on a match, or into a new skill."""
    from memtui.store.changes.split import Split, split
    from memtui.store.changes.to_skill import NewSkill, make_skill
    from memtui.store.queries.outline import section_named

    if bool(args.paths) == (args.skill is not None):
        raise Refused("give either --paths, for an On match rule, or --skill")
    project = project.with_files()
    source = project.find_source(args.file, project.analysis.sources)
    section = section_named(project.analysis, source, args.section)
    if args.paths:
        intent = split(project, [Split(source, section, args.name, args.paths)])
    else:
        intent = make_skill(project, NewSkill(source, section, args.name, args.skill))
    submit_and_report(intent, args)
