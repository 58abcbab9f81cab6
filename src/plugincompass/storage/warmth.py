"""Connections and browsers that runs share, and that last while anyone might want them."""

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Protocol, TypeVar, cast
from weakref import WeakKeyDictionary


class Closable(Protocol):
    async def close(self) -> None: ...


Shared = TypeVar("Shared", bound=Closable)


@dataclass
class _Shelf:
    users: int = 0
    expects_more: bool = False
    items: dict[Hashable, Closable] = field(default_factory=dict)


_shelves: WeakKeyDictionary[asyncio.AbstractEventLoop, _Shelf] = WeakKeyDictionary()


@asynccontextmanager
async def keep_warm(*, is_server: bool = False) -> AsyncIterator[None]:
    """Each run holds this. A server holds it for its whole life, so its runs start sooner."""
    loop = asyncio.get_running_loop()
    shelf = _shelves.setdefault(loop, _Shelf())
    shelf.users += 1
    shelf.expects_more |= is_server
    try:
        yield
    finally:
        shelf.users -= 1
        if not shelf.users:
            del _shelves[loop]
            await asyncio.shield(asyncio.gather(*(item.close() for item in shelf.items.values())))


def expects_more_runs() -> bool:
    shelf = _shelves.get(asyncio.get_running_loop())
    return bool(shelf and shelf.expects_more)


def shared(key: Hashable, make: Callable[[], Shared]) -> Shared:
    """Call it within `keep_warm`."""
    items = _shelves[asyncio.get_running_loop()].items
    if key not in items:
        items[key] = make()
    return cast(Shared, items[key])
