"""Ask a real agent what it sends for each recorded case, and print what has changed.

The agent gets a scratch home, a made-up key, and a network that has nothing but loopback.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

from tests.layout import CASES, MARKER, comparable, expected, lay_out, load_cases
from tests.replay.launch import AGENTS
from tests.replay.model import stand_in

CONTEXT = ("tools", "system", "instructions", "systemInstruction", "messages", "input", "contents")
QUIET = """DISABLE_TELEMETRY DISABLE_AUTOUPDATER DISABLE_ERROR_REPORTING DISABLE_GALILEO
CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL
CODEBUDDY_REMOTE_CONFIG_DISABLED CODEBUDDY_SKIP_BUILTIN_MARKETPLACE
CODEBUDDY_DISABLE_PLUGIN_INSTALLS CODEBUDDY_DISABLE_REMOTE_CONTROL""".split()


def seal():
    """Start again in a new network namespace, and go on only once loopback is all there is."""
    if not os.environ.get("MEMTUI_SEALED"):
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        again = [sys.executable, "-m", "tests.replay", *sys.argv[1:]]
        os.execvpe(
            "unshare", ["unshare", "--net", *as_root, *again], os.environ | {"MEMTUI_SEALED": "1"}
        )
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    up = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    if [link["ifname"] for link in up] != ["lo"]:
        sys.exit(f"Not sealed, so no agent was run: {socket.if_nameindex()}")


def run_agent(binary, arguments, cwd, env):
    return subprocess.run(
        [binary, *arguments],
        cwd=cwd,
        env=dict.fromkeys(QUIET, "1") | env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=180,
    )


def replay(case, binary):
    """The markers that each step adds, or the reason that there is no answer."""
    with tempfile.TemporaryDirectory(prefix="case") as scratch:
        cwd, env, touched = lay_out(case, Path(scratch).resolve())
        launch, read = AGENTS[case["agent"]]
        with stand_in(list(map(read, touched))) as (address, requests):
            arguments, variables = launch(address, env)
            try:
                done = run_agent(binary, arguments, cwd, env | variables)
            except subprocess.TimeoutExpired:
                return "it timed out"
    if len(requests) != len(touched) + 1:
        return f"it made {len(requests)} requests: {done.stderr[-300:]}"
    seen = [
        [],
        *(
            MARKER.findall(json.dumps([r.get(key) for key in CONTEXT], ensure_ascii=False))
            for r in requests
        ),
    ]
    if any(later[: len(earlier)] != earlier for earlier, later in pairwise(seen)):
        return "it rewrote earlier context"
    return [later[len(earlier) :] for earlier, later in pairwise(seen)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", choices=AGENTS)
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("--only", default="", help="only cases whose name contains this")
    parser.add_argument("--record", action="store_true", help="write the new results down")
    options = parser.parse_args()
    seal()
    with tempfile.TemporaryDirectory() as home:
        version = run_agent(options.binary, ["--version"], home, {"HOME": home}).stdout.strip()
    cases = load_cases(options.agent)
    chosen = [case for case in cases if options.only in case["name"]]
    same = 0
    with ThreadPoolExecutor(2) as pool:
        for case, steps in zip(
            chosen, pool.map(lambda c: replay(c, options.binary), chosen), strict=True
        ):
            was = expected(case) if "expect" in case else None
            if isinstance(steps, str) and "stops" in case:
                same += 1
            elif isinstance(steps, str):
                print(f"{case['name']}: no answer, as {steps}", flush=True)
            elif comparable(case, steps) == was:
                same += 1
            else:
                print(f"{case['name']}: was {was}, is now {steps}", flush=True)
                case["expect"] = {"startup": steps[0], "touches": steps[1:]}
    if options.record:
        lines = "".join(json.dumps(case) + "\n" for case in cases)
        (CASES / f"{options.agent}.jsonl").write_text(lines, "utf-8")
    print(f"{options.agent} {version}: {same} of {len(chosen)} cases are as recorded")
    return same < len(chosen) and not options.record


if __name__ == "__main__":
    sys.exit(main())
