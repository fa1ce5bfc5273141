"""The app's threads share one project, so any of them may be interrupted by another at any time."""

import gc
import itertools
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from memtui.agents import registry
from memtui.conversation import Conversation
from memtui.formats.markdown import structure
from memtui.store import opening
from memtui.store.changes.fixes import findings_to_offer
from memtui.store.queries.coverage import Coverage
from tests.driving import NOW


@pytest.fixture
def frequent_collections():
    """Python 3.11 collects garbage inside built-in calls, and may then run another thread."""
    thresholds = gc.get_threshold()
    callbacks = gc.callbacks.copy()
    gc.set_threshold(10)
    yield gc.callbacks
    gc.callbacks[:] = callbacks
    gc.set_threshold(*thresholds)


@pytest.fixture
def frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


def test_the_disk_is_polled_while_more_of_it_is_read(world, frequent_collections):
    view = world.project().view
    names = (f"{number}.md" for number in itertools.count())
    for name in itertools.islice(names, 5000):
        view.exists(view.cwd / name)

    def read_another(phase, details):
        view.exists(view.cwd / next(names))

    frequent_collections.append(read_another)
    assert not view.has_changed()


@pytest.mark.parametrize("shared_parser", [structure._parser, structure._extended_parser])
def test_a_shared_parser_is_whole_before_its_first_use(shared_parser, monkeypatch):
    shared_parser.cache_clear()
    parser = shared_parser()

    def build_rules(ruler):
        pytest.fail("Another thread could use these rules while they are half built.")

    monkeypatch.setattr("markdown_it.ruler.Ruler.__compile__", build_rules)
    assert parser.render("> *a*") == "<blockquote>\n<p><em>a</em></p>\n</blockquote>\n"


def problems(project):
    return [
        (found.code, found.message) for found in findings_to_offer(project, [project.agent_name])
    ]


def sent_for_a_path(project):
    conversation = Conversation(project.analysis, [project.touch("src/api/user.ts")])
    return [(source.path, source.text) for source in conversation.sent]


def coverage(project):
    return Coverage(project.analysis, project.files).folders


def has_changed(project):
    return project.view.has_changed()


@pytest.mark.parametrize("agent", registry.AGENTS)
def test_threads_that_share_a_project_get_the_answers_of_one_alone(world, agent, frequent_switches):
    environment = opening.demo(world.root / "demo", {}, NOW)
    jobs = [problems, sent_for_a_path, coverage, has_changed] * 2
    shared = opening.open_project(environment, agent).with_files()
    with ThreadPoolExecutor(len(jobs)) as pool:
        together = list(pool.map(lambda job: job(shared), jobs))

    alone = opening.open_project(environment, agent).with_files()
    assert together == [job(alone) for job in jobs]
