"""Each thing that a user can do to their files, as a change that isn't written yet."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.agents.api import Form, MemoryStore, remove_entries
from memtui.agents.forms.rule import RuleForm
from memtui.agents.forms.text import TextForm
from memtui.agents.kit.sources import folders_between
from memtui.analysis import Analysis, Conversation
from memtui.codes import CODES
from memtui.disk.batch import Batch
from memtui.formats import jsonc, project_file, toml
from memtui.formats.project_file import Expectation
from memtui.formats.text import plural
from memtui.model import Change, Refused, Source, Switch, Target, Values
from memtui.store.project import Project

if TYPE_CHECKING:
    from memtui.checks.finding import Finding


def build(project: Project, title: str, make: Callable[[Batch], object]) -> Change:
    batch = Batch(project.view)
    make(batch)
    return batch.change(title)


def target_of(source: Source) -> Target:
    if source.kind in ("memory", "entry", "index-line"):
        return Target("memory", source.path, source.key)
    return Target("file", source.path)


def require_writable(source: Source) -> None:
    if CODES[source.reason.code].read_only:
        raise Refused(f"{source.path} is the agent's own state file, which memtui never changes")


def _rows_for(analysis: Analysis, kind: str, path: Path) -> Iterator[Source]:
    """The memories come last, so that a rule's form doesn't wait for all of them to be read."""
    if kind == "file":
        yield from analysis.with_nested(
            analysis.sources, folders_between(path, analysis.view.cwd)
        ).values()
    yield from analysis.memories


def form_for(project: Project, target: Target) -> Form:
    analysis = project.analysis
    if target.kind == "text" and target.path:
        return TextForm(project.view, target.path)
    source = None
    if target.path:
        source = next(
            (s for s in _rows_for(analysis, target.kind, target.path) if target_of(s) == target),
            None,
        )
        if not source:
            raise Refused(f"{target.path} no longer has what was being edited")
        require_writable(source)
    if target.kind == "memory":
        return memory_of(project).form(source)
    if analysis.agent.rules:
        return RuleForm(project.view, analysis.agent.rules, source)
    if not source:
        raise Refused(f"{analysis.info.title} has no rules")
    return TextForm(project.view, source.path)


def memory_of(project: Project) -> MemoryStore:
    analysis = project.analysis
    if not analysis.agent.memory:
        facts = "".join(f". {name}: {text}" for name, text in analysis.plan.facts.items())
        raise Refused(f"{analysis.info.title} keeps no memories here{facts}")
    return analysis.agent.memory


def remove_rows(project: Project, batch: Batch, rows: Sequence[Source]) -> None:
    """Memories, and lines of other files that are given as entries."""
    if memory := project.analysis.agent.memory:
        memory.remove(batch, rows)
    else:
        remove_entries(batch, rows)


def filled(project: Project, target: Target, given: Values, verb: str = "") -> tuple[Change, Path]:
    """The change that a form makes with these values, and the file that holds the result."""
    form = form_for(project, target)
    return submitted(project, form, form.implied(form.values, given) | given, verb)


def require_fields(project: Project, form: Form, given: Values) -> None:
    fields = {field.key: field for field in form.fields}
    who = project.analysis.full_title
    for key, value in given.items():
        field = fields.get(key)
        if not form.path and re.search("[\ud800-\udfff]", str(value)):
            raise Refused(f"the {key} has bytes that aren't text in this terminal's encoding")
        if value == form.values.get(key):
            continue
        if key not in form.values or (not field and key != "enabled"):
            raise Refused(f"{who} has no `{key}` here, so it can't be set to `{value}`")
        if (key, value) == ("scope", "local") and isinstance(form, RuleForm):
            raise Refused(f"{who} has no local rules. {_instead_of_local_rule(project)}")
        if field and field.kind in ("choice", "rule-type") and value not in field.choices:
            known = ", ".join(filter(None, field.choices))
            raise Refused(f"{who} has no {key} `{value}`; it has {known}")


def submitted(project: Project, form: Form, given: Values, verb: str = "") -> tuple[Change, Path]:
    require_fields(project, form, given)
    batch = Batch(project.view)
    path = form.apply(given, batch)
    verb = verb or ("Move to" if form.path and str(form.path) != str(path) else "")
    verb = verb or ("Edit" if form.path else "Add to" if project.view.exists(path) else "Create")
    return batch.change(f"{verb} {project.analysis.label(path)}"), path


def _instead_of_local_rule(project: Project) -> str:
    user = "`--scope user` makes a rule of your own for every project"
    if "local" not in project.analysis.agent.starters():
        return user
    return f"`memtui init --local` makes a personal file for this project, and {user}"


def reorder(project: Project, source: Source, places: int) -> Change:
    form = form_for(project, target_of(source))
    title = f"Move {source.name} {'up' if places < 0 else 'down'}"
    return build(project, title, lambda batch: form.reorder(batch, places))


def containing(project: Project, keyword: str) -> list[Source]:
    """The memories that `forget` removes, each once however many names lead to its file."""
    if not keyword.strip():
        raise Refused("the keyword is empty")
    store, view = memory_of(project), project.view
    wanted = " ".join(keyword.lower().split()) if "\n" in keyword else keyword.lower()

    def has(memory: Source) -> bool:
        try:
            words = store.words(memory).lower()
        except Refused:
            return False
        return wanted in words or wanted in " ".join(words.split())

    found: dict[object, Source] = {}
    for memory in (*store.sources, *store.loose()):
        counts = memory.reason.code not in ("wrong-extension", "wrong-place")
        if memory.is_memory and counts and has(memory):
            file = (view.real if memory.kind == "entry" else view.location)(memory.path)
            found.setdefault((file, memory.line), memory)
    return list(found.values())


def forget(project: Project, memories: list[Source], keyword: str) -> Change:
    batch, wanted = Batch(project.view), keyword.lower()
    remove_rows(project, batch, memories)
    analysis = project.replace(batch.view).analysis
    for source in analysis.everything:
        if source.kind in ("main", "index") and source.text and wanted in source.raw.lower():
            batch.note(f"{analysis.label(source.path)} still contains it")
    return batch.change(f"Forget {plural(len(memories), 'memory', 'memories')}")


def reindex(project: Project) -> Change:
    analysis, batch = project.analysis, Batch(project.view)
    if not analysis.indexes:
        raise Refused(f"{analysis.info.title} keeps no index here")
    for index in analysis.indexes:
        index.rebuild(batch)
    return batch.change("Rebuild the index")


def switch_named(project: Project, key: str) -> Switch:
    analysis = project.analysis
    switch = next((s for s in analysis.plan.switches if s.key == key), None)
    if not switch:
        raise Refused(f"{analysis.info.title} has no {key.replace('-', ' ')} switch")
    return switch


def deciding_scope(switch: Switch) -> str:
    deciding = (scope for scope, path in switch.scopes.items() if path == switch.file)
    return next(deciding, next(iter(switch.scopes), ""))


def flip(project: Project, switch: Switch, on: bool, scope: str = "") -> Change:
    """Refused, rather than seeming to succeed, if something stronger would still decide."""
    title = f"Turn {switch.label.lower()} {'on' if on else 'off'}"
    if switch.on == on and (not scope or switch.variable):
        return Change(title, ())
    if not switch.scopes:
        raise Refused(f"{switch.label} can't be changed here: it is {switch.decider}")
    if switch.variable:
        where = f"in {switch.file}" if switch.file else "in the environment"
        raise Refused(f"{switch.decider} {where} overrides every setting; remove it first")
    path = switch.scopes.get(scope or deciding_scope(switch))
    if not path:
        raise Refused(f"the scope must be one of {', '.join(switch.scopes)}")
    batch = Batch(project.view)
    language, edit = (
        ("TOML", toml.set_value) if path.suffix == ".toml" else ("JSON", jsonc.set_value)
    )
    try:
        batch.rewrite(path, lambda text: edit(text, switch.setting, on))
    except ValueError as error:
        raise Refused(
            f"{path} can't be edited safely: it isn't valid {language} ({error})"
        ) from None
    after = project.replace(batch.view)
    for source in after.analysis.plan.sources:
        if source.path == path and source.reason.code in ("settings-ignored", "untrusted"):
            raise Refused(f"{path} would have no effect, as {source.reason.text}")
    if (result := switch_named(after, switch.key)).on != on:
        raise Refused(f"{result.file} is stronger than {path}, and would still decide")
    return batch.change(title)


def pin(project: Project, source: Source, path: Path) -> Change:
    """Expect the verdict that a lone Read of the path gives."""
    conversation = Conversation(project.analysis, [project.analysis.touch(path)])
    triggers = any(sent.id == source.id for sent in conversation.sent)
    label, file = project.analysis.label, project.view.cwd / project_file.NAME
    expected = Expectation(label(source.path), label(path), triggers, project.name)
    verb = "triggers" if triggers else "stays out"
    title = f"Expect that {source.path.name} {verb} for {label(path)}"
    try:
        return build(
            project, title, lambda b: b.rewrite(file, lambda t: project_file.pin(t, expected))
        )
    except ValueError as error:
        raise Refused(f"{file}: {error}") from None


def fix(project: Project, found: "Finding") -> Change:
    from memtui.checks.run import apply_fix

    # It may have been found in older text, where its fix would land on the wrong line.
    check = project.checker(list(found.agents))
    same = (now for now in check(project.view) if now.key == found.key)
    if not (current := min(same, key=lambda now: abs(now.line - found.line), default=None)):
        raise Refused("that problem is gone")
    if not (remedy := current.fix):
        raise Refused("this needs editing by hand")
    title = f"Fix {project.analysis.label(found.path)}: {remedy.title}"
    return build(project, title, lambda batch: apply_fix(batch, check, current, remedy))


def convert(project: Project, path: Path, codec: str = "") -> Change:
    from memtui.checks.fixes import to_utf8

    title = f"Convert {project.analysis.label(path)} to UTF-8" + (f" from {codec}" if codec else "")
    return build(project, title, lambda batch: to_utf8(batch, path, codec))


def fix_all(project: Project, names: list[str]) -> tuple[Change, list["Finding"]]:
    from memtui.checks.run import apply_plain_fixes

    batch = Batch(project.view)
    done = apply_plain_fixes(batch, project.checker(names))
    return batch.change(f"Fix {plural(len(done), 'problem')}"), done
