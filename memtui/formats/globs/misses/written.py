"""A pattern in the parts that its author wrote, so that a cause or an edit can speak of those."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memtui.formats.globs.dialects import Dialect
from memtui.formats.globs.names import Style, is_literal, name_test
from memtui.formats.globs.route import ANYWHERE, GLOBSTAR, Names

_CHOICES = re.compile(r"\{[^{}]*\}")


class Written(NamedTuple):
    """`src/*.{ts,tsx}` has the folder `src` and the name `*.{ts,tsx}`.

    `ANYWHERE` stands among the folders where the agent crosses folders though no `**` is written.
    """

    dialect: Dialect
    style: Style
    lead: str  # A leading / or ./
    folders: Names
    name: str  # Empty if any name will do.
    trail: str  # A trailing slash.

    @property
    def text(self) -> str:
        steps = [step for step in (*self.folders, self.name) if step not in ("", ANYWHERE)]
        return self.lead + "/".join(steps) + self.trail

    def fits(self, step: str, name: str) -> bool:
        """Whether one step of the pattern takes one name of a path."""
        return any(name_test(choice, self.style)(name) for choice in self.choices(step))

    def choices(self, step: str) -> Names:
        """The step with its braces expanded."""
        return _choices(self.dialect, step)

    def with_folders(self, start: int, end: int, *steps: str) -> "Written":
        """The same, with these steps in the place of `folders[start:end]`."""
        return self._replace(folders=(*self.folders[:start], *steps, *self.folders[end:]))

    def with_style(self, **changes: bool) -> "Written":
        return self._replace(style=self.style._replace(**changes))


@lru_cache(maxsize=4096)
def _choices(dialect: Dialect, step: str) -> Names:
    return tuple(dialect.alternatives(step))


@lru_cache(maxsize=4096)
def parse(dialect: Dialect, pattern: str) -> Written:
    """The pattern must have routes, and no slash inside braces."""
    route = dialect.compile(pattern).routes[0]
    if not dialect.escapes:
        pattern = pattern.replace("\\", "/")
    body = re.sub(r"^\.?/+", "", pattern)
    lead = pattern.removesuffix(body)
    steps = [step for step in body.split("/") if step]
    at_any_depth = route.steps[0] == ANYWHERE
    if not steps or (at_any_depth and set(steps) == {GLOBSTAR}):
        steps = ["*"]
    trail = "/" if body.endswith("/") else ""

    *folders, name = steps
    if name == GLOBSTAR:
        folders, name = steps, ""
    elif dialect.takes_folders and name == "*":
        folders.append(ANYWHERE)
    elif dialect.takes_folders and (trail or _is_folder_name(name, is_alone=not folders)):
        folders, name = [*steps, ANYWHERE], ""
    if at_any_depth and steps[0] != GLOBSTAR:
        folders = [ANYWHERE, *folders]
    return Written(dialect, route.style, lead, tuple(folders), name, trail)


def _is_folder_name(name: str, is_alone: bool) -> bool:
    """A guess, where a last name may be a file's or a folder's: `docs`, but not `Makefile`."""
    if not is_literal(name) or "." in name[1:]:
        return False
    if name.startswith(".") and is_alone:
        return False
    return not (name.isupper() or name.endswith("file"))


def with_choice(step: str, old: str, new: str) -> str:
    """A step that takes `new` wherever it takes `old`: `*.ts` becomes `*.{ts,tsx}`.

    The last `old` that stands as a word of its own is meant. With none, the step is unchanged.
    """
    words = list(re.finditer(rf"(?<![^\W_]){re.escape(old)}(?![^\W_])", step))
    if not words:
        return step
    start, end = words[-1].span()
    for group in _CHOICES.finditer(step):
        is_inside = group.start() < start < group.end()
        if is_inside and step[start - 1] in "{," and step[end] in ",}":
            closing = group.end() - 1
            return f"{step[:closing]},{new}{step[closing:]}"
    return f"{step[:start]}{{{old},{new}}}{step[end:]}"


def or_else(step: str, new: str) -> str:
    """A step that takes another name too: `api` becomes `{api,apis}`."""
    if _CHOICES.fullmatch(step):
        return f"{step[:-1]},{new}}}"
    return f"{{{step},{new}}}"


class Fork(NamedTuple):
    """A pattern with braces that hold whole paths, as `{src/api,lib}/*.ts` has."""

    before: str
    branches: list[str]
    after: str

    def along(self, branch: str) -> str:
        return self.before + branch + self.after

    def edited(self, branch: str, new: str) -> str:
        """The whole pattern, once the one along a branch has become `new`. Empty if it can't be."""
        before, branches, after = self
        if new.startswith(before + branch) and not new.endswith(after):
            after = new.removeprefix(before + branch)
        elif new.endswith(branch + after) and not new.startswith(before):
            before = new.removesuffix(branch + after)
        elif new.startswith(before) and new.endswith(after):
            middle = new.removeprefix(before).removesuffix(after)
            branches = [middle if each == branch else each for each in branches]
        else:
            return ""
        return before + "{" + ",".join(branches) + "}" + after


def fork_of(pattern: str) -> Fork | None:
    """The first braces that hold a slash."""
    if "{" not in pattern:
        return None
    cuts: list[int] = []
    depth = 0
    for mark in re.finditer(r"[{},]", pattern):
        if mark[0] == "{":
            depth += 1
        if depth == 1:
            cuts.append(mark.start())
        if mark[0] != "}" or not depth:
            continue
        depth -= 1
        if depth:
            continue
        branches = [pattern[a + 1 : b] for a, b in pairwise(cuts)]
        if any("/" in branch for branch in branches):
            return Fork(pattern[: cuts[0]], branches, pattern[mark.end() :])
        cuts = []
    return None
