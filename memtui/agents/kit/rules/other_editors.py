"""What other editors write in rules, since people copy rules from one to another."""

from pathlib import Path

from memtui.disk.view import DiskView

PATTERN_KEYS = ("paths", "path", "globs", "glob", "applyTo")
# Keys that another editor really reads. Only the first is sure to hold patterns of the usual kind.
USUAL_PATTERN_KEY = "globs"
HONOURED_PATTERN_KEYS = (USUAL_PATTERN_KEY, "applyTo")
_SIGNS = (".cursor", ".cursorrules")


def may_read(view: DiskView, rule: Path) -> bool:
    """Whether another editor may read a rule too: it is a link, or the project has such files."""
    if view.real(rule) != rule:
        return True
    return any(view.exists(view.cwd / name) for name in _SIGNS)
