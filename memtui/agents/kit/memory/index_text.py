"""Read and edit the text of an index, whose usual line is `- [Title](file.md) — summary`."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from memtui.formats.markdown.links import links
from memtui.formats.markdown.structure import line_starts
from memtui.model import Span
from memtui.text.display import first_words, terminal_safe
from memtui.text.lines import split_lines
from memtui.text.splice import remove_lines

BULLETS = ("- ", "* ")
MAX_SUMMARY_LENGTH = 150
_MAX_TITLE_LENGTH = 200
_MAX_SEARCHED_LINE_LENGTH = 4000
_MAX_FILE_NAME_LENGTH = 255

_SUMMARY_SEPARATORS = "—–-:： "
_UP_TO_MD_ENDING = r"[^/\\]*?\.md"
_WORD_START = r"(?<![\w-])\S"
_UNSAFE_IN_TARGET = "[\\s()<>%#\udc80-\udcff]"  # The last are bytes that aren't UTF-8.
_BALANCED_BRACKETS = r"(?:[^\[\]]|\[[^\[\]]*\])*"
_TAG = r"\[\w+\]"
_LETTER = r"[^\W\d]"


class IndexLink(NamedTuple):
    """A link from an index to a memory's file."""

    line: int
    title: str
    summary: str  # What follows the link on its line.
    span: Span  # Of the link within its line.
    is_alone: bool  # The line has no other link, so it belongs to this memory.


# Reading.


@lru_cache(maxsize=16)
def index_links(text: str, folder: Path) -> dict[Path, list[IndexLink]]:
    """Return an index's links to local Markdown files, by file. `folder` holds the index."""
    starts = line_starts(text)
    link_count_by_line = Counter(link.line for link in links(text))
    links_by_file: dict[Path, list[IndexLink]] = {}
    for link in links(text):
        target = link.path
        if not link.whole or link.is_url:
            continue
        if target.startswith("~") or not target.endswith(".md"):
            continue
        start, end = link.whole
        line_start = starts[link.line - 1]
        next_line_start = starts[link.line]
        if start < line_start:
            continue  # It runs over several lines, so it is no one line's.
        summary = text[end:next_line_start].strip().lstrip(_SUMMARY_SEPARATORS)
        span = (start - line_start, end - line_start)
        is_alone = link_count_by_line[link.line] == 1
        index_link = IndexLink(link.line, link.title, summary, span, is_alone)
        file = Path(os.path.normpath(folder / target))
        links_by_file.setdefault(file, []).append(index_link)
    return links_by_file


@lru_cache(maxsize=16)
def find_mentioned_files(text: str, folder: Path) -> dict[str, int]:
    """Return the first line of an index on which each `.md` name stands, by that name.

    Lines that link to a memory are passed over: a name there is only that memory's words.
    """
    linking_lines = set()
    for file_links in index_links(text, folder).values():
        for link in file_links:
            linking_lines.add(link.line)

    line_by_name: dict[str, int] = {}
    for number, line in enumerate(split_lines(text), start=1):
        if ".md" in line and number not in linking_lines:
            for name in _find_possible_file_names(line):
                line_by_name.setdefault(name, number)
    return line_by_name


def _find_possible_file_names(line: str) -> Iterator[str]:
    """Yield each part of a line that could be the name of a Markdown file.

    A name may have spaces, so it can start wherever a word does.
    """
    for phrase in re.findall(_UP_TO_MD_ENDING, line[:_MAX_SEARCHED_LINE_LENGTH]):
        longest_name = phrase[-_MAX_FILE_NAME_LENGTH:]
        for word in re.finditer(_WORD_START, longest_name):
            yield longest_name[word.start() :]


# Writing.


def as_index_words(text: str, limit: int) -> str:
    """Return a text's first words for an index line, spelt so that nothing reads as a link."""
    return first_words(text, limit).replace("](", "] (")


def format_link(name: str, relative_path: str) -> str:
    """Return a Markdown link that reads back as one link, whatever the name and the path hold."""
    target = re.sub(_UNSAFE_IN_TARGET, _percent_encode, relative_path)
    printable_name = terminal_safe(name).replace("`", "")
    title = as_index_words(printable_name, _MAX_TITLE_LENGTH).rstrip("\\")
    title = title.replace("<!--", "<! --")  # A comment would swallow the link.
    if "\\" in title or not re.fullmatch(_BALANCED_BRACKETS, title):
        title = title.replace("[", "(").replace("]", ")")
    return f"[{title}]({target})"


def _percent_encode(character: re.Match[str]) -> str:
    return quote(os.fsencode(character[0]))


def replace_summary(
    after_link: str, link: IndexLink, old_description: str, new_description: str
) -> str:
    """Return what follows a link on its line, with a memory's new description in it.

    That takes the place of the old description, or else of the line's whole summary.
    """
    new_summary = as_index_words(new_description, MAX_SUMMARY_LENGTH)
    old_summary = link.summary
    if old_description and old_description in after_link:
        old_summary = old_description
    if not old_summary:
        return f"{after_link} — {new_summary}"
    around_old_summary = after_link.rsplit(old_summary, maxsplit=1)
    return new_summary.join(around_old_summary)


def remove_links(text: str, unwanted: Iterable[IndexLink], keep_words: bool) -> str:
    """Return an index's text without these links.

    A line that is about nothing else goes, unless `keep_words` is set. On any other line, the
    link's title takes the place of the link.
    """
    lines = split_lines(text)
    lines_to_remove = set()
    # From the right, so that an edit doesn't shift the links that are still to come.
    for link in sorted(unwanted, key=lambda link: link.span, reverse=True):
        line = lines[link.line - 1]
        if not keep_words and _is_all_about_link(line, link):
            lines_to_remove.add(link.line)
        else:
            start, end = link.span
            lines[link.line - 1] = line[:start] + link.title + line[end:]
    return remove_lines("".join(lines), lines_to_remove)


def _is_all_about_link(line: str, link: IndexLink) -> bool:
    """Whether a line has only this link, and is a table's row or has no words before the link."""
    if not link.is_alone:
        return False
    if line.startswith("|"):
        return True
    link_start, _end = link.span
    before_link = re.sub(_TAG, "", line[:link_start])  # A `[tag]` doesn't count as a word.
    return not re.search(_LETTER, before_link)
