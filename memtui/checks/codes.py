"""Every finding's code, severity and meaning. The codes are a public interface."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from memtui.disk.batch import Batch
from memtui.model import Reason, Source

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")

GROUPS: dict[str, dict[str, tuple[Severity, str]]] = {
    "Never loads": {
        "unsupported": (
            "error",
            "`alwaysApply: false` with no `paths`, which only the IDE applies",
        ),
        "too-long": ("error", "Over the agent's size limit"),
        "wrong-extension": ("error", "A rule or memory whose name has an ending that isn't read"),
        "wrong-case": ("error", "A file or folder name in the wrong letter case"),
        "wrong-place": ("warning", "A name that the agent doesn't look for in this folder"),
        "hidden": ("warning", "Another file is read instead"),
        "parent-rules": ("warning", "A parent folder's rule"),
        "parent-local": ("warning", "A parent folder's local file"),
        "nested-not-read": ("warning", "A nested file that the agent doesn't read"),
        "broken-link": ("error", "A link that leads nowhere"),
        "link-outside": ("error", "A rule that is a link out of the start folder"),
        "unreadable": ("error", "A file or folder that can't be read"),
        "encoding": ("error", "Text that isn't UTF-8"),
        "too-big-to-read": ("warning", "Past one of memtui's limits, so the verdict is unknown"),
    },
    "Loads when it wasn't meant to": {
        "misspelt-key": ("error", "`globs:`, or a misspelt key"),
        "frontmatter-bom": ("error", "A BOM before the frontmatter"),
        "frontmatter-misplaced": ("error", "Text before the frontmatter, or a wrong fence"),
        "frontmatter-unclosed": ("error", "No closing fence"),
        "frontmatter-invalid": ("error", "Frontmatter that isn't valid YAML"),
        "paths-unread": ("error", "A `paths` line that gives no pattern"),
        "always-with-paths": ("warning", "`alwaysApply: true` beside `paths`"),
        "boolean-spelling": ("error", "`False`, `no` or the like for a boolean"),
        "ignored-key": ("warning", "A key that counts only for another agent or kind of file"),
        "negation": (
            "warning",
            "A `!` pattern that excludes nothing, or matches nearly everything",
        ),
        "early-import": ("warning", "A conditional rule's large import, which loads at start-up"),
    },
    "Never triggers": {
        "inline-list": ("error", "An inline list, whose brackets and quotes stay in the patterns"),
        "trailing-comment": ("error", "A comment that is read as part of the pattern"),
        "full-width-comma": ("error", "Patterns separated by a full-width comma"),
        "joined-patterns": ("error", "Several patterns in one list item"),
        "dot-slash": ("error", "A leading `./`"),
        "leading-slash": ("error", "A leading `/` that was meant as the project's top"),
        "trailing-slash": ("error", "A trailing slash"),
        "bare-folder": ("error", "A folder's name alone"),
        "brackets": ("error", "`[name]` meant as a folder's name"),
        "braces": ("error", "A space inside braces, or braces around one item"),
        "backslash": ("error", "Backslashes between folders"),
        "no-match": ("warning", "A pattern that matches no file, with the likely moved folder"),
        "pattern-too-costly": ("warning", "A pattern past one of memtui's limits"),
    },
    "Imports": {
        "import-missing": ("error", "The file doesn't exist"),
        "import-punctuation": ("error", "Punctuation stuck to the path"),
        "import-backtick": ("error", "Hidden by a stray backtick"),
        "import-too-deep": ("error", "More hops than are followed"),
        "import-ignored": ("warning", "An import that the agent doesn't follow from this place"),
        "too-many-imports": ("warning", "More imports than memtui follows"),
    },
    "Memory": {
        "index-cut": ("warning", "The index is longer than what is sent"),
        "past-cut": ("warning", "A memory whose index line lies past the cut"),
        "file-cut": ("warning", "An instructions file that is cut short"),
        "entry-cut": ("warning", "An entry that is cut short"),
        "evicted": ("warning", "An entry that others push out"),
        "before-tail": ("warning", "An entry before the part of the file that is read"),
        "entry-bom": ("error", "A BOM hides the first entry"),
        "bad-marker": ("error", "A marker that makes the agent drop a whole scope"),
        "expired": ("info", "An entry past its expiry"),
        "compacted-line": ("warning", "A repeated line that the agent drops"),
        "not-in-index": ("warning", "A memory that the index lacks"),
        "dead-index-line": ("warning", "An index line with no file"),
        "memory-type": ("warning", "A missing or unknown type"),
        "older-folder-hidden": ("warning", "An older memory folder hidden by a newer one"),
        "settings-ignored": ("error", "A settings file that the agent ignores"),
    },
    "Waste and leaks": {
        "repeated": ("warning", "Text repeated among files that load together"),
        "nearly-repeated": ("info", "Text nearly repeated among files that load together"),
        "over-budget": ("warning", "Start-up costs more than the budget"),
        "local-not-ignored": ("warning", "A personal file that git doesn't ignore"),
        "import-outside": ("warning", "A project file imports from outside the project"),
        "secret": ("error", "Text that looks like a secret"),
        "invisible": ("warning", "Characters that the model sees and people don't"),
    },
    "Team file": {
        "expectation": ("error", "An expectation in `.memtui.toml` doesn't hold"),
        "config-invalid": ("error", "`.memtui.toml` can't be read"),
    },
}
CODES = {code: row for group in GROUPS.values() for code, row in group.items()}


class Fix(NamedTuple):
    title: str
    make: Callable[[Batch], None]
    plain: bool = False  # Its intent is beyond doubt, so `check --fix` applies it.
    # Makes the same fix for many rows in one pass over the file that they share.
    in_bulk: Callable[[Batch, Sequence[Source]], None] | None = None


class Finding(NamedTuple):
    code: str
    severity: Severity
    path: Path
    line: int
    message: str
    reason: Reason
    source: Source | None
    fix: Fix | None
    agents: tuple[str, ...] = ()


def finding(reason: Reason, source: Source | None, fix: Fix | None = None) -> Finding:
    path = reason.path or (source.path if source else Path())
    severity = "info" if reason.minor else CODES[reason.code][0]
    return Finding(reason.code, severity, path, reason.line or 1, reason.text, reason, source, fix)
