"""Compress: plain tidying, and rewriting by the user's own command."""

import io
import sys

import pytest

from tests.projects import kept_memories, write_alike_memories
from tests.samples import ADVICE_LINE, ENTRIES, MAIN, RULE, marked, memory, scoped
from tests.systems import python_command

STEP = "- Take a backup of the database first\n"


def python(script):
    return python_command("import sys, time\n" + script)


def test_repeats_go_and_structure_stays(world):
    table, steps = "| a b c d e |\n" * 2, "1. Build it all\n" * 2
    kept = f"```\n{ADVICE_LINE}{ADVICE_LINE}```\n\n{table}\n{steps}\n# Only\n{ADVICE_LINE}"
    before = world.write({MAIN: f"# T\n{ADVICE_LINE}- Other\n{ADVICE_LINE}\n{kept}"}).tree()
    assert "--yes" in world.refused("compress")
    assert "Saves ~9 tokens" in world.ok("compress", "--yes")
    assert world.read(MAIN) == f"# T\n{ADVICE_LINE}- Other\n\n{kept}"
    world.ok("undo")
    assert world.tree() == before


def test_a_later_file_loses_the_line_and_a_named_file_limits_the_work(world):
    world.write({MAIN: ADVICE_LINE * 2, RULE: scoped("a", body=ADVICE_LINE + "- More\n")})
    world.ok("compress", "r", "--yes")
    assert (world.read(MAIN), world.read(RULE)) == (ADVICE_LINE * 2, scoped("a", body="- More\n"))


@pytest.mark.parametrize(
    "files",
    [
        {MAIN: ADVICE_LINE + ADVICE_LINE.replace("each", "every")},
        {"~/.codebuddy/CODEBUDDY.md": ADVICE_LINE, MAIN: ADVICE_LINE},
        {"../" + MAIN: ADVICE_LINE, MAIN: ADVICE_LINE},
        {MAIN: ADVICE_LINE + "\n@AGENTS.md\n", "AGENTS.md": ADVICE_LINE},
    ],
)
def test_what_is_in_doubt_is_left_to_the_user(world, files):
    answer = world.write(files).json("compress", "--yes")
    assert (answer["written"], "left for you" in answer["notes"][0]) == (False, True)


def test_the_user_chooses_between_near_copies(world):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    world.monkeypatch.setattr(sys, "stdin", Terminal("2\ny\n"))
    world.write({MAIN: ADVICE_LINE + ADVICE_LINE.replace("each", "every")}).ok("compress")
    assert world.read(MAIN) == ADVICE_LINE.replace("each", "every")


def test_entries(world):
    pinned, expired = (
        marked("tabs", pinned=True),
        marked("x", id="m-2", expires_at="2020-01-01T00:00:00Z"),
    )
    world.write({ENTRIES: f"# T\n- tabs\n{pinned}{expired}- b\n- b\n"}).ok("compress", "--yes")
    assert world.read(ENTRIES) == f"# T\n{pinned}- b\n"


def test_memory_files_and_index_drift(world):
    world.write({".kodacode/memories/a.md": "same", ".kodacode/memories/b.md": "same\n"})
    world.ok("compress", "--yes")
    assert len(list(world.path(".kodacode/memories").iterdir())) == 1
    world.write({"MEM/MEMORY.md": "- [G](gone.md)\n", "MEM/user_a.md": memory("A")})
    world.ok("compress", "--yes", "--agent", "codebuddy")
    assert world.read("MEM/MEMORY.md") == "- [A](user_a.md) — about A\n"


def test_a_rewrite_keeps_the_frontmatter_and_lists_what_vanished(world):
    body = "Please run `make all` in src/app within 30 s, see https://example.org/a and `x`.\r\n"
    world.write({RULE: scoped("a", body=body)})
    script = (
        "assert 'Shorten' in (t := sys.stdin.read()) and 'paths' not in t; print('Use `x`; $HOME')"
    )
    answer = world.json("compress", "r", "--with", python(script), "--yes")
    assert answer["notes"][0].endswith("`make all`, src/app, 30, https://example.org/a")
    assert world.read(RULE) == scoped("a", body="Use `x`; $HOME\r\n")


@pytest.mark.parametrize(
    ("script", "note"), [("print()", "empty"), ("while 1: print('long')", "not shorter")]
)
def test_a_rewrite_must_be_shorter_and_not_empty(world, script, note):
    answer = world.write({MAIN: ADVICE_LINE}).json("compress", "--with", python(script), "--yes")
    assert (answer["written"], answer["notes"][0].endswith(note)) == (False, True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (python("time.sleep(600)"), "no answer in 1 s"),
        (python("sys.exit('no key')"), "code 1. no key"),
        ("no-such-model", "wasn't found"),
        ("", "wasn't found"),
        ('"', "can't read"),
    ],
)
def test_a_command_that_fails(world, command, cause):
    limit = "1" if "sleep" in command else "60"
    assert cause in world.write({MAIN: ADVICE_LINE}).refused(
        "compress", "--with", command, "--timeout", limit, "--yes"
    )


def test_settings_are_never_given_to_a_model_command(world):
    world.write({".codebuddy/settings.json": '{"key": '})
    model = python_command("print(input())")
    assert "holds settings" in world.refused("compress", "settings.json", "--with", model, "--yes")


@pytest.mark.parametrize(
    "files",
    [
        {MAIN: f"## Staging\n{STEP}- Deploy\n\n## Production\n{STEP}- Tag\n"},
        {MAIN: f"Staging\n---\n{STEP}- Deploy\n\nProduction\n---\n{STEP}- Tag\n"},
        {MAIN: f"For staging:\n{STEP}- Deploy\n\nFor production:\n{STEP}- Tag\n"},
        {MAIN: f"**Staging**\n\n{STEP}- Deploy\n\n**Production**\n\n{STEP}- Tag\n"},
        {MAIN: f"To stage, do this.\n\n{STEP}\nTo release, do this.\n\n{STEP}- Tag\n"},
        {MAIN: f"- Staging\n  {STEP}- Production\n  {STEP}"},
        {MAIN: f"# A\n## Steps\n{STEP}- a\n# B\n## Steps\n{STEP}- b\n"},
        {MAIN: f"## Example\n{STEP}- a\n## Example\n{STEP}- b\n"},
        {MAIN: f"<staging>\n\n{STEP}- a\n\n<production>\n\n{STEP}- b\n"},
        {MAIN: f"# Staging\n{STEP}- Deploy\n", RULE: f"# Production\n{STEP}- Tag\n"},
        {ENTRIES: f"## Staging\n{STEP}## Production\n{STEP}"},
    ],
)
def test_a_step_of_another_procedure_is_no_repeat(world, files):
    answer = world.write(files).json("compress", "--yes")
    assert (answer["written"], answer["notes"], world.json("check")["findings"]) == (False, [], [])


def test_the_command_asks_the_same_questions(world):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    write_alike_memories(world).monkeypatch.setattr(sys, "stdin", Terminal("2\n1\ny\n"))
    assert "---" not in world.ok("compress").partition("(deleted)")[0]
    assert kept_memories(world) == ["b"]
