"""Each kind of loss that memtui guards against, with the right result."""

import os
import random
import subprocess
import sys

import pytest
import yaml

from memtui.text.encoding import decode
from tests.samples import CLAUDE_RULE, ENTRIES, RULE, marked, memory, rule, scoped
from tests.systems import WINDOWS, posix_only

MAIN = "CODEBUDDY.md"
STEP = "- Take a backup of the database first\n"
SEEDS = range(int(os.environ.get("FUZZ_ROUNDS", "2")))


@pytest.mark.parametrize("way", ["home", "link"])
@pytest.mark.parametrize("words", ["forget vpn", "compress"])
def test_a_file_that_is_seen_twice_is_edited_once(world, way, words):
    gone = marked("old VPN host", expires_at="2020-01-01T00:00:00Z")
    world.write({"~/" + ENTRIES: gone + "- never push to main\n"})
    if way == "link":
        world.write({ENTRIES: {"symlink": "{ROOT}/home/" + ENTRIES}})
    folder = str(world.home if way == "home" else world.cwd)
    answer = world.json(*words.split(), "--yes", "--agent", "atomcode", "-C", folder)
    assert world.read("~/" + ENTRIES) == "- never push to main\n"
    assert len(answer.get("memories", [0])) == 1


def test_forget_lists_all_that_it_removes(world):
    world.write({"MEM/MEMORY.md": "- Prefers pnpm\n- Likes tea\n"})
    assert [m["name"] for m in world.json("forget", "pnpm", "--yes")["memories"]] == [
        "Prefers pnpm"
    ]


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


SAMPLES = {
    "cp1252": ("Windows-1252", "Use a configuração padrão"),
    "big5": ("Big5", "請使用繁體中文回答問題"),
    "shift_jis": ("Shift-JIS", "日本語で答えてください"),
    "cp1251": ("Windows-1251", "Отвечай по-русски"),
    "gbk": ("GBK", "使用两个空格缩进"),
}


@pytest.mark.parametrize("codec", SAMPLES)
def test_an_encoding_is_a_guess_and_converting_shows_the_text(world, codec):
    name, text = SAMPLES[codec]
    world.write({RULE: scoped("a", body=text).encode(codec)})
    assert f"{name} (a guess)" in world.run("check").out
    world.ok("rule", "set", "r", "--paths", "b")
    assert world.path(RULE).read_bytes() == scoped("b", body=text).encode(codec)
    assert "--yes" in world.refused("convert", "r")
    assert f"+{text}" in world.ok("convert", "r", "--yes")
    assert world.read(RULE) == scoped("b", body=text)


def test_the_user_can_name_another_encoding(world):
    world.write({RULE: "Zażółć gęślą jaźń".encode("iso8859-2")})
    assert "no encoding is called nope" in world.refused("convert", "r", "--from", "nope")
    assert "isn't valid utf-8" in world.refused("convert", "r", "--from", "utf-8")
    assert "+Zażółć gęślą jaźń" in world.ok("convert", "r", "--from", "latin2", "--yes")
    assert "UTF-8 already" in world.refused("convert", "r", "--from", "latin2", "--yes")


@pytest.mark.parametrize(
    "data",
    [
        "日本語で答えてください".encode("cp932") + b"\xfb\xfc",  # A character with two spellings.
        "\ufeffText\n".encode("utf-16-be"),
        "中文规则".encode() * 9 + b"\xff",
    ],
)
def test_bytes_survive_whatever_the_guess(data):
    text, encoding = decode(data)
    assert (
        encoding.encode("a" + text).replace(encoding.encode("a")[len(encoding.bom) :], b"", 1)
        == data
    )


YAML_EDITS = [
    ('{paths: ["src/**"], priority: 1}', '{paths: ["b/**"], priority: 1}'),
    ("{priority: 1}", '{paths: ["b/**"], priority: 1}'),
    ("{\n  name: 中文,\n  paths: a, # why\n}", '{\n  name: 中文,\n  paths: ["b/**"], # why\n}'),
    ('paths: [\n  "a/**",\n  "c/**"\n]\nz: 1', 'paths:\n  - "b/**"\nz: 1'),
    ('paths: ["a/**",\n  "c/**"]\nz: 1', 'paths:\n  - "b/**"\nz: 1'),
    ('paths: [\n"a/**"\n]\n# on z\nz: 1', 'paths:\n  - "b/**"\n# on z\nz: 1'),
    ("paths: >-\n  a/**,\n  c/**\nz: 1", 'paths:\n  - "b/**"\nz: 1'),
    ("x: &all [a]\npaths: *all\nz: 1", 'x: &all [a]\npaths:\n  - "b/**"\nz: 1'),
    ("x: &a a\npaths:\n  - c\n  - *a\nz: 1", 'x: &a a\npaths:\n  - "b/**"\nz: 1'),
    ("  x: 1", '  x: 1\n  paths:\n    - "b/**"'),
]


@pytest.mark.parametrize(("before", "after"), YAML_EDITS)
def test_a_yaml_edit_keeps_every_other_key(world, before, after):
    world.write({CLAUDE_RULE: rule(before)}).ok("rule", "set", "r", "--paths", "b/**")
    assert world.read(CLAUDE_RULE) == rule(after)


def test_a_key_leaves_a_flow_mapping_alone(world):
    world.write({CLAUDE_RULE: rule("{paths: [a], priority: 1}")}).ok("rule", "set", "r", "--always")
    assert world.read(CLAUDE_RULE) == rule("{priority: 1}")


def test_codebuddy_replaces_a_wrapped_list_whole(world):
    world.write({RULE: rule('paths: [\n"a/**",\n"c/**"\n]', "z: 1")})
    world.ok("rule", "set", "r", "--paths", "b/**")
    values = yaml.safe_load(world.read(RULE).split("---")[1])
    assert values == {"paths": ["b/**"], "z": 1, "alwaysApply": False}


@pytest.mark.parametrize("name", [RULE, CLAUDE_RULE])
@pytest.mark.parametrize("anchored", ["paths: &p\n  - a", "paths: &p [a]", "paths:\n  - &p a"])
def test_an_edit_that_would_change_an_alias_is_memtuis_own_limit(world, name, anchored):
    world.write({name: rule(anchored, "globs: *p")})
    message = world.refused("rule", "set", "r", "--paths", "b/**")
    assert "memtui can't set `paths`" in message
    assert "isn't valid" not in message


def test_a_rename_keeps_the_very_file(world):
    os.link(world.write({RULE: "text"}).path(RULE), world.path("copy.md"))
    assert "hard links" in world.refused("rule", "set", "r", "--name", "s", "--disable")
    world.ok("rule", "set", "r", "--name", "a/s")
    assert world.path(".codebuddy/rules/a/s.md").samefile(world.path("copy.md"))
    world.ok("undo")
    assert world.path(RULE).samefile(world.path("copy.md"))


def test_a_read_only_rule_can_move_and_go_but_not_change(world):
    world.write({RULE: "text"}).path(RULE).chmod(0o444)
    before = world.tree()
    assert "read-only" in world.refused("rule", "set", "r", "--name", "s", "--disable")
    world.ok("rule", "set", "r", "--name", "s")
    world.ok("rule", "new", "t")
    world.ok("undo")
    world.ok("undo")
    assert world.tree() == before


@posix_only("numeric owners")
def test_the_owner_stays_through_a_move_an_edit_and_an_undone_deletion(world):
    if os.geteuid():
        pytest.skip("only root can give a file away")
    os.chown(world.write({"MEM/a.md": memory("A"), RULE: "x"}).path(RULE), 1234, 1235)
    os.chown(world.path("MEM/a.md"), 1234, 1235)
    world.ok("rule", "set", "r", "--name", "s", "--disable")
    world.ok("forget", "about", "--yes")
    world.ok("undo")
    for name in (".codebuddy/rules/s.md", "MEM/a.md"):
        assert (world.path(name).stat().st_uid, world.path(name).stat().st_gid) == (1234, 1235)


@pytest.mark.parametrize("flags", [[], ["--disable"]])
def test_a_rename_that_changes_only_letter_case(world, flags):
    world.write({RULE: "text"}).ok("rule", "set", "r", "--name", "R", *flags)
    assert os.listdir(world.path(RULE).parent) == ["R.md"]
    world.ok("undo")
    assert (os.listdir(world.path(RULE).parent), world.read(RULE)) == (["r.md"], "text")


@pytest.mark.skipif(not WINDOWS, reason="only Windows reserves these names")
@pytest.mark.parametrize("name", ["con", "NUL.md", "aux/x", "a./x"])
def test_a_name_that_windows_reserves(world, name):
    assert "Windows allows no file" in world.refused("rule", "new", name)


def unread(*words):
    """The exit code of a command whose output nobody reads."""
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "memtui", *words]
    code = subprocess.run(command, stdin=subprocess.PIPE, stdout=writer, stderr=writer).returncode
    os.close(writer)
    return code


def test_neither_the_change_nor_the_exit_code_depends_on_the_reader(world):
    world.write({ENTRIES: "- old\n" * 900 + "- kept\n", RULE: rule("globs: a")})
    assert [unread("check"), unread("check", "--format", "sarif"), unread("--help")] == [1, 1, 0]
    assert [unread("nope"), unread("forget", "old", "--yes", "--agent", "atomcode")] == [2, 0]
    assert world.read(ENTRIES) == "- kept\n"


def test_piped_output_is_utf8_whatever_the_locale(world):
    world.write({MAIN: "中文"}).monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = subprocess.run(
        [sys.executable, "-m", "memtui", "context"], input=b"", capture_output=True
    )
    assert "中文".encode() in done.stdout


CADAU = "backend/tmp/runtime/a/"
TEA = {CADAU + "memory/entries/liking-1.md": "# Tea\n\nx\n"}
TABLE = (
    "| Title | Type | Day | Summary |\n|---|---|---|---|\n| Tea | liking | May | green is best |\n"
)
STORES = {
    "codebuddy": ({"MEM/MEMORY.md": "- [A](user_a.md) — a\n", "MEM/user_a.md": memory("A")}, []),
    "untyped": ({"MEM/MEMORY.md": "# I", ".codebuddy/settings.json": '{"memory": {"typedMemory": false}}'}, []),
    "claude": ({"~/.claude/projects/{ID:project}/memory/MEMORY.md": "# I\n", ".claude": {}}, []),
    "atomcode": ({ENTRIES: "# I\r\n- a\r\n"}, []),
    "kodacode": ({".kodacode/memories/a.md": "a"}, []),
    "cadau-table": (TEA | {CADAU + "MEMORY.md": TABLE + "\nEnd\n"}, []),
    "cadau-titles": (TEA | {CADAU + "MEMORY.md": "- Tea: green is best\n"}, []),
    "cadau-links": (TEA | {CADAU + "MEMORY.md": "* [liking] [Tea](entries/liking-1.md) - green is best\n"}, []),
    "cadau-dated": (TEA | {CADAU + "MEMORY.md": "- May: **Tea** green is best\n"}, []),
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


def test_a_daily_note_is_forgotten_too(world):
    world.write(TEA)
    for text in ("one", "two\n- zq9\nthree", "four"):
        world.ok("remember", text, "--daily")
    (note,) = world.json("forget", "zq9", "--yes")["files"]
    assert world.read(note) == "- one\n- four\n"
