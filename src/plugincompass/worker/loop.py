"""A worker's life: take runs while the host is healthy, report, and tidy up."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError
from temporalio.worker import Worker

from plugincompass.fleet.store import Store
from plugincompass.fleet.temporal import ACTIVITY, MOST_ATTEMPTS, TASK_QUEUE, RunWorkflow, connect
from plugincompass.fleet.workers import SECONDS_BETWEEN_REPORTS, WorkerReport, report_name, sweep
from plugincompass.models.health import Check, Health, Usage
from plugincompass.models.problems import HostError, Problem
from plugincompass.models.result import RunResult
from plugincompass.models.settings import Settings
from plugincompass.run.doctor import examine_or_fail
from plugincompass.run.maintenance import clean_up, usage_of
from plugincompass.storage.shared_resources import hold_shared_resources
from plugincompass.worker.job import Job

# These would end the same way on any host.
_NOT_THIS_HOSTS = {"timeout", "requirement_unmet", "template_failed", "internal_error"}
_HEARTBEAT = timedelta(seconds=1)

log = logging.getLogger(__name__)


class WorkerLoop:
    def __init__(self, settings: Settings, name: str) -> None:
        self._fleet = settings
        self._own = settings.model_copy(update={"temporal_address": None, "screenshot_path": None})
        self._name = name
        self._store = Store(settings)
        self._health = Health(checks=[])
        self._examining: asyncio.Task[None] | None = None
        self._has_failed = asyncio.Event()

    async def work(self) -> None:
        """When it is cancelled, it first finishes the runs that it has."""
        async with hold_shared_resources(is_server=True):
            client = await connect(self._fleet)
            await self._examine()
            chores = asyncio.gather(self._keep_reporting(), self._keep_house())
            try:
                while True:
                    while not self._health.ok:
                        await asyncio.sleep(SECONDS_BETWEEN_REPORTS)
                        await self._examine()
                    await self._take_runs(client)
            finally:
                chores.cancel()
                await asyncio.gather(chores, return_exceptions=True)
                await self._store.remove(report_name(self._name))

    async def _take_runs(self, client: Client) -> None:
        self._has_failed.clear()
        worker = Worker(
            client,
            task_queue=TASK_QUEUE,
            identity=self._name,
            workflows=[RunWorkflow],
            activities=[self._test_plugin],
            max_concurrent_activities=self._own.max_concurrent,
            # A workflow that is cached here would wait for us after we have died.
            max_cached_workflows=0,
            max_heartbeat_throttle_interval=_HEARTBEAT,
            graceful_shutdown_timeout=timedelta(days=1),
        )
        try:
            async with worker:
                log.info("%s takes up to %d runs at once", self._name, self._own.max_concurrent)
                await self._has_failed.wait()
        except RuntimeError as error:
            raise HostError(
                "fleet_unreachable",
                f"Temporal turned this worker away: {error}",
                "Check TEST_TEMPORAL_NAMESPACE and TEST_TEMPORAL_API_KEY.",
            ) from error

    @activity.defn(name=ACTIVITY)
    async def _test_plugin(self, session_id: str) -> None:
        attempt = activity.info().attempt
        job = Job(self._store, session_id, attempt, self._name)
        beating = asyncio.create_task(_beat())
        try:
            result = await job.run(self._own)
            log.info("%s: %s %s", session_id, result.plugin_slug, result.status)
            if (cause := _host_trouble(result)) and attempt < MOST_ATTEMPTS:
                # If the host is down, we must have stopped asking before the run is offered again.
                await self._examine()
                await job.give_up(cause)
                # The cause may quote a site, so Temporal's history does not get it.
                raise ApplicationError(f"The host of {self._name} had trouble.")
            await job.deliver(result)
        except Problem:
            await self._examine()
            raise
        except asyncio.CancelledError:
            await job.withdraw()
            raise
        finally:
            beating.cancel()

    async def _examine(self) -> None:
        """Runs that fail together share one examination."""

        async def examine() -> None:
            was_ok, self._health = self._health.ok, await examine_or_fail(self._own, self._health)
            try:
                await self._report()
            except Problem as problem:
                self._health.checks.append(Check.failing("artifacts", problem))
            if not self._health.ok:
                self._has_failed.set()
            for check in self._health.checks if was_ok else ():
                if check.status == "failed":
                    log.warning("Taking no runs. %s %s", check.detail, check.remedy)

        if not self._examining or self._examining.done():
            self._examining = asyncio.create_task(examine())
        await asyncio.shield(self._examining)

    async def _report(self) -> None:
        usage = Usage(lanes=self._own.max_concurrent, runs=0)
        with suppress(Problem, OSError):
            usage = await asyncio.wait_for(usage_of(self._own), 2 * SECONDS_BETWEEN_REPORTS)
        host = self._own.host or "its embedded host"
        report = WorkerReport(name=self._name, host=host, health=self._health, usage=usage)
        await self._store.put(report_name(self._name), report.model_dump_json().encode())

    async def _keep_reporting(self) -> None:
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_REPORTS)
            try:
                await self._report()
            except Problem as problem:
                log.warning("%s", problem)

    async def _keep_house(self) -> None:
        while True:
            try:
                await clean_up(self._own)
                await sweep(self._fleet)
            except (Problem, OSError) as trouble:
                log.warning("Cleanup failed: %s", trouble)
            await asyncio.sleep(self._own.health_interval)
            await self._examine()


async def _beat() -> None:
    while True:
        activity.heartbeat()
        await asyncio.sleep(_HEARTBEAT.total_seconds())


def _host_trouble(result: RunResult) -> str | None:
    troubles = (e for e in result.errors if e.source == "host" and e.code not in _NOT_THIS_HOSTS)
    return next((trouble.message for trouble in troubles if result.status == "error"), None)
