"""Split an instruction into what it is about, and whether it asks for that or forbids it."""

import re

_NO = (
    r"\b(?:never|not|don'?t|avoid|no|cannot|can't|mustn't|shouldn't)\b"
    "|不要|不得|不准|不能|不允许|不可以?|不应该?|禁止|严禁|切勿|绝不|从不|避免|不|勿|别"
)
_PLAIN = (
    r"\b(?:always|ever|must|should|shall|can|may|do|please|you|we|the|an?)\b"
    "|必须|务必|总是|始终|永远|一律|一定|应该|应当|可以|允许|[要请需]"
)
_OPPOSITES = {
    "disable": "enable", "disabled": "enabled", "forbid": "allow", "disallow": "allow",
    "forbidden": "allowed", "prohibited": "allowed", "exclude": "include", "optional": "required",
    "禁用": "启用", "关闭": "开启",
}  # fmt: skip
_OPPOSITE = "|".join(rf"\b{word}\b" if word.isascii() else word for word in _OPPOSITES)
# With one of these, a negation no longer turns the whole line around.
_HEDGE = r"\b(?:if|when|unless|only|but|or|either|neither|not always)\b|[?？]|如果|除非|或"


def stance(line: str) -> tuple[str, bool] | None:
    """None where a line is too short or too involved to tell."""
    text = line.lower().replace("’", "'")
    text, turned = re.subn(_OPPOSITE, lambda word: _OPPOSITES[word[0]], text)
    text, negated = re.subn(_NO, " ", text)
    words = re.findall(
        r"[\u3400-\u9fff]|[^\s\u3400-\u9fff*`.,;:!。，；：！]+", re.sub(_PLAIN, " ", text)
    )
    if len(words) < 2 or turned + negated > 1 or re.search(_HEDGE, line.lower()):
        return None
    first = re.sub(r"(?<=\w\w)(ing|e)$", "", words[0])  # "Avoid using" is the opposite of "Use".
    return " ".join([first, *words[1:]]), not (turned or negated)
