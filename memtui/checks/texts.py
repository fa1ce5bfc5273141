"""The texts that may be out of date, and what their words say of a path or a command in them."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.formats.frontmatter.header import frontmatter_end
from memtui.formats.markdown.fences import Fence, find_fences
from memtui.formats.markdown.structure import MAX_PARSED
from memtui.labels import is_under
from memtui.model import Source, State
from memtui.text.lines import line_at

_PATH_LIKE = re.compile(r"[\w.@~-]*(?:/|:\w)[\w./:-]*|\w[\w-]*\.\w{2,5}\b", re.ASCII)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?]\s|[。！？]")
_ENDED = (
    "removed|deleted|dropped|retired|gone|renamed|moved|migrated|replaced|superseded|archived"
    "|deprecated|obsolete"
)
# With one of these in its sentence, a text knows that the thing may not be there. THING stands for
# the thing itself, and PATH for any other path.
_KNOWS_BETTER = re.compile(
    rf"(?i)\b(?:{_ENDED})\b(?! (?!(?:in|by|from|to|on|as|and|since|the|PATH|THING)\b)[a-z])"
    r"|THING[\s,]*(?:was|were|is now|are now|became|->|→|=>)|\b(?:was|were|split|rid of) THING"
    r"|\b(?:former(?:ly)?|previously|historical(?:ly)?|used to|no longer|not yet|planned|todo)\b"
    r"|\b(?:there(?: is|'s| are) no|has no|no such|re-?create|re-?introduce|not defined)\b"
    r"|\b(?:does|do)(?: not|n't) (?:exist|have|work)\b|\b(?:has|have) (?:it|one)\b|\bif any\b"
    r"|\bif (?:\S+ ){0,4}(?:present|available|exists?|defined|configured|missing)\b"
    r"|\b(?:in|of) the (?!root\b|whole\b|current\b)\S+ repo(?:sitory)?\b|\bon the server\b"
    r"|[❌✗]|~~|已经?(?:删|移除|废弃|重命名|改名)|不再|不存在|没有"
)
_HEADS_WHAT_HAS_ENDED = re.compile(rf"(?i)\b(?:{_ENDED})\b")
_NAMES_THE_NEW_PLACE = re.compile(rf"(?i)\b(?:{_ENDED}) (?:\S+ )?(?:to|into|by|with)[\s`*]*$")
_EXAMPLE_FOLLOWS = re.compile(
    r"(?i)\b(?:e\.g|for example|for instance|such as)\b|\bexamples?\W*:|^\W*examples?\b"
    r"|例如|示例|比如"
)
# Right before a thing, these forbid it, or say that it is yet to be made.
_NOT_THERE_YET = re.compile(
    r"(?i)(?:\b(?:no(?: \w+)?|instead of|rather than|old(?: path:)?"
    r"|(?:not|never|don't)\**(?: (?:use|run|add|create|import|call|scan|commit)\w*)?"
    r"|(?:create|generate|produce)s?(?: (?:a|an|the|new|file|named|called))*"
    r"|(?:copy|cp) \S+(?: to)?)"
    r"|创建|生成|旧的?)[\s`*]*$"
)
_STARTS_A_BLOCK = re.compile(r"\s*(?:[-*+] |[|#]|\d+[.)] |$)")
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "powershell", "ps1", "cmd")
_MAX_SENTENCE = 400  # Characters on each side of a place that are read with it.
_MAX_LINES_ABOVE = 200


class Text:
    """The text of one source, and what stands around each place in it."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.raw = source.raw[:MAX_PARSED]
        # A memory's description is a part of what it says. Other frontmatter holds patterns.
        self.start = 0 if source.is_memory else frontmatter_end(self.raw)

    def mentions(self, word: str) -> bool:
        """Whether the text or its file's name has a word, in any letter case."""
        words = f"{self.source.path.name} {self.raw}"
        return bool(re.search(rf"(?i)(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", words))

    def line_number(self, offset: int) -> int:
        """Return the number, in the source's file, of the line that an offset is on."""
        return (self.source.line or 1) + line_at(self.raw, offset) - 1

    def before_on_line(self, offset: int) -> str:
        start = max(self.raw.rfind("\n", 0, offset) + 1, offset - _MAX_SENTENCE)
        return self.raw[start:offset]

    def after_on_line(self, offset: int) -> str:
        return self.raw[offset : offset + _MAX_SENTENCE].partition("\n")[0]

    def is_in_code_span(self, offset: int) -> bool:
        return self.before_on_line(offset).count("`") % 2 == 1

    def block_at(self, offset: int) -> Fence | None:
        """Return the fence of the block of code that an offset is in, if any."""
        return find_fences(self.raw).get(line_at(self.raw, offset))

    def is_in_shell_block(self, offset: int) -> bool:
        """Whether an offset is in a block of commands, or in one that names no language."""
        fence = self.block_at(offset)
        return fence is not None and fence.language in _SHELLS

    def claims(self, start: int, end: int) -> bool:
        """Whether the text takes it for a fact that the thing between these offsets is there.

        It doesn't in an example, a warning or a history, going by the sentence and by the heading
        and the lead-in above it.
        """
        before = _SENTENCE_END.split(self._sentence_start(start))[-1]
        after = _SENTENCE_END.split(self._sentence_end(end))[0]
        if _NOT_THERE_YET.search(before):
            return False
        above = [_without_paths(line) for line in self._lines_above(start)]
        if any(_EXAMPLE_FOLLOWS.search(words) for words in (*above, _without_paths(before))):
            return False
        if _NAMES_THE_NEW_PLACE.search(before):
            return True
        if any(_HEADS_WHAT_HAS_ENDED.search(line) for line in above):
            return False
        sentence = f"{_without_paths(before)}THING{_without_paths(after)}"
        return not any(_KNOWS_BETTER.search(words) for words in (*above, sentence))

    def _sentence_start(self, offset: int) -> str:
        """Return what stands before an offset on its line, and on the one that this continues."""
        before = self.before_on_line(offset)
        line_start = offset - len(before)
        starts_anew = before.strip() and _STARTS_A_BLOCK.match(before)
        if starts_anew or line_start < 1 or self.block_at(offset):
            return before
        return f"{self.before_on_line(line_start - 1)} {before}"

    def _sentence_end(self, offset: int) -> str:
        """Return what stands after an offset on its line, and on the one that continues that."""
        after = self.after_on_line(offset)
        next_line = self.after_on_line(offset + len(after) + 1)
        if self.block_at(offset) or _STARTS_A_BLOCK.match(next_line):
            return after
        return f"{after} {next_line}"

    def _lines_above(self, offset: int) -> list[str]:
        """Return the line that leads into an offset's list or block, and the heading above it."""
        index = line_at(self.raw, offset) - 1
        fences = find_fences(self.raw)
        above: list[str] = []
        has_passed_paragraph = False
        for number in reversed(range(max(0, index - _MAX_LINES_ABOVE), index)):
            line = self._lines[number].rstrip()
            if number + 1 in fences:
                continue
            if line.startswith("#"):
                return [*above, line]
            if has_passed_paragraph or _STARTS_A_BLOCK.match(line) or line[0].isspace():
                continue
            has_passed_paragraph = True
            if line.rstrip("*_").endswith((":", "：")):
                above.append(_SENTENCE_END.split(line)[-1])
        return above

    @cached_property
    def _lines(self) -> list[str]:
        return self.raw.split("\n")


def _without_paths(words: str) -> str:
    """Return some words with no marks of code, and PATH for each path, whose names say nothing."""
    return _PATH_LIKE.sub("PATH", words).replace("`", "").replace("**", "")


def list_texts(analysis: Analysis) -> Iterator[Text]:
    """Yield the instructions, skills and memories that are about this project, and can be sent."""
    top = analysis.view.repository
    seen = set()
    for source in analysis.sources_and_memories:
        place = (source.path, source.line)
        if place not in seen and _is_current_prose(source) and _is_about_project(source, top):
            seen.add(place)
            yield Text(source)


def _is_current_prose(source: Source) -> bool:
    """Whether a source is text that can be sent, and is no record of the past."""
    if source.kind in ("record", "index-line") or source.scope == "daily" or not source.raw:
        return False
    if source.kind == "import" and source.path.suffix not in (".md", ".mdc"):
        return False
    code = CODES[source.reason.code]
    if code.is_history or code.read_only:
        return False
    return source.state is not State.SKIPPED or source.reason.code in ("below-start", "manual-only")


def _is_about_project(source: Source, top: Path) -> bool:
    """Whether a source is the project's own, or the agent's memory of it."""
    if source.is_for_every_project or source.scope.endswith("(user)"):
        return False
    return source.scope == "auto" or is_under(source.path, top)


def folders_of(analysis: Analysis, source: Source) -> list[Path]:
    """Return the folders that a source's paths and commands may start from, the nearest first."""
    top = analysis.view.repository
    folders = []
    for start in (source.path.parent, analysis.view.cwd):
        for folder in (start, *start.parents):
            if is_under(folder, top) and folder not in folders:
                folders.append(folder)
    return sorted(folders, key=lambda folder: -len(folder.parts))
