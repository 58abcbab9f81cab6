"""A run's time, and each step's share of it."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

from plugincompass.models.problems import HostError


@dataclass(frozen=True)
class Limit:
    seconds: float
    cpu_seconds: float
    # False when the run's earlier steps left too little time to judge this one.
    proves_hang: bool = True

    @property
    def grace(self) -> float:
        """How long to wait past the limit for the probe to stop the request itself."""
        return min(2, self.seconds / 8)


def host_is_slow() -> HostError:
    return HostError(
        "host_slow",
        "A step ran out of time, and the site is slow without the plugin too.",
        "Run again when the host is less busy, or raise TEST_STEP_TIMEOUT.",
    )


class Clock:
    def __init__(self, timeout: float, step_timeout: float) -> None:
        self.timeout = timeout
        self._step_timeout = step_timeout
        self._ends = time.monotonic() + timeout
        self._left = timeout
        self._deadline: asyncio.Timeout | None = None

    @asynccontextmanager
    async def enforced(self) -> AsyncIterator[None]:
        """Raises TimeoutError when the run's time is up."""
        try:
            async with asyncio.timeout(self.remaining) as self._deadline:
                yield
        finally:
            self._deadline = None

    def give_back(self, seconds: float) -> None:
        self._ends += seconds
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(asyncio.get_running_loop().time() + self.remaining)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Time between these blocks, in the queue or building a template, is not the run's."""
        self._ends = time.monotonic() + self._left
        try:
            yield
        finally:
            self._left = self.remaining

    @contextmanager
    def paused(self) -> Iterator[None]:
        left = self.remaining
        try:
            yield
        finally:
            self._ends = time.monotonic() + left

    @property
    def remaining(self) -> float:
        return self._ends - time.monotonic()

    def limit(self, cpu_share: float) -> Limit:
        """Some time is held back, to find out whose fault a hang is."""
        available = max(self.remaining * 0.6, self.remaining - 6, 0.1)
        seconds = min(self._step_timeout, available)
        proves_hang = seconds == self._step_timeout or seconds >= max(1, self.timeout / 3)
        return Limit(seconds, min(seconds, self._step_timeout * cpu_share), proves_hang)

    def expired(self) -> HostError:
        return HostError(
            "timeout",
            f"The run did not finish within its timeout of {self.timeout:g} s.",
            "Raise timeout, or run fewer scenarios at once. The plugin was not seen to hang.",
        )
