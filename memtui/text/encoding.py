"""Bytes to text and back without loss, whatever editor saved them."""

import codecs
import re
from functools import lru_cache
from typing import NamedTuple

from memtui.text.lines import BOM

_NUL = 0  # The byte. Text has it only in UTF-16 and UTF-32.
_FAMILIAR_NAMES = {"gb18030": "GBK", "cp932": "Shift-JIS", "cp950": "Big5", "big5hkscs": "Big5"}
# Bytes that aren't valid UTF-8, as `surrogateescape` keeps them in a text.
_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
# A few bytes of GBK or Cyrillic can be valid UTF-8 by chance, but they don't give these.
_REAL_UTF8 = (  # Not compiled here, as its wide ranges would slow every start.
    "[\u0800-\U0010ffff]"  # A character of three or four bytes.
    "|[A-Za-z][\xc0-\u024f]"  # An accented letter within a Latin word.
    "|[\x80-\u07ff]{5}"  # Five characters of two bytes in a row.
)


class Encoding(NamedTuple):
    """How a file's text is stored, so that it can be written back the same way."""

    codec: str = "utf-8"
    bom: bytes = b""
    guess: str = ""  # What the bytes seem to be in, where neither UTF-8 nor a BOM tells.

    @property
    def name(self) -> str:
        """The name to show to people, such as "UTF-16" or "GBK (a guess)"."""
        codec = self.guess or self.codec
        name = _FAMILIAR_NAMES.get(codec) or codec.upper().replace("CP125", "Windows-125")
        name = name.removesuffix("-LE").removesuffix("-BE")
        if self.guess:
            return f"{name} (a guess)"
        return name

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.codec, "surrogateescape")

    def decode(self, data: bytes) -> str:
        return data.removeprefix(self.bom).decode(self.codec, "surrogateescape")


def decode(data: bytes) -> tuple[str, Encoding]:
    """Return the text as its author sees it, less any BOM, and the encoding that it is in.

    Encoding the text again gives the same bytes.
    """
    if not is_utf8_text(data):
        encoding = _detect_encoding(data)
    elif data.startswith(codecs.BOM_UTF8):
        encoding = Encoding(bom=codecs.BOM_UTF8)
    else:
        encoding = Encoding()
    return encoding.decode(data), encoding


def is_utf8(data: bytes) -> bool:
    """Whether all of the bytes are valid UTF-8."""
    return data.isascii() or data.decode("utf-8", "ignore").encode() == data


def is_utf8_text(data: bytes) -> bool:
    """Whether the bytes are valid UTF-8 and hold no NUL, which would be a sign of UTF-16 or -32."""
    return is_utf8(data) and _NUL not in data


@lru_cache(maxsize=256)
def _detect_encoding(data: bytes) -> Encoding:
    """Return the likely encoding of the bytes.

    If decoding and encoding with it would change them, it is only the `guess`, and ASCII is used.
    """
    codec = _detect_codec(data)
    if codec.startswith("utf") and data.startswith(BOM.encode(codec)):
        encoding = Encoding(codec, bom=BOM.encode(codec))
    elif codec == "utf-8":
        encoding = Encoding(codec)
    else:
        encoding = Encoding(codec, guess=codec)
    if _survives_round_trip(data, encoding):
        return encoding
    # Some encodings spell one character in two ways. ASCII keeps all bytes, as escapes.
    return Encoding("ascii", guess=codec)


def _detect_codec(data: bytes) -> str:
    """Ask chardet what the bytes are in, and return Python's name for that codec."""
    import chardet

    detected = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, compat_names=False
    )
    codec = codecs.lookup(detected["encoding"] or "utf-8").name.removesuffix("-sig")
    if codec not in ("utf-16", "utf-32"):
        return codec
    # Name the byte order, or Python would write the text back in this machine's own.
    is_little_endian = data[0] == 0xFF
    if is_little_endian:
        return f"{codec}-le"
    return f"{codec}-be"


def _survives_round_trip(data: bytes, encoding: Encoding) -> bool:
    """Whether decoding the bytes and encoding them again gives the same bytes."""
    try:
        return encoding.encode(encoding.decode(data)) == data
    except UnicodeError:
        return False


def name_misread_encoding(data: bytes) -> str:
    """Name the encoding that the bytes are in, if reading them as UTF-8 garbles them; else ""."""
    if is_utf8_text(data):
        return ""
    encoding = _detect_encoding(data)
    is_wide = (encoding.guess or encoding.codec).startswith(("utf-16", "utf-32"))
    if is_utf8(data) and not is_wide:
        return ""  # A stray NUL doesn't make it another encoding.
    if encoding.codec != "utf-8":
        return encoding.name
    return "an unknown encoding"


def decode_strictly(data: bytes, codec: str = "") -> str:
    """Decode the bytes strictly, with the named codec or else the likely one, and drop any BOM.

    In a file that is partly UTF-8, the codec must be named, and is used only for the other parts.
    Raises `ValueError` with the cause.
    """
    lines = data.decode("utf-8", "surrogateescape").split("\n")
    is_mixed = _NUL not in data and not is_utf8(data) and _has_real_utf8(lines)
    if is_mixed and not codec:
        raise ValueError(_describe_stray_bytes(lines))
    if not codec:
        _, encoding = decode(data)
        codec = encoding.guess or encoding.codec
    try:
        if is_mixed:
            text = "\n".join(_decode_stray_bytes(line, codec) for line in lines)
        else:
            text = data.decode(codec)
        text.encode()  # Raises if the text can't be saved as UTF-8.
    except LookupError:
        raise ValueError(f"no encoding is called {codec}") from None
    except UnicodeError:
        raise ValueError(f"it isn't valid {codec}; name the encoding that it is in") from None
    return text.removeprefix(BOM)


def _describe_stray_bytes(lines: list[str]) -> str:
    """Say on which line a UTF-8 file first has other bytes, and what the user can do about it."""
    bad_lines = [number for number, line in enumerate(lines, 1) if _STRAY_BYTES.search(line)]
    return (
        f"it is UTF-8 but for some bytes, the first on line {bad_lines[0]}. Correct them, or name "
        "their encoding, as in `memtui convert FILE --from cp1252`"
    )


def _has_real_utf8(lines: list[str]) -> bool:
    """Whether the lines hold UTF-8 beyond ASCII that is unlikely to be valid by mere chance."""
    for line in lines:
        if not _STRAY_BYTES.search(line) and re.search(_REAL_UTF8, line):
            return True
    return _is_mostly_utf8("".join(lines))


def _is_mostly_utf8(text: str) -> bool:
    """Whether the text has UTF-8 that is hardly valid by chance, and isn't mostly stray bytes.

    Stray bytes are those that weren't valid UTF-8. ASCII counts for neither side.
    """
    valid_text = _STRAY_BYTES.sub("", text)
    stray_count = len(text) - len(valid_text)
    multibyte_count = sum(1 for character in valid_text if not character.isascii())
    return multibyte_count >= stray_count and bool(re.search(_REAL_UTF8, valid_text))


def _decode_stray_bytes(line: str, codec: str) -> str:
    """Return a line in which the bytes that aren't UTF-8 are read with another codec."""

    def decode_again(text: str) -> str:
        return text.encode("utf-8", "surrogateescape").decode(codec)

    if not _is_single_byte(codec) and _STRAY_BYTES.search(line) and not _is_mostly_utf8(line):
        # Where a character takes two bytes, the second may be ASCII, so the line is read whole.
        return decode_again(line)
    return _STRAY_BYTES.sub(lambda strays: decode_again(strays[0]), line)


def _is_single_byte(codec: str) -> bool:
    """Whether the codec reads each byte as one character, judging by a sample of two bytes."""
    return len(b"\xe4\xbd".decode(codec, "replace")) == 2
