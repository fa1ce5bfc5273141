"""`memtui init`, `convert` and `compress`, which work on whole files."""

from argparse import Namespace
from typing import TYPE_CHECKING

from memtui.cli.output import print_lines
from memtui.cli.writing.submit import ask, can_ask, submit_and_report
from memtui.model import Source
from memtui.report import make_line
from memtui.store.changes.intent import Intent
from memtui.store.project import Project
from memtui.text.display import first_line
from memtui.text.encoding import is_utf8_text
from memtui.text.secrets import redacted

if TYPE_CHECKING:
    from memtui.checks.repeats import Passage

_MAX_QUOTE_LENGTH = 200


def write_starter(project: Project, args: Namespace) -> None:
    """Set up what a flag names, or else the agent's main file. Only --share asks first."""
    from memtui.store.changes.starting import start

    intent = start(project, args.starter or "main")
    submit_and_report(intent, args, confirm=args.starter == "share")


def convert_to_utf8(project: Project, args: Namespace) -> None:
    """Save the named file as UTF-8, if the user agrees. Without --from, its encoding is guessed."""
    from memtui.store.changes import fixes

    project = project.with_files()
    source = project.find_source(args.file, project.analysis.sources_and_memories)
    intent = fixes.convert(project, source.path, args.encoding or "")
    is_guessed = not args.encoding and not is_utf8_text(project.view.read(source.path).data)
    if intent.change.edits and is_guessed:
        intent.add_note("If that text looks wrong, name the encoding with --from.")
    submit_and_report(intent, args, confirm=True)


def compress_files(project: Project, args: Namespace) -> None:
    """Shorten memory files: by the command that --with gives, or else by removing repeats."""
    from memtui.store.changes.compress import rewrite_with_command

    project = project.with_files()
    files = project.find_sources(args.files, project.analysis.sources_and_memories)
    if args.command_line is None:
        intent = _plan_removal_of_repeats(project, files, args)
    else:
        intent = rewrite_with_command(project, files, args.command_line, args.timeout)
    submit_and_report(intent, args, confirm=True)


def _plan_removal_of_repeats(project: Project, files: list[Source], args: Namespace) -> Intent:
    """Return the change that removes repeats, asking which of each two near copies to keep.

    If nobody can be asked, both copies stay, and a note names them.
    """
    from memtui.store.changes.compress import compress, plan_removals

    repeats = plan_removals(project, files)
    notes = []
    for first, second in repeats.questions():
        first_quote = _quote_passage(project, first)
        second_quote = _quote_passage(project, second)
        if not can_ask(args):
            both = f"{first_quote}  |  {second_quote}"
            notes.append(f"Alike, and left for you to choose between: {both}")
            continue
        heading = make_line("These say nearly the same:", "head")
        print_lines([heading, make_line(f"  1  {first_quote}"), make_line(f"  2  {second_quote}")])
        answer = ask("Keep 1, 2 or both? [both]")
        if answer == "1":
            repeats.keep(first, instead_of=second)
        elif answer == "2":
            repeats.keep(second, instead_of=first)
    intent = compress(project, repeats)
    intent.add_note(*notes)
    return intent


def _quote_passage(project: Project, passage: "Passage") -> str:
    """Return a passage's file and line, and the start of its text with any secret masked."""
    from memtui.store.changes.compress import passage_text

    place = f"{project.analysis.label(passage.source.path)}:{passage.line}"
    text = redacted(passage_text(project, passage))
    return f"{place}  {first_line(text, _MAX_QUOTE_LENGTH)}"
