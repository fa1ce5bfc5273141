"""Set an agent's switch, or pin a verdict in the team's file."""

from pathlib import Path

from memtui.analysis import Conversation
from memtui.formats.settings import jsonc, project_file, toml
from memtui.formats.settings.project_file import Expectation
from memtui.model import Refused, Source, Switch
from memtui.store.changes.intent import Intent
from memtui.store.project import Project


def switch_named(project: Project, key: str) -> Switch:
    analysis = project.analysis
    for switch in analysis.plan.switches:
        if switch.key == key:
            return switch
    raise Refused(f"{analysis.info.title} has no {key.replace('-', ' ')} switch")


def deciding_scope(switch: Switch) -> str:
    """The scope whose file decides now, or else the weakest."""
    for scope, path in switch.scopes.items():
        if path == switch.file:
            return scope
    return next(iter(switch.scopes), "")


def flip(project: Project, switch: Switch, on: bool, scope: str = "") -> Intent:
    """Set a switch. It is refused, rather than seeming to succeed, if it would have no effect."""
    intent = Intent(project)
    title = f"Turn {switch.label.lower()} {'on' if on else 'off'}"
    if switch.on == on and (not scope or switch.variable):
        return intent.finish(title)
    if not switch.scopes:
        raise Refused(f"{switch.label} can't be changed here: it is {switch.decider}")
    if switch.variable:
        where = f"in {switch.file}" if switch.file else "in the environment"
        raise Refused(f"{switch.decider} {where} overrides every setting; remove it first")
    path = switch.scopes.get(scope or deciding_scope(switch))
    if not path:
        raise Refused(f"the scope must be one of {', '.join(switch.scopes)}")

    is_toml = path.suffix == ".toml"
    set_value = toml.set_value if is_toml else jsonc.set_value
    try:
        intent.batch.rewrite(path, lambda text: set_value(text, switch.setting, on))
    except ValueError as error:
        language = "TOML" if is_toml else "JSON"
        raise Refused(
            f"{path} can't be edited safely: it isn't valid {language} ({error})"
        ) from None
    after = project.replace(intent.batch.view, project.name)
    _require_effect(after, switch.key, on, path)
    for source in after.analysis.plan.sources:
        if source.kind == "index":
            intent.retarget(source.path)
    return intent.finish(title)


def _require_effect(after: Project, key: str, on: bool, path: Path) -> None:
    for source in after.analysis.plan.sources:
        if source.reason.code == "agent-stops":
            raise Refused(f"{source.path} must be mended first, as {source.reason.text}")
        if source.path == path and source.reason.code in ("settings-ignored", "untrusted"):
            raise Refused(f"{path} would have no effect, as {source.reason.text}")
    result = switch_named(after, key)
    if result.on == on:
        return
    if result.file:
        raise Refused(f"{result.file} is stronger than {path}, and would still decide")
    raise Refused(f"{path} would have no effect, as {result.decider} would still decide")


def pin(project: Project, source: Source, path: Path) -> Intent:
    """Expect the verdict that a lone Read of the path gives."""
    analysis = project.analysis
    conversation = Conversation(analysis, [analysis.touch(path)])
    triggers = any(sent.id == source.id for sent in conversation.sent)
    expected = Expectation(
        analysis.label(source.path), analysis.label(path), triggers, project.name
    )
    intent = Intent(project)
    file = project.view.cwd / project_file.NAME
    try:
        intent.batch.rewrite(file, lambda text: project_file.pin(text, expected))
    except ValueError as error:
        raise Refused(f"{file}: {error}") from None
    verb = "triggers" if triggers else "stays out"
    return intent.finish(f"Expect that {source.path.name} {verb} for {analysis.label(path)}")
