"""An agent unlike the built-in ones. Its key is `applyTo`, which names a folder and no glob."""

from functools import cached_property

from memtui.agents.api import Agent, AgentInfo, RuleFormat, Touches
from memtui.agents.kit.loading.sources import folders_between, read_source
from memtui.agents.kit.rules import rule_notes
from memtui.formats.frontmatter import yaml_header
from memtui.model import Plan, Reason, Rule, State, Trigger

INFO = AgentInfo("sample", "Sample", "1", "assumed", (".sample",), f"{__name__}:Sample")
MAIN = "SAMPLE.md"


def waiting(source, folder):
    reason = Reason("nested", "it loads for files below its folder")
    trigger = Trigger((), folder, within=folder)
    return source._replace(
        state=State.WAITING, reason=reason, trigger=trigger, identity=source.path
    )


class Format(RuleFormat):
    patterns_key = "applyTo"

    def header(self, text):
        return yaml_header.read(text)

    def read(self, text):
        folder = header.values.get("applyTo") if (header := self.header(text)) else None
        return Rule("match", (folder,)) if isinstance(folder, str) else Rule()

    def write(self, rule, changed, source):
        return {"applyTo": rule.patterns[0] if rule.mode == "match" and rule.patterns else []}


class Reads(Touches):
    tools = {"read_file": True, "grep": False}

    def __init__(self, view, plan):
        self.view, self.plan = view, plan

    def nested_folders(self, folders):
        return (folder for folder, names in folders if MAIN in names)

    def nested(self, folder):
        paths = filter(self.view.exists, [folder / MAIN])
        return [waiting(read_source(self.view, p, "nested", "main"), folder) for p in paths]

    def reached(self, path):
        rules = [s for s in self.plan.sources if s.trigger and s.trigger.within in path.parents]
        return rules + [s for f in folders_between(path, self.view.cwd) for s in self.nested(f)]


class Sample(Agent):
    info = INFO

    @cached_property
    def rules(self):
        return Format({"project": self.cwd / ".sample"})

    @cached_property
    def touches(self):
        return Reads(self.view, self.plan)

    def load(self):
        mains = filter(self.view.exists, [self.cwd / MAIN])
        sources = [read_source(self.view, path, "project", "main") for path in mains]
        for path in self.view.walk(self.cwd / ".sample"):
            source = read_source(self.view, path, "project", "rule")
            if header := self.rules.header(source.raw):
                source = source.with_notes(rule_notes.misspelt_keys(header, ("applyTo",)))
            folders = self.rules.read(source.raw).patterns
            sources.append(waiting(source, self.cwd / folders[0]) if folders else source)
        return Plan(tuple(sources), (self.cwd / MAIN,))
