"""The estimate against the real o200k tokenizer, on texts that it wasn't fitted to."""

from pathlib import Path

import pytest

from memtui.text.tokens import estimate_tokens

openai = pytest.importorskip("rs_bpe.bpe", exc_type=ImportError).openai
ROOT = Path(__file__).parents[2]
CORPORA = {
    "english": ("docs/**/*.md", "\n## "),
    "code": ("memtui/**/*.py", "\n\n\n"),
    "chinese": ("tests/chinese.txt", "\n\n\n"),
}


@pytest.mark.parametrize("kind", CORPORA)
def test_nine_in_ten_are_within_15_percent(kind):
    files, separator = CORPORA[kind]
    parts = [part for path in ROOT.glob(files) for part in path.read_text("utf-8").split(separator)]
    counts = [(estimate_tokens(part), openai.o200k_base().count(part)) for part in parts]
    errors = [abs(guess / true - 1) for guess, true in counts if true >= 50]
    assert len(errors) >= 20
    assert sum(error <= 0.15 for error in errors) / len(errors) >= 0.9
