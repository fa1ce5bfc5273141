"""Carry a rule to another agent, so that it triggers for the same paths."""

from collections.abc import Sequence
from pathlib import Path

from memtui.agents.forms.rule import RuleForm
from memtui.analysis import Analysis
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import body_start
from memtui.formats.globs import spelling
from memtui.formats.globs.names import TooCostly
from memtui.formats.globs.translate import CASE, DOTS, Matcher, candidates, differences, probes
from memtui.formats.splice import normalized
from memtui.formats.text import plural
from memtui.model import Change, Pattern, Refused, Source, State, Trigger, Values
from memtui.store.project import Project
from memtui.store.references import repointed

MAX_COMPARED = 500  # Of the project files on which two lists disagree.
_CARRIED = {"paths", "applyTo", "alwaysApply", "enabled", "globs"}


def copy(project: Project, sources: Sequence[Source], to: str, onto: Path | None = None) -> Change:
    """`onto` is the target's own copy of the rule, if it goes by another name."""
    batch, target = Batch(project.view), project.analysis_of(to)
    if to == project.name:
        raise Refused(f"these are {target.info.title}'s rules already")
    written: set[Path] = set()
    for source in {source.path: source for source in sources}.values():
        try:
            path = _copy_one(project, batch, source, target, onto)
        except TooCostly as error:
            raise Refused(f"{source.path}: {error}") from None
        if path in written:
            raise Refused(f"two of these rules would both become {path}")
        written.add(path)
    what = (
        project.analysis.name_of(sources[0].path)
        if len(written) == 1
        else plural(len(written), "rule")
    )
    return batch.change(f"Copy {what} to {target.info.title}")


def _obstacle(analysis: Analysis, source: Source, target: Analysis) -> str:
    """Why it can't be carried, and what comes nearest."""
    who, trigger, dialect = target.info.title, source.trigger, analysis.dialect
    texts = [pattern.text for pattern in trigger.patterns] if trigger else []
    main = next(iter(target.info.mains if target.agent.touches else ()), "AGENTS.md")
    if source.kind != "rule":
        return "it is no rule. `memtui init --share` has every agent read one AGENTS.md"
    if source.state in (State.SKIPPED, State.UNKNOWN):
        return (
            f"it doesn't load ({source.reason.text}), and its copy would. Enable or mend it first"
        )
    if not target.agent.rules or (trigger and not target.dialect):
        where = (
            " in the folder that it is about"
            if trigger and target.agent.touches
            else ", which is always sent"
        )
        where = ", or make it a rule that always loads" if target.agent.rules else where
        return (
            f"{who} has no {'conditional ' * bool(trigger)}rules. Put its text into {main}{where}"
        )
    if trigger and (trigger.mention or not texts):
        return f"{who} has no rule of this type. Give it patterns, or make it always load"
    for text in texts if dialect else ():
        if dialect and (slip := spelling.slip(text, dialect)) and slip.code != "backslash":
            return f"{text} doesn't work as it is: {slip.text}. `memtui check --fix` mends it"
        routes = dialect.compile(text).routes if dialect else ()
        if any(route.style.extglob for route in routes) and any(
            f"{sign}(" in text for sign in "?*+@!"
        ):
            return f"{who} has no extglobs, as in {text}. List the choices in braces, as in {{a,b}}"
    return ""


def _copy_one(
    project: Project, batch: Batch, source: Source, target: Analysis, onto: Path | None
) -> Path:
    analysis, view, rules = project.analysis, project.view, target.agent.rules
    label = analysis.label(source.path)
    if (obstacle := _obstacle(analysis, source, target)) or not rules:
        raise Refused(f"{label} can't be copied: {obstacle}")
    scope = "user" if source.scope == "user" else "project"
    name = analysis.rule_name(source.path) or source.path.stem
    path = onto or rules.folders[scope] / (name + rules.endings[0])
    if view.real(path) == view.real(source.path):
        raise Refused(f"{label} and {analysis.label(path)} are one file")
    text = Batch(view).text(source.path)
    header = analysis.header(text)
    folders = (view.real(source.path).parent, view.real(path).parent)
    body = repointed(view, analysis.agent.imports, text[body_start(text, header) :], folders, {})
    values: Values = {"mode": "match" if source.trigger else "always", "body": normalized(body)}
    if target.dialect:
        values["paths"] = "\n".join(
            _translated(analysis, source, target, batch) if source.trigger else ()
        )
    old = next((row for row in target.sources if row.path == path), None)
    form = RuleForm(view, rules, old)
    if old:
        batch.note(f"{analysis.label(path)} exists already, and is overwritten as the diff shows")
    values |= {"enabled": True} if "enabled" in form.values else {}
    path = form.apply(values if old else values | {"name": name, "scope": scope}, batch)
    if dropped := [
        key for key in (header.values if header else ()) if key not in _CARRIED and "." not in key
    ]:
        batch.note(f"{label}: the copy leaves out {', '.join(dropped)}")
    _verify(
        project.replace(batch.view.under({})).analysis_of(target.info.name),
        analysis,
        source,
        path,
        batch,
    )
    return path


def _verify(after: Analysis, analysis: Analysis, source: Source, path: Path, batch: Batch) -> None:
    """The target's own plan must show the copy as it was meant."""
    who, label = after.info.title, analysis.label(source.path)
    row = next((row for row in after.plan.sources if row.path == path), None)
    if not row or not row.text or bool(row.trigger) != bool(source.trigger):
        raise Refused(
            f"{label} can't be copied: in {who}, {row.reason.text if row else 'it is not found'}"
        )
    if any(
        r.text and after.view.real(r.path) == after.view.real(source.path)
        for r in after.plan.sources
    ):
        batch.note(f"{who} reads {label} itself too, so it gets both")
    old, new = (
        {s.path.name for s in a.plan.sources if s.importer == p and s.kept}
        for a, p in ((analysis, source.path), (after, path))
    )
    loaded = {row.path.name for row in after.plan.sources if row.text}
    if lost := sorted(old - new - loaded):
        batch.note(f"{label}: {who} doesn't follow its import of {', '.join(lost)}")


def _translated(analysis: Analysis, source: Source, target: Analysis, batch: Batch) -> list[str]:
    trigger, label = source.trigger, analysis.label(source.path)
    if not (trigger and analysis.dialect and target.dialect and analysis.files):
        raise Refused(f"{label} has no patterns to carry")
    own = Matcher(analysis.dialect, [pattern.text for pattern in trigger.patterns], trigger.base)
    base, files, example = target.pattern_base, analysis.files, None
    for patterns in candidates(own, target.dialect, base):
        other = Matcher(target.dialect, patterns, base)
        disputed = analysis.matched(source) ^ files.by_trigger(
            target.dialect, Trigger(tuple(map(Pattern, patterns)), base)
        )
        real = differences(
            own, other, (files.root / path for path in files.listed(disputed)[:MAX_COMPARED])
        )
        found = differences(own, other, probes(own, other)) | real
        wrong = [
            path
            for kind, path in found.items()
            if not kind or (kind in real and kind not in (CASE, DOTS))
        ]
        if (
            wrong
            or (set(patterns) <= {"*", "**", "**/*"} and target.dialect.strips_dot_slash)
            or patterns == ["**"]
        ):
            example = next(iter(wrong), example)
            continue
        for who, matcher in ((analysis.info.title, own), (target.info.title, other)):
            if cases := [
                f"{analysis.label(p)} ({kind})" for kind, p in found.items() if matcher.hits(p)
            ]:
                batch.note(f"{label}: only {who} triggers for {', '.join(cases)}")
        if disputed:
            batch.note(
                f"{label} differs for {plural(disputed.bit_count(), 'file')} of this project"
            )
        return patterns
    where = f", such as {analysis.label(example)}" if example else ""
    advice = (
        "List what should match, without a !"
        if any(t[0] == "!" for t in own.patterns)
        else "Name the folder in the pattern, or let it match at any depth"
    )
    raise Refused(
        f"{label} can't be copied: no pattern in {target.info.title} gives the same verdict "
        f"for every path{where}. {advice}"
    )
