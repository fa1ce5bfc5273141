"""Characters that pass for ASCII ones, and come of pasting, autocorrection or an input method."""

_NAMES = {
    "\xa0": "a no-break space",
    "\u3000": "a full-width space",
    "：": "a full-width colon",
    "，": "a full-width comma",
    **dict.fromkeys("“”‘’", "a curly quote"),
}


def name_lookalike(character: str) -> str:
    """Return what to call a character, as in "a no-break space", or "" if it is no lookalike."""
    return _NAMES.get(character, "")


def describe_syntax_fault(text: str, offset: int, parsers_words: str) -> str:
    """Say why a parser stopped at an offset: for the lookalike there, or else in its own words."""
    name = name_lookalike(text[offset : offset + 1])
    if not name:
        return parsers_words
    return f"{name} stands where a plain one must"
