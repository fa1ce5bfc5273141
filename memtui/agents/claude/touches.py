"""What Claude Code sends when a tool touches a file."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtui.agents.api import Touches
from memtui.agents.claude import agents_md
from memtui.agents.claude.config import AGENTS_MD, FOLDER, LOCAL, MAIN, Config
from memtui.agents.claude.loader import Loader
from memtui.agents.claude.start_up import StartUp
from memtui.agents.kit.loading.sources import drop_shadowed, folders_between
from memtui.model import Reason, Source

if TYPE_CHECKING:
    from memtui.agents.claude.skills.loader import ClaudeSkills

_BINARY_EXTENSIONS = frozenset(
    """zip tar gz bz2 xz 7z rar exe dll so dylib bin dat o a class jar pyc wasm mp3
    mp4 wav mov woff woff2 ttf otf doc docx xls xlsx ppt pptx sqlite db z zst lz4 tgz
    iso dmg deb rpm apk msi app obj lib node pyo war ear rlib bmp ico tif tiff psd ai
    eps sketch fig xd blend 3ds max swf fla avi mkv webm wmv flv m4v mpeg mpg ogg flac
    aac m4a wma aiff opus eot odt ods odp sqlite3 mdb idx lockb data parquet npy heic
    avif""".split()
)
_INNER_AGENTS_MD = f"{FOLDER}/{AGENTS_MD}"
# Commands that count as the tool Cat, on one file alone.
_SHELL_READERS = ("cat", "head", "tail", "nl", "sed", "grep", "rg")


class _NestedRows(NamedTuple):
    """The rows of one folder below the start folder."""

    claude: list[Source]  # Its CLAUDE files and its rules.
    agents_md: list[Source]  # A touch sends these last.


class ClaudeTouches(Touches):
    """Sends the rules that match a touched file, and the files of the folders on the way to it."""

    tools = {
        "Read": True,
        "Write": True,
        "Edit": True,
        "Mention": True,
        "Cat": True,
        "Glob": False,
        "Grep": False,
        "Bash": False,
    }
    once_phrase = "is sent only once, until a compaction drops it"

    def __init__(
        self, config: Config, start_up: StartUp, get_skills: Callable[[], "ClaudeSkills"]
    ) -> None:
        """Skills are loaded only once a path is touched, so that no first frame waits for them."""
        self._get_skills = get_skills
        self._config = config
        self._view = config.view
        self._cwd = config.view.cwd
        self._start_up = start_up
        self._load_folder_once = cache(self._load_folder)

    # Tools.

    def tool_named(self, name: str) -> str:
        """Find a tool by its name. A command that only reads a file stands for Cat."""
        tool = super().tool_named(name)
        if not tool and name.lower() in _SHELL_READERS:
            return "Cat"
        return tool

    def tool_names(self) -> list[str]:
        """Return the tools' names, with Cat first."""
        other_tools = [tool for tool in self.tools if tool != "Cat"]
        return ["Cat", *other_tools]

    def describe_tools(self) -> str:
        readers = ", ".join(_SHELL_READERS)
        return f"{super().describe_tools()}. Cat is {readers} on one file, with no pipe or cd"

    def counts_as_read(self, command: Sequence[str]) -> bool:
        """Whether a shell command only reads its file. `sed` counts only with `-n`."""
        program = command[0]
        if program == "sed":
            return "-n" in command
        return program in _SHELL_READERS

    # Nested folders.

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterable[str]:
        """Pick the folders that have a main file, or files in their `.claude` or its rules."""
        main_names = {MAIN, LOCAL, AGENTS_MD}
        for folder, file_names in folders:
            # For `web/.claude/rules`, the holder is `/web`, and it is the one to pick.
            holder, claude_folder, inside = f"/{folder}/".rpartition(f"/{FOLDER}/")
            if claude_folder and (not inside or inside.startswith("rules/")):
                yield holder.strip("/")
            elif not main_names.isdisjoint(file_names):
                yield folder

    def nested(self, folder: Path) -> Sequence[Source]:
        """Return a subfolder's rows, less each import of a file that start-up has sent."""
        rows = self._load_folder_once(folder)
        listed = []
        for row in rows.claude + rows.agents_md:
            if not row.importer or row.sending_key not in self._sent_at_start:
                listed.append(row)
        return drop_shadowed(self._view, listed, self._start_up.sources)

    @cached_property
    def _sent_at_start(self) -> set[object]:
        return {source.sending_key for source in self._start_up.sources if source.is_sent}

    def _load_folder(self, folder: Path) -> _NestedRows:
        """Load a subfolder's files, with those that have patterns last.

        Of the top folder of a worktree in `.claude/worktrees`, only AGENTS.md counts.
        """
        loader = Loader(self._config, nested_folder=folder)
        _load_main_files(loader, folder)
        loader.load_rules(folder / FOLDER / "rules", scope="nested", pattern_base=folder)

        agents_md_rows = self._load_agents_md(loader, folder)
        if _is_worktree(folder):
            return _NestedRows(claude=[], agents_md=agents_md_rows)
        claude_rows = sorted(loader.sources, key=_has_patterns)
        return _NestedRows(claude=claude_rows, agents_md=agents_md_rows)

    def _load_agents_md(self, loader: Loader, folder: Path) -> list[Source]:
        """Return the rows for a subfolder's AGENTS.md files, once `loader` has loaded its others.

        Another part of the agent sends these, and keeps its own count of what it has sent. So
        they get identities of their own, and an import gets a row for each folder that has it.
        """
        if not any(self._view.exists(folder / name) for name in (AGENTS_MD, _INNER_AGENTS_MD)):
            return []
        why_off = self._start_up.why_agents_md_is_off or self._find_why_agents_md_is_off(folder)
        rows = []
        for row in agents_md.load_folder(
            loader, folder, scope="nested", why_off=why_off, earlier=self._start_up.sources
        ):
            key = row.key
            if row.importer and not key:
                key = str(folder)
            own_identity = row.path / AGENTS_MD  # No real path: it only differs from the file's.
            rows.append(row._replace(key=key, identity=own_identity))
        return rows

    def _find_why_agents_md_is_off(self, folder: Path) -> Reason | None:
        """Return why a subfolder's AGENTS.md isn't read, or None if it is.

        A CLAUDE file that a subfolder above has brought in, by a link or an import, hides nothing.
        """
        loader = Loader(self._config, nested_folder=folder)
        for above in reversed(folders_between(folder, self._cwd)):
            _load_main_files(loader, above)
        loader.sources.clear()
        _load_main_files(loader, folder)
        return agents_md.find_why_off(loader)

    # One touch.

    def reached(self, path: Path) -> Sequence[Source]:
        return self._reached_files(path) + self._get_skills().reached(path)

    def delivered(
        self, path: Path, sources: list[Source], earlier: Sequence[Source]
    ) -> list[Source]:
        """Return the triggered files, and then the list that is made of the triggered skills."""
        files = [source for source in sources if not source.is_skill]
        skills = [source for source in sources if source.is_skill]
        if not skills:
            return files
        return [*files, *self._get_skills().list_later(skills, earlier)]

    def _reached_files(self, path: Path) -> list[Source]:
        """Return the waiting files that a touch tries, in order.

        That is the user's rules, the files of each folder down to the path, the project's rules,
        and those folders' AGENTS.md. A path outside the start folder tries only the project's.
        """
        waiting = [source for source in self._start_up.sources if source.trigger]
        project_rules = [source for source in waiting if source.scope != "user"]
        if not path.is_relative_to(self._cwd):
            return project_rules
        user_rules = [source for source in waiting if source.scope == "user"]

        folders = list(reversed(folders_between(path, self._cwd)))
        worktree_holders = _find_worktree_holders(folders)
        nested_rows = []
        agents_md_rows = []
        for folder in folders:
            rows = self._load_folder_once(folder)
            if folder not in worktree_holders:
                nested_rows += rows.claude
            agents_md_rows += [source for source in rows.agents_md if source.trigger]

        if not nested_rows:  # Start-up has already left each file one name.
            return user_rules + project_rules + agents_md_rows
        return user_rules + self._keep_first_names(nested_rows + project_rules) + agents_md_rows

    def _keep_first_names(self, sources: list[Source]) -> list[Source]:
        """Return the waiting sources, less any that is the same file as a user rule or one before.

        Within one touch, a file that several names lead to is tried under the first alone.
        """
        tried = set(self._user_rule_files)
        kept = []
        for source in sources:
            if not source.trigger:
                continue
            real = self._view.real(source.path)
            if real not in tried:
                tried.add(real)
                kept.append(source)
        return kept

    @cached_property
    def _user_rule_files(self) -> set[Path]:
        """The real paths of the user's rules and their imports, which each touch reads first."""
        loader = Loader(self._config)
        loader.load_user_rules()
        return {self._view.real(source.path) for source in loader.sources if source.text}

    def as_matched(self, path: Path, base: Path) -> Path:
        """Return the path that patterns see: one in a worktree below `base` moves to the checkout.

        So `.claude/worktrees/NAME/src/a.ts` is matched as `src/a.ts`.
        """
        if "worktrees" not in path.parts:
            return path
        for folder in path.parents:
            if _is_worktree(folder) and base in folder.parents:
                checkout = folder.parent.parent.parent
                return checkout / path.relative_to(folder)
        return path

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        """Return why a touch triggers nothing: the path is outside, denied or a binary file."""
        readable_folders = self._config.readable_folders
        for name in (path, self._view.real(path)):
            if not any(name.is_relative_to(folder) for folder in readable_folders):
                return Reason("outside", f"{name} is outside the start folder")
        denied = self._config.denials.find_reason(path)
        if denied:
            return denied._replace(text=f"{denied.text}, so the path can't be read")
        extension = path.suffix.removeprefix(".").lower()
        if tool == "Read" and extension in _BINARY_EXTENSIONS:
            return Reason("binary", f"Read refuses {path.suffix} files, so nothing triggers")
        return super().passes_over(path, tool)


def _load_main_files(loader: Loader, folder: Path) -> None:
    for path in (folder / MAIN, folder / FOLDER / MAIN, folder / LOCAL):
        loader.load_main(path, "nested")


def _has_patterns(source: Source) -> bool:
    return bool(source.trigger and source.trigger.patterns)


def _is_worktree(folder: Path) -> bool:
    """Whether a folder is `.claude/worktrees/NAME`, where Claude Code makes its worktrees."""
    two_names_above = folder.parts[-3:-1]
    return two_names_above == (FOLDER, "worktrees")


def _find_worktree_holders(folders: list[Path]) -> set[Path]:
    """Return the `worktrees` and `.claude` folders above each of these that is a worktree."""
    holders = set()
    for folder in folders:
        if _is_worktree(folder):
            holders.add(folder.parent)
            holders.add(folder.parent.parent)
    return holders
