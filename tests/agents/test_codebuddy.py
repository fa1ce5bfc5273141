"""CodeBuddy's files and settings, where the recordings can't cover them."""

import pytest

from tests.samples import RULE, scoped

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "no-last-newline": lambda text: text.rstrip().encode(),
    "trailing-spaces": lambda text: text.replace("\n", "  \n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "GBK": lambda text: text.encode("gbk"),
}
# Each file, and the ways of saving it that change what CodeBuddy does.
FILES = {
    RULE: (scoped("*.ts", body="使用两个空格\n"), {"BOM", "UTF-16", "GBK"}),
    "MEM/MEMORY.md": ("- 使用两个空格\n", {"UTF-16", "GBK"}),
    ".codebuddy/settings.json": (
        '{\n// 关闭记忆\n"memory": {"autoMemoryEnabled": false}}\n',
        {"BOM", "UTF-16"},
    ),
    ".memtui.toml": ("# 团队预算\nbudget = 5000\n", set()),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them(world, name, way):
    def result():
        answer = world.json("list")
        tokens = answer["tokens"]
        return [row["state"] for row in answer["sources"]], tokens["fixed"], tokens["budget"]

    text, harmful = FILES[name]
    world.write({name: text, "a.ts": ""})
    clean = result()
    world.write({name: SAVED_AS[way](text)})
    if way in harmful:
        assert way in world.ok("list")
        assert way in world.run("check").out
    else:
        assert (result(), world.json("check")["findings"]) == (clean, [])


def test_codebuddys_language_is_shown(world):
    assert "French" in world.write({".codebuddy/settings.json": '{"language": "French"}'}).ok(
        "list"
    )
