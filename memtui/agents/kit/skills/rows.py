"""What agents do to their list of skills: sort it, settle clashes, and cut descriptions."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from memtui.disk.view import DiskView
from memtui.formats.frontmatter.written import find_written
from memtui.model import Limit, Listing, Reason, Source, State
from memtui.text.lines import utf16_length

ELLIPSIS = "…"

_MARKS_IN_LOCALE_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_MARK_RANKS = {ord(mark): rank for rank, mark in enumerate(_MARKS_IN_LOCALE_ORDER)}


def locale_order(text: str) -> tuple[str, str]:
    """Return a sort key like JavaScript's `localeCompare`: marks, digits, and then letters."""
    decomposed = unicodedata.normalize("NFD", text)
    letters = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return letters.lower().translate(_MARK_RANKS), decomposed.swapcase()


def is_readable(row: Source) -> bool:
    """Whether nothing has ruled a skill out so far."""
    return row.state not in (State.SKIPPED, State.UNKNOWN)


def is_known_to_agent(row: Source) -> bool:
    """Whether the agent has a skill under its name, even if it doesn't offer it to the model."""
    return is_readable(row) or row.reason.code in ("manual-only", "turned-off")


def dropped(row: Source, reason: Reason) -> Source:
    """Return a skill's row, skipped for something that its own file says."""
    return row.skipped(reason._replace(path=row.path))


def manual_only(row: Source, key: str, line: int) -> Source:
    """Return a skill's row, kept from the model by a key of its frontmatter."""
    text = f"`{key}` keeps it from the model, so only you can call it"
    return dropped(row, Reason("manual-only", text, line=line))


def shadowed(view: DiskView, row: Source, winner: Source) -> Source:
    """Return a skill's row, skipped because another of its name wins. A mere copy is no fault."""
    where = view.describe(winner.path)
    if row.raw.split() == winner.raw.split():
        return row.skipped(Reason("duplicate", f"it is the same as {where}", row.path))
    text = f"{where} has the same name, and wins"
    is_overridden_here = row.scope == "user" and winner.scope == "project"
    only_calls_winner = row.type == "command" and "skill" in row.raw and winner.name in row.raw
    is_meant = is_overridden_here or only_calls_winner
    reason = Reason("skill-shadowed", text, row.path, minor=is_meant, related=(winner.path, 1))
    return row.skipped(reason)


def note_namesakes(view: DiskView, rows: Iterable[Source]) -> list[Source]:
    """Return the rows, with a note on each offered skill whose name or file an earlier one has."""
    first_by_name: dict[str, Source] = {}
    first_by_file: dict[Path, Source] = {}
    noted = []
    for row in rows:
        if row.listing:
            namesake = first_by_name.setdefault(row.name, row)
            original = first_by_file.setdefault(view.real(row.path), row)
            if original is not row:
                text = "a link leads to it a second time, so the model is offered it twice"
                row = row.with_notes([Reason("skill-twice", text, advice="Remove the link")])
            elif namesake is not row:
                where = view.describe(namesake.path)
                text = f"{where} has the same name, and the model is offered both"
                row = row.with_notes([Reason("skill-twice", text, related=(namesake.path, 1))])
        noted.append(row)
    return noted


def skip_linked_copies(view: DiskView, rows: Iterable[Source]) -> list[Source]:
    """Return the rows, with each one skipped whose real file an earlier one has."""
    first_by_file: dict[Path, Source] = {}
    kept = []
    for row in rows:
        if is_known_to_agent(row):
            first = first_by_file.setdefault(view.real(row.path), row)
            if first is not row:
                text = f"it is the same file as {view.describe(first.path)}"
                row = row.skipped(Reason("duplicate", text, row.path))
        kept.append(row)
    return kept


# Cutting.


def listing_of(row: Source) -> Listing:
    """Return a skill's entry, which is empty if it isn't offered."""
    return row.listing or Listing(before="", description="")


def cut_description(row: Source, length: int, mark: str, reason: Reason) -> Source:
    """Return a skill's row with only the first `length` characters of its description told."""
    listing = listing_of(row)
    whole = _whole_description(listing)
    cut = listing._replace(description=whole[:length], mark=mark, lost=whole[length:])
    return _with_loss(row.with_listing(cut), reason)


def cut_to_units(row: Source, units: int, reason: Reason) -> Source:
    """Cut a skill's description to so many UTF-16 units, of which the last is an ellipsis."""
    listing = listing_of(row)
    description = listing.description
    if utf16_length(listing.told) <= units:
        return row
    kept_bytes = description[:units].encode("utf-16-le", "replace")[: (units - 1) * 2]
    kept = kept_bytes.decode("utf-16-le", "ignore")
    return cut_description(row, len(kept), ELLIPSIS, reason)


def without_description(row: Source, reason: Reason) -> Source:
    """Return a skill's row that is offered by its name alone."""
    listing = listing_of(row)
    bare = Listing(
        listing.name_only,
        description="",
        name_only=listing.name_only,
        lost=_whole_description(listing),
    )
    if reason.code == "name-only":
        if row.trigger:
            return row.with_listing(bare)
        return row.with_listing(bare)._replace(reason=reason._replace(path=reason.path or row.path))
    return _with_loss(row.with_listing(bare), reason)


def _whole_description(listing: Listing) -> str:
    """Return an entry's description as it was before any cut."""
    return listing.description + listing.lost


def _with_loss(row: Source, reason: Reason) -> Source:
    """Record why a description is cut: as the row's state, or as a note while it has a trigger."""
    written = find_written(row.raw, "description")
    if written:
        reason = reason._replace(line=written.line)
    if row.trigger:
        return row.with_notes([reason])
    return row._replace(state=State.CUT, reason=reason._replace(path=row.path))


def explain_cap(cap: int) -> Reason:
    return Reason("description-cut", f"the description is cut at {cap:,} characters")


def explain_budget(budget: Limit, effect: str) -> Reason:
    """Return the reason for a loss to the budget. `effect` says what happens to this skill."""
    amounts = f"{budget.used:,} of its {budget.cap:,} {budget.unit}"
    return Reason("skill-budget", f"the list of skills would take {amounts}, so {effect}")


def make_budget(used: int, cap: int, unit: str = "characters") -> Limit:
    return Limit("skill list", used, cap, unit)
