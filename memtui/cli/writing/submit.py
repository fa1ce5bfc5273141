"""Show a change, ask if it removes text, and save it."""

import sys
from argparse import Namespace

from memtui.cli.output import Json, print_json, print_lines, write
from memtui.model import Refused, Values
from memtui.report import Line, make_line
from memtui.report.diff import diff_change
from memtui.report.proposal import note_lines, summary_lines, warning_lines
from memtui.store.changes.intent import Intent
from memtui.store.changes.prepare import Proposal, prepare, save
from memtui.text.display import terminal_safe
from memtui.text.secrets import redacted


def read_given_flags(args: Namespace, *names: str) -> Values:
    """Return the values of the named flags, leaving out those that weren't given."""
    values: Values = {}
    for name in names:
        value = getattr(args, name)
        if value is not None:
            values[name] = value
    return values


def can_ask(args: Namespace) -> bool:
    """Whether a user is at a terminal, and no flag rules out questions."""
    if args.yes or args.dry_run or args.json:
        return False
    return sys.stdin.isatty()


def ask(question: str) -> str:
    """Ask a question on stderr, and return the answer in lower case."""
    write(terminal_safe(question) + " ", sys.stderr)
    return sys.stdin.readline().strip().lower()


def submit_and_report(intent: Intent, args: Namespace, *, confirm: bool = False) -> None:
    """Submit a change, and with --json also print the outcome as JSON."""
    outcome = submit(intent, args, confirm=confirm)
    if args.json:
        print_json(intent.project.agent_name, **outcome)


def submit(intent: Intent, args: Namespace, *, confirm: bool = False) -> Json:
    """Show a change, and save it unless this is a dry run. Return the outcome as JSON.

    With `confirm`, the user must agree first. With --json, nothing is printed.
    """
    proposal = prepare(intent)
    change = proposal.change
    diff_lines = diff_change(intent.project.analysis, change, conceal=redacted)
    if not args.json:
        # The warnings come last, where they are still in view when the question is asked.
        print_lines(
            summary_lines(proposal)
            + diff_lines
            + note_lines(proposal)
            + warning_lines(proposal.warnings)
        )

    saved_id = None
    if not change.edits:
        last_line = make_line("Nothing to change.")
    elif args.dry_run:
        last_line = make_line(f"{change.title}: a dry run, so nothing was written.")
    elif confirm and not _get_consent(change.title, args):
        last_line = make_line("Nothing was written.")
    else:
        saved_id = save(proposal).id
        last_line = _describe_saved(proposal, saved_id)
    if not args.json:
        print_lines([last_line])
    return _outcome_json(proposal, diff_lines, saved_id)


def _get_consent(title: str, args: Namespace) -> bool:
    """Whether the user agrees to a change, by --yes or when asked. Refuses if it can't ask."""
    if args.yes:
        return True
    if not can_ask(args):
        raise Refused("this command asks first, and there is no terminal to ask on: add --yes")
    return ask(f"{title}? [y/N]") in ("y", "yes")


def _describe_saved(proposal: Proposal, saved_id: int) -> Line:
    """Say that a change is saved, when a running agent sees it, and how to reverse it."""
    how_to_reverse = "`memtui undo` takes it back"
    if proposal.undoes:
        how_to_reverse = f"`memtui undo {saved_id}` brings it back"
    remark = f"{proposal.when} {how_to_reverse}.".lstrip()
    return [(f"Done: {proposal.change.title}. ", "good"), (remark, "")]


def _outcome_json(proposal: Proposal, diff_lines: list[Line], saved_id: int | None) -> Json:
    """Return a submitted change as JSON. `saved_id` is None if it wasn't written."""
    return {
        "title": proposal.change.title,
        "written": saved_id is not None,
        "id": saved_id,
        "files": proposal.change.paths,
        "diff": "".join(_plain_text(line) + "\n" for line in diff_lines),
        "summary": proposal.summary,
        "warnings": proposal.warnings,
        "notes": proposal.notes,
        "tokens": proposal.tokens,
    }


def _plain_text(line: Line) -> str:
    """Return a line's text without its roles."""
    return "".join(text for text, _role in line)
