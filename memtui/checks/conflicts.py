"""Two lines that can be sent together, and ask for opposite things."""

import re
from collections.abc import Iterator

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, make_finding
from memtui.checks.repeats import Passage, in_sending_order, load_together, split_into_passages
from memtui.model import Reason
from memtui.text.display import first_line
from memtui.text.languages import extensions_named_in
from memtui.text.opposites import Stance, stance

MAX_LENGTH = 300  # Of a line that is compared.
MAX_COMPARED = 20  # Of the earlier lines that say the opposite, only the latest are tried.
_CHECKLIST = re.compile(r"\[[ xX]\]|[✅❌✓✗☐]")  # Such an item is a case to tick, not an order.
# Words of a heading or a lead-in that judge what stands below it.
_JUDGING = re.compile(
    r"(?i)\b(do|don'?t|not|never|avoid|bad|good|wrong|before|after|examples?|anti)\b"
    r"|[❌✅✗✓]|不|禁止|错误|反例|示例"
)


def check_conflicts(analysis: Analysis) -> Iterator[Finding]:
    """Report each line that says the opposite of an earlier one that can be sent with it."""
    by_stance: dict[Stance, list[Passage]] = {}
    for passage in split_into_passages(analysis.view, in_sending_order(analysis)):
        if len(passage.text) > MAX_LENGTH or _CHECKLIST.match(passage.text):
            continue
        said = stance(passage.text)
        if not said:
            continue
        by_stance.setdefault(said, []).append(passage)
        opposite = Stance(said.topic, not said.is_in_favour)
        for earlier in by_stance.get(opposite, [])[-MAX_COMPARED:]:
            if not _are_about_one_case(earlier, passage):
                continue
            if load_together(analysis, earlier.source, passage.source):
                yield _report(analysis, earlier, passage)
                break


def _are_about_one_case(earlier: Passage, later: Passage) -> bool:
    """Whether two lines speak of the same case, going by the headings and lead-ins above them.

    Those can confine a line to one case or language, or turn it around, as "Bad examples" does.
    """
    # A context's `path` is the headings and lead-ins above a line, and no file's path.
    is_one_file = earlier.source.path == later.source.path
    if is_one_file and earlier.context.path != later.context.path:
        return False
    above_earlier = [earlier.context.title, *earlier.context.path]
    above_later = [later.context.title, *later.context.path]
    if above_earlier == above_later:
        return True
    if _lead_ins(above_earlier) != _lead_ins(above_later):
        return False
    if _name_different_languages(" ".join(above_earlier), " ".join(above_later)):
        return False
    return not _JUDGING.search(" ".join(above_earlier + above_later))


def _lead_ins(lines_above: list[str]) -> list[str]:
    """Return those of the lines above a passage that are no headings."""
    return [line for line in lines_above if line and not line.startswith("#")]


def _name_different_languages(one: str, other: str) -> bool:
    """Whether both texts name kinds of file, and have none in common."""
    in_one = set(extensions_named_in(one))
    in_other = set(extensions_named_in(other))
    return bool(in_one and in_other) and in_one.isdisjoint(in_other)


def _report(analysis: Analysis, earlier: Passage, later: Passage) -> Finding:
    """Make the finding for a line that contradicts an earlier one."""
    where = f"{analysis.label(earlier.source.path)}:{earlier.line}"
    text = (
        f"“{first_line(later.text)}” is the opposite of “{first_line(earlier.text)}” "
        f"at {where}, and is sent later"
    )
    related = (earlier.source.path, earlier.line)
    reason = Reason("conflict", text, later.source.path, later.line, related=related)
    return make_finding(reason, later.source)
