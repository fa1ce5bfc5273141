"""The tabs, in order. Each one's key is its number."""

from memtui.tui.views.base import View
from memtui.tui.views.compare import CompareView
from memtui.tui.views.files import FilesView
from memtui.tui.views.memories import MemoriesView
from memtui.tui.views.problems import ProblemsView
from memtui.tui.views.rules import RulesView
from memtui.tui.views.transcripts import TranscriptsView

VIEWS: list[type[View]] = [
    RulesView,
    MemoriesView,
    ProblemsView,
    FilesView,
    TranscriptsView,
    CompareView,
]
HOME_VIEW = VIEWS[0]  # The app opens on it, and it answers a path for tabs that don't.
KEYS = {view: str(number) for number, view in enumerate(VIEWS, start=1)}
