from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest

from plugincompass.checks.site import control
from plugincompass.checks.site.clock import Clock, Limit
from plugincompass.checks.site.control import refuse_if_time_was_short, settle
from plugincompass.checks.site.request import Request
from plugincompass.findings.records import End, Hang, Records
from plugincompass.models.problems import HostError
from tests.judging.support import CORE, blame_for, fatal, faults_of, own


class ScriptedStep:
    """A step, its session and its control in one. `without` is what the control records."""

    def __init__(self, *without):
        self.actions = [Request("/first", "POST"), Request("/second")]
        self.session, self.blame, self.limit = self, blame_for(), Limit(30, 10)
        self.replayed, self._without = [], Records(without)

    @asynccontextmanager
    async def control(self):
        yield self

    async def request(self, request):
        self.replayed.append(request)

    async def records(self):
        return self._without


@pytest.fixture
def command_step(monkeypatch):
    """Makes a step whose control is a command: quick within WordPress, and `seconds` in all."""
    now = [0]
    monkeypatch.setattr(control, "time", SimpleNamespace(monotonic=lambda: now[0]))

    class CommandStep(ScriptedStep):
        def __init__(self, seconds):
            super().__init__(ended_after(0.1))
            self.actions, self.clock, self._seconds = ["wp import"], Clock(300, 30), seconds

        async def begin_elsewhere(self):
            """Restoring the site is no part of the command, however long it takes."""
            now[0] += 100

        async def command(self, _):
            now[0] += self._seconds

    return CommandStep


def ended_after(seconds):
    return End(seconds=seconds, cpu_seconds=0, memory=0)


async def test_a_crash_in_core_that_needs_the_plugin_is_the_plugins():
    step = ScriptedStep(ended_after(0.1))
    (fault,) = await settle(faults_of(fatal("Boom", CORE)), step)
    assert (fault.origin.source, step.replayed) == ("plugin", step.actions)


async def test_a_crash_that_comes_without_the_plugin_gives_no_verdict():
    with pytest.raises(HostError) as raised:
        await settle(faults_of(fatal("Boom", CORE)), ScriptedStep(fatal("Boom", CORE)))
    assert (raised.value.code, raised.value.source) == ("php_fatal", "core")


async def test_a_crash_in_the_plugins_own_code_needs_no_control():
    step = ScriptedStep()
    assert len(await settle(faults_of(fatal("Boom")), step)) == 1
    assert step.replayed == []


async def test_a_hang_is_the_plugins_only_on_a_site_that_is_quick_without_it():
    hang = Hang(seconds=30, stack=[own()])
    (fault,) = await settle(faults_of(hang), ScriptedStep(ended_after(0.1)))
    assert fault.is_plugins
    with pytest.raises(HostError) as raised:
        await settle(faults_of(hang), ScriptedStep(ended_after(20)))
    assert raised.value.code == "host_slow"


async def test_a_host_that_is_slow_to_start_wp_cli_gives_no_verdict(command_step):
    hang = Hang(seconds=30, stack=[own()])
    (fault,) = await settle(faults_of(hang), command_step(1))
    assert fault.is_plugins
    with pytest.raises(HostError) as raised:
        await settle(faults_of(hang), command_step(20))
    assert raised.value.code == "host_slow"


@pytest.mark.parametrize(
    ("seconds", "limit", "code"),
    [(20, Limit(30, 10), "host_slow"), (1, Limit(0.1, 0.1, proves_hang=False), "timeout")],
)
async def test_a_command_that_had_no_time_to_start_is_no_bad_request(
    command_step, seconds, limit, code
):
    await refuse_if_time_was_short(command_step(1))
    step = command_step(seconds)
    step.limit = limit
    with pytest.raises(HostError) as raised:
        await refuse_if_time_was_short(step)
    assert raised.value.code == code
