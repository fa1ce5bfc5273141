"""Tell an import that went wrong from a mention, an address or a package name.

Throughout, `written` is the word that follows an `@`, just as the importer has it.
"""

import re
from functools import lru_cache
from itertools import islice
from pathlib import Path

from memtui.disk.view import DiskView, normalize_path
from memtui.model import Reason, Source, State

MAX_IMPORTS = 1000  # Followed from one file. Real files have a few dozen at most.
MAX_HOPS = 4

# How far along its line a path with spaces is looked for.
_MAX_CHARACTERS_AHEAD = 200
_MAX_EXTENSIONS_AHEAD = 3

# A mention of such a file points the reader to it, and was never meant as an import.
_BINARY_EXTENSIONS = frozenset(
    """pdf png jpg jpeg gif webp svg ico bmp tif tiff mp3 mp4 mov wav zip gz tar doc docx xls xlsx
    ppt pptx""".split()
)
_TEXT_ENDINGS = (".txt", ".json", ".yaml", ".yml", ".toml")
CLOSING_PUNCTUATION = ".,;:!?)"

_PATH_BEFORE_PUNCTUATION = r"[\"']?(?P<path>[^\s@#,;:!?()\[\]{}<>\"'`*，。；：！？、（）【】“”]+)"
_SIGN_OF_PATH = r"[./]|README"
_PLACEHOLDER_CHARACTER = r"[*<>{}$]"
_ENDS_IN_EXTENSION = r"\w\.[A-Za-z]\w{0,5}$"
_EXTENSION = r"\.\w+"
# After one of these, an @ is part of an address or a path, or is escaped or in code.
_EXPLAINS_THE_AT_SIGN = r"[A-Za-z0-9`\\/]"

_WHY_BLOCK_HIDES = {
    "tags": "it stands in a block of tags, so it isn't followed: put a blank line before it",
    "indent": "it is indented as code, so it isn't followed: start it at the margin",
}


# What a mention names.


def resolve(view: DiskView, importer: Path, written: str) -> Path:
    """Return the path that an import names: from the home folder, or the importer's real one."""
    if written.startswith("~/"):
        under_home = written.removeprefix("~/").lstrip("/")
        return normalize_path(view.home / under_home)
    return normalize_path(view.real(importer).parent / written)


def find_meant_file(view: DiskView, importer: Path, written: str) -> Path | None:
    """Return the text file that a mention names once punctuation is taken off, if there is one."""
    bare = re.match(_PATH_BEFORE_PUNCTUATION, written)
    if not bare or not re.search(_SIGN_OF_PATH, written.rstrip(".")):
        return None
    path = resolve(view, importer, bare["path"].rstrip("."))
    if not view.is_file(path) or _is_binary(path):
        return None
    return path


def _is_binary(path: Path) -> bool:
    return path.suffix.removeprefix(".").lower() in _BINARY_EXTENSIONS


def _looks_like_file(view: DiskView, importer: Path, written: str) -> bool:
    """Whether a mention that names no file was most likely meant to name one."""
    name = written.rstrip(CLOSING_PUNCTUATION)
    if re.search(_PLACEHOLDER_CHARACTER, name):
        return False
    if name.lower().endswith((".md", ".mdc")):
        return True
    is_alias = name.startswith("/")  # Such as `@/lib/utils.ts`.
    if is_alias or not re.search(_ENDS_IN_EXTENSION, name):
        return False
    if "/" not in name:
        return name.endswith(_TEXT_ENDINGS)
    # `@scope/package/x.js` starts with a folder that isn't there.
    first_folder, _, _ = name.partition("/")
    return view.kind(resolve(view, importer, first_folder + "/")) == "folder"


@lru_cache(maxsize=16)
def _cached_lines(text: str) -> list[str]:
    """Split a text into lines just once, however many mentions it has."""
    return text.split("\n")


def _find_path_with_spaces(view: DiskView, importer: Source, written: str, line: int) -> str:
    """Return the path of a file that the mention and the next few words name together, or ""."""
    line_text = _cached_lines(importer.raw)[line - 1]
    _, _, after_mention = line_text.partition("@" + written)
    after_mention = after_mention[:_MAX_CHARACTERS_AHEAD]
    if not after_mention.startswith((" ", "\\")):
        return ""
    extensions = re.finditer(_EXTENSION, after_mention)
    for extension in islice(extensions, _MAX_EXTENSIONS_AHEAD):
        longer_mention = written + after_mention[: extension.end()]
        path = longer_mention.lstrip("\"'").replace("\\ ", " ")
        if view.is_file(resolve(view, importer.path, path)):
            return path
    return ""


def _is_npm_package(view: DiskView, importer: Path, written: str) -> bool:
    """Whether a mention starts with an `@scope/name` that the project lists or has installed."""
    parts = written.rstrip(CLOSING_PUNCTUATION).split("/")
    if len(parts) < 2:
        return False
    package = f"@{parts[0]}/{parts[1]}"
    for folder in (importer.parent, view.cwd):
        is_listed = f'"{package}"' in view.read(folder / "package.json").text
        if is_listed or view.exists(folder / "node_modules" / package):
            return True
    return False


# Rows for imports that aren't followed.


def failed_import(
    importer: Source,
    path: Path,
    line: int,
    code: str,
    text: str,
    import_path: str = "",
    block: str = "",
) -> Source:
    """Return a skipped row for a file that an import on the importer's `line` fails to bring in.

    The arguments from `code` on are those of its `Reason`.
    """
    reason = Reason(code, text, importer.path, line, import_path=import_path, block=block)
    return Source(
        path,
        importer.scope,
        kind="import",
        state=State.SKIPPED,
        reason=reason,
        importer=importer.path,
        key=f"{importer.path}:{line}",
    )


def explain_unresolved(view: DiskView, importer: Source, written: str, line: int) -> Source | None:
    """Return a row that says why an `@word` names no file, or None if it was never meant to."""
    meant_file = find_meant_file(view, importer.path, written)
    if meant_file:
        culprit = "the punctuation"
        if written.endswith(meant_file.name + "."):
            culprit = "the dot"
        text = f"{culprit} in @{written} is read as part of the path"
        return failed_import(importer, meant_file, line, "import-punctuation", text)

    spaced_path = _find_path_with_spaces(view, importer, written, line)
    if spaced_path and _is_binary(Path(spaced_path)):
        text = f"the @ imports nothing, and {spaced_path} is no text that could be imported"
        row = failed_import(
            importer, resolve(view, importer.path, spaced_path), line, "import-space", text
        )
        return row._replace(reason=row.reason._replace(minor=True, advice="Drop the @"))
    if spaced_path:
        text = f"the import ends at the space, so {spaced_path} isn't found"
        path = resolve(view, importer.path, spaced_path)
        return failed_import(importer, path, line, "import-space", text, import_path=spaced_path)

    if not _looks_like_file(view, importer.path, written):
        return None
    if _is_npm_package(view, importer.path, written):
        return None
    return _missing_file_row(view, importer, written, line)


def _missing_file_row(view: DiskView, importer: Source, written: str, line: int) -> Source:
    """Return the row for an import of no file. It may have been written from the project's top."""
    text = f"@{written} names no file"
    row = failed_import(
        importer, resolve(view, importer.path, written), line, "import-missing", text
    )
    from_top = normalize_path(view.cwd / written)
    if not view.is_file(from_top):
        return row
    text += ": a path starts from the importer's own folder, not from the project's"
    return row._replace(reason=row.reason._replace(text=text, right_path=from_top))


def explain_glued(
    view: DiskView, importer: Source, before: str, written: str, line: int
) -> Source | None:
    """Return a row for an `@path` that follows the character `before` instead of white space.

    Return None if it wasn't meant as an import.
    """
    if re.match(_EXPLAINS_THE_AT_SIGN, before):
        return None
    meant_file = find_meant_file(view, importer.path, written)
    if not meant_file:
        return None
    text = f"an import needs white space before its @, and here {before} precedes it"
    return failed_import(importer, meant_file, line, "import-punctuation", text)


def explain_in_block(
    view: DiskView, importer: Source, written: str, line: int, block: str
) -> Source | None:
    """Return a row for an `@path` in a block where imports aren't looked for.

    `block` is "tags" or "indent". Return None if the mention names no file.
    """
    meant_file = find_meant_file(view, importer.path, written)
    if not meant_file:
        return None
    text = _WHY_BLOCK_HIDES[block]
    return failed_import(importer, meant_file, line, "import-in-block", text, block=block)


def too_deep_row(importer: Source, path: Path, line: int, hops: int = MAX_HOPS) -> Source:
    """Return a row for an import that lies one hop past the last that the agent follows."""
    text = f"imports are followed for {hops} hops, and this is the next"
    return failed_import(importer, path, line, "import-too-deep", text)


def too_many_row(importer: Source, line: int) -> Source:
    """Return a row of unknown state for the imports from `line` on, which memtui doesn't follow."""
    text = f"memtui follows a file's first {MAX_IMPORTS:,} imports; the rest may load too"
    row = failed_import(importer, importer.path, line, "too-many-imports", text)
    return row._replace(state=State.UNKNOWN)
