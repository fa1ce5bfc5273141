"""`memtui check`, for people, programs, GitHub and SARIF readers."""

import json
import os
import sys
from argparse import Namespace
from collections import Counter
from urllib.parse import quote

from memtui import __version__
from memtui.checks.finding import Finding, advice_for
from memtui.cli.output import Json, emit, show, write
from memtui.codes import CODES, FINDINGS, SEVERITIES
from memtui.report import Line, problems, say, sentence
from memtui.store.changes.fixes import fix_all, offered
from memtui.store.project import Project
from memtui.text.display import inert
from memtui.text.secrets import redacted
from memtui.text.words import plural

MAX_ALIKE = 50  # Findings of one code in one file that are printed for people.


def check(project: Project, args: Namespace) -> int:
    project = project.with_files()
    names = [project.name] if project.asked else project.together
    style = "json" if args.json else args.format
    fixed: Json = {}
    if args.fix:
        from memtui.cli.submit import submit

        args.json = style != "text"  # Any other format must stand alone on the output.
        intent, mended = fix_all(project, names)
        result = submit(intent, args, confirm=True)
        fixed = {"fixed": [_as_json(found) for found in mended], "change": result}
        project = project.reread()
    findings = offered(project, names)
    if style == "json":
        left = findings
        if args.fix and args.dry_run:  # The exit code still speaks of the files as they are.
            left = offered(project.replace(project.view.under(intent.change.after)), names)
        emit(project.name, agents=names, findings=[_as_json(found) for found in left], **fixed)
    elif style == "sarif":
        write(json.dumps(_sarif(project, findings), indent=2) + "\n", sys.stdout)
    elif style == "github":
        show(say(_annotation(project, found)) for found in findings)
    else:
        show(_for_people(project, findings, names))
    failing = SEVERITIES[: SEVERITIES.index(args.fail_on) + 1] if args.fail_on != "never" else ()
    return 2 if project.config.error else int(any(found.severity in failing for found in findings))


def _as_json(found: Finding) -> Json:
    keys = ("code", "severity", "path", "line", "message", "agents")
    fix = found.fix and {"title": redacted(found.fix.title), "automatic": found.fix.plain}
    return {key: getattr(found, key) for key in keys} | {"fix": fix}


def _for_people(project: Project, findings: list[Finding], names: list[str]) -> list[Line]:
    titles = {name: project.analysis_of(name).info.title for name in names}
    lines: list[Line] = []
    seen, advised = Counter[object](), set[str]()
    for found in findings:
        seen[found.code, found.path] += 1
        if (place := seen[found.code, found.path]) > MAX_ALIKE:
            more = say(f"    … and more of {found.code} in this file; --json lists all", "dim")
            lines += [more] if place == MAX_ALIKE + 1 else []
            continue
        analysis = project.analysis_of(next(iter(found.agents), project.name))
        whose = ", ".join(titles[name] for name in found.agents if len(names) > 1)
        if found.code in advised:  # What to do has been said already.
            found = found._replace(
                message=found.message.removesuffix(f" {advice_for(found.reason)}")
            )
        advised.add(found.code)
        lines.append([*problems.as_line(analysis, found), (whose and f" ({whose})", "dim")])
        if found.fix:
            how = "--fix" if found.fix.plain else "in the app"
            how = "memtui convert" if found.code == "encoding" else how
            lines.append(say(f"    {how}: {redacted(found.fix.title)}", "good"))
    counts = Counter(found.severity for found in findings)
    errors, warnings = (plural(counts[severity], severity) for severity in SEVERITIES[:2])
    summary = f"{errors}, {warnings}, {counts['info']} info." if findings else "no problems."
    if plain := sum(bool(found.fix and found.fix.plain) for found in findings):
        summary += f" `memtui check --fix` mends {plain}."
    return [*lines, say(f"{', '.join(titles.values())}: {summary}", "bold")]


def _from_repository(project: Project, found: Finding) -> str:
    """CI systems want paths from the repository's top, and can't annotate through a link."""
    top = project.view.repository
    inside = (p for p in (project.view.real(found.path), found.path) if p.is_relative_to(top))
    return next((path.relative_to(top).as_posix() for path in inside), str(found.path))


def _annotation(project: Project, found: Finding) -> str:
    def escaped(text: str, also: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in "%\r\n" + also else inert(c) for c in text)

    level = "notice" if found.severity == "info" else found.severity
    place = f"file={escaped(_from_repository(project, found), ':,')},line={found.line}"
    return f"::{level} {place},title={found.code}::{escaped(sentence(found.message))}"


def _sarif_text(text: str) -> Json:
    """A single brace would open a placeholder."""
    return {"text": sentence(text).replace("{", "{{").replace("}", "}}")}


def _sarif_rule(code: str) -> Json:
    meaning = CODES[code].meaning
    return {
        "id": code,
        "shortDescription": {"text": meaning},
        "fullDescription": _sarif_text(meaning),
        "help": _sarif_text(
            FINDINGS[code].advice or "This may be meant, and needs no change if it is"
        ),
    }


def _sarif(project: Project, findings: list[Finding]) -> Json:
    def result(found: Finding) -> Json:
        path = _from_repository(project, found)
        uri = found.path.as_uri() if os.path.isabs(path) else quote(os.fsencode(path))
        place = {"artifactLocation": {"uri": uri}, "region": {"startLine": found.line}}
        return {
            "ruleId": found.code,
            "level": "note" if found.severity == "info" else found.severity,
            "message": _sarif_text(found.message),
            "locations": [{"physicalLocation": place}],
        }

    codes = sorted({found.code for found in findings})
    driver = {"name": "memtui", "version": __version__, "rules": list(map(_sarif_rule, codes))}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": [result(found) for found in findings]}],
    }
