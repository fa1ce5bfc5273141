"""`memtui check`: find problems, fix the safe ones if asked, and print the rest."""

import json
import sys
from argparse import Namespace
from collections import Counter

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, advice_for
from memtui.cli.ci_formats import github_annotation, sarif_log
from memtui.cli.output import Json, print_json, print_lines, source_json, write
from memtui.codes import SEVERITIES
from memtui.report import Line, make_line, problems, why
from memtui.store.changes.fixes import findings_to_offer, fix_all
from memtui.store.project import Project
from memtui.store.queries.passed_over import PassedOver, find_passed_over
from memtui.text.secrets import redacted
from memtui.text.words import plural

_MAX_ALIKE = 50  # Findings of one code in one file that are printed for people.


def check_project(project: Project, args: Namespace) -> int:
    """Print the project's findings, after fixing the safe ones with --fix. Return the exit code."""
    project = project.with_files()
    agents = project.chosen_and_in_use
    if project.asked_agent:
        agents = [project.agent_name]
    output_format = "json" if args.json else args.format

    fixes_json: Json = {}
    if args.fix:
        from memtui.cli.writing.submit import submit

        # Any format but text must stand alone on the output, and `args.json` keeps `submit` quiet.
        args.json = output_format != "text"
        intent, fixed = fix_all(project, agents)
        change_json = submit(intent, args, confirm=True)
        fixes_json = {"fixed": [_finding_json(finding) for finding in fixed], "change": change_json}
        project = project.reread()

    findings = findings_to_offer(project, agents)
    if output_format == "json":
        remaining = findings
        if args.fix and args.dry_run:  # The exit code still speaks of the files as they are.
            as_if_fixed = project.replace(project.view.with_drafts(intent.change.after))
            remaining = findings_to_offer(as_if_fixed, agents)
        print_json(
            project.agent_name,
            agents=agents,
            findings=[_finding_json(finding) for finding in remaining],
            **_remarks_json(project, findings, agents),
            **fixes_json,
        )
    elif output_format == "sarif":
        write(json.dumps(sarif_log(project, findings), indent=2) + "\n", sys.stdout)
    elif output_format == "github":
        print_lines(make_line(github_annotation(project, finding)) for finding in findings)
    else:
        _print_for_people(project, findings, agents)
    return _choose_exit_code(project, findings, args.fail_on)


def _remarks_json(project: Project, findings: list[Finding], agents: list[str]) -> Json:
    """Return the files that are passed over, and the notes on how far the verdicts hold."""
    passed_over = find_passed_over(project, agents, findings)
    provisos = [project.analysis_of(agent).info.proviso for agent in agents]
    return {
        "passed_over": [source_json(*file) for file in passed_over],
        "notes": [proviso for proviso in provisos if proviso],
    }


def _print_for_people(project: Project, findings: list[Finding], agents: list[str]) -> None:
    """Print the findings, the files that are passed over, any provisos, and a summary."""
    passed_over = find_passed_over(project, agents, findings)
    analyses = [project.analysis_of(agent) for agent in agents]
    lines = _list_findings(project, findings, agents)
    lines += problems.list_passed_over(passed_over)
    lines += why.list_provisos(analyses)
    print_lines([*lines, _summarize_findings(analyses, findings, passed_over)])


def _choose_exit_code(project: Project, findings: list[Finding], fail_on: str) -> int:
    """Return 2 for a broken `.memtui.toml`, 1 for a finding as severe as `fail_on`, or else 0."""
    if project.config.error:
        return 2
    if fail_on == "never":
        return 0
    failing = SEVERITIES[: SEVERITIES.index(fail_on) + 1]  # They stand worst first.
    if any(finding.severity in failing for finding in findings):
        return 1
    return 0


def _finding_json(finding: Finding) -> Json:
    """Return a finding as JSON, with the title of its fix and whether --fix applies that."""
    fix = None
    if finding.fix:
        fix = {"title": redacted(finding.fix.title), "automatic": finding.fix.plain}
    return {
        "code": finding.code,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "message": finding.message,
        "agents": finding.agents,
        "fix": fix,
    }


def _list_findings(project: Project, findings: list[Finding], agents: list[str]) -> list[Line]:
    """List findings for people, with each piece of advice only the first time.

    Of one code in one file, only the first `_MAX_ALIKE` are listed.
    """
    lines: list[Line] = []
    counts_by_code_and_file: Counter[object] = Counter()
    advice_given: set[str] = set()
    for finding in findings:
        key = (finding.code, finding.path)
        counts_by_code_and_file[key] += 1
        count = counts_by_code_and_file[key]
        if count == _MAX_ALIKE + 1:
            notice = f"    … and more of {finding.code} in this file; --json lists all"
            lines.append(make_line(notice, "dim"))
        if count > _MAX_ALIKE:
            continue
        advice = advice_for(finding.reason)
        if advice in advice_given:
            finding = _without_advice(finding)
        elif not finding.fix:
            advice_given.add(advice)
        lines += _describe_with_fix(project, finding, name_agents=len(agents) > 1)
    return lines


def _without_advice(finding: Finding) -> Finding:
    """Return a finding whose message doesn't end with what to do about it."""
    message = finding.message.removesuffix(f" {advice_for(finding.reason)}")
    return finding._replace(message=message)


def _describe_with_fix(project: Project, finding: Finding, *, name_agents: bool) -> list[Line]:
    """Return a finding's line and, if it has a fix, a second line on how to apply that."""
    analysis = project.analysis
    if finding.agents:
        analysis = project.analysis_of(finding.agents[0])
    whose = ""
    if name_agents and finding.agents:
        whose = f" ({', '.join(problems.agent_titles(project, finding))})"
    lines: list[Line] = [[*problems.describe_finding(analysis, finding), (whose, "dim")]]
    if not finding.fix:
        return lines

    if finding.fix.command:
        how = finding.fix.command
    elif finding.fix.plain:  # It is safe to make unseen.
        how = "--fix"
    else:
        how = "in the app"
    lines.append(make_line(f"    {how}: {redacted(finding.fix.title)}", "good"))
    return lines


def _summarize_findings(
    analyses: list[Analysis], findings: list[Finding], passed_over: list[PassedOver]
) -> Line:
    """Name the checked agents, count the findings by severity, and say how many --fix mends."""
    titles = ", ".join(analysis.info.title for analysis in analyses)
    if not findings:
        return make_line(f"{titles}: {problems.describe_clean_result(passed_over)}.", "bold")
    counts = Counter(finding.severity for finding in findings)
    errors = plural(counts["error"], "error")
    warnings = plural(counts["warning"], "warning")
    summary = f"{titles}: {errors}, {warnings}, {counts['info']} info."
    safely_fixable = [finding for finding in findings if finding.fix and finding.fix.plain]
    if safely_fixable:
        summary += f" `memtui check --fix` mends {len(safely_fixable)}."
    return make_line(summary, "bold")
