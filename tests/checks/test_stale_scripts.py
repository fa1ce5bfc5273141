"""Commands that ask for a script or a target which isn't there."""

import json
import random
import shutil
import subprocess

import pytest

from tests.checks.planting import findings
from tests.fuzzing import SEEDS
from tests.samples import INDEX_LINE, MAIN, RULE, SKILL, memory, scoped, skill


def package(*scripts, **keys):
    return json.dumps({"scripts": dict.fromkeys(scripts, "x"), **keys})


FILES = {
    "package.json": package(
        "lint", "test:unit", devDependencies={"@playwright/test": "1", "vite": "1"}
    ),
    "web/package.json": package("dev"),
    "Makefile": "X := 1\n.PHONY: all\nall build: a\n\techo gone: 1\n%.o: %.c\n",
    "justfile": "set shell := ['sh']\nalias b := build\n@build x='a':\n  echo\n",
    "Taskfile.yml": "tasks:\n  build:\n    aliases: [b]\n",
    "deno.jsonc": '// tasks\n{"tasks": {"dev": "x"}}',
    "composer.json": package("test"),
}


def missing(world):
    return [row for row in findings(world) if row["code"] == "stale-script"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Run `npm run check` first", "check"),
        ("Run npm run test:e2e before a commit.", "test:e2e"),
        ("Run `npm test`", "test"),
        ("Run `pnpm typecheck` to find missing types", "typecheck"),
        ("```bash\n$ CI=1 yarn build --watch\n```", "build"),
        ("`npm run lint && bun run fmt`", "fmt"),
        ("Deploy with `make deploy`", "deploy"),
        ("If you have changed code, run `npm run -s scan` to find deprecated APIs", "scan"),
        ("`make -j4 deploy`", "deploy"),
        ("`npm start`", "start"),
        ("`npm run xxx`, `npm run SCRIPT_NAME`, `npm run script-name`, `make target`", ""),
        ("`npm run a` doesn't work. TODO: add `npm run b`. On the server, `make c`", ""),
        ("`make gone`", "gone"),
        ("`just shell`", "shell"),
        ("`task test`", "test"),
        ("`deno task build`", "build"),
        ("`composer run lint`", "lint"),
        ("`cd web && npm run storybook`", "storybook"),
        ("`npm run lint`, `yarn test:unit`, `make build`, `just b`, `task b`, `deno task dev`", ""),
        ("`pnpm install`, `yarn add x`, `npm ci`, `bun test`, `bun run src/a.ts`", ""),
        ("`pnpm playwright test`, `yarn vite`, `pnpm tsc`", ""),
        ("`npm run dev`, or `cd web && npm run dev`", ""),
        ("```sh\ncd other\nnpm run build\n```", ""),
        ("`npm run build -w api`, `pnpm --filter api build`, `make -C docs html`", ""),
        ("`npm run <script>`, `npm run test:*`, `make X=1`", ""),
        ("Always make sure, and just ask. We use pnpm here", ""),
        ("```sh\n# make sure\necho just this\n```", ""),
        ("```yaml\nrun: npm run build\n```", ""),
        ("Add a script, e.g. `npm run seed`", ""),
        ("There is no `npm run build`. Never run `make release`", ""),
        ("Run `npm run format` if the project has it", ""),
    ],
)
def test_what_counts(world, text, name):
    found = missing(world.write(FILES | {MAIN: text}))
    assert [row["message"].split()[-1] for row in found] == [name] * bool(name)


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"package.json": "{", "Makefile": "include rules.mk\n"},
        {"package.json": "[]", "Makefile": "%:\n\techo\n"},
        {".codebuddy/package.json": "{}", "Makefile": "$(TARGETS):\n"},
    ],
)
def test_where_it_cannot_be_known_it_is_quiet(world, files):
    assert missing(world.write(files | {RULE: "`npm run a`, `make b`"})) == []


def test_the_nearest_file_decides(world):
    world.write(FILES | {"web/CODEBUDDY.md": "`npm run dev`\n`npm run lint`\n`npm run b`"})
    (found,) = missing(world)
    assert (found["line"], found["severity"]) == (2, "info")
    assert found["message"] == (
        "it says to run `npm run lint`, but web/package.json has no script lint "
        "(package.json has one). It also lacks b (line 3)"
    )
    assert missing(world.write({"web/CODEBUDDY.md": "From the root, `npm run lint`"})) == []


def test_each_kind_of_file_about_this_project_is_covered(world):
    text = "Run `npm run gone`.\n"
    files = {
        MAIN: text,
        RULE: scoped("web/**", body=text),
        SKILL: skill("a", body=text),
        "MEM/user_a.md": memory("A", body=text),
    }
    others = {"~/.codebuddy/CODEBUDDY.md": text, "MEM/MEMORY.md": INDEX_LINE}
    utf16 = {"package.json": package("lint").encode("utf-16")}
    found = missing(world.write(FILES | files | others | utf16))
    assert {row["path"] for row in found} == {str(world.path(name)) for name in files}


@pytest.mark.skipif(not shutil.which("make"), reason="make isn't installed")
@pytest.mark.parametrize("seed", SEEDS)
def test_a_target_is_missing_only_if_make_says_so(world, seed):
    rng = random.Random(seed)
    names = ["a", "b-c", "d_e", "f", "g", "h"]
    shapes = [
        "{}:",
        "{} {}: ; @true",
        "{}::",
        "{} := 1",
        "# {}:",
        "{} \\\n {}:",
        "{} = x:y",
        "{} :",
    ]
    rng.shuffle(names)
    lines = [rng.choice(shapes).format(name, name + "2") for name in names[:4]]
    world.write({"Makefile": "z:\n" + "\n".join(lines) + "\n"})
    for name in names:
        fails = subprocess.run(["make", "-n", name], capture_output=True).returncode != 0
        assert bool(missing(world.write({MAIN: f"`make {name}`"}))) == fails, lines
