"""The preview of one file or memory, which several tabs show."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.model import Listing, Refused, Source, State
from memtui.report import LazyLines, Line, Part, indented, make_line, problems, skills, text, why
from memtui.report.matches import list_matched_files
from memtui.store.workspace import Snapshot
from memtui.text.lines import line_at
from memtui.text.tokens import estimate_tokens
from memtui.text.words import plural
from memtui.tui.views.base import offer_key
from memtui.tui.widgets.preview import Details

if TYPE_CHECKING:
    from memtui.checks.finding import Finding

MAX_REMARKS = 3
LONG_RULE_TOKENS = 500  # From here on, the preview says how to make a rule cost less.
MATCH_ROWS = 3  # For the files that a rule matches.
FIX_KEY: list[Part] = [(" f ", "chosen"), (" ", "")]  # It stands before a suggested pattern.


def with_file_text(details: Details, source: Source, line: int = 0) -> Details:
    """Return a preview with a source's text added.

    The text opens at the given line, which is marked, or else where the part that is sent starts.
    """
    details = details._replace(text=text.number_and_mark_lines(source))
    if line:
        first_line = source.line or 1  # An entry starts in the middle of its file.
        index = line - first_line
        return details._replace(top=max(0, index), marked=index)
    if source.kept:
        sent_start, _ = source.kept[0]
        return details._replace(top=line_at(source.raw, sent_start) - 1)
    return details


def file_details(snapshot: Snapshot, source: Source, line: int = 0) -> Details:
    """Return the preview of a source: its verdict and problems on top, and its text below."""
    analysis = snapshot.analysis
    shown = source
    if source.importer and not source.raw:  # An import that failed: show where it is written.
        shown = analysis.file_of(source.importer, row=None)
        line = source.reason.line
    elif source.state is State.CUT and not (line or source.line or source.is_skill):
        line = source.reason.line  # Show where it is cut.

    note = why.describe_evidence(analysis, snapshot.conversation.verdict(source).reason)
    if source.scope:
        note = f"{source.scope} · {note}"
    details = Details(
        title=analysis.full_label(source.path, source.line),
        head=partial(_describe_source, snapshot, source),
        note=note,
        identity=source.id,
        holds_still=not snapshot.settled,
    )
    details = with_file_text(details, shown, line)
    if source.listing and not line:
        return details._replace(text=_entry_and_file(source.listing, details.text))
    return details


@lru_cache(maxsize=2)  # The preview keeps its place while it is given the same lines.
def _entry_and_file(listing: Listing, file_lines: Sequence[Line]) -> Sequence[Line]:
    """Return a skill's entry as the model gets it, and below it the lines of its file."""
    entry = [*skills.quote_listing(listing), [], make_line("Its file", "head")]

    def line_at_index(index: int) -> Line:
        return entry[index] if index < len(entry) else file_lines[index - len(entry)]

    return LazyLines(len(entry) + len(file_lines), line_at_index)


def _describe_source(snapshot: Snapshot, source: Source, width: int) -> list[Line]:
    """Return the lines above a source's text: its verdict, its problems and its matching files."""
    conversation = snapshot.conversation
    if snapshot.draft:  # No fix can be taken now, and the findings are of the saved text.
        lines = why.verdict_lines(conversation, source, width, key=None) + why.list_faults(source)
    else:
        # With no key, no pattern is suggested. That counts files, which is too slow while typing.
        fix_key = FIX_KEY if snapshot.settled and offers_suggestion(snapshot, source) else None
        lines = why.verdict_lines(conversation, source, width, key=fix_key)
        if source.is_memory:
            from memtui.report.memories import past_date_lines

            lines += past_date_lines(snapshot.analysis, source)
        lines += _describe_findings(snapshot, source)
    lines += _describe_other_agents(snapshot, source)
    if source.is_skill:
        lines += _describe_skill(snapshot, source)
    elif source.kind == "rule" and source.is_sent and not source.trigger:
        lines += offer_savings(snapshot.analysis, source.text, LONG_RULE_TOKENS)
    if source.trigger and not source.trigger.mention:
        lines.append([])
        lines += list_matched_files(snapshot.analysis, source.trigger, width, MATCH_ROWS)
    return lines


def offers_suggestion(snapshot: Snapshot, rule: Source) -> bool:
    """Whether `f` takes the pattern that is suggested for a near miss.

    That only adds to the rule. So the fix of a dead pattern comes first, if it takes the path too.
    """
    conversation = snapshot.conversation
    if not conversation.verdict(rule).is_near_miss:
        return False
    fixable = [finding for finding in snapshot.problems.get(rule.id, ()) if finding.fix]
    dialect = snapshot.analysis.dialect
    if not fixable or fixable[0].code != "no-match" or not dialect or not rule.trigger:
        return True
    patterns = fixable[0].fix.patterns if fixable[0].fix else ()
    is_hit, _ = dialect.decide(patterns, conversation.turns[-1].touch.path, rule.trigger.base)
    return not is_hit


def _describe_skill(snapshot: Snapshot, skill: Source) -> list[Line]:
    """Say what a skill costs and how often it was used, and how full the agent's list is."""
    usage = snapshot.usage.skills if snapshot.usage else None
    lines = skills.describe_costs(snapshot.analysis, skill, usage)
    if skill.is_sent and skill.reason.code != "skill-budget":  # That reason has the numbers.
        lines += [indented(line) for line in skills.describe_budget(snapshot.analysis)]
    return lines


def offer_savings(analysis: Analysis, text: str, from_tokens: int = 0) -> list[Line]:
    """Offer the two ways to take some text out of every start, if it has so many tokens."""
    tokens = estimate_tokens(text)
    if tokens < from_tokens:
        return []
    lines = []
    if analysis.dialect:
        lines.append(offer_key("M", "Send it only for matching files"))
    saving = tokens - skills.USUAL_ENTRY_TOKENS
    if analysis.skills and saving > 0:
        effect = f"Make it a skill, which saves about {plural(saving, 'token')} at every start"
        lines.append(offer_key("T", effect))
    return lines


def _describe_findings(snapshot: Snapshot, source: Source) -> list[Line]:
    """List a source's first few problems that its verdict doesn't state, and offer a fix."""
    verdict = snapshot.conversation.verdict(source)
    all_findings = snapshot.problems.get(source.id, ())
    notable = [finding for finding in all_findings if _is_notable(finding)]
    stated_codes = (source.reason.code, verdict.reason.code)
    unstated = [finding for finding in notable if finding.code not in stated_codes]

    lines = [problems.as_remark(finding) for finding in unstated[:MAX_REMARKS]]
    if len(unstated) > MAX_REMARKS:
        lines.append(make_line(f"  Problems has {len(unstated) - MAX_REMARKS} more.", "dim"))
    fixes = [finding.fix for finding in notable if finding.fix]
    if fixes and not offers_suggestion(snapshot, source):
        lines.append(offer_key("f", fixes[0].title))
    return lines


def _is_notable(finding: "Finding") -> bool:
    """Whether a finding belongs in its file's preview, and not only among the problems."""
    return finding.severity != "info" or bool(finding.fix) or CODES[finding.code].is_out_of_date


def _describe_other_agents(snapshot: Snapshot, source: Source) -> list[Line]:
    """Say how the other agents in use treat a source differently.

    It says nothing until the first check has read their files in the background, nor while the
    user is typing or has a draft.
    """
    if snapshot.findings is None or not snapshot.settled or snapshot.draft:
        return []
    if len(snapshot.project.chosen_and_in_use) < 2:
        return []
    from memtui.report.comparison import list_differences
    from memtui.store.queries.compare import cells_of

    paths = [turn.touch.path for turn in snapshot.conversation.turns]
    try:
        return list_differences(snapshot.project, cells_of(snapshot.project, source, paths))
    except Refused:  # The background check has already shown this refusal.
        return []
