"""Seeded properties of edits, and of the parsers that the project wrote."""

import json
import os
import random
from pathlib import Path

import pytest
from pathspec import GitIgnoreSpec

from memtui.agents.atomcode import entries
from memtui.agents.claude import document
from memtui.agents.codebuddy import imports, rules
from memtui.formats.globs.dialects import GITIGNORE, MINIMATCH
from memtui.formats.globs.explain import explain
from memtui.formats.globs.search import PathSearch
from memtui.formats.markdown import structure
from memtui.formats.settings import jsonc, project_file
from memtui.model import Pattern, Refused, Target, Trigger
from memtui.store import forms
from memtui.store.changes import editing
from memtui.store.changes.prepare import prepare
from memtui.text import secrets
from memtui.text.display import fit, inert, width
from memtui.text.encoding import decode
from memtui.text.splice import normalized, splice
from memtui.tui.widgets.masking import Mask
from tests.samples import CLAUDE_RULE, RULE

# Set FUZZ_ROUNDS for a longer run.
SEEDS = range(int(os.environ.get("FUZZ_ROUNDS", "4")))
NOISE = [
    *"\n\n\r\t \"'`@#:,-*[]{}()|>!&\\/\0\x1b\f\u2028\ufeff中😀",
    *["---\n", "\n---\n", "paths", "paths: ", "enabled: ", "\n  - ", "false", "a.md", "```"],
    *["<!--", "-->", "\r\n", "- ", "<!-- atomcode-memory:v1 ", "2026-13-45", "//", "/*", "1"],
]


def noise(rng, pieces=NOISE, most=30):
    return "".join(rng.choices(pieces, k=rng.randint(0, most)))


def random_rule(rng):
    """The lines that an edit of the rule's keys must keep, and the whole file."""
    kept = rng.sample(["# note", "owner: 张三", "", "description: 'a: b'", "z: [1,  2]"], 3)
    spellings = [[], ["paths: a/**"], ["paths:", "  - 'a/**'", "  - b/**"], ["paths:", '- "a/**"']]
    blocks = [[line] for line in kept] + [rng.choice(spellings)]
    rng.shuffle(blocks)
    end = rng.choice(["\n", "\r\n"])
    header = "".join(line + end for line in ["---", "x: 1", *sum(blocks, []), "---"])  # noqa: RUF017
    body = noise(rng, ["text", "中文", "\n", "\r\n", "\f", "\u2028", " ", "\t", "\x1b[0m"])
    return [line for block in blocks for line in block if line in kept], header, body, end


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("agent", "name"), [("codebuddy", RULE), ("claude", CLAUDE_RULE)])
def test_an_edit_changes_its_own_bytes_reads_back_and_undoes_exactly(world, agent, name, seed):
    rng = random.Random(seed)
    for _ in range(25):
        kept, header, body, end = random_rule(rng)
        codec = rng.choice(["utf-8", "gb18030"] if agent == "codebuddy" else ["utf-8", "utf-8-sig"])
        world.write({name: (header + "body" + body).encode(codec)})
        world.path(name).chmod(rng.choice([0o600, 0o644, 0o755]))
        before, target = world.tree(), Target("file", world.path(name))
        patterns = rng.sample(["a/**", "*.ts", "!x", "{a,b}/[[]c]", 'q"', "it's", "#h", "a: b"], 3)
        project = world.project(agent)
        change = editing.edit(project, target, {"paths": "\n".join(patterns)})
        world.save(change)

        text = world.path(name).read_bytes().decode(codec)
        new_header, _, new_body = text.partition(f"{end}---{end}")
        assert new_body == "body" + body
        assert [line for line in new_header.split(end) if line in kept] == kept
        assert world.rows("--agent", agent)["r.md"]["patterns"] == patterns
        world.ok("undo")
        assert world.tree() == before


@pytest.mark.parametrize("seed", SEEDS)
def test_a_body_edit_keeps_every_other_line_in_any_encoding(world, seed):
    rng = random.Random(seed)
    for _ in range(40):
        codec = rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-32", "gbk"])
        odd = "\f" if codec == "gbk" else "\f\u2028"
        lines = [
            f"第{n}行使用两个空格缩进{odd}" + rng.choice(["\n", "\r\n", "\r"]) for n in range(6)
        ] + ["last"]
        project = world.write({RULE: "".join(lines).encode(codec)}).project()
        target, at = Target("text", world.path(RULE)), rng.randrange(6)
        shown = forms.form_for(project, target).values["body"]
        edited = shown.replace(f"第{at}行", "改")
        change = prepare(editing.edit(project, target, {"body": edited})).change
        assert change.edits[0].after.data == "".join(lines).replace(f"第{at}行", "改").encode(codec)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("agent", "name"), [("codebuddy", RULE), ("claude", CLAUDE_RULE)])
def test_an_edit_of_any_file_reads_back_or_is_refused(world, agent, name, seed):
    rng, saved = random.Random(seed), 0
    for _ in range(150):
        text = rng.choice(["", "---\n"]) + noise(rng, most=12) + rng.choice(["", "\n---\n"]) + "x"
        project = world.write({name: text.encode()}).project(agent)
        try:
            intent = editing.edit(project, Target("file", world.path(name)), {"paths": "s/**"})
        except Refused:
            continue
        change = prepare(intent).change
        row = project.replace(project.view.under({e.path: e.after for e in change.edits})).analysis
        assert row.agent.rules.read(change.edits[0].after.data.decode()).patterns == ("s/**",), text
        saved += 1
    assert saved > 50


@pytest.mark.parametrize("seed", SEEDS)
def test_text_round_trips(seed):
    rng = random.Random(seed)
    for _ in range(500):
        data = rng.choice([b"", b"\xef\xbb\xbf", b"\xff\xfe"]) + rng.randbytes(rng.randint(0, 12))
        text, encoding = decode(data)
        assert encoding.encode(text) == data
        old, new = noise(rng), normalized(noise(rng))
        assert splice(old, normalized(old)) == old
        assert normalized(splice(old, new)) == new
        mask = Mask(old + "␛")
        assert mask.restore(mask.shown) == old + "␛"
        assert not set(inert(old) + mask.shown.replace("\n", "")) & set("\x1b\r\n\0\f\u2028")
        assert width(fit(old, 7)) == 7


@pytest.mark.parametrize("seed", SEEDS)
def test_parsers_take_any_text(seed):
    rng = random.Random(seed)
    for _ in range(400):
        text = rng.choice(["", "---\n"]) + noise(rng)
        start, end = rules.parse(text).body
        assert 0 <= start <= end <= len(text)
        for mention in imports.mentions(text, (start, end)):
            assert "@" + mention.written in text.split("\n")[mention.line - 1]
            assert imports.is_in_code(text, mention) in (True, False)
        edges = [edge for span in document.parse(text).kept for edge in span]
        assert edges == sorted(edges)
        assert all(note.code for note in document.notes(text, True))
        assert all(e.raw[e.start :].startswith(e.text) for e in entries.parse(text, markers=True))
        assert len(secrets.redacted(text)) == len(text)
        for parse in (jsonc.loads, project_file.parse):
            try:
                parse(text)
            except ValueError as error:
                assert str(error)


def random_json(rng, depth=0):
    if depth < 3 and (not depth or rng.random() < 0.5):
        return {key: random_json(rng, depth + 1) for key in rng.sample("abc", rng.randint(0, 3))}
    return rng.choice([1, None, "//x", '/*"', ",}", [1, {}]])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_json_edit_sets_its_value_and_keeps_the_rest(seed):
    rng = random.Random(seed)
    for _ in range(300):
        value = random_json(rng)
        lines = json.dumps(value, indent=rng.choice([None, 2, "\t"])).split("\n")
        text = "/* top */" + "\n".join(line + rng.choice(["", " // c, }"]) for line in lines)
        edited = jsonc.set_value(text, ("a", "b"), False)
        inner = value.get("a") if isinstance(value.get("a"), dict) else {}
        assert jsonc.loads(edited) == value | {"a": inner | {"b": False}}
        if "a" not in value or (inner and "b" not in inner):
            rest = iter(edited)
            assert all(character in rest for character in text)


NAMES = ["a", "b", "src", "Src", ".x", "a.ts", "b.md", "aa", "[id]", "文档", "a" * 30 + ".ts"]
PIECES = ["*", "**", "?", "a", "b", "src", ".ts", ".x", "[ab]", "/", "/", "/", "**/", "文档"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dialect", [MINIMATCH, GITIGNORE], ids=["minimatch", "gitignore"])
def test_verdict_explanation_and_bulk_search_agree(dialect, seed):
    rng, root = random.Random(seed), Path("/top/src")
    folders = {
        "/".join(rng.choices(NAMES, k=rng.randint(0, 3))): rng.sample(NAMES, 3) for _ in range(12)
    }
    search = PathSearch(root, (f"{f}/{n}".lstrip("/") for f in folders for n in folders[f]))
    for _ in range(80):
        pieces = [*PIECES, "{a,b}", "@(a|b)", "{", "[", "..", "./", "a" * 30]
        texts = [rng.choice(["", "", "!"]) + (noise(rng, pieces, 4) or "a") for _ in range(2)]
        base = rng.choice([root, root.parent, root / "a"] if dialect is GITIGNORE else [root])
        trigger = Trigger(tuple(map(Pattern, texts)), base)
        in_bulk = set(search.each(search.by_trigger(dialect, trigger)))
        for path in search.paths:
            verdict = explain(dialect, trigger, root / path, None)
            assert verdict.hit == (path in in_bulk), (texts, path)
            if verdict.patterns:
                assert dialect.decide(verdict.patterns, root / path, base)[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_plain_gitignore_patterns_agree_with_a_gitignore_library(seed):
    rng, root = random.Random(seed), Path("/top")
    steps = ["a", "src", "*.ts", "a*", "?", "[ab]", "**"]
    for _ in range(200):
        pattern = rng.choice(["", "/"]) + "/".join(
            [*rng.choices(steps, k=rng.randint(0, 2)), rng.choice(steps[:-1])]
        )
        pattern += rng.choice(["", "/"])
        path = "/".join(rng.choices(["a", "b", "src", "a.ts", ".x"], k=rng.randint(1, 4)))
        expected = GitIgnoreSpec.from_lines([pattern]).match_file(path)
        assert GITIGNORE.decide([pattern], root / path, root)[0] == expected, (pattern, path)


LINES = ["# A", "## b #", "#", "- a", "  - **b**", "1. `c`", "[d]: e", "text", "", "\r", "    code"]
LINES += ["- # no", "===", "---", "```", "<div>", "> q", "* * *", "####### x", "文档"]


@pytest.mark.parametrize("seed", SEEDS)
def test_plain_markdown_needs_no_parser(seed):
    rng = random.Random(seed)
    for _ in range(200):
        text = "\n".join(rng.choices(LINES[: rng.choice((10, 20))], k=rng.randint(1, 6)))
        # A last comment has the parser read it, and changes nothing above.
        ranks, code, breaks = structure.structure(text + "\n\n<!-- -->")
        own = set(range(1, text.count("\n") + 2))
        found = structure.structure(text)
        filled = {number for number in own if text.split("\n")[number - 1].strip()}
        assert (found[0], found[1] & filled, found[2] & filled) == (
            ranks,
            code & filled,
            breaks & filled,
        )
