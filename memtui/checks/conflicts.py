"""Two lines that can be sent together, and ask for opposite things."""

import re
from collections.abc import Iterator

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, finding
from memtui.checks.repeats import Passage, in_sending_order, load_together, passages
from memtui.model import Reason
from memtui.text.display import first_line
from memtui.text.languages import endings_named
from memtui.text.opposites import stance

MAX_LENGTH = 300
_CHECKLIST = re.compile(r"\[[ xX]\]|[✅❌✓✗☐]")  # Such an item is a case to tick, not an order.
_JUDGING = re.compile(
    r"(?i)\b(do|don'?t|not|never|avoid|bad|good|wrong|before|after|examples?|anti)\b|[❌✅✗✓]|不|禁止|错误|反例|示例"
)


def _same_matter(first: Passage, again: Passage) -> bool:
    """A heading or a lead-in can confine a line to one case, or turn it around."""
    if first.source.path == again.source.path and first.context.path != again.context.path:
        return False
    places = [(p.context.title, *p.context.path) for p in (first, again)]
    lead_ins = [[part for part in place if part and part[0] != "#"] for place in places]
    languages = [set(endings_named(" ".join(place))) for place in places]
    apart = all(languages) and languages[0].isdisjoint(languages[1])
    judged = places[0] != places[1] and _JUDGING.search(" ".join(places[0] + places[1]))
    return lead_ins[0] == lead_ins[1] and not (apart or judged)


def conflicts(analysis: Analysis) -> Iterator[Finding]:
    said: dict[tuple[str, bool], list[Passage]] = {}
    for again in passages(analysis.view, in_sending_order(analysis)):
        if (
            len(again.text) > MAX_LENGTH
            or _CHECKLIST.match(again.text)
            or not (found := stance(again.text))
        ):
            continue
        opposed = said.get((found[0], not found[1]), [])[-20:]
        said.setdefault(found, []).append(again)
        together = (
            p
            for p in opposed
            if _same_matter(p, again) and load_together(analysis, p.source, again.source)
        )
        if first := next(together, None):
            where = f"{analysis.label(first.source.path)}:{first.line}"
            text = (
                f"“{first_line(again.text, 80)}” is the opposite of “{first_line(first.text, 80)}” "
                f"at {where}, and is sent later"
            )
            reason = Reason("conflict", text, again.source.path, again.line)
            yield finding(reason._replace(related=(first.source.path, first.line)), again.source)
