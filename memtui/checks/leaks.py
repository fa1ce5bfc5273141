"""Secrets, invisible characters and personal files that could be committed."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from memtui.agents.kit.starter import keep_out_of_git
from memtui.analysis import Analysis
from memtui.checks.finding import Finding, Fix, finding
from memtui.disk.files import is_unignored
from memtui.model import Reason
from memtui.text import secrets
from memtui.text.lines import line_at

# Joiners and direction marks have honest uses, and so do tags within a flag emoji.
_INVISIBLE = re.compile(
    "\U0001f3f4[\U000e0020-\U000e007f]{2,7}|"
    "([\x00-\x08\x0e-\x1f\x7f\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\U000e0000-\U000e007f]"
    "|(?<!^)\ufeff)"
)


@lru_cache(maxsize=4096)
def _in_text(raw: str) -> list[Reason]:
    reasons = [
        Reason("secret", f"this line seems to hold {label}", line=line)
        for label, line in secrets.by_line(raw)[:50]
    ]
    if hidden := next((match for match in _INVISIBLE.finditer(raw) if match[1]), None):
        text = f"the model gets U+{ord(hidden[1]):04X} here, which an editor doesn't show"
        reasons.append(Reason("invisible", text, line=line_at(raw, hidden.start())))
    return reasons


def leaks(analysis: Analysis) -> Iterator[Finding]:
    for source in analysis.everything:
        if source.kind == "record" or source.reason.code == "wrong-extension":
            continue
        garbled = any(reason.code == "encoding" for reason in (source.reason, *source.notes))
        for reason in _in_text(source.raw):
            if not (garbled and reason.code == "invisible"):
                line = source.line or reason.line
                yield finding(reason._replace(path=source.path, line=line), source)


def local_files(analysis: Analysis) -> Iterator[Finding]:
    view = analysis.view
    personal = {
        s.path: s for s in analysis.sources if analysis.is_personal(s) and view.is_file(s.path)
    }
    for path, source in personal.items():
        ignore = path.with_name(".gitignore")
        listed = path.name in view.read(ignore).text.split()
        # Git can't see a draft, so a drafted `.gitignore` is taken at its word.
        if not (listed and view.real(ignore) in view.drafts) and is_unignored(
            view.environment, path
        ):
            text = "it is personal, but git doesn't ignore it"
            if listed:
                text = "it is personal, but git tracks it: run `git rm --cached` on it"
            fix = Fix("Add it to .gitignore", partial(keep_out_of_git, path=path))
            yield finding(Reason("local-not-ignored", text, path), source, None if listed else fix)
