"""A pattern without braces, as steps that a path is walked through.

A globstar may take any number of names, so a walk can be in several states at once. State n means
that the route's first n steps are done. For speed, a set of states is an integer with bit n set
for state n.
"""

from functools import lru_cache
from typing import NamedTuple

from memtui.formats.globs.names import Style, make_name_test

GLOBSTAR = "**"
ANYWHERE = "**/"  # Like a globstar, but it crosses dot folders in every style.
GLOBSTARS = (GLOBSTAR, ANYWHERE)

Names = tuple[str, ...]  # The parts of a path.
Steps = tuple[str, ...]  # The parts of a pattern.

_AT_START = 1 << 0  # The set of states in which no step is done.


class Route(NamedTuple):
    """One alternative of a pattern, cut at its slashes."""

    steps: Steps
    style: Style

    def matches(self, names: Names) -> bool:
        """Whether the route takes the whole path, with no step left over."""
        steps, style = self
        last_step = steps[-1]
        if last_step not in GLOBSTARS:
            # The file's name settles most misses, and many rules share their folders' cached walk.
            fits_last_step = make_name_test(last_step, style)
            if not fits_last_step(names[-1]):
                return False
            steps = steps[:-1]
            names = names[:-1]
        states = _walk(steps, style, names)  # Bit n is set if the first n steps can be done.
        all_steps_done = 1 << len(steps)
        return bool(states & all_steps_done)

    def steps_done_in(self, folders: Names) -> list[int]:
        """Return each number of steps that can be done on arriving in this folder.

        The list is empty if the route doesn't lead through the folder. The last step is for the
        file's name, and is never counted.
        """
        states = _walk(self.steps[:-1], self.style, folders)
        return [count for count in range(len(self.steps)) if states & (1 << count)]


@lru_cache(maxsize=2048)
def _walk(steps: Steps, style: Style, names: Names) -> int:
    """Return the states that the steps can be in after taking all the names, or 0 if they can't.

    Bit n of the result is set if the first n steps can be done by then.
    """
    globstar_states = 0
    for index, step in enumerate(steps):
        if step in GLOBSTARS:
            globstar_states |= 1 << index

    states = _skip_globstars(_AT_START, globstar_states)
    for name in names:
        next_states = 0
        for index, step in enumerate(steps):
            if not states & (1 << index):
                continue
            if step in GLOBSTARS:
                crosses_dots = style.matches_dots or step == ANYWHERE
                if crosses_dots or not name.startswith("."):
                    next_states |= 1 << index  # A globstar takes the name, and can take more.
            elif make_name_test(step, style)(name):
                next_states |= 1 << (index + 1)
        if not next_states:
            return 0
        states = _skip_globstars(next_states, globstar_states)
    return states


def _skip_globstars(states: int, globstar_states: int) -> int:
    """Return the states, with those added that are reached when a `**` matches no name.

    Bit n of `states` means that n steps can be done. Bit n of `globstar_states` means that step n,
    counted from 0, is `**`.
    """
    while True:
        after_globstars = (states & globstar_states) << 1
        widened = states | after_globstars
        if widened == states:
            return states
        states = widened
