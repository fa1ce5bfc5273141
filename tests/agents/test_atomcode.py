"""AtomCode at the edges of its limits, and edits of its entries."""

import pytest

from memtui.model import Refused
from memtui.store import forms
from memtui.store.changes import editing
from tests.samples import ENTRIES, marked

GLOBAL = "~/.atomcode/memory.md"
# The header, an empty line and the heading of this project's scope, then the entry's "- ".
ROOM = 4000 - 79 - len("\n[Project: project]\n") - 2


def states(world, *words):
    return [row["state"] for row in world.json("list", *words)["sources"]]


def submit(world, line, **values):
    project = world.project()
    entry = next(e for e in project.analysis.memories if (e.scope, e.line) == ("project", line))
    world.save(editing.edit(project, forms.target_of(entry), values))


@pytest.mark.parametrize(
    ("length", "expected"),
    [
        (ROOM - 4, ["loaded", "loaded"]),
        (ROOM - 3, ["loaded", "skipped"]),
        (ROOM, ["loaded", "skipped"]),
        (ROOM + 1, ["cut", "skipped"]),
    ],
)
def test_the_block_of_4000_characters(world, length, expected):
    assert states(world.write({ENTRIES: f"- {'字' * length}\n- b\n"})) == expected


@pytest.mark.parametrize(("size", "first"), [(65_536, "loaded"), (65_537, "skipped")])
def test_the_tail_of_64_kib(world, size, first):
    assert states(world.write({ENTRIES: "- a\n- b\n".ljust(size, "#")})) == [first, "loaded"]


@pytest.mark.parametrize(("last", "oldest"), [(312, "loaded"), (313, "skipped")])
def test_the_budget_of_5_2(world, last, oldest):
    world.write({ENTRIES: f"- {'a' * last}\n" + "- {PAD:500:x}\n" * 6})
    assert states(world, "--agent-version", "5.2") == [oldest] + ["loaded"] * 6


def test_5_2_passes_over_a_misfit_and_sends_knowledge_last(world):
    entries = "- MARK_small\n- MARK_big {PAD:490:x}\n" + "- {PAD:500:x}\n" * 4
    world.write({ENTRIES: entries})
    world.write({".atomcode/knowledge/INDEX.md": "MARK_k {PAD:800:k}"})
    assert world.sent() == ["small", "k"]
    assert world.write(
        {ENTRIES: "", ".atomcode/knowledge/INDEX.md": "MARK_k {PAD:993: }MARK_x"}
    ).sent() == ["k"]


def test_a_pinned_entry_counts_before_the_tail(world):
    world.write(
        {ENTRIES: marked("MARK_pin", pinned=True) + "- MARK_old\n{PAD:66000:#}\n- MARK_new"}
    )
    assert world.sent() == ["pin", "new"]


@pytest.mark.parametrize(("version", "sent"), [("4.24", ["a"]), ("5.2", [])])
def test_a_blank_file_shadows_only_in_5_2(world, version, sent):
    assert (
        world.write({".atomcode.md": " ", "AGENTS.md": "MARK_a"}).sent("--agent-version", version)
        == sent
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"id": ""},
        {"id": "a" * 97},
        {"status": "old"},
        {"pinned": 1},
        {"topic": "t" * 129},
        {"expires_at": "2027-01-01"},
    ],
)
def test_a_malformed_marker_drops_its_scope(world, fields):
    assert world.write(
        {GLOBAL: "- MARK_g", ENTRIES: "- MARK_p\n" + marked("x", **fields)}
    ).sent() == ["g"]


def test_a_file_that_is_not_utf8_reads_as_empty_and_is_not_added_to(world):
    assert world.write({ENTRIES: "- MARK_a 中文记忆\n".encode("gbk")}).sent() == []
    assert "GBK" in world.refused("remember", "b")


def test_remember_and_forget_leave_other_lines_alone(world):
    world.write({ENTRIES: "# Tabs\r\n- Use TABS\r\n* tabs\r\n- keep", GLOBAL: "- no tabs\n"})
    world.ok("remember", "two\nlines")
    world.ok("remember", "mine", "--global")
    listed = world.ok("forget", "Tabs", "--yes")
    assert "[global] no tabs\n[project] Use TABS" in listed
    assert world.read(ENTRIES) == "# Tabs\r\n* tabs\r\n- keep\r\n- two lines"
    assert world.read(GLOBAL) == "- mine\n"


def test_no_entry_slips_behind_a_bom(world):
    world.write({ENTRIES: "\ufeff- foo\n- MARK_bar\n"}).ok("forget", "foo", "--yes")
    assert world.sent() == ["bar"]


def test_a_save_that_pushes_an_entry_out_warns(world):
    world.write({ENTRIES: "- mine\n"})
    assert "“mine” is dropped" in world.json("remember", "x" * 3950, "--global")["warnings"][0]


def test_the_marker_is_written_as_the_agent_wants_it(world):
    world.write({ENTRIES: "  " + marked("a", source="chat") + "- b\n"})
    submit(world, 1, status="outdated", topic="<x> -->", expires_at="2999-01-31")
    assert world.read(ENTRIES) == (
        '  > - a <!-- atomcode-memory:v1 {"id":"m-1","status":"outdated","pinned":false,'
        '"source":"chat","expires_at":"2999-01-31T00:00:00Z",'
        '"topic":"\\u003cx\\u003e --\\u003e"} -->'
        "\n- b\n"
    )
    submit(world, 2, pinned=True)
    assert [(row["reason"]["code"], row["type"]) for row in world.rows().values()] == [
        ("inactive", None),
        ("fits", "pinned"),
    ]


def test_no_marker_that_the_agent_would_refuse_is_written(world):
    world.write({ENTRIES: marked("a")})
    for values in ({"expires_at": "soon"}, {"topic": "t" * 129}):
        with pytest.raises(Refused, match="would refuse"):
            submit(world, 1, **values)
    assert "marker" in world.refused("remember", "x <!-- atomcode-memory:v1 {} -->")


def test_moving_to_the_local_scope_keeps_it_out_of_git(world):
    submit(world.write({ENTRIES: marked("a") + "- b\n"}), 1, scope="local")
    assert (world.read(ENTRIES), world.read(".atomcode/local/memory.md")) == ("- b\n", marked("a"))
    assert world.read(".atomcode/local/.gitignore") == "*\n"


def test_the_version_is_shown_and_can_be_overridden(world):
    world.write({ENTRIES: marked("a")})
    assert [world.json("list", *w)["version"] for w in ([], ["--agent-version", "4"])] == [
        "5.2",
        "4.24",
    ]
    assert "not 6" in world.refused("list", "--agent-version", "6")


def test_atomcodes_folder_variable_and_optional_marker_keys(world):
    world.monkeypatch.setenv("ATOMCODE_PROJECT_MEMORY_DIR", str(world.path("notes")))
    entry = '- MARK_a <!-- atomcode-memory:v1 {"id": "m-1"} -->\n'
    world.write({"notes/memory.md": entry, ENTRIES: "- MARK_usual\n"})
    assert world.sent("--agent", "atomcode") == ["a"]


def test_one_id_twice_drops_atomcodes_whole_scope(world):
    world.write({ENTRIES: marked("MARK_a") + marked("MARK_b", id="m-2")})
    assert world.sent() == ["a", "b"]
    assert world.write({ENTRIES: marked("MARK_a") + marked("MARK_b")}).sent() == []


def test_a_main_file_that_another_hides_is_listed(world):
    rows = world.write({".atomcode.md": "a", "AGENTS.md": "b"}).rows("--agent", "atomcode")
    assert rows["AGENTS.md"]["reason"]["code"] == "hidden"
