"""Runs that work at once slow each other down, so each is charged only its share of the time."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from plugincompass.checks.site.clock import Clock
from plugincompass.storage.tickets import holding_ticket, live_tickets

SECONDS_BETWEEN_COUNTS = 2


@contextmanager
def sharing_time(clock: Clock, state_dir: Path, session_id: str) -> Iterator[None]:
    counting = asyncio.create_task(_count_runs(clock, state_dir / "working", session_id))
    try:
        yield
    finally:
        counting.cancel()


async def _count_runs(clock: Clock, folder: Path, session_id: str) -> None:
    # A quick run is over before it takes a ticket.
    await asyncio.sleep(SECONDS_BETWEEN_COUNTS)
    # A full disk is reported by whatever needs it more.
    with suppress(OSError), holding_ticket(folder, session_id):
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_COUNTS)
            clock.give_back(SECONDS_BETWEEN_COUNTS * (1 - 1 / max(live_tickets(folder), 1)))
