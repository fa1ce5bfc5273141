"""A pattern without braces, as steps that a path is walked through."""

from functools import lru_cache
from typing import NamedTuple

from memtui.formats.globs.names import Style, name_test

GLOBSTAR = "**"
ANYWHERE = "**/"  # Like a globstar, but it crosses dot folders in every style.
STARS = (GLOBSTAR, ANYWHERE)

Names = tuple[str, ...]


class Route(NamedTuple):
    steps: tuple[str, ...]
    style: Style

    def walk(self, names: Names) -> tuple[int, int]:
        """How many names the route takes, and its states after the last of those.

        Bit n of the states is set if n steps can have been taken by then.
        """
        return _walk(self.steps, self.style, names)

    def matches(self, names: Names) -> bool:
        steps = self.steps
        if steps[-1] not in STARS:
            # The file's name settles most misses, and many rules share their folders.
            if not name_test(steps[-1], self.style)(names[-1]):
                return False
            steps, names = steps[:-1], names[:-1]
        taken, states = _walk(steps, self.style, names)
        return taken == len(names) and bool(states >> len(steps))


@lru_cache(maxsize=2048)
def _walk(steps: tuple[str, ...], style: Style, names: Names) -> tuple[int, int]:
    stars = sum(1 << at for at, step in enumerate(steps) if step in STARS)
    states = _closed(1, stars)
    for taken, name in enumerate(names):
        reached = 0
        for at, step in enumerate(steps):
            if not states >> at & 1:
                continue
            if step not in STARS:
                reached |= 2 << at if name_test(step, style)(name) else 0
            elif step == ANYWHERE or style.dots or not name.startswith("."):
                reached |= 1 << at
        if not reached:
            return taken, states
        states = _closed(reached, stars)
    return len(names), states


def _closed(states: int, stars: int) -> int:
    """A star may take no name at all."""
    while (states & stars) << 1 & ~states:
        states |= (states & stars) << 1
    return states
