"""Lines that say the opposite of each other."""

import pytest

from tests.samples import ENTRIES, INDEX, MAIN, RULE, SKILL, memory, scoped, skill


@pytest.mark.parametrize(
    ("first", "second", "codes"),
    [
        ("Always use tabs", "Never use tabs", ["conflict"]),
        ("# Style\n\n- Use enums.", "# Code\n\n- Don't use enums", ["conflict"]),
        ("Enable strict mode", "Disable strict mode", ["conflict"]),
        ("必须使用制表符缩进", "禁止使用制表符缩进", ["conflict"]),
        ("# P\n\n## Style\n\nWe like it plain.\n\n- Always use semicolons in TypeScript files.",
         "Never use semicolons in TypeScript.", ["conflict"]),
        ("Follow these rules:\n- Always use semicolons at the end of statements",
         "## Code\n- **No semicolons**", ["conflict"]),
        ("Always use semicolons; it is safer.",
         "Never use semicolons — Prettier removes them.", ["conflict"]),
        ("**IMPORTANT**: Never use default exports.",
         "Always use default exports for pages.", ["conflict"]),
        ("Use tabs for indentation", "Indent with 2 spaces", ["conflict"]),
        ("Use yarn for installing packages.", "Always use pnpm, never yarn.", ["conflict"]),
        ("```sh\nyarn install\n```", "Run `pnpm test` first", ["conflict"]),
        ("Package manager: npm", "使用 pnpm 安装依赖", ["conflict"]),
        ("We use Jest.", "Run the tests with vitest", ["conflict"]),
        ("Use poetry", "Use uv for all dependencies", ["conflict"]),
        ("Use pnpm.", "Don't use pnpm, use yarn.", ["conflict"]),
        ("Use single quotes", "Use double quotes", ["conflict"]),
        ("Prefer default exports", "Never use default exports, we got burned", ["conflict"]),
        ("Use pnpm.", "`npm install` is forbidden. 别使用 yarn", []),
        ("Use pnpm for the web app", "Use yarn for the mobile app", []),
        ("Use pnpm.", "Use npm to publish the package", []),
        ("Always run the tests", "Never run the tests in parallel", []),
        ("Never use any", "Use any in mocks", []),
        ("Use enums; but only if they are const", "Never use enums", []),
        ("In tests we are lax.\n\n- Use any", "Never use any", []),
        ("Use pnpm", "Never use yarn, and don't run `npm install`", []),
        ("Use pnpm", "First `npm install -g vercel`, then `npx x`", []),
        ("Use pnpm", "Use npm or yarn. If it fails, use bun", []),
        ("Use uv", "Run `uv pip install x`. Use pnpm", []),
        ("- [ ] 涉及核心功能", "- [ ] 不涉及核心功能", []),
        ("Always use tabs", "Never use spaces", []),
        ("# Go\n\nAlways use tabs", "# Python\n\nNever use tabs", []),
        ("In a hurry:\n- Skip the tests", "Never skip the tests", []),
        ("## Don't\n\n- Use tabs", "Never use tabs", []),
    ],
)  # fmt: skip
def test_conflicts(world, first, second, codes):
    found = world.write({MAIN: first, RULE: second}).json("check")["findings"]
    assert [(row["code"], row["path"]) for row in found] == [
        (code, str(world.path(RULE))) for code in codes
    ]


def conflicts(world):
    return [row for row in world.json("check")["findings"] if row["code"] == "conflict"]


@pytest.mark.parametrize(
    ("second", "count"), [("## Conventions", 1), ("## Backend", 0), ("## Bad style", 0)]
)
def test_two_sections_of_a_file_conflict_only_if_both_are_general(world, second, count):
    world.write({MAIN: f"## Style\n- Always use enums\n\n{second}\n- Never use enums\n"})
    assert len(conflicts(world)) == count


@pytest.mark.parametrize("says", [("Always use tabs", "Never use tabs"), ("Use yarn", "Use pnpm")])
def test_memories_and_skills_are_seen(world, says):
    first, second = says
    later = memory("A", body=f"{second}.\n\n**Why:** it broke once.\n").replace("about A", second)
    world.write({MAIN: first, "MEM/a.md": later, INDEX: "- [A](a.md)\n"})
    assert [row["path"] for row in conflicts(world)] == [str(world.path("MEM/a.md"))]
    world.write({MAIN: "Text", "MEM/b.md": memory("B", body=first)})
    assert len(conflicts(world)) == 1
    world.write({MAIN: first, "MEM/a.md": "Text", SKILL: skill("a", body=f"# A\n\n- {second}\n")})
    assert [(row["path"], row["line"]) for row in conflicts(world)] == [(str(world.path(SKILL)), 7)]


def test_entries_are_seen(world):
    world.write({ENTRIES: "- Always use tabs\n- Use yarn\n- Never use tabs\n- Use pnpm\n"})
    assert [row["line"] for row in conflicts(world)] == [3, 4]


def test_the_lock_file_says_which_rival_is_wrong(world):
    world.write({MAIN: "Use yarn", RULE: "Use pnpm", "pnpm-lock.yaml": ""})
    (found,) = conflicts(world)
    assert (found["path"], found["message"][-9:]) == (str(world.path(MAIN)), "uses pnpm")
    assert conflicts(world.write({"web/yarn.lock": ""})) == []


def test_rivals_for_different_folders_are_no_conflict(world):
    rules = {RULE: scoped("a/**", body="Use yarn"), RULE + "2.md": scoped("b/**", body="Use pnpm")}
    assert conflicts(world.write(rules | {"a/x": "", "b/x": ""})) == []
