"""Split an instruction into what it is about, and whether it asks for that or forbids it."""

import re
from functools import lru_cache
from typing import NamedTuple

_NEGATIONS = frozenset(
    """never not don't dont avoid no cannot can't mustn't shouldn't
    不要 不得 不准 不能 不允许 不可 不可以 不应 不应该
    禁止 严禁 切勿 绝不 从不 避免 不 勿 别""".split()
)
# These change neither what a line is about, nor whether it asks for that.
_FILLERS = frozenset(
    """always ever must should shall can may do please you we i directly the a an
    必须 务必 总是 始终 永远 一律 一定 应该 应当 可以 允许 要 请 需""".split()
)
# Each negative word, with the positive one that it negates.
_OPPOSITES = {
    "disable": "enable", "disabled": "enabled", "forbid": "allow", "disallow": "allow",
    "forbidden": "allowed", "prohibited": "allowed", "exclude": "include", "optional": "required",
    "禁用": "启用", "关闭": "开启",
}  # fmt: skip
# With one of these, a negation no longer turns the whole line around.
_HEDGES = frozenset("if when unless only but or either neither and/or ? ？ 如果 除非 或".split())
_KNOWN_WORDS = (*_NEGATIONS, *_FILLERS, *_OPPOSITES, *_OPPOSITES.values(), *_HEDGES)
_CHINESE_WORDS = [word for word in _KNOWN_WORDS if not word.isascii()]
_ANY_CHINESE_WORD = "|".join(sorted(_CHINESE_WORDS, key=len, reverse=True))  # The longest wins.
_WORD = re.compile(
    r"[^\s\u3400-\u9fff*`.,;:!?()\"。，；：！？]+"  # A word between spaces or punctuation.
    r"|[?]"
    # Chinese has no spaces, so each character is a word unless it starts a known one.
    rf"|{_ANY_CHINESE_WORD}|[\u3400-\u9fff]"
)
_VERB_ENDING = re.compile(r"(?<=\w\w)(ing|e)$")
_PREPOSITIONS = frozenset("in for at on with within to".split())
_ABSOLUTE_WORDS = frozenset("always never must 必须 禁止 严禁 始终 总是".split())
_SENTENCE_END = re.compile(r"[.!](?<!e\.g.)(?<!i\.e.)\**\s+|[。！]")
_REASON_FOLLOWS = re.compile(
    r"[;；] ?| [—–-] |—|,? (?:because|since)\b|, (?=we |it |they |so )| \((?=[^)]*\)\W*$)"
)
_NEUTRAL_LABEL = re.compile(r"(?i)^\W*(?:important|note|rule|critical|how to apply)\W*:\**")
# These add nothing to an order.
_IDLE_WORDS = re.compile(
    r" (?:(?:in|for|across) (?:this|the|our) (?:project|repo|repository|codebase)|here|anywhere"
    r"|everywhere|at the end of (?:a |each |every )?(?:statement|line)s?)\b"
    r"|(?<=script) (?:files|code)\b"
)
_STARTS_OF_OTHER_WORDINGS = (
    "always",
    "use",
    "indent",
    "never",
    "do",
    "prefer",
    "no",
    "avoid",
    "omit",
)
# To indent in one of two ways is to forbid the other.
_WITH_SPACES = re.compile(
    r"^(?:always )?(?:use (?:\w+ )?spaces(?: for indent\w+| to indent)?|indent with (?:\w+ )?spaces"
    r"|use \w+-space indent\w*)(?:,? (?:not|never) tabs)?\W*$"
)
_WITH_TABS = re.compile(
    r"^(?P<how>(?:always|never|don't|do not) )?(?:use tabs(?: for indent\w+| to indent)?"
    r"|indent with tabs)(?:,? (?:not|never) spaces)?\W*$"
)


class Stance(NamedTuple):
    """What an instruction says. "Never use tabs" and "Use tabs" differ only in `is_in_favour`."""

    subject: str
    is_in_favour: bool
    circumstance: str = ""  # What follows the subject, as in "in tests".
    is_absolute: bool = False  # It has a word such as "always" or "never".


def contradict(one: Stance, other: Stance) -> bool:
    """Whether nobody could follow both of two instructions."""
    if one.subject != other.subject or one.is_in_favour == other.is_in_favour:
        return False
    if one.circumstance == other.circumstance:
        return True
    # "Never X" rules out "Always X in tests", but "Always X" leaves room for "Never X in tests".
    ban = other if one.is_in_favour else one
    return not ban.circumstance and one.is_absolute and other.is_absolute


@lru_cache(maxsize=2**15)
def find_stances(line: str) -> tuple[Stance, ...]:
    """Return what a line's first sentence says, and any later one that says "always" or "never".

    A reason after a dash, a semicolon or "because" is left out.
    """
    stances = []
    sentences = _SENTENCE_END.split(_NEUTRAL_LABEL.sub("", line))
    for position, sentence in enumerate(sentences):
        if position and _ABSOLUTE_WORDS.isdisjoint(_WORD.findall(sentence.lower())):
            continue
        order, *reasons = _REASON_FOLLOWS.split(sentence, maxsplit=1)
        if reasons and (
            not _is_plain_order(order) or _is_hedged(_WORD.findall(reasons[0].lower()))
        ):
            order = sentence
        said = stance(order)
        if said:
            stances.append(said)
    return tuple(stances)


def count_negations(line: str) -> int:
    """Count a line's words such as "never" and "disable"."""
    words = _WORD.findall(line.lower().replace("’", "'"))
    return len([word for word in words if word in _NEGATIONS or word in _OPPOSITES])


def _is_plain_order(words: str) -> bool:
    """Whether some words are an order by themselves, and no label for what follows them."""
    return bool(
        re.match(r"(?i)\W*(?:always|never|use|don'?t|do not|avoid)\b|\W*(?:必须|禁止)", words)
    )


def _is_hedged(words: list[str]) -> bool:
    return not _HEDGES.isdisjoint(words) or "not always" in " ".join(words)


def stance(line: str) -> Stance | None:
    """Return what an instruction is about, and whether it asks for that or forbids it.

    Return None where the line is too short or too involved to tell.
    """
    text = _in_usual_words(line)
    words = _WORD.findall(text)
    if _is_hedged(words):
        return None

    negation_count = 0
    topic_words = []
    for word in words:
        if word in _NEGATIONS:
            negation_count += 1
        elif word in _OPPOSITES:
            negation_count += 1
            topic_words.append(_OPPOSITES[word])
        elif word not in _FILLERS:
            topic_words.append(word)
    if len(topic_words) < 2 or negation_count > 1:
        return None

    # Keep only the verb's stem, as "Avoid using" is the opposite of "Use".
    topic_words[0] = _VERB_ENDING.sub("", topic_words[0])
    end = 2
    while end < len(topic_words) and topic_words[end] not in _PREPOSITIONS:
        end += 1
    return Stance(
        subject=" ".join(topic_words[:end]),
        is_in_favour=negation_count == 0,
        circumstance=" ".join(topic_words[end:]),
        is_absolute=not _ABSOLUTE_WORDS.isdisjoint(words),
    )


def _in_usual_words(line: str) -> str:
    """Return an instruction in lower case, and in one wording where people have several."""
    text = _IDLE_WORDS.sub("", line.lower().replace("’", "'")).strip("* ")
    if not text.startswith(_STARTS_OF_OTHER_WORDINGS):
        return text
    text = _WITH_SPACES.sub("don't use tabs", text)
    text = _WITH_TABS.sub(r"\g<how>use tabs", text)
    text = re.sub(r"^(?:always )?prefer ", "use ", text)
    text = re.sub(r"^(?:always )?use single quotes", "don't use double quotes", text)
    return re.sub(r"^(?:no|avoid|omit) (?!\w+ing\b)", "don't use ", text)
