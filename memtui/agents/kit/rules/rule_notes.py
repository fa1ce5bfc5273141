"""Faults in a rule's place or frontmatter that agents with rules have in common."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memtui.formats.frontmatter.header import Header
from memtui.model import Reason
from memtui.text.lines import BOM, line_at

_RULE_KEY = r"(?m)^(?:paths|globs|applyTo|enabled|alwaysApply)[ \t]*:"
_PATTERN_KEYS = ("paths", "path", "globs", "glob", "applyto", "pattern", "patterns", "pathes")
_SPELLINGS = {
    "alwaysApply": ("alwaysapply", "always", "alwayapply", "allwaysapply"),
    "enabled": ("enabled", "enable"),
}
BARE_ITEM = re.compile(r"(?m)^[ \t]*-[ \t]+([*!@%`{\[][^\r\n]*?)(?=[ \t]+#|[ \t]*\r?$)")
CATCH_ALL = ("*", "**", "**/*", "**/*.*")
_HARMLESS = ("description", "name", "title", "updatedAt", "provider", "type", "tags")
_MEANT_AS_RULES = ("", ".md", ".mdc", ".mdx", ".markdown", ".mkd", ".txt")


def wrong_extension(path: Path, endings: str) -> Reason | None:
    """None for housekeeping files, which nobody takes for rules."""
    if path.name in (".gitkeep", ".keep", ".gitignore", ".DS_Store") or ".git" in path.parts:
        return None
    text = f"only names that end in {endings}, in lower case, are read as rules"
    meant = path.suffix.lower() in _MEANT_AS_RULES and path.stem not in ("LICENSE", "README")
    return Reason("wrong-extension", text, path, minor=not meant or path.name[0] == ".")


def hidden_frontmatter(text: str) -> Iterator[Reason]:
    """Why text that looks like frontmatter isn't read as such."""
    effect = "so it is sent as plain text and the file always loads"
    top = text[:4000]
    fence = re.search(r"(?m)^\ufeff?---+[ \t]*\r?$", top)
    if not fence:
        if re.match(r"---[ \t]*\r(?!\n)", top):
            yield Reason("frontmatter-misplaced", f"its lines end in a lone CR, {effect}", line=1)
        return
    before, after = top[: fence.start()], top[fence.end() :]
    inner, *closed = re.split(r"(?m)^---", after, maxsplit=1)
    if fence[0].startswith(BOM + "---") and closed:
        yield Reason("frontmatter-bom", f"a BOM stands before the frontmatter, {effect}", line=1)
    elif not re.search(_RULE_KEY, inner.strip().split("\n\n")[0]):
        return
    elif fence[0].strip(BOM + " \t\r") != "---":
        yield Reason("frontmatter-misplaced", f"its fence isn't three dashes, {effect}", line=1)
    elif not before:
        yield Reason("frontmatter-unclosed", f"no --- closes the frontmatter, {effect}", line=1)
    elif closed and before.strip().count("\n") < 4 and not re.search("```|~~~", before):
        what = "text" if before.strip() else "a blank line"
        line = line_at(text, fence.start())
        yield Reason(
            "frontmatter-misplaced", f"{what} precedes the frontmatter, {effect}", line=line
        )


def invalid_yaml(text: str, header: Header, patterns_key: str, effect: str) -> Reason:
    minor = patterns_key not in text[: header.end]
    if bare := BARE_ITEM.search(text, header.start, header.end):
        cause = f"{bare[1]} needs quotes: without them the frontmatter isn't YAML, so {effect}"
        line = line_at(text, bare.start(1))
        return Reason("frontmatter-invalid", cause, line=line, minor=minor, unquoted_item=bare[1])
    cause = f"its frontmatter isn't valid YAML at this line, so {effect}"
    return Reason("frontmatter-invalid", cause, line=header.error_line or 2, minor=minor)


def swallowed_text(text: str, header: Header) -> Iterator[Reason]:
    """A forgotten closing fence makes a later ruler end the frontmatter."""
    inner = text[header.start : header.end]
    prose = re.search(r"(?m)^(?![\s#-])(?=.*\w)[^:：\n]*+$", inner)
    if prose and not re.search(r"(?m):\s*+(?:[|>][-+]?|\[)\s*$", inner[: prose.start()]):
        cause = (
            f"the frontmatter runs to line {line_at(text, header.end)}, so text in it is not sent"
        )
        yield Reason(
            "frontmatter-unclosed", cause, line=line_at(text, header.start + prose.start())
        )


def _spellings(key: str) -> tuple[str, ...]:
    return _PATTERN_KEYS if key.lower() in _PATTERN_KEYS else _SPELLINGS.get(key, (key.lower(),))


def _meant_key(key: str, honoured: tuple[str, ...]) -> str:
    """The key that the agent would honour, of which this is a misspelling."""
    if key in honoured or key in _HARMLESS or "." in key:
        return ""
    from difflib import get_close_matches

    plain = re.sub(r"[-_ \"']", "", key[:40].lower())
    close = (k for k in honoured if get_close_matches(plain, _spellings(k), 1, cutoff=0.8))
    return "" if plain.startswith("dis") else next(close, "")


def misspelt_keys(header: Header, honoured: tuple[str, ...]) -> Iterator[Reason]:
    for key, value in islice(header.values.items(), 100):
        meant = _meant_key(key, honoured)
        if not meant or header.values.get(meant) is not None or value in ("", [], "[]", None):
            continue
        # Rules from other editors say "always" with `alwaysApply: true`, or with a catch-all.
        always = header.values.get("alwaysApply")
        items = value if isinstance(value, list) else [value]
        catches_all = any(str(item).strip("[]\"' ") in CATCH_ALL for item in items)
        is_meant = always is True or (
            catches_all and not (always is False and "alwaysApply" in honoured)
        )
        if meant.lower() not in _PATTERN_KEYS or not is_meant:
            text = f"`{key}` does nothing: the key is `{meant}`"
            yield Reason("misspelt-key", text, line=header.lines[key], right_key=meant)


def unread_paths(text: str, header: Header) -> Iterator[Reason]:
    """For a rule with no patterns: a `paths` line that was meant to give some."""
    inner = text[header.start : header.end]
    written = r"""(?m)^paths[ \t]*[:：]\s*+(?!""|''|\[\]|#|~|null|-\s*$|[\w-]+:)\S"""
    if found := re.search(written, inner):
        cause = (
            "a full-width colon follows it" if "：" in found[0] else "its value isn't read as text"
        )
        line = line_at(text, header.start + found.start())
        yield Reason("paths-unread", f"`paths` gives no pattern: {cause}", line=line)


def meant_boolean(value: str) -> bool | None:
    word = re.split(r"\s#", value)[0].strip(" \"'").lower()
    if word in ("true", "yes", "on", "1"):
        return True
    return False if word in ("false", "no", "off", "0") else None
