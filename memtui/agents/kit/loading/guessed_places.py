"""Places that people guess for an agent, by analogy with other agents.

A main file may send the model to such a file in words, so it is named, but is no finding.
"""

from pathlib import Path

from memtui.agents.api import AgentInfo, Places
from memtui.agents.kit.loading.sources import skipped_sources
from memtui.agents.kit.rules.rule_notes import is_meant_as_rule
from memtui.disk.view import DiskView
from memtui.model import Reason, Source


def find_guessed_places(
    view: DiskView, info: AgentInfo, places: Places, rules_folder: Path | None
) -> list[Source]:
    """Return a skipped row for each such file. `rules_folder` is the project's, if it has one."""
    name = info.name.partition("-")[0]
    main = Path(places.names[0])
    guesses = [
        f".{name}/{main.name}",
        f".{name}/rules.md",
        f".{name}/instructions.md",
        f".{name}rules",
        f"{name.upper()}.md",
        f"{main.stem}.local.md",
    ]
    files = [view.cwd / guess for guess in guesses if guess not in places.names]
    text = f"{info.title} doesn't look for this file"
    reason = Reason("not-looked-for", text, advice=places.other_name_advice)
    rows = skipped_sources(view, files, "project", "main", reason)

    if rules_folder:
        reason = reason._replace(advice=f"Move it to {view.describe(rules_folder)}")
    else:
        advice = f"Put its text in {places.names[0]}"
        reason = reason._replace(text=f"{info.title} has no folder of rules", advice=advice)
    for folder in (view.cwd / f".{name}" / "rules", view.cwd / name / "rules"):
        if folder != rules_folder:
            rules = filter(is_meant_as_rule, view.walk(folder))
            rows += skipped_sources(view, rules, "project", "main", reason)
    return rows
