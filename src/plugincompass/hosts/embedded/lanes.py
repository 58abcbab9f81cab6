"""Lanes across processes: a run holds a numbered ticket, and goes when few enough are before it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from plugincompass.hosts.base import queue_timeout
from plugincompass.models.events import Emit, Queued
from plugincompass.models.settings import Settings
from plugincompass.storage.locks import locked, try_lock


def live_tickets(folder: Path, before: str = "~") -> int:
    """Count the tickets that are still locked, and clear away those of killed runs."""
    count = 0
    for ticket in folder.glob("*.ticket"):
        if ticket.name < before:
            with suppress(FileNotFoundError), ticket.open("rb") as file:
                if try_lock(file, shared=True):
                    ticket.unlink()
                else:
                    count += 1
    return count


@asynccontextmanager
async def take_lane(settings: Settings, emit: Emit) -> AsyncIterator[None]:
    folder = settings.state_dir / "lanes"
    async with locked(folder / "counter"):
        number = int((folder / "counter").read_text() or 0) + 1
        with (folder / "counter").open("r+") as counter:
            counter.write(f"{number:015}")
        # Locked before it gets its name, or another run would take it for a dead one.
        file = (folder / "draft").open("wb")
        try_lock(file)
        ticket = (folder / "draft").rename(folder / f"{number:015}.ticket")
    try:
        give_up, reported = time.monotonic() + settings.queue_timeout, 0
        while (place := live_tickets(folder, ticket.name) + 1 - settings.max_concurrent) > 0:
            if place != reported:
                emit(Queued(place=(reported := place)))
            if (left := give_up - time.monotonic()) <= 0:
                raise queue_timeout(settings, place)
            await asyncio.sleep(min(0.03 * place, 1, left))
        yield
    finally:
        ticket.unlink(missing_ok=True)
        file.close()
