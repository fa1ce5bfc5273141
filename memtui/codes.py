"""Every code that a reason can have. Those with a severity are findings, and a public interface."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
NEVER_LOADS = "Never loads"


class Code(NamedTuple):
    severity: Severity | None
    label: str  # A few plain words, for a row of a list.
    meaning: str = ""
    meant: bool = False  # The user most likely wants it so.
    may_serve_others: bool = False  # It is no fault if another agent reads the file.
    read_only: bool = False  # The file is the agent's own, and memtui never changes it.


def _state(label: str, meant: bool = False) -> Code:
    return Code(None, label, meant=meant)


GROUPS: dict[str, dict[str, Code]] = {
    NEVER_LOADS: {
        "unsupported": Code("error", "for the IDE only", "`alwaysApply: false` with no `paths`, which only the IDE applies"),
        "too-long": Code("error", "too long", "Over the agent's size limit"),
        "wrong-extension": Code("error", "wrong file ending", "A rule or memory whose name has an ending that isn't read", may_serve_others=True),
        "wrong-case": Code("error", "wrong letter case", "A file or folder name in the wrong letter case", may_serve_others=True),
        "wrong-place": Code("warning", "wrong folder", "A name that the agent doesn't look for in this folder"),
        "hidden": Code("warning", "another file loads instead", "Another file is read instead", may_serve_others=True),
        "parent-rules": Code("warning", "a parent's rule", "A parent folder's rule", may_serve_others=True),
        "parent-local": Code("warning", "a parent's local file", "A parent folder's local file"),
        "nested-not-read": Code("warning", "not read in a subfolder", "A nested file that the agent doesn't read", may_serve_others=True),
        "empty-override": Code("warning", "blank, and hides others", "A blank file that sends nothing and still hides the next name"),
        "over-limit": Code("warning", "past the shared limit", "A file for which the agent's shared size limit has no room"),
        "untrusted": Code("info", "folder isn't trusted", "A project file in a folder that the agent doesn't trust"),
        "agent-stops": Code("error", "the agent won't start", "A setting or a link that stops the agent, or drops all its project files"),
        "broken-link": Code("error", "broken link", "A link that leads nowhere"),
        "link-outside": Code("error", "links out of the project", "A rule that is a link out of the start folder"),
        "unreadable": Code("error", "can't be read", "A file or folder that can't be read"),
        "encoding": Code("error", "isn't UTF-8", "Text that isn't UTF-8"),
        "too-big-to-read": Code("warning", "past memtui's limit", "Past one of memtui's limits, so the verdict is unknown"),
    },
    "Loads when it wasn't meant to": {
        "misspelt-key": Code("error", "misspelt key", "`globs:`, or a misspelt key"),
        "frontmatter-bom": Code("error", "BOM before frontmatter", "A BOM before the frontmatter"),
        "frontmatter-misplaced": Code("error", "misplaced frontmatter", "Text before the frontmatter, or a wrong fence"),
        "frontmatter-unclosed": Code("error", "unclosed frontmatter", "No closing fence"),
        "frontmatter-invalid": Code("error", "invalid YAML", "Frontmatter that isn't valid YAML"),
        "paths-unread": Code("error", "paths gives no pattern", "A `paths` line that gives no pattern"),
        "always-with-paths": Code("warning", "always, despite its paths", "`alwaysApply: true` beside `paths`"),
        "boolean-spelling": Code("error", "misspelt true or false", "`False`, `no` or the like for a boolean"),
        "ignored-key": Code("warning", "ignored key", "A key that counts only for another agent or kind of file"),
        "negation": Code("warning", "! excludes nothing", "A `!` pattern that excludes nothing, or matches nearly everything"),
        "dead-exclude": Code("warning", "excludes nothing", "A relative `claudeMdExcludes` pattern, which never matches"),
        "early-import": Code("warning", "import loads early", "An On match rule's large import, which loads at start-up"),
    },
    "Never triggers": {
        "inline-list": Code("error", "inline list", "An inline list, whose brackets and quotes stay in the patterns"),
        "trailing-comment": Code("error", "comment in the pattern", "A comment that is read as part of the pattern"),
        "full-width-comma": Code("error", "full-width comma", "Patterns separated by a full-width comma"),
        "joined-patterns": Code("error", "patterns run together", "Several patterns in one list item"),
        "dot-slash": Code("error", "leading ./", "A leading `./`"),
        "leading-slash": Code("error", "leading /", "A leading `/` that was meant as the project's top"),
        "trailing-slash": Code("error", "trailing /", "A trailing slash"),
        "bare-folder": Code("error", "folder name alone", "A folder's name alone"),
        "brackets": Code("error", "[…] is a character class", "`[name]` meant as a folder's name"),
        "braces": Code("error", "misread braces", "A space inside braces, or braces around one item"),
        "backslash": Code("error", "backslashes", "Backslashes between folders"),
        "absolute-pattern": Code("warning", "absolute path", "A pattern that starts with `~` or is a path on one machine"),
        "no-match": Code("warning", "matches no file", "A rule that matches no file, or a pattern for a folder that is gone"),
        "pattern-too-costly": Code("warning", "pattern too costly", "A pattern past one of memtui's limits"),
    },
    "Imports and links": {
        "import-missing": Code("error", "import not found", "The file doesn't exist"),
        "import-punctuation": Code("error", "punctuation in the path", "Punctuation stuck to the path"),
        "import-space": Code("warning", "space in the path", "A path with a space, where the import ends"),
        "import-in-block": Code("info", "import is in a block", "An import inside a tag block or indented as code, which isn't followed"),
        "dead-link": Code("info", "link to a missing file", "A Markdown link to a file that doesn't exist"),
        "import-backtick": Code("error", "a backtick hides the import", "Hidden by a stray backtick"),
        "import-too-deep": Code("error", "import too deep", "More hops than are followed"),
        "import-ignored": Code("warning", "import not followed", "An import that the agent doesn't follow from this place"),
        "too-many-imports": Code("warning", "too many imports", "More imports than memtui follows"),
    },
    "Memory": {
        "index-cut": Code("warning", "index is cut", "The index is longer than what is sent"),
        "past-cut": Code("warning", "past the index's cut", "A memory whose index line lies past the cut"),
        "file-cut": Code("warning", "cut short", "An instructions file that is cut short"),
        "entry-cut": Code("warning", "cut short", "An entry that is cut short"),
        "evicted": Code("warning", "pushed out", "An entry that others push out"),
        "before-tail": Code("warning", "too early in the file", "An entry before the part of the file that is read"),
        "entry-bom": Code("error", "hidden by a BOM", "A BOM hides the first entry"),
        "bad-marker": Code("error", "bad marker", "A marker that makes the agent drop a whole scope"),
        "expired": Code("info", "expired", "An entry past its expiry"),
        "compacted-line": Code("warning", "line is dropped", "A repeated line that the agent drops"),
        "not-in-index": Code("warning", "not in the index", "A memory that the index lacks"),
        "dead-index-line": Code("warning", "no such file", "An index line with no file"),
        "memory-type": Code("warning", "missing or unknown type", "A missing or unknown type"),
        "older-folder-hidden": Code("warning", "a newer folder is read", "An older memory folder hidden by a newer one"),
        "memory-elsewhere": Code("info", "left by a rename", "Memory whose project is gone, where this project has none"),
        "memory-shared": Code("info", "shared with another project", "Another folder whose name gives the same project id"),
        "settings-ignored": Code("error", "settings are ignored", "A settings file that the agent ignores"),
    },
    "Waste and leaks": {
        "repeated": Code("warning", "repeated text", "Text repeated among files that load together"),
        "nearly-repeated": Code("info", "nearly repeated text", "Text nearly repeated among files that load together"),
        "conflict": Code("info", "says the opposite", "Two lines that can be sent together, and differ only by a negation or a plain opposite"),
        "sent-twice": Code("warning", "sent twice", "A file that the agent sends both by itself and through an import or a link"),
        "over-budget": Code("warning", "over budget", "Start-up costs more than the budget"),
        "local-not-ignored": Code("warning", "personal file in git", "A personal file that git doesn't ignore"),
        "import-outside": Code("warning", "imports from outside", "A project file imports from outside the project"),
        "secret": Code("error", "looks like a secret", "Text that looks like a secret"),
        "invisible": Code("warning", "invisible characters", "Characters that the model sees and people don't"),
    },
    "Team file": {
        "expectation": Code("error", "expectation fails", "An expectation in `.memtui.toml` doesn't hold"),
        "config-invalid": Code("error", "invalid .memtui.toml", "`.memtui.toml` can't be read"),
    },
}  # fmt: skip
FINDINGS = {name: code for group in GROUPS.values() for name, code in group.items()}

CODES = FINDINGS | {
    # Why a file is sent, waits or is stored.
    "always": _state(""),
    "fits": _state(""),
    "indexed": _state(""),
    "match": _state(""),
    "conditional": _state(""),
    "nested": _state(""),
    "listed": _state("name and description"),
    "on-request": _state("when asked for"),
    "on-mention": _state("on @name"),
    "unknown": _state("unknown"),
    "global": _state("read on demand"),
    "in-place": _state("counted in its importer"),
    "result-cut": _state("cut with the result"),
    "rule-table": Code(None, "the agent's own", read_only=True),
    "setting-text": Code(None, "from settings", read_only=True),
    "subagent": _state("a subagent's"),
    "profile": _state("profile"),
    "recent-note": _state("recent note"),
    "old-note": _state("older note"),
    "archive": _state("archive"),
    "related": _state("when related"),
    "unrelated": _state("unrelated"),
    "outranked": _state("outranked"),
    "state-file": Code(None, "the agent's own", read_only=True),
    # Why it isn't, where that is no fault.
    "disabled": _state("off", meant=True),
    "inactive": _state("inactive", meant=True),
    "auto-memory-off": _state("auto memory is off", meant=True),
    "import-in-code": _state("import is in code", meant=True),
    "duplicate": _state("already loaded", meant=True),
    "empty": _state("empty", meant=True),
    "below-start": _state("below the start folder", meant=True),
    "other-agent": _state("for another agent", meant=True),
    "denied": _state("denied", meant=True),
    "excluded": _state("excluded", meant=True),
    "main-checkout": _state("the main checkout's", meant=True),
    "ide-memory": _state("the IDE's memory", meant=True),
    "added-folder-off": _state("added folder", meant=True),
    "other-version": _state("for a later version"),
    # Why one touch doesn't trigger it.
    "extension": _state("other extension"),
    "name": _state("other file name"),
    "folder": _state("other folder"),
    "depth": _state("other depth"),
    "letter-case": _state("letter case"),
    "dot-file": _state("dot file"),
    "dot-folder": _state("dot folder"),
    "dead-pattern": _state("matches nothing"),
    "outside": _state("outside its folder"),
    "is-folder": _state("path is a folder"),
    "already-sent": _state("already sent"),
    "tool": _state("not by this tool"),
    "binary": _state("binary file"),
}
