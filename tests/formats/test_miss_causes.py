"""Causes and suggestions, against paths that were spoilt in a known way.

A case makes a pattern and two paths that fit it, and spoils both alike. It knows the cause from
what it did. Whether a pattern matches is asked of the matcher, which the recordings vouch for.
"""

import os
import random
from pathlib import Path
from typing import NamedTuple

import pytest

from memtui.formats.globs.dialects import GITIGNORE, MINIMATCH, PATH_OR_NAME
from memtui.formats.globs.explain import explain
from memtui.model import Pattern, Trigger

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "10")) * 6
DIALECTS = {"codebuddy": MINIMATCH, "claude": GITIGNORE, "copilot": PATH_OR_NAME}
BASE = Path("/project").absolute()
TOPS = ["frontend", "backend", "distribution", "operator"]
AREAS = ["component", "handler", "migration", "worker", "util"]
FILLERS = ["one", "two", "three", "deep"]
STEMS = ["button", "user", "cart", "index", "my-file"]
RELATED = {"ts": "tsx", "js": "mjs", "yml": "yaml", "css": "scss", "py": "pyi", "md": "mdx"}


class Case(NamedTuple):
    pattern: str
    fitting: str  # With {fill} for any folders, and {stem} for any name.
    spoilt: str
    code: str
    failed_at: str | None
    words: str
    is_near: bool = True


def extensions(rng):
    ours = rng.choice(list(RELATED))
    return ours, rng.choice([ours, f"{{{ours},vue}}", f"{{vue,{ours}}}"])


def place(rng):
    """Some folders as a pattern spells them, and as a path has them."""
    top, area = rng.choice(TOPS), rng.choice(AREAS)
    return rng.choice(
        [
            (f"{top}/**/", f"{top}/{{fill}}"),
            (f"{top}/{area}/", f"{top}/{area}/"),
            (f"{{{top},other}}/{area}/**/", f"{top}/{area}/{{fill}}"),
            (f"{{{top}/{area},other}}/**/", f"{top}/{area}/{{fill}}"),
            (f"**/{area}/**/", f"{{fill}}{area}/{{fill}}"),
            (f"packages/*/{area}/", f"packages/web/{area}/"),
            ("**/", "{fill}"),
            ("", "{fill}"),
        ]
    )


def any_name(rng):
    """The end of a pattern that takes folders at any depth, and of a path that fits it."""
    ours, written = extensions(rng)
    return rng.choice(["**", "**/*", f"**/*.{written}"]), f"{{fill}}{{stem}}.{ours}"


def related_extension(rng):
    (folders, path), (ours, written) = place(rng), extensions(rng)
    stem, other = path + "{stem}.", RELATED[ours]
    return Case(f"{folders}*.{written}", stem + ours, stem + other, "extension", other, "extension")


def unrelated_extension(rng):
    case = related_extension(rng)
    spoilt = case.spoilt.rpartition(".")[0] + ".go"
    return case._replace(spoilt=spoilt, failed_at="go", is_near=False)


def spec_for_test(rng):
    (folders, path), (ours, written) = place(rng), extensions(rng)
    one, other = rng.sample(["test", "spec"], 2)
    mark = rng.choice("._")
    names = [f"{path}{{stem}}{mark}{word}.{ours}" for word in (one, other)]
    return Case(f"{folders}*{mark}{one}.{written}", *names, "name", other, other)


def other_name(rng):
    (folders, path), (ours, written) = place(rng), extensions(rng)
    name = f"*.stories.{written}"
    fitting = f"{path}{{stem}}.stories.{ours}"
    spoilt = f"{path}plain.{ours}"
    return Case(folders + name, fitting, spoilt, "name", f"plain.{ours}", name, is_near=False)


def renamed_folder(rng, rename):
    top, area, (end, file) = rng.choice(TOPS), rng.choice(AREAS), any_name(rng)
    written, actual = rng.choice([("", ""), (f"{top}/", f"{top}/"), ("**/", "{fill}")])
    wanted, found = rng.sample([area, rename(area)], 2)
    paths = [f"{actual}{name}/{file}" for name in (wanted, found)]
    return Case(f"{written}{wanted}/{end}", *paths, "folder", found, wanted)


def plural_folder(rng):
    return renamed_folder(rng, lambda name: name + "s")


def misspelt_folder(rng):
    swapped = lambda name: name[0] + name[2] + name[1] + name[3:]  # noqa: E731
    doubled = lambda name: name[:3] + name[2:]  # noqa: E731
    return renamed_folder(rng, rng.choice([swapped, doubled]))


def other_top_folder(rng):
    (top, other), area, (end, file) = rng.sample(TOPS, 2), rng.choice(AREAS), any_name(rng)
    middle = rng.choice(["", f"{area}/"])
    paths = [f"{name}/{middle}{file}" for name in (top, other)]
    words = f"isn't under {top}/"
    return Case(f"{top}/{middle}{end}", *paths, "folder", other, words, is_near=False)


def other_inner_folder(rng):
    top, (area, other), (end, file) = rng.choice(TOPS), rng.sample(AREAS, 2), any_name(rng)
    paths = [f"{top}/{name}/{file}" for name in (area, other)]
    words = f"isn't under {top}/{area}/"
    return Case(f"{top}/{area}/{end}", *paths, "folder", other, words, is_near=False)


def too_deep_at_the_end(rng):
    top, (ours, written) = rng.choice(TOPS), extensions(rng)
    paths = [f"{top}/{extra}{{stem}}.{ours}" for extra in ("", "v2/")]
    return Case(f"{top}/*.{written}", *paths, "depth", "v2", "too deep")


def too_deep_in_the_middle(rng):
    area, (end, file) = rng.choice(AREAS), any_name(rng)
    written, actual = rng.choice([("packages/*", "packages/web"), ("frontend", "frontend")])
    paths = [f"{actual}/{extra}{area}/{file}" for extra in ("", "upstream/")]
    return Case(f"{written}/{area}/{end}", *paths, "depth", "upstream", "too deep")


def under_a_package(rng):
    top, area, (end, file) = rng.choice(TOPS), rng.choice(AREAS), any_name(rng)
    path = f"{top}/{area}/{file}"
    package = rng.choice(["packages/web", "apps/admin", "site"])
    return Case(f"{top}/{area}/{end}", path, f"{package}/{path}", "depth", package, f"{package}/")


def sibling_package(rng):
    above, (end, file) = rng.choice(["packages", "apps", "services"]), any_name(rng)
    inner = rng.choice(["", "src/", "lib/"])
    paths = [f"{above}/{name}/{inner}{file}" for name in ("web", "admin")]
    words = f"isn't under {above}/web/"
    return Case(f"{above}/web/{inner}{end}", *paths, "folder", "admin", words)


SPOILINGS = [
    related_extension,
    unrelated_extension,
    spec_for_test,
    other_name,
    plural_folder,
    misspelt_folder,
    other_top_folder,
    other_inner_folder,
    too_deep_at_the_end,
    too_deep_in_the_middle,
    under_a_package,
    sibling_package,
]


def filled(rng, template):
    fill = "".join(f"{name}/" for name in rng.sample(FILLERS, rng.randrange(3)))
    return template.format(fill=fill, stem=rng.choice(STEMS))


def matches(dialect, patterns, path):
    return dialect.decide(patterns, BASE / path, BASE)[0]


def verdict_on(dialect, patterns, path):
    trigger = Trigger(tuple(map(Pattern, patterns)), BASE)
    return explain(dialect, trigger, BASE / path, BASE / "rule.md")


@pytest.mark.parametrize("spoil", SPOILINGS)
@pytest.mark.parametrize("agent", DIALECTS)
def test_the_cause_is_what_was_spoilt_and_the_fix_takes_in_its_like(agent, spoil):
    dialect, rng = DIALECTS[agent], random.Random(7)
    for _ in range(ROUNDS):
        case = spoil(rng)
        fitting = [filled(rng, case.fitting) for _ in range(4)]
        path, second = filled(rng, case.spoilt), filled(rng, case.spoilt)
        assert all(matches(dialect, [case.pattern], each) for each in fitting), case
        verdict = verdict_on(dialect, [case.pattern], path)
        failed_at = verdict.shown_path[slice(*verdict.span)] or None
        found = (verdict.hit, verdict.reason.code, failed_at, verdict.is_near_miss)
        assert found == (False, case.code, case.failed_at, case.is_near), (case, path)
        assert case.words in verdict.reason.text, (case, path)
        if not case.is_near:
            assert (verdict.suggestion, verdict.patterns) == ("", ())
            continue
        assert verdict.patterns == (verdict.suggestion,)
        for each in (path, second, *fitting):
            assert matches(dialect, verdict.patterns, each), (case, verdict.suggestion, each)
        assert not matches(dialect, verdict.patterns, "notes/todo.txt"), verdict.suggestion
        assert len(verdict.suggestion) <= len(case.pattern) + len(case.failed_at) + 3


@pytest.mark.parametrize("spoil", SPOILINGS[:-1])
@pytest.mark.parametrize("agent", DIALECTS)
def test_a_near_pattern_is_explained_among_others(agent, spoil):
    dialect, rng = DIALECTS[agent], random.Random(8)
    for _ in range(ROUNDS):
        case = spoil(rng)
        patterns = ["docs/guide/**", "**/*.rb", case.pattern, "Dockerfile"]
        rng.shuffle(patterns)
        verdict = verdict_on(dialect, patterns, filled(rng, case.spoilt))
        assert (verdict.hit, verdict.is_near_miss) == (False, case.is_near), (case, patterns)
        if not case.is_near:
            assert verdict.patterns == ()
            continue
        assert verdict.pattern.text == case.pattern
        mended = [verdict.suggestion if each == case.pattern else each for each in patterns]
        assert list(verdict.patterns) == mended


STEPS = "src src lib Src api apis packages web ** ** * {src,lib} {src/api,web} .github s*".split()
LAST_STEPS = "** ** * *.ts *.{ts,js} *.test.ts a.ts {a,b}.* api *.TS".split()
FOLDERS = "src src lib api apis packages web admin .github".split()
NAMES = "a.ts a.tsx b.js a.test.ts a.spec.ts a.spec.tsx .env .a.ts Makefile c.py".split()


@pytest.mark.parametrize("agent", DIALECTS)
def test_any_suggestion_keeps_all_that_the_pattern_matched(agent):
    dialect, rng = DIALECTS[agent], random.Random(9)
    paths = ["/".join([*rng.choices(FOLDERS, k=rng.randrange(4)), n]) for n in NAMES * 12]
    suggested = 0
    for _ in range(ROUNDS * 2):
        pattern = "/".join([*rng.choices(STEPS, k=rng.randrange(4)), rng.choice(LAST_STEPS)])
        before = [path for path in paths if matches(dialect, [pattern], path)]
        for path in rng.sample(paths, 30):
            verdict = verdict_on(dialect, [pattern], path)
            assert verdict.reason.code != "dead-pattern", (pattern, path)
            if verdict.is_near_miss:
                suggested += 1
                lost = [p for p in (path, *before) if not matches(dialect, verdict.patterns, p)]
                assert lost == [], (pattern, path, verdict.suggestion)
    assert suggested > ROUNDS
