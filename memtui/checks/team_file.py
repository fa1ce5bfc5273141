"""Faults in the team's file, and its expectations that don't hold."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, make_finding
from memtui.codes import FINDINGS
from memtui.conversation import Conversation
from memtui.disk.view import normalize_path
from memtui.formats.settings import project_file
from memtui.formats.settings.project_file import Expectation, ProjectFile
from memtui.model import Reason
from memtui.text.words import did_you_mean


class _Trial(NamedTuple):
    """What came of trying one expectation on one agent."""

    holds: bool
    complaint: str  # What to say if it doesn't hold.


def check_team_file(
    analyses: Sequence[Analysis], others: Sequence[Analysis], config: ProjectFile
) -> Iterator[Finding]:
    """Report a team file that can't be read, unknown codes in it, and failed expectations."""
    path = analyses[0].view.cwd / project_file.NAME
    if config.error:
        yield make_finding(Reason("config-invalid", f"it is set aside: {config.error}", path), None)
    for code in config.ignore:
        if code not in FINDINGS:
            text = f"`ignore` names {code}, which is no code.{did_you_mean(code, list(FINDINGS))}"
            yield make_finding(Reason("config-invalid", text, path), None)
    yield from failed_expectations(analyses, others, config)


def failed_expectations(
    analyses: Sequence[Analysis], others: Sequence[Analysis], config: ProjectFile
) -> Iterator[Finding]:
    """Report each expectation of the team's file that fails for one of the checked agents."""
    path = analyses[0].view.cwd / project_file.NAME
    for expectation in config.expectations:
        for complaint in _complaints_about(expectation, analyses, others):
            yield make_finding(Reason("expectation", complaint, path, expectation.line), None)


def _complaints_about(
    expectation: Expectation, analyses: Sequence[Analysis], others: Sequence[Analysis]
) -> list[str]:
    """Return a sentence for each checked agent that fails an expectation, or one if none can try.

    `others` are the agents in use that aren't being checked. A rule that only they have is no
    failure.
    """
    concerned = [analysis for analysis in analyses if expectation.agent in ("", analysis.info.name)]
    if not concerned:
        return []
    trials = []
    for analysis in concerned:
        trial = _try_expectation(analysis, expectation)
        if trial:
            trials.append(trial)
    if trials:
        return [trial.complaint for trial in trials if not trial.holds]
    if not expectation.agent and any(_try_expectation(other, expectation) for other in others):
        return []
    return [f"there is no rule {expectation.rule}"]


def _try_expectation(analysis: Analysis, expectation: Expectation) -> _Trial | None:
    """Touch the expectation's path, and see if its rule is sent. None if there is no such rule.

    A rule that always loads counts as triggering.
    """
    view = analysis.view
    touch = analysis.touch(normalize_path(view.cwd / expectation.path))
    conversation = Conversation(analysis, [touch])
    rule_path = view.real(view.path(expectation.rule))
    for source in conversation.sources:
        if view.real(source.path) != rule_path:
            continue
        wanted = "trigger" if expectation.triggers else "not trigger"
        where = f"{expectation.path} in {analysis.info.title}"
        cause = conversation.verdict(source).reason.text
        complaint = f"{expectation.rule} should {wanted} for {where}, but {cause}"
        return _Trial(holds=source.is_sent == expectation.triggers, complaint=complaint)
    return None
