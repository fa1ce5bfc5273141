"""Carry rules to another agent, so that it gets them for the same paths."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.agents.kit.rules.form import RuleForm
from memtui.agents.kit.text_form import as_body
from memtui.analysis import Analysis
from memtui.formats.globs.names import TooCostly
from memtui.model import Pattern, Refused, Source, State, Trigger, Values
from memtui.store.changes.gate.lines import Lines, SameLines, plain, sent_lines
from memtui.store.changes.gate.occasions import Occasions
from memtui.store.changes.gate.reading import Delivery, Reading
from memtui.store.changes.intent import Aim, Intent, as_read_in
from memtui.store.changes.placing import main_file, scope_for
from memtui.store.changes.sharing.translating import Translation, translate
from memtui.store.project import Project
from memtui.text.splice import append_line, normalized
from memtui.text.words import plural


def copy(project: Project, sources: Sequence[Source], to: str, onto: Path | None = None) -> Intent:
    """Copy those that can be copied, and say why each of the others can't.

    `onto` is the target's own copy of the rule, if it goes by another name.
    """
    project = project.with_files()
    title = project.analysis_of(to).info.title
    if to == project.name:
        raise Refused(f"these are {title}'s rules already")
    sources = list({project.view.real(source.path): source for source in sources}.values())
    copier = _Copier(Intent(project), to, onto)
    left_out = []
    for source in sources:
        try:
            copier.add(source)
        except (Refused, TooCostly) as error:
            left_out.append(f"{project.analysis.label(source.path)} can't be copied: {error}")
    if len(left_out) == len(sources):
        raise Refused("\n".join(left_out))
    intent = copier.finish()
    intent.warnings += left_out
    copied = copier.copied or sources
    what = project.analysis.name_of(copied[0].path)
    return intent.finish(
        f"Copy {what if len(copied) == 1 else plural(len(copied), 'rule')} to {title}"
    )


class _Copier:
    def __init__(self, intent: Intent, to: str, onto: Path | None) -> None:
        self.copied: list[Source] = []
        self._intent = intent
        self._onto = onto
        self._origin = intent.project.analysis
        self._target = intent.project.analysis_of(to)
        self._origin_reading = Reading(self._origin, [], SameLines([]))
        self._target_reading = Reading(self._target, [], SameLines([]))
        self._their_rules = {row.path: row for row in self._target.sources if row.kind == "rule"}
        self._by_name = {
            (row.scope, self._target.rule_name(path)): path
            for path, row in reversed(self._their_rules.items())
        }
        self._written: set[Path] = set()
        self._main_files: dict[str, Path] = {}  # By scope.
        self._additions: dict[Path, list[str]] = {}  # For each main file.

    def add(self, source: Source) -> None:
        """Raises `Refused`, having edited nothing, if the rule can't be copied."""
        _require_copyable(source, self._origin, self._target)
        text = self._intent.batch.text_to_carry(source.path)
        translation = Translation([], [])
        if source.trigger:
            translation = translate(self._origin, source, self._target)
        name = self._origin.rule_name(source.path) or source.path.stem
        namesake = self._onto or self._by_name.get((scope_for(source), name))
        label = self._origin.label(source.path)
        if not namesake and self._is_sent_already(source, translation.patterns):
            who = self._target.info.title
            self._intent.batch.note(f"No copy is needed of {label}: {who} gets its text already")
            return
        if self._target.rules:
            path = self._write_rule(source, text, name, namesake, translation.patterns)
        else:
            path = self._add_to_main_file(source, text, name)
        for note in translation.notes:
            self._intent.batch.note(note)
        self._aim(source, path)
        self.copied.append(source)

    def finish(self) -> Intent:
        batch = self._intent.batch
        for path, additions in self._additions.items():
            text = batch.text(path)
            gap = "\n" if text.strip() else ""
            batch.write(path, append_line(text, gap + "\n\n".join(additions)))
        return self._intent

    def _is_sent_already(self, source: Source, patterns: Sequence[str]) -> bool:
        """Whether the target gets the rule's text, in one piece, wherever a copy would be sent."""
        project = self._intent.project
        reading = self._target_reading
        text = _run_of(source.raw, sent_lines(source))
        # An earlier copy into a main file has its links written for that place.
        mains = [project.view.real(row.path) for row in self._target.at_start if row.kind == "main"]
        holders: list[Delivery] = []
        for spelling in {text, *(as_read_in(project, text, source, main) for main in mains)}:
            for delivery in reading.holders(spelling.strip().partition("\n")[0]):
                texts = (delivery.source.raw, delivery.source.text)
                if any(spelling in _run_of(each, delivery.lines) for each in texts):
                    holders.append(delivery)
        if not holders:
            return False
        occasions = Occasions(project, self._patterns_without_files(source))
        wanted = occasions.all
        if patterns:
            trigger = Trigger(tuple(map(Pattern, patterns)), self._target.pattern_base)
            wanted = occasions.of(self._target.dialect, trigger)
        return not wanted & ~reading.copies(occasions, tuple(holders))[0]

    def _patterns_without_files(self, source: Source) -> Iterator[tuple[Analysis, Trigger]]:
        """These can be judged only by made-up paths. The others are judged by real ones."""
        if not source.trigger:
            return
        for pattern in source.trigger.patterns:
            trigger = source.trigger._replace(patterns=(pattern,))
            if not self._origin.matched(source._replace(trigger=trigger)):
                yield self._origin, trigger

    def _write_rule(
        self, source: Source, text: str, name: str, namesake: Path | None, patterns: Sequence[str]
    ) -> Path:
        intent = self._intent
        view = intent.project.view
        rules = self._target.rules
        assert rules
        scope = scope_for(source)
        path = namesake or rules.folders[scope] / (name + rules.endings[0])
        if view.real(path) == view.real(source.path):
            raise Refused(f"it and {self._origin.label(path)} are one file")
        if path in self._written:
            raise Refused(f"another of these rules becomes {self._origin.label(path)}")
        old = self._their_rules.get(path)
        form = RuleForm(view, rules, old)
        keys = _other_keys(self._origin, text)
        values: Values = {
            "mode": "match" if source.trigger else "always",
            "body": as_body(normalized(intent.carry(self._origin.body(text), source, path))),
            "paths": "\n".join(patterns),
            "enabled": True,
        }
        if not old:
            values |= {"name": name, "scope": scope}
        if rules.has_description and isinstance(keys.get("description"), str):
            values["description"] = str(keys.pop("description"))
        with intent.batch.all_or_nothing():
            form.apply({key: values[key] for key in values if key in form.values}, intent.batch)
        self._written.add(path)
        if old:
            intent.delete(intent.old_text(path))
            label = self._origin.label(path)
            intent.batch.note(f"{label} exists already, and is overwritten as the diff shows")
        self._note_keys_left(source, list(keys))
        return path

    def _add_to_main_file(self, source: Source, text: str, name: str) -> Path:
        scope = scope_for(source)
        if scope not in self._main_files:
            with self._intent.batch.all_or_nothing():
                self._main_files[scope] = main_file(self._intent, self._target.info.name, scope)
        path = self._main_files[scope]
        body = normalized(self._intent.carry(self._origin.body(text), source, path)).strip("\n")
        if not body.startswith("#"):  # It would seem to belong to the heading above.
            body = f"## {name}\n\n{body}"
        self._additions.setdefault(path, []).append(body)
        self._note_keys_left(source, list(_other_keys(self._origin, text)))
        return path

    def _note_keys_left(self, source: Source, keys: Sequence[str]) -> None:
        if keys:
            label = self._origin.label(source.path)
            self._intent.batch.note(f"{label}: the copy leaves out {', '.join(keys)}")

    def _aim(self, source: Source, path: Path) -> None:
        """The target is to get what the rule's own agent gets, and no other agent anything."""
        agent = self._target.info.name
        for row in self._origin_reading.with_imports(source.path):
            text = "\n".join(sent_lines(row))
            aim = Aim(agent, row.path, text, others_follow=False, copy_of=row)
            if row.id == source.id or not row.importer:
                aim = aim._replace(file=path, mode="match" if source.trigger else "always")
            self._intent.aims.append(aim)


def _run_of(text: str, sent: Lines) -> str:
    """The lines of a text that are sent, in their order, each between two line ends."""
    lines = [line for line in map(plain, text.split("\n")) if line in sent]
    return "\n".join(["", *lines, ""])


def _require_copyable(source: Source, origin: Analysis, target: Analysis) -> None:
    """Refuse a rule that the target has no place for, and say what comes nearest."""
    who = target.info.title
    trigger = source.trigger
    is_imported_rule = source.importer and origin.rule_name(source.path)
    if source.kind != "rule" and not is_imported_rule:
        raise Refused("it is no rule. `memtui init --share` has every agent read one AGENTS.md")
    if source.state in (State.SKIPPED, State.UNKNOWN):
        cause = source.reason.text
        raise Refused(f"it doesn't load ({cause}), and its copy would. Enable or mend it")
    if source.scope == "nested":
        raise Refused("it belongs to a subfolder. Copy it with memtui started in that folder")
    if trigger and not target.dialect:
        main = "AGENTS.md"
        where = ", which is always sent"
        if target.rules:
            where = ", or make it a rule that always loads"
        elif target.has_triggers:
            main = next(iter(target.info.mains), main)
            where = " in the folder that it is about"
        raise Refused(f"{who} has no On match rules. Put its text into {main}{where}")
    if trigger and (trigger.mention or not trigger.patterns):
        raise Refused(f"{who} has no rule of this type. Give it patterns, or make it always load")


def _other_keys(analysis: Analysis, text: str) -> dict[str, object]:
    """The frontmatter, less what says when the rule loads."""
    rules = analysis.rules
    header = analysis.header(text)
    if not (rules and header):
        return {}
    carried = (rules.patterns_key, *rules.type_keys)
    return {
        key: value for key, value in header.values.items() if key not in carried and "." not in key
    }
