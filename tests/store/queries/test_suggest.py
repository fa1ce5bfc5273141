"""Patterns for a text that becomes On match come only from evidence of the files it governs."""

import pytest

from memtui.store.queries.suggest import suggest
from tests.projects import MIXED_FILES
from tests.samples import CLAUDE_RULE, RULE, rule, scoped


def suggested(world, files):
    project = world.write(MIXED_FILES | files).project("codebuddy").with_files()
    (source,) = (row for row in project.analysis.sources if row.path == world.path(RULE))
    suggestion = suggest(project, source, None)
    return suggestion.patterns if suggestion else []


@pytest.mark.parametrize(
    ("text", "patterns"),
    [
        (rule("globs: db/**, later/**"), ["db/**", "later/**"]),
        ("These rules apply to the files in `db/` and `src/api/`.", ["db/**", "src/api/**"]),
        ("# Tables\n\n**Scope:** `*.sql`\n", ["**/*.sql"]),
        ("适用于 `db/`", ["db/**"]),
        ("# API (`src/api/`)\n\nValidate.", ["src/api/**"]),
        ("# Python style\n\nUse types.", ["**/*.py"]),
    ],
)
def test_evidence_gives_patterns(world, text, patterns):
    assert suggested(world, {RULE: text}) == patterns


@pytest.mark.parametrize(
    "text",
    [
        "Run `scripts/build.sh` before each commit.",
        "SQL lives in `db/`. Never query it from `src/api/`.",
        "# Habits\n\n- When editing `db/`, add a test.\n- Be brief.",
        "This applies to `gone/`.",
        rule("globs: '**'"),
    ],
)
def test_a_mention_is_no_evidence(world, text):
    assert suggested(world, {RULE: text}) == []


def test_another_agents_copy_is_evidence(world):
    assert suggested(world, {RULE: "Text", CLAUDE_RULE: scoped("src/**")}) == ["src/**"]
