"""Work that goes on side by side."""

import asyncio
from collections.abc import Awaitable


async def all_or_none(*work: Awaitable[object]) -> None:
    """Raises the first error as it is, once the rest of the work has been stopped."""
    tasks = [asyncio.ensure_future(one) for one in work]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
