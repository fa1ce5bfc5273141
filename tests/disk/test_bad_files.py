"""Past a limit, or on a bad file, there is a clear verdict and everything else still works."""

import builtins
import errno
import json
import os
import subprocess
import sys

import pytest

from memtui.agents.claude.auto_memory import project_id as claude_id
from memtui.agents.codebuddy.auto_memory import project_id as codebuddy_id
from memtui.agents.registry import AGENTS
from memtui.store.programs import words
from tests.samples import CLAUDE_RULE, ENTRIES, RULE, rule, scoped
from tests.systems import WINDOWS, posix_only

GOOD = {"CODEBUDDY.md": "MARK_good", "CLAUDE.md": "MARK_good"}
COMMANDS = (["list"], ["why", "a.ts"], ["context"], ["check"], ["compare"], ["search", "good"])
MEMTUI = [sys.executable, "-m", "memtui"]


def capped(*command):
    def cap():
        import resource

        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    return subprocess.run(
        [*MEMTUI, *command],
        capture_output=True,
        text=True,
        preexec_fn=None if WINDOWS else cap,
        input="",
    )


@pytest.mark.parametrize(
    ("agent", "name", "code"),
    [
        ("codebuddy", RULE, "too-long"),
        ("claude", CLAUDE_RULE, "too-long"),
        ("atomcode", ENTRIES, "too-big-to-read"),
        ("kodacode", "AGENTS.md", "too-big-to-read"),
    ],
)
def test_a_file_of_4_gib_under_a_memory_cap(world, agent, name, code):
    os.truncate(world.write({name: "- text\n"}).path(name), 2**32)
    found = json.loads(capped("check", "--json", "--agent", agent).stdout)["findings"]
    assert code in [row["code"] for row in found]


@pytest.mark.parametrize(
    "pattern",
    [
        "{a,b}" * 40,
        "{" * 3000 + "a,b" + "}" * 3000,
        "{1..999999999}",
        "+(*).x",
        "!(a)" * 30,
        "a" * 5000,
    ],
    ids=["pairs", "nested", "range", "backtracking", "groups", "long"],
)
def test_a_costly_pattern_has_no_verdict_and_spares_the_others(world, pattern):
    name = "a_perfectly_ordinary_component_name_of_some_length.x.ts"
    world.write(
        {
            RULE: scoped(pattern),
            RULE + "c": scoped(pattern, "*.ts"),
            name + ".x.y": "",
            name + "a.x.x": "",
        }
    )
    verdicts = world.json("why", name)["touches"][0]["verdicts"]
    assert {v["path"][-4:]: v["triggered"] for v in verdicts} == {"r.md": None, ".mdc": True}
    assert world.run("check").code == 1


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        (RULE, rule("a: {PAD:70000:x}"), "too-big-to-read"),
        (RULE, scoped(*map(str, range(501))), "pattern-too-costly"),
        (RULE, rule("a " * 30_000 + ":", "globs: *.ts"), "misspelt-key"),
        (CLAUDE_RULE, rule("a: " + "[" * 30_000), "too-big-to-read"),
        (CLAUDE_RULE, "{PAD:100001:x} @a.md", "too-big-to-read"),
        (ENTRIES, "{LINES:50000}", "before-tail"),
        (".codebuddy/settings.json", "[" * 200_000, "settings-ignored"),
    ],
    ids=lambda value: value[:16],
)
def test_past_a_limit_the_finding_says_so(world, name, text, code):
    assert code in [row["code"] for row in world.write({name: text}).json("check")["findings"]]


@posix_only("named pipes among files")
@pytest.mark.parametrize("agent", ["codebuddy", "claude"])
def test_pipes_devices_loops_and_odd_names(world, agent):
    folder = f".{agent}/rules/"
    world.write(
        GOOD | {folder + "loop.md": {"symlink": "loop.md"}, folder + "up": {"symlink": ".."}}
    )
    world.write(
        {folder + "\udcff.md": "MARK_odd @../../pipe.md @/dev/zero @a\0.md @" + "x/" * 3000}
    )
    world.write({folder + "d/" * 70 + "deep.md": "x"})
    for name in ("pipe.md", folder + "pipe.md", ".gitignore", f".{agent}/settings.json"):
        os.mkfifo(world.path(name))
    world.git()
    assert world.sent("--agent", agent) == ["good", "odd"]
    for command in COMMANDS:
        assert world.run(*command, "--agent", agent).code in (0, 1)
    listed = world.ok("list", "--agent", agent)
    assert all(
        part in listed for part in ("\\xff.md", "not a regular file", "64 levels", "leads nowhere")
    )


@posix_only("named pipes among files")
@pytest.mark.parametrize("start", [".", "sub"])
def test_git_is_not_left_waiting_on_an_ignore_file_that_is_a_pipe(world, start):
    world.write({f"{start}/CLAUDE.md": "@gone.md", f"{start}/CLAUDE.local.md": "Mine"})
    world.git()
    os.mkfifo(world.path(".gitignore"))
    real = subprocess.run

    def watched(command, **options):
        try:
            return real(command, **options)
        except subprocess.TimeoutExpired:
            pytest.fail(f"{command} waited on the pipe")

    world.monkeypatch.setattr(subprocess, "run", watched)
    assert "gone.md" in world.run("check", "-C", start, "--agent", "claude").out


@pytest.mark.parametrize("error", [errno.EACCES, errno.ENOENT], ids=["unreadable", "vanishing"])
def test_a_file_that_cannot_be_opened_hides_no_other(world, error):
    real = builtins.open

    def failing(path, *arguments, **options):
        if str(path).endswith("r.md"):
            raise OSError(error, os.strerror(error))
        return real(path, *arguments, **options)

    world.write(GOOD | {RULE: "x"}).monkeypatch.setattr(builtins, "open", failing)
    assert os.strerror(error).lower() in world.rows()["r.md"]["reason"]["message"]
    assert world.sent() == ["good"]


def test_a_read_only_folder(world):
    real = os.open

    def failing(path, flags, *rest, **options):
        if flags & os.O_CREAT and str(path).startswith(str(world.cwd)):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))
        return real(path, flags, *rest, **options)

    world.write({RULE: "x"}).monkeypatch.setattr(os, "open", failing)
    assert "r.md: Read-only file system" in world.refused("rule", "set", "r", "--disable")


@pytest.mark.parametrize("agent", AGENTS)
def test_no_home_folder(world, agent):
    world.write(GOOD).home.rmdir()
    for command in COMMANDS:
        assert world.run(*command, "--agent", agent).code in (0, 1)
    assert not world.home.exists()


@posix_only("sh to close a stream with")
@pytest.mark.parametrize("redirect", ["| true", ">&-", "<&-"])
def test_a_closed_stream(world, redirect):
    world.write({f".codebuddy/rules/{n}.md": "word\n" * 7000 for n in range(9)})
    done = subprocess.run(
        ["sh", "-c", f'"$@" context {redirect}', "-", *MEMTUI], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_users_text_cannot_act_on_the_terminal(world):
    nasty = "\x1b]0;x\x07\x9b2J\u202e[/b]"
    in_name = "\u202e" + ("" if WINDOWS else nasty[:3])  # Windows allows no escape in a name.
    world.write(
        {f".codebuddy/rules/[slug]{in_name}.md": scoped(nasty, body=nasty), "CODEBUDDY.md": nasty}
    )
    for command in (
        *COMMANDS,
        ["why", nasty],
        ["check", "--format", "github"],
        ["remember", nasty],
    ):
        for extra in ([], ["--json"]):
            assert not set("".join(world.run(*command, *extra)[1:])) & set("\x1b\x07\x9b\u202e")
    assert ("[slug]<U+202E>.md" if WINDOWS else "[slug]<U+202E>␛]0.md") in world.ok("list")


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "no-last-newline": lambda text: text.rstrip().encode(),
    "trailing-spaces": lambda text: text.replace("\n", "  \n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "GBK": lambda text: text.encode("gbk"),
}
# Each file, and the ways of saving it that change what CodeBuddy does.
FILES = {
    RULE: (scoped("*.ts", body="使用两个空格\n"), {"BOM", "UTF-16", "GBK"}),
    "MEM/MEMORY.md": ("- 使用两个空格\n", {"UTF-16", "GBK"}),
    ".codebuddy/settings.json": (
        '{\n// 关闭记忆\n"memory": {"autoMemoryEnabled": false}}\n',
        {"BOM", "UTF-16"},
    ),
    ".memtui.toml": ("# 团队预算\nbudget = 5000\n", set()),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them(world, name, way):
    def result():
        answer = world.json("list")
        tokens = answer["tokens"]
        return [row["state"] for row in answer["sources"]], tokens["fixed"], tokens["budget"]

    text, harmful = FILES[name]
    world.write({name: text, "a.ts": ""})
    clean = result()
    world.write({name: SAVED_AS[way](text)})
    if way in harmful:
        assert way in world.ok("list")
        assert way in world.run("check").out
    else:
        assert (result(), world.json("check")["findings"]) == (clean, [])


def test_long_project_paths_are_shortened_as_the_agents_do():
    # The hashes were worked out with the agents' arithmetic in JavaScript.
    assert codebuddy_id("/" + "项" * 90) == "项" * 60 + "-1pf5s2t"
    assert claude_id("/" + "a" * 200 + "😀") == "-" + "a" * 199 + "-v5ieum"


def test_an_editor_command_on_windows_keeps_its_backslashes():
    command = f'"{sys.executable}" --opt="a b" C:\\Jo\'s\\a.md'
    expected = [sys.executable, "--opt=a b", "C:\\Jo's\\a.md"]
    assert words(command, os.environ, windows=True) == expected
