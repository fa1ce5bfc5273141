"""A picture of each pane, form and dialog, at both sizes."""

import pytest

from tests.driving import demo_app, press
from tests.systems import HAS_LINKS

pytestmark = pytest.mark.skipif(not HAS_LINKS, reason="the demo has symbolic links")
MISS = "p =src/api/user.tsx escape ]"
SCENES = {
    "load-order": ("codebuddy", ""),
    "completion": ("codebuddy", "p =cart"),
    "why": ("codebuddy", f"{MISS} 2"),
    "text": ("codebuddy", f"{MISS} 3 +"),
    "matches": ("codebuddy", "g =src/**/*.tsx"),
    "context": ("codebuddy", f"{MISS} c"),
    "files": ("codebuddy", "p =src/api enter"),
    "split": ("codebuddy", "c S j M"),
    "marked": ("codebuddy", "S V V"),
    "review": ("codebuddy", "w"),
    "transcripts": ("codebuddy", "h ]"),
    "memories": ("codebuddy", "m j"),
    "problems": ("codebuddy", "! j"),
    "compare": ("codebuddy", "v j"),
    "rule-form": ("codebuddy", f"{MISS} e =x"),
    "memory-form": ("codebuddy", "m j e"),
    "diff": ("codebuddy", f"{MISS} f"),
    "search": ("codebuddy", "/ =database"),
    "commands": ("codebuddy", "ctrl+p"),
    "budget": ("codebuddy", "b"),
    "switches": ("codebuddy", "s"),
    "agents": ("codebuddy", "a"),
    "help": ("codebuddy", "?"),
    "atomcode": ("atomcode", "m j"),
    "atomcode-form": ("atomcode", "m j e"),
    "kodacode": ("kodacode", "j"),
    "kodacode-form": ("kodacode", "m e"),
    "cadau": ("cadau", "p =refund escape m j j"),
    "cadau-form": ("cadau", "m j j e"),
    "codex": ("codex", "j"),
    "gemini": ("gemini", "j"),
    "copilot": ("copilot", "p =db/migrations/001_products.sql escape"),
    "copilot-form": ("copilot", "p =db/migrations/001_products.sql escape e"),
    "ide": ("codebuddy-ide", "p =@security escape"),
    "ide-form": ("codebuddy-ide", "p =@security escape e"),
    "claude": ("claude", MISS),
    "claude-form": ("claude", f"{MISS} e"),
}


@pytest.mark.parametrize("size", [(120, 36), (80, 24)], ids=["wide", "narrow"])
@pytest.mark.parametrize("scene", SCENES)
def test_scene(snap_compare, tmp_path, scene, size):
    agent, keys = SCENES[scene]
    app = demo_app(tmp_path, agent)
    assert snap_compare(app, terminal_size=size, run_before=lambda pilot: press(pilot, keys))


@pytest.mark.parametrize("look", ["light", "no-colour"])
def test_look(snap_compare, tmp_path, monkeypatch, look):
    if look == "no-colour":
        monkeypatch.setenv("NO_COLOR", "1")
    app = demo_app(tmp_path, budget=3000, theme="memtui-light" if look == "light" else "")
    assert snap_compare(app, terminal_size=(120, 36), run_before=lambda pilot: press(pilot, MISS))
