"""A broken, huge or looping skill gets a verdict, and hides no other."""

import os
import random

import pytest

from memtui.agents.kit.skills import finding
from tests.fuzzing import NOISE, SEEDS, noise
from tests.samples import SKILL_FOLDERS, skill
from tests.systems import WINDOWS

PIECES = [*NOISE, "name: ", "description: ", "\ndescription: ", "disable-model-invocation: "]


@pytest.fixture(params=SKILL_FOLDERS)
def agent(request, world):
    world.monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    world.write({f"{SKILL_FOLDERS[request.param]}/z/SKILL.md": skill("z")})
    return request.param


def verdicts(world, agent, files):
    """The rows for these files of the skills folder. The sound skill must still be offered."""
    world.write({f"{SKILL_FOLDERS[agent]}/{name}": content for name, content in files.items()})
    rows = [r for r in world.json("list", "--agent", agent)["sources"] if r["kind"] == "skill"]
    sound = str(world.path(f"{SKILL_FOLDERS[agent]}/z/SKILL.md"))
    assert [row["state"] for row in rows if row["path"] == sound] == ["loaded"]
    assert world.run("check", "--agent", agent).code in (0, 1)
    return [row for row in rows if row["path"] != sound]


@pytest.mark.parametrize("link", ["a", "a/SKILL.md"])
@pytest.mark.parametrize("target", ["nowhere", "SELF"])
def test_a_broken_link(world, agent, link, target):
    target = target.replace("SELF", os.path.basename(link))
    (row,) = verdicts(world, agent, {link: {"symlink": target}})
    assert row["reason"]["code"] == "broken-link"


def test_a_link_to_its_own_folder(world, agent):
    rows = verdicts(world, agent, {"a": {"symlink": "."}})
    if agent == "codebuddy":  # It was seen to go round, and to list every skill again.
        assert [row["notes"][0]["code"] for row in rows if row["tokens"]] == ["skill-twice"] * 4
    else:
        assert [row["reason"]["code"] for row in rows] == ["duplicate"]


def test_a_huge_folder(world, agent):
    world.monkeypatch.setattr(finding, "MAX_NAMES", 20)
    files = {f"a/{number}.txt": "" for number in range(30)} | {"a/SKILL.md": skill("a")}
    assert sorted(row["state"] for row in verdicts(world, agent, files)) == ["loaded", "unknown"]


def test_a_huge_file(world, agent):
    (row,) = verdicts(world, agent, {"a/SKILL.md": skill("a", body="{PAD:9000000:x}")})
    assert row["reason"]["code"] == "too-long" if agent == "claude" else row["state"] == "loaded"


def test_a_folder_in_the_files_place(world, agent):
    assert verdicts(world, agent, {"a/SKILL.md": {}})[0]["reason"]["code"] == "unreadable"


@pytest.mark.skipif(WINDOWS, reason="Windows has no named pipes in folders")
def test_a_pipe_is_never_opened(world, agent):
    world.write({f"{SKILL_FOLDERS[agent]}/a": {}})
    os.mkfifo(world.path(f"{SKILL_FOLDERS[agent]}/a/SKILL.md"))
    assert verdicts(world, agent, {})[0]["reason"]["code"] == "unreadable"


@pytest.mark.parametrize("seed", SEEDS)
def test_any_text_gets_a_verdict(world, agent, seed):
    rng = random.Random(seed)
    files = {}
    for number in range(25):
        text = rng.choice(["", "---\n", "---\ndescription: "]) + noise(rng, PIECES)
        files[f"s{number}/SKILL.md"] = (text + rng.choice(["", "\n---\n"])).encode()
    assert len(verdicts(world, agent, files)) == len(files)


@pytest.mark.parametrize("value", ["null", "1", '"x"', "[[]]", '{"a": [{}]}', '{"z": {}}'])
def test_settings_of_any_shape(world, value):
    keys = "skillOverrides enabledPlugins plugins disabledSkills skillDirectories installedPlugins"
    inner = f'{{"deny": {value}, "disabled": {value}}}'
    text = "{" + "".join(f'"{key}": {value}, ' for key in keys.split())
    text += f'"skills": {inner}, "permissions": {inner}}}'
    for folder in (".claude", ".codebuddy", ".gemini", ".copilot"):
        for name in ("settings.json", "config.json", "plugins/installed_plugins.json"):
            world.write({f"~/{folder}/{name}": text})
    world.monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    for agent, folder in SKILL_FOLDERS.items():
        world.write({f"{folder}/z/SKILL.md": skill("z")})
        assert "z" in world.skills("--agent", agent)
        assert world.run("check", "--agent", agent).code in (0, 1)
