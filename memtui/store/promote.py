"""Go through what the agent remembered: drop it, or make it a rule or a standing instruction."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Literal

from memtui.agents.kit.file_names import slug
from memtui.analysis import Analysis
from memtui.disk.batch import Batch
from memtui.disk.view import normal
from memtui.formats.sections import sections
from memtui.formats.splice import append_line
from memtui.formats.text import line_end, plural
from memtui.model import Change, Refused, Source, Target
from memtui.store import changes
from memtui.store.project import Project
from memtui.store.references import repointed

Fate = Literal["delete", "rule", "main"]
_DATE = re.compile(r"(?<![\d/_-])(20\d\d)[-/年](\d\d?)[-/月](\d\d?)(?![\d_-])")
_PATH = re.compile(
    r"(?<![\w/.:@~$-])(?:\./)?([\w.-]+(?:/[\w.-]+)*/(?:[\w.-]*\.[A-Za-z]\w{0,5}\b)?)(?![\w/*])",
    re.ASCII,
)


def newest_first(analysis: Analysis) -> list[Source]:
    found = (s for s in analysis.memories if s.kind in ("memory", "entry"))
    return sorted(found, key=lambda source: (-source.modified, -source.line))


def staleness(analysis: Analysis, memory: Source) -> str:
    """Why a memory may be out of date, if it names a day now past or a path now gone."""
    if memory.kind not in ("memory", "entry"):
        return ""
    view, header = analysis.view, analysis.header(memory.raw)
    text = memory.raw[header.after :] if header else memory.raw.partition("<!-- ")[0]
    text = f"{memory.description}\n{text[:5000]}"
    for written in _PATH.findall(text):
        path, top = normal(view.cwd / written), written.partition("/")[0]
        # An address such as example.org/a.html looks the same, but starts with no folder of ours.
        is_ours = "." not in top.lstrip(".") or view.exists(view.cwd / top)
        if (
            is_ours
            and not view.exists(path)
            and not view.exists(normal(memory.path.parent / written))
        ):
            return f"names {written}, which is gone"
    days = []
    for parts in _DATE.findall(text):
        with suppress(ValueError):
            days.append(date(*map(int, parts)))
    return f"names {max(days)}, which is past" if days and max(days) < view.now.date() else ""


def decide(project: Project, fates: Mapping[Source, Fate]) -> Change:
    batch = Batch(project.view)
    for memory, fate in fates.items():
        changes.require_writable(memory)
        if fate != "delete":
            (_to_rule if fate == "rule" else _to_main)(project, batch, memory)
    changes.remove_rows(project, batch, list(fates))
    deleted = list(fates.values()).count("delete")
    counts = {"promote": len(fates) - deleted, "delete": deleted}
    said = (f"{verb} {plural(n, 'memory', 'memories')}" for verb, n in counts.items() if n)
    return batch.change(" and ".join(said).capitalize())


def _text(project: Project, memory: Source, destination: Path) -> str:
    body = str(changes.form_for(project, changes.target_of(memory)).values["body"]).strip()
    folders = (memory.path.parent, destination.parent)
    return repointed(project.view, None, body or memory.description, folders, {})


def _is_personal(memory: Source) -> bool:
    return memory.scope == "global"


def _to_rule(project: Project, batch: Batch, memory: Source) -> None:
    if not (rules := project.analysis.agent.rules):
        raise Refused(f"{project.analysis.info.title} has no rules; use its main file instead")
    scope = "user" if _is_personal(memory) and "user" in rules.folders else "project"
    folder, stem = rules.folders[scope], slug(memory.name, "-")
    names = (stem, *(f"{stem}-{count}" for count in range(2, 1000)))
    name = next(n for n in names if not batch.view.exists(folder / (n + rules.endings[0])))
    about = (
        f"{memory.description}\n\n"
        if memory.description not in (text := _text(project, memory, folder / name))
        else ""
    )
    values = {
        "name": name,
        "scope": scope,
        "body": f"# {memory.name}\n\n{about}{text}" if memory.kind == "memory" else text,
    }
    changes.form_for(project, Target("file")).apply(dict(values), batch)


def _main_file(project: Project, batch: Batch, memory: Source) -> Path:
    """The one that loads now, or else a new one."""
    scopes, key = (("user", "global"), "user") if _is_personal(memory) else (("project",), "main")
    for _ in range(2):
        sources = project.replace(batch.view.under({})).analysis.plan.sources
        mains = [s.path for s in sources if s.sent and s.kind == "main" and s.scope in scopes]
        if own := [p for p in mains if key == "user" or p.is_relative_to(project.view.cwd)]:
            return own[0]
        if starter := project.analysis.agent.starters().get(key):
            starter.make(batch)
    raise Refused(f"{project.analysis.info.title} has no main file here")


def _to_main(project: Project, batch: Batch, memory: Source) -> None:
    path, heading = _main_file(project, batch, memory), project.analysis.agent.notes_heading
    item = "- " + re.sub(r"\n(?=.)", "\n  ", _text(project, memory, path).removeprefix("- "))
    text = batch.text(path)
    section = next((s for s in sections(text) if s.title == heading), None)
    if not section:
        lead = (
            f"\n## {heading}\n" if heading else "" if re.search(r"(?m)^- .*\s*\Z", text) else "\n"
        )
        return batch.write(path, append_line(text, lead + item))
    end = len(text[: section.end].rstrip())
    return batch.write(path, text[:end] + f"\n{item}".replace("\n", line_end(text)) + text[end:])
