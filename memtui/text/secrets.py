"""Text that looks like a credential: find it, and keep it out of reports."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

from memtui.model import Span

MASK = "•"

_SHAPES = {
    "an AWS access key": r"A[KS]IA[0-9A-Z]{16}\b",
    "a Tencent Cloud key": r"AKID[0-9A-Za-z]{32}\b",
    "a GitHub token": r"g(?:h[pousr]_[0-9A-Za-z]{30,}|ithub_pat_\w{40,})",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "a Slack token": r"xox[abprs]-[\w-]{12,}",
    "a Google API key": r"AIza[\w-]{35}",
    "an npm token": r"npm_[0-9A-Za-z]{36}",
    "an API key": r"sk(?<![\w-]sk)(?:-|_live_)(?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{20,}",
    "a signed token": r"eyJ(?<![\w-]eyJ)[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}",
    "a private key": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s*+([\w+/=\s]{20,})",
    "a password in a URL": r"://[\w.-]{1,64}:([^\s/@$<{]{8,128})@(?!localhost|127\.)",
}
_LABEL = r"""(?:password|passwd|secret|token|api[_-]?key|access[_-]?key|密码|密钥)["']?"""
_ASSIGNED = (
    rf"{_LABEL}[ \t]*[:=：]"
    r"""[ \t]*["'`]?((?=[^\s"'`]{0,80}\d)(?=[^\s"'`]{0,80}[a-z])[a-z0-9+/_!@#%=-]{12,}+)(?![.(])"""
)
_PLACEHOLDER = r"(?i)example|your|xxxx|changeme|placeholder|dummy|password|\*\*\*"
_ASCII_LOWER = {code: code + 32 for code in range(65, 91)}


@cache
def _compiled() -> list[tuple[str, re.Pattern[str]]]:
    return [(label, re.compile(shape)) for label, shape in _SHAPES.items()]


def find(text: str) -> Iterator[tuple[str, Span]]:
    """What each likely secret is, and where it stands."""
    searches = [(label, shape.finditer(text)) for label, shape in _compiled()]
    searches.append(("a password or key", re.finditer(_ASSIGNED, text.translate(_ASCII_LOWER))))
    for label, matches in searches:
        for match in matches:
            if not re.search(_PLACEHOLDER, match[match.lastindex or 0]):
                yield label, match.span(match.lastindex or 0)


def is_made_up(key: str) -> bool:
    """Counting and repeating characters show where a key would stand."""
    tail = re.sub(r"^\w{2,6}[-_]", "", key.lower())
    steps = [ord(b) - ord(a) in (0, 1) for a, b in pairwise(tail)]
    return sum(steps) >= 0.6 * len(steps) or bool(
        re.search(r"(?i)(^|[-_])(test|fake|here|my)([-_]|$)", key)
    )


def by_line(text: str) -> list[tuple[str, int]]:
    """What each line that seems to hold a real secret holds, and its number."""
    found: dict[int, str] = {}
    line = 1
    counted = 0
    for label, (start, end) in sorted(find(text), key=lambda secret: secret[1]):
        line += text.count("\n", counted, start)
        counted = start
        if not is_made_up(text[start:end]):
            found.setdefault(line, label)
    return [(label, line) for line, label in found.items()]


@lru_cache(maxsize=64)
def _by_first_characters(text: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for _, (start, end) in find(text):
        found.setdefault(text[start : start + 4], []).append(text[start:end])
    return found


def redacted_part(part: str, whole: str) -> str:
    """Mask an excerpt, whose end may be the start of a secret that is too short to be known."""
    starting_with = _by_first_characters(whole)
    for at in range(len(part) if starting_with else 0):
        candidates = starting_with.get(part[at : at + 4], ())
        if any(secret.startswith(part[at:].rstrip("… ")) for secret in candidates):
            return redacted(part[:at]) + MASK * (len(part) - at)
    return redacted(part)


def redacted(text: str) -> str:
    """The same text and lines, with each character of a secret replaced."""
    pieces = []
    done = 0
    for start, end in sorted(span for _, span in find(text)):
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], re.sub(r"\S", MASK, text[start:end])]
            done = end
    return "".join(pieces) + text[done:]


def without_secrets(text: str) -> str:
    """The text less its secrets, for making a name or a summary from.

    Whatever follows a label such as `password:` goes too, even if it doesn't look like a key.
    """
    text = re.sub(rf"(?i)({_LABEL})[ \t]*[:=：][ \t]*\S+", r"\1", text)
    masked = redacted(text)
    return "".join(old for old, new in zip(text, masked, strict=True) if old == new)
