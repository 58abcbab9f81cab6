"""The caller's side of a run: hand it over, relay its progress, and wait."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta

from temporalio.api.enums.v1 import PendingActivityState
from temporalio.client import WorkflowFailureError, WorkflowHandle
from temporalio.service import RPCError

from plugincompass.fleet.messages import EVENTS, Order, RunPaths
from plugincompass.fleet.store import Store
from plugincompass.fleet.temporal import (
    TASK_QUEUE,
    RunWorkflow,
    Ticket,
    connect,
    explaining_temporal,
)
from plugincompass.models.events import Emit, PhaseStarted
from plugincompass.models.problems import HostError
from plugincompass.models.settings import Settings

# Even a free worker needs a moment to be handed a run.
_LEAST_SECONDS_OF_PATIENCE = 3
_QUICK = timedelta(seconds=5)


class Submission:
    def __init__(self, settings: Settings, session_id: str, emit: Emit) -> None:
        self._settings = settings
        self._session_id = session_id
        self._emit = emit
        self._store = Store(settings)
        self._paths = RunPaths(session_id)
        self._relayed: set[str] = set()

    async def outcome(self, order: Order, plugins: bytes) -> bytes:
        client, has_ended = await connect(self._settings), False
        try:
            await self._store.put(self._paths.plugins, plugins)
            await self._store.put(self._paths.order, order.model_dump_json().encode())
            self._emit(PhaseStarted(phase="fleet", message="Waiting for a worker"))
            with explaining_temporal(self._settings):
                run = await client.start_workflow(
                    RunWorkflow.run,
                    Ticket(self._session_id, self._settings.queue_timeout),
                    id=self._session_id,
                    task_queue=TASK_QUEUE,
                    task_timeout=_QUICK,
                    execution_timeout=timedelta(days=2),
                )
                has_ended = await self._follow(run)
            return await self._store.get(self._paths.outcome)
        finally:
            if not has_ended:
                # Its worker hears of this at its next heartbeat, and stops the site.
                with suppress(RPCError):
                    await client.get_workflow_handle(self._session_id).terminate(rpc_timeout=_QUICK)
            # Workers sweep up what is left.
            with suppress(HostError):
                await self._store.remove_folder(self._paths.folder)

    async def _follow(self, run: WorkflowHandle[RunWorkflow, None]) -> bool:
        """Waits for the outcome. False if no worker was left to close the workflow after it."""
        ending = asyncio.ensure_future(run.result())
        patience = max(self._settings.queue_timeout, _LEAST_SECONDS_OF_PATIENCE)
        last_seen, pause = time.monotonic(), 0.05
        try:
            while True:
                has_ended = bool((await asyncio.wait([ending], timeout=pause))[0])
                stored = await self._store.list(self._paths.folder)
                is_busy = await self._relay_progress(stored)
                if self._paths.outcome in stored:
                    return bool((await asyncio.wait([ending], timeout=2))[0])
                if has_ended:
                    await ending
                    return True
                pause = 0.1 if is_busy else min(1.5 * pause, 1)
                if is_busy or (pause == 1 and await _is_with_a_worker(run)):
                    last_seen = time.monotonic()
                if time.monotonic() - last_seen > patience:
                    raise self._queue_timeout()
        except WorkflowFailureError as failure:
            raise HostError(
                "fleet_failed",
                f"No worker could finish the run: {failure.cause.__cause__ or failure.cause}",
                "See the workers with plugincompass doctor, and read their logs.",
            ) from failure
        finally:
            ending.cancel()
            await asyncio.gather(ending, return_exceptions=True)

    async def _relay_progress(self, stored: Iterable[str]) -> bool:
        batches = (name for name in stored if name.startswith(self._paths.progress))
        fresh = [name for name in batches if name not in self._relayed]
        self._relayed.update(fresh)
        for name in fresh:
            for event in EVENTS.validate_json(await self._store.get(name)):
                self._emit(event)
        return bool(fresh)

    def _queue_timeout(self) -> HostError:
        return HostError(
            "queue_timeout",
            f"No worker took the run within {self._settings.queue_timeout:g} s: none is running "
            "and healthy, or all are busy.",
            "See the workers with plugincompass doctor. Start one with plugincompass worker, or "
            "raise TEST_QUEUE_TIMEOUT.",
        )


async def _is_with_a_worker(run: WorkflowHandle[RunWorkflow, None]) -> bool:
    activities = (await run.describe()).raw_description.pending_activities
    return any(a.state == PendingActivityState.PENDING_ACTIVITY_STATE_STARTED for a in activities)
