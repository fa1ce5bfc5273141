"""The rules and instruction files that Cursor finds in one folder."""

from functools import cache
from pathlib import Path

from memtui.agents.cursor import LEGACY, MAIN, MAINS, RULES, ignoring
from memtui.agents.cursor.rule_rows import make_rule_rows
from memtui.agents.cursor.rules import ENDING
from memtui.agents.kit.loading.ignore_files import explain_idle_line
from memtui.agents.kit.loading.sources import read_source, read_whole, skipped_sources
from memtui.agents.kit.rules.rule_notes import explain_wrong_extension
from memtui.disk.view import DiskView
from memtui.model import Kind, Reason, Source, State, Trigger
from memtui.text.lines import BOM, line_at

MAX_MAIN_BYTES = 102_400

_ORDER_OF_MAINS = (*MAINS[1:], MAIN)
_TRUSTED_TARGETS = (".md", ENDING, ".markdown", LEGACY)  # A link may lead to these anywhere.
_ABOVE_THE_WORKSPACE = "the desktop app seems to read a parent's files, but the SDK drops them"
_THIRD_PARTY = "in the desktop app, CLAUDE files load only with the third-party setting on"


class Loader:
    """Makes the rows of the start folder, of its parents and of its subfolders."""

    def __init__(self, view: DiskView) -> None:
        self.view = view
        self._read_mains_once = cache(self._read_mains)

    def load_start_up(self) -> list[Source]:
        """Return the rows of `.cursorrules`, of the start folder, and then of each parent."""
        view = self.view
        rows = self._load_legacy_file()
        for folder in (view.cwd, *view.cwd.parents):
            is_users = folder == view.home and folder != view.cwd
            scope = "user" if is_users else "project"
            own_rows = self._load_rules(folder, scope) + self._load_mains(folder, scope)
            if folder != view.cwd:
                own_rows = [_noting(row, _ABOVE_THE_WORKSPACE) for row in own_rows]
            rows += own_rows
        return rows

    def load_nested(self, folder: Path) -> list[Source]:
        """Return the rows of a subfolder. Its instruction files wait for a read below it."""
        view = self.view
        if folder.is_relative_to(view.cwd / RULES):
            return []
        rules = self._load_rules(folder, scope="nested")
        mains = self._load_mains(folder, scope="nested")
        legacy = Reason("nested-not-read", f"only the git root's {LEGACY} is read")
        legacy = legacy._replace(advice=f"Put its text in that folder's {MAIN}")
        unread = skipped_sources(view, [folder / LEGACY], "nested", "main", legacy)
        if not rules and not mains:
            return unread

        why_not = ignoring.find_why_not_searched(view, folder)
        if why_not:
            paths = dict.fromkeys(row.path for row in rules)
            unread += skipped_sources(view, paths, "nested", "rule", why_not)
            paths = dict.fromkeys(row.path for row in mains)
            return unread + skipped_sources(view, paths, "nested", "main", why_not)
        return rules + [_waiting_for(folder, row) for row in mains] + unread

    def _read(self, path: Path, scope: str, kind: Kind) -> Source:
        """Return a file's row without its BOM, or a skipped one if it is a link that is refused."""
        view = self.view
        row = read_whole(view, path, scope, kind)
        if not row.is_sent:
            return row
        real = view.real(path)
        if view.is_link(path):
            if not real.name.endswith(_TRUSTED_TARGETS) and not real.is_relative_to(view.cwd):
                text = f"it is a link out of the workspace to {real}, which isn't Markdown"
                return row.skipped(Reason("link-outside", text, path))
            why_blocked = ignoring.find_why_blocked(view, real)
            if why_blocked:
                return row.skipped(why_blocked)
        start = len(BOM) if row.raw.startswith(BOM) else 0
        return row.with_spans((start, len(row.raw)))._replace(identity=real)

    def _note_if_ignored_in_vain(self, row: Source) -> Source:
        """Add a note to a rule that a `.cursorignore` names, which doesn't stop it."""
        if not row.is_sent:
            return row
        line = ignoring.find_cursorignore_line(self.view, row.path)
        advice = "To keep it out, give it another ending"
        return row.with_notes(explain_idle_line(line, row.path, advice))

    # Rules.

    def _load_legacy_file(self) -> list[Source]:
        """Return the row of the git root's `.cursorrules`, and of one in the start folder below."""
        view = self.view
        path = view.repository / LEGACY
        rows = []
        if view.kind(path) in ("file", "broken"):
            row = self._note_if_ignored_in_vain(self._read(path, "project", "main"))
            if row.is_sent and not row.text.strip():
                row = row.skipped(Reason("empty", "it is blank", path))
            rows.append(row)
        if view.cwd != view.repository:
            text = f"only the git root's {LEGACY} is read, but {MAIN} is read here"
            reason = Reason("wrong-place", text, right_path=view.cwd / MAIN)
            rows += skipped_sources(view, [view.cwd / LEGACY], "project", "main", reason)
        return rows

    def _load_rules(self, folder: Path, scope: str) -> list[Source]:
        """Return the rows of a folder's rules, and of what else lies among them."""
        view = self.view
        top = folder / RULES
        if view.kind(top) == "broken":
            return [read_source(view, top, scope, kind="rule")]
        searched_from = view.cwd if scope == "nested" else top
        why_not_entered = cache(ignoring.find_why_not_entered)
        rows = []
        for path in view.walk(top):
            why_not = why_not_entered(view, path.parent, searched_from)
            if view.is_file(path) and not path.name.endswith(ENDING):
                why_not = _explain_wrong_ending(path)
                if not why_not:
                    continue
            if why_not:
                rows += skipped_sources(view, [path], scope, "rule", why_not)
            else:
                rows += self._load_rule(path, folder, scope)
        return rows

    def _load_rule(self, path: Path, folder: Path, scope: str) -> list[Source]:
        file = self._note_if_ignored_in_vain(self._read(path, scope, "rule"))
        if not file.is_sent:
            return [file]
        return make_rule_rows(file, base=folder, label=self.view.describe(path))

    # AGENTS.md and the CLAUDE files.

    def _load_mains(self, folder: Path, scope: str) -> list[Source]:
        """Return a folder's instruction files. One that repeats a higher one is skipped."""
        rows = {}
        for row in self._read_mains_once(folder):
            row = row._replace(scope=scope)
            original = row.is_sent and self._find_original(row)
            if original:
                text = f"it has the same text as {self.view.describe(original.path)}"
                elsewhere = "older versions, such as 3.25, seem to send both"
                row = row.skipped(Reason("duplicate", text, row.path, elsewhere=elsewhere))
            rows[row.path.name] = row
        return [rows[name] for name in _ORDER_OF_MAINS if name in rows]

    def _find_original(self, row: Source) -> Source | None:
        """Return an earlier file with the same text, in a higher folder or in the row's own."""
        for folder in reversed(row.path.parents):
            for other in self._read_mains_once(folder):
                if other.path == row.path:
                    return None
                if other.is_sent and other.text.strip() == row.text.strip():
                    return other
        return None

    def _read_mains(self, folder: Path) -> list[Source]:
        """Return a row for each of a folder's instruction files, with the strongest first."""
        rows = []
        for name in MAINS:
            path = folder / name
            if self.view.kind(path) not in ("file", "broken"):
                continue
            row = self._read(path, "project", "main")
            if row.is_sent:
                row = self._skip_or_cut(row)
            rows.append(row if name == MAIN else _noting(row, _THIRD_PARTY))
        return rows

    def _skip_or_cut(self, row: Source) -> Source:
        """Skip an instruction file that is blocked, binary or blank, and cut a long one."""
        why_blocked = ignoring.find_why_blocked(self.view, row.path)
        if why_blocked:
            return row.skipped(why_blocked)
        if "\0" in row.raw:
            text = "Cursor takes it for a binary file, and passes it over"
            note = row.encoding_note
            if note:
                return row.skipped(note._replace(text=f"it is saved in {note.encoding}, so {text}"))
            return row.skipped(Reason("unreadable", text, row.path))
        if not row.text.strip():
            return row.skipped(Reason("empty", "it is blank", row.path))

        kept = row.text.encode()[:MAX_MAIN_BYTES].decode("utf-8", "ignore")
        if kept == row.text:
            return row
        start, _ = row.kept[0]
        end = start + len(kept)
        text = f"it is cut at {MAX_MAIN_BYTES:,} bytes"
        reason = Reason("file-cut", text, row.path, line_at(row.raw, end))
        return row.with_spans((start, end))._replace(state=State.CUT, reason=reason)


def _noting(row: Source, elsewhere: str) -> Source:
    """Return a row that says how it depends on the version, unless it is skipped or says so."""
    if row.state is State.SKIPPED or row.reason.elsewhere:
        return row
    return row._replace(reason=row.reason._replace(elsewhere=elsewhere))


def _waiting_for(folder: Path, row: Source) -> Source:
    """Make a subfolder's instruction file wait for a read below that folder."""
    if not row.is_sent:
        return row
    if row.state is State.CUT:
        row = row.with_notes([row.reason])
    text = "it loads for files below its folder"
    reason = Reason(
        "nested", text, row.path, evidence="second-hand", elsewhere=row.reason.elsewhere
    )
    return row.waiting(Trigger((), folder, within=folder), reason)


def _explain_wrong_ending(path: Path) -> Reason | None:
    """Return the reason for a file among the rules that doesn't end in `.mdc`."""
    reason = explain_wrong_extension(path, ENDING)
    if not reason:
        return None
    stem = path.stem.removesuffix(ENDING).removesuffix(".md")
    return reason._replace(right_name=stem + ENDING)
