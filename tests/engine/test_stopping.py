"""A run that is stopped at any moment leaves nothing, and a look at the sites is no use of them."""

import asyncio
import random
import threading

import pytest

from plugincompass import Settings, run_test
from plugincompass.hosts.choice import choose_host
from plugincompass.hosts.embedded.records import IN_USE, remove_if_idle
from plugincompass.storage.locks import try_lock
from plugincompass.storage.tasks import all_or_none, uninterrupted
from tests.support import private_home


async def test_stopped_work_is_cancelled_once_and_cleans_up():
    cleaned = []

    async def work(seconds_to_clean):
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(seconds_to_clean)
            cleaned.append(seconds_to_clean)

    both = asyncio.create_task(all_or_none(work(0), work(0.05)))
    while not both.done():
        await asyncio.sleep(0.01)
        both.cancel()
    assert (both.cancelled(), cleaned) == (True, [0, 0.05])


async def test_a_cancellation_waits_for_uninterrupted_work():
    work = asyncio.create_task(asyncio.sleep(0.05, "done"))
    waiting = asyncio.create_task(uninterrupted(work))
    await asyncio.sleep(0)
    waiting.cancel()
    await asyncio.wait([waiting])
    assert (waiting.cancelled(), work.result()) == (True, "done")


@pytest.mark.parametrize("is_a_listing", [True, False])
def test_only_a_run_keeps_a_site_from_being_deleted(tmp_path, is_a_listing):
    (site := tmp_path / "site").mkdir()
    with (site / IN_USE).open("ab") as lock:
        assert try_lock(lock, shared=is_a_listing)
        if is_a_listing:
            threading.Timer(0.05, lock.close).start()
        assert (remove_if_idle(site), site.exists()) == (is_a_listing, not is_a_listing)


@pytest.mark.server
async def test_a_run_that_is_stopped_while_its_sites_start_leaves_none(make_plugin, tmp_path):
    settings, chance = Settings(home=private_home(tmp_path / "home")), random.Random(1)
    request = {"plugin_path": str(make_plugin("while ( true ) {}"))}
    for _ in range(20):
        run = asyncio.create_task(run_test(request, settings=settings))
        await asyncio.sleep(chance.uniform(0.05, 0.4))
        run.cancel()
        await asyncio.wait([run])
        assert run.cancelled()
        assert await choose_host(settings).list_sites() == []
        assert list(settings.state_dir.glob("sites/*")) == []
