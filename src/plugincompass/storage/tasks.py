"""Work that goes on side by side, and work that must not be left half done."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

Result = TypeVar("Result")


async def uninterrupted(work: Awaitable[Result]) -> Result:
    """A cancellation takes effect once the work has ended. `asyncio.shield` would not wait for that."""
    task, cancellation = asyncio.ensure_future(work), None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as cancelled:
            cancellation = cancelled
    if cancellation:
        raise cancellation from task.exception()
    return task.result()


async def all_or_none(*work: Awaitable[Any]) -> list[Any]:
    """Raises the first error as it is, once the rest of the work has been stopped."""
    tasks = [asyncio.ensure_future(one) for one in work]
    try:
        # Not `gather`, which would cancel them too: a second cancellation breaks into cleaning up.
        for ending in asyncio.as_completed(tasks):
            await ending
        return [task.result() for task in tasks]
    finally:
        for task in tasks:
            task.cancel()
        await uninterrupted(asyncio.gather(*tasks, return_exceptions=True))
