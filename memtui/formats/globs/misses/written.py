"""A pattern in the parts that its author wrote, so that a cause or an edit can speak of those."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memtui.formats.globs.dialects import Dialect
from memtui.formats.globs.names import Style, is_literal, make_name_test
from memtui.formats.globs.route import ANYWHERE, GLOBSTAR, Steps

_INNERMOST_BRACES = re.compile(r"\{[^{}]*\}")
_LEADING_SLASHES = r"^\.?/+"  # With or without a dot before them.
LETTER_OR_DIGIT = r"[^\W_]"


class WrittenPattern(NamedTuple):
    """A pattern's parts: `src/*.{ts,tsx}` has the folder `src` and the name `*.{ts,tsx}`.

    `ANYWHERE` stands among the folders where the agent crosses folders though no `**` is written.
    """

    dialect: Dialect
    style: Style
    lead: str = ""  # A leading / or ./
    folders: Steps = ()
    name: str = ""  # Empty if any name will do.
    trail: str = ""  # A trailing slash.

    @property
    def text(self) -> str:
        """The pattern as it would stand in a rule."""
        steps = [step for step in (*self.folders, self.name) if step not in ("", ANYWHERE)]
        return self.lead + "/".join(steps) + self.trail

    def fits(self, step: str, name: str) -> bool:
        """Whether a step takes one name of a path, in this pattern's dialect and style."""
        for choice in self.choices(step):
            fits_choice = make_name_test(choice, self.style)
            if fits_choice(name):
                return True
        return False

    def choices(self, step: str) -> Steps:
        """Return the steps that expanding this one's braces gives."""
        return _expand_step(self.dialect, step)

    def with_folder_replaced(self, index: int, *steps: str) -> "WrittenPattern":
        """Return the pattern with these steps, which may be none, in the place of one folder."""
        return self._replace(folders=(*self.folders[:index], *steps, *self.folders[index + 1 :]))

    def without_folder(self, index: int) -> "WrittenPattern":
        return self.with_folder_replaced(index)

    def with_folder_inserted(self, index: int, step: str) -> "WrittenPattern":
        return self._replace(folders=(*self.folders[:index], step, *self.folders[index:]))

    def ignoring_case(self) -> "WrittenPattern":
        return self._replace(style=self.style._replace(ignores_case=True))

    def matching_dots(self) -> "WrittenPattern":
        """Return the pattern with wildcards that match a leading dot."""
        return self._replace(style=self.style._replace(matches_dots=True))


@lru_cache(maxsize=4096)
def _expand_step(dialect: Dialect, step: str) -> Steps:
    return tuple(dialect.alternatives(step))


@lru_cache(maxsize=4096)
def parse_pattern(dialect: Dialect, pattern: str) -> WrittenPattern:
    """Cut a pattern into its written parts. It must have routes, and no slash inside braces."""
    route = dialect.compile(pattern).routes[0]
    starts_at_any_depth = route.steps[0] == ANYWHERE
    if not dialect.has_escapes:
        pattern = pattern.replace("\\", "/")
    body = re.sub(_LEADING_SLASHES, "", pattern)
    lead = pattern.removesuffix(body)
    trail = "/" if body.endswith("/") else ""

    steps = tuple(step for step in body.split("/") if step)
    takes_every_file = starts_at_any_depth and set(steps) == {GLOBSTAR}
    if not steps or takes_every_file:
        steps = ("*",)
    folders, name = _split_off_name(dialect, steps, ends_in_slash=bool(trail))
    if starts_at_any_depth and steps[0] != GLOBSTAR:
        folders = (ANYWHERE, *folders)
    return WrittenPattern(dialect, route.style, lead, folders, name, trail)


def _split_off_name(dialect: Dialect, steps: Steps, ends_in_slash: bool) -> tuple[Steps, str]:
    """Return the steps for folders, and the step for the file's name, which is empty for any."""
    folders = steps[:-1]
    last_step = steps[-1]
    if last_step == GLOBSTAR:
        return steps, ""
    if dialect.takes_folders:
        if last_step == "*":  # It matches subfolders too, and with them all that they hold.
            return (*folders, ANYWHERE), last_step
        if ends_in_slash or _looks_like_folder_name(last_step, is_only_step=not folders):
            return (*steps, ANYWHERE), ""
    return folders, last_step


def _looks_like_folder_name(step: str, is_only_step: bool) -> bool:
    """Guess whether a pattern's last step names a folder: `docs` does, but `Makefile` doesn't."""
    has_extension = "." in step[1:]
    if has_extension or not is_literal(step):
        return False
    if step.startswith(".") and is_only_step:
        return False
    return not step.isupper() and not step.endswith("file")


def add_choice_for_word(step: str, old: str, new: str) -> str:
    """Return a step that takes `new` where it takes `old`: `*.ts` becomes `*.{ts,tsx}`.

    The last `old` that stands as a word of its own is meant. With none, the step is unchanged.
    """
    whole_word = f"(?<!{LETTER_OR_DIGIT}){re.escape(old)}(?!{LETTER_OR_DIGIT})"
    occurrences = list(re.finditer(whole_word, step))
    if not occurrences:
        return step
    start, end = occurrences[-1].span()
    for braces in _INNERMOST_BRACES.finditer(step):
        is_inside = braces.start() < start < braces.end()
        is_whole_choice = is_inside and step[start - 1] in "{," and step[end] in ",}"
        if is_whole_choice:
            closing = braces.end() - 1
            return step[:closing] + "," + new + step[closing:]
    return step[:start] + _in_braces([old, new]) + step[end:]


def add_choice(step: str, new: str) -> str:
    """Return a step that takes another name too: `api` becomes `{api,apis}`."""
    if _INNERMOST_BRACES.fullmatch(step):
        old_choices = step[1:-1]
        return _in_braces([old_choices, new])
    return _in_braces([step, new])


def _in_braces(choices: list[str]) -> str:
    return "{" + ",".join(choices) + "}"


class Fork(NamedTuple):
    """A pattern with braces that hold whole paths, as `{src/api,lib}/*.ts` has."""

    before: str
    branches: list[str]
    after: str

    def pattern_along(self, branch: str) -> str:
        """Return the pattern with one branch in the place of the braces."""
        return self.before + branch + self.after

    def with_edit(self, branch: str, edited: str) -> str:
        """Return the whole pattern, once the pattern along one branch has become `edited`.

        The edit must lie wholly after the braces, before them, or in the branch. For any other,
        which can't be put back into the braces, return "".
        """
        before, branches, after = self
        if edited.startswith(before + branch) and not edited.endswith(after):
            after = edited.removeprefix(before + branch)
        elif edited.endswith(branch + after) and not edited.startswith(before):
            before = edited.removesuffix(branch + after)
        elif edited.startswith(before) and edited.endswith(after):
            new_branch = edited.removeprefix(before).removesuffix(after)
            branches = list(branches)
            for index, old_branch in enumerate(branches):
                if old_branch == branch:
                    branches[index] = new_branch
        else:
            return ""
        return before + _in_braces(branches) + after


def find_fork(pattern: str) -> Fork | None:
    """Cut the pattern at its first braces that hold a slash, if it has any."""
    if "{" not in pattern:
        return None
    for marks in _find_outer_braces(pattern):
        branches = [pattern[left + 1 : right] for left, right in pairwise(marks)]
        if any("/" in branch for branch in branches):
            opening = marks[0]
            closing = marks[-1]
            return Fork(pattern[:opening], branches, pattern[closing + 1 :])
    return None


def _find_outer_braces(pattern: str) -> Iterator[list[int]]:
    """For each outermost pair of braces, yield the offsets of its `{`, its commas and its `}`."""
    offsets: list[int] = []
    depth = 0
    for match in re.finditer(r"[{},]", pattern):
        mark = match.group()
        if mark == "{":
            depth += 1
        if depth == 1:
            offsets.append(match.start())
        if mark == "}" and depth > 0:
            depth -= 1
            if depth == 0:
                yield offsets
                offsets = []
