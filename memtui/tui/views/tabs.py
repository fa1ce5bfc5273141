"""The tabs, in order."""

from memtui.tui.views.base import View
from memtui.tui.views.compare import CompareView
from memtui.tui.views.context import ContextView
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
    ContextView,
    CompareView,
    TranscriptsView,
]
