"""Write a small CodeBuddy transcript."""

import json
import os
from pathlib import Path

import pytest

from tests.samples import RULE, scoped
from tests.systems import WINDOWS

needs_linux_paths = pytest.mark.skipif(WINDOWS, reason="the transcripts have paths from Linux")

TALK = "MEM/../talk.jsonl"


def talk(*paths, prompt="Hello", time=4e12):
    records = [{"type": "message", "role": "user", "content": [{"text": prompt}]}]
    for path in paths:
        arguments = json.dumps({"file_path": path})
        records.append(
            {"type": "function_call", "callId": path, "name": "Read", "arguments": arguments}
        )
    return "".join(json.dumps(record | {"timestamp": time}) + "\n" for record in records)


def written(world, text):
    path = Path(os.path.normpath(world.path(TALK)))
    return world.write({RULE: scoped("src/*.ts"), str(path): text})
