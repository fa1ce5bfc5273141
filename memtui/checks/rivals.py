"""Two files that can be sent together, and name rival tools for one job."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, make_finding
from memtui.checks.repeats import load_together
from memtui.checks.texts import Text
from memtui.model import Reason, Source, Span
from memtui.text.lines import in_lower_case
from memtui.text.words import name_a_few

# For each job, its tools, each with the names of the files that show a project to use it.
_JOBS: dict[str, dict[str, tuple[str, ...]]] = {
    "JavaScript packages": {
        "npm": ("package-lock.json",),
        "yarn": ("yarn.lock",),
        "pnpm": ("pnpm-lock.yaml",),
        "bun": ("bun.lock",),
    },
    "Python packages": {
        "uv": ("uv.lock",),
        "poetry": ("poetry.lock",),
        "pipenv": ("Pipfile",),
        "pdm": ("pdm.lock",),
        "pip": (),
    },
    "JavaScript tests": {
        "jest": ("jest.config",),
        "vitest": ("vitest.config",),
        "mocha": (".mocharc",),
    },
    "Python tests": {"pytest": ("pytest.ini", "conftest.py"), "unittest": ()},
    "formatting JavaScript": {
        "prettier": (".prettierrc", "prettier.config"),
        "biome": ("biome.json",),
    },
    "Java builds": {"maven": ("pom.xml",), "gradle": ("build.gradle",)},
}
_JOB_OF = {tool: job for job, tools in _JOBS.items() for tool in tools}
_ANY_TOOL = re.compile(rf"(?:{'|'.join(_JOB_OF)})(?![a-z0-9/@:-]|[._][a-z])")
_GLUED_TO_A_NAME = re.compile(r"(?<=[a-z0-9./@-])")  # Apart, as it would slow the search.
_STATED = re.compile(
    r"(?i)(?:\b(?:uses?|prefers?|(?:install|manage|run|test|format)\w* (?:\w+ )?(?:with|using))"
    r"(?: only)?|(?:package manager|test runner|formatter)\W*(?: is)?|用)[\s*`]*$"
)
# What follows a package manager in a command. A global install is no work on the project.
_COMMAND = re.compile(r" (?:install|add|ci|test|run|dev|build|lint)\b(?![^`\n]* (?:-g|--global)\b)")
_DENIED_OR_HEDGED = re.compile(
    r"(?i)\b(?:not|never|no|don'?t|avoid|instead of|rather than|if|when|unless|can|may)\b"
    r"|不|禁止|别"
)
_REST_OF_A_COMMAND = re.compile(r" \S+`")
_CLAUSE_END = re.compile(r"[.;] ")
_ALTERNATIVE = re.compile(r"[`*]*(?: or | and |/| 或)")
_BAN_BEFORE_AN_ORDER = re.compile(r"(?i)^\W*(?:don't|do not|never) [^,]*, (?=use )")
_CONDEMNED = re.compile(r"(?i)[^.;,]{0,40}\b(?:forbidden|banned|not allowed|breaks?|fails?)\b")
# After a tool, these confine it to one part of its job, unless the whole job follows.
_PURPOSE = re.compile(r"(?i)[`*]* (?:only|for|to|in|inside|on|when)\b(?P<words>(?: [\w-]+){1,4})")
_WHOLE_JOB = re.compile(r"(?i)packages|manage|dependenc|install|every|\ball\b|\bthis\b|test|format")
_MAX_MENTIONS = 200  # Read in one text.
_MAX_COMPARED = 20


class _Choice(NamedTuple):
    """The one tool that a text names for a job."""

    source: Source
    tool: str
    line: int
    is_stated: bool  # It says to use the tool. Otherwise it only gives commands of it.


def check_rivals(analysis: Analysis, sources: Sequence[Source]) -> Iterator[Finding]:
    """Report each tool that rivals one which an earlier source chose, once for all that name it."""
    choices_by_job: dict[str, list[_Choice]] = {}
    clashes: dict[tuple[str, str], list[tuple[_Choice, _Choice]]] = {}
    for source in sources:
        for later in _find_choices(source):
            earlier_choices = choices_by_job.setdefault(_JOB_OF[later.tool], [])
            earlier = _find_rival(analysis, earlier_choices, later)
            if earlier:
                clashes.setdefault((earlier.tool, later.tool), []).append((earlier, later))
            elif len(earlier_choices) < _MAX_COMPARED:
                earlier_choices.append(later)
    for tools, pairs in clashes.items():
        in_use = [tool for tool in tools if _is_used_here(analysis, tool)]
        if len(in_use) < 2:  # With both in use, each is most likely for a part of the project.
            yield _report(analysis, pairs, in_use)


def _find_rival(analysis: Analysis, choices: Sequence[_Choice], later: _Choice) -> _Choice | None:
    """Return the first of the earlier choices that a later one clashes with."""
    for earlier in choices:
        if _clash(analysis, earlier, later):
            return earlier
    return None


def _clash(analysis: Analysis, earlier: _Choice, later: _Choice) -> bool:
    """Whether two choices for one job differ, and can reach the model together."""
    if earlier.tool == later.tool or earlier.source.id == later.source.id:
        return False
    if later.source.is_skill and not (earlier.is_stated and later.is_stated):
        return False  # A skill's commands are often samples, written for any project.
    return load_together(analysis, earlier.source, later.source)


def _find_choices(source: Source) -> Iterator[_Choice]:
    """Yield a source's tool for each job. A text that names several for one has chosen none."""
    mentions_by_job: dict[str, list[_Choice]] = {}
    text = Text(source)
    for start, end in _find_tools(text.raw, text.start):
        mention = _read_mention(text, start, end)
        if mention:
            mentions_by_job.setdefault(_JOB_OF[mention.tool], []).append(mention)
    for mentions in mentions_by_job.values():
        telling = [mention for mention in mentions if mention.is_stated] or mentions
        if len({mention.tool for mention in telling}) == 1:
            yield telling[0]


@lru_cache(maxsize=4096)
def _find_tools(text: str, start: int) -> list[Span]:
    """Find the tools' names in a text, from an offset on."""
    text = in_lower_case(text)
    spans = []
    for match in _ANY_TOOL.finditer(text, start):
        if not _GLUED_TO_A_NAME.match(text, match.start()):
            spans.append(match.span())
    return spans[:_MAX_MENTIONS]


def _read_mention(text: Text, start: int, end: int) -> _Choice | None:
    """Return the choice that a tool's name stands for, or None if the text doesn't choose it."""
    tool = in_lower_case(text.raw[start:end])
    before = text.before_on_line(start)
    after = text.after_on_line(end)
    is_command = _JOB_OF[tool] == "JavaScript packages" and bool(_COMMAND.match(after))
    is_stated = bool(_STATED.search(before)) and not _REST_OF_A_COMMAND.match(after)
    if not is_command and not is_stated:
        return None
    sentence_start = _BAN_BEFORE_AN_ORDER.sub("", _CLAUSE_END.split(before)[-1])
    if _DENIED_OR_HEDGED.search(sentence_start) or _ALTERNATIVE.match(after):
        return None
    purpose = _PURPOSE.match(after)
    if _CONDEMNED.match(after) or (purpose and not _WHOLE_JOB.search(purpose["words"])):
        return None
    if not text.claims(start, end):
        return None
    return _Choice(text.source, tool, text.line_number(start), is_stated)


def _is_used_here(analysis: Analysis, tool: str) -> bool:
    """Whether the project has a tool's lock file or its settings, in any folder."""
    signs = _JOBS[_JOB_OF[tool]][tool]

    def folders_with_sign(folders: Iterable[tuple[str, list[str]]]) -> Iterator[str]:
        for folder, names in folders:
            if any(name.startswith(signs) for name in names):
                yield folder

    return bool(analysis.files and analysis.files.select_folders(folders_with_sign, tool))


def _report(
    analysis: Analysis, pairs: Sequence[tuple[_Choice, _Choice]], in_use: Sequence[str]
) -> Finding:
    """Make one finding for some pairs of rivals. It stands at the tool that the project lacks."""
    first_earlier, first_later = pairs[0]
    if first_later.tool in in_use:
        other = first_later
        doubtful = list(dict.fromkeys(earlier for earlier, _later in pairs))
    else:
        other = first_earlier
        doubtful = [later for _earlier, later in pairs]
    first, *rest = doubtful

    where = f"{analysis.label(other.source.path)}:{other.line}"
    text = f"it names {first.tool} for {_JOB_OF[first.tool]}, but {where} names {other.tool}"
    if rest:
        places = [f"{analysis.label(choice.source.path)}:{choice.line}" for choice in rest]
        text += f"; the same goes for {name_a_few(places, 'more file')}"
    if in_use:
        text += f". Going by its files, the project uses {in_use[0]}"
    related = (other.source.path, other.line)
    reason = Reason("conflict", text, first.source.path, first.line, related=related)
    finding = make_finding(reason, first.source)
    return finding._replace(others=tuple(choice.source for choice in rest))
