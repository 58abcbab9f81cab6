"""What a server gets ready between runs must change no verdict, and must not outlive it."""

import asyncio
from contextlib import suppress

import psutil

from plugincompass.hosts.choice import choose_host
from plugincompass.storage.shared_resources import hold_shared_resources
from tests.front_ends.support import named, survivors
from tests.ssh.relay import Relay
from tests.support import custom

LEAVES_MARKS = (
    "register_activation_hook( __FILE__, fn() => add_option( 'm', 1 ) && error_log( 'mark' ) );"
)
CLEAN = custom("clean", "wp option get m; cat {error_log}; true", not_contains=["1", "PHP"])


async def spare_in(settings):
    async with asyncio.timeout(60):
        while True:
            listed = {site.id for site in await choose_host(settings).list_sites()}
            journals = settings.state_dir.glob("sites/*/files/journal")
            if spares := {file.parts[-3] for file in journals if file.stat().st_size} - listed:
                return spares.pop()
            await asyncio.sleep(0.05)


async def test_a_spare_site_is_fresh_is_replaced_if_it_died_and_goes_with_the_server(
    run, settings, make_plugin
):
    others = set(psutil.Process().children(recursive=True))
    async with hold_shared_resources(is_server=True):
        first = await run(make_plugin(LEAVES_MARKS))
        spare = await spare_in(settings)
        second = await run(make_plugin(), CLEAN)
        assert (second.errors, second.site_id) == ([], spare)

        spare = await spare_in(settings)
        family = list(set(psutil.Process().children(recursive=True)) - others)
        servers = named("php", family)
        for sandbox in {p for server in servers for p in named("bwrap", server.parents())}:
            with suppress(psutil.NoSuchProcess):
                sandbox.kill()
        assert await survivors(servers) == []
        await asyncio.sleep(0.2)
        third = await run(make_plugin())
        assert third.ok and third.site_id != spare
        await spare_in(settings)
        family = list(set(psutil.Process().children(recursive=True)) - others)
    assert await survivors(family) == []
    kept = {result.site_id for result in (first, second, third)}
    assert {site.name for site in settings.state_dir.glob("sites/*")} == kept


async def test_a_waiting_agent_that_lost_its_host_is_replaced(run, ssh_settings, make_plugin):
    async with Relay(ssh_settings) as relay, hold_shared_resources(is_server=True):
        for _ in range(2):
            assert (await run(make_plugin(), using=dict(relay.settings))).ok
        await asyncio.sleep(0.3)
        relay.drop()
        await asyncio.sleep(0.3)
        assert (await run(make_plugin(), using=dict(relay.settings))).ok
