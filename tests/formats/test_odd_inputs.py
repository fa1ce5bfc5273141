"""Odd patterns and layouts get an answer or a clear refusal, and never a traceback."""

import itertools
from pathlib import Path

import pytest

from memtui.formats.globs.dialects import GITIGNORE, MINIMATCH, PATH_OR_NAME
from memtui.formats.globs.explain import explain, trigger_matches
from memtui.formats.settings import project_file
from memtui.model import Pattern, Trigger

STEPS = ("", "*", "**", ".", "a", "!")


@pytest.mark.parametrize(
    "dialect", [GITIGNORE, MINIMATCH, PATH_OR_NAME], ids=lambda d: type(d).__name__
)
def test_every_pattern_of_bare_steps_is_explained(dialect):
    base = Path("/project").absolute()
    texts = [*STEPS, *("/".join(pair) for pair in itertools.product(STEPS, repeat=2))]
    for text, others, name in itertools.product(texts, [(), ("*",)], ["a", ".a.ts", "a/.b"]):
        trigger = Trigger(tuple(Pattern(each) for each in (text, *others)), base)
        verdict = explain(dialect, trigger, base / name, base / "rule.md", lambda path: False)
        assert verdict.hit == trigger_matches(dialect, trigger, base / name), (text, others, name)
        assert verdict.reason.text


@pytest.mark.parametrize("end", ["", "\n"])
def test_an_inline_expectation_is_left_to_the_user(end):
    text = 'expect = [{rule = "a.md", path = "a.ts", triggers = false}]' + end
    flipped = project_file.Expectation(rule="a.md", path="a.ts", triggers=True)
    with pytest.raises(ValueError, match="add it by hand"):
        project_file.pin(text, flipped)
