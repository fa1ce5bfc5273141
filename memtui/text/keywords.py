"""Keywords of a text, for search that works without spaces between words too."""

import re

_HAN = "\u3400-\u9fff"
_STOP = frozenset(
    """a an and are be can do does for how i in is it me my of on or that the this to we
    what when where which who with you""".split()
)


def keywords(text: str) -> list[str]:
    """Words in lower case; a run of Chinese gives each pair of neighbouring characters."""
    found = []
    for word in re.findall(rf"[{_HAN}]+|[^\W{_HAN}]+", text.lower()):
        is_han = "\u3400" <= word[0] <= "\u9fff"
        found += [word[at : at + 2] for at in range(max(1, len(word) - 1))] if is_han else [word]
    return list(dict.fromkeys([word for word in found if word not in _STOP] or found))


def share_found(words: list[str], text: str) -> float:
    text = text.lower()
    return sum(word in text for word in words) / len(words) if words else 0
