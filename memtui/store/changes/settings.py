"""Set an agent's switch, or pin a verdict in the team's file."""

from pathlib import Path

from memtui.conversation import Conversation
from memtui.formats.settings import jsonc, project_file, toml
from memtui.formats.settings.project_file import Expectation
from memtui.model import Refused, Source, Switch
from memtui.store.changes.intent import Intent
from memtui.store.project import Project


def switch_named(project: Project, key: str) -> Switch:
    """Return the chosen agent's switch with this key. It is refused if there is none."""
    analysis = project.analysis
    for switch in analysis.plan.switches:
        if switch.key == key:
            return switch
    raise Refused(f"{analysis.info.title} has no {key.replace('-', ' ')} switch")


def deciding_scope(switch: Switch) -> str:
    """Return the scope whose file decides a switch now, or else its weakest scope, if any."""
    for scope, path in switch.scopes.items():
        if path == switch.file:
            return scope
    weakest_first = list(switch.scopes)
    if not weakest_first:
        return ""
    return weakest_first[0]


def set_switch(project: Project, switch: Switch, on: bool, scope: str = "") -> Intent:
    """Turn a switch on or off, in the settings file of this scope or else of the deciding one.

    It is refused, rather than seeming to succeed, if it would have no effect.
    """
    intent = Intent(project)
    state = "on" if on else "off"
    title = f"Turn {switch.label.lower()} {state}"
    # A scope that is asked for gets the value even if that changes nothing now.
    must_be_written = scope and not switch.variable
    if switch.on == on and not must_be_written:
        return intent.finish(title)

    path = _choose_settings_file(switch, scope)
    _write_setting(intent, path, switch, on)
    project_after = project.replace(intent.batch.view, project.agent_name)
    _require_effect(project_after, switch.key, on, path)
    for source in project_after.analysis.plan.sources:
        if source.kind == "index":  # It is meant to come and go with the switch.
            intent.allow_sending_change(source.path)
    return intent.finish(title)


def _choose_settings_file(switch: Switch, scope: str) -> Path:
    """Return the settings file in which to set a switch. It is refused if no file can set it."""
    if not switch.scopes:
        raise Refused(f"{switch.label} can't be changed here: it is {switch.decider}")
    if switch.variable:
        where = switch.file or "the environment"
        raise Refused(f"{switch.decider} in {where} overrides every setting; remove it first")
    path = switch.scopes.get(scope or deciding_scope(switch))
    if not path:
        raise Refused(f"the scope must be one of {', '.join(switch.scopes)}")
    return path


def _write_setting(intent: Intent, path: Path, switch: Switch, on: bool) -> None:
    """Set a switch's value in a TOML or JSON settings file. A file that is invalid is refused."""
    if path.suffix == ".toml":
        language = "TOML"
        set_value = toml.set_value
    else:
        language = "JSON"
        set_value = jsonc.set_value
    try:
        intent.batch.rewrite(path, lambda text: set_value(text, switch.setting, on))
    except ValueError as error:
        raise Refused(
            f"{path} can't be edited safely: it isn't valid {language} ({error})"
        ) from None


def _require_effect(project_after: Project, key: str, on: bool, edited_file: Path) -> None:
    """Refuse an edit of a settings file, unless the switch then really is as was asked."""
    for source in project_after.analysis.plan.sources:
        reason = source.reason
        if reason.code == "agent-stops":
            raise Refused(f"{source.path} must be mended first, as {reason.text}")
        if source.path == edited_file and reason.code in ("settings-ignored", "untrusted"):
            raise Refused(f"{edited_file} would have no effect, as {reason.text}")
    switch = switch_named(project_after, key)
    if switch.on == on:
        return
    if switch.file:
        raise Refused(f"{switch.file} is stronger than {edited_file}, and would still decide")
    raise Refused(f"{edited_file} would have no effect, as {switch.decider} would still decide")


def pin_expectation(project: Project, source: Source, path: Path) -> Intent:
    """Save in the team's file, as an expectation, whether a lone Read of a path sends a source."""
    analysis = project.analysis
    conversation = Conversation(analysis, [analysis.touch(path)])
    triggers = any(sent.id == source.id for sent in conversation.sent)
    expectation = Expectation(
        rule=analysis.label(source.path),
        path=analysis.label(path),
        triggers=triggers,
        agent=project.agent_name,
    )
    intent = Intent(project)
    team_file = project.view.cwd / project_file.NAME
    try:
        intent.batch.rewrite(team_file, lambda text: project_file.pin(text, expectation))
    except ValueError as error:
        raise Refused(f"{team_file}: {error}") from None
    verb = "triggers" if triggers else "stays out"
    return intent.finish(f"Expect that {source.path.name} {verb} for {analysis.label(path)}")
