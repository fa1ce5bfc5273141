"""Any bytes and any text come back exactly from decoding, splicing and masking."""

import random

import pytest

from memtui.text.display import fit, terminal_safe, width
from memtui.text.encoding import decode
from memtui.text.splice import normalize_line_ends, restore_line_ends
from memtui.tui.widgets.masking import Mask
from tests.fuzzing import SEEDS, noise


@pytest.mark.parametrize(
    "data",
    [
        "日本語で答えてください".encode("cp932") + b"\xfb\xfc",  # A character with two spellings.
        "\ufeffText\n".encode("utf-16-be"),
        "中文规则".encode() * 9 + b"\xff",
    ],
)
def test_bytes_survive_whatever_the_guess(data):
    text, encoding = decode(data)
    assert (
        encoding.encode("a" + text).replace(encoding.encode("a")[len(encoding.bom) :], b"", 1)
        == data
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_text_round_trips(seed):
    rng = random.Random(seed)
    for _ in range(500):
        data = rng.choice([b"", b"\xef\xbb\xbf", b"\xff\xfe"]) + rng.randbytes(rng.randint(0, 12))
        text, encoding = decode(data)
        assert encoding.encode(text) == data
        old, new = noise(rng), normalize_line_ends(noise(rng))
        assert restore_line_ends(old, normalize_line_ends(old)) == old
        assert normalize_line_ends(restore_line_ends(old, new)) == new
        mask = Mask(old + "␛")
        assert mask.restore(mask.shown) == old + "␛"
        assert not set(terminal_safe(old) + mask.shown.replace("\n", "")) & set(
            "\x1b\r\n\0\f\u2028"
        )
        assert width(fit(old, 7)) == 7
