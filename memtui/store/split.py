"""Move a section that is always sent into a rule that waits for matching files."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from memtui.agents.forms.rule import set_rule
from memtui.agents.kit.file_names import slug
from memtui.analysis import Analysis
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import body_start
from memtui.formats.globs.names import TooCostly
from memtui.formats.languages import endings_named
from memtui.formats.sections import Section, sections
from memtui.formats.text import line_end, plural
from memtui.model import Change, Refused, Source, Target
from memtui.store import changes
from memtui.store.project import Project
from memtui.store.references import repointed

MAX_SUGGESTED = 3
_DEFINITION = re.compile(r"(?m)^ {0,3}(\[[^\]^]+\]):[ \t]+\S.*\n?")


class Split(NamedTuple):
    source: Source
    section: Section | None  # None makes a whole rule conditional, where it is.
    name: str
    patterns: Sequence[str]


def outline(analysis: Analysis, text: str) -> tuple[Section, ...]:
    return sections(text, body_start(text, analysis.header(text)))


def section_named(analysis: Analysis, source: Source, typed: str) -> Section:
    """By its heading, by headings joined with `>`, or by `HEADING:LINE`."""
    found = outline(analysis, Batch(analysis.view).text(source.path))
    wanted = " ".join(typed.split())

    def names(section: Section) -> list[str]:
        paths = [" > ".join(section.path[at:]) for at in range(len(section.path))]
        return [*paths, f"{section.title}:{section.line}"]

    same = [s for s in found if wanted in names(s)]
    loosely = re.sub(r"^#+ ", "", wanted).casefold()
    same = same or [s for s in found if loosely in map(str.casefold, names(s))]
    if len(same) == 1:
        return same[0]
    counts = Counter(name for section in found for name in names(section))
    choices = [
        min((n for n in names(s) if counts[n] == 1), key=lambda n: (n == names(s)[-1], len(n)))
        for s in same or found
    ]
    fault = f"has {len(same)} headings" if same else "has no heading"
    listed = "".join(f"\n  {choice}" for choice in choices[:100])
    raise Refused(
        f"{source.path} {fault} “{typed}”." + (f" Choose one of:{listed}" if listed else "")
    )


def name_for(analysis: Analysis, title: str, taken: Sequence[str]) -> str:
    """A name for a new rule that no rule has yet."""
    stem, used = slug(title, "-"), {*taken, *(analysis.rule_name(s.path) for s in analysis.sources)}
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in used)


def suggest(analysis: Analysis, text: str, title: str = "") -> list[str]:
    """Patterns for the folders and kinds of file that a text names most, if they match a part."""
    files, dialect = analysis.files, analysis.dialect
    if not (files and dialect):
        return []
    votes: Counter[str] = Counter()
    text = re.sub(r"\w+://\S+|\]\([^)\n]*\)|(?<!\S)@\S+", " ", text[:20_000])
    for word in re.findall(r"[\w.*/-]*[/*.][\w.*/-]*", text, re.ASCII):
        word = word.removeprefix("./").rstrip(".")
        folder = word.rstrip("/") if word.rstrip("/") in files.folders else word.rpartition("/")[0]
        if re.search(r"\*\.\w+$|\w/\*\*$", word) and not re.match(r"\*\*[^/]", word):
            votes[word if "/" in word else f"**/{word}"] += 3
        elif folder and folder in files.folders:
            votes[dialect.escape(folder) + "/**"] += 2
        elif re.fullmatch(r"\.[a-z]\w{0,5}", word):
            votes[f"**/*{word}"] += 2
    for weight, words in ((1, text), (4, title)):
        votes.update({f"**/*.{ending}": weight for ending in endings_named(words)})
    votes.update(
        {f"{word}/**": 4 for word in re.findall(r"\w+", title.lower()) if word in files.folders}
    )
    chosen, covered = list[str](), 0
    for pattern, _ in votes.most_common(40):
        try:
            found = files.by_pattern(dialect, pattern, analysis.pattern_base)
        except TooCostly:
            continue
        if found & ~covered and covered | found != files.everything and len(chosen) < MAX_SUGGESTED:
            chosen, covered = [*chosen, pattern], covered | found
    return chosen


def split(project: Project, splits: Sequence[Split]) -> Change:
    analysis, batch = project.analysis, Batch(project.view)
    if not (analysis.agent.rules and analysis.dialect):
        raise Refused(f"{analysis.info.title} has no rules that wait for matching files")
    if not all(each.patterns for each in splits):
        raise Refused("a conditional rule needs at least one pattern")
    # From a file's end backwards, so that the offsets of its other sections still hold.
    for each in sorted(splits, key=lambda each: -each.section.start if each.section else 1):
        if each.section:
            _move_section(project, batch, each, each.section)
        elif "match" in analysis.agent.rules.types(each.source) and each.source.kind == "rule":
            set_rule(
                analysis.agent.rules,
                batch,
                each.source,
                each.source.path,
                mode="match",
                patterns=tuple(each.patterns),
            )
        else:
            raise Refused(
                f"{each.source.path.name} can't wait as a whole: choose one of its sections"
            )
    first = splits[0].section
    title = f"Move “{first.title}” into a rule" if first and len(splits) == 1 else ""
    return batch.change(title or f"Make {plural(len(splits), 'conditional rule')}")


def _move_section(project: Project, batch: Batch, each: Split, section: Section) -> None:
    view, source, syntax = project.view, each.source, project.analysis.agent.imports
    text = batch.text(source.path)
    section = current(project.analysis, batch, source, section)
    moved, rest = text[section.start : section.end], text[: section.start] + text[section.end :]
    # A link of the form [text][label] needs its definition in the same file.
    kept = "".join(d[0] for d in _DEFINITION.finditer(moved) if d[1].lower() in rest.lower())
    needed = "".join(d[0] for d in _DEFINITION.finditer(rest) if d[1].lower() in moved.lower())
    batch.write(source.path, text[: section.start] + kept + text[section.end :])
    form = changes.form_for(project, Target("file"))
    scope = "user" if source.scope == "user" else "project"
    path = form.apply(
        {"name": each.name, "scope": scope, "mode": "match", "paths": "\n".join(each.patterns)},
        batch,
    )
    folders = (view.real(source.path).parent, view.real(path).parent)
    body = repointed(view, syntax, moved + (line_end(text) + needed if needed else ""), folders, {})
    anchors = {re.sub(r"[^\w -]", "", s.title.lower()).replace(" ", "-") for s in sections(moved)}
    back = (
        os.path.relpath(view.real(source.path), folders[1]).replace(os.sep, "/").replace(" ", "%20")
    )
    body = re.sub(
        r"\]\(#([^)\s]+)\)", lambda m: m[0] if m[1] in anchors else f"]({back}#{m[1]})", body
    )
    batch.rewrite(path, lambda header: header.replace("\n", line_end(text)) + body)
    has_import = any(
        s.importer == source.path and s.path.name in moved for s in project.analysis.sources
    )
    if has_import and syntax and not syntax.in_rules:
        raise Refused(
            f"the section has an import, and {project.analysis.info.title}'s rules have none"
        )
    others = (project.analysis_of(name) for name in project.together[1:])
    for other in others:
        if any(s.sent and view.real(s.path) == view.real(source.path) for s in other.plan.sources):
            batch.note(
                f"{other.info.title} reads {source.path.name} too, and may lose this section"
            )
    if source.scope == "local":
        batch.note(f"{source.path.name} is personal, and the new rule is shared with the project")
    if any(
        s.sent and s.importer == path for s in project.replace(batch.view).analysis.plan.sources
    ):
        batch.note("The section's imports still load at every start, match or not")


def current(analysis: Analysis, batch: Batch, source: Source, section: Section) -> Section:
    """The same section, as offsets into the text that is being edited."""
    found = outline(analysis, batch.text(source.path))
    if same := [s for s in found if s.line == section.line and len(s.path) == len(section.path)]:
        return same[0]
    raise Refused(f"{source.path} no longer has “{section.title}” at line {section.line}")
