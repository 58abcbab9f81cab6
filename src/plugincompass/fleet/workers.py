"""The workers, as each describes itself in the store, and the fleet's health."""

import secrets
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import BaseModel
from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from plugincompass.fleet.messages import RUNS, RunPaths
from plugincompass.fleet.store import Store
from plugincompass.fleet.temporal import TASK_QUEUE, connect, explaining_temporal
from plugincompass.models.health import Check, Health, Usage
from plugincompass.models.problems import HostError, Problem
from plugincompass.models.settings import Settings

SECONDS_BETWEEN_REPORTS = 5
_WORKERS = "plugincompass-workers"
_SILENT_AFTER = timedelta(seconds=30)
_FORGOTTEN_AFTER = timedelta(hours=1)


class WorkerReport(BaseModel):
    format: Literal[1] = 1
    name: str
    host: str
    health: Health
    usage: Usage
    is_silent: bool = False

    @property
    def takes_runs(self) -> bool:
        return self.health.ok and not self.is_silent

    def as_check(self) -> Check:
        """Only a warning, since the other workers take its runs."""
        name, usage = f"worker {self.name}", self.usage
        if self.takes_runs:
            detail = f"{usage.lanes_in_use} of {usage.lanes} lanes in use on {self.host}."
            return Check(name=name, status="ok", detail=detail)
        if self.is_silent:
            remedy = "Start it again. It leaves this list after an hour."
            return Check(name=name, status="warning", detail="It has gone silent.", remedy=remedy)
        failure = next(check for check in self.health.checks if check.status == "failed")
        detail = f"It takes no runs. {failure.detail}"
        return Check(name=name, status="warning", detail=detail, remedy=failure.remedy)


def report_name(worker: str) -> str:
    return f"{_WORKERS}/{worker}.json"


async def _workers(store: Store) -> list[WorkerReport]:
    reports = []
    for name, written in (await store.list(_WORKERS)).items():
        # One that has just left, or is of a later version.
        with suppress(HostError, ValueError):
            reports.append(WorkerReport.model_validate_json(await store.get(name)))
            reports[-1].is_silent = datetime.now(UTC) - written > _SILENT_AFTER
    return reports


async def _backlog(settings: Settings) -> int:
    client = await connect(settings)
    waiting = 0
    # With no worker at all, runs wait as workflows that have yet to ask for their activity.
    for kind in (TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW, TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY):
        question = DescribeTaskQueueRequest(
            namespace=client.namespace,
            task_queue=TaskQueue(name=TASK_QUEUE),
            task_queue_type=kind,
            report_stats=True,
        )
        with explaining_temporal(settings):
            answer = await client.workflow_service.describe_task_queue(question)
        waiting += answer.stats.approximate_backlog_count
    return waiting


async def fleet_usage(settings: Settings) -> Usage:
    """Disk and memory are those of the worker that has least."""
    usages = [worker.usage for worker in await _workers(Store(settings)) if worker.takes_runs]
    return Usage(
        lanes=sum(usage.lanes for usage in usages),
        runs=sum(usage.runs for usage in usages) + await _backlog(settings),
        disk_free=min((usage.disk_free for usage in usages), default=0),
        memory_available=min((usage.memory_available for usage in usages), default=0),
    )


async def examine_fleet(settings: Settings) -> Health:
    health = Health(checks=[])

    def note(name: str, detail: str | Problem) -> None:
        health.checks.append(
            Check.failing(name, detail)
            if isinstance(detail, Problem)
            else Check(name=name, status="ok", detail=detail)
        )

    try:
        health.queue_length = await _backlog(settings)
        note("temporal", f"{settings.temporal_address} answers; {health.queue_length} runs wait.")
    except Problem as problem:
        note("temporal", problem)
    try:
        store, trial = Store(settings), f"trial-{secrets.token_hex(4)}"
        await store.put(trial, b"")
        await store.remove(trial)
        workers = await _workers(store)
    except Problem as problem:
        note("artifacts", problem)
        health.checks.append(Check(name="workers", status="skipped", detail="They report there."))
        return health
    note("artifacts", "The store can be read and written.")
    ready = [worker for worker in workers if worker.takes_runs]
    health.lanes_in_use = sum(worker.usage.lanes_in_use for worker in ready)
    none = HostError("no_workers", "No worker takes runs.", "Start one: plugincompass worker.")
    note("workers", f"{len(ready)} of {len(workers)} take runs." if ready else none)
    health.checks += [worker.as_check() for worker in workers]
    return health


async def sweep(settings: Settings, older_than: timedelta = _FORGOTTEN_AFTER) -> None:
    """Remove from the store what killed callers and workers have left."""
    store, client, limit = Store(settings), await connect(settings), datetime.now(UTC) - older_than
    await store.remove(*(name for name, at in (await store.list(_WORKERS)).items() if at < limit))
    written = await store.list(RUNS)
    recent = {name.split("/")[1] for name, at in written.items() if at >= limit}
    for session_id in {name.split("/")[1] for name in written} - recent:
        with explaining_temporal(settings):
            try:
                status = (await client.get_workflow_handle(session_id).describe()).status
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise
                status = None
        if status != WorkflowExecutionStatus.RUNNING:
            await store.remove_folder(RunPaths(session_id).folder)
