"""A fix or a piece of advice that would do harm isn't offered, and each fix says what it did."""

import pytest

from tests.driving import asynchronous, has, using
from tests.samples import RULE, rule, scoped
from tests.systems import need_links

KEY = "AKIA" + "Q7R2MZ4W9T1BXK5D"
SAYING = "- Run the whole test suite before every commit.\n"
COPILOT_RULE = ".github/instructions/r.instructions.md"


def finding(world, code, *words):
    (found,) = (row for row in world.json("check", *words)["findings"] if row["code"] == code)
    return found


@pytest.mark.parametrize(
    ("files", "code", "harm"),
    [
        ({"CLAUDE.md": "a", "AGENTS.md": f"Use {KEY}"}, "hidden", "an AWS access key, at AGENTS.md:1"),
        ({"CLAUDE.md": "a", "AGENTS.md": "b", ".github/instructions": {}}, "hidden", "Copilot would get a second copy"),
        ({"CODEBUDDY.md": "See @a.bin, please", "a.bin": "a\0b"}, "import-punctuation", "a.bin, which isn't text"),
        ({"CLAUDE.md": "See @a.mdx, please", "a.mdx": "a"}, "import-punctuation", "end in .mdx are refused"),
        ({RULE: "\ufeff" + rule("alwaysApply: false")}, "frontmatter-bom", "CodeBuddy would lose 1 line"),
    ],
)  # fmt: skip
def test_a_harmful_fix_is_withheld_with_the_harm(world, files, code, harm):
    found = finding(world.write(files), code)
    assert (found["fix"], harm in found["message"]) == (None, True), found["message"]


@asynchronous
async def test_the_app_withholds_it_too(world):
    async with using(world, {"CLAUDE.md": "a", "AGENTS.md": f"Use {KEY}"}) as user:
        assert "no ready fix" in await user("3 j f")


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


def test_a_link_to_a_rule_is_no_copy_of_it(world):
    need_links()
    world.write({COPILOT_RULE: SAYING, "AGENTS.md": {"symlink": COPILOT_RULE}})
    (found,) = world.json("check")["findings"]
    assert (found["code"], found["path"]) == ("sent-twice", str(world.path("AGENTS.md")))
    assert "Delete" not in found["message"]


def test_a_copy_that_is_needed_is_not_advised_away(world):
    world.write({"src/a.ts": "", "lib/a.ts": "", RULE: scoped("src/**", body=SAYING)})
    world.write({RULE + "c": scoped("**/*.ts", body=SAYING)})
    has(finding(world, "repeated")["message"], "Keep this copy", "for lib/a.ts")
    world.write({RULE + "c": scoped("src/*.ts", body=SAYING)})
    assert finding(world, "repeated")["message"].endswith("Delete one copy")


def test_a_dry_run_lists_each_finding_as_fixed_or_as_left(world):
    world.write({"src/a.ts": "", RULE: scoped("./src/**"), RULE + "c": scoped("*.rs")})
    answer = world.json("check", "--fix", "--dry-run")
    assert [[row["code"] for row in answer[key]] for key in ("fixed", "findings")] == [
        ["dot-slash"],
        ["no-match"],
    ]
    assert world.read(RULE) == scoped("./src/**")


def test_convert_keeps_its_other_notes(world):
    need_links()
    data = "Use a configuração padrão".encode("cp1252")
    world.write({"~/r.md": data, "CODEBUDDY.md": {"symlink": "../home/r.md"}})
    first, second = world.json("convert", "CODEBUDDY.md", "--yes")["notes"]
    assert ("leads out of the project" in first, "--from" in second) == (True, True)


@pytest.mark.parametrize(
    ("valid", "other", "codec"),
    [
        ("# Règles — café\n", "it’s fine\n", "cp1252"),
        ("A\ncafé, and ", "it’s fine\n", "cp1252"),
        ("Déjà vu\n", "Use a configuração padrão, não a antiga\n", "cp1252"),
        ("使用两个空格\n", "提交前运行测试，每次都要\n", "gbk"),
    ],
)
def test_convert_keeps_what_is_valid_utf8(world, valid, other, codec):
    world.write({RULE: valid.encode() + other.encode(codec)})
    assert "the first on line 2" in world.refused("convert", "r", "--yes")
    world.ok("convert", "r", "--from", codec, "--yes")
    assert world.read(RULE) == valid + other


def test_a_switch_names_the_settings_file_that_is_broken(world):
    world.write({"~/.codex/config.toml": "a = "})
    said = world.refused("auto-memory", "on", "--scope", "project", "--agent", "codex")
    has(said, str(world.path("~/.codex/config.toml")), "isn't valid TOML")


@asynchronous
async def test_spaces_in_the_path_box_are_no_path_to_pin(world):
    async with using(world, {RULE: scoped("src/**")}) as user:
        assert "Pin this verdict" not in await user("p space escape ?")
        assert "Pin this verdict" in await user("escape p =src/a escape ? / =pin")
