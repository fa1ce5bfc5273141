"""Every code that a reason can have. Those with a severity are findings, and a public interface."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
NEVER_LOADS = "Never loads"


class Code(NamedTuple):
    """All that memtui knows of one code."""

    label: str  # A few plain words, for a row of a list.
    severity: Severity | None = None
    meaning: str = ""  # For the manual.
    advice: str = ""  # What to do. A warning or an error that has no fix ends with it.
    meant: bool = False  # The user most likely wants it so.
    may_serve_others: bool = False  # It is no fault if another agent reads the file.
    read_only: bool = False  # The file is the agent's own, and memtui never changes it.
    lacks_room: bool = False  # A size limit keeps text from being sent.
    is_pushed_out: bool = False  # The entry would be sent if other entries went.
    is_history: bool = False  # The text is kept as a record, so nothing is tidied out of it.
    is_in_settings: bool = False  # Mending it may change all that the agent loads.
    once_a_line: bool = False  # All findings with this code on one line are one fault.
    is_out_of_date: bool = False  # The text may be untrue, which its row and its preview say.
    is_one_for_all: bool = False  # All files with this code share one cause, and one finding.


_ONE_TO_A_LINE = "Write the patterns again with `memtui rule set`"
_CORRECT_THE_PATTERN = "Correct the pattern, and try it with `memtui why`"

GROUPS: dict[str, dict[str, Code]] = {
    NEVER_LOADS: {
        "unsupported": Code(
            label="for the IDE only",
            severity="error",
            meaning="`alwaysApply: false` with no `paths`, which only the IDE applies",
            advice="Give it `paths`, or set `alwaysApply: true`",
        ),
        "frontmatter-missing": Code(
            label="no frontmatter",
            severity="error",
            meaning="A rule with no frontmatter, for an agent that drops such a rule",
            advice="Give it a type in its form",
        ),
        "empty-globs": Code(
            label="empty list of patterns",
            severity="error",
            meaning="`globs: []` or `globs: null`, which counts as one pattern that never matches",
            advice="Remove the key",
        ),
        "folder-skipped": Code(
            label="folder isn't searched",
            severity="warning",
            meaning="A file in a folder that the agent's search passes over",
            advice="Move it to a folder that is searched",
            may_serve_others=True,
        ),
        "too-long": Code(
            label="too long",
            severity="error",
            meaning="Over the agent's size limit",
            advice="Split it into smaller files",
        ),
        "wrong-extension": Code(
            label="wrong file ending",
            severity="error",
            meaning="A rule or memory whose name has an ending that isn't read",
            advice="Give it an ending that is read",
            may_serve_others=True,
        ),
        "wrong-case": Code(
            label="wrong letter case",
            severity="error",
            meaning="A file or folder name in the wrong letter case",
            advice="Rename it",
            may_serve_others=True,
        ),
        "wrong-place": Code(
            label="wrong folder",
            severity="warning",
            meaning="A name that the agent doesn't look for in this folder",
            advice="Move its text there",
        ),
        "wrong-name": Code(
            label="nearly the right name",
            severity="warning",
            meaning="A name that is nearly, or was once, that of the agent's instructions",
            advice="Move its text into the file that is read",
            may_serve_others=True,
        ),
        "above-root": Code(
            label="above the project's root",
            severity="warning",
            meaning="A file above the highest folder that the agent reads",
            advice="Start the agent in that folder",
            may_serve_others=True,
        ),
        "left-behind": Code(
            label="a variable points elsewhere",
            severity="info",
            meaning="A file of yours in the usual folder, while a variable names another",
            is_one_for_all=True,
        ),
        "hidden": Code(
            label="another file loads instead",
            severity="warning",
            meaning="Another file is read instead",
            advice="Move its text into the file that loads, or delete it",
            may_serve_others=True,
        ),
        "parent-rules": Code(
            label="a parent's rule",
            severity="warning",
            meaning="A parent folder's rule",
            advice="Start the agent in that folder, or link the rule into this one",
            may_serve_others=True,
        ),
        "parent-local": Code(
            label="a parent's local file",
            severity="warning",
            meaning="A parent folder's local file",
            advice="Start the agent in that folder, or import the file from a local file here",
        ),
        "nested-not-read": Code(
            label="not read in a subfolder",
            severity="warning",
            meaning="A nested file that the agent doesn't read",
            advice="Give it the name that is read, or add a link to it by that name",
            may_serve_others=True,
        ),
        "empty-override": Code(
            label="blank, and hides others",
            severity="warning",
            meaning="A blank file that sends nothing and still hides the next name",
            advice="Delete it",
        ),
        "over-limit": Code(
            label="past the shared limit",
            severity="warning",
            meaning="A file for which the agent's shared size limit has no room",
            advice="Shorten the files above it, or raise the limit",
            lacks_room=True,
        ),
        "untrusted": Code(
            label="folder isn't trusted",
            severity="info",
            meaning="Project files in a folder that the agent doesn't trust",
            is_one_for_all=True,
        ),
        "agent-stops": Code(
            label="the agent won't start",
            severity="error",
            meaning="A setting or a link that stops the agent, or drops all its project files",
            advice="Correct it",
        ),
        "broken-link": Code(
            label="broken link",
            severity="error",
            meaning="A link that leads nowhere",
            advice="Point the link at a file, or delete it",
        ),
        "link-outside": Code(
            label="links out of the project",
            severity="error",
            meaning="A rule that is a link out of the start folder",
            advice="Put a copy of the file in the link's place",
        ),
        "unreadable": Code(
            label="can't be read",
            severity="error",
            meaning="A file or folder that can't be read",
            advice="Make it a file that you are allowed to read",
        ),
        "encoding": Code(
            label="isn't UTF-8",
            severity="error",
            meaning="Text that isn't UTF-8",
            advice="Save it as UTF-8",
        ),
        "too-big-to-read": Code(
            label="past memtui's limit",
            severity="warning",
            meaning="Past one of memtui's limits, so the verdict is unknown",
            advice="Make it smaller or simpler to get a verdict",
        ),
    },
    "Loads when it wasn't meant to": {
        "misspelt-key": Code(
            label="misspelt key",
            severity="error",
            meaning="`globs:`, or a misspelt key",
            advice="Correct the key",
        ),
        "frontmatter-bom": Code(
            label="BOM before frontmatter",
            severity="error",
            meaning="A BOM before the frontmatter",
            advice="Save it as UTF-8 without a BOM",
        ),
        "frontmatter-misplaced": Code(
            label="misplaced frontmatter",
            severity="error",
            meaning="Text before the frontmatter, or a wrong fence",
            advice="Start the file with ---, and use it next to close the frontmatter",
        ),
        "frontmatter-unclosed": Code(
            label="unclosed frontmatter",
            severity="error",
            meaning="No closing fence",
            advice="Put a --- line after the last key",
        ),
        "frontmatter-invalid": Code(
            label="invalid YAML",
            severity="error",
            meaning="Frontmatter that isn't valid YAML",
            advice="Put the value in double quotes, and check the indentation",
        ),
        "paths-unread": Code(
            label="patterns aren't read",
            severity="error",
            meaning="A `paths` or `globs` key with patterns that aren't read",
            advice="Write `paths:`, and below it a list of patterns in double quotes",
        ),
        "always-with-paths": Code(
            label="always, despite its paths",
            severity="warning",
            meaning="`alwaysApply: true` beside `paths`",
            advice="Remove one of the two keys",
        ),
        "boolean-spelling": Code(
            label="misspelt true or false",
            severity="error",
            meaning="`False`, `no` or the like for a boolean",
            advice="Write true or false, without quotes",
        ),
        "ignored-key": Code(
            label="ignored key",
            severity="warning",
            meaning="A key that counts only for another agent or kind of file",
            advice="Remove the key. To send the rule less often, give it patterns",
        ),
        "negation": Code(
            label="! excludes nothing",
            severity="warning",
            meaning="A `!` pattern that excludes nothing, or matches nearly everything",
            advice="List only what should match",
        ),
        "dead-exclude": Code(
            label="excludes nothing",
            severity="warning",
            meaning="A relative `claudeMdExcludes` pattern, which never matches",
            advice="Start the pattern with **/",
            is_in_settings=True,
        ),
        "ignored-in-vain": Code(
            label="loads, though ignored",
            severity="warning",
            meaning="A file that the agent's ignore file names, and that loads all the same",
            advice="Rename the file",
        ),
        "early-import": Code(
            label="import loads early",
            severity="warning",
            meaning="An On match rule's large import, which loads at start-up",
            advice="Move the imported text into the rule, or give that file the same `paths`",
        ),
    },
    "Never triggers": {
        "inline-list": Code(
            label="inline list",
            severity="error",
            meaning="An inline list, whose brackets and quotes stay in the patterns",
            advice=_ONE_TO_A_LINE,
            once_a_line=True,
        ),
        "trailing-comment": Code(
            label="comment in the pattern",
            severity="error",
            meaning="A comment that is read as part of the pattern",
            advice=_ONE_TO_A_LINE,
        ),
        "full-width-comma": Code(
            label="full-width comma",
            severity="error",
            meaning="Patterns separated by a full-width comma",
            advice=_ONE_TO_A_LINE,
        ),
        "joined-patterns": Code(
            label="patterns run together",
            severity="error",
            meaning="Several patterns in one list item",
            advice=_ONE_TO_A_LINE,
        ),
        "dot-slash": Code(
            label="leading ./",
            severity="error",
            meaning="A leading `./`",
            advice=_CORRECT_THE_PATTERN,
        ),
        "leading-slash": Code(
            label="leading /",
            severity="error",
            meaning="A leading `/` that was meant as the project's top",
            advice=_CORRECT_THE_PATTERN,
        ),
        "trailing-slash": Code(
            label="trailing /",
            severity="error",
            meaning="A trailing slash",
            advice=_CORRECT_THE_PATTERN,
        ),
        "bare-folder": Code(
            label="folder name alone",
            severity="error",
            meaning="A folder's name alone",
            advice=_CORRECT_THE_PATTERN,
        ),
        "brackets": Code(
            label="[…] is a character class",
            severity="error",
            meaning="`[name]` meant as a folder's name",
            advice=_CORRECT_THE_PATTERN,
        ),
        "braces": Code(
            label="misread braces",
            severity="error",
            meaning="A space inside braces, or braces around one item",
            advice=_CORRECT_THE_PATTERN,
        ),
        "backslash": Code(
            label="backslashes",
            severity="error",
            meaning="Backslashes between folders",
            advice=_CORRECT_THE_PATTERN,
        ),
        "absolute-pattern": Code(
            label="absolute path",
            severity="warning",
            meaning="A pattern that starts with `~` or is a path on one machine",
            advice="Write it from the project's top, or start it with **/",
        ),
        "top-folder-only": Code(
            label="top folder only",
            severity="warning",
            meaning="A pattern such as `*.ts`, for an agent that tries it in the top folder alone",
            advice="Start it with **/",
        ),
        "version-dependent": Code(
            label="depends on the version",
            severity="info",
            meaning="Patterns that are written in a way that only some versions read",
            is_one_for_all=True,
        ),
        "no-match": Code(
            label="matches no file",
            severity="warning",
            meaning="A rule that matches no file, or a pattern or a rule for a folder that is gone",
            advice="Correct the patterns, or remove the rule if its files are gone",
        ),
        "pattern-too-costly": Code(
            label="pattern too costly",
            severity="warning",
            meaning="A pattern past one of memtui's limits",
            advice="Write it as several simpler patterns",
        ),
    },
    "Imports and links": {
        "import-missing": Code(
            label="import not found",
            severity="error",
            meaning="The file doesn't exist",
            advice="Correct the path, or put it in backticks if it isn't an import",
        ),
        "import-punctuation": Code(
            label="punctuation in the path",
            severity="error",
            meaning="Punctuation stuck to the path",
            advice="Put a space on each side of the import",
        ),
        "import-space": Code(
            label="space in the path",
            severity="warning",
            meaning="A path with a space, where the import ends",
            advice="Give the file a name with no space",
        ),
        "import-by-mistake": Code(
            label="taken for an import",
            severity="warning",
            meaning="An `@name` that the agent takes for an import, and replaces with an error",
            advice="Put it in backticks",
        ),
        "import-in-block": Code(
            label="import is in a block",
            severity="info",
            meaning="An import inside a tag block or indented as code, which isn't followed",
        ),
        "dead-link": Code(
            label="link to a missing file",
            severity="info",
            meaning="A Markdown link to a file that doesn't exist",
        ),
        "import-backtick": Code(
            label="a backtick hides the import",
            severity="error",
            meaning="Hidden by a stray backtick",
            advice="Close or remove that backtick",
        ),
        "import-too-deep": Code(
            label="import too deep",
            severity="error",
            meaning="More hops than are followed",
            advice="Import it from a file earlier in the chain",
        ),
        "import-ignored": Code(
            label="import not followed",
            severity="warning",
            meaning="An import that the agent doesn't follow from this place",
            advice="Move the text into the importing file",
        ),
        "too-many-imports": Code(
            label="too many imports",
            severity="warning",
            meaning="More imports than memtui follows",
            advice="Import fewer files from this one",
        ),
    },
    "Memory": {
        "index-cut": Code(
            label="index is cut",
            severity="warning",
            meaning="The index is longer than what is sent",
            advice="Shorten it, or run `memtui compress`",
            lacks_room=True,
        ),
        "past-cut": Code(
            label="past the index's cut",
            severity="warning",
            meaning="A memory whose index line lies past the cut",
            advice="Move its line up, or shorten the index",
        ),
        "file-cut": Code(
            label="cut short",
            severity="warning",
            meaning="An instructions file that is cut short",
            advice="Shorten it, or put what matters first",
            lacks_room=True,
        ),
        "entry-cut": Code(
            label="cut short",
            severity="warning",
            meaning="An entry that is cut short",
            advice="Shorten it",
            lacks_room=True,
        ),
        "evicted": Code(
            label="pushed out",
            severity="warning",
            meaning="An entry that others push out",
            advice="Forget or shorten other entries",
            lacks_room=True,
            is_pushed_out=True,
        ),
        "before-tail": Code(
            label="too early in the file",
            severity="warning",
            meaning="An entry before the part of the file that is read",
            advice="Forget or shorten the entries after it",
            lacks_room=True,
            is_pushed_out=True,
        ),
        "entry-bom": Code(
            label="hidden by a BOM",
            severity="error",
            meaning="A BOM hides the first entry",
            advice="Save it as UTF-8 without a BOM",
        ),
        "not-an-entry": Code(
            label="isn't an entry",
            severity="warning",
            meaning="An entry's second line, or an item with another bullet, which isn't sent",
            advice="Write each entry on one line that starts with `- `",
        ),
        "bad-marker": Code(
            label="bad marker",
            severity="error",
            meaning="A marker that makes the agent drop a whole scope",
            advice="Correct the marker, or delete it and keep the entry's text",
            once_a_line=True,
        ),
        "expired": Code(
            label="expired",
            severity="info",
            meaning="An entry past its expiry",
        ),
        "compacted-line": Code(
            label="line is dropped",
            severity="warning",
            meaning="A repeated line that the agent drops",
            advice="Reword one of the copies",
        ),
        "not-in-index": Code(
            label="not in the index",
            severity="warning",
            meaning="A memory that the index lacks",
            advice="Run `memtui reindex`",
        ),
        "dead-index-line": Code(
            label="no such file",
            severity="warning",
            meaning="An index line with no file",
            advice="Remove the line",
        ),
        "memory-type": Code(
            label="missing or unknown type",
            severity="warning",
            meaning="A missing or unknown type",
            advice="Choose a type in its form",
        ),
        "older-folder-hidden": Code(
            label="a newer folder is read",
            severity="warning",
            meaning="An older memory folder hidden by a newer one",
            advice="Move what you want to keep into the newer folder",
        ),
        "memory-elsewhere": Code(
            label="left by a rename",
            severity="info",
            meaning="Memory whose project is gone, where this project has none. It can be adopted",
        ),
        "memory-shared": Code(
            label="shared with another project",
            severity="info",
            meaning="Another folder whose name gives the same project id",
        ),
        "settings-ignored": Code(
            label="settings are ignored",
            severity="error",
            meaning="A settings file that the agent ignores",
            advice="Correct the file",
            is_in_settings=True,
        ),
    },
    "Skills": {
        "skill-file-name": Code(
            label="not named SKILL.md",
            severity="error",
            meaning="A skill whose file isn't a `SKILL.md` in a folder of its own",
            advice="Make it the SKILL.md of a folder of its own",
        ),
        "skill-depth": Code(
            label="wrong depth",
            severity="error",
            meaning="A `SKILL.md` that lies too deep or too high, or below one that hides it",
            advice="Give it a folder of its own, right inside the skills folder",
        ),
        "skill-folder": Code(
            label="folder isn't read",
            severity="warning",
            meaning="A skill in a misnamed folder, a parent's or another agent's",
            advice="Move it to a folder that the agent reads, or link it there",
            is_one_for_all=True,
        ),
        "skill-linked": Code(
            label="SKILL.md is a link",
            severity="error",
            meaning="A `SKILL.md` that is a link, which the agent doesn't follow",
            advice="Link the skill's whole folder instead",
        ),
        "skill-invalid": Code(
            label="refused",
            severity="error",
            meaning="A name, description or other key for which the agent drops the skill",
            advice="Correct the frontmatter",
        ),
        "no-description": Code(
            label="no description",
            severity="warning",
            meaning="A skill with no description, by which the model would know when to use it",
            advice="Add a `description` that says what it does, and when to use it",
        ),
        "description-ends-early": Code(
            label="description ends early",
            severity="warning",
            meaning="A description that is read only up to a ` #`, a `---` or its first line end",
            advice="Write it on one line in quotes, with no ---",
        ),
        "description-cut": Code(
            label="description is cut",
            severity="warning",
            meaning="A description that is longer than the agent's cap",
            advice="Shorten it, or say first when to use the skill",
            lacks_room=True,
        ),
        "skill-budget": Code(
            label="past the skills' budget",
            severity="warning",
            meaning="Descriptions or skills for which the agent's list of skills has no room",
            advice="Turn off the skills or plugins that you don't use, or shorten descriptions",
            lacks_room=True,
            is_one_for_all=True,
        ),
        "skill-shadowed": Code(
            label="another has its name",
            severity="warning",
            meaning="A skill that loses to another of the same name",
            advice="Rename one of the two, or delete it",
        ),
        "skill-twice": Code(
            label="listed twice",
            severity="warning",
            meaning="A skill that is listed beside another of the same name, or twice by a link",
            advice="Rename one of the two, or remove it",
        ),
        "skill-not-hidden": Code(
            label="offered, though marked manual",
            severity="warning",
            meaning="A skill that is marked as manual in a way that this agent doesn't read",
            advice="Correct the file",
        ),
        "skill-denied": Code(
            label="denied, yet listed",
            severity="warning",
            meaning="A skill that `permissions.deny` names, which is listed all the same",
            advice="Turn it off with `skillOverrides`",
        ),
        "dead-skill-setting": Code(
            label="setting does nothing",
            severity="warning",
            meaning="A setting that is meant to turn a skill on or off, and does nothing",
            advice="Correct it, or remove it",
            is_in_settings=True,
        ),
        "skill-names-only": Code(
            label="descriptions are left out",
            severity="info",
            meaning="An agent that lists skills with no descriptions, unless it is told otherwise",
        ),
        "skill-untrusted": Code(
            label="listed though untrusted",
            severity="info",
            meaning="A project's skill that is listed although the project is distrusted",
            is_one_for_all=True,
        ),
    },
    "Waste and leaks": {
        "repeated": Code(
            label="repeated text",
            severity="warning",
            meaning="Text repeated among files that load together",
            advice="Delete one copy",
        ),
        "nearly-repeated": Code(
            label="nearly repeated text",
            severity="info",
            meaning="Text nearly repeated among files that load together",
        ),
        "stale-path": Code(
            label="a path is gone",
            is_out_of_date=True,
            severity="info",
            meaning="Text that names a path which git once tracked, and which is gone or has moved",
        ),
        "stale-script": Code(
            label="a script is missing",
            is_out_of_date=True,
            severity="info",
            meaning=(
                "A command that asks the nearest `package.json`, Makefile or the like for a "
                "script that it lacks"
            ),
        ),
        "conflict": Code(
            label="says the opposite",
            is_out_of_date=True,
            severity="info",
            meaning=(
                "Two lines that can be sent together and ask for opposite things, or two files "
                "that name rival tools for one job"
            ),
        ),
        "sent-twice": Code(
            label="sent twice",
            severity="warning",
            meaning="A file that the agent sends both by itself and through an import or a link",
            advice="`memtui init --share` finds a way that sends it once",
        ),
        "over-budget": Code(
            label="over budget",
            severity="warning",
            meaning="Start-up costs more than the budget",
            advice="Shorten it, or raise `budget` in .memtui.toml",
        ),
        "local-not-ignored": Code(
            label="personal file in git",
            severity="warning",
            meaning="A personal file that git doesn't ignore",
            advice="Keep it out of the repository",
        ),
        "import-outside": Code(
            label="imports from outside",
            severity="warning",
            meaning="A project file imports from outside the project",
            advice="Copy that file into the project, or import it from your own files",
        ),
        "secret": Code(
            label="looks like a secret",
            severity="error",
            meaning="Text that looks like a secret",
            advice="Remove it, and replace the key if it was ever shared",
        ),
        "line-ends": Code(
            label="lone CR line ends",
            severity="error",
            meaning="Lines that end in a lone CR, as on old Macs, and so run together",
            advice="Convert its line ends with `memtui convert`",
            once_a_line=True,
        ),
        "invisible": Code(
            label="invisible characters",
            severity="warning",
            meaning="Characters that the model sees and people don't",
            advice="Delete the character",
        ),
    },
    "Team file": {
        "expectation": Code(
            label="expectation fails",
            severity="error",
            meaning="An expectation in `.memtui.toml` doesn't hold",
            advice="Correct the rule, or the expectation",
        ),
        "config-invalid": Code(
            label="invalid .memtui.toml",
            severity="error",
            meaning="`.memtui.toml` can't be read",
            advice="Correct the file",
        ),
    },
}

FINDINGS: dict[str, Code] = {}
for _group in GROUPS.values():
    FINDINGS.update(_group)

CODES = FINDINGS | {
    # Why a file is sent, waits or is stored.
    "always": Code(""),
    "fits": Code(""),
    "indexed": Code(""),
    "match": Code(""),
    "conditional": Code(""),
    "nested": Code(""),
    "listed": Code("name and description"),
    "on-request": Code("when asked for"),
    "on-mention": Code("on @name"),
    "unknown": Code("unknown"),
    "global": Code("read on demand"),
    "in-place": Code("counted in its importer"),
    "result-cut": Code("cut with the result"),
    "rule-table": Code("the agent's own", read_only=True),
    "setting-text": Code("from settings", read_only=True),
    "subagent": Code("a subagent's"),
    "other-project": Code("another project's"),
    "profile": Code("profile"),
    "recent-note": Code("recent note"),
    "old-note": Code("older note"),
    "archive": Code("archive", is_history=True),
    "related": Code("when related"),
    "unrelated": Code("unrelated"),
    "outranked": Code("outranked"),
    "state-file": Code("the agent's own", read_only=True),
    "offered": Code(""),
    "name-only": Code("name only", meant=True),
    # Why it isn't, where that is no fault.
    "turned-off": Code("off", meant=True),
    "manual-only": Code("only when you call it", meant=True),
    "disabled": Code("off", meant=True),
    "inactive": Code("inactive", meant=True),
    "auto-memory-off": Code("auto memory is off", meant=True),
    "import-in-code": Code("import is in code", meant=True),
    "duplicate": Code("already loaded", meant=True),
    "empty": Code("empty", meant=True),
    "below-start": Code("below the start folder", meant=True),
    "other-agent": Code("for another agent", meant=True),
    "not-looked-for": Code("not looked for", meant=True),
    "denied": Code("denied", meant=True),
    "excluded": Code("excluded", meant=True),
    "main-checkout": Code("the main checkout's", meant=True),
    "ide-memory": Code("the IDE's memory", meant=True),
    "added-folder-off": Code("added folder", meant=True),
    "other-version": Code("for a later version"),
    # Why one touch doesn't trigger it.
    "extension": Code("other extension"),
    "name": Code("other file name"),
    "folder": Code("other folder"),
    "depth": Code("other depth"),
    "letter-case": Code("letter case"),
    "dot-file": Code("dot file"),
    "dot-folder": Code("dot folder"),
    "dead-pattern": Code("matches nothing"),
    "outside": Code("outside its folder"),
    "is-folder": Code("path is a folder"),
    "already-sent": Code("already sent"),
    "tool": Code("not by this tool"),
    "binary": Code("binary file"),
}
