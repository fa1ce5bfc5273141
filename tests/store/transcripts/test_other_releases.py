"""Transcripts of other releases of Claude Code, and of its IDE plug-in."""

import json
import os

import pytest

from tests.samples import CLAUDE_RULE, scoped
from tests.store.transcripts.talks import needs_linux_paths

pytestmark = needs_linux_paths
FOLDER = "~/.claude/projects/{ID:project}/"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def user(*texts, **keys):
    blocks = [{"type": "text", "text": text} for text in texts]
    return {"type": "user", "message": {"content": blocks}, **keys}


def call(tool, **arguments):
    block = {"type": "tool_use", "id": "call", "name": tool, "input": arguments}
    return {"type": "assistant", "message": {"content": [block]}}


def result(text="", **values):
    block = {"type": "tool_result", "tool_use_id": "call", "content": text}
    return {"type": "user", "message": {"content": [block]}, "toolUseResult": values}


def attachment(**values):
    return {"type": "attachment", "attachment": values}


def subagent(world):
    """A subagent's transcript, in which a read brings the rule."""
    sent = attachment(
        type="nested_memory", path=str(world.path(CLAUDE_RULE)), content={"content": "MARK_r"}
    )
    return lines(user("Look", sessionId="talk"), call("Read", file_path="src/a.ts"), sent)


@pytest.fixture
def project(world):
    return world.write({CLAUDE_RULE: scoped("src/**"), "src/a.ts": ""})


@pytest.mark.parametrize(
    ("texts", "title"),
    [
        (["<ide_opened_file>It opened a.</ide_opened_file>", "Mend @src/a.ts"], "Mend @src/a.ts"),
        (["<ide_selection>\nx\n</ide_selection>\nMend @src/a.ts"], "Mend @src/a.ts"),
        (
            ["<command-name>/review</command-name>\n<command-args>@src/a.ts</command-args>"],
            "/review @src/a.ts",
        ),
    ],
)
def test_the_prompt_is_what_was_typed_and_its_mention_counts(project, texts, title):
    mention = attachment(type="file", filename=str(project.path("src/a.ts")))
    cleared = user("<command-name>/clear</command-name>")
    project.write({FOLDER + "talk.jsonl": lines(cleared, user(*texts), mention)})
    assert project.json("transcripts")["conversations"][0]["title"] == title
    assert [step["tool"] for step in project.json("transcripts", "talk")["steps"]] == ["Mention"]


@pytest.mark.parametrize("place", ["talk/subagents/agent-a1.jsonl", "agent-a1.jsonl"])
def test_a_subagent_with_no_meta_file(project, place):
    talk = lines(user("Go", version="2.1.220"), call("Task"), result(agentId="a1"))
    project.write({FOLDER + "talk.jsonl": talk, FOLDER + place: subagent(project)})
    (step,) = project.json("transcripts", "talk")["steps"]
    assert step["subagent"]["steps"][0]["injected"][0]["text"] == "MARK_r"
    assert len(project.json("transcripts")["conversations"]) == 1
    assert "triggered 1 time" in project.ok("transcripts", "--rules")


@pytest.mark.parametrize("launch", [result(runId="wf_1-a"), result("Run ID: wf_1-a")])
def test_a_workflows_subagents(project, launch):
    run = FOLDER + "talk/subagents/workflows/wf_1-a/"
    project.write(
        {FOLDER + "talk.jsonl": lines(user("Go", version="2.1.220"), call("Workflow"), launch)}
    )
    project.write({run + name: subagent(project) for name in ("agent-a.jsonl", "agent-b.jsonl")})
    project.write({run + "journal.jsonl": '{"type": "started"}'})
    answer = project.json("transcripts", "talk")
    agents = answer["steps"][0]["subagent"]["steps"]
    assert [len(agent["subagent"]["steps"][0]["injected"]) for agent in agents] == [1, 1]
    assert answer["notes"] == []
    assert "triggered 2 times" in project.ok("transcripts", "--rules")


@pytest.mark.parametrize(("version", "is_inferred"), [("2.0.55", True), ("2.1.220", False)])
def test_no_record_of_a_rule_means_none_only_in_a_release_that_records(
    project, version, is_inferred
):
    meaningless = [{"type": name} for name in ("pr-link", "relocated", "bridge-session")]
    records = [user("Go", version=version), call("Read", file_path="b.ts"), *meaningless]
    project.write({FOLDER + "talk.jsonl": lines(*records, user("On", version="2.1.358"))})
    answer = project.json("transcripts", "talk")
    assert (answer["steps_inferred"], answer["version"]) == (is_inferred, "2.1.358")
    assert "unknown record" not in str(answer["notes"])
    assert ("with no record" in project.ok("transcripts", "--rules")) == is_inferred


def test_a_bad_file_hides_no_other_conversation(project):
    talk = lines(user("Go"), call("Task"), result(agentId="loop"))
    project.write({FOLDER + "talk.jsonl": talk, FOLDER + "folder.jsonl": {}})
    for name in ("loop.jsonl", "agent-x.jsonl", "talk/subagents/agent-loop.jsonl"):
        project.write({FOLDER + name: {"symlink": os.path.basename(name)}})
    os.mkfifo(project.path(FOLDER + "pipe.jsonl"))
    assert [row["id"] for row in project.json("transcripts")["conversations"]] == ["talk"]
    assert "1 missing side file" in project.ok("transcripts", "talk")
    project.ok("transcripts", "--rules")
