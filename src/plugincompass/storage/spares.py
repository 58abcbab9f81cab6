"""What a server gets ready while it waits, so that its next run starts sooner."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import AsyncExitStack, suppress
from typing import Generic, TypeVar

Thing = TypeVar("Thing")
# Makes a thing, and puts what ends it on the stack. It should hurry once the event is set.
Maker = Callable[[AsyncExitStack, asyncio.Event], Awaitable[Thing]]

_SECONDS_KEPT = 600


class _Spare(Generic[Thing]):
    def __init__(self, make: Maker[Thing]) -> None:
        self.held = AsyncExitStack()
        self.is_wanted = asyncio.Event()
        self.making = asyncio.ensure_future(make(self.held, self.is_wanted))

    async def discard(self) -> None:
        self.is_wanted.set()
        await asyncio.gather(self.making, return_exceptions=True)
        await self.held.aclose()


class Spares(Generic[Thing]):
    """Of one kind at a time. Each is handed out once, and never comes back."""

    def __init__(self) -> None:
        self._kind: Hashable = None
        self._spares: list[_Spare[Thing]] = []
        self._discarding: set[asyncio.Task[None]] = set()
        self._expiry: asyncio.TimerHandle | None = None

    def stock(self, kind: Hashable, count: int, make: Maker[Thing]) -> None:
        if kind != self._kind:
            self._discard_all()
        self._kind = kind
        self._spares += [_Spare(make) for _ in range(count - len(self._spares))]
        if self._expiry:
            self._expiry.cancel()
        self._expiry = asyncio.get_running_loop().call_later(_SECONDS_KEPT, self._discard_all)

    async def take(self, kind: Hashable) -> tuple[Thing, AsyncExitStack] | None:
        """None if it could not be made: the caller then meets that trouble itself, and reports it."""
        if kind != self._kind or not self._spares:
            return None
        spare = self._spares.pop(0)
        spare.is_wanted.set()
        try:
            with suppress(Exception):
                return await asyncio.shield(spare.making), spare.held.pop_all()
            return None
        finally:
            self._discard(spare)

    def _discard(self, spare: _Spare[Thing]) -> None:
        task = asyncio.create_task(spare.discard())
        self._discarding.add(task)
        task.add_done_callback(self._discarding.discard)

    def _discard_all(self) -> None:
        while self._spares:
            self._discard(self._spares.pop())

    async def close(self) -> None:
        self._discard_all()
        await asyncio.gather(*self._discarding, return_exceptions=True)
