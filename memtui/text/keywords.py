"""Keywords of a text, for search that works without spaces between words too."""

import re

_HAN = "\u3400-\u9fff"
_HAN_RUN_OR_WORD = rf"[{_HAN}]+|[^\W{_HAN}]+"
_STOP_WORDS = frozenset(
    """a an and are be can do does for how i in is it me my of on or that the this to we
    what when where which who with you""".split()
)


def keywords(text: str) -> list[str]:
    """Return the text's distinct words in lower case, less stop words unless it has no others.

    A run of Chinese gives each pair of neighbouring characters as a word.
    """
    words = []
    for word in re.findall(_HAN_RUN_OR_WORD, text.lower()):
        is_chinese = "\u3400" <= word[0] <= "\u9fff"
        if is_chinese and len(word) > 1:
            words += [word[start : start + 2] for start in range(len(word) - 1)]
        else:
            words.append(word)
    distinct_words = list(dict.fromkeys(words))
    meaningful_words = [word for word in distinct_words if word not in _STOP_WORDS]
    return meaningful_words or distinct_words


def fraction_found(words: list[str], text: str) -> float:
    """Return the fraction of these lower-case words that occur in the text, in any case."""
    if not words:
        return 0
    text = text.lower()
    found_count = 0
    for word in words:
        if word in text:
            found_count += 1
    return found_count / len(words)
