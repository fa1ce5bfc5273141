"""Each code fires on its fault, stays quiet on the sound twin, and its fix works."""

import re

import pytest

from memtui.codes import FINDINGS
from memtui.store.changes import fixes
from tests.checks.planting import SOUND, findings, planted
from tests.samples import (
    AWS_KEY,
    CLAUDE_RULE,
    CLAUDE_SKILL,
    CODEX_DESCRIBES,
    COPILOT_MAIN,
    COPILOT_RULE,
    COPILOT_SKILL,
    ENTRIES,
    INDEX,
    INDEX_LINE,
    MAIN,
    RULE,
    SAYING,
    SHARED_SKILL,
    SKILL,
    marked,
    memory,
    rule,
    scoped,
    skill,
    skills,
)

SETTINGS, PROJECTS = ".claude/settings.json", "~/.claude/projects"
INDEXED = {INDEX: INDEX_LINE, "MEM/user_a.md": memory("A")}
KODA = "# A\n- one\n- two\n```\nmake the whole project with all its parts\n{PAD:200:x}\nTWIN\n```\n"
EXPECT = '[[expect]]\nrule = ".codebuddy/rules/r.md"\npath = "src/a.ts"\ntriggers = '
CODEX = {".codex": {}} | CODEX_DESCRIBES
MDC = ".cursor/rules/r.mdc"
GEMINI = {"~/.gemini/trustedFolders.json": '{"{ROOT}": "TRUST_FOLDER"}'}
MANUAL = "disable-model-invocation: true"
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
    ("hidden", {MAIN: "a", "CODEBUDDY.mdc": "b"}, {MAIN: "@AGENTS.md", "AGENTS.md": "b"}, "offered"),
    ("wrong-name", {"Agent.md": "a"}, {"agent": "#!/bin/sh", "docs/agents.md": "a"}, "offered"),
    ("wrong-name", {"CLAUDE.md": "a", "AGENT.md": "b"}, {"CLAUDE.md": "a", "AGENT.md": "a"}, "offered"),
    ("wrong-name", {"CLAUDE.md": "a", "web/package.json": "{}", "web/claude.md": "b"}, {"CLAUDE.md": "a", "web/claude.md": "b"}, "offered"),
    ("above-root", {"../AGENTS.md": "a", "../.git/HEAD": "", ".codex": {}}, {"AGENTS.md": "a", ".codex": {}}, ""),
    ("left-behind", {"~/.claude/CLAUDE.md": "a", "~/.claude/settings.json": '{"env": {"CLAUDE_CONFIG_DIR": "{ROOT}/c"}}', "CLAUDE.md": "b"}, {"~/.claude/CLAUDE.md": "a", "CLAUDE.md": "b"}, ""),
    ("import-by-mistake", GEMINI | {"GEMINI.md": "Ask @bob, or use @acme/ui.\nAsk @bob."}, GEMINI | {"GEMINI.md": "Mail a@b.c, or use `@acme/ui`."}, "offered"),
    ("ignored-in-vain", GEMINI | {"GEMINI.md": "a", ".geminiignore": "GEMINI.md"}, GEMINI | {"GEMINI.md": "a", ".geminiignore": "*.md"}, ""),
    ("ignored-in-vain", {MDC: rule("alwaysApply: true"), ".cursorignore": MDC}, {"AGENTS.md": "a", ".cursor": {}, ".cursorignore": "AGENTS.md"}, ""),
    ("frontmatter-misplaced", {COPILOT_RULE: 'applyTo: "src/**"\n\nText'}, {COPILOT_RULE: "Note: this is text\n"}, "offered"),
    ("frontmatter-misplaced", {COPILOT_RULE: '```md\n---\napplyTo: "src/**"\n---\nText\n```'}, {COPILOT_RULE: "```sh\nmake\n```"}, ""),
    ("frontmatter-missing", {MDC: "Text"}, {MDC: "\ufeff\n---\nalwaysApply: true\n---\nText"}, "offered"),
    ("wrong-extension", {MDC[:-1]: rule("alwaysApply: true")}, {".cursor/rules/README.md": "a"}, "offered"),
    ("wrong-place", {".cursor/r.mdc": rule("alwaysApply: true")}, {".cursor/mcp.json": "{}"}, "offered"),
    ("empty-globs", {MDC: rule("description: For SQL", "globs: []")}, {MDC: rule("globs: []", "alwaysApply: true")}, "plain"),
    ("folder-skipped", {".cursor": {}, "build/AGENTS.md": "a"}, {".cursor": {}, "src/AGENTS.md": "a"}, ""),
    ("inline-list", {MDC: rule('globs: ["src/**", "**/*.ts"]')}, {MDC: rule("globs: src/**, **/*.ts")}, "plain"),
    ("inline-list", {MDC: rule("globs: [", '  "src/**",', '  "lib/**"', "]")}, {MDC: rule("globs: src/**")}, "plain"),
    ("paths-unread", {MDC: rule("globs:", "- src/**")}, {MDC: rule("globs:")}, "plain"),
    ("boolean-spelling", {MDC: rule("alwaysApply: True")}, {MDC: rule("alwaysApply: False")}, "plain"),
    ("misspelt-key", {MDC: rule("paths: src/**")}, {MDC: rule("paths: src/**", "globs: src/**")}, "offered"),
    ("description-ends-early", {MDC: rule("description: >-", "  For SQL")}, {MDC: rule("description: For: SQL # all")}, "offered"),
    ("top-folder-only", {MDC: rule("globs: *.ts")}, {MDC: rule("globs: *.toml"), "a.toml": "", "src/b.toml": ""}, "offered"),
    ("version-dependent", {MDC: rule('globs: "**/*.{ts,tsx}"')}, {MDC: rule("globs: **/*.ts,**/*.tsx")}, "offered"),
    ("parent-rules", {"../" + RULE: "a"}, {"../" + MAIN: "a"}, ""),
    ("parent-local", {"../CODEBUDDY.local.md": "a"}, {"../" + MAIN: "a"}, ""),
    ("nested-not-read", {MAIN: "b", "src/AGENTS.md": "a"}, {"src/" + MAIN: "a"}, ""),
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
    ("memory-elsewhere", {"CLAUDE.md": "a", f"{PROJECTS}/{{ID:old}}/memory/MEMORY.md": "a"}, {"CLAUDE.md": "a", "../old/a": "", f"{PROJECTS}/{{ID:old}}/memory/MEMORY.md": "a"}, "offered"),
    ("stale-path", {MAIN: "See `src/a.ts`.", "git": ["mv", "src/a.ts", "src/b.ts"]}, {MAIN: "See `src/never.ts`.", "git": ["mv", "src/a.ts", "src/b.ts"]}, "offered"),
    ("stale-script", {MAIN: "`npm run a`", "package.json": "{}"}, {MAIN: "`npm run a`", "package.json": '{"scripts": {"a": "b"}}'}, ""),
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
    ("past-cut", INDEXED | {INDEX: "{LINES:200}" + INDEX_LINE}, INDEXED | {INDEX: "{LINES:199}" + INDEX_LINE}, ""),
    ("file-cut", {".atomcode.md": "{PAD:1048577:x}"}, {".atomcode.md": "a{PAD:1048574: }b"}, ""),
    ("entry-cut", {ENTRIES: marked("{PAD:501:x}")}, {ENTRIES: marked("{PAD:500:x}")}, ""),
    ("evicted", {ENTRIES: "- {PAD:4000:x}\n- b\n"}, {ENTRIES: "- {PAD:3000:x}\n- b\n"}, ""),
    ("before-tail", {ENTRIES: "- a\n{PAD:65536:x}"}, {ENTRIES: "- a\n{PAD:65532:x}"}, ""),
    ("line-ends", {ENTRIES: "- a\r- b\r"}, {ENTRIES: "- a\r\n- b\r\n"}, "plain"),
    ("not-an-entry", {ENTRIES: "- a\n  b\n"}, {ENTRIES: "- a\n  - b\n"}, ""),
    ("entry-bom", {ENTRIES: "\ufeff- a\n"}, {ENTRIES: "\ufeff# T\n- a\n"}, "plain"),
    ("bad-marker", {ENTRIES: marked("a", colour=1)}, {ENTRIES: marked("a", topic="b")}, ""),
    ("expired", {ENTRIES: marked("a", expires_at="2020-01-01T00:00:00Z")}, {ENTRIES: marked("a", expires_at="2999-01-01T00:00:00Z")}, ""),
    ("compacted-line", {".kodacode": {}, "AGENTS.md": KODA.replace("TWIN", "make the whole project with all its parts")}, {".kodacode": {}, "AGENTS.md": KODA}, ""),
    ("not-in-index", INDEXED | {INDEX: "# I\n"}, INDEXED | {INDEX: "See user_a.md"}, "plain"),
    ("dead-index-line", {INDEX: INDEX_LINE}, {INDEX: "- [Site](https://example.org/a.md)\n"}, "plain"),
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
    ("sent-twice", {COPILOT_MAIN: "@../AGENTS.md", "AGENTS.md": "a"}, {COPILOT_MAIN: "b", "AGENTS.md": "a"}, ""),
    ("wrong-extension", {".github/instructions/r.md": "a"}, {".github/instructions/r.instructions.md": rule("applyTo: ./src/**")}, "offered"),
    ("frontmatter-invalid", {".github/instructions/r.instructions.md": rule("applyTo:", "  - **/*.ts")}, {".github/instructions/r.instructions.md": rule("applyTo: **/*.ts")}, "plain"),
    ("over-budget", {MAIN: "word " * 7000}, {MAIN: "word " * 6000}, ""),
    ("local-not-ignored", {"CODEBUDDY.local.md": "a"}, {"CODEBUDDY.local.md": "a", ".gitignore": "*.local.md"}, "offered"),
    ("import-outside", {MAIN: "@~/a.md", "~/a.md": "a"}, {"~/.codebuddy/CODEBUDDY.md": "@~/a.md", "~/a.md": "a"}, ""),
    ("secret", {MAIN: f"Use {AWS_KEY}"}, {MAIN: "api_key: $API_KEY, token = your-token-123456, X-API-Key: sk_live_abc123, sk-fading-circle-spinner-large-2x"}, ""),
    ("invisible", {MAIN: "a\u200bb"}, {MAIN: "\u200b``` 👩\u200d💻 🏴\U000e0067\U000e0062\U000e007f"}, ""),
    ("expectation", SOUND | {".memtui.toml": EXPECT + "false"}, SOUND | {".memtui.toml": EXPECT + "true"}, ""),
    ("config-invalid", {".memtui.toml": "budgit = 1"}, {".memtui.toml": "budget = 5000"}, ""),
    ("skill-file-name", {".codebuddy/skills/a/skill.md.txt": skill("a")}, {SKILL: skill("a"), ".codebuddy/skills/README.md": "a"}, "offered"),
    ("skill-depth", {".claude/skills/web/a/SKILL.md": skill("a"), ".claude/skills/web/a/run.sh": "b"}, {CLAUDE_SKILL: skill("a"), ".claude/skills/a/template/SKILL.md": "b"}, "offered"),
    ("skill-folder", {".codebuddy/skill/a/SKILL.md": skill("a")}, {SKILL: skill("a"), ".claude/skills/b/SKILL.md": skill("b")}, "offered"),
    ("skill-linked", CODEX | {SHARED_SKILL: {"symlink": "../../../a/SKILL.md"}, "a/SKILL.md": skill("a")}, CODEX | {".agents/skills/a": {"symlink": "../../a"}, "a/SKILL.md": skill("a")}, ""),
    ("skill-invalid", {COPILOT_SKILL: skill("a", "argument-hint: [file]")}, {CLAUDE_SKILL: skill("a", "argument-hint: [file]")}, "plain"),
    ("no-description", {CLAUDE_SKILL: "# A\n"}, {".claude/commands/a.md": "# A\n"}, ""),
    ("description-ends-early", {CLAUDE_SKILL: skill("a", description="Fix bug #1")}, {SKILL: skill("a", description="Fix bug #1")}, "offered"),
    ("description-cut", {SKILL: skill("a", description="x" * 201)}, {SKILL: skill("a", description="x" * 200)}, ""),
    ("skill-budget", skills(".codebuddy/skills", 40, 200), skills(".codebuddy/skills", 30, 200), ""),
    ("skill-shadowed", {CLAUDE_SKILL: skill("a"), "~/" + CLAUDE_SKILL: skill("a", body="b")}, {CLAUDE_SKILL: skill("a"), "~/" + CLAUDE_SKILL: skill("a")}, ""),
    ("skill-twice", {SKILL: skill("a"), ".codebuddy/skills/b/SKILL.md": skill("a")}, {SKILL: skill("a"), "~/" + SKILL: skill("a", body="b")}, ""),
    ("skill-not-hidden", CODEX | {SHARED_SKILL: skill("a", MANUAL)}, CODEX | {SHARED_SKILL: skill("a", MANUAL), ".agents/skills/a/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"}, "offered"),
    ("skill-denied", {CLAUDE_SKILL: skill("a"), SETTINGS: '{"permissions": {"deny": ["Skill(a)"]}}'}, {CLAUDE_SKILL: skill("a"), SETTINGS: '{"permissions": {"deny": ["Skill(b)"]}}'}, "offered"),
    ("dead-skill-setting", {CLAUDE_SKILL: skill("b"), SETTINGS: '{"skillOverrides": {"b": "off"}}'}, {CLAUDE_SKILL: skill("b"), "~/" + SETTINGS: '{"skillOverrides": {"c": "off"}}'}, "offered"),
    ("skill-names-only", {".codex/skills/a/SKILL.md": skill("a")}, CODEX | {SHARED_SKILL: skill("a")}, "offered"),
    ("skill-untrusted", {".codex/skills/a/SKILL.md": skill("a"), "~/.codex/config.toml": "[projects.'{PATH:project}']\ntrust_level = 'untrusted'"}, CODEX | {SHARED_SKILL: skill("a")}, ""),
]  # fmt: skip
IDS = [fault[0] for fault in FAULTS]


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
        found = next(f for f in project.findings([project.agent_name]) if f.code == code)
        world.save(fixes.fix(project, found))
    assert findings(world) == []
    respelt = {"globs", "alwaysaply", "true", "false", "user_a", "md", "paths"}
    # These fixes are there to take words out, and only a user who sees the diff can ask for them.
    assert (
        code in ("encoding", "negation", "no-match", "absolute-pattern")
        or words - words_of(world) <= respelt
    )
    world.ok("undo")
    assert world.tree() == before
