"""The reader of ignore files gives git's own verdict."""

import random
import subprocess

import pytest

from memtui.agents.kit.loading.ignore_files import IgnoreFile, find_ignoring_line

PATTERNS = "a a/ /a b/ a/b a/b/ a/* a/** **/b * */ *.x b/*.x a/**/f.x f.x /f.x /* a/b/f.x".split()
FOLDERS = ("", "a/", "b/", "a/b/", "b/a/", "a/b/a/")
PATHS = [folder + name for folder in FOLDERS for name in ("f.x", "g.y")]


@pytest.mark.parametrize("seed", range(3))
def test_random_files_agree_with_git(world, seed):
    rng = random.Random(seed)
    world.write(dict.fromkeys(PATHS, "")).git()
    files = [IgnoreFile(world.cwd / name / ".gitignore", world.cwd / name) for name in ("a", "")]
    for _ in range(40):
        texts = []
        for file in files:
            lines = [rng.choice(["", "!"]) + rng.choice(PATTERNS) for _ in range(rng.randint(0, 4))]
            texts.append("\n".join(lines))
            file.path.write_text(texts[-1])
        command = ["git", "check-ignore", *PATHS]
        expected = subprocess.run(command, cwd=world.cwd, capture_output=True, text=True).stdout
        view = world.project().view
        ignored = [name for name in PATHS if find_ignoring_line(view, files, world.cwd / name)]
        assert ignored == expected.split(), texts
