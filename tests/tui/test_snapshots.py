"""A picture of each pane, form and dialog, at both sizes."""

import pytest

from tests.driving import demo_app, press
from tests.systems import HAS_LINKS

pytestmark = pytest.mark.skipif(not HAS_LINKS, reason="the demo has symbolic links")
MISS = "p =src/api/user.tsx enter"
SCENES = {
    "load-order": ("codebuddy", ""),
    "completion": ("codebuddy", "p =cart"),
    "why": ("codebuddy", MISS),
    "text": ("codebuddy", f"{MISS} tab +"),
    "matches": ("codebuddy", ":Try_a_glob =src/**/*.tsx"),
    "headings": ("codebuddy", "j l j"),
    "files": ("codebuddy", "p =src/api enter"),
    "split": ("codebuddy", "j l j j M"),
    "marked": ("codebuddy", "S V V"),
    "tidy": ("codebuddy", "w"),
    "tidy-edit": ("codebuddy", "w e"),
    "projects": ("codebuddy", "2 o j l G"),
    "transcripts": ("codebuddy", "5 l j"),
    "memories": ("codebuddy", "2 j"),
    "problems": ("codebuddy", "3 j"),
    "compare": ("codebuddy", "6 j"),
    "rule-form": ("codebuddy", f"{MISS} e =x"),
    "memory-form": ("codebuddy", "2 j e"),
    "diff": ("codebuddy", f"{MISS} f"),
    "search": ("codebuddy", "/ =database"),
    "skill": ("codebuddy", "] ]"),
    "skill-form": ("codebuddy", "] ] e"),
    "own-costs": ("codebuddy", "G"),
    "switches": ("codebuddy", "s"),
    "agents": ("codebuddy", "a"),
    "menu": ("codebuddy", f"{MISS} ?"),
    "atomcode": ("atomcode", "2 j"),
    "atomcode-form": ("atomcode", "2 j e"),
    "kodacode": ("kodacode", "j"),
    "kodacode-form": ("kodacode", "2 e"),
    "cadau": ("cadau", "p =refund escape 2 j j"),
    "cadau-form": ("cadau", "2 j j e"),
    "codex": ("codex", "j"),
    "gemini": ("gemini", "j"),
    "copilot": ("copilot", "p =db/migrations/001_products.sql enter"),
    "copilot-form": ("copilot", "p =db/migrations/001_products.sql enter e"),
    "ide": ("codebuddy-ide", "p =@security enter"),
    "ide-form": ("codebuddy-ide", "p =@security enter e"),
    "cursor": ("cursor", "p =src/components/Cart.tsx enter"),
    "cursor-form": ("cursor", "p =src/components/Cart.tsx enter e"),
    "claude": ("claude", MISS),
    "claude-form": ("claude", f"{MISS} e"),
}
FOLDER_LENGTH = 180


@pytest.fixture
def folder(tmp_path):
    """A folder whose path is as long on every machine, since a list of skills counts its length."""
    room = FOLDER_LENGTH - len(str(tmp_path.resolve()))
    assert room > 0, "the temporary folder's path is too long for these pictures"
    return tmp_path / ("x" * room)


@pytest.mark.parametrize("size", [(120, 36), (80, 24)], ids=["wide", "narrow"])
@pytest.mark.parametrize("scene", SCENES)
def test_scene(snap_compare, folder, scene, size):
    agent, keys = SCENES[scene]
    app = demo_app(folder, agent)
    assert snap_compare(app, terminal_size=size, run_before=lambda pilot: press(pilot, keys))


@pytest.mark.parametrize("look", ["light", "no-colour"])
def test_look(snap_compare, folder, monkeypatch, look):
    if look == "no-colour":
        monkeypatch.setenv("NO_COLOR", "1")
    app = demo_app(folder, budget=3000, theme="memtui-light" if look == "light" else "")
    assert snap_compare(app, terminal_size=(120, 36), run_before=lambda pilot: press(pilot, MISS))
