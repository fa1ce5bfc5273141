"""`memtui coverage`."""

from argparse import Namespace

from memtui.cli.output import emit, show
from memtui.model import Refused
from memtui.report import Line, say, spread
from memtui.report.coverage import headline, in_brief, of_folder
from memtui.store.project import Project, list_project
from memtui.store.queries.coverage import Coverage
from memtui.text.words import did_you_mean

WIDTH = 78


def coverage(project: Project, args: Namespace) -> None:
    files, cwd = list_project(project.environment), project.view.cwd
    analysis, path = project.replace(files=files).analysis, project.view.path(args.start or ".")
    top = "/".join(path.parts[len(cwd.parts) :])
    if not path.is_relative_to(cwd) or top not in files.folders:
        hint = did_you_mean(top, sorted(files.folders))
        raise Refused(f"the project has no folder {args.start} with files in it.{hint}")
    found = Coverage(analysis, files)
    below = {
        name: f for name, f in found.folders.items() if f"{name}/".startswith(top and f"{top}/")
    }
    if args.json:
        rows = [
            {
                "path": cwd / name,
                "files": folder.files,
                "uncovered": folder.uncovered,
                "rules": list(dict.fromkeys(rule.path for rule in found.rules_of(folder))),
            }
            for name, folder in below.items()
        ]
        return emit(project.name, folders=rows)
    tree: list[Line] = []
    for name in sorted(below.keys() - {top}, key=lambda name: name.split("/")):
        parent, _, own = name.rpartition("/")
        # Below a folder that is covered whole or not at all, only other rules are news.
        above, folder = below[parent], below[name]
        if parent == top or folder.rules != above.rules or 0 < above.uncovered < above.files:
            shown = name.removeprefix(top).lstrip("/") or own
            tree.append(
                spread(
                    [(f"{shown}/", ""), (f"  {folder.files:,}", "dim")],
                    in_brief(found, folder),
                    WIDTH,
                )
            )
    rules = of_folder(analysis, found, top, WIDTH)
    return show(
        [
            headline(top, below[top]),
            *([[], *tree] if tree else []),
            *([[], say("Rules", "head"), *rules] if rules else []),
        ]
    )
