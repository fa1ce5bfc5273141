"""Converting a file to UTF-8."""

import pytest

from tests.projects import SPLIT_INTO_SQL
from tests.samples import MAIN, RULE, scoped
from tests.systems import need_links


@pytest.mark.parametrize(
    "command", [(*SPLIT_INTO_SQL, "Style"), ("rule", "copy", "r", "--to", "claude", "--yes")]
)
def test_text_in_a_guessed_encoding_is_not_carried_elsewhere(world, command):
    data = "## Style\n\nUse a configuração padrão, não a antiga.\n".encode("cp1252")
    assert "memtui convert" in world.write({MAIN: data, RULE: data}).refused(*command)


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


@pytest.mark.parametrize("count", [1, 8])
def test_check_names_the_command_that_converts(world, count):
    data = "使用制表符缩进，不要使用空格。\n".encode("gbk")
    world.write({f".codebuddy/rules/r{number}.md": data for number in range(count)})
    printed = world.run("check").out
    assert "memtui convert: Convert it" in printed
    assert "in the app: Convert it" not in printed
