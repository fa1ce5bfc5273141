"""Transcripts: 500 conversations of 300 MB in all. `python -m tests.benchmark.transcripts`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.layout import PROJECT_IDS

MEMTUI = [sys.executable, "-m", "memtui", "transcripts", "--agent", "claude"]
BARE = """import json, pathlib, sys
for file in pathlib.Path(sys.argv[1]).glob("*.jsonl"):
    for line in open(file, "rb"):
        json.loads(line)"""


def conversation(rule, name, size):
    """The lines of a real conversation, with a rule on every hundredth."""
    with Path(__file__).parents[1].joinpath("cases", "transcripts.jsonl").open() as cases:
        files = json.loads(next(cases))["files"]
    text = next(spec["text"] for path, spec in files.items() if path.endswith(".jsonl"))
    plain = [line for line in text.splitlines() if "nested_memory" not in line]
    sent = {"type": "nested_memory", "path": str(rule), "content": {"content": "Be brief."}}
    for number in range(size // len(text) * len(plain)):
        yield plain[number % len(plain)] + "\n"
        if not number % 100:
            yield (
                json.dumps({"type": "attachment", "uuid": f"{name}-{number}", "attachment": sent})
                + "\n"
            )


def measured(command, cwd, env):
    """Seconds to the first line and to the end, and the peak memory in MiB."""
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.PIPE)
    process.stdout.readline()
    first = time.perf_counter() - started
    process.stdout.read()
    return first, time.perf_counter() - started, os.wait4(process.pid, 0)[2].ru_maxrss / 1024


def main():
    with tempfile.TemporaryDirectory() as scratch:
        cwd = Path(scratch).resolve() / "project"
        rule, env = cwd / ".claude/rules/r.md", os.environ | {"HOME": scratch}
        folder = Path(scratch, ".claude/projects", PROJECT_IDS["claude"](str(cwd)))
        for each in (folder, rule.parent):
            each.mkdir(parents=True)
        rule.write_text("---\npaths: src/**\n---\nBe brief.\n")
        for number in range(500):
            with (folder / f"{number}.jsonl").open("w") as file:
                file.writelines(conversation(rule, number, 640_000))
        size = sum(file.stat().st_size for file in folder.iterdir())
        bare = measured([sys.executable, "-c", BARE, folder], cwd, env)[1]
        listing, rules = measured(MEMTUI, cwd, env), measured([*MEMTUI, "--rules"], cwd, env)
        print(f"json.loads over {size / 1e6:.0f} MB: {bare:.2f} s")
        print(
            f"the list's first row: {listing[0]:.2f} s, ratio {listing[0] / bare:.2f}, target 0.1"
        )
        print(f"--rules: {rules[1]:.2f} s, ratio {rules[1] / bare:.2f}, target 0.5")
        with (folder / "large.jsonl").open("w") as file:
            file.writelines(conversation(rule, "large", 100_000_000))
        large = measured(MEMTUI, cwd, env)[2]
        print(f"peak memory: {listing[2]:.0f} MiB, and {large:.0f} MiB with one of 100 MB more")


if __name__ == "__main__":
    main()
