"""Recorded cases, and files laid out on disk. docs/replay.md gives the format."""

import base64
import json
import os
import re
import subprocess
from pathlib import Path

from tests.systems import need_git, need_links

CASES = Path(__file__).with_name("cases")
MARKER = re.compile(r"MARK_\w+", re.ASCII)
# Written out here, apart from memtui's own code, so that the cases also check the folder names.
PROJECT_IDS = {
    "claude": lambda folder: re.sub(r"[^A-Za-z0-9]", "-", folder),
    "gemini": lambda folder: re.sub(r"[^a-z0-9]+", "-", Path(folder).name.lower()).strip("-"),
    "codebuddy": lambda folder: "-".join(filter(None, re.split(r"[-/\\:]", folder))),
}


def load_cases(agent):
    with (CASES / f"{agent}.jsonl").open(encoding="utf-8", newline="\n") as lines:
        return [json.loads(line) for line in lines]


def expand(text, root, agent):
    def value(match):
        word, _, rest = match[1].partition(":")
        if word == "PAD":
            return rest[-1] * int(rest[:-2])
        if word == "LINES":
            return "- filler\n" * int(rest)
        if word == "PATH":  # As this system spells it.
            return str(root / rest)
        return PROJECT_IDS[agent](str(root / rest)) if word == "ID" else root.as_posix()

    return re.sub(r"\{(ROOT|(?:ID|PATH):[^}]+|PAD:\d+:.|LINES:\d+)\}", value, text)


def write_files(root, files, agent="codebuddy", base=None):
    for name, content in files.items():
        path = (base or root) / expand(name, root, agent)
        path.parent.mkdir(parents=True, exist_ok=True)
        spec = content if isinstance(content, dict) else {"text": content}
        if isinstance(content, bytes):
            path.write_bytes(content)
        elif "text" in spec:
            path.write_bytes(expand(spec["text"], root, agent).encode())
        elif "base64" in spec:
            path.write_bytes(base64.b64decode(spec["base64"]))
        elif "symlink" in spec:
            need_links()
            path.symlink_to(expand(spec["symlink"], root, agent))
        else:
            path.mkdir(exist_ok=True)
        if "mtime" in spec:
            os.utime(path, (spec["mtime"],) * 2)


def lay_out(case, root):
    """Returns the start folder, the environment and the paths to touch."""
    agent, cwd = case["agent"], root / case.get("cwd", "project")
    write_files(root, {"home": {}, str(cwd): {}})
    for folder in case.get("git", ()):
        need_git()
        subprocess.run(["git", "init", "-q", root / folder], check=True)
    write_files(root, case["files"], agent)
    touched = [os.path.normpath(cwd / expand(p, root, agent)) for p in case.get("touch", ())]
    write_files(root, {path: "x\n" for path in touched if not os.path.exists(path)})
    env = {name: expand(text, root, agent) for name, text in case.get("env", {}).items()}
    return cwd, {"HOME": str(root / "home"), "PATH": os.defpath, "LANG": "C.UTF-8"} | env, touched


def comparable(case, steps):
    return [sorted(step) for step in steps] if case.get("unordered") else steps


def expected(case):
    return comparable(case, [case["expect"]["startup"], *case["expect"]["touches"]])
