"""Two lines that can be sent together, and ask for opposite things."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, make_finding
from memtui.checks.repeats import Passage, in_sending_order, load_together, split_into_passages
from memtui.checks.rivals import check_rivals
from memtui.formats.markdown.prose import BULLET, is_lead_in, prose_lines
from memtui.formats.markdown.structure import MAX_PARSED
from memtui.model import Reason, Source, State
from memtui.text.display import first_line
from memtui.text.languages import extensions_named_in
from memtui.text.lines import line_at
from memtui.text.opposites import Stance, contradict, find_stances

MAX_LENGTH = 300  # Of a line that is compared.
MAX_COMPARED = 20  # Of the earlier lines that say the opposite, only the latest are tried.
_CHECKLIST = re.compile(r"\[[ xX]\]|[✅❌✓✗☐]")  # Such an item is a case to tick, not an order.
_STARTS_AN_ORDER = re.compile(
    r"(?i)[\W\d]*(?:always|never|use|prefer|avoid|do not|don.t|no |you |important"
    r"|必须|禁止|不|使用)"
)
# Words of a heading or a lead-in that judge what stands below it.
_JUDGING = re.compile(
    r"(?i)\b(do|don'?t|not|never|avoid|bad|good|wrong|before|after|examples?|anti)\b"
    r"|[❌✅✗✓]|不|禁止|错误|反例|示例"
)
# Words that confine what follows to one case.
_CONFINING = re.compile(
    r"(?i)\b(?:when|if|unless|while|during|only|except)\b"
    r"|^\W*(?:in|for|on)\b(?! (?:this|the|our) (?:project|repo|codebase))|如果|时[，：]|仅"
)
# A heading or a lead-in with one of these is about the project's ways in general.
_GENERAL = re.compile(
    r"(?i)\b(?:rules?|conventions?|guidelines?|style|standards?|formatting|general|notes?"
    r"|important|preferences?|follow|remember|how to apply)\b|规范|规则|约定|风格"
)


class _Order(NamedTuple):
    """One thing that a passage asks for or forbids."""

    passage: Passage
    stance: Stance


def check_conflicts(analysis: Analysis) -> Iterator[Finding]:
    """Report the lines that say the opposite of an earlier one, and rival tools for one job."""
    sent = in_sending_order(analysis)
    instructions = [source for source in sent if not source.is_skill]
    memories = [source for source in analysis.memories if _is_read_on_need(source)]
    skills = [source for source in sent if source.is_skill]
    sources = [*instructions, *memories, *skills]

    opposites = list(_check_opposites(analysis, sources))
    yield from opposites
    reported = {(finding.path, finding.line) for finding in opposites}
    for finding in check_rivals(analysis, sources):
        if (finding.path, finding.line) not in reported:
            yield finding


def _is_read_on_need(source: Source) -> bool:
    return source.kind == "memory" and source.state is State.STORED


def _check_opposites(analysis: Analysis, sources: list[Source]) -> Iterator[Finding]:
    """Report each line that says the opposite of an earlier one that can be sent with it."""
    orders_by_subject: dict[tuple[str, bool], list[_Order]] = {}
    reported = set()
    for source in sources:
        if source.is_skill and not _may_contradict(source, orders_by_subject):
            continue
        for order in _find_orders(analysis, source):
            said = order.stance
            if not source.is_skill:  # Two skills are seldom used together.
                orders_by_subject.setdefault((said.subject, said.is_in_favour), []).append(order)
            opposed = orders_by_subject.get((said.subject, not said.is_in_favour), [])
            earlier = _find_contradicted(analysis, order, opposed[-MAX_COMPARED:])
            if not earlier:
                continue
            reported_as: object = (source.id, order.passage.line)
            if source.is_memory:  # It says one thing in its description and again in its text.
                reported_as = (source.id, said.subject)
            if reported_as not in reported:
                reported.add(reported_as)
                yield _report(analysis, earlier.passage, order.passage)


def _may_contradict(skill: Source, subjects: dict[tuple[str, bool], list[_Order]]) -> bool:
    """Whether a plain order in a skill opposes a known one. This spares most the slow parser."""
    for line in skill.raw[:MAX_PARSED].split("\n"):
        if len(line) > MAX_LENGTH or not _STARTS_AN_ORDER.match(line):
            continue
        for said in find_stances(BULLET.sub("", line.strip(), count=1)):
            if (said.subject, not said.is_in_favour) in subjects:
                return True
    return False


def _find_orders(analysis: Analysis, source: Source) -> Iterator[_Order]:
    """Yield what each of a source's lines asks for or forbids."""
    for passage in _list_passages(analysis, source):
        if len(passage.text) <= MAX_LENGTH and not _CHECKLIST.match(passage.text):
            for said in find_stances(passage.text):
                yield _Order(passage, said)


def _list_passages(analysis: Analysis, source: Source) -> Iterator[Passage]:
    """Yield a source's lines of prose. Those of a memory file end with its description."""
    if source.kind != "memory" and not source.is_skill:
        yield from split_into_passages(analysis.view, [source])
        return
    for number, line in prose_lines(source.raw).items():
        yield Passage(source, number, line.text, line.context)
    if source.is_memory and source.description:
        number = line_at(source.raw, max(0, source.raw.find(source.description)))
        yield Passage(source, number, source.description)


def _find_contradicted(analysis: Analysis, order: _Order, opposed: list[_Order]) -> _Order | None:
    """Return the first of the opposed orders that is about the same case, and is sent with it."""
    later = order.passage
    for earlier in opposed:
        if not contradict(earlier.stance, order.stance):
            continue
        if not _are_about_one_case(earlier.passage, later):
            continue
        if load_together(analysis, earlier.passage.source, later.source):
            return earlier
    return None


def _are_about_one_case(earlier: Passage, later: Passage) -> bool:
    """Whether two lines speak of the same case, going by the headings and lead-ins above them.

    Those can confine a line to one case or language, or turn it around, as "Bad examples" does.
    """
    is_one_file = earlier.source.path == later.source.path
    if is_one_file and (earlier.line == later.line or earlier.source.kind == "memory"):
        return False
    # A context's `path` is the headings and lead-ins above a line, and no file's path.
    above_earlier = [earlier.context.title, *earlier.context.path]
    above_later = [later.context.title, *later.context.path]
    if above_earlier == above_later:
        return True
    if _name_different_languages(" ".join(above_earlier), " ".join(above_later)):
        return False
    if _list_conditions(above_earlier) != _list_conditions(above_later):
        return False
    if is_one_file and _has_special_heading(set(above_earlier) ^ set(above_later)):
        return False  # One author has set the two apart.
    return not any(_judges(line) for line in above_earlier + above_later)


def _has_special_heading(lines: set[str]) -> bool:
    """Whether any of these lines is a heading that isn't about the project's ways in general."""
    return any(line.startswith("#") and not _GENERAL.search(line) for line in lines)


def _judges(line: str) -> bool:
    """Whether a line is a heading or a lead-in that judges what stands below it."""
    introduces = line.startswith("#") or is_lead_in(line)
    return introduces and bool(_JUDGING.search(line))


def _list_conditions(lines_above: list[str]) -> list[str]:
    """Return the lead-ins, paragraphs and parent items above a line that may confine it."""
    conditions = []
    for line in lines_above:
        if not line or line.startswith("#"):
            continue
        introduces = is_lead_in(line) or BULLET.match(line)
        if _CONFINING.search(line) or (introduces and not _GENERAL.search(line)):
            conditions.append(line)
    return conditions


def _name_different_languages(one: str, other: str) -> bool:
    """Whether both texts name kinds of file, and have none in common."""
    in_one = set(extensions_named_in(one))
    in_other = set(extensions_named_in(other))
    return bool(in_one and in_other) and in_one.isdisjoint(in_other)


def _report(analysis: Analysis, earlier: Passage, later: Passage) -> Finding:
    """Make the finding for a line that contradicts an earlier one."""
    where = f"{analysis.label(earlier.source.path)}:{earlier.line}"
    when = "is sent later"
    if later.source.is_skill or _is_read_on_need(later.source):
        when = "the agent may read both"
    text = (
        f"“{first_line(later.text)}” is the opposite of “{first_line(earlier.text)}” "
        f"at {where}, and {when}"
    )
    related = (earlier.source.path, earlier.line)
    reason = Reason("conflict", text, later.source.path, later.line, related=related)
    return make_finding(reason, later.source)
