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
class _Pool:
    users: int = 0
    expects_more: bool = False
    items: dict[Hashable, Closable] = field(default_factory=dict)


_pools: WeakKeyDictionary[asyncio.AbstractEventLoop, _Pool] = WeakKeyDictionary()


@asynccontextmanager
async def hold_shared_resources(*, is_server: bool = False) -> AsyncIterator[None]:
    """Each run holds this. A server holds it for its whole life, so its runs start sooner."""
    loop = asyncio.get_running_loop()
    pool = _pools.setdefault(loop, _Pool())
    pool.users += 1
    pool.expects_more |= is_server
    try:
        yield
    finally:
        pool.users -= 1
        if not pool.users:
            del _pools[loop]
            await asyncio.shield(asyncio.gather(*(item.close() for item in pool.items.values())))


def expects_more_runs() -> bool:
    pool = _pools.get(asyncio.get_running_loop())
    return bool(pool and pool.expects_more)


def shared(key: Hashable, make: Callable[[], Shared]) -> Shared:
    """Call it within `hold_shared_resources`."""
    items = _pools[asyncio.get_running_loop()].items
    if key not in items:
        items[key] = make()
    return cast(Shared, items[key])
