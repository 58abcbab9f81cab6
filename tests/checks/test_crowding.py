"""A run is charged only its share of the time while others work beside it."""

import asyncio

import pytest

from plugincompass.checks.site.clock import Clock
from plugincompass.run import crowding
from plugincompass.storage.tickets import holding_ticket


@pytest.mark.parametrize(("others", "share"), [(0, 0), (3, 0.75)])
async def test_the_time_that_others_took_is_given_back(tmp_path, monkeypatch, others, share):
    monkeypatch.setattr(crowding, "SECONDS_BETWEEN_COUNTS", 0.01)
    clock, given = Clock(300, 30), asyncio.Queue()
    monkeypatch.setattr(clock, "give_back", given.put_nowait)
    tickets = [holding_ticket(tmp_path / "working", str(number)) for number in range(others)]
    for ticket in tickets:
        ticket.__enter__()
    with crowding.sharing_time(clock, tmp_path, "ours"):
        assert await given.get() == pytest.approx(0.01 * share)


async def test_time_that_is_given_back_moves_the_deadline():
    clock = Clock(0.01, 30)
    async with clock.enforced():
        clock.give_back(300)
        await asyncio.sleep(0.05)
    assert clock.remaining > 0
    with pytest.raises(TimeoutError):
        async with clock.enforced():
            clock.give_back(-600)
            await asyncio.sleep(300)
