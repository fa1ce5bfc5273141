"""Bytes to text and back without loss, whatever editor saved them."""

import codecs
import re
from functools import lru_cache
from typing import NamedTuple

from memtui.text.lines import BOM

_FAMILIAR = {"gb18030": "GBK", "cp932": "Shift-JIS", "cp950": "Big5", "big5hkscs": "Big5"}
_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
# A few bytes of GBK or Cyrillic can be valid UTF-8 by chance, but they don't give these.
_REAL_UTF8 = re.compile("[\u0800-\U0010ffff]|[A-Za-z][\xc0-\u024f]|[\x80-\u07ff]{5}")


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: bytes = b""
    guess: str = ""  # What the bytes seem to be in, where neither UTF-8 nor a BOM tells.

    @property
    def name(self) -> str:
        codec = self.guess or self.codec
        name = _FAMILIAR.get(codec) or codec.upper().replace("CP125", "Windows-125")
        return name.removesuffix("-LE").removesuffix("-BE") + (" (a guess)" if self.guess else "")

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.codec, "surrogateescape")

    def decode(self, data: bytes) -> str:
        return data.removeprefix(self.bom).decode(self.codec, "surrogateescape")


def decode(data: bytes) -> tuple[str, Encoding]:
    """The text as its author sees it, less any BOM. Encoding it again gives the same bytes."""
    encoding = Encoding(bom=codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b"")
    encoding = encoding if is_utf8(data) and 0 not in data else _detected(data)
    return encoding.decode(data), encoding


def is_utf8(data: bytes) -> bool:
    return data.isascii() or data.decode("utf-8", "ignore").encode() == data


@lru_cache(maxsize=256)
def _detected(data: bytes) -> Encoding:
    import chardet

    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, compat_names=False
    )
    codec = codecs.lookup(found["encoding"] or "utf-8").name.removesuffix("-sig")
    # Python's own UTF-16 and UTF-32 would write the other byte order back.
    codec += ("-le" if data[0] == 0xFF else "-be") if codec in ("utf-16", "utf-32") else ""
    bom = BOM.encode(codec) if codec.startswith("utf") else b""
    encoding = Encoding(codec, bom) if bom and data.startswith(bom) else Encoding(codec)
    if not encoding.bom and codec != "utf-8":
        encoding = encoding._replace(guess=codec)
    try:
        if encoding.encode(encoding.decode(data)) == data:
            return encoding
    except UnicodeError:
        pass
    # Some encodings spell one character in two ways. As ASCII, every other byte stays as it is.
    return Encoding("ascii", guess=codec)


def misread_as_utf8(data: bytes) -> str:
    """What the bytes are in, if reading them as UTF-8 garbles them; else an empty string."""
    if is_utf8(data) and 0 not in data:
        return ""
    encoding = _detected(data)
    if encoding.codec != "utf-8":
        return encoding.name
    return "" if is_utf8(data) else "an unknown encoding"


def convert(data: bytes, codec: str = "") -> str:
    """The text in the named encoding, else the likely one. Raises `ValueError` with the cause."""
    lines = data.decode("utf-8", "surrogateescape").split("\n")
    is_mixed = 0 not in data and not is_utf8(data) and _has_real_utf8(lines)
    if is_mixed and not codec:
        first = next(number for number, line in enumerate(lines, 1) if _STRAY_BYTES.search(line))
        raise ValueError(
            f"it is UTF-8 but for some bytes, the first on line {first}. Correct them, or name "
            "their encoding, as in `memtui convert FILE --from cp1252`"
        )
    if not codec:
        encoding = decode(data)[1]
        codec = encoding.guess or encoding.codec
    try:
        if is_mixed:
            text = "\n".join(_with_strays_decoded(line, codec) for line in lines)
        else:
            text = data.decode(codec)
        text.encode()
    except LookupError:
        raise ValueError(f"no encoding is called {codec}") from None
    except UnicodeError:
        raise ValueError(f"it isn't valid {codec}; name the encoding that it is in") from None
    return text.removeprefix(BOM)


def _has_real_utf8(lines: list[str]) -> bool:
    valid_lines = (line for line in lines if not _STRAY_BYTES.search(line))
    return any(map(_REAL_UTF8.search, valid_lines)) or _is_mostly_utf8("".join(lines))


def _is_mostly_utf8(text: str) -> bool:
    valid = _STRAY_BYTES.sub("", text)
    strays = len(text) - len(valid)
    multibyte = sum(not character.isascii() for character in valid)
    return multibyte >= strays and bool(_REAL_UTF8.search(valid))


def _with_strays_decoded(line: str, codec: str) -> str:
    """Read the bytes of a line that aren't UTF-8 in another encoding."""

    def decoded(text: str) -> str:
        return text.encode("utf-8", "surrogateescape").decode(codec)

    # Where a character takes two bytes, the second may be ASCII, so the line is read whole.
    is_single_byte = len(b"\xe4\xbd".decode(codec, "replace")) == 2
    if is_single_byte or _is_mostly_utf8(line) or not _STRAY_BYTES.search(line):
        return _STRAY_BYTES.sub(lambda strays: decoded(strays[0]), line)
    return decoded(line)
