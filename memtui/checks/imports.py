"""Imports that work, but send more than their author may expect."""

from collections.abc import Iterator

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, make_finding
from memtui.disk.view import DiskView
from memtui.model import Reason, Source
from memtui.text.tokens import estimate_tokens

LARGE_IMPORT_TOKENS = 200


def check_imports(analysis: Analysis) -> Iterator[Finding]:
    """Report imports that load before their rule triggers, and those from outside the project."""
    with_text = {source.path: source for source in analysis.sources if source.text}
    for source in analysis.sources:
        if not source.text or source.importer not in with_text:
            continue
        importer = with_text[source.importer]
        name = analysis.label(source.path)
        line = _line_of_import(importer, source)
        if importer.trigger and source.is_sent:
            tokens = estimate_tokens(source.text)
            text = f"its import {name} (~{tokens:,} tokens) loads at every start, match or not"
            minor = tokens < LARGE_IMPORT_TOKENS
            yield make_finding(
                Reason("early-import", text, importer.path, line, minor=minor), importer
            )
        if _leaves_repository(analysis.view, importer, source):
            text = f"it imports {name}, so a file from outside the project goes to the model"
            yield make_finding(Reason("import-outside", text, importer.path, line), importer)


def _line_of_import(importer: Source, imported: Source) -> int:
    """Return the number of the first line that has an @ and the imported file's name, or 1."""
    for number, line in enumerate(importer.raw.split("\n"), 1):
        if "@" in line and imported.path.name in line:
            return number
    return 1


def _leaves_repository(view: DiskView, importer: Source, imported: Source) -> bool:
    """Whether a project file in the repository imports a file that lies outside it."""
    if importer.scope != "project":
        return False
    if not view.real(importer.path).is_relative_to(view.repository):
        return False
    return not view.real(imported.path).is_relative_to(view.repository)
