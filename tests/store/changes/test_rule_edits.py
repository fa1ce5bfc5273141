"""An edit of a rule changes only its own bytes, or is refused."""

import random

import pytest
import yaml

from memtui.model import Refused, Target
from memtui.store import forms
from memtui.store.changes import editing
from memtui.store.changes.prepare import prepare
from tests.fuzzing import SEEDS, noise
from tests.samples import CLAUDE_RULE, RULE, rule, scoped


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
        row = project.replace(
            project.view.with_drafts({e.path: e.after for e in change.edits})
        ).analysis
        assert row.rules.read(change.edits[0].after.data.decode()).patterns == ("s/**",), text
        saved += 1
    assert saved > 50


YAML_EDITS = [
    ('{paths: ["src/**"], priority: 1}', '{paths: ["b/**"], priority: 1}'),
    ("{priority: 1}", '{paths: ["b/**"], priority: 1}'),
    ("{\n  name: 中文,\n  paths: a, # why\n}", '{\n  name: 中文,\n  paths: ["b/**"], # why\n}'),
    ('paths: [\n  "a/**",\n  "c/**"\n]\nz: 1', 'paths:\n  - "b/**"\nz: 1'),
    ('paths: ["a/**",\n  "c/**"]\nz: 1', 'paths:\n  - "b/**"\nz: 1'),
    ('paths: [\n"a/**"\n]\n# on z\nz: 1', 'paths:\n  - "b/**"\n# on z\nz: 1'),
    ("paths: >-\n  a/**,\n  c/**\nz: 1", 'paths:\n  - "b/**"\nz: 1'),
    ("x: &all [a]\npaths: *all\nz: 1", 'x: &all [a]\npaths:\n  - "b/**"\nz: 1'),
    ("x: &a a\npaths:\n  - c\n  - *a\nz: 1", 'x: &a a\npaths:\n  - "b/**"\nz: 1'),
    ("  x: 1", '  x: 1\n  paths:\n    - "b/**"'),
]


@pytest.mark.parametrize(("before", "after"), YAML_EDITS)
def test_a_yaml_edit_keeps_every_other_key(world, before, after):
    world.write({CLAUDE_RULE: rule(before)}).ok("rule", "set", "r", "--paths", "b/**")
    assert world.read(CLAUDE_RULE) == rule(after)


def test_a_key_leaves_a_flow_mapping_alone(world):
    world.write({CLAUDE_RULE: rule("{paths: [a], priority: 1}")}).ok("rule", "set", "r", "--always")
    assert world.read(CLAUDE_RULE) == rule("{priority: 1}")


def test_codebuddy_replaces_a_wrapped_list_whole(world):
    world.write({RULE: rule('paths: [\n"a/**",\n"c/**"\n]', "z: 1")})
    world.ok("rule", "set", "r", "--paths", "b/**")
    values = yaml.safe_load(world.read(RULE).split("---")[1])
    assert values == {"paths": ["b/**"], "z": 1, "alwaysApply": False}


@pytest.mark.parametrize("name", [RULE, CLAUDE_RULE])
@pytest.mark.parametrize("anchored", ["paths: &p\n  - a", "paths: &p [a]", "paths:\n  - &p a"])
def test_an_edit_that_would_change_an_alias_is_memtuis_own_limit(world, name, anchored):
    world.write({name: rule(anchored, "globs: *p")})
    message = world.refused("rule", "set", "r", "--paths", "b/**")
    assert "memtui can't set `paths`" in message
    assert "isn't valid" not in message


@pytest.mark.parametrize(
    ("before", "flags", "after"),
    [
        ("text", "--disable", rule("enabled: false", body="text")),
        (
            rule("# why", "x: 1", "enabled: false"),
            "--enable",
            rule("# why", "x: 1", "enabled: true"),
        ),
        (rule("enabled: true # for now"), "--disable", rule("# for now", "enabled: false")),
        (scoped("a/**"), "--always", scoped("a/**").replace("false", "true")),
        (
            rule("paths: a/**", "z: 1"),
            "--paths b/**",
            rule("paths:", '  - "b/**"', "z: 1", "alwaysApply: false"),
        ),
        (
            rule("alwaysApply: false", "paths:", "    # web", "    - 'a/**'", "    - b/**", "z: 1"),
            "--paths a/** c/**",
            rule(
                "alwaysApply: false", "paths:", "    # web", "    - 'a/**'", '    - "c/**"', "z: 1"
            ),
        ),
        ("---\r\nx: 1\r\n---\r\na\nb", "--disable", "---\r\nx: 1\r\nenabled: false\r\n---\r\na\nb"),
    ],
)
def test_only_the_edited_lines_change(world, before, flags, after):
    world.write({RULE: before}).ok("rule", "set", "r", *flags.split())
    assert world.read(RULE) == after


def test_lone_carriage_returns_in_yaml_are_no_lines_of_the_file(world):
    world.write({CLAUDE_RULE: "---\na: 1\r\r\rb: 2\npaths: x\n---\nText"})
    world.ok("rule", "set", "r", "--paths", "y")
    assert world.read(CLAUDE_RULE) == '---\na: 1\r\r\rb: 2\npaths:\n  - "y"\n---\nText'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\ufeff" + scoped("a"), "BOM"),
        (scoped("a").encode("utf-16"), "UTF-16"),
        ("\n" + scoped("a"), "blank line"),
        ("---\npaths: a\nbody", "closes"),
    ],
)
def test_an_edit_that_the_agent_would_not_read_is_refused(world, content, cause):
    assert cause in world.write({RULE: content}).refused("rule", "set", "r", "--disable")
