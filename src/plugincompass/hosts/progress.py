"""Progress of a download that another program makes."""

import asyncio
from collections.abc import Awaitable, Callable

from plugincompass.models.events import Downloading, Emit


async def with_progress(
    work: Awaitable[object], measure: Callable[[], int], event: Downloading, emit: Emit
) -> None:
    """Report on work that tells nothing itself, by measuring what it has written."""
    assert event.total
    task = asyncio.ensure_future(work)
    try:
        while not task.done():
            emit(event.model_copy(update={"done": min(measure(), event.total - 1)}))
            await asyncio.wait([task], timeout=0.25)
        task.result()
    finally:
        task.cancel()
        await asyncio.wait([task])
    emit(event.model_copy(update={"done": event.total}))
