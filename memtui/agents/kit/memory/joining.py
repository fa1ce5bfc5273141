"""Join two indexes, so that each line keeps the heading that it stood under."""

from memtui.agents.kit.memory.index_text import BULLETS
from memtui.formats.markdown.prose import ProseLine, prose_lines
from memtui.formats.markdown.structure import classify_lines, without_frontmatter
from memtui.text.lines import split_lines, usual_line_end
from memtui.text.splice import append_line, normalize_line_ends, remove_lines

_RANK_OF_TEXT = 7  # Below that of any heading.


def join_indexes(ours: str, theirs: str) -> str:
    """Return our index with their lines added, less those that it has already.

    What stands under none of their headings goes before our first one. The rest goes at the end.
    """
    theirs = normalize_line_ends(theirs)
    our_lines = normalize_line_ends(ours)
    if f"\n{theirs.strip()}\n" in f"\n{our_lines}\n":
        return ours
    repeats = _find_repeated_lines(our_lines, theirs)
    repeats |= _find_spare_headings(our_lines, theirs, repeats)
    addition = remove_lines(theirs, repeats)

    their_start, their_sections = _split_at_first_heading(addition, has_title=False)
    our_start, our_sections = _split_at_first_heading(ours, has_title=True)
    if not our_sections or not their_start.strip():
        return _append(ours, addition)
    inserted = f"{their_start.strip()}\n\n".replace("\n", usual_line_end(ours))
    return _append(our_start + inserted + our_sections, their_sections)


def _find_repeated_lines(ours: str, theirs: str) -> set[int]:
    """Return the numbers of their lines that we have, and that can go by themselves."""
    known = {_meaning_of(line) for line in prose_lines(ours).values()}
    repeats = set()
    for number, line in prose_lines(theirs).items():
        if line.separable and _meaning_of(line) in known:
            repeats.add(number)
    return repeats


def _meaning_of(line: ProseLine) -> tuple[str, ...]:
    """Return a line with what it stands under. A link to a memory means the same anywhere."""
    if ".md)" in line.text:
        return (line.text,)
    return (line.text, *line.context.path)


def _find_spare_headings(ours: str, theirs: str, repeats: set[int]) -> set[int]:
    """Return the lines of the headings that we have too: a title, or one over only repeats."""
    known = {line.strip() for line in ours.split("\n")}
    ranks = classify_lines(theirs).heading_ranks
    lines = theirs.split("\n")
    spare = set()
    rank_below = 0  # Of the next line that stays: 0 for none, and past all ranks for no heading.
    for number in range(len(lines), 0, -1):
        line = lines[number - 1].strip()
        if not line or number in repeats:
            continue
        rank = ranks.get(number, _RANK_OF_TEXT)
        is_title = number == 1 and rank == 1
        is_known_heading = line.startswith("#") and number in ranks and line in known
        if is_known_heading and (is_title or rank_below <= rank):
            spare.add(number)
        else:
            rank_below = rank
    return spare


def _split_at_first_heading(text: str, has_title: bool) -> tuple[str, str]:
    """Split a text before its first heading. With `has_title`, a first one of rank 1 is passed."""
    ranks = classify_lines(without_frontmatter(text)).heading_ranks
    numbers = sorted(ranks)
    if has_title and numbers and ranks[numbers[0]] == 1:
        del numbers[0]
    if not numbers:
        return text, ""
    lines = split_lines(text)
    return "".join(lines[: numbers[0] - 1]), "".join(lines[numbers[0] - 1 :])


def _append(text: str, addition: str) -> str:
    """Add some lines to a text, after a blank line unless they go on with its list."""
    addition = addition.strip("\n")
    if not addition.strip():
        return text
    last_line = text.rstrip().rpartition("\n")[2]
    continues_a_list = last_line.startswith(BULLETS) and addition.startswith(BULLETS)
    if text.strip() and not continues_a_list and not text.endswith(("\n\n", "\n\r\n")):
        addition = "\n" + addition
    return append_line(text, addition)
