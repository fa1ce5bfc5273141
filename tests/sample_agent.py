"""An agent unlike the built-in ones, with all three kinds of trigger and no identities.

A rule's `applyTo` is a glob, or else names a folder. A rule with `manual: true` waits for `@name`.
"""

from functools import cached_property

from memtui.agents.api import Agent, AgentInfo, RuleFormat
from memtui.agents.kit.loading.sources import folders_between, read_source
from memtui.agents.kit.loading.touches import PlanTouches
from memtui.agents.kit.rules import rule_notes
from memtui.formats.frontmatter import yaml_header
from memtui.formats.globs.dialects import MINIMATCH
from memtui.model import Pattern, Plan, Reason, Rule, Trigger

INFO = AgentInfo("sample", "Sample", "1", "assumed", (".sample",), f"{__name__}:Sample")
MAIN = "SAMPLE.md"


def waiting_in(folder, source):
    reason = Reason("nested", "it loads for files below its folder")
    return source.waiting(Trigger((), folder, within=folder), reason)


class Format(RuleFormat):
    patterns_key = "applyTo"
    dialect = MINIMATCH

    def header(self, text):
        return yaml_header.read(text)

    def read(self, text):
        header = self.header(text)
        if not header:
            return Rule()
        if header.values.get("manual"):
            return Rule("mention")
        place = header.values.get("applyTo")
        if isinstance(place, str):
            return Rule("match", (place,))
        return Rule()

    def write(self, rule, changed, source):
        if rule.mode == "match" and rule.patterns:
            return {"applyTo": rule.patterns[0]}
        return {"applyTo": []}


class Reads(PlanTouches):
    """The plan's rules, and then the main file of each folder on the way to the path."""

    def __init__(self, view, plan):
        super().__init__(plan, {"read_file": True, "grep": False})
        self.view = view

    def nested_folders(self, folders):
        return [folder for folder, names in folders if MAIN in names]

    def nested(self, folder):
        if not self.view.exists(folder / MAIN):
            return []
        return [waiting_in(folder, read_source(self.view, folder / MAIN, "nested", "main"))]

    def reached(self, path):
        sources = list(super().reached(path))
        for folder in folders_between(path, self.view.cwd):
            sources += self.nested(folder)
        return sources


class Sample(Agent):
    info = INFO

    @cached_property
    def rules(self):
        return Format({"project": self.cwd / ".sample"})

    @cached_property
    def touches(self):
        return Reads(self.view, self.plan)

    def load(self):
        sources = []
        if self.view.exists(self.cwd / MAIN):
            sources.append(read_source(self.view, self.cwd / MAIN, "project", "main"))
        for path in self.view.walk(self.cwd / ".sample"):
            sources.append(self.load_rule(path))
        return Plan(tuple(sources), (self.cwd / MAIN,))

    def load_rule(self, path):
        source = read_source(self.view, path, "project", "rule")
        header = self.rules.header(source.raw)
        if header:
            source = source.with_notes(rule_notes.find_misspelt_keys(header, ("applyTo",)))
        rule = self.rules.read(source.raw)
        if rule.mode == "mention":
            reason = Reason("on-mention", f"it is sent when a prompt has @{path.stem}")
            return source.waiting(Trigger((), self.cwd, mention=path.stem), reason)
        if rule.mode == "always":
            return source
        place = rule.patterns[0]
        if "*" not in place:
            return waiting_in(self.cwd / place, source)
        reason = Reason("conditional", "it is sent for a matching file")
        return source.waiting(Trigger((Pattern(place),), self.cwd), reason)
