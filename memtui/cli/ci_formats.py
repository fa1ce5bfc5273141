"""Findings for CI systems: as GitHub's annotations, and as a SARIF log."""

import os
from urllib.parse import quote

from memtui import __version__
from memtui.checks.finding import Finding
from memtui.cli.output import Json
from memtui.codes import CODES, FINDINGS
from memtui.report import as_sentence
from memtui.store.project import Project
from memtui.text.display import terminal_safe

# The characters that GitHub wants escaped in a workflow command.
_SPECIAL_IN_MESSAGE = "%\r\n"
_SPECIAL_IN_PROPERTY = "%\r\n:,"


def _path_from_repository(project: Project, finding: Finding) -> str:
    """Return a finding's path from the repository's top, or the whole path if it lies outside.

    A link's target is preferred, since CI systems can't annotate through a link.
    """
    top = project.view.repository
    for path in (project.view.real(finding.path), finding.path):
        if path.is_relative_to(top):
            return path.relative_to(top).as_posix()
    return str(finding.path)


def github_annotation(project: Project, finding: Finding) -> str:
    """Return the workflow command that makes GitHub show a finding at its line."""
    level: str = finding.severity
    if level == "info":
        level = "notice"
    file = _escape_for_github(_path_from_repository(project, finding), _SPECIAL_IN_PROPERTY)
    message = _escape_for_github(as_sentence(finding.message), _SPECIAL_IN_MESSAGE)
    return f"::{level} file={file},line={finding.line},title={finding.code}::{message}"


def _escape_for_github(text: str, special: str) -> str:
    """Percent-encode a text's special characters, and make the others safe for a terminal."""
    escaped = []
    for character in text:
        if character in special:
            escaped.append(f"%{ord(character):02X}")
        else:
            escaped.append(terminal_safe(character))
    return "".join(escaped)


def sarif_log(project: Project, findings: list[Finding]) -> Json:
    """Return a SARIF log with a result for each finding, and a rule for each of their codes."""
    codes = sorted({finding.code for finding in findings})
    rules = [_sarif_rule(code) for code in codes]
    driver = {"name": "memtui", "version": __version__, "rules": rules}
    results = [_sarif_result(project, finding) for finding in findings]
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _sarif_rule(code: str) -> Json:
    """Describe a finding's code to SARIF: what it means, and what to do about it."""
    meaning = CODES[code].meaning
    advice = FINDINGS[code].advice or "This may be meant, and needs no change if it is"
    return {
        "id": code,
        "shortDescription": {"text": meaning},
        "fullDescription": _sarif_message(meaning),
        "help": _sarif_message(advice),
    }


def _sarif_result(project: Project, finding: Finding) -> Json:
    """Return a finding as a SARIF result. Its URI is relative if it lies in the repository."""
    path = _path_from_repository(project, finding)
    is_outside = os.path.isabs(path)
    uri = finding.path.as_uri() if is_outside else quote(os.fsencode(path))
    location = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line}}
    level: str = finding.severity
    if level == "info":
        level = "note"
    return {
        "ruleId": finding.code,
        "level": level,
        "message": _sarif_message(finding.message),
        "locations": [{"physicalLocation": location}],
    }


def _sarif_message(text: str) -> Json:
    """Return a text as a SARIF message. Braces are doubled, since one would open a placeholder."""
    return {"text": as_sentence(text).replace("{", "{{").replace("}", "}}")}
