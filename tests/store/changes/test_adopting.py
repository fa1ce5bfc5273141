"""Adopting, deleting and promoting other projects' memory."""

import os
import random
import re

import pytest

from tests.driving import has
from tests.fuzzing import SEEDS
from tests.samples import GEMINI_TRUST, INDEX_LINE, memory, stored
from tests.systems import posix_only

OURS = "~/.claude/projects/{ID:project}/memory/"
THEIRS = "~/.claude/projects/{ID:old}/memory/"
ONE_MEMORY = {"MEMORY.md": INDEX_LINE, "user_a.md": memory("A")}


def lay_out(world, ours, theirs):
    world.write({"CLAUDE.md": "a"} | stored("claude", "project", ours))
    return world.write(stored("claude", "old", theirs))


def adopt(world, *words):
    answer = world.json("projects", "adopt", str(world.path(THEIRS).parent), "--yes", *words)
    assert answer["written"], answer
    return answer


def files_in(world, folder):
    top = world.path(folder)
    paths = [path for path in top.rglob("*") if path.is_file()]
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in paths}


def test_a_stranded_memory_moves_whole_and_comes_back(world):
    theirs = {
        "MEMORY.md": b"\xef\xbb\xbf# Mine\r\n- [A](a%20b.md)\r\n- [G](sub/g.md)",
        "a b.md": {"text": memory("A"), "mtime": 1e9},
        "sub/g.md": "使用制表符缩进，不要使用空格。".encode("gbk"),
        "picture.png": b"\x89PNG\0\xff",
        "../talk.jsonl": "{}",
    }
    before = lay_out(world, {}, theirs).tree()
    old_files = files_in(world, THEIRS)
    adopt(world)
    assert (files_in(world, OURS), files_in(world, THEIRS)) == (old_files, {})
    assert world.path(OURS + "a b.md").stat().st_mtime == 1e9
    assert [row["current"] for row in world.json("projects")["projects"]] == [True]
    world.ok("undo")
    assert world.tree() == before


def test_the_memory_of_a_living_project_is_copied_once(world):
    lay_out(world, {"user_a.md": memory("Mine")}, ONE_MEMORY).write({"../old/a": ""})
    old_files = files_in(world, THEIRS)
    assert "still exists" in " ".join(adopt(world)["notes"])
    assert files_in(world, THEIRS) == old_files
    assert world.read(OURS + "MEMORY.md") == "- [A](user_a-2.md) — about A\n"
    assert "Nothing to change" in world.ok("projects", "adopt", "../old", "--yes")


def test_indexes_are_joined_and_both_namesakes_stay(world):
    ours = {
        "MEMORY.md": "# Memory\r\n\r\n## Me\r\n- [A](a.md) — same\r\n- [B](b.md) — ours\r\n",
        "a.md": memory("A"),
        "b.md": memory("B", body="Ours.\n"),
    }
    theirs = {
        "MEMORY.md": "# Memory\n\n## Me\n- [A](twin.md) — same\n\n## Work\n- [B](b.md) — theirs\n",
        "twin.md": memory("A").replace("\n", "\r\n"),
        "b.md": memory("B", body="Theirs.\n"),
        "b-2.md": memory("C", body="See [B](b.md) and [A](./twin.md#top).\n"),
    }
    answer = adopt(lay_out(world, ours, theirs))
    assert answer["warnings"] == []
    assert sorted(files_in(world, OURS)) == ["MEMORY.md", "a.md", "b-2.md", "b-3.md", "b.md"]
    assert world.read(OURS + "MEMORY.md") == ours["MEMORY.md"] + (
        "\r\n## Work\r\n- [B](b-3.md) — theirs\r\n- [C](b-2.md) — about C\r\n"
    )
    assert world.read(OURS + "b-2.md").endswith("See [B](b-3.md) and [A](./a.md#top).\n")
    assert world.json("check")["findings"] == []


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("exists", [False, True])
def test_random_memories_each_arrive_once_under_their_own_line(world, seed, exists):
    rng = random.Random(seed)

    def make():
        names = rng.sample(["a", "b", "a-2", "b-2", "sub/a", "名", "c"], rng.randint(1, 6))
        marks = dict(zip(names, rng.sample(range(9), len(names)), strict=True))
        end = rng.choice(["\n", "\r\n"])
        files = {f"{name}.md": f"Fact MARK_{mark}.{end}" for name, mark in marks.items()}
        lines = [f"- [Title MARK_{mark}]({name}.md) — summary" for name, mark in marks.items()]
        lines += [f"- Loose fact number {number}" for number in rng.sample(range(4), 2)]
        rng.shuffle(lines)
        return files | {"MEMORY.md": end.join(lines) + rng.choice(["", end])}

    ours = make()
    theirs = make()
    lay_out(world, ours, theirs).write({"../old/a": ""} if exists else {})
    before = world.tree()
    assert adopt(world)["warnings"] == []

    after = {name: data.decode() for name, data in files_in(world, OURS).items()}
    index = after.pop("MEMORY.md")
    old_indexes = ours.pop("MEMORY.md"), theirs.pop("MEMORY.md")
    assert index.startswith(old_indexes[0])
    assert ours.items() <= after.items()
    facts = {text.strip() for text in (*ours.values(), *theirs.values())}
    assert sorted(text.strip() for text in after.values()) == sorted(facts)
    links = re.findall(r"\[Title (MARK_\d)\]\((.*?)\)", index)
    assert sorted(target for _, target in links) == sorted(after)
    assert all(mark in after[target] for mark, target in links)
    loose = re.findall(r"Loose fact number \d", index)
    assert sorted(loose) == sorted(set(re.findall(r"Loose fact number \d", "".join(old_indexes))))
    assert bool(files_in(world, THEIRS)) == exists
    world.ok("undo")
    assert world.tree() == before


@posix_only("modes")
def test_a_private_index_stays_private_when_it_is_joined(world):
    lay_out(world, {"MEMORY.md": "- Ours\n"}, ONE_MEMORY).path(THEIRS + "MEMORY.md").chmod(0o600)
    adopt(world)
    assert world.path(OURS + "MEMORY.md").stat().st_mode & 0o777 == 0o600


def test_each_line_keeps_its_heading(world):
    ours = "# Notes\n\n## Production\n- The port is 5432\n"
    theirs = "# Notes\n- It is safe to wipe\n\n## Local\n- The port is 5432\n"
    adopt(lay_out(world, {"MEMORY.md": ours}, {"MEMORY.md": theirs}))
    assert world.read(OURS + "MEMORY.md") == (
        "# Notes\n\n- It is safe to wipe\n\n## Production\n- The port is 5432\n"
        "\n## Local\n- The port is 5432\n"
    )


def test_a_memory_that_links_to_another_text_is_no_repeat(world):
    same = {"a.md": "See [it](b.md), or [[b]]", "MEMORY.md": "- [A](a.md)\n- [B](b.md)\n"}
    ours = same | {"b.md": "Ours", "c.bin": b"\r\n"}
    lay_out(world, ours, same | {"b.md": "Theirs", "c.bin": b"\n"}).write({"../old/a": ""})
    assert adopt(world)["warnings"] == ["a-2.md names [[b]], which here is another memory"]
    assert world.read(OURS + "a-2.md") == "See [it](b-2.md), or [[b]]"
    assert world.read(OURS + "c-2.bin") == "\n"
    assert "Nothing to change" in world.ok("projects", "adopt", "../old", "--yes")


def test_lines_that_would_lie_past_the_cut_are_warned_of(world):
    answer = adopt(lay_out(world, {"MEMORY.md": "{LINES:200}"}, ONE_MEMORY))
    assert "cut" in " ".join(answer["warnings"])


def test_a_file_that_we_link_to_stays(world):
    target = str(world.path(THEIRS + "user_a.md"))
    adopt(lay_out(world, {"mine.md": {"symlink": target}}, ONE_MEMORY))
    assert world.read(OURS + "mine.md") == memory("A")


def test_a_folder_that_another_project_links_to_is_copied_and_never_deleted(world):
    link = {"~/.claude/projects/{ID:web}/memory": {"symlink": str(world.path(THEIRS))}}
    lay_out(world, {}, ONE_MEMORY).write(link)
    assert "link" in world.refused("projects", "delete", str(world.path(THEIRS)), "--yes")
    adopt(world)
    assert files_in(world, THEIRS) == files_in(world, OURS)


def test_a_file_that_cannot_be_read_stays_and_the_rest_moves(world):
    answer = adopt(lay_out(world, {}, ONE_MEMORY | {"dead.md": {"symlink": "nowhere"}}))
    assert "dead.md" in " ".join(answer["warnings"])
    assert (os.listdir(world.path(THEIRS)), len(files_in(world, OURS))) == (["dead.md"], 2)


def test_what_cannot_be_adopted_is_refused(world):
    lay_out(world, ONE_MEMORY, {"MEMORY.md": "- 使用制表符缩进，不要使用空格。\n".encode("gbk")})
    has(world.refused("projects", "adopt", "nothing", "--yes"), "nothing", "memtui projects")
    assert "own memory" in world.refused("projects", "adopt", ".", "--yes")
    name = world.path(THEIRS).parent.name
    has(world.refused("projects", "adopt", name, "--yes"), "MEMORY.md", "isn't UTF-8")
    world.write({THEIRS + "MEMORY.md": "- A fact\n"})
    assert "--yes" in world.refused("projects", "adopt", "../old")


def test_codebuddys_hidden_older_folder_moves_into_the_newer(world):
    older = "~/.codebuddy/memories/{ID:project}/"
    world.write({older + "user_a.md": memory("A"), "MEM/MEMORY.md": "# I\n"})
    world.ok("projects", "adopt", str(world.path(older)), "--yes")
    assert (world.read("MEM/MEMORY.md"), files_in(world, older)) == ("# I\n" + INDEX_LINE, {})


def test_check_names_the_command_that_adopts_geminis_memory(world):
    old = "~/.gemini/tmp/old/"
    files = {old + ".project_root": str(world.root / "old"), old + "memory/MEMORY.md": "- MARK_a\n"}
    world.write(files | GEMINI_TRUST | {"GEMINI.md": "a"})
    command = re.search(r"memtui (projects adopt .*gemini):", world.ok("check"))[1]
    world.ok(*command.replace("'", "").split(), "--yes")
    assert (world.sent(), world.json("check")["findings"]) == (["a"], [])


def test_only_a_stranded_memory_is_deleted_and_its_transcripts_stay(world):
    before = lay_out(world, ONE_MEMORY, ONE_MEMORY | {"../talk.jsonl": "{}"}).tree()
    assert "still exists" in world.refused("projects", "delete", ".", "--yes")
    world.ok("projects", "delete", str(world.path(THEIRS).parent), "--yes")
    assert list(files_in(world, THEIRS + "..")) == ["talk.jsonl"]
    world.ok("undo")
    assert world.tree() == before


@pytest.mark.parametrize("agent", ["claude", "codebuddy"])
def test_a_repeated_memory_becomes_the_users_own(world, agent):
    text = memory("A", body="Keep answers short, MARK_a.\n")
    for project in ("project", "b", "c"):
        files = {"MEMORY.md": INDEX_LINE + "- A fact of " + project, "user_a.md": text}
        world.write(stored(agent, project, files))
    before = world.write({"../new/a": ""}).tree()
    assert "Did you mean A?" in world.refused("projects", "promote", "Aa", "--agent", agent)
    assert world.json("projects", "promote", "a", "--agent", agent, "--yes")["warnings"] == []
    assert world.sent("--agent", agent, "-C", "../new") == ["a"]
    for project in ("project", "b", "c"):
        left = files_in(world, f"~/.{agent}/projects/{{ID:{project}}}/memory")
        assert left == {"MEMORY.md": f"- A fact of {project}".encode()}
    world.ok("undo")
    assert world.tree() == before


def test_a_fact_in_several_indexes_is_promoted(world):
    index = {"MEMORY.md": "# I\n- Keep answers short\n"}
    lay_out(world, index, index).ok("projects", "promote", "Keep answers short", "--yes")
    assert world.read("~/.claude/CLAUDE.md") == "- Keep answers short\n"
    assert world.read(OURS + "MEMORY.md") == world.read(THEIRS + "MEMORY.md") == "# I\n"


@pytest.mark.parametrize(
    ("main", "added"),
    [
        ("## Never\n- Force push\n", "\n## Remembered\n- Keep answers short\n"),
        ("- Keep answers short\n", ""),
    ],
)
def test_a_promoted_fact_stands_once_and_under_no_other_heading(world, main, added):
    index = {"MEMORY.md": "- Keep answers short\n"}
    lay_out(world, index, index).write({"~/.claude/CLAUDE.md": main})
    world.ok("projects", "promote", "Keep answers short", "--yes")
    assert (world.read("~/.claude/CLAUDE.md"), world.read(OURS + "MEMORY.md")) == (main + added, "")
