"""Text that looks like a credential: find it, and keep it out of reports."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from memtui.model import Span
from memtui.text.lines import in_lower_case

MASK = "•"
LABELLED = "a password or key"  # What is known of a secret that only its label gives away.

# Where a shape has a group, that group is the secret. Elsewhere the whole match is.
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
# A value after a label, as in `password: "..."`. It is looked for in lower-case text.
_LABELLED_VALUE = (
    rf"""{_LABEL}[ \t]*[:=：][ \t]*["'`]?"""
    r"""((?=[^\s"'`]{0,80}\d)(?=[^\s"'`]{0,80}[a-z])"""  # It has both a digit and a letter,
    r"[a-z0-9+/_!@#%=-]{12,}+)"  # is long enough,
    r"(?![.(])"  # and isn't code, such as a call.
)
_PLACEHOLDER = r"(?i)example|your|xxxx|changeme|placeholder|dummy|abc123|password|\*\*\*"
_VENDOR_PREFIX = r"^\w{2,6}[-_]"  # As in `sk-` or `ghp_`.
_MADE_UP_WORD = r"(?i)(^|[-_])(test|fake|here|my)([-_]|$)|123456"
_SAMPLE_TOKEN = ".eyJzdWIiOiIxMjM0NTY3ODkw"  # The signed token that tutorials show.
_MADE_UP_SHARE = 0.6  # With this share of counting or repeating characters, a key is no real one.
_PREFIX_LENGTH = 4  # An excerpt must hold this much of a secret for that part to be masked.


class _Secret(NamedTuple):
    """Where a likely secret stands in a text, and what it is."""

    start: int
    end: int
    description: str  # Such as "a GitHub token".

    @property
    def span(self) -> Span:
        return self.start, self.end


@cache
def _compiled_shapes() -> list[tuple[str, re.Pattern[str]]]:
    """Return each shape's description and expression, compiled on first use to spare start-up."""
    return [(description, re.compile(shape)) for description, shape in _SHAPES.items()]


def _find_secrets(text: str) -> Iterator[_Secret]:
    """Yield each likely secret that isn't a placeholder, one kind after another."""
    searches = [(description, shape.finditer(text)) for description, shape in _compiled_shapes()]
    searches.append((LABELLED, re.finditer(_LABELLED_VALUE, in_lower_case(text))))
    for description, matches in searches:
        for match in matches:
            secret_group = match.lastindex or 0
            if not re.search(_PLACEHOLDER, match[secret_group]):
                start, end = match.span(secret_group)
                yield _Secret(start, end, description)


def _is_made_up(key: str) -> bool:
    """Whether a key only shows where a real one would stand.

    Such a key mostly counts or repeats, as `abc123` and `0000` do, or has a word such as `test`.
    """
    characters = re.sub(_VENDOR_PREFIX, "", key.lower())
    steps = [ord(second) - ord(first) for first, second in pairwise(characters)]
    repeating_or_counting = steps.count(0) + steps.count(1)
    if repeating_or_counting >= _MADE_UP_SHARE * len(steps):
        return True
    return bool(re.search(_MADE_UP_WORD, key)) or _SAMPLE_TOKEN in key


def find_secret_lines(text: str) -> list[tuple[str, int]]:
    """Return a description and a line number for each line that seems to hold a real secret."""
    description_by_line: dict[int, str] = {}
    line = 1
    counted_to = 0  # The offset up to which line ends have been counted.
    for secret in sorted(_find_secrets(text), key=lambda secret: secret.span):
        line += text.count("\n", counted_to, secret.start)
        counted_to = secret.start
        key = text[secret.start : secret.end]
        is_users_name = text.endswith(f"://{key}:", 0, secret.start)  # As in postgres:postgres.
        if not is_users_name and not _is_made_up(key):
            description_by_line.setdefault(line, secret.description)
    return [(description, line) for line, description in description_by_line.items()]


@lru_cache(maxsize=64)
def _secrets_by_prefix(text: str) -> dict[str, list[str]]:
    """Return the secrets in a text, grouped by their first few characters."""
    secrets_by_prefix: dict[str, list[str]] = {}
    for secret in _find_secrets(text):
        prefix = text[secret.start : secret.start + _PREFIX_LENGTH]
        secrets_by_prefix.setdefault(prefix, []).append(text[secret.start : secret.end])
    return secrets_by_prefix


def redacted_excerpt(part: str, whole: str) -> str:
    """Mask the secrets in an excerpt of `whole`, even one that the excerpt's end cuts off.

    What is left of a cut secret may be too short to recognise, so it is looked up in `whole`.
    """
    secrets_by_prefix = _secrets_by_prefix(whole)
    if not secrets_by_prefix:
        return redacted(part)
    for offset in range(len(part)):
        prefix = part[offset : offset + _PREFIX_LENGTH]
        for secret in secrets_by_prefix.get(prefix, ()):
            tail = part[offset:]
            if secret.startswith(tail.rstrip("… ")):
                return redacted(part[:offset]) + MASK * len(tail)
    return redacted(part)


def redacted(text: str) -> str:
    """Return the text with each character of a secret masked. Its length and lines stay."""
    pieces = []
    copied_to = 0
    for secret in sorted(_find_secrets(text)):
        if secret.end <= copied_to:
            continue  # It lies within the previous secret.
        start = max(secret.start, copied_to)
        pieces.append(text[copied_to:start])
        pieces.append(re.sub(r"\S", MASK, text[start : secret.end]))
        copied_to = secret.end
    pieces.append(text[copied_to:])
    return "".join(pieces)


def without_secrets(text: str) -> str:
    """Return the text with its secrets taken out, for making a name or a summary from.

    Whatever follows a label such as `password:` goes too, even if it doesn't look like a key.
    """
    label_and_value = rf"(?i)(?P<label>{_LABEL})[ \t]*[:=：][ \t]*\S+"
    text = re.sub(label_and_value, r"\g<label>", text)
    kept = []
    # Masking keeps the length, so the characters that it changes are those of the secrets.
    for original, after_masking in zip(text, redacted(text), strict=True):
        if original == after_masking:
            kept.append(original)
    return "".join(kept)
