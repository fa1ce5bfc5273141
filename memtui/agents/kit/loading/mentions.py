"""Tell an import that went wrong from a mention, an address or a package name."""

import re
from functools import lru_cache
from itertools import islice
from pathlib import Path

from memtui.disk.view import DiskView, normal
from memtui.model import Reason, Source, State

MAX_IMPORTS = 1000  # Followed from one file. Real files have a few dozen at most.
MAX_HOPS = 4

# A mention of such a file points the reader to it, and was never meant as an import.
_NOT_TEXT = frozenset(
    """pdf png jpg jpeg gif webp svg ico bmp tif tiff mp3 mp4 mov wav zip gz tar doc docx xls xlsx
    ppt pptx""".split()
)
_PATH_PART = r"[^\s@#,;:!?()\[\]{}<>\"'`*，。；：！？、（）【】“”]+"


@lru_cache(maxsize=16)
def _lines(text: str) -> list[str]:
    return text.split("\n")


def resolve(view: DiskView, importer: Path, written: str) -> Path:
    if written.startswith("~/"):
        return normal(view.home / written[2:].lstrip("/"))
    return normal(view.real(importer).parent / written)


def meant_file(view: DiskView, importer: Path, written: str) -> Path | None:
    """The text file that is named once punctuation is taken off, if there is one."""
    bare = re.match(rf"[\"']?({_PATH_PART})", written)
    if not (bare and re.search(r"[./]|README", written.rstrip("."))):
        return None
    path = resolve(view, importer, bare[1].rstrip("."))
    if not view.is_file(path) or path.suffix[1:].lower() in _NOT_TEXT:
        return None
    return path


def looks_like_file(view: DiskView, importer: Path, written: str) -> bool:
    name = written.rstrip(".,;:!?)")
    is_markdown = name.lower().endswith((".md", ".mdc"))
    if re.search(r"[*<>{}$]", name) or (name.startswith("/") and not is_markdown):
        return False  # A placeholder, or an alias such as `@/lib/utils.ts`.
    if is_markdown:
        return True
    if not re.search(r"\w\.[A-Za-z]\w{0,5}$", name):
        return False
    if "/" not in name:
        return name.endswith((".txt", ".json", ".yaml", ".yml", ".toml"))
    # `@scope/package/x.js` starts with a folder that isn't there.
    return view.kind(resolve(view, importer, name.partition("/")[0] + "/")) == "folder"


def _with_spaces(view: DiskView, importer: Source, written: str, line: int) -> str:
    """The path of the file that the mention and the next few words name together."""
    rest = _lines(importer.raw)[line - 1].partition("@" + written)[2][:200]
    for ending in islice(re.finditer(r"\.\w+", rest), 3) if rest[:1] in (" ", "\\") else ():
        path = (written + rest[: ending.end()]).lstrip("\"'").replace("\\ ", " ")
        if view.is_file(resolve(view, importer.path, path)):
            return path
    return ""


def _is_package(view: DiskView, importer: Path, written: str) -> bool:
    name = "@" + "/".join(written.rstrip(".,;:!?)").split("/")[:2])
    return "/" in name and any(
        f'"{name}"' in view.read(folder / "package.json").text
        or view.exists(folder / "node_modules" / name)
        for folder in (importer.parent, view.cwd)
    )


def failed_import(
    importer: Source,
    path: Path,
    line: int,
    code: str,
    text: str,
    import_path: str = "",
    block: str = "",
) -> Source:
    reason = Reason(code, text, importer.path, line, import_path=import_path, block=block)
    row = Source(path, importer.scope, "import", State.SKIPPED, reason, importer=importer.path)
    return row._replace(key=f"{importer.path}:{line}")


def unresolved(view: DiskView, importer: Source, written: str, line: int) -> Source | None:
    """A row for an `@word` that names no file, unless it was never meant to."""
    if meant := meant_file(view, importer.path, written):
        what = "the dot" if written.endswith(meant.name + ".") else "the punctuation"
        text = f"{what} in @{written} is read as part of the path"
        return failed_import(importer, meant, line, "import-punctuation", text)
    if spaced := _with_spaces(view, importer, written, line):
        text = f"the import ends at the space, so {spaced} isn't found"
        path = resolve(view, importer.path, spaced)
        return failed_import(importer, path, line, "import-space", text, import_path=spaced)
    if not looks_like_file(view, importer.path, written) or _is_package(
        view, importer.path, written
    ):
        return None
    text = f"@{written} names no file"
    if view.is_file(normal(view.cwd / written)):
        text += ": a path starts from the importer's own folder, not from the project's"
    return failed_import(
        importer, resolve(view, importer.path, written), line, "import-missing", text
    )


def glued(view: DiskView, importer: Source, before: str, written: str, line: int) -> Source | None:
    """A row for an `@path` that follows something other than white space."""
    meant = (
        None if re.match(r"[A-Za-z0-9`\\/]", before) else meant_file(view, importer.path, written)
    )
    text = f"an import needs white space before its @, and here {before} precedes it"
    return failed_import(importer, meant, line, "import-punctuation", text) if meant else None


def in_block(
    view: DiskView, importer: Source, written: str, line: int, block: str
) -> Source | None:
    """A row for an `@path` where imports aren't looked for. `block` is `tags` or `indent`."""
    text = {
        "tags": "it stands in a block of tags, so it isn't followed: put a blank line before it",
        "indent": "it is indented as code, so it isn't followed: start it at the margin",
    }[block]
    meant = meant_file(view, importer.path, written)
    return (
        failed_import(importer, meant, line, "import-in-block", text, block=block)
        if meant
        else None
    )


def too_deep(importer: Source, path: Path, line: int, hops: int = MAX_HOPS) -> Source:
    text = f"imports are followed for {hops} hops, and this is the next"
    return failed_import(importer, path, line, "import-too-deep", text)


def too_many(importer: Source, line: int) -> Source:
    text = f"memtui follows a file's first {MAX_IMPORTS:,} imports; the rest may load too"
    row = failed_import(importer, importer.path, line, "too-many-imports", text)
    return row._replace(state=State.UNKNOWN)
