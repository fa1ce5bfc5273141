"""Small projects that tests of several subjects start from."""

from tests.samples import CLAUDE_MEMORIES, MAIN, RULE, rule, scoped

SMALL_PROJECT = {
    RULE: scoped("src/*.ts"),
    "CODEBUDDY.md": "Main text",
    "src/a.ts": "",
    "src/b.tsx": "",
}

IDE_RULE = ".codebuddy/rules/{}/RULE.mdc"
IDE_PROJECT = {
    IDE_RULE.format("style"): rule("alwaysApply: true", body="MARK_style"),
    IDE_RULE.format("api"): rule("description: MARK_about", "alwaysApply: false", body="MARK_api"),
    IDE_RULE.format("ship"): rule("alwaysApply: false", body="MARK_ship"),
    ".codebuddy/memory/MEMORY.md": "- MARK_lasting\n",
    ".codebuddy/memory/2026-01-05.md": "- MARK_daily\n",
}

NEAR_MISS = {RULE: scoped("src/*.ts"), "src/a.ts": "", "src/b.tsx": ""}

NESTED_HEADINGS = (
    "# Shop\n\n## Database\n\nUse ids.\n\n### Keys\n\nShort ones.\n\n## Style\n\nUse tabs.\n"
)

SHOP_FILES = {
    "src/a.ts": "",
    "src/api/b.ts": "",
    "src/api/c.py": "",
    "db/1.sql": "",
    "docs/a b.md": "A",
}
SHOP_INTRO = "# Shop\n\nBe brief.\n\n"
DATABASE_SECTION = "## Database\n\nThis applies to `db/`. See [this](docs/a%20b.md).\n\n"
DATABASE_SECTION += "```\n# no heading\n```\n\n### Keys\n\nUse ids.\n\n"
STYLE_SECTION = "## Style\n\n### Keys\n\nUse tabs.\n"
SQL_RULE = ".codebuddy/rules/sql.md"
SPLIT_INTO_SQL = ("rule", "split", MAIN, "--name", "sql", "--paths", "db/**", "--section")

THREE_RULES = {
    f".codebuddy/rules/{name}.md": f"Rule {name} " + "old " * size
    for name, size in zip("abc", (1, 9, 0), strict=True)
}

MANY_RULES = {f".codebuddy/rules/always{n:02}.md": f"Rule number {n}" for n in range(31)}
MANY_RULES |= {
    f".codebuddy/rules/php{n}.md": scoped("**/*.php", body=f"PHP {n}") for n in range(10)
}
MANY_RULES |= {
    f".codebuddy/rules/py{n}.md": scoped("**/*.py", body=f"Python {n}") for n in range(5)
}
MANY_RULES |= {
    ".codebuddy/rules/off.md": rule("enabled: false"),
    "a.php": "",
    "web/app/app.html": "",
}

MIXED_FILES = {"db/1.sql": "", "src/a.py": "", "src/api/b.ts": "", "scripts/build.sh": ""}


def write_shared_rules(world):
    world.write({"src/a.ts": "", "b.md": "", ".claude/rules": {"symlink": "../.codebuddy/rules"}})
    rules = {"same": scoped("src/**/*.ts"), "inline": rule('paths: ["src/**"]')}
    rules |= {"off": rule("enabled: false"), "not": scoped("*.ts", "!x.ts")}
    world.write({f".codebuddy/rules/{name}.md": text for name, text in rules.items()})


def write_alike_memories(world):
    """Three memories that differ in one word."""
    world.write({"CLAUDE.md": "a"})
    for name, word in zip("abc", ("each", "every", "any"), strict=True):
        body = f"Run the whole test suite before {word} commit to the main branch.\n"
        world.write({f"{CLAUDE_MEMORIES}{name}.md": rule("name: Tests", "type: user", body=body)})
    return world


def kept_memories(world):
    return sorted(path.stem for path in world.path(CLAUDE_MEMORIES).glob("?.md"))
