"""Edits of JSON with comments keep everything else."""

import json
import random

import pytest

from memtui.formats.settings import jsonc
from tests.fuzzing import SEEDS


def random_list(rng, items):
    """A settings file with a list, in some layout. Also returns the comments in it."""
    newline = rng.choice(["", "\n", "\r\n"])
    comments = []
    text = '{"a": {"list": [' + newline
    for number, item in enumerate(items):
        is_last = number == len(items) - 1
        comma = rng.choice([",", ""] if is_last else [",", ", ", " ,"])
        comment = rng.choice(["", f"/* {number}, ] */", f" // {number}" if newline else ""])
        comments += [comment.strip()] if comment else []
        text += ("    " if newline else "") + json.dumps(item) + comma + comment + newline
    return text + '], "z": 1}}', comments


@pytest.mark.parametrize("seed", SEEDS)
def test_editing_a_list_keeps_its_comments_and_its_layout(seed):
    rng = random.Random(seed)
    for _ in range(300):
        items = rng.sample(["a", "b,", "c]", "// d"], rng.randint(0, 4))
        text, comments = random_list(rng, items)

        added = jsonc.add_items(text, ("a", "list"), ["x", "y"])
        assert jsonc.loads(added) == {"a": {"list": [*items, "x", "y"], "z": 1}}, text
        rest = iter(added)
        assert all(character in rest for character in text)

        unwanted = rng.sample(items, rng.randint(0, len(items)))
        removed = jsonc.remove_items(text, ("a", "list"), unwanted)
        kept = [item for item in items if item not in unwanted]
        assert jsonc.loads(removed) == {"a": {"list": kept, "z": 1}}, text
        assert all(comment in removed for comment in comments)


@pytest.mark.parametrize("text", ['{"k": ["a", "b"]}', '{\n  "k": [\n    "a",\n    "b"\n  ]\n}\n'])
def test_an_item_that_is_added_and_removed_leaves_strict_json_as_it_was(text):
    added = jsonc.add_items(text, ["k"], ["c"])
    assert added.count("\n") == text.count("\n") + ("\n" in text)
    assert json.loads(added) == {"k": ["a", "b", "c"]}
    assert jsonc.remove_items(added, ["k"], ["c"]) == text


def random_json(rng, depth=0):
    if depth < 3 and (not depth or rng.random() < 0.5):
        return {key: random_json(rng, depth + 1) for key in rng.sample("abc", rng.randint(0, 3))}
    return rng.choice([1, None, "//x", '/*"', ",}", [1, {}]])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_json_edit_sets_its_value_and_keeps_the_rest(seed):
    rng = random.Random(seed)
    for _ in range(300):
        value = random_json(rng)
        lines = json.dumps(value, indent=rng.choice([None, 2, "\t"])).split("\n")
        text = "/* top */" + "\n".join(line + rng.choice(["", " // c, }"]) for line in lines)
        edited = jsonc.set_value(text, ("a", "b"), False)
        inner = value.get("a") if isinstance(value.get("a"), dict) else {}
        assert jsonc.loads(edited) == value | {"a": inner | {"b": False}}
        if "a" not in value or (inner and "b" not in inner):
            rest = iter(edited)
            assert all(character in rest for character in text)


@pytest.mark.parametrize("text", ["", "// mine", "// mine\n", "/* mine */", "\r\n// mine"])
def test_a_text_of_comments_alone_gets_an_object_after_them(text):
    edited = jsonc.set_value(text, ["a"], 1)
    assert edited.startswith(text)
    assert jsonc.loads(edited) == {"a": 1}


@pytest.mark.parametrize("seed", SEEDS)
def test_removing_a_key_keeps_the_others_and_every_comment(seed):
    rng = random.Random(seed)
    for _ in range(200):
        inner = random_json(rng) | {rng.choice("abc"): 1}
        key = rng.choice(list(inner))
        lines = json.dumps({"o": inner, "z": 1}, indent=rng.choice([None, 2])).split("\n")
        text = "\n".join(line + rng.choice(["", " // c"]) for line in lines)
        edited = jsonc.remove_key(text, ["o", key])
        assert jsonc.loads(edited) == {"o": {k: v for k, v in inner.items() if k != key}, "z": 1}
        if not isinstance(inner[key], dict | list):
            assert edited.count("// c") == text.count("// c")
