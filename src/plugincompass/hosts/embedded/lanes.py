"""Lanes across processes: a run holds a numbered ticket, and goes when few enough are before it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from plugincompass.hosts.base import queue_timeout
from plugincompass.models.events import Emit, Queued
from plugincompass.models.settings import Settings
from plugincompass.storage.locks import locked
from plugincompass.storage.tickets import holding_ticket, live_tickets


@asynccontextmanager
async def take_lane(settings: Settings, emit: Emit) -> AsyncIterator[None]:
    folder = settings.state_dir / "lanes"
    with ExitStack() as held:
        async with locked(folder / "counter"):
            number = int((folder / "counter").read_text() or 0) + 1
            with (folder / "counter").open("r+") as counter:
                counter.write(f"{number:015}")
            ticket = held.enter_context(holding_ticket(folder, f"{number:015}"))
        give_up, reported = time.monotonic() + settings.queue_timeout, 0
        while (place := live_tickets(folder, ticket.name) + 1 - settings.max_concurrent) > 0:
            if place != reported:
                emit(Queued(place=(reported := place)))
            if (left := give_up - time.monotonic()) <= 0:
                raise queue_timeout(settings, place)
            await asyncio.sleep(min(0.03 * place, 1, left))
        yield
