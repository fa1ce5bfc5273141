"""Options, examples, completion, and suggestions for a mistyped word."""

import shlex

import pytest

from memtui import __version__
from memtui.cli.arguments import parse
from memtui.cli.commands import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_example_is_valid(name):
    example = COMMANDS[name].example.partition(" >")[0]
    assert parse(shlex.split(f"{name} {example}")).command == name


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_completion_knows_commands_and_flags(world, shell):
    script = world.ok("completion", shell)
    assert ("transcripts" in script, "--fail-on" in script) == (True, True)


def test_mistakes_get_a_suggestion(world):
    world.write({".codebuddy/rules/security.md": "a"})
    assert "Did you mean codebuddy?" in world.refused("list", "--agent", "codebudy")
    assert "Did you mean security.md?" in world.refused("why", "a", "--rule", "securty")
    assert "Did you mean Grep?" in world.refused("why", "a", "--tool", "grap")
    assert "Did you mean list?" in world.refused("lisst")
    assert "nowhere: no such file" in world.refused("list", "-C", "nowhere")
    assert "above zero" in world.refused("--budget", "0")


def test_options_stand_before_or_after_the_command(world):
    assert world.json("--agent", "claude", "--budget", "5,000", "list")["tokens"]["budget"] == 5000
    assert world.json("--agent", "claude", "list")["agent"] == "claude"


def test_version(world, capsys):
    with pytest.raises(SystemExit):
        world.run("--version")
    assert capsys.readouterr().out == f"memtui {__version__}\n"


def test_swapped_letters_lead_to_the_right_command(world):
    assert "Did you mean list?" in world.refused("lsit")


@pytest.mark.parametrize("verb", ["adopt", "delete"])
def test_a_project_folders_name_may_start_with_a_dash(verb):
    args = parse(["-Cmy-shop", "projects", "--json", verb, "-home-me-shop", "--yes"])
    assert args.folder == "my-shop"
    assert args.project_folder == "home-me-shop"


def test_other_commands_keep_the_dashes_of_their_words():
    assert parse(["search", "--", "projects", "-a-b"]).words == ["projects", "-a-b"]
    assert parse(["search", "--", "projects", "delete", "-a-b"]).words[-1] == "-a-b"
    assert parse(["projects", "-Cmy-shop"]).folder == "my-shop"
