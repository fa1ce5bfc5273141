"""For each use case, the app and the command write the same bytes."""

import shlex

import pytest

from tests.driving import asynchronous, using
from tests.samples import ADVICE_LINE, CLAUDE_RULE, ENTRIES, MAIN, RULE, memory, rule, scoped
from tests.systems import need_links

LINKED = {RULE: "MARK_r\n", "README.md": f"[r]({RULE})"}
INDEXED = {"MEM/MEMORY.md": "- [A](user_a.md) — about A\n", "MEM/user_a.md": memory("A")}
SECTION = {MAIN: "# P\n[a](#api)\n\n## API\nSee [it](src/a.ts) in `src/`, and the rest.\n"}

# The files, the keys in the app, and the command.
USE_CASES = {
    "new rule": ({}, "n =r tab tab tab =src/** tab =Text ctrl+s enter", "rule new r --paths src/** --text Text"),
    "disable": ({RULE: "a"}, "space", "rule set r --disable"),
    "disable in settings": ({CLAUDE_RULE: "a"}, "space j enter", "rule set r --disable"),
    "rename": (LINKED, "R ctrl+u =s ctrl+s enter enter", "rule set r --name s"),
    "move": (LINKED, "V R j j enter enter", "rule set r --scope user"),
    "conditional": ({RULE: "a"}, "M =src/** enter enter", "rule set r --paths src/**"),
    "split": (SECTION, "l l l l M =src/** enter enter enter", f"rule split {MAIN} --section API --name api --paths src/**"),
    "copy": ({RULE: scoped("src/**", body="[a](../../src/a.ts)")}, "y enter enter", "rule copy r --to claude"),
    "start": ({}, "i enter enter", "init"),
    "rename the main file": ({"AGENTS.md": "a", RULE: "[a](../../AGENTS.md)"}, "i end enter enter", "init --rename"),
    "share": ({"CLAUDE.md": "a", "src/CLAUDE.md": "b", ".codex": {}}, "i end enter enter", "init --share"),
    "remember": ({}, "2 n =Use_tabs ctrl+s enter", "remember Use tabs"),
    "forget": (INDEXED, "2 j d enter", "forget 'about A'"),
    "forget an entry": ({ENTRIES: "- one\n- two\n"}, "2 d enter", "forget one"),
    "reindex": ({"MEM/user_a.md": memory("A")}, "w enter enter", "reindex"),
    "compress": ({MAIN: ADVICE_LINE + "- Other\n" + ADVICE_LINE}, "w enter", "compress"),
    "fix": ({RULE: rule("globs: ./src/**")}, "F enter", "check --fix"),
    "convert": ({RULE: "Use a configuração padrão".encode("cp1252")}, "f enter", "convert r"),
    "switch": ({}, "s enter", "auto-memory off"),
}  # fmt: skip


@pytest.mark.parametrize("name", USE_CASES)
@asynchronous
async def test_both_write_the_same_bytes_and_undo_alike(world, name):
    files, keys, command = USE_CASES[name]
    if name == "share":
        need_links()
    before = world.write(files | {"src/a.ts": ""}).tree()
    world.ok(*shlex.split(command), "--yes")
    by_command = world.tree()
    world.ok("undo")
    assert by_command != before == world.tree()
    async with using(world) as user:
        await user(keys)
        assert world.tree() == by_command
        await user("z enter")
    assert world.tree() == before
