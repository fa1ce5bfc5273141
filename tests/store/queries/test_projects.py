"""Listing and searching the memory of all projects."""

import json
import os
import random

import pytest

from tests.driving import has
from tests.fuzzing import SEEDS
from tests.layout import PROJECT_IDS
from tests.samples import AWS_KEY, INDEX_LINE, memory, stored
from tests.systems import need_links, posix_only

AGENTS = ["claude", "codebuddy"]


def listed(world, agent="claude"):
    return world.json("projects", "--agent", agent)["projects"]


def transcript(cwd):
    return 'damaged\n{"type": "summary"}\n' + json.dumps({"type": "user", "cwd": str(cwd)}) + "\n"


@pytest.mark.parametrize("agent", AGENTS)
def test_each_project_has_its_path_size_and_last_use(world, agent):
    files = {"MEMORY.md": INDEX_LINE, "user_a.md": memory("A"), "sub/b.md": memory("B")}
    old = {name: {"text": text, "mtime": 1e9} for name, text in files.items()}
    world.write(stored(agent, "project", {"a.md": "a"}) | stored(agent, "my.app/web-ui", old))
    world.write({"../my.app/web-ui/a": ""} | stored(agent, "talked", {"../a.jsonl": "{}"}))
    here, other = listed(world, agent)
    assert (here["path"], here["current"], here["memories"]) == (str(world.cwd), True, 1)
    assert other == {
        "path": str(world.root / "my.app/web-ui"),
        "folder": str(world.path(f"~/.{agent}/projects/{{ID:my.app/web-ui}}")),
        "exists": True,
        "memories": 2,
        "bytes": len("".join(files.values()).encode()),
        "last_used": "2001-09-09T01:46:40+00:00",
        "current": False,
        "candidates": [],
        "error": None,
    }


@pytest.mark.parametrize("agent", AGENTS)
def test_a_gone_projects_path_comes_only_from_a_record(world, agent):
    world.write(stored(agent, "old-shop", {"MEMORY.md": "- One\n- Two\n"}))
    (row,) = listed(world, agent)
    assert (row["path"], row["exists"], row["memories"]) == (None, False, 2)
    has(world.ok("projects", "--agent", agent), "gone", "can't be known")

    world.write(stored(agent, "old-shop", {"../a.jsonl": {"text": transcript(world.root / "x")}}))
    assert listed(world, agent)[0]["path"] is None  # That folder gives another name.
    world.write(stored(agent, "old-shop", {"../b.jsonl": transcript(world.root / "old-shop/src")}))
    (row,) = listed(world, agent)
    assert (row["path"], row["exists"]) == (str(world.root / "old-shop"), False)


def test_claudes_own_list_outlasts_its_transcripts(world):
    state = json.dumps({"projects": {(world.root / "old_shop").as_posix(): {}}})
    world.write(stored("claude", "old_shop", {"a.md": "a"}) | {"~/.claude.json": state})
    assert listed(world)[0]["path"] == str(world.root / "old_shop")


@pytest.mark.parametrize("agent", AGENTS)
def test_two_folders_with_one_name_need_a_transcript(world, agent):
    world.write({"../a/b/f": "", "../a-b/f": ""} | stored(agent, "a-b", {"a.md": "a"}))
    (row,) = listed(world, agent)
    assert (row["path"], row["exists"], len(row["candidates"])) == (None, True, 2)
    world.write(stored(agent, "a-b", {"../a.jsonl": transcript(world.root / "a/b")}))
    assert listed(world, agent)[0]["path"] == str(world.root / "a/b")


def test_a_link_in_the_old_place_brings_no_memory_back(world):
    world.write({"../old": {"symlink": "project"}} | stored("claude", "old", {"a.md": "a"}))
    assert listed(world)[0]["exists"] is False


@posix_only("paths this long")
@pytest.mark.parametrize("agent", AGENTS)
def test_a_path_too_long_for_a_name_is_found(world, agent):
    deep = world.root.joinpath(*["d" * 70] * 4)
    deep.mkdir(parents=True)
    world.ok("remember", "Use tabs", "--agent", agent, "-C", str(deep))
    assert [row["path"] for row in listed(world, agent)] == [str(deep)]


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("seed", SEEDS)
def test_random_folders_against_a_walk_of_the_disk(world, agent, seed):
    rng = random.Random(seed)
    names = ["a", "b", "a-b", "a_b", ".a", "a b", "项", "目", "a--b"]
    paths = {"t/" + "/".join(rng.choices(names, k=rng.randint(1, 3))) for _ in range(40)}
    for path in sorted(paths):
        world.write(stored(agent, path, {"a.md": "a"}))
        if rng.random() < 0.6:
            (world.root / path).mkdir(parents=True, exist_ok=True)
    by_name = {}
    for folder, _, _ in os.walk(world.root / "t"):
        by_name.setdefault(PROJECT_IDS[agent](folder), []).append(folder)
    rows = listed(world, agent)
    assert len(rows) == len({PROJECT_IDS[agent](str(world.root / path)) for path in paths})
    for row in rows:
        folders = by_name.get(os.path.basename(row["folder"]), [])
        assert row["exists"] == bool(folders)
        assert row["path"] == (folders[0] if len(folders) == 1 else None)


def test_codebuddys_older_folders_count_but_its_global_one_does_not(world):
    world.write(
        {"~/.codebuddy/memories/{ID:old}/a.md": "a", "~/.codebuddy/memories/global/a.md": "a"}
    )
    (row,) = listed(world, "codebuddy")
    assert row["folder"] == str(world.path("~/.codebuddy/memories/{ID:old}"))


def test_gemini_notes_down_each_path(world):
    listing = json.dumps({"projects": {str(world.root / "web"): "web"}})
    files = {f"~/.gemini/tmp/{name}/memory/a.md": "a" for name in ("old", "web", "lost")}
    files["~/.gemini/tmp/old/.project_root"] = str(world.root / "old")
    world.write(files | {"~/.gemini/projects.json": listing, "../web/a": ""})
    rows = {(row["path"], row["exists"]) for row in listed(world, "gemini")}
    assert rows == {
        (str(world.root / "old"), False),
        (str(world.root / "web"), True),
        (None, False),
    }


def test_an_agent_with_no_such_folders_points_to_one_that_has(world):
    world.write(stored("claude", "old", {"a.md": "a"}))
    assert listed(world, "codex") == []
    assert "--agent claude" in world.ok("projects", "--agent", "codex")
    assert "no folder of memory" in world.refused("projects", "adopt", "x", "--agent", "codex")


@pytest.mark.parametrize("damage", ["a file", "a dead link", "a loop", "denied"])
def test_a_damaged_folder_is_named_and_hides_no_other(world, damage):
    bad = "~/.claude/projects/{ID:bad}/memory"
    world.write(stored("claude", "good", {"a.md": "Prices are cents"}))
    if damage == "denied":
        world.write({bad + "/a.md": "a"})
        scandir = os.scandir

        def refuse(path):
            if str(path) == str(world.path(bad)):
                raise PermissionError(13, "Permission denied")
            return scandir(path)

        world.monkeypatch.setattr(os, "scandir", refuse)
    else:
        links = {"a dead link": {"symlink": "gone"}, "a loop": {"symlink": "memory"}}
        world.write({bad: links.get(damage, "text")})
    good, damaged = listed(world)
    assert (good["memories"], good["error"]) == (1, None)
    assert str(world.path(bad)) in damaged["error"]
    result = world.run("search", "cents", "--all-projects", "--agent", "claude")
    assert (result.code, "Prices" in result.out, str(world.path(bad)) in result.err) == (
        0,
        True,
        True,
    )


def test_a_project_behind_a_folder_that_cannot_be_read_is_not_gone(world):
    world.write(stored("claude", "private/app", {"a.md": "a"}) | {"../private/app/a": ""})
    scandir = os.scandir

    def refuse(path):
        if str(path) == str(world.root / "private"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    world.monkeypatch.setattr(os, "scandir", refuse)
    assert [(row["path"], row["exists"]) for row in listed(world)] == [(None, True)]
    assert "private, which can't be read" in world.ok("projects", "--agent", "claude")


def test_search_covers_this_project_and_all_others(world):
    world.write({"CLAUDE.md": "Prices have tax"} | stored("claude", "project", {"a.md": "prices"}))
    world.write(
        stored("claude", "old", {"b.md": memory("B", body="Prices are cents\n"), "c.md": "No"})
    )
    assert len(world.json("search", "prices")["results"]) == 2
    results = world.json("search", "prices", "--all-projects")["results"]
    assert [(os.path.basename(row["path"]), row["project"]) for row in results] == [
        ("CLAUDE.md", str(world.cwd)),
        ("a.md", str(world.cwd)),
        ("b.md", None),
    ]
    assert "b.md:6  Prices are cents" in world.ok("search", "prices", "--all-projects")
    # The agent's folder is no part of a memory's name.
    assert world.json("search", "projects", "--all-projects")["results"] == []


def test_repeats_differ_in_nothing_that_matters(world):
    texts = {
        "a": "Keep the answers short.",
        "b": "keep answers short",
        "c": "Keep the answers long.",
        "d": "Run git add . and ls -R",
        "e": "Run git add and ls -R",
        "g": "Run git add . and ls -r",
    }
    for name, text in texts.items():
        world.write(stored("claude", name, {"m.md": memory(name, body=text)}))
    world.write(stored("claude", "c", {"twin.md": memory("c", body=texts["c"])}))
    world.write(stored("claude", "f", {"MEMORY.md": "- Keep answers short\n"}))
    world.write(stored("claude", "h", {"MEMORY.md": "## Shop\n- Keep answers short\n"}))
    world.write(stored("claude", "i", {"MEMORY.md": "- Keep answers short\n  - unless asked\n"}))
    (repeat,) = world.json("projects", "repeats", "--agent", "claude")["repeats"]
    assert sorted(copy["folder"][-1] for copy in repeat["copies"]) == ["a", "b", "f"]


def test_a_folder_that_two_projects_share_repeats_nothing(world):
    need_links()
    world.write(stored("claude", "a", {"m.md": f"The key is {AWS_KEY}"}))
    link = "~/.claude/projects/{ID:b}/memory"
    world.write({link: {"symlink": str(world.path("~/.claude/projects/{ID:a}/memory"))}})
    assert "No memory is repeated" in world.ok("projects", "repeats", "--agent", "claude")
