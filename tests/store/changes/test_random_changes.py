"""Random changes to random projects, judged by what `context` says before and after.

The judge knows only markers, files and the output of commands. It shares no code with the gate.
"""

import json
import os
import random
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.layout import MARKER
from tests.store.changes.random_project import SOURCES, SUBFOLDER, TITLES, RandomProject
from tests.systems import need_links

SEEDS = range(int(os.environ.get("FUZZ_ROUNDS", "8")))
CHANGES_FOR_EACH_SEED = 6
VERBS = {"lost": "would lose", "new": "would now get", "repeated": "would get a second copy of"}


def everything_sent(world, agents):
    """The markers that each agent has, by start folder and touched path. No path is the start."""
    sent = {}
    for agent in agents:
        for folder in ("", SUBFOLDER):
            for path in (path for path in SOURCES if path.startswith(folder)):
                place = ("-C", str(world.path(folder)), "--touch", str(world.path(path)))
                answer = world.json("context", "--agent", agent, *place)
                start = markers_in(answer["startup"])
                sent[agent, folder, ""] = start
                sent[agent, folder, path] = start + markers_in(answer["touches"][0]["injected"])
    return sent


def markers_in(parts):
    return Counter(marker for part in parts for marker in MARKER.findall(part["text"]))


def markdown_files(world):
    found = [path for name in ("*.md", "*.mdc", ".cursorrules") for path in world.cwd.rglob(name)]
    paths = (path for path in found if not path.is_symlink())
    return {path: path.read_bytes().decode() for path in paths}


def link_targets(world):
    """For the marker on each line with a link, the first marker of the file that it leads to."""
    found = set()
    for path, text in markdown_files(world).items():
        for marker, target in re.findall(r"(MARK_\w+) !?\[(?:rule|picture)\]\((.*?)\)", text):
            file = Path(os.path.normpath(path.parent / target))
            found.add((marker, file.is_file() and MARKER.search(file.read_text())[0]))
    return found


def code_lines(world):
    texts = markdown_files(world).values()
    return {line for text in texts for line in re.findall(r"MARK_\w+ \[code\][^\r\n]*", text)}


def with_imports(world, name):
    """The markers of a file, and of the documents that it names outside code."""
    path = world.path(name)
    text = path.read_text() if path.is_file() else ""
    for document in re.findall(r"(?m)^@\S*(docs/\w\.md)", text):
        text += world.read(document)
    return set(MARKER.findall(text))


def differences(before, after):
    for place in before:
        for marker in before[place] | after[place]:
            had, has = before[place][marker], after[place][marker]
            if had and not has:
                yield "lost", place, marker
            elif has and not had:
                yield "new", place, marker
            elif has > had:
                yield "repeated", place, marker


def is_meant(command, aimed, kind, place, marker, after):
    agent, folder, path = place
    if marker not in aimed or command.kind == "rename":
        return False
    if command.kind == "share":
        return kind == "new"
    if command.kind == "copy":
        return agent == command.to
    if kind == "repeated":
        return False
    if agent == command.agent and (kind == "new" or not folder):
        return command.kind != "split" or kind == "new" or is_sent_somewhere(agent, marker, after)
    # Anyone else may only come to agree with the agent that the change is for.
    paths = [path] if path or not folder or kind == "lost" else SOURCES[1:]
    # That agent may leave a comment out, but never a section's first line.
    witnesses = [marker, *command.markers[:1]]
    return any(
        all(bool(after[command.agent, "", each][witness]) == (kind == "new") for each in paths)
        for witness in witnesses
    )


def is_sent_somewhere(agent, marker, after):
    return any(markers[marker] for place, markers in after.items() if place[0] == agent)


def is_named(agent, who):
    return TITLES[agent] in re.split(r", | and ", who.strip())


def is_warned(world, warnings, kind, agent, marker, files_before):
    holders = [
        path.name
        for files in (files_before, markdown_files(world))
        for path, text in files.items()
        if marker in text
    ]
    holders += [path.name for path in world.cwd.glob("*.md") if path.is_symlink()]
    for warning in warnings:
        who, verb, what = warning.partition(VERBS[kind])
        is_counted = "more line" in what and any(name in what for name in holders)
        if verb and is_named(agent, who) and (marker in what or is_counted):
            return True
    return False


def judge(world, project, command):
    """Make one change, and hold it to all that the gate promises. Returns whether it was saved."""
    agents = list(dict.fromkeys([*project.agents, command.to or command.agent]))
    tree = world.tree()
    files = markdown_files(world)
    targets = link_targets(world)
    code = code_lines(world)
    aimed = command.markers or with_imports(world, command.file)
    before = everything_sent(world, agents)

    result = world.run(*command.words, "--agent", command.agent, "--yes", "--json")
    assert "doesn't mean to delete" not in result.err
    if result.code or not json.loads(result.out)["written"]:
        assert world.tree() == tree
        return False
    answer = json.loads(result.out)
    after = everything_sent(world, agents)

    overwrites = any("is overwritten" in note for note in answer["notes"])
    markers_before = set(MARKER.findall(" ".join(files.values())))
    gone = markers_before - set(MARKER.findall(" ".join(markdown_files(world).values())))
    assert overwrites or not gone
    assert overwrites or code_lines(world) == code
    assert all(target for _, target in link_targets(world))
    assert overwrites or link_targets(world) == targets

    if command.kind == "share":
        aimed = with_imports(world, command.file)
    seen = set()
    for kind, place, marker in differences(before, after):
        seen.add((kind, place[0], marker))
        if marker not in gone and not is_meant(command, aimed, kind, place, marker, after):
            said = is_warned(world, answer["warnings"], kind, place[0], marker, files)
            assert said, f"{kind} {place} {marker}: {command.words} {answer['warnings']}"
    require_true(answer["warnings"], agents, seen)

    world.ok("undo")
    assert world.tree() == tree
    return True


def require_true(warnings, agents, seen):
    """A warning about a path that was tried must be about a difference that was seen."""
    for warning in warnings:
        for kind, words in VERBS.items():
            who, verb, what = warning.partition(words)
            was_tried = " at every start" in what or any(path in what for path in SOURCES)
            in_other_folder = "subfolder" in who and f"{SUBFOLDER}/" not in who
            first = re.match(r" “(?:<!-- )?(MARK_\w+)", what)
            if verb and first and was_tried and not in_other_folder:
                named = [agent for agent in agents if is_named(agent, who)]
                assert all((kind, agent, first[1]) in seen for agent in named), warning


@pytest.mark.parametrize("seed", SEEDS)
def test_every_difference_is_meant_or_warned_of(world, seed):
    need_links()
    saved = 0
    for round_ in range(CHANGES_FOR_EACH_SEED):
        project = RandomProject(random.Random(f"{seed}.{round_}"))
        for child in world.cwd.iterdir():
            shutil.rmtree(child) if child.is_dir() else child.unlink()
        world.write(project.files | {".git": {}})
        saved += judge(world, project, project.command())
    assert saved
