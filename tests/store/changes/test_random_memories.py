"""Any text can be a memory in any agent's store, on seeded inputs."""

import os
import random

import pytest

from memtui.store.changes import editing, promote
from memtui.store.forms import form_of, target_of
from tests.driving import has
from tests.samples import CADAU, CADAU_TEA, ENTRIES, memory

SEEDS = range(int(os.environ.get("FUZZ_ROUNDS", "2")))
TABLE = (
    "| Title | Type | Day | Summary |\n|---|---|---|---|\n| Tea | liking | May | green is best |\n"
)
STORES = {
    "codebuddy": ({"MEM/MEMORY.md": "- [A](user_a.md) — a\n", "MEM/user_a.md": memory("A")}, []),
    "untyped": ({"MEM/MEMORY.md": "# I", ".codebuddy/settings.json": '{"memory": {"typedMemory": false}}'}, []),
    "claude": ({"~/.claude/projects/{ID:project}/memory/MEMORY.md": "# I\n", ".claude": {}}, []),
    "atomcode": ({ENTRIES: "# I\r\n- a\r\n"}, []),
    "kodacode": ({".kodacode/memories/a.md": "a"}, []),
    "cadau-table": (CADAU_TEA | {CADAU + "MEMORY.md": TABLE + "\nEnd\n"}, []),
    "cadau-titles": (CADAU_TEA | {CADAU + "MEMORY.md": "- Tea: green is best\n"}, []),
    "cadau-links": (CADAU_TEA | {CADAU + "MEMORY.md": "* [liking] [Tea](entries/liking-1.md) - green is best\n"}, []),
    "cadau-dated": (CADAU_TEA | {CADAU + "MEMORY.md": "- May: **Tea** green is best\n"}, []),
}  # fmt: skip
PIECES = [
    *" \n\t|[]()`*#:-\"'\\<>@&!{}%,…中😀\x1b\u2028\r",
    *["---", "\n---\n", "[the runbook](docs/deploy.md)", "](", "a.md", "liking-1.md", "Tea", "con"],
    *["type: x", "```", "<!--", "-->", "\n- ", "word " * 9, "true", "12"],
]
TEXTS = [
    "See [the runbook](docs/deploy.md)",
    "Use --- between documents",
    "a | b",
    "Tea",
    "x" * 300,
]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("store", STORES)
def test_any_text_is_remembered_listed_and_forgotten(world, store, seed):
    rng, before = random.Random(seed), world.write(STORES[store][0]).tree()
    count = len(world.json("list")["memories"])
    noise = ["".join(rng.choices(PIECES, k=rng.randint(1, 7))) for _ in range(20)]
    for text in [*TEXTS, *noise]:
        text += rng.choice([" ", "\n"]) + "zq9"
        world.ok("remember", "--", text)
        assert len(world.json("list")["memories"]) == count + 1, text
        assert {f["code"] for f in world.json("check")["findings"]} <= {"invisible"}, text
        changed = {
            p: data for p, (_, data) in world.tree().items() if data and before.get(p) != (_, data)
        }
        for path, data in changed.items():
            added = data.decode().replace(
                before.get(path, (0, b""))[1].decode().partition("\nEnd")[0], ""
            )
            assert "…" in text or "…" not in added, text
            assert "green" not in added and "May" not in added, text
            assert (
                store != "cadau-table"
                or "MEMORY" not in path
                or added.replace("\\|", "").count("|") == 5
            )
        assert len(world.json("forget", "zq9", "--yes")["memories"]) == 1, text
        assert world.tree() == before, text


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
        decision = rng.choice(["main", "rule"]) if project.analysis.rules else "main"
        world.save(promote.apply_decisions(project, {newest(project): decision}))
        held = b" ".join(data for _, data in world.tree().values() if data).decode()
        has(held, *(text.split()[0] for text in values.values()))
        for _ in range(3):
            world.ok("undo")
        assert world.tree() == before
