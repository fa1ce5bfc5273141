"""Faults in a rule's place or frontmatter that agents with rules have in common."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memtui.formats.frontmatter.header import Header, has_lone_cr_in_frontmatter
from memtui.model import Reason
from memtui.text.lines import BOM, line_at
from memtui.text.lone_cr import describe_lone_crs
from memtui.text.lookalikes import name_lookalike

CATCH_ALL = ("*", "**", "**/*", "**/*.*")
# A list item that starts with one of YAML's own marks, and so needs quotes. Group 1 is the item.
BARE_ITEM = re.compile(r"(?m)^[ \t]*-[ \t]+([*!@%`{\[][^\r\n]*?)(?=[ \t]+#|[ \t]*\r?$)")

_HOUSEKEEPING_FILES = (".gitkeep", ".keep", ".gitignore", ".DS_Store")
_ENDINGS_MEANT_FOR_RULES = ("", ".md", ".mdc", ".mdx", ".markdown", ".mkd", ".txt")
_FOR_PEOPLE = r"(?i)[._]|(readme|license|changelog|contributing|index|template)\b"

# How far down a file frontmatter that the agent misses is looked for.
_MAX_CHARACTERS_SEARCHED = 4000
_MAX_LINES_BEFORE_FENCE = 4

_READ_AS_TEXT = ", so it is sent as plain text and the file always loads"
_FENCE = r"(?m)^\ufeff?---+[ \t]*\r?$"
_FENCE_WITH_LONE_CR = r"\ufeff?---[ \t]*\r(?!\n)"
# Dashes that an editor has joined into a long one, or a pasted space after them.
_MISTYPED_FENCE = r"\ufeff?(?:-*[—–][-—–]*[ \t]*|---(?P<space>[\xa0\u3000])[^\S\n]*)\r?\n"
_COLON_LOOKALIKE = r":?(?P<mark>[：\xa0\u3000])"
_LOOKALIKE_IN_YAML = r"(?m)^[ \t]*+(?:-|[\w-]+:)?(?P<mark>[\xa0\u3000])"
_CLOSING_FENCE = r"(?m)^---"
_OPENING_KEYS = (
    r"\ufeff?\s*+(?P<code_fence>`{3,}\w*[ \t]*\r?\n(?:---\r?\n)?)?"
    r"(?P<keys>(?:[\w-]+:.*\n)+)"
)
_WELL_KNOWN_KEYS = ("paths", "globs", "applyTo", "enabled", "alwaysApply")

# A line of words with no colon, which isn't indented and is no comment or list item.
_PROSE_LINE = r"(?m)^(?![\s#-])(?=.*\w)[^:：\n]*+$"
# A key whose value goes on below it, after `|`, `>` or `[`.
_OPENS_LONG_VALUE = r"(?m):\s*+(?:[|>][-+]?|\[)\s*$"
_PATHS_WITH_VALUE = (
    r"(?m)^paths[ \t]*[:：]\s*+"
    # Something follows that isn't an empty value, a comment, an empty list item or the next key.
    r"""(?!""|''|\[\]|#|~|null|-\s*$|[\w-]+:)\S"""
)

# Misspelt keys are compared in lower case, and without these marks.
_MARKS_IN_KEY = r"[-_ \"']"
_PATTERN_KEYS = ("paths", "path", "globs", "glob", "applyto", "pattern", "patterns", "pathes")
_OTHER_SPELLINGS = {
    "alwaysApply": ("alwaysapply", "always", "alwayapply", "allwaysapply"),
    "enabled": ("enabled", "enable"),
}
_HARMLESS_KEYS = ("description", "name", "title", "updatedAt", "provider", "type", "tags")
_EMPTY_VALUES: tuple[object, ...] = ("", [], "[]", None)
_MIN_KEY_SIMILARITY = 0.8
_MAX_KEY_LENGTH = 40
_MAX_KEYS_CHECKED = 100


def explain_wrong_extension(path: Path, endings: str) -> Reason | None:
    """Return the reason for a file in a rules folder whose name lacks the right ending.

    `endings` lists the right ones in words. Return None for housekeeping files, which nobody
    takes for rules.
    """
    if path.name in _HOUSEKEEPING_FILES or ".git" in path.parts:
        return None
    text = f"only names that end in {endings}, in lower case, are read as rules"
    return Reason("wrong-extension", text, path, minor=not is_meant_as_rule(path))


def is_meant_as_rule(path: Path) -> bool:
    """Whether a file in a rules folder is text for the model, and not a README or the like."""
    if re.match(_FOR_PEOPLE, path.name):
        return False
    return path.suffix.lower() in _ENDINGS_MEANT_FOR_RULES


# Frontmatter that the agent doesn't read as it was meant.


def find_hidden_frontmatter(
    text: str, own_keys: tuple[str, ...] = (), effect: str = _READ_AS_TEXT
) -> Iterator[Reason]:
    """Yield the reason, if any, why text that looks like frontmatter isn't read as such.

    Ask this only of a text in which the agent finds no frontmatter. A well-known key of rules, or
    one of the agent's `own_keys`, shows that frontmatter was meant. `effect` ends the reason.
    """
    top = text[:_MAX_CHARACTERS_SEARCHED]
    fence = re.search(_FENCE, top)
    unfenced = _explain_unfenced_keys(top, (*_WELL_KNOWN_KEYS, *own_keys), effect)
    mistyped = _explain_mistyped_fence(top, (*_WELL_KNOWN_KEYS, *own_keys), effect)
    if _is_hidden_by_lone_crs(top):
        message = f"{describe_lone_crs(text)}{effect}"
        yield Reason("frontmatter-misplaced", message, line=1, blames_line_ends=True)
    elif mistyped:
        yield mistyped
    elif unfenced:
        yield unfenced
    elif fence:
        fault = _explain_ignored_fence(top, fence, (*_WELL_KNOWN_KEYS, *own_keys), effect)
        if fault:
            yield fault


def _is_hidden_by_lone_crs(text: str) -> bool:
    """Whether a lone CR follows the opening fence, or stands anywhere else in the frontmatter."""
    if re.match(_FENCE_WITH_LONE_CR, text):
        return True
    return has_lone_cr_in_frontmatter(text)


def _explain_mistyped_fence(text: str, keys: tuple[str, ...], effect: str) -> Reason | None:
    """Return the reason for a text that opens with what only looks like a fence, above keys."""
    fence = re.match(_MISTYPED_FENCE, text)
    if not fence:
        return None
    first_paragraph, _, _ = text[fence.end() :].partition("\n\n")
    any_key = "|".join(re.escape(key) for key in keys)
    if not re.search(rf"(?m)^(?:{any_key}):", first_paragraph):
        return None
    cause = "its fence has a long dash in the place of ---"
    if fence["space"]:
        cause = f"{name_lookalike(fence['space'])} follows its first ---"
    advice = "Type both fences again, as three plain dashes"
    return Reason("frontmatter-misplaced", f"{cause}{effect}", line=1, advice=advice)


def explain_mistyped_key(text: str, header: Header, key: str) -> Reason | None:
    """Return the reason for a key that isn't read, if a lookalike stands for its colon or space."""
    if key in header.values:
        return None
    pattern = re.compile(rf"(?m)^{re.escape(key)}{_COLON_LOOKALIKE}")
    written = pattern.search(text, header.start, header.end)
    if not written:
        return None
    message = f"{name_lookalike(written['mark'])} follows `{key}`, so that key isn't read"
    advice = f"Type `{key}: ` again, with a plain colon and a plain space"
    line = line_at(text, written.start())
    return Reason("frontmatter-invalid", message, line=line, advice=advice)


def _explain_unfenced_keys(text: str, keys: tuple[str, ...], effect: str) -> Reason | None:
    """Return the reason for a text that opens with keys, bare or in a block of code."""
    opening = re.match(_OPENING_KEYS, text)
    if not opening:
        return None
    any_key = "|".join(re.escape(key) for key in keys)
    if not re.search(rf"(?m)^(?:{any_key}):", opening["keys"]):
        return None
    message = f"its keys have no --- lines around them{effect}"
    advice = "Put a --- line above them, and another below"
    if opening["code_fence"]:
        message = f"its keys stand in a block of code{effect}"
        advice = "Remove the ``` lines, and start the file with the keys between two --- lines"
    return Reason("frontmatter-misplaced", message, line=1, advice=advice)


def _explain_ignored_fence(
    text: str, fence: re.Match[str], keys: tuple[str, ...], effect: str
) -> Reason | None:
    """Return why a text's first line of dashes opens no frontmatter.

    Return None if it most likely wasn't meant to: it is a ruler, or a part of an example.
    """
    before_fence = text[: fence.start()]
    content = text[fence.end() :]
    closing_fence = re.search(_CLOSING_FENCE, content)
    if closing_fence:
        content = content[: closing_fence.start()]

    if closing_fence and fence[0].startswith(BOM + "---"):
        message = f"a BOM stands before the frontmatter{effect}"
        return Reason("frontmatter-bom", message, line=1)
    first_paragraph, _, _ = content.strip().partition("\n\n")
    any_key = "|".join(re.escape(key) for key in keys)
    if not re.search(rf"(?m)^(?:{any_key})[ \t]*:", first_paragraph):
        return None
    if fence[0].strip(BOM + " \t\r") != "---":
        message = f"its fence isn't three dashes{effect}"
        return Reason("frontmatter-misplaced", message, line=1)
    if not before_fence:
        message = f"no --- closes the frontmatter{effect}"
        return Reason("frontmatter-unclosed", message, line=1)
    if not closing_fence or _may_introduce_example(before_fence):
        return None
    obstacle = "text" if before_fence.strip() else "a blank line"
    message = f"{obstacle} precedes the frontmatter{effect}"
    return Reason("frontmatter-misplaced", message, line=line_at(text, fence.start()))


def _may_introduce_example(before_fence: str) -> bool:
    """Whether the text before some frontmatter is long or has code, as before an example."""
    line_count = before_fence.strip().count("\n") + 1
    has_code_block = "```" in before_fence or "~~~" in before_fence
    return line_count > _MAX_LINES_BEFORE_FENCE or has_code_block


def explain_invalid_yaml(text: str, header: Header, patterns_key: str, effect: str) -> Reason:
    """Return the note for frontmatter that isn't YAML. `effect` says what the agent then does.

    The note names a list item that needs quotes, if there is one. It is minor if no patterns
    are lost.
    """
    is_minor = patterns_key not in text[: header.end]
    bare_item = BARE_ITEM.search(text, header.start, header.end)
    if bare_item:
        item = bare_item[1]
        message = f"{item} needs quotes: without them the frontmatter isn't YAML, so {effect}"
        line = line_at(text, bare_item.start(1))
        return Reason("frontmatter-invalid", message, line=line, minor=is_minor, unquoted_item=item)
    lookalike = re.compile(_LOOKALIKE_IN_YAML).search(text, header.start, header.end)
    if lookalike:
        name = name_lookalike(lookalike["mark"])
        message = f"with {name} in this line the frontmatter isn't YAML, so {effect}"
        line = line_at(text, lookalike.start())
        advice = "Type a plain space in its place"
        return Reason("frontmatter-invalid", message, line=line, minor=is_minor, advice=advice)
    message = f"its frontmatter isn't valid YAML at this line, so {effect}"
    line = header.error_line or 2  # The first line after the fence.
    return Reason("frontmatter-invalid", message, line=line, minor=is_minor)


def find_swallowed_text(text: str, header: Header) -> Iterator[Reason]:
    """Yield a note if there is prose inside the frontmatter, where it isn't sent.

    That happens when the closing fence is forgotten, and a later ruler ends the frontmatter.
    """
    frontmatter = text[header.start : header.end]
    prose = re.search(_PROSE_LINE, frontmatter)
    if not prose:
        return
    may_be_a_value = re.search(_OPENS_LONG_VALUE, frontmatter[: prose.start()])
    if may_be_a_value:
        return
    last_line = line_at(text, header.end)
    prose_line = line_at(text, header.start + prose.start())
    message = f"the frontmatter runs to line {last_line}, so text in it is not sent"
    yield Reason("frontmatter-unclosed", message, line=prose_line)


# Keys and values that do nothing.


def find_misspelt_keys(
    header: Header, honoured: tuple[str, ...], patterns_key: str = "", catch_all_loads: bool = True
) -> Iterator[Reason]:
    """Yield a note for each key that does nothing, but was likely meant as an `honoured` one.

    Other agents' keys for patterns count as misspellings of this agent's. Name that as
    `patterns_key`, unless it is a well-known one. `catch_all_loads` says that a rule whose
    patterns are ignored always loads, so that nothing is lost with a pattern such as `**`.
    """
    for key, value in islice(header.values.items(), _MAX_KEYS_CHECKED):
        right_key = _find_meant_key(key, honoured, patterns_key)
        if not right_key or value in _EMPTY_VALUES:
            continue
        if header.values.get(right_key) is not None:
            continue  # The right key is there too.
        holds_patterns = right_key == patterns_key or right_key.lower() in _PATTERN_KEYS
        if holds_patterns and catch_all_loads and _is_meant_to_always_load(header, value, honoured):
            continue
        message = f"`{key}` does nothing: the key is `{right_key}`"
        yield Reason("misspelt-key", message, line=header.lines[key], right_key=right_key)


def _find_meant_key(key: str, honoured: tuple[str, ...], patterns_key: str) -> str:
    """Return the key that the agent would honour, of which this is a misspelling, or else ""."""
    is_nested = "." in key
    if key in honoured or key in _HARMLESS_KEYS or is_nested:
        return ""
    from difflib import get_close_matches

    plain_key = re.sub(_MARKS_IN_KEY, "", key[:_MAX_KEY_LENGTH].lower())
    for candidate in honoured:
        if plain_key.startswith("dis") != candidate.startswith("dis"):
            continue  # `disabled` is spelt much like `enabled`, but means the opposite.
        spellings = _known_spellings(candidate)
        if candidate == patterns_key:
            spellings += _PATTERN_KEYS
        if get_close_matches(plain_key, spellings, n=1, cutoff=_MIN_KEY_SIMILARITY):
            return candidate
    return ""


def _known_spellings(key: str) -> tuple[str, ...]:
    """Return the ways in which people write a key, in lower case."""
    if key.lower() in _PATTERN_KEYS:
        return _PATTERN_KEYS
    return _OTHER_SPELLINGS.get(key, (key.lower(),))


def _is_meant_to_always_load(header: Header, patterns: object, honoured: tuple[str, ...]) -> bool:
    """Whether a rule asks to load always, so that no harm is done if its patterns are ignored.

    Rules from other editors say "always" with `alwaysApply: true`, or with a catch-all pattern.
    """
    always_apply = header.values.get("alwaysApply")
    if always_apply is True:
        return True
    if always_apply is False and "alwaysApply" in honoured:
        return False
    if not isinstance(patterns, list):
        patterns = [patterns]
    return any(str(pattern).strip("[]\"' ") in CATCH_ALL for pattern in patterns)


def find_unread_paths(text: str, header: Header) -> Iterator[Reason]:
    """For a rule with no patterns, yield a note if it has a `paths` line meant to give some."""
    frontmatter = text[header.start : header.end]
    paths_line = re.search(_PATHS_WITH_VALUE, frontmatter)
    if not paths_line:
        return
    cause = "its value isn't read as text"
    if "：" in paths_line[0]:
        cause = "a full-width colon follows it"
    line = line_at(text, header.start + paths_line.start())
    yield Reason("paths-unread", f"`paths` gives no pattern: {cause}", line=line)


def meant_boolean(value: str) -> bool | None:
    """Return the boolean that a value such as `"yes"` or `Off # why` means, or None if neither."""
    without_comment = re.split(r"\s#", value)[0]
    word = without_comment.strip(" \"',;").lower()
    if word in ("true", "yes", "on", "1"):
        return True
    if word in ("false", "no", "off", "0"):
        return False
    return None
