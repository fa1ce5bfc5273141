"""Bytes to text and back without loss, whatever editor saved them."""

import codecs
from typing import NamedTuple

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: bytes = b""

    @property
    def name(self) -> str:
        names = {"gb18030": "GBK", "cp1252": "Windows-1252"}
        return names.get(self.codec) or self.codec[:6].upper()

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.codec, "surrogateescape")


def decode(data: bytes) -> tuple[str, Encoding]:
    """The text as its author sees it, less any BOM. Encoding it again gives the same bytes."""
    for encoding in _candidates(data):
        try:
            text = data[len(encoding.bom) :].decode(encoding.codec)
        except UnicodeError:
            continue
        if encoding.encode(text) == data:
            return text, encoding
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    return data[len(bom) :].decode("utf-8", "surrogateescape"), Encoding(bom=bom)


def _candidates(data: bytes) -> list[Encoding]:
    for bom, codec in _BOMS:
        if data.startswith(bom):
            return [Encoding(codec, bom)]
    if data.count(0) * 4 > len(data):
        little = data[1::2].count(0) > data[::2].count(0)
        return [Encoding("utf-16-le" if little else "utf-16-be")]
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    high = len(text) - len(text.encode("ascii", "ignore"))
    if broken * 3 <= high:  # UTF-8, perhaps with a few stray bytes.
        return [Encoding()]
    # Chinese takes two high bytes at a time; western accents mostly stand alone.
    marks = data.translate(bytes(128) + b"\1" * 128)
    paired = marks.count(b"\1\1") * 2 > marks.count(1) * 0.7
    return [Encoding(), *([Encoding("gb18030")] if paired else []), Encoding("cp1252")]


def misread_as_utf8(data: bytes) -> str:
    """What the bytes are in, if reading them as UTF-8 garbles them; else an empty string."""
    if data.isascii() and 0 not in data:
        return ""
    text, encoding = decode(data)
    if encoding.codec != "utf-8":
        return encoding.name
    try:
        text.encode()
    except UnicodeError:
        return "an unknown encoding"
    return ""
