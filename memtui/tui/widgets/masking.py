"""Stand-ins for characters that a text field would change, or would pass on to the terminal."""

import re
from itertools import chain, count

_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


class Mask:
    """One visible character for each, and none that the text already has, so it can be undone."""

    def __init__(self, text: str) -> None:
        self._hidden: dict[int, int] = {}
        for code in map(ord, sorted(set(re.findall(_UNSAFE, text)))):
            choices = chain([0x2400 + code] if code < 0x20 else [], count(0xE000))
            free = (c for c in choices if chr(c) not in text and c not in self._hidden.values())
            self._hidden[code] = next(free)
        self.shown = text.translate(self._hidden)

    def restore(self, edited: str) -> str:
        return edited.translate({stand_in: code for code, stand_in in self._hidden.items()})


def without_controls(text: str) -> str:
    return re.sub(_UNSAFE, "", text.replace("\r\n", "\n").replace("\r", "\n"))
