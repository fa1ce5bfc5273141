"""Split an instruction into what it is about, and whether it asks for that or forbids it."""

import re

_NO = frozenset(
    """never not don't dont avoid no cannot can't mustn't shouldn't
    不要 不得 不准 不能 不允许 不可 不可以 不应 不应该
    禁止 严禁 切勿 绝不 从不 避免 不 勿 别""".split()
)
_PLAIN = frozenset(
    """always ever must should shall can may do please you we the a an
    必须 务必 总是 始终 永远 一律 一定 应该 应当 可以 允许 要 请 需""".split()
)
_OPPOSITES = {
    "disable": "enable", "disabled": "enabled", "forbid": "allow", "disallow": "allow",
    "forbidden": "allowed", "prohibited": "allowed", "exclude": "include", "optional": "required",
    "禁用": "启用", "关闭": "开启",
}  # fmt: skip
# With one of these, a negation no longer turns the whole line around.
_HEDGES = frozenset("if when unless only but or either neither and/or ? ？ 如果 除非 或".split())
_KNOWN = (*_NO, *_PLAIN, *_OPPOSITES, *_OPPOSITES.values(), *_HEDGES)
_CHINESE = sorted((word for word in _KNOWN if not word.isascii()), key=len, reverse=True)
# Chinese has no spaces, so each character is a word unless it starts a known one.
_WORD = re.compile(
    r"[^\s\u3400-\u9fff*`.,;:!?()\"。，；：！？]+|[?]|" + "|".join(_CHINESE) + r"|[\u3400-\u9fff]"
)


def stance(line: str) -> tuple[str, bool] | None:
    """None where a line is too short or too involved to tell."""
    text = line.lower().replace("’", "'")
    words = _WORD.findall(text)
    turns = sum(word in _NO or word in _OPPOSITES for word in words)
    about = [_OPPOSITES.get(w, w) for w in words if w not in _NO and w not in _PLAIN]
    if len(about) < 2 or turns > 1 or not _HEDGES.isdisjoint(words) or "not always" in text:
        return None
    about[0] = re.sub(r"(?<=\w\w)(ing|e)$", "", about[0])  # "Avoid using" is the opposite of "Use".
    return " ".join(about), not turns
