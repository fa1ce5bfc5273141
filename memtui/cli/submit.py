"""Show a change, ask if it removes text, and save it."""

import sys
from argparse import Namespace

from memtui.cli.output import Json, show, write
from memtui.model import Refused
from memtui.report import say
from memtui.report.diff import diff
from memtui.report.proposal import notes, summary, warnings
from memtui.store.changes.intent import Intent
from memtui.store.changes.prepare import prepare, save
from memtui.text.display import inert
from memtui.text.secrets import redacted


def can_ask(args: Namespace) -> bool:
    return not (args.yes or args.dry_run or args.json) and sys.stdin.isatty()


def ask(question: str) -> str:
    write(inert(question) + " ", sys.stderr)
    return sys.stdin.readline().strip().lower()


def submit(intent: Intent, args: Namespace, confirm: bool = False) -> Json:
    """Prints for people unless JSON was asked for, and returns the same as JSON."""
    proposal = prepare(intent)
    change = proposal.change
    changed = diff(intent.project.analysis, change, conceal=redacted)
    report = (lambda lines: None) if args.json else show
    # The warnings come last, where they are still in view when the question is asked.
    report([*summary(proposal), *changed, *notes(proposal), *warnings(proposal.warnings)])
    entry = None
    if not change.edits:
        report([say("Nothing to change.")])
    elif args.dry_run:
        report([say(f"{change.title}: a dry run, so nothing was written.")])
    elif confirm and not args.yes and not can_ask(args):
        raise Refused("this command asks first, and there is no terminal to ask on: add --yes")
    elif confirm and not args.yes and ask(f"{change.title}? [y/N]") not in ("y", "yes"):
        report([say("Nothing was written.")])
    else:
        entry = save(proposal)
        back = "`memtui undo` takes it back"
        if proposal.undoes:
            back = f"`memtui undo {entry.id}` brings it back"
        report([[(f"Done: {change.title}. ", "good"), (f"{proposal.when} {back}.".lstrip(), "")]])
    return {
        "title": change.title,
        "written": bool(entry),
        "id": entry and entry.id,
        "files": change.paths,
        "diff": "".join("".join(part for part, _ in line) + "\n" for line in changed),
        "summary": proposal.summary,
        "warnings": proposal.warnings,
        "notes": proposal.notes,
        "tokens": proposal.tokens,
    }
