"""A pattern without braces, as steps that a path is walked through."""

from collections.abc import Sequence
from typing import NamedTuple

from memtui.formats.globs.names import Style, name_test

GLOBSTAR = "**"
ANYWHERE = "**/"  # Like a globstar, but it crosses dot folders in every style.
STARS = (GLOBSTAR, ANYWHERE)


class Route(NamedTuple):
    """A state is the number of steps already taken."""

    steps: tuple[str, ...]
    style: Style

    def start(self) -> frozenset[int]:
        return self._closed({0})

    def advance(self, states: frozenset[int], name: str) -> frozenset[int]:
        reached = set()
        for at in states:
            if at == len(self.steps):
                continue
            step = self.steps[at]
            if step not in STARS:
                if name_test(step, self.style)(name):
                    reached.add(at + 1)
            elif step == ANYWHERE or self.style.dots or not name.startswith("."):
                reached.add(at)
        return self._closed(reached)

    def walk(self, names: Sequence[str]) -> tuple[int, frozenset[int]]:
        """How many names the route takes, and its states after the last of those."""
        states = self.start()
        for taken, name in enumerate(names):
            following = self.advance(states, name)
            if not following:
                return taken, states
            states = following
        return len(names), states

    def matches(self, names: Sequence[str]) -> bool:
        first = self.steps[0]
        if first not in STARS and not name_test(first, self.style)(names[0]):
            return False  # The usual miss, at a fraction of a walk's cost.
        taken, states = self.walk(names)
        return taken == len(names) and len(self.steps) in states

    def _closed(self, states: set[int]) -> frozenset[int]:
        for at in tuple(states):
            while at < len(self.steps) and self.steps[at] in STARS:
                at += 1
                states.add(at)
        return frozenset(states)
