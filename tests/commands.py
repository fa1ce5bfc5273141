"""Command lines that several tests run."""

import sys

READING_COMMANDS = (
    ["list"],
    ["why", "a.ts"],
    ["context"],
    ["check"],
    ["compare"],
    ["search", "good"],
)
MEMTUI = [sys.executable, "-m", "memtui"]
