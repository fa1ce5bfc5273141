"""Go through what the agent remembered: drop it, or make it a rule or a standing instruction."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from memtui.analysis import Analysis
from memtui.disk.batch import Batch
from memtui.formats.sections import sections
from memtui.formats.splice import append_line
from memtui.formats.text import line_end, plural, split_lines
from memtui.model import Change, Refused, Source, Target, Values
from memtui.store import changes
from memtui.store.new_rule import free_name, scope_for, verified
from memtui.store.project import Project
from memtui.store.references import repointed

Decision = Literal["delete", "rule", "main"]


def newest_first(analysis: Analysis) -> list[Source]:
    found = (source for source in analysis.memories if source.is_memory)
    return sorted(found, key=lambda source: (-source.modified, -source.line))


def decide(project: Project, decisions: Mapping[Source, Decision]) -> Change:
    batch, rules = Batch(project.view), list[Path]()
    for memory, decision in decisions.items():
        changes.require_writable(memory)
        if decision == "rule":
            rules.append(_to_rule(project, batch, memory, rules))
        elif decision == "main":
            _to_main(project, batch, memory)
    verified(project, batch, project.name, dict.fromkeys(rules, False))
    changes.remove_rows(project, batch, list(decisions))
    deleted = list(decisions.values()).count("delete")
    counts = {"promote": len(decisions) - deleted, "delete": deleted}
    said = (f"{verb} {plural(n, 'memory', 'memories')}" for verb, n in counts.items() if n)
    return batch.change(" and ".join(said).capitalize())


def _text(project: Project, batch: Batch, memory: Source, folder: Path) -> str:
    """All that it says, as it must read in the folder. Its description may be the main point."""
    batch.text_to_carry(memory.path)
    values = changes.form_for(project, changes.target_of(memory)).values
    body, about = (str(values.get(key, "")).strip() for key in ("body", "description"))
    is_said = " ".join(about.split()).rstrip("…") in " ".join(body.split())
    text = body if is_said else f"{about}\n\n{body}".strip()
    return repointed(project.view, None, text, (memory.path.parent, folder), {})


def _to_rule(project: Project, batch: Batch, memory: Source, made: list[Path]) -> Path:
    analysis, scope = project.analysis, scope_for(batch, memory)
    if not (rules := analysis.agent.rules):
        raise Refused(f"{analysis.info.title} has no rules; use its main file instead")
    name = free_name(analysis, memory.name, [analysis.rule_name(path) for path in made])
    text = _text(project, batch, memory, (rules.folders[scope] / (name + rules.endings[0])).parent)
    body = f"# {memory.name}\n\n{text}" if memory.kind == "memory" else text
    values: Values = {"name": name, "scope": scope, "mode": "always", "body": body}
    return changes.form_for(project, Target("file")).apply(values, batch)


def _loaded_main(project: Project, batch: Batch, scope: str) -> Path | None:
    sent = project.replace(batch.view.under({})).analysis.at_start
    scopes = ("user", "global") if scope == "user" else (scope,)
    mains = (row.path for row in sent if row.kind == "main" and row.scope in scopes)
    return next((p for p in mains if scope == "user" or p.is_relative_to(batch.view.cwd)), None)


def _main_file(project: Project, batch: Batch, scope: str) -> Path:
    """The one that loads now, or else a new one."""
    if path := _loaded_main(project, batch, scope):
        return path
    if starter := project.analysis.agent.starters().get("user" if scope == "user" else "main"):
        starter.make(batch)
    if not (path := _loaded_main(project, batch, scope)):
        raise Refused(f"{project.analysis.info.title} has no main file here")
    # A starter's prompts to the user would be sent at every start, so only its imports stay.
    batch.rewrite(path, lambda text: "".join(n for n in split_lines(text) if n.startswith("@")))
    return path


def _to_main(project: Project, batch: Batch, memory: Source) -> None:
    path = _main_file(project, batch, scope_for(batch, memory))
    said = _text(project, batch, memory, path.parent).removeprefix("- ")
    item, text = "- " + re.sub(r"\n(?=.)", "\n  ", said), batch.text(path)
    heading = project.analysis.agent.notes_heading
    if section := next((s for s in sections(text) if s.title == heading), None):
        end = len(text[: section.end].rstrip())
        batch.write(path, text[:end] + f"\n{item}".replace("\n", line_end(text)) + text[end:])
        return
    ends_in_list = not heading and re.search(r"(?m)^- .*\s*\Z", text)
    gap = "\n" if text and not ends_in_list else ""
    batch.write(path, append_line(text, gap + (f"## {heading}\n" if heading else "") + item))
