"""How the audit's time is shared."""

import pytest

from plugincompass.checks import budget
from plugincompass.checks.site.log import Observations


@pytest.fixture
def clock(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr(budget.time, "monotonic", lambda: now[0])
    return now


def seconds_given(clock, observed, checks, run_seconds=300):
    """To checks that each take all that they can, on two sites that keep in step."""
    shares, given = budget.Budget(45, run_seconds, observed), []
    for _ in range(checks):
        given.append(max(0, shares.deadline_for(50, 2) - clock[0]))
        clock[0] += given[-1]
    return given


def test_the_last_checks_of_a_large_plugin_get_time_too(clock):
    given = seconds_given(clock, Observations(), 10)
    assert given[0] == 15 and min(given) == 1.5 and sum(given) < 50


def test_a_busy_machine_gets_more_time_up_to_the_limits(clock):
    busy = Observations(seconds=10, cpu_seconds=1)
    assert sum(seconds_given(clock, busy, 30)) == pytest.approx(90)
    assert sum(seconds_given(clock, busy, 30, run_seconds=50)) == pytest.approx(30)
