"""Plans and verdicts in words, for the screens and the commands alike.

A line is a list of parts, each with a role that a screen turns into a colour. Parts hold users'
text as it is. Whoever shows a line must pass each part through `inert`.
"""

from typing import Literal

Role = Literal["", "dim", "bold", "head", "good", "warn", "bad", "accent", "mark", "cut", "chosen"]
Part = tuple[str, Role]
Line = list[Part]


def say(text: str, role: Role = "") -> Line:
    return [(text, role)]


def sentence(text: str) -> str:
    """With a capital where that can't change a name, and a full stop."""
    first = text.partition(" ")[0]
    text = text[0].upper() + text[1:] if first.isalpha() and first != "memtui" else text
    return text if text.endswith((".", "?", "…")) else text + "."
