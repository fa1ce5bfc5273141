"""Each code fires on its fault, stays quiet on the sound twin, and its fix works."""

import json
import re
import shutil
import subprocess

import pytest

from memtui.checks.advice import ADVICE
from memtui.codes import FINDINGS
from memtui.store.changes import fixes, settings
from tests.layout import lay_out, load_cases
from tests.samples import CLAUDE_RULE, ENTRIES, RULE, marked, memory, rule, scoped
from tests.systems import WINDOWS, need_git, need_letter_case, posix_only

SOURCES = {"src/a.ts": "", "src/a.tsx": "", "lib/b.ts": "", "app/[id]/p.tsx": "", "docs/a.md": "A"}
SOUND = {RULE: scoped("src/**")}
MAIN = "CODEBUDDY.md"
SETTINGS, PROJECTS = ".claude/settings.json", "~/.claude/projects"
COPILOT = ".github/copilot-instructions.md"
INDEX = "MEM/MEMORY.md"
LINE = "- [A](user_a.md) — about A\n"
INDEXED = {INDEX: LINE, "MEM/user_a.md": memory("A")}
SAYING = "- Run the whole test suite before every commit.\n"
KEY = "AKIA" + "Q7R2MZ4W9T1BXK5D"
KODA = "# A\n- one\n- two\n```\nmake the whole project with all its parts\n{PAD:200:x}\nTWIN\n```\n"
EXPECT = '[[expect]]\nrule = ".codebuddy/rules/r.md"\npath = "src/a.ts"\ntriggers = '
CHAIN = {MAIN: "@1.md"} | {f"{n}.md": f"@{n + 1}.md" for n in range(1, 4)}

# The code, the faulty files, the sound twin, and its fix: "plain", "offered" or none.
FAULTS = [
    ("unsupported", {RULE: rule("alwaysApply: false")}, SOUND, "offered"),
    ("too-long", {RULE: scoped("src/**", body="{PAD:40001:x}")}, {RULE: scoped("src/**", body="{PAD:40000:x}")}, ""),
    ("wrong-extension", {RULE + ".txt": "a"}, {RULE + "c": "a", ".codebuddy/rules/.gitkeep": ""}, "offered"),
    ("wrong-case", {"codebuddy.md": "a"}, {MAIN: "a"}, "offered"),
    ("wrong-place", {"~/.codebuddy/AGENTS.md": "a"}, {"~/.codebuddy/CODEBUDDY.md": "a"}, "offered"),
    ("wrong-place", {".atomcode/AGENTS.md": "a", ENTRIES: "- b\n"}, {"AGENTS.md": "a", ENTRIES: "- b\n"}, "offered"),
    ("hidden", {"CLAUDE.md": "a", "src/AGENTS.md": "b"}, {"CLAUDE.md": "a", "AGENTS.md": "a"}, "offered"),
    ("hidden", {"CLAUDE.local.md": "a", "AGENTS.md": "b", ".gitignore": "*.local.md"}, {".claude": {}, "AGENTS.md": "b"}, "offered"),
    ("hidden", {"CLAUDE.md": "a"} | {f"{n}/AGENTS.md": f"b{n}" for n in range(4)}, {"CLAUDE.md": "a"}, "offered"),
    ("hidden", {MAIN: "a", "AGENTS.md": "b"}, {MAIN: "@AGENTS.md", "AGENTS.md": "b"}, "offered"),
    ("parent-rules", {"../" + RULE: "a"}, {"../" + MAIN: "a"}, ""),
    ("parent-local", {"../CODEBUDDY.local.md": "a"}, {"../" + MAIN: "a"}, ""),
    ("nested-not-read", {"src/AGENTS.md": "a"}, {"src/" + MAIN: "a"}, ""),
    ("broken-link", {RULE: {"symlink": "gone"}}, {RULE: {"symlink": "../../docs/a.md"}}, ""),
    ("link-outside", {"../o.md": "a", CLAUDE_RULE: {"symlink": "{ROOT}/o.md"}}, {CLAUDE_RULE: {"symlink": "../../docs/a.md"}}, ""),
    ("unreadable", {MAIN: {}}, {MAIN: "a"}, ""),
    ("encoding", {RULE: "使用两个空格".encode("gbk")}, {RULE: "使用两个空格"}, "offered"),
    ("too-big-to-read", {CLAUDE_RULE: rule("a: " + "[" * 99)}, {CLAUDE_RULE: rule("a: [[1]]")}, ""),
    ("misspelt-key", {RULE: rule("globs: src/**")}, {RULE: rule("globs:", "alwaysApply: true")}, "plain"),
    ("misspelt-key", {RULE: rule("alwaysAply: true")}, {RULE: rule("author: a", "date: b")}, "offered"),
    ("misspelt-key", {CLAUDE_RULE: rule("globs: *.ts")}, {CLAUDE_RULE: rule("paths: *.ts")}, "plain"),
    ("frontmatter-bom", {RULE: "\ufeff" + scoped("src/**")}, {RULE: "\ufeff# Title"}, "plain"),
    ("frontmatter-misplaced", {RULE: "# T\n" + scoped("src/**")}, {RULE: "# T\n```\n" + scoped("a") + "```"}, "offered"),
    ("frontmatter-unclosed", {RULE: "---\npaths: src/**\nText"}, {RULE: "Text\n\n---\n\nMore"}, "offered"),
    ("frontmatter-unclosed", {RULE: "---\npaths: src/**\nLost\n\n---\nText"}, {RULE: rule("description: |", "  Two", "  lines")}, "offered"),
    ("frontmatter-invalid", {CLAUDE_RULE: rule("paths:", "  - **/*.ts")}, {CLAUDE_RULE: scoped("**/*.ts")}, "plain"),
    ("frontmatter-invalid", {CLAUDE_RULE: rule("paths:", "  - a", " b: c")}, {CLAUDE_RULE: rule('applyTo: "**"')}, ""),
    ("absolute-pattern", {"~/.claude/rules/r.md": scoped("~/code/**"), "CLAUDE.md": "a"}, {CLAUDE_RULE: scoped("/src/**")}, ""),
    ("absolute-pattern", {CLAUDE_RULE: scoped("{ROOT}/project/src/**")}, {CLAUDE_RULE: scoped("**/*.ts", "**/*.mts")}, "offered"),
    ("dead-exclude", {CLAUDE_RULE: "a", SETTINGS: '{"claudeMdExcludes": [".claude/rules/r.md"]}'}, {CLAUDE_RULE: "a", SETTINGS: '{"claudeMdExcludes": ["**/r.md"]}'}, "offered"),
    ("import-space", {"CLAUDE.md": '@"docs/b c.md"', "docs/b c.md": "a"}, {"CLAUDE.md": "@docs/b\\ c.md", "docs/b c.md": "a"}, "offered"),
    ("import-space", {MAIN: "Read @docs/b c.md first.", "docs/b c.md": "a"}, {MAIN: "@docs/a.md and c.md"}, ""),
    ("import-in-block", {"CLAUDE.md": "<rules>\n@docs/a.md\n</rules>"}, {"CLAUDE.md": "<rules>\n\n@docs/a.md\n\n</rules>"}, "offered"),
    ("import-in-block", {"CLAUDE.md": "See:\n\n    @docs/a.md"}, {"CLAUDE.md": "```\n@docs/a.md\n```\n<!-- @docs/a.md -->"}, "offered"),
    ("import-missing", {MAIN: "@docs/mine.md"}, {MAIN: "@docs/mine.md @me.local.md @~/.codebuddy/me.md", ".gitignore": "mine.md"}, ""),
    ("dead-link", {RULE: "See [it](../gone.md)."}, {RULE: "[a](../../docs/a.md#top) [b](docs/a.md) [c](https://x.org/c.md) `[d](d.md)`"}, ""),
    ("memory-elsewhere", {"CLAUDE.md": "a", f"{PROJECTS}/{{ID:old}}/memory/MEMORY.md": "a"}, {"CLAUDE.md": "a", "../old/a": "", f"{PROJECTS}/{{ID:old}}/memory/MEMORY.md": "a"}, ""),
    ("memory-shared", {"CLAUDE.md": "a", "{ROOT}-project/a": "", f"{PROJECTS}/{{ID:project}}/memory/MEMORY.md": "a"}, {"CLAUDE.md": "a", f"{PROJECTS}/{{ID:project}}/memory/MEMORY.md": "a"}, ""),
    ("no-match", {RULE: scoped("src/**", "old/src/**")}, {RULE: scoped("sub/x/**"), ".gitmodules": "[submodule \"s\"]\n\tpath = sub\n", "sub": {}}, "offered"),
    ("paths-unread", {RULE: rule("paths：src/**")}, {RULE: rule("paths:", "x: 1")}, ""),
    ("always-with-paths", {RULE: rule("alwaysApply: true", "paths: src/**")}, {RULE: rule("alwaysApply: true")}, "offered"),
    ("boolean-spelling", {RULE: rule("enabled: False # old")}, {RULE: rule("enabled: false")}, "plain"),
    ("ignored-key", {CLAUDE_RULE: rule("enabled: false")}, {CLAUDE_RULE: rule("enabled: true")}, ""),
    ("negation", {RULE: scoped("src/**", "!src/a.tsx")}, {CLAUDE_RULE: scoped("*.ts", "!b.ts")}, "offered"),
    ("negation", {CLAUDE_RULE: scoped("src/**", "!src/a.tsx")}, {CLAUDE_RULE: scoped("src/*.*", "!src/a.tsx")}, ""),
    ("ignored-key", {RULE: rule("disabled: true")}, {RULE: rule("disabled: false")}, ""),
    ("frontmatter-misplaced", {CLAUDE_RULE: rule("description: a --- b", "paths: src/**")}, {CLAUDE_RULE: rule("description: a -- b", "paths: src/**")}, ""),
    ("dot-slash", {RULE: scoped("./*.ts")}, {RULE: scoped("*.ts")}, "offered"),
    ("wrong-place", {".codebuddy/rule/r.md": "a"}, {RULE: "a"}, "offered"),
    ("early-import", {RULE: scoped("src/**", body="@../../b.md"), "b.md": "word " * 300}, {RULE: "@../../b.md", "b.md": "word " * 300}, ""),
    ("inline-list", {RULE: rule('paths: ["src/**", "lib/**"]')}, {CLAUDE_RULE: rule('paths: ["src/**"]')}, "plain"),
    ("inline-list", {RULE: rule("paths: [", '  "src/**",', "]")}, {RULE: scoped("src/[ab].ts")}, "plain"),
    ("trailing-comment", {RULE: rule("paths:", "  - src/** # code")}, {RULE: rule("paths:", "  # code", "  - src/**")}, "plain"),
    ("trailing-comment", {CLAUDE_RULE: rule("paths: *.ts # code")}, {CLAUDE_RULE: rule('paths: "*.ts" # code')}, "plain"),
    ("full-width-comma", {RULE: rule("paths: src/**，lib/**")}, {RULE: rule("paths: src/**, lib/**")}, "plain"),
    ("joined-patterns", {RULE: scoped("src/**, lib/**")}, {RULE: scoped("{src,lib}/**")}, "offered"),
    ("dot-slash", {RULE: scoped("./src/**")}, {"src/" + MAIN: scoped("./*.ts")}, "plain"),
    ("leading-slash", {RULE: scoped("/src/**")}, {CLAUDE_RULE: scoped("/src/**")}, "offered"),
    ("trailing-slash", {RULE: scoped("src/")}, {CLAUDE_RULE: scoped("src/")}, "plain"),
    ("bare-folder", {RULE: scoped("src")}, {RULE: scoped("a.ts")}, "offered"),
    ("brackets", {RULE: scoped("app/[id]/*")}, {RULE: scoped("app/[[]id]/*")}, "offered"),
    ("braces", {RULE: scoped("src/*.{ts, tsx}")}, {RULE: scoped("src/*.{ts,tsx}")}, "offered"),
    ("backslash", {CLAUDE_RULE: rule("paths: src\\a.ts")}, {RULE: rule("paths: src\\a.ts")}, "offered"),
    ("no-match", {RULE: scoped("old/lib/*.ts")}, {"~/.codebuddy/rules/r.md": scoped("*.rs")}, "offered"),
    ("no-match", {RULE: scoped("*.rs")}, {RULE: scoped("dist/**"), ".gitignore": "dist", "dist/a": ""}, ""),
    ("pattern-too-costly", {RULE: scoped("{a,b}" * 40)}, {RULE: scoped("{src,b}/{a,b}.ts")}, ""),
    ("import-missing", {MAIN: "@docs/b.md"}, {MAIN: "@alice me@x.org @types/node @vue/cli@5 @/lib/b.tsx @Test."}, ""),
    ("import-punctuation", {MAIN: "See @docs/a.md."}, {MAIN: "See @docs/a.md ."}, "offered"),
    ("import-punctuation", {MAIN: "参见@docs/a.md。"}, {"CLAUDE.md": "See @docs/a.md."}, "offered"),
    ("import-backtick", {MAIN: "it`s\n\n@docs/a.md"}, {MAIN: "`x @docs/a.md`\n```\n@docs/a.md\n```"}, ""),
    ("import-too-deep", CHAIN | {"4.md": "@docs/a.md"}, CHAIN | {"4.md": "end"}, ""),
    ("import-ignored", {"src/" + MAIN: "@a.ts"}, {MAIN: "@src/a.ts"}, ""),
    ("too-many-imports", {MAIN: "@docs/a.md " * 1001}, {MAIN: "@docs/a.md " * 1000}, ""),
    ("index-cut", {INDEX: "{LINES:201}"}, {INDEX: "{LINES:200}"}, ""),
    ("past-cut", INDEXED | {INDEX: "{LINES:200}" + LINE}, INDEXED | {INDEX: "{LINES:199}" + LINE}, ""),
    ("file-cut", {".atomcode.md": "{PAD:1048577:x}"}, {".atomcode.md": "a{PAD:1048574: }b"}, ""),
    ("entry-cut", {ENTRIES: marked("{PAD:501:x}")}, {ENTRIES: marked("{PAD:500:x}")}, ""),
    ("evicted", {ENTRIES: "- {PAD:4000:x}\n- b\n"}, {ENTRIES: "- {PAD:3000:x}\n- b\n"}, ""),
    ("before-tail", {ENTRIES: "- a\n{PAD:65536:x}"}, {ENTRIES: "- a\n{PAD:65532:x}"}, ""),
    ("entry-bom", {ENTRIES: "\ufeff- a\n"}, {ENTRIES: "\ufeff# T\n- a\n"}, "plain"),
    ("bad-marker", {ENTRIES: marked("a", colour=1)}, {ENTRIES: marked("a", topic="b")}, ""),
    ("expired", {ENTRIES: marked("a", expires_at="2020-01-01T00:00:00Z")}, {ENTRIES: marked("a", expires_at="2999-01-01T00:00:00Z")}, ""),
    ("compacted-line", {".kodacode": {}, "AGENTS.md": KODA.replace("TWIN", "make the whole project with all its parts")}, {".kodacode": {}, "AGENTS.md": KODA}, ""),
    ("not-in-index", INDEXED | {INDEX: "# I\n"}, INDEXED | {INDEX: "See user_a.md"}, "plain"),
    ("dead-index-line", {INDEX: LINE}, {INDEX: "- [Site](https://example.org/a.md)\n"}, "plain"),
    ("memory-type", INDEXED | {"MEM/user_a.md": memory("A", "note")}, INDEXED, ""),
    ("older-folder-hidden", {"MEM/": {}, "~/.codebuddy/memories/{ID:project}/MEMORY.md": "a"}, {"~/.codebuddy/memories/{ID:project}/MEMORY.md": "a"}, ""),
    ("settings-ignored", {".codebuddy/settings.json": "\ufeff{}"}, {".codebuddy/settings.json": "{ // a\n}"}, "offered"),
    ("repeated", {MAIN: SAYING, RULE: SAYING}, {RULE: scoped("src/**", body=SAYING), RULE + "c": scoped("lib/**", body=SAYING)}, ""),
    ("nearly-repeated", {MAIN: SAYING, RULE: SAYING.replace("every", "each")}, {MAIN: SAYING, RULE: f"```\n{SAYING}```"}, ""),
    ("conflict", {MAIN: "Always use tabs", RULE: "Never use tabs"}, {RULE: scoped("src/**", body="Always use tabs"), RULE + "c": scoped("lib/**", body="Never use tabs")}, ""),
    ("empty-override", {"AGENTS.override.md": "", "AGENTS.md": "a"}, {".codex": {}, "AGENTS.md": "a"}, "offered"),
    ("over-limit", {"../.git": {}, "../AGENTS.md": "a{PAD:32767: }", "AGENTS.override.md": "b", ".memtui.toml": "budget = 99999"}, {"AGENTS.override.md": "b"}, ""),
    ("untrusted", {"GEMINI.md": "a"}, {"GEMINI.md": "a", "~/.gemini/trustedFolders.json": '{"{ROOT}": "TRUST_FOLDER"}'}, ""),
    ("agent-stops", {".codex": {}, "~/.codex/config.toml": "a = "}, {".codex": {}, "~/.codex/config.toml": "a = 1"}, ""),
    ("sent-twice", {COPILOT: "@../AGENTS.md", "AGENTS.md": "a"}, {COPILOT: "b", "AGENTS.md": "a"}, ""),
    ("wrong-extension", {".github/instructions/r.md": "a"}, {".github/instructions/r.instructions.md": rule("applyTo: ./src/**")}, "offered"),
    ("frontmatter-invalid", {".github/instructions/r.instructions.md": rule("applyTo:", "  - **/*.ts")}, {".github/instructions/r.instructions.md": rule("applyTo: **/*.ts")}, "plain"),
    ("over-budget", {MAIN: "word " * 7000}, {MAIN: "word " * 6000}, ""),
    ("local-not-ignored", {"CODEBUDDY.local.md": "a"}, {"CODEBUDDY.local.md": "a", ".gitignore": "*.local.md"}, "offered"),
    ("import-outside", {MAIN: "@~/a.md", "~/a.md": "a"}, {"~/.codebuddy/CODEBUDDY.md": "@~/a.md", "~/a.md": "a"}, ""),
    ("secret", {MAIN: f"Use {KEY}"}, {MAIN: "api_key: $API_KEY, token = your-token-123456, sk-fading-circle-spinner-large-2x"}, ""),
    ("invisible", {MAIN: "a\u200bb"}, {MAIN: "👩\u200d💻 🏴\U000e0067\U000e0062\U000e007f"}, ""),
    ("expectation", SOUND | {".memtui.toml": EXPECT + "false"}, SOUND | {".memtui.toml": EXPECT + "true"}, ""),
    ("config-invalid", {".memtui.toml": "budgit = 1"}, {".memtui.toml": "budget = 5000"}, ""),
]  # fmt: skip
IDS = [fault[0] for fault in FAULTS]


def planted(world, files):
    world.write(SOURCES | files)
    if (
        ("../.git" not in files and shutil.which("git"))
        or "CODEBUDDY.local.md" in files
        or files.get(".gitignore") == "mine.md"
    ):
        world.git()
    if WINDOWS and files.get(MAIN) == "See @docs/a.md.":
        pytest.skip("on Windows, a name's last dot is dropped")
    if "codebuddy.md" in files:
        need_letter_case(world)
    return world


def findings(world, *words):
    return world.json("check", *words)["findings"]


def words_of(world):
    files = [content for _, content in world.tree().values() if isinstance(content, bytes)]
    return set(re.findall(r"\w+", b" ".join(files).decode("utf-8", "ignore").lower()))


def test_every_code_has_a_case():
    assert set(IDS) == FINDINGS.keys()


@pytest.mark.parametrize(("code", "faulty", "sound", "fix"), FAULTS, ids=IDS)
def test_it_fires(world, code, faulty, sound, fix):
    found = next(f for f in findings(planted(world, faulty)) if f["code"] == code)
    assert (found["severity"], found["line"] > 0) == (FINDINGS[code].severity, True)
    assert found["path"].startswith(str(world.root))
    assert (found["fix"] and ("plain" if found["fix"]["automatic"] else "offered")) == (fix or None)


@pytest.mark.parametrize(("code", "faulty", "sound", "fix"), FAULTS, ids=IDS)
def test_it_stays_quiet_on_the_sound_twin(world, code, faulty, sound, fix):
    assert findings(planted(world, sound)) == []


@pytest.mark.parametrize("fault", [f for f in FAULTS if f[3]], ids=lambda fault: fault[0])
def test_its_fix_works_keeps_the_words_and_can_be_undone(world, fault):
    code, faulty, _, kind = fault
    before, words = planted(world, faulty).tree(), words_of(world)
    if kind == "plain":
        world.run("check", "--fix", "--yes")
    else:
        project = world.project().with_files()
        found = next(f for f in project.findings([project.name]) if f.code == code)
        world.save(fixes.fix(project, found))
    assert findings(world) == []
    respelt = {"globs", "alwaysaply", "true", "false", "user_a", "md"}
    # These fixes are there to take words out, and only a user who sees the diff can ask for them.
    assert (
        code in ("encoding", "negation", "no-match", "absolute-pattern")
        or words - words_of(world) <= respelt
    )
    world.ok("undo")
    assert world.tree() == before


def test_fixes_follow_one_another_as_one_change(world):
    header = ['globs: ["./src/", "lib/**"] # code', "alwaysApply: False"]
    planted(world, {RULE: "\ufeff" + rule(*header).replace("\n", "\r\n"), INDEX: LINE})
    assert "--yes" in world.refused("check", "--fix")
    world.ok("check", "--fix", "--yes")
    mended = rule("# code", "paths:", '  - "src/**"', '  - "lib/**"', "alwaysApply: false")
    assert world.read(RULE) == mended.replace("\n", "\r\n")
    assert world.read(INDEX) == "- A — about A\n"
    assert len(world.json("history")["changes"]) == 1


def test_a_fix_that_cannot_be_made_spares_the_others(world):
    planted(world, {RULE: rule("paths: ./文档/**").encode("gbk"), RULE + "c": scoped("./src/**")})
    world.run("check", "--fix", "--yes")
    assert world.read(RULE + "c") == scoped("src/**")


@posix_only("file names with stray bytes")
def test_a_fix_copies_no_secret_and_no_stray_byte_into_the_index(world):
    planted(world, {INDEX: "", "MEM/\udcfd.md": f"Use {KEY}"}).run("check", "--fix", "--yes")
    assert world.read(INDEX) == "- [\\xfd](%FD.md)\n"
    assert "not-in-index" not in [found["code"] for found in findings(world)]


def test_no_plain_fix_stops_a_rule_from_loading(world):
    planted(world, {RULE: "\ufeff" + rule("alwaysApply: false")}).run("check", "--fix", "--yes")
    assert world.sent() == ["r"]


def test_other_peoples_nested_files_are_only_information(world):
    found = findings(planted(world, {"vendor/x/AGENTS.md": "a", MAIN: "b"}))
    assert [row["severity"] for row in found] == ["info"]


def test_a_repeat_is_reported_on_the_later_copy(world):
    found = findings(planted(world, {MAIN: SAYING, RULE: "# T\n" + SAYING}))
    assert [(f["path"], f["line"]) for f in found] == [(str(world.path(RULE)), 2)]


def test_a_file_for_another_agent_is_only_information(world):
    planted(world, {MAIN: "a", "AGENTS.md": "b", ".kodacode": {}})
    assert [f["severity"] for f in findings(world)] == ["info"]


@pytest.mark.parametrize(
    "words", ["", "--json", "--format github", "--format sarif", "--fix --yes"]
)
def test_a_secret_is_never_printed(world, words):
    entries = f"- {'x' * 45} {KEY}\n" + "- {PAD:4000:y}\n" + f"- {'z' * 45} {KEY}\n"
    planted(world, {RULE: rule("globs: src/**", body=KEY), ENTRIES: entries})
    result = world.run("check", *words.split())
    assert "secret" in result.out
    assert KEY[:9] not in result.out + result.err


@pytest.mark.parametrize(
    ("level", "code"), [("warning", 1), ("info", 1), ("error", 0), ("never", 0)]
)
def test_exit_codes(world, level, code):
    planted(world, {RULE: scoped("*.rs")})
    assert (world.run("check").code, world.run("check", "--fail-on", level).code) == (1, code)


def test_github_and_sarif(world):
    planted(world, {".codebuddy/rules/a,b%.md": rule("globs: src/**")})
    line = "::error file=.codebuddy/rules/a%2Cb%25.md,line=2,title=misspelt-key::`globs` does"
    assert world.run("check", "--format", "github").out.startswith(line)
    run = json.loads(world.run("check", "--format", "sarif").out)["runs"][0]
    assert run["tool"]["driver"]["rules"][0]["id"] == run["results"][0]["ruleId"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": ".codebuddy/rules/a%2Cb%25.md"},
        "region": {"startLine": 2},
    }


def test_the_team_file_sets_agents_budget_and_ignored_codes(world):
    config = 'agents = ["codebuddy"]\nbudget = 100\nignore = ["no-match"]'
    planted(world, {MAIN: "a", RULE: scoped("*.rs"), ENTRIES: "\ufeff- a", ".memtui.toml": config})
    assert [f["code"] for f in findings(world)] == ["over-budget"]


def test_a_broken_team_file_hides_nothing(world):
    result = planted(world, {RULE: scoped("*.rs"), ".memtui.toml": "agents = ["}).run("check")
    assert (result.code, "no-match" in result.out, ".memtui.toml" in result.out) == (2, True, True)
    assert ".memtui.toml is set aside" in world.run("list").err


def test_a_pinned_verdict_is_enforced_and_can_be_turned_around(world):
    def pin():
        project = world.project()
        source = project.named("r", project.analysis.sources)
        world.save(settings.pin(project, source, world.path("src/a.ts")))

    planted(world, SOUND | {".memtui.toml": "# ours\r\nbudget = 9000\r\n"})
    pin()
    world.ok("rule", "set", "r", "--paths", "lib/**")
    assert "should trigger for src/a.ts" in findings(world)[0]["message"]
    pinned = world.read(".memtui.toml")
    pin()
    assert findings(world) == []
    assert world.read(".memtui.toml") == pinned.replace("true", "false")
    assert pinned.startswith("# ours\r\nbudget = 9000\r\n\r\n[[expect]]\r\n")


def test_every_warning_and_error_says_what_to_do(world):
    assert ADVICE.keys() == {name for name, code in FINDINGS.items() if code.severity != "info"}
    (found,) = findings(planted(world, {RULE: scoped("*.rs")}))
    assert found["message"].endswith(ADVICE["no-match"])


@pytest.mark.parametrize("case", load_cases("findings"), ids=lambda case: case["name"])
def test_small_inputs_from_real_projects(world, case):
    cwd = lay_out(case, world.root)[0]
    found = findings(world, "-C", str(cwd), "--agent", case["agent"])
    if unwanted := re.fullmatch("no finding `(.*)`", case["want"]):
        assert unwanted[1] not in [row["code"] for row in found]
    else:
        assert len(found) == 1


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({RULE: rule("globs: src/**", "alwaysApply: false")}, "never loads: `globs` does nothing"),
        ({RULE: scoped(*(f"*.{ending}" for ending in "vwxyz"))}, "none of its 5 patterns"),
        ({RULE: scoped("./src/**", "./lib/**")}, "1 more pattern"),
        ({f".codebuddy/rules/{copy}{n}.md": f"# {n}\n{SAYING}".replace("whole", n * 9) for copy in ("", "old/") for n in "abc"}, "3 files in"),
        ({f".codebuddy/rules/{n}.md": f"[{n}](../common/{n}.md)" for n in "abc"}, "in 2 other files"),
        ({name.format(n): SAYING.replace("whole", n * 9) for name in (".claude/rules/{}.md", ".github/instructions/{}.instructions.md") for n in "abc"}, "3 files in"),
        ({COPILOT: "@../AGENTS.md", "AGENTS.md": SAYING}, "sent twice"),
    ],
)  # fmt: skip
def test_one_cause_is_one_finding(world, files, said):
    (found,) = findings(planted(world, files))
    assert said in found["message"]


def test_an_unquoted_pattern_is_found_on_its_own_line(world):
    (found,) = findings(planted(world, {CLAUDE_RULE: rule("paths:", "  - lib/**", "  - **/*.ts")}))
    assert (found["line"], found["message"].startswith("**/*.ts needs quotes")) == (4, True)


def test_a_stale_pattern_is_removed_and_never_made_a_copy_of_another(world):
    project = planted(world, {RULE: scoped("src/**", "old/src/**")}).project().with_files()
    world.save(fixes.fix(project, project.findings([project.name])[0]))
    assert world.read(RULE) == scoped("src/**")


@pytest.mark.parametrize(
    ("path", "sign"), [(CLAUDE_RULE, ".cursor/rules/a.mdc"), (RULE, ".codebuddy/memory/MEMORY.md")]
)
def test_globs_stays_where_an_editor_may_read_it(world, path, sign):
    planted(world, {path: rule('globs: "src/**"', "alwaysApply: false"), sign: "a"})
    world.run("check", "--fix", "--yes")
    assert 'globs: "src/**"' in world.read(path)
    assert 'paths:\n  - "src/**"' in world.read(path)


def test_the_variables_of_a_hook_in_a_worktree_mislead_nothing(world):
    need_git()
    planted(world, {".gitignore": "*.local.md", "src/CLAUDE.local.md": "a", "CLAUDE.md": "b"})
    subprocess.run(["git", "-C", world.path(""), "add", "-A"], check=True)
    world.monkeypatch.setenv("GIT_DIR", str(world.path(".git")))
    assert findings(world) == []


def test_sarif_doubles_braces_gives_help_and_names_the_real_file(world):
    link = {RULE: {"symlink": "../../docs/r.md"}, "docs/r.md": scoped("src/*.{ts, tsx}")}
    run = json.loads(planted(world, link).run("check", "--format", "sarif").out)["runs"][0]
    (result,), (described,) = run["results"], run["tool"]["driver"]["rules"]
    assert "src/*.{{ts, tsx}}" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "docs/r.md"
    assert described["fullDescription"]["text"]
    assert described["help"]["text"]
