"""Rules that are copied between agents, their copies in Compare, and one shared AGENTS.md."""

import json
import random
from itertools import permutations

import pytest

from tests.driving import asynchronous, has, using
from tests.samples import CLAUDE_RULE, RULE, rule, scoped
from tests.systems import need_links

COPILOT_RULE = ".github/instructions/r.instructions.md"
HOMES = {"codebuddy": RULE, "claude": CLAUDE_RULE, "copilot": COPILOT_RULE}
FOLDERS = ["", "src/", "src/api/", "lib/src/", "lib/src/api/", "docs/", "app/[id]/"]
PATHS = [folder + name for folder in FOLDERS for name in ("a.ts", "b.test.ts", "c.py", "Makefile")]
STARTS = [
    "",
    "",
    "**/",
    "src/",
    "src/**/",
    "src/api/",
    "*/",
    "{src,docs}/",
    "**/api/",
    "app/[[]id]/",
]
ENDS = ["**", "*", "*.ts", "*.{ts,py}", "*.test.*", "Makefile", "?.py"]
TRUST = {"~/.gemini/trustedFolders.json": '{"{ROOT}": "TRUST_FOLDER"}'}


def triggering(world, agent):
    """The files for which an agent gets the rule: its own copy if it has one, else another's."""
    project = world.project(agent).with_files()
    rules = [row for row in project.analysis.sources if row.kind == "rule"]
    row = next((row for row in rules if row.path == world.path(HOMES[agent])), rules[0])
    if not row.trigger:
        return "always"
    return set(project.files.listed(project.analysis.matched(row))) & set(PATHS)


@pytest.mark.parametrize(("old", "new"), permutations(HOMES, 2))
def test_a_copy_triggers_for_the_same_files(world, old, new):
    rng, refusals = random.Random(old + new), []
    world.write(dict.fromkeys(PATHS, ""))
    for _ in range(25):
        patterns = [rng.choice(STARTS) + rng.choice(ENDS) for _ in range(rng.randint(1, 3))]
        world.write({HOMES[old]: scoped(*patterns)})
        result = world.run("rule", "copy", HOMES[old], "--to", new, "--yes")
        refusals += [(patterns, result.err)] * bool(result.code)
        if "No copy is needed" in result.out:
            got, wanted = triggering(world, new), triggering(world, old)
            assert got == "always" or got >= wanted, patterns
        elif not result.code:
            assert triggering(world, new) == triggering(world, old), patterns
            world.path(HOMES[new]).unlink()
    assert len(refusals) <= 2, refusals


@pytest.mark.parametrize(
    ("old", "pattern", "new", "written"),
    [
        ("codebuddy", "src/**", "claude", '- "/src/**"'),
        ("claude", "src/**", "codebuddy", '- "**/src/**"'),
        ("codebuddy", "src/**/*.{ts,tsx}", "claude", '- "src/**/*.{ts,tsx}"'),
        ("codebuddy", "src/**", "copilot", "applyTo: src/**"),
    ],
)
def test_it_asks_first_and_states_what_differs(world, old, pattern, new, written):
    command = ("rule", "copy", HOMES[old], "--to", new)
    assert "--yes" in world.write({HOMES[old]: scoped(pattern)}).refused(*command)
    has(world.ok(*command, "--yes"), "same files here, but only", "(a leading dot)")
    assert written in world.read(HOMES[new]).replace('"src/**"', "src/**")


def test_copilots_patterns_start_from_the_git_root(world):
    world.write({"../.git": {}, RULE: scoped("src/**")}).ok(
        "rule", "copy", "r", "--to", "copilot", "--yes"
    )
    assert "project/src/**" in world.read(COPILOT_RULE)


@pytest.mark.parametrize(
    ("path", "text", "to", "said"),
    [
        (RULE, rule("enabled: false"), "claude", "Enable"),
        (RULE, scoped("*.@(ts|js)"), "claude", "braces"),
        (RULE, scoped("src/**"), "codex", "AGENTS.md"),
        (RULE, scoped("src/**"), "gemini", "GEMINI.md in the folder"),
        (RULE, scoped("src/**"), "cursor", "no agent is called"),
        (CLAUDE_RULE, scoped("*.ts", "!*.test.ts"), "codebuddy", "without a !"),
    ],
)
def test_what_cannot_be_carried_is_refused_with_the_nearest_way(world, path, text, to, said):
    assert said in world.write({path: text}).refused("rule", "copy", path, "--to", to, "--yes")


def test_compare_pairs_copies_by_name_or_text(world):
    world.write({RULE: scoped("src/**", body="a"), CLAUDE_RULE: scoped("src/**", body="b")})
    world.write({".codebuddy/rules/x.md": "Same", ".claude/rules/y.md": "Same\n"})
    assert [row["drift"] for row in world.json("compare")["rows"]] == [["text", "matches"], []]


def test_drift_in_matches_has_an_example_though_no_project_file_shows_it(world):
    world.write({RULE: scoped("src/**", "docs/**"), CLAUDE_RULE: scoped("src/**", "docs/**")})
    has(world.ok("compare"), "Drifted in matches", "CodeBuddy: doesn't trigger for ", "/src")


def test_a_pattern_that_differs_alone_is_no_drift_where_another_covers_it(world):
    both = scoped("src/**", "**/src/**")
    assert not world.write({RULE: both, CLAUDE_RULE: both}).json("compare")["rows"][0]["drift"]


def test_codex_lists_the_nested_files_that_it_never_reads(world):
    world.write({"AGENTS.md": "MARK_a", "web/AGENTS.md": "MARK_b", ".codex": {}})
    rows = world.json("list")["sources"]
    assert [row["reason"]["code"] for row in rows if row["state"] == "skipped"] == ["below-start"]
    has(world.ok("why", "web/a.ts"), "web/AGENTS.md", "only when Codex is started in its folder")
    assert (world.sent(), world.json("check")["findings"]) == (["a"], [])


@asynchronous
async def test_a_drifted_pair_shows_its_diff_and_is_copied_either_way(world):
    async with using(world, {RULE: "Old\n", CLAUDE_RULE: "New\n"}) as user:
        has(await user("6"), "Drifted in text", "-Old", "+New")
        assert "They agree" in await user("y down enter enter")
    assert world.read(RULE).endswith("New\n")


@asynchronous
async def test_marked_rules_are_copied(world):
    async with using(world, {RULE: "a", ".codebuddy/rules/s.md": "b"}) as user:
        await user("A y enter enter")
    assert world.read(".claude/rules/s.md") == "b\n"


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "MARK_a\n", "CLAUDE.md": "Own\n", "CODEBUDDY.md": "Own\n"},
        {"AGENTS.md": "MARK_a\n", "CLAUDE.md": "@AGENTS.md\n\nOwn\n"},
        {"AGENTS.md": "MARK_a\n", "CLAUDE.md": "MARK_a\n", "GEMINI.md": "MARK_a\n"},
        {"CODEBUDDY.md": "MARK_a\n"},
    ],
)
def test_every_agent_reads_one_agents_md_once(world, files):
    need_links()
    agents = ["codebuddy", "claude", "codex", "gemini", "copilot"]
    world.write(files | TRUST | {".memtui.toml": f"agents = {json.dumps(agents)}"}).ok(
        "init", "--share", "--yes"
    )
    world.path("AGENTS.md").write_text("MARK_b\n")
    assert [world.sent("--agent", agent) for agent in agents] == [["b"]] * 5


def test_a_bare_agents_md_chooses_no_new_agent(world):
    answer = world.write({"AGENTS.md": "a"}).json("check")
    assert (answer["agents"], answer["findings"]) == (["codebuddy"], [])


def test_codexs_memory_switch_keeps_the_configs_comments(world):
    config = '# mine\nmodel = "x"\n'
    world.write({"~/.codex/config.toml": config}).ok("auto-memory", "on", "--agent", "codex")
    world.ok("remember", "MARK_a", "--agent", "codex")
    assert world.sent("--agent", "codex") == ["a"]
    assert world.read("~/.codex/config.toml").startswith(config)


def test_geminis_memory_and_copilots_form(world):
    world.write(TRUST).ok("remember", "MARK_a", "--agent", "gemini")
    assert "a" in world.sent("--agent", "gemini")
    world.write({COPILOT_RULE: rule("applyTo: **/*.ts")}).ok(
        "rule", "set", "r", "--paths", "a/**", "b/**"
    )
    assert "a/**,b/**" in world.read(COPILOT_RULE)


@pytest.mark.parametrize("agent", ["codex", "gemini", "copilot"])
@pytest.mark.parametrize("flags", [[], ["--user"]])
def test_init(world, agent, flags):
    world.write(TRUST).ok("init", "--agent", agent, *flags)
    assert len(world.json("context", "--agent", agent)["startup"]) == 1


def test_a_copy_replaces_its_namesake_whatever_the_ending(world):
    world.write({CLAUDE_RULE: "New\n", RULE + "c": "Old\n"})
    world.ok("rule", "copy", CLAUDE_RULE, "--to", "codebuddy", "--yes")
    assert (world.read(RULE + "c").endswith("New\n"), world.path(RULE).exists()) == (True, False)


def test_a_nested_rule_is_not_widened_to_the_project(world):
    world.write({"pkg/" + CLAUDE_RULE: scoped("*.py"), "pkg/a.py": ""})
    words = ("rule", "copy", "pkg/" + CLAUDE_RULE, "--to", "copilot", "--agent", "claude", "--yes")
    assert "subfolder" in world.refused(*words)


def test_a_description_is_carried_where_the_target_has_one(world):
    world.write({CLAUDE_RULE: rule("description: About tests\nowner: x")})
    assert "leaves out owner.\n" in world.ok("rule", "copy", "r", "--to", "codebuddy-ide", "--yes")
    assert "description: About tests" in world.read(".codebuddy/rules/r/RULE.mdc")


def test_a_needless_copy_is_not_written_and_check_points_at_one_that_is_there(world):
    text = "Keep every function shorter than a screen, and name it for what it does.\n"
    answer = world.write({CLAUDE_RULE: text}).json("rule", "copy", "r", "--to", "copilot", "--yes")
    assert (answer["written"], answer["notes"][0].startswith("No copy is needed")) == (False, True)
    findings = world.write({COPILOT_RULE: text}).json("check")["findings"]
    assert [row["path"] for row in findings] == [str(world.path(COPILOT_RULE))]


def test_a_copy_that_changes_the_detected_agent_says_so(world):
    answer = world.write({CLAUDE_RULE: "a"}).json("rule", "copy", "r", "--to", "codebuddy", "--yes")
    assert (answer["tokens"], "will now open CodeBuddy" in answer["notes"][-1]) == (0, True)


def test_sharing_never_writes_through_a_link(world):
    need_links()
    link = {"symlink": "../home/guide.md"}
    world.write({"AGENTS.md": "MARK_a\n", "~/guide.md": "MARK_a\n", "CLAUDE.md": link})
    world.ok("init", "--share", "--agent", "claude", "--yes")
    assert (world.read("~/guide.md"), world.sent("--agent", "claude")) == ("MARK_a\n", ["a"])


def test_sharing_spares_other_imports_and_examples(world):
    own = "@../AGENTS.md\n\n```\n@AGENTS.md\n```\n"
    world.write({"../AGENTS.md": "Top\n", "AGENTS.md": "MARK_a\n", "CLAUDE.md": own})
    world.ok("init", "--share", "--agent", "claude", "--yes")
    assert world.read("CLAUDE.md").startswith(own)


def test_sharing_starts_from_any_agents_main_file_and_keeps_what_names_it(world):
    need_links()
    world.write({"CLAUDE.md": "MARK_a\n", ".cursorrules": {"symlink": "CLAUDE.md"}})
    world.write({RULE: "[main](../../CLAUDE.md)", COPILOT_RULE: "b"})
    assert world.json("init", "--share", "--yes")["warnings"] == []
    assert (world.read(".cursorrules"), world.read(RULE)) == ("MARK_a\n", "[main](../../AGENTS.md)")


def test_a_change_names_a_file_that_only_now_loads(world):
    world.write({"CLAUDE.md": "a\n", ".claude/AGENTS.md": "b\n"})
    assert "would now get “b” from .claude/AGENTS.md" in world.ok("init", "--share", "--dry-run")


@pytest.mark.parametrize(
    ("order", "said"),
    [
        (("claude", "copilot"), "No copy is needed"),
        (("copilot", "claude"), "Copilot would get a second copy of “a”"),
    ],
)
def test_a_second_copy_that_an_agent_would_read_too_is_pointed_out(world, order, said):
    world.write({RULE: "a\n"})
    first, second = (world.ok("rule", "copy", RULE, "--to", to, "--yes") for to in order)
    assert (said in first, said in second) == (False, True)


@asynchronous
async def test_a_marked_file_that_is_no_rule_holds_no_copy_up(world):
    async with using(world, {RULE: "a", "CODEBUDDY.md": "b"}) as user:
        assert "Only a rule can be copied" in await user("y")
        assert "CODEBUDDY.md can't be copied: it is no rule" in await user("A y enter")
        await user("enter")
    assert world.read(CLAUDE_RULE) == "a\n"
