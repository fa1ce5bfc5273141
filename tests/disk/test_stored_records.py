"""Records that an earlier release wrote still open."""

import json
import shutil
from pathlib import Path

import pytest

from memtui.store.workspace import Workspace
from tests.samples import RULE, STATE

STORED = Path(__file__).parents[1] / "stored" / "v1"


def test_version_1_records_still_open(world):
    """The files in tests/stored are as a release wrote them, and must never be edited."""
    shutil.copytree(STORED, world.path(STATE))
    for record in world.path(STATE).rglob("*.json"):
        record.write_text(record.read_text().replace("/PROJECT", world.cwd.as_posix()))
    world.write({RULE: "---\nenabled: false\n---\nold\n"})
    workspace = Workspace(world.project())
    assert workspace.restore_draft()
    assert (workspace.draft.values["body"], workspace.draft.read_if_changed()) == ("drafted\n", {})
    world.ok("undo")
    assert world.read(RULE) == "old\n"


@pytest.mark.parametrize(
    ("values", "header"),
    [
        ({"paths": "a"}, 'alwaysApply: false\npaths:\n  - "a"\n'),
        ({"paths": "a", "alwaysApply": True}, 'alwaysApply: true\npaths:\n  - "a"\n'),
    ],
)
def test_a_draft_with_the_first_releases_fields_still_opens(world, values, header):
    record = json.loads(next(STORED.glob("drafts/*")).read_text())
    text = json.dumps(record | {"values": values}).replace("/PROJECT", world.cwd.as_posix())
    world.write({f"{STATE}/drafts/a-1.json": text, RULE: "---\nenabled: false\n---\nold\n"})
    workspace = Workspace(world.project())
    assert workspace.restore_draft()
    after = workspace.draft.outcome[0].change.edits[0].after.data.decode()
    assert after == f"---\nenabled: false\n{header}---\nold\n"
