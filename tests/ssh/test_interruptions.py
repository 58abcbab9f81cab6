"""A dropped connection, a killed client or a stopped server: no verdict, and nothing lost."""

import asyncio
import signal

import pytest

from plugincompass import run_test
from tests.ssh.gate import Gate
from tests.ssh.plugins import marking
from tests.ssh.relay import Relay
from tests.ssh.support import PATIENCE, changed, clean_snapshot, cli, left_behind, page, process
from tests.support import codes, custom, with_short_limit

PHASES = ["queue", "site", "activation", "scenarios", "finish"]


@pytest.fixture
def one_lane(ssh_settings):
    """With one lane, each run that starts shows that the one before gave its lane back."""
    return changed(ssh_settings, max_concurrent=1, queue_timeout=60, cleanup_delay=0)


async def test_a_connection_dropped_at_any_phase_is_an_error(ssh_host, one_lane, run, make_plugin):
    before = await clean_snapshot(ssh_host, one_lane)
    plugin = make_plugin(marking("cut"))
    request = {"plugin_path": plugin, "audit": False, "test_scenarios": [custom("true", "true")]}
    for phase in PHASES:
        async with Relay(one_lane) as relay:

            def cut(event, phase=phase):
                if getattr(event, "phase", None) == phase:
                    relay.cut()

            result = await run_test(request, settings=relay.settings, on_event=cut)
        # The first phase may begin before there is a connection to lose.
        expected = {"connection_lost", *["ssh_unreachable"] * (phase == "queue")}
        assert result.status == "error", phase
        assert set(codes(result.errors)) <= expected, phase
    assert (await run(plugin, using=dict(one_lane))).errors == []
    assert await left_behind(ssh_host, one_lane, before) == {}


async def test_a_connection_dropped_in_a_command_ends_it(one_lane, run, make_plugin):
    async with Relay(one_lane) as relay, Gate() as gate:
        running = asyncio.create_task(run(make_plugin(), gate.scenario, using=dict(relay.settings)))
        command = await gate.arrival()
        relay.cut()
        result = await running
        assert await asyncio.wait_for(command.read(), PATIENCE) == b""
    assert (result.status, codes(result.errors)) == ("error", ["connection_lost"])


async def test_a_client_killed_at_any_phase_leaves_nothing(ssh_host, one_lane, run, make_plugin):
    before = await clean_snapshot(ssh_host, one_lane)
    plugin = make_plugin(marking("killed"))
    for phase in PHASES:
        await cli(one_lane, plugin, phase, module="tests.ssh.doomed_client", expect=-signal.SIGKILL)
    assert (await run(plugin, using=dict(one_lane))).errors == []
    assert await left_behind(ssh_host, one_lane, before) == {}


async def test_a_half_made_site_is_cleaned_up(ssh_host, one_lane, make_plugin):
    def sites():
        return set(ssh_host.path.glob("wp-content/plugincompass/private-*/sites/test-*"))

    before = await clean_snapshot(ssh_host, one_lane)
    known = sites()
    async with process(one_lane, "test", make_plugin()) as client, asyncio.timeout(PATIENCE):
        while not sites() - known:
            assert client.returncode is None
            await asyncio.sleep(0.002)
    assert await left_behind(ssh_host, one_lane, before) == {}


@pytest.mark.parametrize("server", ["database", "php", "web"])
async def test_a_server_that_stops_is_not_the_plugins_fault(
    ssh_host, one_lane, make_plugin, server
):
    def stop(event):
        if getattr(event, "phase", None) == "scenarios":
            ssh_host.stop(server)

    request = {"plugin_path": make_plugin(), "audit": False, "test_scenarios": [page("home", "/")]}
    try:
        result = await run_test(request, settings=one_lane, on_event=stop)
    finally:
        ssh_host.stop(server)
        ssh_host.start(server)
    assert (result.status, {error.source for error in result.errors}) == ("error", {"host"})
    assert result.environment, "The run must get as far as its scenarios."


@pytest.mark.parametrize(
    "scenario",
    [
        {"type": "endpoint", "url": "/?die", "assertions": {"contains": ["</html>"]}},
        {"type": "endpoint", "url": "/?die"},
        {"type": "custom", "wp_cli_command": "wp eval 'die_now();'"},
    ],
)
async def test_a_killed_php_gives_no_verdict(run_on_both, make_plugin, scenario):
    code = """
        function die_now() { echo 'Half a page'; flush(); posix_kill( getmypid(), 9 ); }
        isset( $_GET['die'] ) && add_action( 'template_redirect', 'die_now' );
    """
    plugin, dies = make_plugin(code), {"name": "Dies", **scenario}
    result = await with_short_limit(
        3, lambda seconds: run_on_both(plugin, dies, using={"step_timeout": seconds})
    )
    assert (result.status, [error.code for error in result.errors]) == (
        "error",
        ["site_unreachable"],
    )
