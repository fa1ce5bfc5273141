"""The project's own parsers take any text."""

import random

import pytest

from memtui.agents.atomcode import entries
from memtui.agents.claude import document
from memtui.agents.codebuddy import imports, rules
from memtui.formats.settings import jsonc, project_file
from memtui.text import secrets
from tests.fuzzing import SEEDS, noise


@pytest.mark.parametrize("seed", SEEDS)
def test_parsers_take_any_text(seed):
    rng = random.Random(seed)
    for _ in range(400):
        text = rng.choice(["", "---\n"]) + noise(rng)
        start, end = rules.parse(text).body
        assert 0 <= start <= end <= len(text)
        for mention in imports.find_mentions(text, (start, end)):
            assert "@" + mention.written in text.split("\n")[mention.line - 1]
            assert imports.is_in_code(text, mention) in (True, False)
        edges = [edge for span in document.parse(text).kept for edge in span]
        assert edges == sorted(edges)
        assert all(note.code for note in document.notes(text, True))
        assert all(e.raw[e.start :].startswith(e.text) for e in entries.parse(text, markers=True))
        assert len(secrets.redacted(text)) == len(text)
        for parse in (jsonc.loads, project_file.parse):
            try:
                parse(text)
            except ValueError as error:
                assert str(error)
