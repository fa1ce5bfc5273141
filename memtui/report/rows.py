"""The lists: load order, memories, problems and comparison, each row at a given width."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtui.analysis import Analysis, Conversation
from memtui.formats.text import fit, plural
from memtui.formats.tokens import estimate
from memtui.model import Source, State
from memtui.report import Line, Part, Role

if TYPE_CHECKING:
    from memtui.checks.codes import Finding
    from memtui.store.compare import Cell, Comparison

Marks = Mapping[object, Sequence["Finding"]]  # By the id of a row, worst first.
ROLES: dict[str, Role] = {"error": "bad", "warning": "warn", "info": "dim"}
_WORDS = {
    "parent-rules": "parent's",
    "parent-local": "parent's",
    "nested-not-read": "not read",
    "wrong-extension": "extension",
    "wrong-case": "letter case",
    "import-missing": "missing",
    "import-punctuation": "punctuation",
    "import-backtick": "backtick",
    "import-in-code": "in code",
    "import-too-deep": "too deep",
    "import-ignored": "not followed",
    "settings-ignored": "ignored",
    "older-folder-hidden": "hidden",
    "auto-memory-off": "off",
    "dead-index-line": "no file",
    "not-in-index": "not in index",
    "past-cut": "past the cut",
    "entry-bom": "BOM",
    "before-tail": "not read",
    "main-checkout": "not read",
    "other-version": "not read",
}
_INTENDED = (
    "disabled",
    "inactive",
    "auto-memory-off",
    "import-in-code",
    "duplicate",
    "empty",
    "excluded",
)


class Row(NamedTuple):
    """Only the rows in view are drawn. One with no key is a heading."""

    draw: Callable[[int], Line]
    item: "Source | Finding | Comparison | None" = None
    key: object = None


def plain(line: Line, key: object = None) -> Row:
    return Row(lambda width: line, None, key)


def status(source: Source, conversation: Conversation | None = None) -> Part:
    """A state in a word or two, so that no colour is needed to read it."""
    code = source.reason.code
    if source.trigger and conversation and conversation.turns and source.state is State.WAITING:
        hit = conversation.hit(source)
        return (
            ("unknown", "warn") if hit is None else ("already sent" if hit else "no match", "dim")
        )
    if source.state is State.TRIGGERED:
        now = not (conversation and conversation.turns) or conversation.injected_now(source)
        return ("triggered", "good") if now else ("sent earlier", "accent")
    if source.state is State.SKIPPED:
        word = _WORDS.get(code, code.replace("-", " "))
        return word, "dim" if code in _INTENDED or source.reason.minor else "bad"
    if code in _WORDS:
        return _WORDS[code], "warn"
    if source.state is State.LOADED:
        return ("sent" if source.kind in ("entry", "memory") else source.type or "loaded"), ""
    if source.state is State.WAITING:
        return source.type if source.trigger else "waiting", "accent"
    return source.state.value, "dim" if source.state is State.STORED else "warn"


def title(analysis: Analysis, source: Source) -> str:
    return source.name or analysis.label(source.path)


def short(analysis: Analysis, path: Path) -> str:
    """For a narrow column: without the agent's own folder, so a rule is `rules/NAME`."""
    label = analysis.label(path)
    return label.partition("/")[2] if label.startswith(analysis.rules_prefix) else label


def tokens(source: Source) -> str:
    if not source.text:
        return ""
    return f"~{estimate(source.text):,}" if source.sent else f"(~{estimate(source.text):,})"


def _named(analysis: Analysis, source: Source, width: int, indent: str = "") -> str:
    return indent + fit(
        source.name or short(analysis, source.path), width - len(indent), keep_end=not source.name
    )


def load_order(conversation: Conversation, shown: Iterable[Source], marks: Marks) -> list[Row]:
    places = {source.id: place for place, source in enumerate(conversation.sent, 1)}
    waiting = "On a match" if conversation.analysis.agent.dialect else "On demand"
    groups: dict[str, list[Source]] = {
        "At start-up": [],
        waiting: [],
        "Never loaded": [],
        "Unknown": [],
    }
    start, later, never, unknown = groups.values()
    by_state = {State.LOADED: start, State.CUT: start, State.SKIPPED: never, State.UNKNOWN: unknown}
    for source in shown:
        by_state.get(source.state, later).append(source)

    def draw(source: Source, width: int) -> Line:
        word, role = status(source, conversation)
        nested = source.depth and source.state is State.LOADED
        indent = "  " * (source.depth - 1) + "└ " if nested else ""
        scope = fit(source.scope, 8) if width >= 54 else ""
        name = _named(conversation.analysis, source, width - 27 - len(scope), indent)
        return [
            (f"{places.get(source.id, ''):>2} ", "dim"),
            _mark(marks.get(source.id, ())),
            (name + " ", "dim" if source.state is State.SKIPPED else ""),
            (scope, "dim"),
            (fit(word, 12), role),
            (f"{tokens(source):>9}", "" if source.sent else "dim"),
        ]

    return _grouped(groups, draw)


def _mark(found: Sequence["Finding"]) -> Part:
    severity = found[0].severity if found else ""
    return {"error": "✗ ", "warning": "! "}.get(severity, "  "), ROLES.get(severity, "")


def _grouped(groups: dict[str, list[Source]], draw: Callable[[Source, int], Line]) -> list[Row]:
    rows = []
    for name, sources in groups.items():
        if sources:
            rows += [plain([(name, "head")]), *(Row(partial(draw, s), s, s.id) for s in sources)]
    return rows


def age(seconds: float) -> str:
    for unit, length in (
        ("y", 365 * 86400),
        ("mo", 30 * 86400),
        ("d", 86400),
        ("h", 3600),
        ("min", 60),
    ):
        if seconds >= length:
            return f"{int(seconds // length)} {unit}"
    return "now"


def memories(analysis: Analysis, shown: Iterable[Source], marks: Marks) -> list[Row]:
    groups: dict[str, list[Source]] = {}
    scopes = list(dict.fromkeys(source.scope for source in analysis.agent.memories))
    for source in sorted(
        shown,
        key=lambda s: (
            scopes.index(s.scope),
            s.kind == "index-line",
            (s.kind == "memory" and s.type) or "",
        ),
    ):
        name = source.scope.capitalize()
        if source.kind == "entry":
            name += f" · {analysis.label(source.path)}"
        elif source.kind == "index-line":
            name += " · lines with no file"
        elif source.kind == "memory" and source.type:
            name += f" · {source.type}"
        groups.setdefault(name, []).append(source)

    def draw(source: Source, width: int) -> Line:
        word, role = status(source)
        old = analysis.view.now.timestamp() - source.modified
        when = age(old) if source.modified and source.kind != "entry" else source.type
        return [
            _mark(marks.get(source.id, ())),
            (_named(analysis, source, width - 30) + " ", ""),
            (fit(word, 12), role),
            (f"{when:>6}", "dim"),
            (f"{tokens(source):>9}", "" if source.sent else "dim"),
        ]

    return _grouped(groups, draw)


def problems(analysis: Analysis, findings: Sequence["Finding"]) -> list[Row]:
    def draw(found: "Finding", width: int) -> Line:
        place = f"{short(analysis, found.path)}:{found.line}"
        return [
            (fit(found.severity, 8), ROLES[found.severity]),
            (fit(place, width - 32, keep_end=True) + " ", ""),
            (fit(found.code, 19), "dim"),
            (" fix" if found.fix else "", "good"),
        ]

    return [Row(partial(draw, f), f, (f.code, f.path, f.message)) for f in findings]


def _cell(found: "Cell | None", cells: int) -> Part:
    if not found:
        return "—", "dim"
    word, role = status(found.source)
    if found.files is not None:
        count = found.files.bit_count()
        word, role = plural(count, "file"), role if count else "bad"
    costed = f"{word} ~{found.tokens:,}"
    return costed if found.tokens and len(costed) <= cells else word, role


def comparison(
    analysis: Analysis, titles: dict[str, str], rows: Sequence["Comparison"]
) -> list[Row]:
    def column(width: int) -> int:
        return min(19, (width - max(15, width // 4 - 4)) // len(titles))

    def columns(name: str, parts: Iterable[Part], width: int, role: Role) -> Line:
        each = column(width)
        first = fit(name, min(48, width - each * len(titles)), keep_end=True)
        return [(first, role), *((" " + fit(text, each - 1), tone) for text, tone in parts)]

    def draw(row: "Comparison", width: int) -> Line:
        cells = (_cell(row.cells.get(name), column(width) - 1) for name in titles)
        return columns(short(analysis, row.path), cells, width, "")

    groups: dict[str, list[Row]] = {}
    for row in rows:
        shared = "They differ" if len(row.cells) > 1 else "Only one reads"
        groups.setdefault(shared if row.differs else "They agree", []).append(
            Row(partial(draw, row), row, row.path)
        )
    heads: list[Part] = [(text, "head") for text in titles.values()]
    headed = ([Row(partial(columns, name, heads, role="head")), *g] for name, g in groups.items())
    return [row for group in headed for row in group]
