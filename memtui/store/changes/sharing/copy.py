"""Carry rules to another agent, so that it gets them for the same paths."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.agents.kit.rules.form import RuleForm
from memtui.agents.kit.text_form import guard_leading_ruler
from memtui.analysis import Analysis
from memtui.formats.globs.names import TooCostly
from memtui.model import Pattern, Refused, Source, State, Target, Trigger, Values
from memtui.store.changes.gate.lines import LineCounts, SameLines, count_sent_lines, normalize_line
from memtui.store.changes.gate.replaying.occasions import Occasions
from memtui.store.changes.gate.replaying.reading import Delivery, Reading
from memtui.store.changes.intent import Aim, Intent, repoint_for_destination
from memtui.store.changes.placing import ensure_main_file, scope_for
from memtui.store.changes.sharing.translating import Translation, translate
from memtui.store.changes.to_skill import suggest_name
from memtui.store.forms import form_for
from memtui.store.project import Project
from memtui.text.lines import collapse_spaces
from memtui.text.splice import append_line, normalize_line_ends
from memtui.text.words import plural

# The copy of such a rule would always load, whatever its author meant.
_HIDES_FRONTMATTER = ("frontmatter-bom", "frontmatter-misplaced", "encoding")


def copy(project: Project, sources: Sequence[Source], to: str, onto: Path | None = None) -> Intent:
    """Copy rules to the agent named `to`, with a warning for each that can't be copied.

    If none can be, the change is refused. `onto` is the target's own copy of the rule, if it goes
    by another name.
    """
    project = project.with_files()
    target_title = project.analysis_of(to).info.title
    if to == project.agent_name:
        raise Refused(f"these are {target_title}'s rules already")
    sources = _one_row_for_each_file(project, sources)

    intent = Intent(project)
    copier = _Copier(intent, to, onto)
    failures = []
    for source in sources:
        try:
            copier.copy_rule(source)
        except (Refused, TooCostly) as error:
            failures.append(f"{project.analysis.label(source.path)} can't be copied: {error}")
    if len(failures) == len(sources):
        raise Refused("\n".join(failures))
    copier.write_main_files()
    intent.warnings += failures

    rules_in_title = copier.copied or sources
    if len(rules_in_title) == 1:
        subject = project.analysis.name_of(rules_in_title[0].path)
    else:
        subject = plural(len(rules_in_title), "rule")
    return intent.finish(f"Copy {subject} to {target_title}")


def _one_row_for_each_file(project: Project, sources: Sequence[Source]) -> list[Source]:
    """Return each file once. For the row of a rule's description, take that of its text."""
    by_mention = {}
    for row in project.analysis.plan.sources:
        if row.trigger and row.trigger.mention:
            by_mention[row.path] = row
    by_real_path = {}
    for source in sources:
        by_real_path[project.view.real(source.path)] = by_mention.get(source.path, source)
    return list(by_real_path.values())


class _Copier:
    """Copies rules from the chosen agent (the origin) to another (the target), in one intent.

    A target that has no rules gets their text in its main file.
    """

    def __init__(self, intent: Intent, to: str, onto: Path | None) -> None:
        self.copied: list[Source] = []
        self._intent = intent
        self._copy_to_overwrite = onto
        self._origin = intent.project.analysis
        self._target = intent.project.analysis_of(to)
        self._origin_reading = _reading_of(self._origin)
        self._target_reading = _reading_of(self._target)

        self._target_rules = {row.path: row for row in self._target.sources if row.kind == "rule"}
        self._target_rule_paths: dict[tuple[str, str], Path] = {}  # By scope and name.
        for path, row in self._target_rules.items():
            name = self._target.rule_name(path)
            self._target_rule_paths.setdefault((row.scope, name), path)

        self._written_rules: set[Path] = set()
        self._main_files: dict[str, Path] = {}  # By scope.
        self._additions: dict[Path, list[str]] = {}  # The texts that wait for each main file.

    def copy_rule(self, source: Source) -> None:
        """Copy one rule, unless it has no older copy and the target gets its text already.

        Raises `Refused`, having edited nothing, if the rule can't be copied.
        """
        _require_copyable(source, self._origin, self._target)
        batch = self._intent.batch
        text = batch.text_to_carry(source.path)
        _require_visible_frontmatter(source)
        if _needs_a_skill(source, self._target):
            self._write_skill(source, text)
            return
        translation = Translation(patterns=[], notes=[])
        mode = source.mode
        if mode == "match":
            translation = translate(self._origin, source, self._target)
        name = self._origin.rule_name(source.path) or source.path.stem
        old_copy = self._copy_to_overwrite or self._target_rule_paths.get((scope_for(source), name))
        needs_no_copy = mode in ("always", "match") and not old_copy
        if needs_no_copy and self._is_sent_already(source, translation.patterns):
            label = self._origin.label(source.path)
            target_title = self._target.info.title
            batch.note(f"No copy is needed of {label}: {target_title} gets its text already")
            return

        if self._target.rules:
            path = self._write_rule(source, text, name, old_copy, translation.patterns)
        else:
            path = self._queue_for_main_file(source, text, name)
        for note in translation.notes:
            batch.note(note)
        self._declare_who_gets_it(source, path)
        self.copied.append(source)

    def write_main_files(self) -> None:
        """Append the texts that wait for each main file, with one write for each file."""
        batch = self._intent.batch
        for path, additions in self._additions.items():
            text = batch.text(path)
            addition = "\n\n".join(additions)
            if text.strip():
                addition = "\n" + addition
            batch.write(path, append_line(text, addition))

    def _is_sent_already(self, source: Source, patterns: Sequence[str]) -> bool:
        """Whether the target gets the rule's text, in one piece, wherever a copy would be sent.

        `patterns` are those that the copy would have.
        """
        deliveries = self._find_deliveries_containing(source)
        if not deliveries:
            return False
        # A set of occasions, such as start-up or the touch of a path, has a bit for each.
        occasions = Occasions(self._intent.project, self._triggers_without_files(source))
        needed_on = occasions.all
        if patterns:
            copy_patterns = tuple(Pattern(text) for text in patterns)
            copy_trigger = Trigger(copy_patterns, self._target.pattern_base)
            needed_on = occasions.for_trigger(self._target.dialect, copy_trigger)
        sent_on = self._target_reading.when_sent(occasions, tuple(deliveries))
        missing_on = needed_on & ~sent_on
        return not missing_on

    def _find_deliveries_containing(self, source: Source) -> list[Delivery]:
        """Find what the target is sent that holds all of a rule's lines, in one unbroken run."""
        containing = []
        for rule_text in self._spellings_of(source):
            first_line, _, _ = rule_text.strip().partition("\n")
            for delivery in self._target_reading.holders_of(first_line):
                if _delivery_contains(delivery, rule_text):
                    containing.append(delivery)
        return containing

    def _spellings_of(self, source: Source) -> set[str]:
        """Return a rule's sent lines as they are, and as they'd read in the target's main files.

        An earlier copy into a main file has its links written for that place.
        """
        project = self._intent.project
        text = _join_sent_lines(source.raw, count_sent_lines(source))
        spellings = {text}
        for row in self._target.at_start:
            if row.kind == "main":
                main_path = project.view.real(row.path)
                spellings.add(repoint_for_destination(project, text, source, main_path))
        return spellings

    def _triggers_without_files(self, source: Source) -> Iterator[tuple[Analysis, Trigger]]:
        """Yield a trigger for each of a rule's patterns that matches no file of the project.

        These can be judged only by made-up paths. The others are judged by real ones.
        """
        if not source.trigger:
            return
        for pattern in source.trigger.patterns:
            trigger = source.trigger._replace(patterns=(pattern,))
            if not self._origin.files_matched(source._replace(trigger=trigger)):
                yield self._origin, trigger

    def _write_rule(
        self, source: Source, text: str, name: str, old_copy: Path | None, patterns: Sequence[str]
    ) -> Path:
        """Write a rule as one of the target's, over its old copy if it has one. Return its path."""
        intent = self._intent
        rules = self._target.rules
        assert rules
        scope = scope_for(source)
        if scope not in rules.folders:
            raise Refused(f"{self._target.info.title} keeps no files of {scope} rules")
        path = old_copy or rules.folders[scope] / (name + rules.endings[0])
        self._require_free_for_copy(source, path)
        overwritten = self._target_rules.get(path)
        form = RuleForm(intent.project.view, rules, overwritten)

        other_keys = _other_frontmatter_keys(self._origin, text)
        body = intent.carry(self._origin.body(text), source, path)
        values: Values = {
            "mode": source.mode,
            "body": guard_leading_ruler(normalize_line_ends(body)),
            "paths": "\n".join(patterns),
            "enabled": True,
        }
        if not overwritten:
            values["name"] = name
            values["scope"] = scope
        if rules.has_description and isinstance(other_keys.get("description"), str):
            values["description"] = collapse_spaces(str(other_keys.pop("description")))
        known_values = {key: value for key, value in values.items() if key in form.values}
        with intent.batch.all_or_nothing():
            form.apply(known_values, intent.batch)
        self._written_rules.add(path)

        if overwritten:
            intent.allow_deletion(intent.old_text(path))
            label = self._origin.label(path)
            intent.batch.note(f"{label} exists already, and is overwritten as the diff shows")
        self._note_keys_left_out(source, list(other_keys))
        return path

    def _write_skill(self, source: Source, text: str) -> None:
        """Write a rule that waits to be asked for as a skill, which the target asks for alike."""
        intent = self._intent
        other_keys = _other_frontmatter_keys(self._origin, text)
        description = other_keys.pop("description", None)
        if not isinstance(description, str):
            title = self._target.info.title
            raise Refused(f"{title} would get it as a skill, so give it a `description` first")
        values: Values = {
            "name": suggest_name(self._origin, source, section=None),
            "scope": scope_for(source),
            "description": collapse_spaces(description),
        }
        agent = self._target.info.name
        form = form_for(intent.project.replace(agent=agent), Target("skill"))
        with intent.batch.all_or_nothing():
            path = form.apply(values, intent.batch)
            body = normalize_line_ends(intent.carry(self._origin.body(text), source, path))
            intent.batch.write(path, intent.batch.text(path) + body)
        intent.aims.append(Aim(agent, path, body, mode="skill"))
        self._note_keys_left_out(source, list(other_keys))
        self.copied.append(source)

    def _require_free_for_copy(self, source: Source, path: Path) -> None:
        """Refuse to copy a rule onto itself, or onto the copy that another rule has just got."""
        view = self._intent.project.view
        if view.real(path) == view.real(source.path):
            raise Refused(f"it and {self._origin.label(path)} are one file")
        if path in self._written_rules:
            raise Refused(f"another of these rules becomes {self._origin.label(path)}")

    def _queue_for_main_file(self, source: Source, text: str, name: str) -> Path:
        """Put a rule's body aside to be added to the target's main file, and return that file."""
        scope = scope_for(source)
        if scope not in self._main_files:
            with self._intent.batch.all_or_nothing():
                self._main_files[scope] = ensure_main_file(
                    self._intent, self._target.info.name, scope
                )
        path = self._main_files[scope]

        body = self._intent.carry(self._origin.body(text), source, path)
        body = normalize_line_ends(body).strip("\n")
        if not body.startswith("#"):  # It would seem to belong to the heading above.
            body = f"## {name}\n\n{body}"
        self._additions.setdefault(path, []).append(body)
        other_keys = _other_frontmatter_keys(self._origin, text)
        self._note_keys_left_out(source, list(other_keys))
        return path

    def _note_keys_left_out(self, source: Source, keys: Sequence[str]) -> None:
        """Tell the user which of a rule's frontmatter keys its copy lacks, if any."""
        if keys:
            label = self._origin.label(source.path)
            self._intent.batch.note(f"{label}: the copy leaves out {', '.join(keys)}")

    def _declare_who_gets_it(self, source: Source, copy_path: Path) -> None:
        """Declare that the target, and no other agent, is to get a rule and its imports."""
        agent = self._target.info.name
        for row in self._origin_reading.rows_with_imports(source.path):
            text = "\n".join(count_sent_lines(row))
            aim = Aim(agent, row.path, text, others_follow=False, copy_of=row)
            is_the_rule_itself = row.id == source.id or not row.importer
            if is_the_rule_itself:
                aim = aim._replace(file=copy_path, mode=source.mode)
            self._intent.aims.append(aim)


def _reading_of(analysis: Analysis) -> Reading:
    """Return all that an agent can be sent as things are now, leaving out nested folders."""
    return Reading(analysis, nested_folders=[], same_lines=SameLines(respelt=[]))


def _delivery_contains(delivery: Delivery, joined_lines: str) -> bool:
    """Whether a delivery sends these lines in a row, in its file or in the text the model gets."""
    for text in (delivery.source.raw, delivery.source.text):
        if joined_lines in _join_sent_lines(text, delivery.lines):
            return True
    return False


def _join_sent_lines(text: str, sent: LineCounts) -> str:
    """Return those lines of a text that are sent, in their order, normalized for comparing.

    Each stands between two line ends, so that a search for a run of them finds only whole lines.
    """
    plain_lines = [normalize_line(line) for line in text.split("\n")]
    kept_lines = [line for line in plain_lines if line in sent]
    return "\n".join(["", *kept_lines, ""])


def _require_copyable(source: Source, origin: Analysis, target: Analysis) -> None:
    """Refuse a rule that the target has no place for, and say what comes nearest."""
    is_imported_rule = source.importer and origin.rule_name(source.path)
    if source.kind != "rule" and not is_imported_rule:
        raise Refused("it is no rule. `memtui init --share` has every agent read one AGENTS.md")
    if source.state in (State.SKIPPED, State.UNKNOWN):
        cause = source.reason.text
        raise Refused(f"it doesn't load ({cause}), and its copy would. Enable or mend it")
    if source.scope == "nested":
        raise Refused("it belongs to a subfolder. Copy it with memtui started in that folder")

    trigger = source.trigger
    if not trigger:
        return
    title = target.info.title
    if trigger.mention:
        if target.skills or _has_rules_like(source, target):
            return
        raise Refused(f"{title} has no rule of this type. Make it a rule that always loads")
    if not target.dialect:
        raise Refused(f"{title} has no On match rules. {_advice_without_match_rules(target)}")
    if not trigger.patterns:
        raise Refused(f"{title} has no rule of this type. Give it patterns, or make it always load")


def _require_visible_frontmatter(source: Source) -> None:
    for note in source.notes:
        if note.code in _HIDES_FRONTMATTER:
            raise Refused(f"{note.text}. Mend that first; `memtui check` shows how")


def _has_rules_like(source: Source, target: Analysis) -> bool:
    return target.rules is not None and source.mode in target.rules.types(None)


def _needs_a_skill(source: Source, target: Analysis) -> bool:
    """Whether a rule waits to be asked for, and the target has no such rules."""
    waits_to_be_asked = source.trigger is not None and bool(source.trigger.mention)
    return waits_to_be_asked and not _has_rules_like(source, target)


def _advice_without_match_rules(target: Analysis) -> str:
    """Say where the text of an On match rule can go, for an agent that has no such rules."""
    if target.rules:
        return "Put its text into AGENTS.md, or make it a rule that always loads"
    if target.has_triggers:
        main_names = list(target.info.mains) or ["AGENTS.md"]
        return f"Put its text into {main_names[0]} in the folder that it is about"
    return "Put its text into AGENTS.md, which is always sent"


def _other_frontmatter_keys(analysis: Analysis, text: str) -> dict[str, object]:
    """Return a rule's top-level frontmatter values, less those that say when it loads."""
    rules = analysis.rules
    header = analysis.header(text)
    if not rules or not header:
        return {}
    loading_keys = (rules.patterns_key, *rules.type_keys)
    other_keys: dict[str, object] = {}
    for key, value in header.values.items():
        is_nested = "." in key
        if key not in loading_keys and not is_nested and value not in ("", None):
            other_keys[key] = value
    return other_keys
