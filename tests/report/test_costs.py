"""The meter of tokens."""

import pytest

from memtui.report import costs
from memtui.store.project import Meter


@pytest.mark.parametrize(
    ("start", "is_own_budget", "is_red"),
    [(900, True, False), (2000, False, False), (2000, True, True)],
)
def test_the_meter_is_red_only_past_a_budget_that_the_user_set(start, is_own_budget, is_red):
    line = costs.meter_line(Meter(start, 0, 0, 1000, is_own_budget), (), 120, False)
    assert any(role == "bad" for _, role in line) == is_red
