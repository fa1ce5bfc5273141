"""The shape of the code, as docs/code.md gives it. import-linter holds the layers."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
from pathlib import Path

import memtui
from memtui.agents.registry import AGENTS
from memtui.codes import CODES

PACKAGE = Path(memtui.__file__).parent
MODULES = {p.relative_to(PACKAGE).as_posix(): p.read_text("utf-8") for p in PACKAGE.rglob("*.py")}
WRITERS = {"disk/writer.py", "disk/state.py", "disk/drafts.py"}
SCRATCH = {"disk/demo.py"}  # It writes only to a temporary folder.
WRITING = (
    r"\.(write_text|write_bytes|unlink|mkdir|rmdir|symlink_to|chmod)\(|\bshutil\.(?!which)"
    r"|\bos\.(replace|rename|remove|symlink|link|utime|makedirs|truncate)\b|open\([^)]*\"[wxa]b?\""
)


def imports(name):
    for node in ast.walk(ast.parse(MODULES[name])):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_every_code_is_in_the_table():
    made = r'(?:Reason|Miss)\(\s*"([a-z-]+)"'
    assert {code for text in MODULES.values() for code in re.findall(made, text)} <= CODES.keys()


def test_only_the_writer_writes():
    assert {name for name, text in MODULES.items() if re.search(WRITING, text)} == WRITERS | SCRATCH


def test_no_shared_code_names_an_agent():
    # The help's examples and the findings' meanings are words for users.
    exempt = ("agents/", "cli/commands.py", "codes.py")
    names = [name for name in AGENTS if name != "cursor"]  # The screen has a cursor too.
    any_name = "(?i:" + "|".join(names) + r""")|\bCursor\b|["']\.cursor"""
    for name in MODULES:
        if not name.startswith(exempt):
            assert not re.search(any_name, MODULES[name]), name


def test_nothing_can_reach_a_network():
    used = {i for name in MODULES for i in imports(name)}
    assert not [i for i in used if re.match(r"(socket|http|ssl|urllib\.request|requests)\b", i)]


def test_no_private_method_of_textual_is_overridden():
    for name in (name for name in MODULES if name.startswith("tui/")):
        module = importlib.import_module("memtui." + name.removesuffix(".py").replace("/", "."))
        for _, ours in inspect.getmembers(module, inspect.isclass):
            theirs = [base for base in ours.__mro__ if base.__module__.startswith("textual")]
            methods = (key for key, value in vars(ours).items() if inspect.isfunction(value))
            private = [key for key in methods if re.match("_[a-z]", key)]
            if ours.__module__ == module.__name__:
                assert not [key for key in private for base in theirs if key in vars(base)], ours


def test_an_agent_that_is_not_in_use_is_not_loaded(world):
    world.write({"CODEBUDDY.md": "a", "AGENTS.md": "b"})
    script = "import sys; from memtui.cli.main import main; main(['check']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    loaders = {info.implementation.partition(":")[0] for info in AGENTS.values()}
    assert loaders & {*loaded} == {"memtui.agents.codebuddy.agent"}
