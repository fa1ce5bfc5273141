"""A view with drafted links shows what the disk would, and leaves other views as they were."""

import random

import pytest

from memtui.disk.view import DiskView
from memtui.model import Blob
from tests.fuzzing import SEEDS

LINKS = ("k", "l", "a/m")
TARGETS = ("a", "b", "a/c", "k", "l", "k/c", "l/f", "gone")
NAMES = ("", "/f", "/c", "/c/f", "/m", "/m/f")


def look(view):
    """What a view says of every path that a link could reach."""
    seen = {}
    for link in LINKS:
        for name in NAMES:
            path = view.path(link + name)
            is_folder = view.kind(path) == "folder"
            seen[link + name] = (is_folder, view.read(path).data, view.children(path))
    return seen


@pytest.mark.parametrize("seed", range(len(SEEDS) * 5))
def test_drafted_links_read_as_they_do_once_saved(world, seed):
    rng = random.Random(seed)
    world.write({"a/f": "1", "a/c/f": "2", "b/f": "3"})
    for link in LINKS:
        world.write({link: {"symlink": str(world.path(rng.choice(TARGETS)))}})
    environment = world.project().environment
    before = look(DiskView(environment))

    drafts = {}
    for link in rng.sample(LINKS, 2):
        target = world.path(rng.choice(TARGETS))
        drafts[world.path(link)] = rng.choice([Blob(), Blob(link=str(target))])
    base = DiskView(environment)
    drafted = look(base.with_drafts(drafts))
    assert look(base) == before

    for path, blob in drafts.items():
        path.unlink()
        if blob.link:
            path.symlink_to(blob.link)
    assert drafted == look(DiskView(environment))
