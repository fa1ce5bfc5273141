"""Paths that git once tracked, and that are gone."""

import os
import random
import subprocess

import pytest

from memtui.disk import git_history
from memtui.store.changes import fixes
from tests.checks.planting import findings
from tests.fuzzing import SEEDS
from tests.samples import ENTRIES, INDEX_LINE, MAIN, RULE, SKILL, memory, scoped, skill
from tests.systems import posix_only


def code_of(name):
    return "".join(f"{name} line {number}\n" for number in range(9))


def with_history(world, gone=(), moved=None, kept=("src/a.ts",)):
    moved = moved or {}
    world.git()
    world.write({name: code_of(name) for name in (*gone, *moved, *kept)}).commit()
    for old, new in moved.items():
        os.renames(world.path(old), world.path(new))
    for name in gone:
        world.git("rm", "-q", name)
    return world.commit()


def stale(world, *words):
    return [row for row in findings(world, *words) if row["code"] == "stale-path"]


def take_fix(world):
    project = world.project().with_files()
    found = next(f for f in project.findings([project.agent_name]) if f.code == "stale-path")
    return world.save(fixes.fix(project, found))


@pytest.mark.parametrize(
    ("text", "is_stale"),
    [
        ("The client is in `src/db.ts`.", True),
        ("See src/db.ts.", True),
        ("Follow the example in ./src/db.ts:12", True),
        ("数据库代码在src/db.ts里", True),
        ("The legacy code lives in `lib/`.", True),
        ("Create new helpers in `lib/util/`", True),
        ("Never edit by hand what is in lib/util/x.ts", True),
        ("Read [this](src/db.ts) first", True),
        ("Versions are pinned in `setup.cfg`", True),
        ("```sh\nnode src/db.ts --all\n```", True),
        ("It is in {ROOT}/project/src/db.ts", True),
        ("Don't touch **src/db.ts**", True),
        ("If you have questions, read `src\\db.ts`", True),
        ("The client was moved to `src/db.ts`", True),
        ("Deleted users are filtered in `src/db.ts`", True),
        ("Read `docs/部署 指南.md`", True),
        ("The image is built from `Dockerfile`", True),
        ("`src/db.ts` is now `src/a.ts`, and `lib/` -> `src/`", False),
        ("We got rid of `lib/`. `src/db.ts` 已经删掉了", False),
        ("Copy `setup.sample` to `setup.cfg`. A script generates `src/db.ts`", False),
        ("In the backend repo, see `src/db.ts`", False),
        ("The client is in `src/never.ts`", False),
        ("The client is in `src/a.ts`", False),
        ("Use try/except, and lib/util", False),
        ("Put it in `src/<name>.ts`, `lib/{a,b}.ts` or `lib/**/*.ts`", False),
        ("Name it well, e.g. `src/db.ts`", False),
        ("Examples:\n\n- `src/db.ts`", False),
        ("`src/db.ts` was removed; use Prisma", False),
        ("## Deprecated\n\n- `src/db.ts`", False),
        ("Do **not** use `src/db.ts`", False),
        ("Create `src/db.ts` first", False),
        ("See https://example.org/src/db.ts", False),
        ("```ts\nimport db from './src/db.ts'\n```", False),
        ("```\nsrc/db.ts:4:2 - error TS7006\n```", False),
        ("Copy it to `.env.local`, and look in `out/` and `out/a.js`", False),
        ("Specs go in `docs/specs/`", False),
        ("In web, the entry is `app/main.ts`", False),
    ],
)
def test_what_counts(world, text, is_stale):
    gone = ["src/db.ts", "lib/util/x.ts", "setup.cfg", "try/except", "docs/specs/a.md"]
    gone += ["docs/部署 指南.md", "Dockerfile"]
    with_history(world, [*gone, ".env.local", "out/a.js"], {"app/main.ts": "web/app/main.ts"})
    world.write({MAIN: text, ".gitignore": ".env.local\nout/\n"})
    codes = [(row["code"], row["severity"]) for row in findings(world)]
    assert codes == [("stale-path", "info")] * is_stale


def test_each_kind_of_file_about_this_project_is_covered(world):
    text = "Intro.\n\nSee `src/db.ts`.\n"
    files = {
        MAIN: text,
        RULE: scoped("src/**", body=text),
        SKILL: skill("a", body=text),
        "MEM/user_a.md": memory("A", body=text),
    }
    others = {"~/.codebuddy/CODEBUDDY.md": text, "MEM/MEMORY.md": INDEX_LINE}
    found = stale(with_history(world, ["src/db.ts"]).write(files | others))
    places = {(str(world.path(name)), content.count("\n")) for name, content in files.items()}
    assert {(row["path"], row["line"]) for row in found} == places


def test_with_no_history_it_is_quiet(world):
    assert stale(world.write({MAIN: "See `src/db.ts`."})) == []
    world.git()
    assert stale(world) == []


@pytest.mark.parametrize("command", [("rm", "-q", "src/a.ts"), ("mv", "src/a.ts", "src/b.ts"), ()])
def test_a_change_that_is_not_committed_counts(world, command):
    with_history(world).write({MAIN: "See `src/a.ts`."})
    if command:
        world.git(*command)
    else:
        world.path("src/a.ts").unlink()
    (found,) = stale(world)
    assert ("moved to src/b.ts" in found["message"]) == ("mv" in command)


def test_the_fix_writes_the_new_path_and_nothing_else(world):
    with_history(world, moved={"src/db.ts": "src/data/db.ts"})
    text = (
        "\ufeff`{0}`, [it](./{0}#L1) and `src/db.tsx`.\r\nsrc/db.ts was its name.\r\n\r\nSee {0}."
    )
    world.write({MAIN: text.format("src/db.ts")})
    (found,) = findings(world)
    assert ("src/data/db.ts" in found["message"], found["fix"]["automatic"]) == (True, False)
    assert take_fix(world).warnings == []
    assert world.read(MAIN) == text.format("src/data/db.ts")


def test_a_new_path_is_spelt_for_its_place_and_a_record_of_the_move_stays(world):
    with_history(world, moved={"docs/a.md": "docs/my guide.md"})
    record = "`docs/a.md` lives on as `docs/my guide.md`\n\n"
    take_fix(world.write({MAIN: record + "`docs/a.md`: [it](docs/a.md)"}))
    assert world.read(MAIN) == record + "`docs/my guide.md`: [it](docs/my%20guide.md)"


def test_a_moved_folder_is_named_from_the_files_own_folder(world):
    with_history(world, moved={f"web/ui/{name}.ts": f"web/parts/{name}.ts" for name in "ab"})
    world.write({"web/CODEBUDDY.md": "Components are in `ui/`."})
    take_fix(world)
    assert world.read("web/CODEBUDDY.md") == "Components are in `parts/`."


def test_an_entry_is_fixed_on_its_own_line(world):
    with_history(world, moved={"src/db.ts": "db/index.ts"})
    take_fix(world.write({ENTRIES: "- Use tabs\n- The client is src/db.ts\n"}))
    assert world.read(ENTRIES) == "- Use tabs\n- The client is db/index.ts\n"


def test_many_gone_paths_in_a_file_are_one_finding(world):
    names = [f"src/f{number}.ts" for number in range(8)]
    with_history(world, names).write({MAIN: "".join(f"- `{name}`\n" for name in names)})
    (found,) = stale(world)
    assert [name for name in names if name not in found["message"]] == []


def test_a_fix_counts_even_if_it_brings_another_path_to_light(world):
    with_history(world, ["docs/plans/b.md"], {"notes/a.md": "docs/a.md"})
    take_fix(world.write({MAIN: "`notes/a.md`\n\n`plans/b.md`"}))
    assert [row["line"] for row in stale(world)] == [3]


def test_many_renames_are_one_fix_whatever_else_is_gone(world):
    moved = {f"src/f{number}.ts": f"lib/g{number}.ts" for number in range(6)}
    with_history(world, ["src/x.ts", "src/y.ts"], moved)
    world.write({MAIN: "".join(f"- `{name}`\n" for name in [*moved, "src/x.ts", "src/y.ts"])})
    take_fix(world)
    assert [row["line"] for row in stale(world)] == [7, 8]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_histories_against_a_record_of_what_was_done(world, seed):
    rng = random.Random(seed)
    now = {f"src/f{number}.ts": f"src/f{number}.ts" for number in range(6)}  # By first path.
    with_history(world, kept=list(now))
    for step in range(8):
        first, path = rng.choice([pair for pair in now.items() if pair[1]] or [(None, None)])
        if not path:
            break
        now[first] = rng.choice([None, f"lib{step}/g.ts", f"src/h{step}.ts", first])
        if now[first]:
            os.renames(world.path(path), world.path(now[first]))
        else:
            world.path(path).unlink()
        world.commit()
    for first, path in now.items():
        messages = [row["message"] for row in stale(world.write({MAIN: f"See `{first}`."}))]
        fate = f"has moved to {path}" if path else "is gone"
        assert messages == ([] if path == first else [f"it names {first}, which {fate}"])


def test_the_log_is_read_once_and_only_so_far(world):
    with_history(world, ["src/early.ts"])
    world.write({"src/late.ts": "late"}).commit().path("src/late.ts").unlink()
    world.commit().write({MAIN: "`src/early.ts` `src/late.ts`", "CLAUDE.md": "`src/late.ts`"})
    world.monkeypatch.setattr(git_history, "MAX_COMMITS", 1)
    commands = []
    run = subprocess.run

    def record(command, **options):
        commands.append(command)
        return run(command, **options)

    world.monkeypatch.setattr(subprocess, "run", record)
    for _ in range(2):
        assert [row["message"] for row in stale(world)] == [
            "it names src/late.ts, which is gone"
        ] * 2
    assert len([command for command in commands if "log" in command]) == 1


@posix_only("touch")
def test_a_partial_clone_fetches_nothing_and_no_configured_program_runs(world):
    with_history(world, kept=["src/a.ts", "src/db.ts"])
    world.path("src/db.ts").unlink()
    world.write({"src/data.ts": code_of("src/db.ts") + "more", MAIN: "See `src/db.ts`."}).commit()
    world.git("config", "uploadpack.allowFilter", "true")
    clone = world.root / "clone"
    world.git("clone", "-q", "--filter=blob:none", world.cwd.as_uri(), str(clone))
    for key in ("diff.external", "diff.x.textconv", "gpg.program", "remote.origin.uploadpack"):
        world.git("-C", str(clone), "config", key, f"touch {world.root}/ran;")
    (clone / ".gitattributes").write_text("* diff=x")
    assert [row["message"] for row in stale(world, "-C", str(clone))] == [
        "it names src/db.ts, which is gone"
    ]
    assert not (world.root / "ran").exists()


def test_a_daily_note_tells_of_the_past(world):
    world.git()
    world.write({"src/db.ts": "a"}).commit().git("rm", "-q", "src/db.ts")
    world.write({".codebuddy/memory/2026-01-01.md": "I wrote `src/db.ts`.\n"}).commit()
    assert world.json("check", "--agent", "codebuddy-ide")["findings"] == []
