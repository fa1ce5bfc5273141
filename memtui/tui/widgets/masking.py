"""Stand-ins for characters that a text field would change, or would pass on to the terminal."""

import re

_UNSAFE = (
    "["
    "\x00-\x08\x0b-\x1f\x7f-\x9f"  # Control characters, except the tab and the line feed.
    "\u2028-\u202e\u2066-\u2069"  # Unicode's line separators, and controls of text direction.
    "\ud800-\udfff"  # Lone surrogates.
    "]"
)
_CONTROL_PICTURES_START = 0x2400  # A symbol, such as ␛, for each character below the space.
_PRIVATE_USE_START = 0xE000


class Mask:
    """A text in which each unsafe character is replaced by a visible stand-in.

    No stand-in is a character that the text already has, so the replacement can be undone.
    """

    def __init__(self, text: str) -> None:
        self._stand_ins: dict[int, int] = {}  # Code points, by that of the unsafe character.
        for character in sorted(set(re.findall(_UNSAFE, text))):
            self._stand_ins[ord(character)] = self._choose_stand_in(character, text)
        self.shown = text.translate(self._stand_ins)

    def _choose_stand_in(self, character: str, text: str) -> int:
        """Return a free code point: the character's own symbol, or else one for private use."""
        if character < " ":
            symbol = _CONTROL_PICTURES_START + ord(character)
            if self._is_free(symbol, text):
                return symbol
        code = _PRIVATE_USE_START
        while not self._is_free(code, text):
            code += 1
        return code

    def _is_free(self, code: int, text: str) -> bool:
        """Whether a code point is neither in the text nor a stand-in already."""
        return chr(code) not in text and code not in self._stand_ins.values()

    def restore(self, edited: str) -> str:
        """Return an edited copy of the shown text with the original characters put back."""
        originals = {stand_in: code for code, stand_in in self._stand_ins.items()}
        return edited.translate(originals)


def clean_pasted_text(text: str) -> str:
    """Return the text with every line end as a line feed, and with no unsafe characters."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(_UNSAFE, "", text)
