"""Each case of `cases/changes.jsonl` stands for a kind of change that did more than it said."""

import json

import pytest

from tests.layout import MARKER, expand, lay_out, load_cases
from tests.systems import WINDOWS


def markers_on_disk(world):
    files = [content for _, content in world.tree().values() if isinstance(content, bytes)]
    return set(MARKER.findall(b" ".join(files).decode(errors="replace")))


def markers_sent(world, view):
    touches = [word for path in view.get("touch", []) for word in ("--touch", path)]
    folder = world.root / view.get("cwd", "project")
    answer = world.json("context", "--agent", view["agent"], "-C", str(folder), *touches)
    parts = answer["startup"] + [part for step in answer["touches"] for part in step["injected"]]
    return sorted(marker for part in parts for marker in MARKER.findall(part["text"]))


@pytest.mark.parametrize("case", load_cases("changes"), ids=lambda case: case["name"])
def test_case(world, case):
    if WINDOWS and "modes" in case:
        pytest.skip("Windows has no modes")
    cwd = lay_out(case, world.root)[0]
    for name, mode in case.get("modes_before", {}).items():
        (world.root / name).chmod(int(mode, 8))
    before = world.tree()
    markers = markers_on_disk(world)

    words = [expand(word, world.root, case["agent"]) for word in case["run"]]
    result = world.run(*words, "--agent", case["agent"], "-C", str(cwd), "--json")
    if "unwritten_because" in case:
        assert case["unwritten_because"] in result.out + result.err
        assert world.tree() == before
        for view in case.get("sent", []):
            assert markers_sent(world, view) == sorted(view["markers"]), view
        return
    assert result.code == 0, result.err
    assert world.tree() != before

    assert markers <= markers_on_disk(world)
    warnings = " ".join(json.loads(result.out)["warnings"])
    if not any(words in warnings for words in case.get("unless_warned", [])):
        for view in case.get("sent", []):
            assert markers_sent(world, view) == sorted(view["markers"]), view
        for name, texts in case.get("contains", {}).items():
            held = (world.root / name).read_bytes().decode()
            assert [text for text in texts if text not in held] == []
    if case["name"].startswith("control"):
        assert warnings == ""
    assert [name for name in case.get("absent", []) if (world.root / name).exists()] == []
    for name, mode in case.get("modes", {}).items():
        assert (world.root / name).stat().st_mode & 0o777 == int(mode, 8)
    world.ok("undo", "-C", str(cwd))
    assert world.tree() == before
