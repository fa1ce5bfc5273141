"""Measure memtui beside its yardsticks, in one run. Needs Linux and git."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from memtui.disk.files import list_known_to_git
from memtui.formats.globs.dialects import MINIMATCH
from memtui.formats.globs.search import PathSearch
from memtui.model import Pattern, Trigger
from memtui.store.opening import locate
from memtui.tui.views.tabs import KEYS, VIEWS
from tests.benchmark import changes
from tests.benchmark.project import add_projects, add_skills, build, drifted, scratch_variables
from tests.benchmark.realistic import build_realistic
from tests.terminal import Terminal

MEMTUI = [str(Path(sys.executable).with_name("memtui"))]
BARE = """
from textual.app import App
from textual.widgets import {widget}
class Bare(App):
    def compose(self):
        yield {widget}("ready")
Bare().run()
"""
EMPTY_APP, INPUT_APP = ([sys.executable, "-c", BARE.format(widget=w)] for w in ("Static", "Input"))
NODE = """
const {Minimatch} = require("minimatch");
const [paths, lists] = JSON.parse(require("fs").readFileSync(0));
const start = performance.now();
const counts = lists.map(list => {
  const compiled = list.map(pattern => new Minimatch(pattern, {matchBase: true}));
  return paths.filter(path => compiled.some(one => one.match(path))).length;
});
console.log(JSON.stringify([(performance.now() - start) / 1000, counts]));
"""
PATH = "packages/pkg3/src/api/audit/user12.tsx"
GLOB = "packages/*/src/**/user*.{ts,tsx}"
MAIN_FILE = r"(CODEBUDDY|CLAUDE)\.md"
CHECKED = r"Problems \(\d"


class Targets(NamedTuple):
    """The highest ratios that are aimed at, where they differ between the projects."""

    first_frame: float
    checked: float
    why: float
    memory: float


LARGE = Targets(first_frame=1.3, checked=4, why=0.3, memory=3)
REALISTIC = Targets(first_frame=1.4, checked=3, why=0.4, memory=2.5)


def report(what, ours, yardstick, target, unit="ms"):
    scale = 1000 if unit == "ms" else 1
    ratio = ours / yardstick
    figures = f"{ours * scale:8.1f} / {yardstick * scale:8.1f} {unit:<3} = {ratio:5.2f}x"
    print(f"{what:<28}{figures}  target {target}x  {'met' if ratio <= target else 'MISSED'}")


def side_by_side(rounds, *measures):
    """Medians of turns taken in alternation, after one turn to warm the caches."""
    turns = [[measure() for measure in measures] for _ in range(rounds + 1)]
    return [median(column) for column in zip(*turns[1:], strict=True)]


def first_frame(command, cwd, env, marker):
    with Terminal(command, cwd, env) as terminal:
        return terminal.until(marker)


def whole_process(command, cwd, env):
    start = time.perf_counter()
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True)
    assert done.stdout or not done.returncode, done.stderr
    return time.perf_counter() - start


def key_times(ours, bare, text, marker):
    """The 95th percentiles of the time until the screen shows a key's result.

    The two apps take each key in turn, so that a busy moment of the machine slows both.
    """
    times = {ours: [], bare: []}
    for _ in range(3):
        for terminal in times:
            terminal.send("\x15")  # Clear the line.
            terminal.rest(0.3)
        for end in range(1, len(text) + 1):
            typed = text[:end]
            for terminal, result in ((bare, "TEXT"), (ours, marker)):
                terminal.send(typed[-1])
                if text is not PATH or typed[-1] != "/":  # A last slash changes no verdict.
                    times[terminal].append(terminal.until(result.replace("TEXT", re.escape(typed))))
                terminal.rest(0.06)
    return [quantiles(seconds, n=20)[-1] for seconds in times.values()]


def status(terminal, field):
    text = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", text)[1]) / 1024


def idle_percent(terminal):
    def ticks():
        fields = Path(f"/proc/{terminal.process.pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    before = ticks()
    terminal.rest(10)
    return (ticks() - before) / os.sysconf("SC_CLK_TCK") * 10


def keys_and_memory(cwd, env, targets):
    with Terminal(EMPTY_APP, cwd, env) as terminal:
        terminal.until("ready")
        terminal.rest(1)
        empty_memory = status(terminal, "VmHWM")
    with Terminal(INPUT_APP, cwd, env) as bare, Terminal(MEMTUI, cwd, env) as terminal:
        bare.until("ready")
        terminal.until(CHECKED)
        idle = idle_percent(terminal)
        for what, keys, text, marker in (
            ("key in the path box", "]p", PATH, r"(path {5}|matches |│ {3})TEXT"),  # On a rule.
            ("key in the glob box", ["\x1b", "?", "/", "Try a glob", "\r"], GLOB, r"match TEXT"),
            ("key in a form's pattern", "\x1be", GLOB, "TEXT"),  # Its count is in the same frame.
        ):
            for key in keys:
                terminal.send(key)
                terminal.rest(0.7)
            report(what, *key_times(terminal, bare, text, marker), 3)
        discard_draft = ["\x1b", "X", "\r"]
        for key in discard_draft + [KEYS[view] for view in VIEWS[:-1]]:
            terminal.send(key)
            terminal.rest(2)
        terminal.until(VIEWS[-2].LIST_TITLE)
        memory = status(terminal, "VmHWM")
        report("peak memory, every tab", memory, empty_memory, targets.memory, "MiB")
    print(f"idle, it uses {idle:.1f}% of a core")


def daily_use(title, cwd, env, targets):
    """What every user meets: the start, `why`, the keys and the memory."""
    print(f"\n{title}")
    empty_frame = partial(first_frame, EMPTY_APP, cwd, env, "ready")
    frames = side_by_side(15, partial(first_frame, MEMTUI, cwd, env, MAIN_FILE), empty_frame)
    report("first frame", *frames, targets.first_frame)
    checked = side_by_side(7, partial(first_frame, MEMTUI, cwd, env, CHECKED), empty_frame)
    report("files listed and checked", *checked, targets.checked)
    whys = side_by_side(
        15,
        lambda: whole_process([*MEMTUI, "why", PATH], cwd, env),
        lambda: whole_process([sys.executable, "-c", "import textual.app"], cwd, env),
    )
    report("memtui why", *whys, targets.why)
    keys_and_memory(cwd, env, targets)


def all_rules(cwd, env, lists, node_modules):
    paths = list_known_to_git(locate(str(cwd), env, {}))
    start = time.perf_counter()
    files = PathSearch(cwd, paths)
    triggers = (Trigger(tuple(map(Pattern, patterns)), cwd) for patterns in lists)
    counts = [len(files.list_paths(files.by_trigger(MINIMATCH, trigger))) for trigger in triggers]
    ours = time.perf_counter() - start
    if not node_modules:
        print(f"all rules against all files: {ours * 1000:.0f} ms; add --node-modules to compare")
        return
    given, env = json.dumps([files.paths, lists]), env | {"NODE_PATH": node_modules}
    output = subprocess.check_output(["node", "-e", NODE], input=given, text=True, env=env)
    theirs, expected = json.loads(output)
    assert counts == expected, "memtui and minimatch disagree"
    report("all rules, all files", ours, theirs, 0.5)


def many_changes(scratch):
    """Each command writes for real, on 2,000 memories and on 200."""
    jobs = [
        ("codebuddy", words) for words in ("forget stale", "reindex", "compress", "check --fix")
    ]
    jobs += [("cadau", "forget stale"), ("cadau", "reindex")]
    jobs += [("atomcode", "forget stale"), ("atomcode", "compress")]
    for agent, words in jobs:

        def timed(count, agent=agent, words=words):
            cwd, env = drifted(Path(tempfile.mkdtemp(dir=scratch)).resolve(), agent, count)
            return whole_process([*MEMTUI, *words.split(), "--yes", "--agent", agent], cwd, env)

        times = side_by_side(1, partial(timed, 2000), partial(timed, 200))
        report(f"{words.removesuffix(' stale')}, {agent}", *times, 12)


def in_a_new_process(job, cwd, env):
    """Nothing that an earlier turn has parsed is remembered there."""
    command = [sys.executable, "-m", "tests.benchmark.changes", job, str(cwd)]
    return float(subprocess.check_output(command, env=env))


def the_gate(cwd, env, scratch):
    for job in changes.ORDINARY:
        times = side_by_side(
            5,
            partial(in_a_new_process, job, cwd, env),
            lambda: first_frame(EMPTY_APP, cwd, env, "ready"),
        )
        report(f"gate, {job}", *times, 0.5)
    many, few = (build(Path(scratch).resolve() / str(n), 10_000, n, n)[:2] for n in (500, 50))
    for job in changes.IN_BULK:
        rounds = 11
        if job == "copy rules":  # It is slow, and so it varies little.
            rounds = 1
        times = side_by_side(
            rounds, partial(in_a_new_process, job, *many), partial(in_a_new_process, job, *few)
        )
        report(job, *times, 12)


def with_skills(cwd, env):
    """The same project with 200 skills and with none. Their folder moves in and out in turn."""
    add_skills(cwd, 200)
    inside, outside = cwd / ".codebuddy/skills", cwd.parent / "skills"
    inside.rename(outside)

    def timed(marker):
        outside.rename(inside)
        seconds = first_frame(MEMTUI, cwd, env, marker)
        inside.rename(outside)
        return seconds

    first, shown, without = side_by_side(
        21,
        partial(timed, MAIN_FILE),
        partial(timed, r"skills \d"),
        lambda: first_frame(MEMTUI, cwd, env, MAIN_FILE),
    )
    report("first frame, 200 skills", first, without, 1.05)
    print(f"the skills are shown {(shown - first) * 1000:.0f} ms later")


def with_other_projects(cwd, env):
    """The same project in a home with 300 others, which have 10,000 memories, and with none."""
    crowded_home = cwd.parent / "crowded"
    shutil.copytree(env["HOME"], crowded_home)
    add_projects(crowded_home, 300, 10_000)
    crowded = env | {"HOME": str(crowded_home)}
    (cwd.parent / "empty").mkdir()
    command = [*MEMTUI, "projects", "--json"]
    listing, start, frame = side_by_side(
        11,
        lambda: whole_process(command, cwd, crowded),
        lambda: whole_process(command, cwd, env | {"HOME": str(cwd.parent / "empty")}),
        lambda: first_frame(EMPTY_APP, cwd, env, "ready"),
    )
    report("300 projects listed", listing - start, frame, 1)
    frames = side_by_side(
        21,
        lambda: first_frame(MEMTUI, cwd, crowded, MAIN_FILE),
        lambda: first_frame(MEMTUI, cwd, env, MAIN_FILE),
    )
    report("first frame, 300 projects", *frames, 1.05)
    search = [*MEMTUI, "search", "ledger invoice token", "--all-projects"]
    print(f"searching them all takes {whole_process(search, cwd, crowded):.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--node-modules", type=os.path.abspath, help="a folder with minimatch")
    parser.add_argument("--project", type=Path, help="measure only daily use, in a real project")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="memtui-benchmark-") as scratch:
        root = Path(scratch).resolve()
        if options.project:
            daily_use(options.project.name, options.project, scratch_variables(root), REALISTIC)
            return
        daily_use("The realistic project", *build_realistic(root / "realistic"), REALISTIC)
        cwd, env, lists = build(root / "large", 100_000, 200, 1000)
        small = build(root / "small", 10_000, 20, 100)[:2]
        daily_use("The large project", cwd, env, LARGE)
        with_skills(cwd, env)
        with_other_projects(*small)
        all_rules(cwd, env, lists, options.node_modules)
        checks = side_by_side(
            3,
            lambda: whole_process([*MEMTUI, "check"], cwd, env),
            lambda: whole_process([*MEMTUI, "check"], *small),
        )
        report("check, ten times the size", *checks, 12)
        many_changes(scratch)
        the_gate(cwd, env, scratch)


if __name__ == "__main__":
    main()
