"""`memtui projects adopt`, `projects delete` and `projects promote`."""

from argparse import Namespace

from memtui.cli.writing.submit import submit_and_report
from memtui.store.changes.adopting import adopt
from memtui.store.changes.other_projects import delete_stranded, make_users_own
from memtui.store.project import Project
from memtui.store.queries.common_memories import find_by_name, survey_all_projects


def adopt_memory(project: Project, args: Namespace) -> None:
    """Move or copy another project's memory into this one, if the user agrees."""
    intent = adopt(project, args.project_folder)
    submit_and_report(intent, args, confirm=True)


def delete_stranded_memory(project: Project, args: Namespace) -> None:
    """Delete the memory of a project that is gone, if the user agrees."""
    intent = delete_stranded(project, args.project_folder)
    submit_and_report(intent, args, confirm=True)


def promote_common_memory(project: Project, args: Namespace) -> None:
    """Make a memory that several projects have the user's own, if the user agrees."""
    survey = survey_all_projects(project)
    common = find_by_name(survey.common, args.name)
    submit_and_report(make_users_own(project, common), args, confirm=True)
