import asyncio

import anyio

from plugincompass.mcp_server.progress import HEARTBEAT_SECONDS, with_progress
from plugincompass.models.events import StepStarted


async def test_a_silent_step_still_sends_progress():
    sent, enough = [], asyncio.Event()

    async def work(emit):
        emit(StepStarted(name="Slow step"))
        await enough.wait()
        return "done"

    async def notify(number, message):
        sent.append((number, message))
        if message == "Slow step" and len(sent) >= 3:
            enough.set()

    assert await with_progress(work, notify, heartbeat=0.01) == "done"
    assert [number for number, _ in sent[:3]] == [1, 2, 3]
    assert sent[-1][1] == "Slow step"
    assert HEARTBEAT_SECONDS < 10


async def test_cancellation_lets_the_clean_up_finish():
    cleaned = []

    async def work(emit):
        try:
            emit(StepStarted(name="Hang"))
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.01)
            cleaned.append(True)

    async def cancel(number, message):
        scope.cancel()

    with anyio.CancelScope() as scope:
        await with_progress(work, cancel)
    assert cleaned == [True]
