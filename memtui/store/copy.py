"""Carry a rule to another agent, so that it triggers for the same paths."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from memtui.agents.forms.rule import RuleForm, set_rule
from memtui.agents.kit.file_names import unused
from memtui.analysis import Analysis
from memtui.disk.batch import Batch
from memtui.formats.globs import spelling
from memtui.formats.globs.names import TooCostly
from memtui.formats.globs.translate import (
    CASE,
    DOTS,
    KIND,
    Matcher,
    candidates,
    differences,
    probes,
)
from memtui.formats.splice import normalized
from memtui.formats.text import plural
from memtui.model import Change, Pattern, Refused, Source, State, Trigger, Values
from memtui.store.new_rule import scope_for, verified
from memtui.store.pairs import matcher_of, words_of
from memtui.store.project import Project
from memtui.store.references import repointed

MAX_COMPARED = 500  # Of the project files on which two lists disagree.


def copy(project: Project, sources: Sequence[Source], to: str, onto: Path | None = None) -> Change:
    """`onto` is the target's own copy of the rule, if it goes by another name."""
    batch, analysis, target = Batch(project.view), project.analysis, project.analysis_of(to)
    if to == project.name:
        raise Refused(f"these are {target.info.title}'s rules already")
    copies: dict[Path, Source] = {}
    rules = [source for source in sources if source.kind == "rule"] or sources
    if others := [analysis.label(source.path) for source in sources if source not in rules]:
        batch.note(f"Only rules are copied, so this leaves out {', '.join(others)}")
    for source in {source.path: source for source in rules}.values():
        try:
            path = _copy_one(analysis, batch, source, target, onto)
        except TooCostly as error:
            raise Refused(f"{source.path}: {error}") from None
        if copies.setdefault(path, source) is not source:
            raise Refused(f"two of these rules would both become {path}")
    after = verified(project, batch, to, {path: bool(s.trigger) for path, s in copies.items()})
    for path, source in copies.items():
        _note_lost_imports(analysis, batch, source, after, path)
    _note_doubles(project.replace(after.view), batch, copies, to)
    what = analysis.name_of(rules[0].path) if len(copies) == 1 else plural(len(copies), "rule")
    return batch.change(f"Copy {what} to {target.info.title}")


def _obstacle(analysis: Analysis, source: Source, target: Analysis) -> str:
    """Why it can't be carried, and what comes nearest."""
    who, trigger = target.info.title, source.trigger
    if source.kind != "rule":
        return "it is no rule. `memtui init --share` has every agent read one AGENTS.md"
    if source.state in (State.SKIPPED, State.UNKNOWN):
        return f"it doesn't load ({source.reason.text}), and its copy would. Enable or mend it"
    if source.scope == "nested":
        return "it belongs to a subfolder. Copy it with memtui started in that folder"
    if not target.agent.rules or (trigger and not target.dialect):
        main = next(iter(target.info.mains if target.agent.touches else ()), "AGENTS.md")
        where = ", which is always sent"
        if target.agent.rules:
            where = ", or make it a rule that always loads"
        elif trigger and target.agent.touches:
            where = " in the folder that it is about"
        kind = "conditional rules" if trigger else "rules"
        return f"{who} has no {kind}. Put its text into {main}{where}"
    if trigger and (trigger.mention or not trigger.patterns):
        return f"{who} has no rule of this type. Give it patterns, or make it always load"
    if not (trigger and (dialect := analysis.dialect)):
        return ""
    for text, _ in trigger.patterns:
        if (slip := spelling.slip(text, dialect)) and slip.code != "backslash":
            return f"{text} doesn't work as it is: {slip.text}. `memtui check --fix` mends it"
        has_extglobs = any(route.style.extglob for route in dialect.compile(text).routes)
        if has_extglobs and re.search(r"[?*+@!]\(", text):
            return f"{who} has no extglobs, as in {text}. List the choices in braces, as in {{a,b}}"
    return ""


def _copy_one(
    analysis: Analysis, batch: Batch, source: Source, target: Analysis, onto: Path | None
) -> Path:
    view, rules, label = analysis.view, target.agent.rules, analysis.label(source.path)
    if (obstacle := _obstacle(analysis, source, target)) or not rules:
        raise Refused(f"{label} can't be copied: {obstacle}")
    scope, name = scope_for(batch, source), analysis.rule_name(source.path) or source.path.stem
    theirs = {row.path: row for row in target.sources if row.kind == "rule"}
    namesakes = (p for p, r in theirs.items() if (r.scope, target.rule_name(p)) == (scope, name))
    path = onto or next(namesakes, rules.folders[scope] / (name + rules.endings[0]))
    if view.real(path) == view.real(source.path):
        raise Refused(f"{label} and {analysis.label(path)} are one file")
    if old := theirs.get(path):
        batch.note(f"{analysis.label(path)} exists already, and is overwritten as the diff shows")
    text, form = batch.text_to_carry(source.path), RuleForm(view, rules, old)
    folders = (view.real(source.path).parent, view.real(path).parent)
    keys = _other_keys(analysis, text)
    values: Values = {
        "mode": "match" if source.trigger else "always",
        "body": normalized(
            repointed(view, analysis.agent.imports, analysis.body(text), folders, {})
        ),
        "paths": "\n".join(_translated(analysis, source, target, batch) if source.trigger else ()),
        "enabled": True,
        **({} if old else {"name": name, "scope": scope}),
    }
    if rules.has_description and isinstance(keys.get("description"), str):
        values["description"] = str(keys.pop("description"))
    if keys:
        batch.note(f"{label}: the copy leaves out {', '.join(keys)}")
    return form.apply({key: value for key, value in values.items() if key in form.values}, batch)


def _other_keys(analysis: Analysis, text: str) -> dict[str, object]:
    """The frontmatter, less what says when the rule loads."""
    rules, header = analysis.agent.rules, analysis.header(text)
    carried = (rules.patterns_key, *rules.type_keys) if rules else ()
    values = header.values if header else {}
    return {key: value for key, value in values.items() if key not in carried and "." not in key}


def _note_doubles(after: Project, batch: Batch, copies: Mapping[Path, Source], to: str) -> None:
    """One agent may read another's rules folder beside its own."""
    for name in dict.fromkeys([to, *after.together]):
        reader, alike = after.analysis_of(name), dict[str, dict[Path, Path]]()
        for row in (row for row in reader.sources if row.kind == "rule" and row.text):
            alike.setdefault(words_of(reader, row), {})[after.view.real(row.path)] = row.path
        for paths in (each.values() for each in alike.values()):
            twin = next((path for path in paths if path not in copies), None)
            if twin and not copies.keys().isdisjoint(paths):
                said = f"{reader.info.title} reads {reader.label(twin)} too"
                lead = "No copy is needed: " if name == to else ""
                batch.note(f"{lead}{said}, and would get the text twice")


def _note_lost_imports(
    analysis: Analysis, batch: Batch, source: Source, after: Analysis, path: Path
) -> None:
    imported = {s.path.name for s in analysis.plan.sources if s.importer == source.path and s.kept}
    loaded = {s.path.name for s in after.plan.sources if s.text or (s.importer == path and s.kept)}
    if lost := ", ".join(sorted(imported - loaded)):
        label, who = analysis.label(source.path), after.info.title
        batch.note(f"{label}: {who} doesn't follow its import of {lost}")


def _waits_with(target: Analysis, patterns: Sequence[str]) -> bool:
    """Some agents take a pattern that matches everything to mean "always"."""
    if not (rules := target.agent.rules):
        return False
    trial, path = Batch(target.view), unused(target.view, target.view.cwd, "trial")
    set_rule(rules, trial, None, path, mode="match", patterns=tuple(patterns))
    return rules.read(trial.text(path)).mode == "match"


def _translated(analysis: Analysis, source: Source, target: Analysis, batch: Batch) -> list[str]:
    own, label = matcher_of(analysis, source), analysis.label(source.path)
    if not (own and target.dialect and analysis.files):
        raise Refused(f"{label} has no patterns to carry")
    base, files, example = target.pattern_base, analysis.files, None
    for patterns in candidates(own, target.dialect, base):
        other = Matcher(target.dialect, patterns, base)
        theirs = files.by_trigger(target.dialect, Trigger(tuple(map(Pattern, patterns)), base))
        disputed = files.listed(analysis.matched(source) ^ theirs)
        real = differences(own, other, (files.root / path for path in disputed[:MAX_COMPARED]))
        found = differences(own, other, probes(own, other)) | real
        excused = {CASE, DOTS} | ({KIND} - real.keys())
        wrong = [path for kind, path in found.items() if kind not in excused]
        if wrong or not _waits_with(target, patterns):
            example = next(iter(wrong), example)
            continue
        for who, matcher in ((analysis.info.title, own), (target.info.title, other)):
            cases = [
                f"{analysis.label(p)} ({kind})" for kind, p in found.items() if matcher.hits(p)
            ]
            if cases:
                lead = f"{label}:" if disputed else f"{label} matches the same files here, but"
                batch.note(f"{lead} only {who} triggers for a path like {', '.join(cases)}")
        if disputed:
            count = plural(len(disputed), "file")
            batch.note(f"{label} differs for {count} of this project, such as {disputed[0]}")
        return patterns
    where = f", such as {analysis.label(example)}" if example else ""
    advice = "Name the folder in the pattern, or let it match at any depth"
    if any(text.startswith("!") for text in own.patterns):
        advice = "List what should match, without a !"
    raise Refused(
        f"{label} can't be copied: no pattern in {target.info.title} gives the same verdict "
        f"for every path{where}. {advice}"
    )
