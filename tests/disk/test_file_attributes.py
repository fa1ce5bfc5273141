"""A save keeps a file's links, mode, owner and encoding."""

import os

import pytest

from tests.samples import INDEX, RULE, memory, scoped
from tests.systems import posix_only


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


def test_gbk_and_the_mode_stay(world):
    world.write({RULE: scoped("a/**", body="使用两个空格\n").encode("gbk")}).path(RULE).chmod(0o640)
    mode = world.path(RULE).stat().st_mode
    world.ok("rule", "set", "r", "--paths", "b/**")
    assert world.path(RULE).read_bytes() == scoped("b/**", body="使用两个空格\n").encode("gbk")
    assert world.path(RULE).stat().st_mode == mode
    assert "would not read `paths` back" in world.refused("rule", "set", "r", "--paths", "文档/**")


def test_saving_through_a_link_keeps_it_and_names_the_real_file(world):
    world.write({"../team/r.md": "text", RULE: {"symlink": "{ROOT}/team/r.md"}})
    assert f"The real file is {world.root}/team/r.md" in world.ok("rule", "set", "r", "--disable")
    assert world.path(RULE).is_symlink()
    assert "enabled: false" in world.read("../team/r.md")


def test_hard_links_are_not_cut(world):
    os.link(world.write({RULE: "text"}).path(RULE), world.path("copy.md"))
    assert "hard links" in world.refused("rule", "set", "r", "--disable")


@posix_only("modes")
def test_deleting_a_file_leaves_the_mode_of_its_other_name_alone(world):
    world.write({"MEM/user_a.md": memory("A")}).path("MEM/user_a.md").chmod(0o644)
    os.link(world.path("MEM/user_a.md"), world.path("copy.md"))
    world.ok("forget", "about A", "--yes")
    assert not world.path("MEM/user_a.md").exists()
    assert world.path("copy.md").stat().st_mode & 0o777 == 0o644


def test_a_guessed_encoding_is_noted_only_when_the_new_text_depends_on_it(world):
    world.write({INDEX: "- Use a configuração padrão\n".encode("cp1252")})
    world.write({RULE: scoped("a/**", body="Use a configuração padrão\n").encode("cp1252")})
    assert "is written in" not in world.ok("rule", "set", "r", "--paths", "b/**")
    assert "is written in Windows-1252" in world.ok("remember", "Café")
