import gc
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

from memtui.cli.main import main
from memtui.store import opening
from memtui.store.changes.prepare import prepare, save
from tests.layout import MARKER, expand, write_files
from tests.systems import need_git

os.environ.pop("NO_COLOR", None)
os.environ.pop("TEXTUAL_THEME", None)


def pytest_xdist_auto_num_workers():
    """Use one more worker than there are cores, as a test of the app often waits."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_finish():
    """Spare every later garbage collection the thousands of cases that have been loaded."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture
def tmp_path():
    """A folder with a short path, as the recordings had. A list of skills counts that path."""
    with tempfile.TemporaryDirectory(prefix="case", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


class Result(NamedTuple):
    code: int
    out: str
    err: str


class World:
    """A project and a scratch home. Names start from the project; `~/` is the home folder."""

    def __init__(self, root, monkeypatch, capsys):
        self.root, self.cwd, self.home = root, root / "project", root / "home"
        self.monkeypatch, self._capsys = monkeypatch, capsys
        self.cwd.mkdir()
        self.home.mkdir()
        for name in list(os.environ):
            if name.startswith(
                (
                    "CODEBUDDY",
                    "CLAUDE",
                    "CODEX",
                    "GEMINI",
                    "COPILOT",
                    "ATOM",
                    "ANTHROPIC",
                    "SKILL_",
                    "SLASH_",
                    "XDG",
                    "RUNTIME",
                    "GIT_",
                    "VISUAL",
                )
            ):
                monkeypatch.delenv(name)
        for name in ("HOME", "USERPROFILE"):
            monkeypatch.setenv(name, str(self.home))
        for name in ("LOCALAPPDATA", "APPDATA", "PYTHONUNBUFFERED"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.chdir(self.cwd)

    def path(self, name):
        name = name.replace("MEM/", "~/.codebuddy/projects/{ID:project}/memory/")
        agent = "claude" if ".claude/" in name else "codebuddy"
        return self.cwd / expand(name.replace("~/", "{ROOT}/home/"), self.root, agent)

    def write(self, files):
        write_files(self.root, {str(self.path(name)): content for name, content in files.items()})
        return self

    def read(self, name):
        return self.path(name).read_bytes().decode()

    def git(self, *arguments):
        need_git()
        subprocess.run(["git", *(arguments or ("init", "-q"))], cwd=self.cwd, check=True)

    def commit(self):
        self.git("add", "-A")
        identity = ["-c", "user.name=Tests", "-c", "user.email=tests@example.invalid"]
        self.git(*identity, "commit", "-q", "--allow-empty", "-m", "Change")
        return self

    def run(self, *words):
        return Result(main(words), *self._capsys.readouterr())

    def ok(self, *words):
        result = self.run(*words)
        assert result.code == 0, result.err
        return result.out

    def refused(self, *words):
        """The message of a command that fails, having written nothing."""
        before = self.tree()
        result = self.run(*words)
        assert (result.code, self.tree()) == (2, before), result
        return result.err

    def json(self, *words):
        answer = json.loads(self.run(*words, "--json").out)
        assert answer["schema"] == 1
        return answer

    def rows(self, *words):
        """The rows of `list`, by the file's name, or by the line for an entry."""
        rows = self.json("list", *words)["sources"]
        return {row["line"] or os.path.basename(row["path"]): row for row in rows}

    def skills(self, *words):
        """The skills in `list`, by their folder's name."""
        rows = [row for row in self.json("list", *words)["sources"] if row["kind"] == "skill"]
        return {os.path.basename(os.path.dirname(row["path"])): row for row in rows}

    def sent(self, *words):
        parts = self.json("context", *words)["startup"]
        return [mark[5:] for part in parts for mark in MARKER.findall(part["text"])]

    def project(self, agent="", **options):
        return opening.open_project(opening.locate(str(self.cwd), os.environ, options), agent)

    def save(self, intent):
        """Pass a change through the gate, and write it."""
        proposal = prepare(intent)
        save(proposal)
        return proposal

    def tree(self, state=False):
        """Every folder, link and file with its mode and bytes, less memtui's own."""
        found = {}
        for folder, folders, files in os.walk(self.root):
            folders[:] = [f for f in folders if f != ".git" and (state or f != ".local")]
            for path in (os.path.join(folder, name) for name in folders + files):
                content = os.readlink(path) if os.path.islink(path) else None
                if content is None and os.path.isfile(path):
                    with open(path, "rb") as stream:
                        content = stream.read(1 << 20)
                found[path] = (os.lstat(path).st_mode, content)
        return found


@pytest.fixture
def world(tmp_path, monkeypatch, capsys):
    return World(tmp_path.resolve(), monkeypatch, capsys)
