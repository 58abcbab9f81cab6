"""Run a coroutine so that Ctrl-C or SIGTERM cancels it and lets it clean up."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

Value = TypeVar("Value")

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interrupted(Exception):
    def __init__(self, received: signal.Signals) -> None:
        super().__init__(received.name)
        self.signal = received


def run_until_signal(work: Coroutine[Any, Any, Value]) -> Value:
    return asyncio.run(_supervise(work))


async def _supervise(work: Coroutine[Any, Any, Value]) -> Value:
    loop = asyncio.get_running_loop()
    task = loop.create_task(work)
    received: list[signal.Signals] = []

    def stop(number: signal.Signals) -> None:
        received.append(number)
        task.cancel()
        # A second signal ends this process at once; a site's processes do not outlive it.
        for each in _SIGNALS:
            loop.remove_signal_handler(each)
            signal.signal(each, signal.SIG_DFL)

    for number in _SIGNALS:
        loop.add_signal_handler(number, stop, number)
    try:
        return await task
    except asyncio.CancelledError:
        if received:
            raise Interrupted(received[0]) from None
        raise
