"""Tidying: the memories in turn with their evidence, repeats and the index, as one change."""

import random

import pytest

from memtui.store.changes.prepare import save
from memtui.store.changes.tidying import Step, Tidying
from tests.driving import asynchronous, has, using
from tests.fuzzing import SEEDS
from tests.projects import kept_memories, write_alike_memories
from tests.samples import ADVICE_LINE, ENTRIES, INDEX, MAIN, RULE, marked, memory


def memories(**bodies):
    """Indexed memories, of which the first is the oldest."""
    files = {INDEX: "".join(f"- [{name}]({name}.md) — about {name}\n" for name in bodies)}
    for number, (name, body) in enumerate(bodies.items()):
        files[f"MEM/{name}.md"] = {"text": memory(name, body=body + "\n"), "mtime": 1e9 + number}
    return files


def left(world):
    return "".join(sorted(path.stem for path in world.path("MEM/").glob("?.md")))


THREE = memories(a="Prices are cents.", b="Ship on Friday.", c="Ask before a release.")


@asynchronous
async def test_the_doubtful_come_first_each_with_its_evidence(world):
    world.git()
    world.write({"src/db.ts": "a\nb\nc\n"}).commit().git("mv", "src/db.ts", "src/data.ts")
    files = memories(
        a="Sound, and it names src/never.ts.",
        b="Freeze until 2020-03-01.",
        c="The client is src/db.ts.",
        d="Never use semicolons.",
        e="Run the tests before each commit.",
        f="It lies past the cut.",
    )
    files[INDEX] = files[INDEX].replace("- [f]", "{LINES:195}- [f]")
    files[MAIN] = "- Always use semicolons.\n" + ADVICE_LINE
    async with using(world, files) as user:
        has(await user("w"), "1 of 6", "5 in doubt", "the same as CODEBUDDY.md:2", " y old")
        has(await user("enter"), "conflicts with CODEBUDDY.md:1", "“Always use semicolons.”")
        has(await user("enter"), "has moved to src/data.ts", "when read", "at every start")
        has(await user("f"), "a date that has passed, 2020-03-01")
        has(await user("d"), "past the index's cut")
        assert (
            "!" not in (await user("enter")).partition("no more in doubt")[2].partition("keep")[0]
        )
        has(await user("enter"), "Tidy: delete", "edit 1", "Saves ~")
        await user("enter")
    assert (left(world), "src/data.ts" in world.read("MEM/c.md")) == ("acdef", True)


@asynchronous
async def test_every_kind_of_decision_is_one_change_and_one_undo(world):
    files = memories(a="Prices are cents.", b="Ship on Friday.", c="Ask first.", d="Stay.")
    files[INDEX] += "- [Dead](dead.md)\n"
    files |= {"MEM/e.md": memory("e"), MAIN: "# P\n\n" + ADVICE_LINE * 2 + "- Be brief, always.\n"}
    before = world.write(files).tree()
    async with using(world) as user:
        await user("w d e =Do_ shift+tab end =! ctrl+s P j enter ctrl+s")
        assert "Warning" not in await user()
        await user("enter")
        assert (left(world), world.read("MEM/b.md").endswith("Do Ship on Friday.\n")) == (
            "bde",
            True,
        )
        assert (
            world.read(INDEX)
            == "- [b](b.md) — about b!\n- [d](d.md) — about d\n- [e](e.md) — about e\n"
        )
        assert (world.read(MAIN).count(ADVICE_LINE), "Ask first." in world.read(MAIN)) == (1, True)
        await user("z enter")
    assert world.tree() == before


@asynchronous
async def test_a_refused_decision_keeps_the_others(world):
    gbk = memory("b", body="使用制表符缩进，不要使用空格。\n").encode("gbk")
    async with using(world, THREE | {"MEM/c.md": memory("c"), "MEM/b.md": gbk}) as user:
        has(await user("w"), "GBK", "不要使用空格")
        has(await user("enter d left left P enter"), "garbled.", "other decisions stand")
        await user("ctrl+s enter")
    assert (left(world), world.path("MEM/b.md").read_bytes()) == ("bc", gbk)


@pytest.mark.parametrize("files", [THREE, {ENTRIES: "- Prices are cents.\n- Other\n"}])
@asynchronous
async def test_an_edit_outlasts_a_later_decision(world, files):
    async with using(world, files) as user:
        await user("w e =Typed_ ctrl+s left d left P end enter ctrl+s")
        assert "Warning" not in await user()
        await user("enter")
    assert "Typed Prices are cents." in world.read(MAIN if files is THREE else ".atomcode.md")


@pytest.mark.parametrize("summary", ["in src/db.ts", "my own words"])
@asynchronous
async def test_a_fix_changes_the_index_line_only_where_it_has_the_description(world, summary):
    world.git()
    world.write({"src/db.ts": "a"}).commit().git("mv", "src/db.ts", "src/data.ts")
    text = memory("a").replace("about a", "in src/db.ts")
    async with using(world, {INDEX: f"- [a](a.md) — {summary}\n", "MEM/a.md": text}) as user:
        await user("w f enter")
    assert world.read("MEM/a.md") == text.replace("db.ts", "data.ts")
    assert world.read(INDEX) == f"- [a](a.md) — {summary}\n".replace("db.ts", "data.ts")


@asynchronous
async def test_a_refused_edit_keeps_what_was_typed(world):
    world.write(THREE).path("MEM/a.md").chmod(0o444)
    async with using(world) as user:
        has(await user("w e =Typed_ ctrl+s"), "read-only.", "Typed Prices")


@asynchronous
async def test_a_memory_that_changes_meanwhile_stays_and_the_rest_is_saved(world):
    async with using(world, THREE) as user:
        await user("w d d")
        world.write({"MEM/a.md": memory("a", body="New facts.\n")})
        assert "a.md has changed meanwhile" in await user("ctrl+s")
        world.write({INDEX: world.read(INDEX) + "- A late line\n"})
        assert "decisions stand" in await user("enter")
        await user("ctrl+s enter")
    assert (left(world), "A late line" in world.read(INDEX)) == ("ac", True)


@asynchronous
async def test_going_back_and_leaving_lose_nothing_unasked(world):
    async with using(world, THREE) as user:
        assert "It is to be deleted" in await user("w d left")
        assert "Stop tidying?" in await user("enter d escape")
        assert "3 of 3" in await user("escape ctrl+s escape")
        await user("ctrl+s enter")
        assert left(world) == "ac"
        await user("w d escape enter")
    assert left(world) == "ac"


@pytest.mark.parametrize(("keys", "kept"), [("enter d d", "a"), ("d d enter", "c"), ("d", "bc")])
@asynchronous
async def test_a_deleted_twin_is_no_evidence(world, keys, kept):
    async with using(write_alike_memories(world)) as user:
        has(await user("w"), "nearly the same as b.md", "before every commit")
        if keys == "d d enter":
            assert "nearly the same" not in await user("d d")
            keys = "enter"
        await user(f"{keys} ctrl+s" if kept == "bc" else keys)
        await user("enter")
    assert kept_memories(world) == list(kept)


@pytest.mark.parametrize(("keys", "copies"), [("ctrl+s", 1), ("d ctrl+s", 1), ("enter enter", 2)])
@asynchronous
async def test_an_exact_repeat_goes_unless_it_is_kept_or_is_the_last(world, keys, copies):
    async with using(world, {ENTRIES: ADVICE_LINE * 2}) as user:
        await user(f"w {keys}")
        if copies == 1:
            await user("enter")
    assert world.read(ENTRIES) == ADVICE_LINE * copies


@asynchronous
async def test_near_copies_in_a_rule_are_asked_about_without_any_memory(world):
    other = ADVICE_LINE.replace("each", "every")
    async with using(world, {RULE: ADVICE_LINE + other}) as user:
        assert "nearly the same (1 of 1)" in await user("w")
        assert "Saves ~" in await user("j enter")
        await user("enter")
        assert "Nothing to change" in await user("w")
    assert world.read(RULE) == other


@pytest.mark.parametrize("agent", ["codebuddy", "atomcode", "kodacode"])
@pytest.mark.parametrize("seed", SEEDS)
def test_random_decisions_do_just_what_they_say(world, agent, seed):
    rng = random.Random(seed)
    facts = {name: f"Fact {number} is MARK_{name}" for number, name in enumerate("abcdefgh")}
    files = {
        "codebuddy": memories(**facts),
        "atomcode": {ENTRIES: "# I\r\n" + "".join(marked(t, id=n) for n, t in facts.items())},
        "kodacode": {f".kodacode/memories/{name}.md": text for name, text in facts.items()},
    }[agent]
    before = world.write(files).tree()
    project = world.project(agent)
    tidying = Tidying(project)
    expected = {"memories": [], "main": []}
    for row in tidying.memories:
        mark = row.raw.partition("MARK_")[2][0]
        verb = rng.choice(["keep", "delete", "edit", "main"])
        values = {"body": f"Now MARK_{mark.upper()}"} if verb == "edit" else {}
        tidying.decide(Step(verb, row, values))
        if verb != "delete":
            expected["main" if verb == "main" else "memories"].append(
                mark.upper() if values else mark
            )
    proposal = tidying.propose(project.reread())
    assert proposal.warnings == []
    save(proposal)

    analysis = world.project(agent).analysis
    texts = {
        "memories": "".join(row.raw for row in analysis.memories if row.is_memory),
        "main": "".join(row.raw for row in analysis.sources if row.kind == "main"),
    }
    for place, text in texts.items():
        assert sorted(part[0] for part in text.split("MARK_")[1:]) == sorted(expected[place])
    world.ok("undo")
    assert world.tree() == before


@asynchronous
async def test_a_narrow_card_shows_both_the_fix_and_the_way_back(world):
    world.git()
    world.write({"src/db.ts": "a"}).commit().git("mv", "src/db.ts", "src/data.ts")
    files = memories(a="The client is src/db.ts.", b="Queries go into src/db.ts.")
    async with using(world, files, size=(80, 24)) as user:
        has(await user("w enter"), "2 of 2", "f  Change src/db.ts to src/data.ts", "← back")
        await user("f enter")
    assert "src/data.ts" in world.read("MEM/b.md")


@asynchronous
async def test_not_stopping_returns_to_the_same_near_copies(world):
    files = THREE | {RULE: ADVICE_LINE + ADVICE_LINE.replace("each", "every")}
    async with using(world, files) as user:
        assert "Stop tidying?" in await user("w d ctrl+s escape")
        assert "nearly the same (1 of 1)" in await user("escape")


def list_questions(world):
    return [choice.again.text for choice in Tidying(world.project()).repeats.choices]


def test_the_index_lines_of_two_memories_are_never_taken_for_copies(world):
    files = memories(a="Never mock the keyring.", b="Always mock the keyring.")
    files[INDEX] = (
        "- [Do not mock the keyring in tests](a.md) — Never mock the keyring in tests.\n"
        "- [Mock the keyring in tests](b.md) — Always mock the keyring in tests.\n"
    )
    assert list_questions(world.write(files)) == []
    assert "Alike" not in world.ok("compress", "--dry-run")


def test_only_a_line_that_says_all_that_another_does_is_asked_about(world):
    lines = [
        "Run the whole suite of the backend tests before a commit.",
        "Run the whole suite of the frontend tests before a commit.",
        "Write the name of the ticket into each message.",
        "Write the full name of the ticket into each message.",
    ]
    world.write({MAIN: "".join(f"- {line}\n" for line in lines)})
    assert list_questions(world) == lines[3:]


def test_a_copied_file_is_not_asked_about_line_by_line(world):
    text = "".join(f"- Keep the {word} in their own folder.\n" for word in ("cats", "owls"))
    text += "- Ask before a release.\n- Prices are whole cents.\n"
    world.write({RULE: "# One\n\n" + text, ".codebuddy/rules/s.md": "# Two\n\n" + text})
    assert list_questions(world) == []


@asynchronous
async def test_deleting_every_copy_of_a_memory_is_warned_of(world):
    files = memories(a="Prices are whole cents.", b="Prices are whole cents.")
    async with using(world, files) as user:
        has(await user("w d"), "a said the same, and is to be deleted")
        has(await user("d"), "say the same, and none of them would stay")


@asynchronous
async def test_two_memories_that_differ_in_a_number_are_in_doubt(world):
    ports = [f"The server for development runs on port {port}." for port in (4200, 4300)]
    async with using(world, memories(a="Sound.", b=ports[0], c=ports[1])) as user:
        has(await user("w"), "2 in doubt", "c.md says the same with another number", ports[1])
        has(await user("enter enter"), "Nothing was found against it")


@asynchronous
async def test_a_file_that_git_never_had_is_pointed_out_but_is_no_doubt(world):
    files = memories(a="Polling is in `src/old/poll.ts`.") | {"src/hooks/poll.ts": ""}
    async with using(world, files) as user:
        has(await user("w"), "none in doubt", "no src/old/poll.ts here, but there is src/hooks/")
