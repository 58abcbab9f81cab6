from contextlib import asynccontextmanager

import pytest

from plugincompass.checks.site.clock import Limit
from plugincompass.checks.site.control import settle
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
    async def control(self, _):
        yield self

    async def request(self, request):
        self.replayed.append(request)

    async def records(self):
        return self._without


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
