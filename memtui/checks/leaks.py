"""Secrets, invisible characters and personal files that could be committed."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from memtui.agents.kit.gitignore import keep_out_of_git
from memtui.analysis import Analysis
from memtui.checks.finding import Finding, Fix, make_finding, merge_findings
from memtui.disk.files import is_unignored
from memtui.disk.view import DiskView
from memtui.model import Reason, Source
from memtui.text import secrets
from memtui.text.lines import line_at
from memtui.text.words import name_a_few

MAX_SECRETS = 50  # Reported for one file.
_SAMPLES_FROM = 4

# Joiners and direction marks have honest uses, and aren't among these.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
    "\U000e0000-\U000e007f]"
)
# A BOM at the start, the tags within a flag emoji, and a zero-width space before a quoted fence.
_HONEST_USE = re.compile("^\ufeff|\U0001f3f4[\U000e0020-\U000e007f]{2,7}|\u200b```")


def check_leaks(analysis: Analysis) -> Iterator[Finding]:
    """Report what looks like a secret, and invisible characters, in each file and memory.

    Many passwords in skills are most likely the samples of a collection, and make one finding.
    """
    in_skills = []
    for finding in _check_each_file(analysis):
        is_in_skill = finding.source is not None and finding.source.is_skill
        if is_in_skill and finding.reason.text.endswith(secrets.LABELLED):
            in_skills.append(finding)
        else:
            yield finding
    if len(in_skills) < _SAMPLES_FROM:
        yield from in_skills
        return
    places = [f"{analysis.name_of(other.path)}:{other.line}" for other in in_skills[1:]]
    yield merge_findings(in_skills, name_a_few(places, "more line", most=MAX_SECRETS))


def _check_each_file(analysis: Analysis) -> Iterator[Finding]:
    for source in analysis.sources_and_memories:
        if source.kind == "record" or source.reason.code == "wrong-extension":
            continue
        if source.is_skill and source.scope == "plugin":
            continue  # The user can't mend it.
        is_garbled = any(reason.code == "encoding" for reason in (source.reason, *source.notes))
        for reason in _find_leaks(source.raw):
            if is_garbled and reason.code == "invisible":
                continue
            line = source.line or reason.line  # An entry is reported on its first line.
            yield make_finding(reason._replace(path=source.path, line=line), source)


@lru_cache(maxsize=4096)
def _find_leaks(text: str) -> list[Reason]:
    """Return a reason for each line that seems to hold a secret, and the first invisible sign."""
    reasons = []
    for label, line in secrets.find_secret_lines(text)[:MAX_SECRETS]:
        reasons.append(Reason("secret", f"this line seems to hold {label}", line=line))
    invisible = _find_invisible(text)
    if invisible:
        cause = f"the model gets U+{ord(invisible[0]):04X} here, which an editor doesn't show"
        reasons.append(Reason("invisible", cause, line=line_at(text, invisible.start())))
    return reasons


def _find_invisible(text: str) -> re.Match[str] | None:
    """Find the first invisible character that has no honest use."""
    if not _INVISIBLE.search(text):
        return None
    without_honest = _HONEST_USE.sub(lambda match: " " * len(match[0]), text)
    return _INVISIBLE.search(without_honest)


def check_personal_files(analysis: Analysis) -> Iterator[Finding]:
    """Report each personal file that git doesn't ignore."""
    personal: dict[Path, Source] = {}
    for source in analysis.sources:
        if analysis.is_personal(source) and analysis.view.is_file(source.path):
            personal[source.path] = source
    for source in personal.values():
        yield from _check_is_ignored(analysis.view, source)


def _check_is_ignored(view: DiskView, source: Source) -> Iterator[Finding]:
    """Report a personal file if git would commit it. The fix lists it in `.gitignore`."""
    path = source.path
    ignore_file = path.with_name(".gitignore")
    is_listed = path.name in view.read(ignore_file).text.split()
    # Git can't see a draft, so a drafted `.gitignore` is taken at its word.
    if is_listed and view.real(ignore_file) in view.drafts:
        return
    if not is_unignored(view.environment, path):
        return
    if is_listed:
        text = "it is personal, but git tracks it: run `git rm --cached` on it"
        fix = None
    else:
        text = "it is personal, but git doesn't ignore it"
        fix = Fix("Add it to .gitignore", lambda batch: keep_out_of_git(batch, path))
    yield make_finding(Reason("local-not-ignored", text, path), source, fix)
