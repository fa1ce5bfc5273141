"""Files whose lines end in a lone CR: the cause is named, and no edit does more than it says."""

import pytest

from memtui.model import Refused, Target
from memtui.store.changes import editing, memories, promote
from memtui.text.lone_cr import convert_lone_crs, find_joined_line
from tests.samples import (
    CADAU,
    CADAU_TEA,
    CLAUDE_MEMORIES,
    CLAUDE_RULE,
    ENTRIES,
    INDEX,
    INDEX_LINE,
    MAIN,
    SHARED_SKILL,
    marked,
    memory,
    rule,
    skill,
)

CAUSE = "its lines end in a lone CR"
MEMORY = "MEM/user_a.md"
SECTIONS = "# Title\n\n## Tests\n\nRun them.\n\n## Style\n\nShort lines.\n"


def old_mac(text):
    return text.replace("\n", "\r")


def findings(world, agent):
    return world.json("check", "--agent", agent)["findings"]


@pytest.mark.parametrize(
    ("text", "line", "converted"),
    [
        ("a\r\rb\r", 1, "a\n\nb\n"),
        ("a\r\nb\rc\r\n", 2, "a\r\nb\r\nc\r\n"),
        ("a\r\r\nb\r\r\n", 0, "a\r\nb\r\n"),
        ("a\nb\r\nc", 0, "a\nb\r\nc"),
    ],
)
def test_only_lone_crs_are_found_and_converted(text, line, converted):
    assert (find_joined_line(text), convert_lone_crs(text)) == (line, converted)


MISREAD = [
    ("codebuddy", MEMORY, memory("A"), {INDEX: INDEX_LINE}, "memory-type"),
    ("claude", CLAUDE_MEMORIES + "user_a.md", memory("A"), {CLAUDE_MEMORIES + "MEMORY.md": INDEX_LINE}, "memory-type"),
    ("claude", CLAUDE_RULE, rule("paths: src/**"), {"src/a": ""}, "frontmatter-misplaced"),
    ("copilot", SHARED_SKILL, skill("a"), {}, "frontmatter-misplaced"),
    ("cursor", ".cursor/rules/r.mdc", rule("alwaysApply: true"), {}, "line-ends"),
    ("atomcode", ENTRIES, "- a\n- b\n", {}, "line-ends"),
    ("atomcode", ENTRIES, "# Title\n- a\n", {}, "line-ends"),
    ("atomcode", ENTRIES, marked("a") + marked("b", id="m-2"), {}, "bad-marker"),
    ("codex", "AGENTS.md", SECTIONS, {}, "line-ends"),
    ("gemini", "~/.gemini/GEMINI.md", SECTIONS, {}, "line-ends"),
    ("kodacode", ".kodacode/memories/a.md", "a\nb\n", {}, "line-ends"),
    ("codebuddy-ide", ".codebuddy/memory/MEMORY.md", "- a\n- b\n", {}, "line-ends"),
    ("cadau", CADAU + "MEMORY.md", "# Index\n- Tea: green\n", CADAU_TEA, "line-ends"),
]  # fmt: skip


@pytest.mark.parametrize(("agent", "name", "text", "others", "code"), MISREAD)
def test_one_finding_names_the_cause_and_its_fix_gives_the_clean_file(
    world, agent, name, text, others, code
):
    world.write(others | {name: old_mac(text)})
    (finding,) = findings(world, agent)
    assert finding["code"] == code
    assert CAUSE in finding["message"]
    world.ok("check", "--fix", "--yes", "--agent", agent)
    assert world.read(name) == text


def test_the_verdict_stays_what_the_agent_does(world):
    world.write({ENTRIES: "- a\r- b\r", "AGENTS.md": "a\rb\r"})
    sent = world.json("context", "--agent", "atomcode")["startup"]
    assert [part["text"] for part in sent] == ["a\rb", "a\r- b"]
    severities = [finding["severity"] for finding in findings(world, "atomcode")]
    assert severities == ["error", "info"]


REFUSED = [
    ({ENTRIES: "- tea\r- jam\r"}, "forget tea --yes"),
    ({ENTRIES: "# Title\r- tea\r- jam\r"}, "forget tea --yes"),
    ({".codebuddy/memory/MEMORY.md": "- tea\r- jam\r"}, "forget tea --yes --agent codebuddy-ide"),
    ({INDEX: old_mac(INDEX_LINE + "- jam\n"), MEMORY: memory("A")}, "forget Text --yes"),
    ({INDEX: old_mac(INDEX_LINE + "- jam\n")}, "reindex --yes"),
    (CADAU_TEA | {CADAU + "MEMORY.md": "- Tea: green\r- jam\r"}, "forget x --yes"),
    ({MAIN: old_mac(SECTIONS)}, f"rule split {MAIN} --section Tests --name t --paths src/**"),
    ({MAIN: old_mac(SECTIONS)}, f"rule split {MAIN} --section Tests --name t --skill Tests"),
    ({CLAUDE_RULE: old_mac(rule("paths: src/**"))}, f"rule copy {CLAUDE_RULE} --to cursor --yes"),
    ({CLAUDE_RULE: old_mac(rule("paths: src/**"))}, "rule set r --skill Tests"),
    ({".cursor/rules/r.mdc": old_mac(rule("globs: a", "x: y"))}, "rule set r --paths b"),
]


@pytest.mark.parametrize(("files", "command"), REFUSED)
def test_an_edit_by_lines_is_refused_with_the_cause(world, files, command):
    assert CAUSE in world.write(files).refused(*command.split())


def test_an_entry_is_not_edited_moved_or_promoted_with_those_behind_it(world):
    project = world.write({ENTRIES: "- tea\r- jam\n- oil\n", "AGENTS.md": "a\n"}).project()
    entry = project.analysis.memories[0]
    with pytest.raises(Refused, match=CAUSE[4:]):
        editing.edit(project, Target("memory", entry.path, entry.key), {"body": "milk"})
    with pytest.raises(Refused, match=CAUSE[4:]):
        memories.reorder(project, entry, 1)
    with pytest.raises(Refused, match=CAUSE[4:]):
        promote.apply_decisions(project, {entry: "main"})


def test_remember_adds_a_line_of_its_own(world):
    world.write({ENTRIES: "- tea\r- jam\r"}).ok("remember", "oil")
    assert world.read(ENTRIES) == "- tea\r- jam\r\n- oil"


def test_a_new_memory_gets_no_lone_cr(world):
    world.write({INDEX: ""}).ok("remember", "tea\rjam", "--name", "A", "--type", "user")
    assert world.read(MEMORY).endswith("---\ntea\njam\n")


def test_reindex_describes_a_memory_as_its_author_sees_it(world):
    world.write({INDEX: "", MEMORY: old_mac(memory("A"))}).ok("reindex", "--yes")
    assert world.read(INDEX) == INDEX_LINE


def test_compress_says_what_it_could_not_search(world):
    assert f"Repeats in {MAIN} may be missed: {CAUSE}" in world.write({MAIN: "a\rb"}).ok("compress")


def test_a_stray_cr_is_converted_only_when_asked(world):
    text = "One\nTwo\nThree\rFour\n"
    world.write({MAIN: text}).ok("check", "--fix", "--yes")
    assert world.read(MAIN) == text
    assert f"Convert the line ends of {MAIN}" in world.ok("convert", MAIN, "--yes")
    assert world.read(MAIN) == "One\nTwo\nThree\nFour\n"


def test_a_conversion_with_a_side_effect_is_left_to_convert(world):
    world.write({ENTRIES: "# Title\r- tea\r", "~/" + ENTRIES: "- tea\n"})
    (finding,) = findings(world, "atomcode")
    assert "`memtui convert` mends that, but then AtomCode would get a second" in finding["message"]


def test_settings_that_stop_the_agent_are_converted_when_asked(world):
    config = "~/.codex/config.toml"
    world.write({config: 'model = "x"\r[features]\r', "AGENTS.md": "a"})
    (finding,) = findings(world, "codex")
    assert finding["message"] == f"the agent won't start: {CAUSE}"
    assert not finding["fix"]["automatic"]
    world.ok("convert", str(world.path(config)), "--yes", "--agent", "codex")
    assert world.read(config) == 'model = "x"\n[features]\n'
