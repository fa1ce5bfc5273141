"""`memtui transcripts`: all past conversations, one of them, or how often each rule triggered."""

from datetime import datetime

from memtui.analysis import Analysis
from memtui.cli.output import Json, print_json, print_lines
from memtui.model import Refused, Source
from memtui.report import BLANK, Line, make_line
from memtui.report import skills as skill_wording
from memtui.report import transcripts as wording
from memtui.store.project import Project
from memtui.store.transcripts import outcomes, reading
from memtui.store.transcripts.outcomes import ConversationReview
from memtui.store.transcripts.reading import SentFile, Summary
from memtui.store.transcripts.timeline import Step, Timeline
from memtui.store.transcripts.usage import RuleUsage, SkillUsage, count_rule_usage
from memtui.text.words import plural

_MAX_TITLE_LENGTH = 60


def print_transcripts(
    project: Project, typed_id: str | None, *, by_rule: bool, as_json: bool
) -> None:
    """Print the conversation with an id, or the use of each rule, or else a list of them all."""
    reading.require_transcript_reader(project.analysis)  # Refuse early if the agent has none.
    if typed_id and by_rule:
        raise Refused("--rules covers all conversations, so it takes no ID")
    if typed_id:
        _print_conversation(project.with_files().analysis, typed_id, as_json)
    elif by_rule:
        _print_rule_usage(project.with_files().analysis, as_json)
    else:
        _print_conversation_list(project, as_json)


def _format_iso_time(timestamp: float) -> str | None:
    """Return a timestamp as local time in ISO 8601. For 0, which is unknown, return None."""
    if not timestamp:
        return None
    return datetime.fromtimestamp(timestamp).astimezone().isoformat()


# All conversations.


def _print_conversation_list(project: Project, as_json: bool) -> None:
    """Print a summary of each past conversation. As text, each is printed once it is read."""
    transcripts = reading.require_transcript_reader(project.analysis)
    stamps = transcripts.conversations()
    if as_json:
        summaries = [_summary_json(reading.read_summary(transcripts, stamp)) for stamp in stamps]
        print_json(project.agent_name, conversations=summaries)
        return
    for stamp in stamps:
        print_lines([_describe_summary(reading.read_summary(transcripts, stamp))])
    if not stamps:
        print_lines([make_line(f"There are no transcripts in {transcripts.folder}.")])


def _describe_summary(summary: Summary) -> Line:
    """Return a conversation's row: its id, time, title and counts."""
    return [
        (f"{summary.id}  {wording.format_time(summary.stamp.modified)}  ", "dim"),
        (summary.title[:_MAX_TITLE_LENGTH], "bold"),
        (f"  {wording.describe_counts(summary)}", "dim"),
    ]


def _summary_json(summary: Summary) -> Json:
    """Return a conversation's id, time, title and counts as JSON."""
    input_tokens, output_tokens = summary.tokens
    return {
        "id": summary.id,
        "time": _format_iso_time(summary.stamp.modified),
        "title": summary.title,
        "files_touched": summary.files_touched,
        "rules_triggered": summary.rules_triggered,
        "tokens": {"input": input_tokens, "output": output_tokens},
    }


# One conversation.


def _print_conversation(analysis: Analysis, typed_id: str, as_json: bool) -> None:
    """Print what became of each rule in one conversation, and then its steps."""
    transcripts = reading.require_transcript_reader(analysis)
    stamp = reading.find_conversation(transcripts, typed_id)
    summary = reading.read_summary(transcripts, stamp)
    review = outcomes.review_conversation(analysis, stamp)
    if as_json:
        print_json(analysis.info.name, **_conversation_json(analysis, summary, review))
        return

    heading: Line = [(summary.title, "head"), (f"  {wording.describe_counts(summary)}", "dim")]
    lines = [heading, BLANK]
    lines += wording.list_outcomes(analysis, review.rule_outcomes)
    lines += [BLANK, _describe_startup(analysis, review.timeline)]
    for row in wording.timeline_rows(analysis, review.timeline):
        lines.append(wording.draw_timeline_row(analysis, row))
    for note in wording.list_caveats(review):
        lines.append(make_line(note, "warn"))
    print_lines(lines)


def _describe_startup(analysis: Analysis, timeline: Timeline) -> Line:
    """Name the files that a conversation started with, and say if they are only inferred."""
    files = outcomes.startup_files(analysis, timeline)
    names = [analysis.name_of(file.path) for file in files if not file.skill]
    skill_count = len(files) - len(names)
    if skill_count:
        names.append(plural(skill_count, "skill"))
    remark = ""
    if timeline.startup is None:
        remark = f" ({wording.INFERRED})"
    return [("     Start-up ", "bold"), (", ".join(names) or "nothing", ""), (remark, "dim")]


def _conversation_json(analysis: Analysis, summary: Summary, review: ConversationReview) -> Json:
    """Return one conversation as JSON: its summary, its steps, and what became of each rule."""
    rules = []
    for outcome in review.rule_outcomes:
        rules.append(
            {
                "path": outcome.rule.path,
                "fate": outcome.kind,
                "message": outcome.text,
                "inferred": outcome.inferred,
            }
        )
    return {
        **_summary_json(summary),
        **_timeline_json(analysis, review.timeline),
        "version": review.timeline.version or None,
        "rules": rules,
        "notes": wording.list_caveats(review),
        "steps_inferred": review.is_replayed,
    }


def _timeline_json(analysis: Analysis, timeline: Timeline, is_subagent: bool = False) -> Json:
    """Return as JSON the files that a conversation started with, and its steps."""
    startup = outcomes.startup_files(analysis, timeline, is_subagent)
    return {
        "startup": [_sent_file_json(file) for file in startup],
        "startup_inferred": timeline.startup is None,
        "steps": [_step_json(analysis, step) for step in timeline.steps],
    }


def _sent_file_json(file: SentFile) -> Json:
    """Return a file as JSON. A skill has its name too, which is its path if its file is gone."""
    answer: Json = {"path": file.path, "text": file.text}
    if file.skill:
        answer["skill"] = file.skill
    return answer


def _step_json(analysis: Analysis, step: Step) -> Json:
    """Return a step as JSON. One that ran a subagent holds that one's timeline."""
    answer: Json = {
        "tool": step.tool,
        "path": step.path,
        "time": _format_iso_time(step.time),
        "failed": step.failed,
        "injected": [_sent_file_json(file) for file in step.injected],
    }
    if step.subagent:
        answer["subagent"] = _timeline_json(analysis, step.subagent, is_subagent=True)
    return answer


# The use of each rule.


def _print_rule_usage(analysis: Analysis, as_json: bool) -> None:
    """Print how often each rule with a trigger was sent. As text, the most used comes first."""
    usage = count_rule_usage(analysis)
    rules = [source for source in analysis.sources if source.trigger and not source.is_skill]
    if as_json:
        print_json(analysis.info.name, **_usage_json(analysis, usage, rules))
        return
    uncounted = wording.describe_uncounted(usage)
    skill_lines = _list_skill_usage(analysis, usage.skills)
    if not usage.conversations:
        print_lines(uncounted + skill_lines or [make_line("This project has no transcripts yet.")])
        return

    rules.sort(key=lambda rule: len(_times_sent(analysis, usage, rule)), reverse=True)
    lines = [make_line(f"In {wording.describe_period(usage)}:", "head")]
    for rule in rules:
        name = make_line(analysis.name_of(rule.path) + "  ", "bold")
        lines.append(name + wording.describe_rule_usage(analysis, usage, rule))
    print_lines(lines + uncounted + skill_lines)


def _list_skill_usage(analysis: Analysis, usage: SkillUsage | None) -> list[Line]:
    """Say how often each skill that is offered was used, with the most used first."""
    if not usage:
        return []
    offered = [skill for skill in analysis.skill_rows if skill.text]
    offered.sort(key=lambda skill: len(usage.times_by_name.get(skill.name, ())), reverse=True)
    lines = [BLANK, make_line("Skills", "head")]
    for skill in offered:
        lines.append(
            make_line(skill.name + "  ", "bold") + skill_wording.describe_use(usage, skill)
        )
    return lines


def _skill_usage_json(analysis: Analysis, usage: SkillUsage | None) -> list[Json]:
    rows = []
    for skill in analysis.skill_rows:
        if usage and skill.text:
            times = usage.times_by_name.get(skill.name, [])
            last_used = _format_iso_time(max(times, default=0))
            rows.append(
                {"path": skill.path, "name": skill.name, "count": len(times), "last": last_used}
            )
    return rows


def _times_sent(analysis: Analysis, usage: RuleUsage, rule: Source) -> list[float]:
    """Return the timestamp of each time that a rule was sent."""
    return usage.times_by_rule.get(analysis.view.real(rule.path), [])


def _usage_json(analysis: Analysis, usage: RuleUsage, rules: list[Source]) -> Json:
    """Return as JSON which conversations were counted, and how often each rule's file was sent."""
    times_by_path = {rule.path: _times_sent(analysis, usage, rule) for rule in rules}
    rows = []
    for path, times in times_by_path.items():
        last_sent = _format_iso_time(max(times, default=0))
        rows.append({"path": path, "count": len(times), "last": last_sent})
    return {
        "conversations": usage.conversations,
        "left_out": usage.left_out,
        "first": _format_iso_time(usage.first),
        "last": _format_iso_time(usage.last),
        "rules": rows,
        "skills": _skill_usage_json(analysis, usage.skills),
    }
