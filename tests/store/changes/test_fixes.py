"""Fixes work together, and one that would do harm isn't offered."""

import pytest

from memtui.store.changes import fixes
from tests.checks.planting import finding, findings, planted
from tests.samples import (
    AWS_KEY,
    CLAUDE_RULE,
    INDEX,
    INDEX_LINE,
    RULE,
    rule,
    scoped,
)
from tests.systems import posix_only


@pytest.mark.parametrize(
    ("files", "code", "harm"),
    [
        ({"CLAUDE.md": "a", "AGENTS.md": f"Use {AWS_KEY}"}, "hidden", "an AWS access key, at AGENTS.md:1"),
        ({"CLAUDE.md": "a", "src/AGENTS.md": "b", ".github/instructions": {}}, "hidden", "Copilot CLI would get a second copy"),
        ({"CODEBUDDY.md": "See @a.bin, please", "a.bin": "a\0b"}, "import-punctuation", "a.bin, which isn't text"),
        ({"CLAUDE.md": "See @a.mdx, please", "a.mdx": "a"}, "import-punctuation", "end in .mdx are refused"),
        ({RULE: "\ufeff" + rule("alwaysApply: false")}, "frontmatter-bom", "CodeBuddy would lose 1 line"),
    ],
)  # fmt: skip
def test_a_harmful_fix_is_withheld_with_the_harm(world, files, code, harm):
    found = finding(world.write(files), code)
    assert (found["fix"], harm in found["message"]) == (None, True), found["message"]


def test_one_harmful_fix_holds_no_other_up(world):
    bom = {RULE: "\ufeff" + rule("alwaysApply: false"), "src/a.ts": ""}
    world.write(
        bom | {RULE + "c": "\ufeff" + rule("globs: src/**", "alwaysApply: false", body="b")}
    )
    world.run("check", "--fix", "--yes")
    assert {name: row["state"] for name, row in world.rows().items()} == {
        "r.md": "loaded",
        "r.mdc": "waiting",
    }


@pytest.mark.parametrize("main", ["CLAUDE.md", "CODEBUDDY.md"])
def test_a_mention_of_a_picture_is_no_import_that_went_wrong(world, main):
    world.write({main: "See @spec.pdf, and @logo.png.", "spec.pdf": "a", "logo.png": "b"})
    assert [row for row in world.json("check")["findings"] if row["fix"]] == []


def test_a_dry_run_lists_each_finding_as_fixed_or_as_left(world):
    world.write({"src/a.ts": "", RULE: scoped("./src/**"), RULE + "c": scoped("*.rs")})
    answer = world.json("check", "--fix", "--dry-run")
    assert [[row["code"] for row in answer[key]] for key in ("fixed", "findings")] == [
        ["dot-slash"],
        ["no-match"],
    ]
    assert world.read(RULE) == scoped("./src/**")


def test_fixes_follow_one_another_as_one_change(world):
    header = ['globs: ["./src/", "lib/**"] # code', "alwaysApply: False"]
    planted(world, {RULE: "\ufeff" + rule(*header).replace("\n", "\r\n"), INDEX: INDEX_LINE})
    assert "--yes" in world.refused("check", "--fix")
    world.ok("check", "--fix", "--yes")
    mended = rule("# code", "paths:", '  - "src/**"', '  - "lib/**"', "alwaysApply: false")
    assert world.read(RULE) == mended.replace("\n", "\r\n")
    assert world.read(INDEX) == "- A — about A\n"
    assert len(world.json("history")["changes"]) == 1


def test_a_fix_that_cannot_be_made_spares_the_others(world):
    planted(world, {RULE: rule("paths: ./文档/**").encode("gbk"), RULE + "c": scoped("./src/**")})
    world.run("check", "--fix", "--yes")
    assert world.read(RULE + "c") == scoped("src/**")


@posix_only("file names with stray bytes")
def test_a_fix_copies_no_secret_and_no_stray_byte_into_the_index(world):
    planted(world, {INDEX: "", "MEM/\udcfd.md": f"Use {AWS_KEY}"}).run("check", "--fix", "--yes")
    assert world.read(INDEX) == "- [\\xfd](%FD.md)\n"
    assert "not-in-index" not in [found["code"] for found in findings(world)]


def test_no_plain_fix_stops_a_rule_from_loading(world):
    planted(world, {RULE: "\ufeff" + rule("alwaysApply: false")}).run("check", "--fix", "--yes")
    assert world.sent() == ["r"]


def test_a_stale_pattern_is_removed_and_never_made_a_copy_of_another(world):
    project = planted(world, {RULE: scoped("src/**", "old/src/**")}).project().with_files()
    world.save(fixes.fix(project, project.findings([project.agent_name])[0]))
    assert world.read(RULE) == scoped("src/**")


@pytest.mark.parametrize(
    ("path", "sign"), [(CLAUDE_RULE, ".cursor/rules/a.mdc"), (RULE, ".codebuddy/memory/MEMORY.md")]
)
def test_globs_stays_where_an_editor_may_read_it(world, path, sign):
    planted(world, {path: rule('globs: "src/**"', "alwaysApply: false"), sign: "a"})
    world.run("check", "--fix", "--yes")
    assert 'globs: "src/**"' in world.read(path)
    assert 'paths:\n  - "src/**"' in world.read(path)


def test_a_boolean_whose_meaning_is_unclear_is_not_respelt(world):
    planted(world, {RULE: rule("enabled: maybe")})
    assert finding(world, "boolean-spelling")["fix"] is None


def test_a_pattern_is_not_moved_from_a_folder_that_is_still_there(world):
    planted(world, {RULE: scoped("src/*.rs"), "old/src/a.rs": ""})
    assert finding(world, "no-match")["fix"] is None


@pytest.mark.parametrize("settings", ["{}", '{"claudeMdExcludes": [".claude/rules/r.md"]}'])
def test_a_fix_of_settings_hides_no_harm_of_another_fix(world, settings):
    text = "".join(f"Take step {number} of the release.\n" for number in range(9))
    world.write({"CLAUDE.md": text, ".claude/rules/copy.txt": text})
    world.write({CLAUDE_RULE: "a", ".claude/settings.json": settings})
    found = finding(world, "wrong-extension")
    assert found["fix"] is None
    assert "would get a second copy" in found["message"]
