"""memtui's answer is what the real agents were seen to do."""

import pytest

from tests.layout import MARKER, comparable, expected, lay_out, load_cases
from tests.systems import WINDOWS, need_git

AGENTS = ("codebuddy", "claude", "atomcode", "kodacode", "codex", "gemini", "copilot", "cursor")
ALL = [case for agent in AGENTS for case in load_cases(agent)]
# The recordings are from Linux, and these turn on something that Windows does otherwise.
NOT_ON_WINDOWS = {
    "name-wrong-letter-case": "file names ignore letter case",
    "other-file-names-ignored": "file names ignore letter case",
    "skill-cc-layout": "file names ignore letter case",
    "import-trailing-full-stop": "a name's last dot is dropped",
    "import-punctuation": "a name's last dot is dropped",
    "deny-absolute": "an absolute path starts with a drive",
    "glob-absolute-globstar": "an absolute path starts with a drive",
    "import-from-user-files-anywhere": "an absolute path starts with a drive",
}


@pytest.mark.parametrize("case", ALL, ids=lambda case: f"{case['agent']}-{case['name']}")
def test_case(world, case):
    if WINDOWS and case["name"] in NOT_ON_WINDOWS:
        pytest.skip(f"on Windows, {NOT_ON_WINDOWS[case['name']]}")
    if "home/.gitconfig" in case["files"]:
        need_git()
    cwd, env, touched = lay_out(case, world.root)
    for name, value in env.items():
        world.monkeypatch.setenv(name, value)
    touches = [word for path in touched for word in ("--touch", path)]
    answer = world.json("context", "-C", str(cwd), "--agent", case["agent"], *touches)
    steps = [answer["startup"], *(touch["injected"] for touch in answer["touches"])]
    marks = [[mark for part in step for mark in MARKER.findall(part["text"])] for step in steps]
    assert comparable(case, marks) == expected(case)
    # Awkward projects are also good exercise for the other commands.
    for command in (["list"], ["check"], ["compare"], ["why", *(touched or ["a.ts"])]):
        assert world.run(*command, "-C", str(cwd), "--agent", case["agent"]).code in (0, 1)
