"""Transcripts that are damaged, old or private."""

import json

from tests.driving import has
from tests.samples import AWS_KEY, scoped
from tests.store.transcripts.talks import needs_linux_paths, talk, written

pytestmark = needs_linux_paths


def test_damage_hides_nothing_and_is_counted(world):
    text = (
        talk("a")
        + '{"type": "new"}\n[1]\n{"type": "function_call"}\n'
        + talk("b")
        + '{"type": "mess'
    )
    answer = written(world, text).json("transcripts", "ta")
    assert [step["tool"] for step in answer["steps"]] == ["Read", "Prompt", "Read"]
    has(answer["notes"][0], "1 unknown record", "3 damaged lines")


def test_a_prompt_is_masked_and_inert_and_nothing_is_stored(world):
    before = written(world, talk(prompt=f"Use {AWS_KEY} \x1b[2J")).tree(state=True)
    for words in ([], ["talk"], ["--json"], ["talk", "--json"]):
        printed = world.ok("transcripts", *words)
        assert "Use •••" in printed.replace("\\u2022", "•")
        assert AWS_KEY[:9] not in printed
        assert "\x1b" not in printed
    assert world.tree(state=True) == before


def test_an_older_claude_transcript_is_replayed_and_labelled(world):
    read = {"type": "tool_use", "id": "1", "name": "Read", "input": {"file_path": "src/a.ts"}}
    record = json.dumps({"type": "assistant", "message": {"content": [read]}})
    world.write(
        {
            ".claude/rules/r.md": scoped("src/**"),
            "~/.claude/projects/{ID:project}/old.jsonl": record,
        }
    )
    answer = world.json("transcripts", "old")
    assert (answer["steps_inferred"], len(answer["steps"][0]["injected"])) == (True, 1)
    said = world.ok("transcripts", "--rules")
    assert ("never" in said, "1 conversation with no record" in said) == (False, True)


def test_other_agents_and_live_verdicts(world):
    assert "can't read" in world.refused("transcripts", "--agent", "codex")
    world.write({".claude/rules/r.md": scoped("src/**")})
    assert world.json("why", "src/a.ts", "--tool", "head")["touches"][0]["injected"]
    assert "until a compaction" in world.ok("why", "src/a.ts", "src/b.ts")


def test_the_conversations_are_listed_as_text_and_as_json(world):
    written(world, talk("src/a.ts", prompt="Mend the cart"))
    (listed,) = world.json("transcripts")["conversations"]
    assert (listed["id"], listed["title"], listed["files_touched"]) == ("talk", "Mend the cart", 1)
    (line,) = world.ok("transcripts").splitlines()
    assert line.startswith("talk  ")
    assert "Mend the cart" in line


def test_a_file_that_a_claude_prompt_mentions_is_a_step(world):
    mention = {"type": "file", "filename": str(world.path("src/a.ts"))}
    prompt = json.dumps({"type": "user", "message": {"content": "Mend @src/a.ts"}})
    attached = json.dumps({"type": "attachment", "attachment": mention})
    world.write({"~/.claude/projects/{ID:project}/talk.jsonl": f"{prompt}\n{attached}\n"})
    (step,) = world.json("transcripts", "talk", "--agent", "claude")["steps"]
    assert (step["tool"], step["path"]) == ("Mention", mention["filename"])
