"""Promoting and compressing keep all that a memory says, and a secret stays out of sight."""

import io
import os
import random
import sys

import pytest

from memtui.store.changes import editing, promote
from memtui.store.forms import form_of, target_of
from tests.driving import asynchronous, has, using
from tests.samples import ENTRIES, rule
from tests.test_nothing_lost import PIECES, STORES

FOLDER = "~/.claude/projects/{ID:project}/memory/"
SECRET = "q7r2mz4w9t1bxk5d"


@pytest.mark.parametrize(
    ("choice", "file"), [("j enter", "CLAUDE.md"), ("enter", ".claude/rules/releases.md")]
)
@asynchronous
async def test_a_promoted_memory_keeps_all_that_it_says(world, choice, file):
    keys = ["name: Releases", "description: ship on Friday", "# Ask the team", "metadata:"]
    keys += ["  type: project", "  origin: incident 12", "tags: [ops]"]
    files = {
        "CLAUDE.md": "# P\n",
        FOLDER + "a.md": rule(*keys, body='Never say "ship on Friday".\n'),
        FOLDER + "MEMORY.md": "- [Release days](a.md) — learnt in March\n",
    }
    async with using(world, files) as user:
        assert "Warning" not in await user(f"w P {choice}")
        await user("enter")
    has(world.read(file), "Releases", "Release days — learnt in March", "origin: incident 12")
    has(world.read(file), "tags: [ops]", "# Ask the team")
    assert world.read(file).count("ship on Friday") == 2
    (part,) = (p for p in world.json("context")["startup"] if p["path"] == str(world.path(file)))
    assert "incident" not in part["text"]


@asynchronous
async def test_a_remembered_line_is_promoted_without_saying_it_again(world):
    world.write({"CLAUDE.md": "- Old\n"}).ok("remember", "Use tabs in each of the project's files")
    async with using(world) as user:
        assert "Warning" not in await user("w P j enter")
        assert "Saved" in await user("enter")
    assert world.read("CLAUDE.md") == "- Old\n- Use tabs in each of the project's files\n"


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_ROUNDS", "1"))))
@pytest.mark.parametrize("store", ["codebuddy", "untyped", "claude", "atomcode", "kodacode"])
def test_any_memory_can_be_edited_and_promoted_with_all_its_words(world, store, seed):
    rng = random.Random(seed)
    world.write(STORES[store][0])

    def words(word):
        return word + " " + "".join(rng.choices(PIECES, k=rng.randint(1, 6)))

    def newest(project):
        return next(row for row in project.analysis.memories if row.is_memory and "zq9" in row.raw)

    for _ in range(12):
        before = world.tree()
        world.ok("remember", "--", words("zq9"))
        project = world.project()
        fields = {field.key for field in form_of(project, newest(project)).fields}
        values = {"name": words("zqname"), "description": words("zqabout"), "body": words("zq9b")}
        values = {key: text for key, text in values.items() if key in fields}
        world.save(editing.edit(project, target_of(newest(project)), values))
        project = world.project()
        decision = rng.choice(["main", "rule"]) if project.analysis.agent.rules else "main"
        world.save(promote.decide(project, {newest(project): decision}))
        held = b" ".join(data for _, data in world.tree().values() if data).decode()
        has(held, *(text.split()[0] for text in values.values()))
        for _ in range(3):
            world.ok("undo")
        assert world.tree() == before


def alike(world):
    """Three memories that differ in one word."""
    world.write({"CLAUDE.md": "a"})
    for name, word in zip("abc", ("each", "every", "any"), strict=True):
        body = f"Run the whole test suite before {word} commit to the main branch.\n"
        world.write({f"{FOLDER}{name}.md": rule("name: Tests", "type: user", body=body)})
    return world


def kept(world):
    return sorted(path.stem for path in world.path(FOLDER).glob("?.md"))


@pytest.mark.parametrize(
    ("answers", "left"), [("1 1", "a"), ("1 2", "c"), ("2 1", "b"), ("2 2", "c"), ("2 b", "bc")]
)
@asynchronous
async def test_a_dropped_memory_is_not_asked_about_again(world, answers, left):
    first, second = answers.split()
    keys = {"1": "enter", "2": "j enter", "b": "j j enter"}  # The first, the second, or both.
    async with using(alike(world)) as user:
        has(await user(":Compress"), "before each commit", "before every commit")
        screen = await user(keys[first])
        assert ("before each" in screen, "before every" in screen) == (first == "1", first == "2")
        await user(f"{keys[second]} enter")
    assert kept(world) == list(left)


def test_the_command_asks_the_same_questions(world):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    alike(world).monkeypatch.setattr(sys, "stdin", Terminal("2\n1\ny\n"))
    assert "---" not in world.ok("compress").partition("(deleted)")[0]
    assert kept(world) == ["b"]


@pytest.mark.parametrize("value", [SECRET, "hunter2"])
@pytest.mark.parametrize("flags", [[], ["--name", "db password: VALUE"]])
def test_a_secret_stays_out_of_a_memorys_file_name(world, value, flags):
    flags = [flag.replace("VALUE", value) for flag in flags]
    answer = world.json("remember", f"staging password: {value}", *flags)
    assert value not in " ".join([*answer["files"], answer["title"]])
    assert flags or value not in world.read("MEM/MEMORY.md")


@pytest.mark.parametrize("files", [{}, {ENTRIES: ""}, {".kodacode": {}}])
def test_no_command_prints_a_secret_on_a_terminal(world, files):
    world.write(files).monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    commands = [
        ("remember", f"For the whole of the staging area, the password: {SECRET}"),
        ("forget", "staging", "--yes"),
        ("history",),
        ("history", "1"),
        ("history", "2"),
        ("undo",),
    ]
    printed = "".join(world.ok(*words) for words in commands)
    assert ("staging" in printed, SECRET[:6] in printed) == (True, False)
