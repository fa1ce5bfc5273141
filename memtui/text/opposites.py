"""Split an instruction into what it is about, and whether it asks for that or forbids it."""

import re
from typing import NamedTuple

_NEGATIONS = frozenset(
    """never not don't dont avoid no cannot can't mustn't shouldn't
    不要 不得 不准 不能 不允许 不可 不可以 不应 不应该
    禁止 严禁 切勿 绝不 从不 避免 不 勿 别""".split()
)
# These change neither what a line is about, nor whether it asks for that.
_FILLERS = frozenset(
    """always ever must should shall can may do please you we the a an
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
_VERB_ENDING = r"(?<=\w\w)(ing|e)$"


class Stance(NamedTuple):
    """What an instruction says. "Never use tabs" and "Use tabs" differ only in `is_in_favour`."""

    topic: str
    is_in_favour: bool


def stance(line: str) -> Stance | None:
    """Return what an instruction is about, and whether it asks for that or forbids it.

    Return None where the line is too short or too involved to tell.
    """
    text = line.lower().replace("’", "'")
    words = _WORD.findall(text)
    is_hedged = not _HEDGES.isdisjoint(words) or "not always" in text
    if is_hedged:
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
    topic_words[0] = re.sub(_VERB_ENDING, "", topic_words[0])
    return Stance(" ".join(topic_words), is_in_favour=negation_count == 0)
