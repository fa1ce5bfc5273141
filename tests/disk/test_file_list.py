"""Which files count as the project's."""

import os

import pytest


def test_the_home_folder_is_not_searched_deeply_and_that_is_said(world):
    world.write({"~/a/CODEBUDDY.md": "a", "~/x/y/z/CODEBUDDY.md": "b"})
    shown = world.ok("list", "-C", str(world.home))
    assert ("a/CODEBUDDY.md" in shown, "z/" in shown, "left out" in shown) == (True, False, True)


@pytest.mark.parametrize("git", [True, False])
def test_match_honours_gitignore_with_git_and_without(world, git):
    ignores = {".gitignore": "dist/\n*.log\n!keep.log\n", "src/.gitignore": "gen.ts\n"}
    names = ["src/a.ts", "src/gen.ts", "dist/b.ts", "x.log", "keep.log", "文档/说明.ts"]
    world.write(ignores | dict.fromkeys(names, ""))
    world.git() if git else world.monkeypatch.setenv("PATH", "")
    assert world.json("match", "*.{ts,log}")["files"] == ["keep.log", "src/a.ts", "文档/说明.ts"]


def test_match_leaves_out_deleted_files_and_enters_inner_repositories(world):
    world.write({"a.ts": "", "b.ts": "", "inner/c.ts": ""}).git()
    world.git("init", "-q", "inner")
    world.git("add", "a.ts", "b.ts")
    world.path("a.ts").unlink()
    assert world.json("match", "*.ts")["files"] == ["b.ts", "inner/c.ts"]


def test_a_repositorys_configuration_runs_nothing(world):
    world.write({"a.ts": ""}).git()
    world.git("add", ".")
    world.git("config", "core.fsmonitor", "touch ran; echo")
    assert world.json("match", "*")["files"] == ["a.ts"]
    assert not world.path("ran").exists()


def test_a_new_file_beside_the_ones_that_were_read_is_no_change(world):
    view = world.write({"../notes/a.md": "a"}).project().view
    view.read(view.real(world.root / "notes/a.md"))
    world.write({"../notes/unrelated.txt": ""})
    os.utime(world.root / "notes", (1e9, 1e9))
    assert not view.has_changed()
    world.write({"../notes/a.md": "edited"})
    assert view.has_changed()
