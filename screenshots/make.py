"""Regenerate the pictures from the running app: `python -m screenshots.make`."""

import asyncio
import os
import tempfile
from pathlib import Path

from tests.driving import demo_app, press

SHOTS = {
    "load-order": "j l j j",
    "why": "p =src/api/user.tsx enter",
    "form": "p =src/api/user.tsx enter e enter =src/api/*.tsx",
    "menu": "p =src/api/user.tsx enter ?",
    "skills": "] ]",
    "files": "p =src enter",
    "transcripts": "5 l",
    "memories": "2 j",
    "tidy": "2 w",
    "projects": "2 o j l G",
    "problems": "3 j",
    "compare": "6 j",
}


async def shoot(name, keys):
    with tempfile.TemporaryDirectory() as folder:
        async with demo_app(Path(folder)).run_test(size=(120, 36)) as pilot:
            await press(pilot, keys)
            picture = pilot.app.export_screenshot(simplify=True)
    Path(__file__).with_name(f"{name}.svg").write_text(picture, "utf-8")


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    for name, keys in SHOTS.items():
        asyncio.run(shoot(name, keys))
