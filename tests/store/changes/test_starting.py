"""Starting a main file with `init`."""

import pytest

from tests.samples import GEMINI_TRUST, MAIN


@pytest.mark.parametrize("agent", ["codebuddy", "claude", "atomcode", "kodacode"])
def test_init_starts_the_users_own_file(world, agent):
    world.ok("init", "--user", "--agent", agent)
    (part,) = world.json("context", "--agent", agent)["startup"]
    assert part["path"].startswith(str(world.home))


def test_init_shows_the_projects_commands_and_never_overwrites(world):
    world.write(
        {"package.json": '{"scripts": {"test": "x"}}', "yarn.lock": "", "Makefile": "lint:"}
    )
    world.ok("init")
    assert "- Test: `yarn run test`\n- Lint: `make lint`" in world.read("CODEBUDDY.md")
    assert "never overwrites" in world.refused("init")


@pytest.mark.parametrize("agent", ["codebuddy", "claude"])
def test_init_does_not_hide_agents_md(world, agent):
    world.write({"AGENTS.md": "MARK_shared"}).ok("init", "--agent", agent)
    assert world.sent() == ["shared"]


def test_the_local_file_is_kept_out_of_git(world):
    world.write({".gitignore": "a\r\nb"}).ok("init", "--local")
    assert world.read(".gitignore") == "a\r\nb\r\nCODEBUDDY.local.md"
    assert world.path("CODEBUDDY.local.md").exists()


def test_the_rename_names_the_agents_that_lose_the_file(world):
    warnings = world.write({"AGENTS.md": "text"}).json("init", "--rename")["warnings"]
    assert warnings == [
        "AtomCode, KodaCode, Claude Code, Codex, Copilot CLI and Cursor would lose “text” from "
        "AGENTS.md at every start"
    ]
    assert world.read("CODEBUDDY.md") == "text"


@pytest.mark.parametrize("agent", ["codex", "gemini", "copilot"])
@pytest.mark.parametrize("flags", [[], ["--user"]])
def test_init(world, agent, flags):
    world.write(GEMINI_TRUST).ok("init", "--agent", agent, *flags)
    assert len(world.json("context", "--agent", agent)["startup"]) == 1


def test_the_rename_does_not_replace_a_main_file(world):
    world.write({"AGENTS.md": "Shared\n", MAIN: "Own\n"})
    assert "already exists" in world.refused("init", "--rename")


def test_init_reads_targets_and_recipes_as_check_does(world):
    world.write({"Makefile": "lint ::= ruff\nall build: a.o\n", "justfile": "test *args:\n"})
    world.ok("init")
    assert "- Build: `make build`\n- Test: `just test`" in world.read(MAIN)
    assert "make lint" not in world.read(MAIN)
